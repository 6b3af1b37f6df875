//! The values of a sample's rows, as people write them.

use serde::{Deserialize, Serialize};

use crate::error::quoted;
use crate::{Error, Result};

const ACCEPTS: [&str; 8] = ["true", "yes", "t", "y", "accept", "accepted", "positive", "pos"];
const REJECTS: [&str; 8] = ["false", "no", "f", "n", "reject", "rejected", "negative", "neg"];

/// What the values of a sample say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ValueKind {
    /// 1 accepts; 0 and −1 reject.
    #[default]
    Label,
    /// From −1, surely rejected, to 1, surely accepted.
    Confidence,
    /// The probability of acceptance.
    Probability,
}

impl ValueKind {
    /// The narrowest kind that holds all these values: labels, else probabilities, else confidences.
    pub fn infer(values: impl Iterator<Item = f64> + Clone) -> Self {
        let holds_all = |kind: &Self| values.clone().all(|value| kind.convert(value).is_some());
        [Self::Label, Self::Probability].into_iter().find(holds_all).unwrap_or(Self::Confidence)
    }

    /// The kind that a column's name, in lower case, stands for.
    pub(super) fn of_column(name: &str) -> Option<Self> {
        match name {
            "label" | "labels" => Some(Self::Label),
            "confidence" | "confidences" => Some(Self::Confidence),
            "probability" | "probabilities" | "prob" => Some(Self::Probability),
            _ => None,
        }
    }

    /// A value as a confidence from −1 to 1.
    pub(super) fn confidence(self, value: f64) -> Result<f64> {
        self.convert(value).ok_or_else(|| self.refuse(&value.to_string()))
    }

    /// A cell as a confidence from −1 to 1.
    pub(crate) fn parse(self, cell: &str) -> Result<f64> {
        let value = if self == Self::Label { label_or_number(cell) } else { number(cell) };
        value.and_then(|value| self.convert(value)).ok_or_else(|| self.refuse(cell))
    }

    fn convert(self, value: f64) -> Option<f64> {
        match self {
            Self::Label if value == 0.0 => Some(-1.0),
            Self::Label => (value.abs() == 1.0).then_some(value),
            Self::Confidence => (value.abs() <= 1.0).then_some(value),
            Self::Probability => (0.0..=1.0).contains(&value).then_some(2.0 * value - 1.0),
        }
    }

    fn refuse(self, value: &str) -> Error {
        let expected = match self {
            Self::Label => "a label; write 1 or true to accept, and 0, -1 or false to reject",
            Self::Confidence => "a confidence; write a number from -1 to 1",
            Self::Probability => "a probability; write a number from 0 to 1",
        };
        Error::new(format!("{} is not {expected}", quoted(value)))
    }
}

/// A cell's number, or 1 or 0 for a word such as `true`.
pub(super) fn label_or_number(cell: &str) -> Option<f64> {
    let is_among = |words: [&str; 8]| words.iter().any(|word| word.eq_ignore_ascii_case(cell));
    is_among(ACCEPTS).then_some(1.0).or(is_among(REJECTS).then_some(0.0)).or_else(|| number(cell))
}

/// No value exceeds 1, so a comma can only be a decimal mark.
fn number(cell: &str) -> Option<f64> {
    cell.parse().ok().or_else(|| {
        let plain = cell.replace(',', ".").replace(['−', '–'], "-");
        match plain.strip_suffix('%') {
            Some(percent) => format!("{}e-2", percent.trim_end()).parse().ok(),
            None => plain.parse().ok(),
        }
    })
}
