//! An automaton in its smallest form.

use std::fmt;

use nerode_core::Automaton;
use nerode_formats::summary_table;
use serde::Serialize;

/// The result of [`show`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ShowResult {
    /// The minimal DFA of the language.
    pub dfa: Automaton,
    /// The first of the shortest words that it accepts, if it accepts any.
    pub shortest_accepted: Option<Vec<String>>,
    /// The same for the words that it rejects.
    pub shortest_rejected: Option<Vec<String>>,
}

/// Minimises an automaton, and finds a word of each class.
pub fn show(automaton: &Automaton) -> ShowResult {
    let (alphabet, dfa) = (automaton.alphabet(), automaton.dfa().minimized());
    let [shortest_accepted, shortest_rejected] =
        [&dfa, &dfa.complement()].map(|dfa| dfa.shortest_accepted().map(|word| alphabet.spell(&word)));
    ShowResult { dfa: Automaton::new(alphabet.clone(), dfa), shortest_accepted, shortest_rejected }
}

impl fmt::Display for ShowResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (alphabet, states) = (self.dfa.alphabet(), self.dfa.dfa().states());
        let plural = if states == 1 { "" } else { "s" };
        writeln!(f, "The minimal DFA has {states} state{plural} over {alphabet}, and starts in state 0.")?;
        for (verb, word) in [("accepts", &self.shortest_accepted), ("rejects", &self.shortest_rejected)] {
            match word {
                Some(word) => writeln!(f, "The shortest word that it {verb}: {}", alphabet.display(word))?,
                None => writeln!(f, "It {verb} no word.")?,
            }
        }
        write!(f, "\n{}", summary_table(&self.dfa))
    }
}
