use serde::{Deserialize, Serialize};

use crate::{Alphabet, AlphabetError, Dfa, DfaError, StateId};

/// A DFA with the names of its symbols. It serialises as nerode's JSON form of a DFA.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Table", into = "Table")]
pub struct Automaton {
    alphabet: Alphabet,
    dfa: Dfa,
}

impl Automaton {
    /// Names the symbols of `dfa`.
    ///
    /// # Panics
    /// If the two have different numbers of symbols.
    pub fn new(alphabet: Alphabet, dfa: Dfa) -> Self {
        assert_eq!(alphabet.len(), dfa.symbols(), "one name a symbol");
        Self { alphabet, dfa }
    }

    /// The names of the symbols.
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    /// The transition table.
    pub fn dfa(&self) -> &Dfa {
        &self.dfa
    }

    /// Whether the word with these symbols is accepted.
    pub fn accepts(&self, word: impl IntoIterator<Item = impl AsRef<str>>) -> Result<bool, AlphabetError> {
        Ok(self.dfa.accepts(&self.alphabet.word(word)?))
    }

    /// The minimal DFA of this language's words over `alphabet`. Symbols that are new reject.
    #[must_use]
    pub fn over(&self, alphabet: &Alphabet) -> Self {
        let own: Vec<_> = alphabet.names().iter().map(|name| self.alphabet.find(name)).collect();
        let sink = self.dfa.states() as StateId;
        let dfa = Dfa::from_fn(
            alphabet.len(),
            self.dfa.states() + 1,
            |state, symbol| match own[usize::from(symbol)] {
                Some(symbol) if state != sink => self.dfa.step(state, symbol),
                _ => sink,
            },
            |state| state != sink && self.dfa.is_accepting(state),
        );
        Self::new(alphabet.clone(), dfa.minimized())
    }
}

#[derive(Serialize, Deserialize)]
struct Table {
    alphabet: Alphabet,
    initial: StateId,
    accepting: Vec<StateId>,
    transitions: Vec<Vec<StateId>>,
}

impl From<Automaton> for Table {
    fn from(Automaton { alphabet, dfa }: Automaton) -> Self {
        Self {
            alphabet,
            initial: Dfa::INITIAL,
            accepting: dfa.state_ids().filter(|&state| dfa.is_accepting(state)).collect(),
            transitions: dfa.state_ids().map(|state| dfa.row(state).to_vec()).collect(),
        }
    }
}

impl TryFrom<Table> for Automaton {
    type Error = DfaError;

    fn try_from(table: Table) -> Result<Self, DfaError> {
        let (symbols, states) = (table.alphabet.len(), table.transitions.len());
        if let Some(state) = table.transitions.iter().position(|row| row.len() != symbols) {
            return Err(DfaError::Row { state, targets: table.transitions[state].len(), symbols });
        }
        let mut accepting = vec![false; states];
        for &state in &table.accepting {
            *accepting.get_mut(state as usize).ok_or(DfaError::NoSuchState { state, states })? = true;
        }
        let dfa = Dfa::new(symbols, table.initial, table.transitions.concat(), accepting)?;
        Ok(Self::new(table.alphabet, dfa))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EVEN_ONES: &str =
        r#"{"alphabet":["0","1"],"initial":0,"accepting":[0],"transitions":[[0,1],[1,0]]}"#;

    #[test]
    fn json_round_trips_and_bad_states_are_named() {
        let automaton: Automaton = serde_json::from_str(EVEN_ONES).unwrap();
        assert_eq!(serde_json::to_string(&automaton).unwrap(), EVEN_ONES);
        let bad = serde_json::from_str::<Automaton>(&EVEN_ONES.replace("[1,0]", "[77,0]"));
        assert!(bad.unwrap_err().to_string().contains("77"));
    }

    #[test]
    fn another_initial_state_keeps_the_language() {
        let odd: Automaton =
            serde_json::from_str(&EVEN_ONES.replace(r#"initial":0"#, r#"initial":1"#)).unwrap();
        assert_eq!((odd.accepts(["1"]), odd.accepts(["0"])), (Ok(true), Ok(false)));
    }

    #[test]
    fn new_symbols_reject() {
        let automaton: Automaton = serde_json::from_str(EVEN_ONES).unwrap();
        let wider = automaton.over(&Alphabet::new(["x", "1", "0"]).unwrap());
        assert_eq!((wider.accepts(["1", "0", "1"]), wider.accepts(["x"])), (Ok(true), Ok(false)));
    }
}
