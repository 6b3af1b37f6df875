use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::clopper_pearson;
use crate::Relation;

/// Where a bound's words came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Distribution {
    /// A uniform length, then uniform symbols.
    Uniform,
    /// A frozen mixture around what was discovered, of which about half is accepted.
    Balanced,
    /// Random walks that the automaton accepts.
    Accepted,
    /// The user's words that were set aside.
    Words,
    /// All words, each as often as its confidence and the decay of its length make it weigh.
    Envelope,
}

impl fmt::Display for Distribution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Uniform => "uniform",
            Self::Balanced => "balanced",
            Self::Accepted => "accepted",
            Self::Words => "words",
            Self::Envelope => "envelope",
        })
    }
}

/// A count of disagreements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// The words tried.
    pub samples: u64,
    /// Those on which the automaton and the model differ.
    pub errors: u64,
}

/// An upper bound on the error under one distribution.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bound {
    /// The draws.
    pub samples: u64,
    /// Those on which the automaton and the model differ.
    pub errors: u64,
    /// The chance that this bound is too low.
    pub delta: f64,
    /// The bound.
    pub bound: f64,
    /// The draws that the model accepts.
    pub accepted: Tally,
    /// The draws that the model rejects.
    pub rejected: Tally,
    /// All that, in a sentence.
    pub sentence: String,
}

impl Bound {
    pub(super) fn new(relation: Relation, words: &str, accepted: Tally, rejected: Tally, delta: f64) -> Self {
        let (samples, errors) = (accepted.samples + rejected.samples, accepted.errors + rejected.errors);
        let bound = clopper_pearson(errors, samples, delta);
        let claim = if relation == Relation::Equal { "The two differ" } else { "The property is broken" };
        let sentence = match samples {
            0 => format!("Nothing is known about {words}: the budget left no draws."),
            _ => format!(
                "{claim} on at most {} of {words} (seen: {} of {} that the model accepts, {} of {} that it rejects).",
                percent(bound),
                accepted.errors,
                accepted.samples,
                rejected.errors,
                rejected.samples,
            ),
        };
        Self { samples, errors, delta, bound, accepted, rejected, sentence }
    }
}

/// Bounds that all hold together, but with probability `delta`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Guarantee {
    /// The chance that any bound is too low.
    pub delta: f64,
    /// The bounds.
    pub bounds: BTreeMap<Distribution, Bound>,
}

impl fmt::Display for Guarantee {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let confidence = ((1.0 - self.delta) * 1e10 + 1e-3).floor() / 1e8;
        writeln!(f, "Guarantee, with {confidence}% confidence for all of it together:")?;
        self.bounds.iter().try_for_each(|(name, bound)| writeln!(f, "  {name:9} {}", bound.sentence))
    }
}

/// An error as a percentage, rounded up to two significant digits so that a bound stays one.
pub fn percent(share: f64) -> String {
    if share <= 0.0 {
        return "0%".to_owned();
    }
    let decimals = (-1.0 - share.log10().floor()).max(0.0) as usize;
    let scale = 10f64.powi(decimals as i32);
    format!("{:.decimals$}%", (share * 100.0 * scale - 1e-9).ceil() / scale)
}

#[cfg(test)]
mod tests {
    #[test]
    fn percentages_round_up() {
        let shown = [0.0, 0.000_181, 0.05, 0.0501, 0.123, 1.0].map(super::percent);
        assert_eq!(shown, ["0%", "0.019%", "5.0%", "5.1%", "13%", "100%"]);
    }
}
