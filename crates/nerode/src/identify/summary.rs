//! An identification as text for people.

use std::fmt;

use nerode_formats::summary_table;
use nerode_learn::percent;

use super::{Emission, Identification};

const SHOWN_WORDS: usize = 5;

/// A count with its noun.
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A distance to six digits, in a form that --eta takes.
fn number(value: f64) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    if rounded == 0.0 || rounded >= 1e-4 { format!("{rounded}") } else { format!("{rounded:e}") }
}

impl Identification {
    /// The verdict in a sentence or two.
    pub fn headline(&self) -> String {
        let (states, eta) = (self.dfa.dfa().states(), number(self.eta));
        let found = format!("{} at distance {}", counted(states, "state"), number(self.distance));
        let (bound, stopped) = (self.lower_bound, self.stopped);
        match (self.max_states.map(|most| counted(most, "state")), self.optimal) {
            (None, true) => format!("{found}: proved smallest within {eta}."),
            (Some(most), true) => {
                format!("{found}: proved closest with at most {most}, and smallest for that.")
            }
            (None, false) => {
                format!("{found}, not proved smallest ({stopped}). Any DFA within {eta} has {bound} or more.")
            }
            (Some(most), false) => format!(
                "{found}, not proved best ({stopped}). No DFA with at most {most} is closer than {}, and any \
                 that is as close as this has {bound} or more.",
                number(self.distance_lower_bound.unwrap_or(0.0))
            ),
        }
    }

    fn write_sample(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sample = &self.sample;
        writeln!(f, "Distance and lower bound are about {}.", sample.description)?;
        if sample.conflicting_words > 0 {
            writeln!(
                f,
                "Repeats conflict on {}, and were netted: {} of the rows' weight is outvoted, which is no part \
                 of the distance.",
                counted(sample.conflicting_words, "word"),
                percent(sample.conflicting_weight)
            )?;
        }
        if let Some(tail) = sample.tail.filter(|&tail| tail > 0.0) {
            writeln!(f, "Longer words hold up to {} of the weight of all words.", percent(tail))?;
        }
        if self.optimal && !self.closest {
            writeln!(
                f,
                "Another DFA of this size may be closer; --states {} decides that.",
                self.lower_bound
            )?;
        }
        Ok(())
    }

    fn write_wrong_words(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.wrong_words > 0 {
            writeln!(
                f,
                "\nWrong on {}; the heaviest, with the sample's verdict:",
                counted(self.wrong_words, "word")
            )?;
        }
        self.exceptions.iter().take(SHOWN_WORDS).try_for_each(|wrong| {
            let verdict = if wrong.accepted { "accepted" } else { "rejected" };
            writeln!(
                f,
                "  {:>8}  {verdict}  {}",
                percent(wrong.weight),
                self.dfa.alphabet().display(&wrong.word)
            )
        })
    }

    fn write_frontier(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.frontier.is_empty() {
            writeln!(f, "\nstates  least distance")?;
        }
        self.frontier.iter().try_for_each(|point| {
            let (least, distance) = (number(point.distance_lower_bound), number(point.distance));
            let range = if point.optimal { distance } else { format!("{least} to {distance}") };
            writeln!(f, "{:6}  {range}", point.states)
        })
    }
}

impl fmt::Display for Identification {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.headline())?;
        self.write_sample(f)?;
        self.warnings.iter().try_for_each(|warning| writeln!(f, "Warning: {warning}"))?;
        write!(f, "\n{}", summary_table(&self.dfa))?;
        self.write_wrong_words(f)?;
        self.write_frontier(f)?;
        self.guarantee.iter().try_for_each(|guarantee| write!(f, "\n{guarantee}"))
    }
}

impl fmt::Display for Emission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (states, eta) = (counted(self.states, "state"), number(self.eta));
        writeln!(f, "The file asks for a DFA of {states} within {eta} of {}.", self.sample.description)?;
        let (variables, constraints) = (self.variables, self.constraints);
        writeln!(
            f,
            "It has {variables} variables and {constraints} constraints, and numbers the symbols {} from 0.",
            self.alphabet
        )
    }
}
