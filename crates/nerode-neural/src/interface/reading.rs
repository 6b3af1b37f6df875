//! From an output tensor to each word's log-odds.

use super::encoding::Row;
use super::output::{Squash, Unsquashed};
use super::{Axis, OutputKind};
use crate::error::ensure;
use crate::general::Array;
use crate::{Error, Result};

/// How far rounding may carry a probability outside its range.
const SLACK: f64 = 1e-4;

/// How one word's numbers, one a class, become its log-odds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// The class's score, against those of all the others.
    Softmax {
        /// The class that accepts.
        class: usize,
    },
    /// One number, times a factor.
    Scaled {
        /// Which number.
        column: usize,
        /// The factor.
        factor: f32,
    },
    /// One number that is already squashed.
    Squashed {
        /// Which number.
        column: usize,
        /// What it stands for.
        kind: OutputKind,
        /// Whether it speaks for rejection.
        negated: bool,
    },
}

impl Verdict {
    /// The first number is the log-odds.
    pub const LOG_ODDS: Self = Self::Scaled { column: 0, factor: 1.0 };

    /// The verdict on `class` from an output of `classes` numbers of this kind.
    pub fn of_output(kind: OutputKind, classes: usize, class: Option<usize>) -> Result<Self> {
        Self::new(kind, None, classes, class)
    }

    /// The verdict on `class` from `classes` numbers of this kind, or from the scores behind them.
    pub(super) fn new(
        kind: OutputKind,
        scores: Option<Unsquashed>,
        classes: usize,
        class: Option<usize>,
    ) -> Result<Self> {
        let picked = scores.and_then(|scores| scores.class);
        ensure!(
            picked.is_none() || class.is_none_or(|class| class == 1),
            Options,
            "the graph picks the class; drop --class"
        );
        let class = picked.or(class).or((classes <= 2).then_some(1)).ok_or_else(|| {
            Error::Options(format!(
                "the model has {classes} classes; name the one that accepts with --class N, from 0"
            ))
        })?;
        ensure!(
            class < classes.max(2),
            Options,
            "--class must be from 0 to {}, not {class}",
            classes.max(2) - 1
        );
        let (column, negated) = if classes == 1 { (0, class == 0) } else { (class, false) };
        let scaled = |factor: f32| Self::Scaled { column, factor: if negated { -factor } else { factor } };
        Ok(match (scores.map(|scores| scores.squash), kind) {
            (Some(Squash::Softmax), _) | (None, OutputKind::Logit) if classes > 1 => Self::Softmax { class },
            (Some(Squash::Tanh), _) => scaled(2.0),
            (Some(_), _) | (None, OutputKind::Logit) => scaled(1.0),
            (None, kind) => Self::Squashed { column, kind, negated },
        })
    }

    /// The log-odds; NaN where a number is NaN or outside the range of its kind.
    #[inline]
    pub fn log_odds<T: Copy + Into<f64>>(&self, numbers: &[T]) -> f32 {
        let score = |index: usize| numbers[index].into() as f32;
        match *self {
            Self::Scaled { column, factor } => score(column) * factor,
            Self::Softmax { class } => {
                let others = (0..numbers.len()).filter(|&index| index != class).map(score);
                let top = others.clone().fold(f32::MIN, f32::max);
                score(class) - top - others.map(|score| (score - top).exp()).sum::<f32>().ln()
            }
            Self::Squashed { column, kind, negated } => {
                let log_odds = match kind.probability(numbers[column]) {
                    p if (-SLACK..=1.0 + SLACK).contains(&p) => nerode_core::log_odds(p.clamp(0.0, 1.0)),
                    _ => f32::NAN,
                };
                if negated { -log_odds } else { log_odds }
            }
        }
    }
}

impl OutputKind {
    /// The probability that a number of this kind stands for.
    pub(super) fn probability(self, number: impl Into<f64>) -> f64 {
        let number = number.into();
        match self {
            Self::Logit => nerode_core::probability(number as f32),
            Self::Probability => number,
            Self::LogProbability => number.exp(),
            Self::Signed => (1.0 + number) / 2.0,
        }
    }
}

/// Where a word's numbers stand in an output, and what they mean.
#[derive(Clone, Debug)]
pub struct Reading {
    /// The position among the graph's outputs.
    pub output: usize,
    /// The order of its axes, those of size one left out.
    pub axes: Vec<Axis>,
    pub classes: usize,
    pub kind: OutputKind,
    pub verdict: Verdict,
}

impl Reading {
    /// Whether there is an output for every step.
    pub fn is_per_step(&self) -> bool {
        self.axes.contains(&Axis::Time)
    }

    /// The numbers of one of the `rows` in an output, taken at its last real step.
    pub fn numbers<T: Copy>(&self, output: &[T], rows: &[Row], word: usize) -> Option<Vec<T>> {
        let steps = if self.is_per_step() { output.len() / (rows.len() * self.classes) } else { 1 };
        let after = if self.is_per_step() { rows[word].ids.len() - rows[word].real.end } else { 0 };
        let (sizes, step) = ([rows.len(), steps, self.classes], steps.checked_sub(1 + after)?);
        let number = |class| {
            let at = [word, step, class];
            output
                [self.axes.iter().fold(0, |offset, &axis| offset * sizes[axis as usize] + at[axis as usize])]
        };
        (output.len() == sizes.iter().product::<usize>()).then(|| (0..self.classes).map(number).collect())
    }

    /// The log-odds of one of the `rows`.
    pub fn log_odds(&self, output: &Array, rows: &[Row], word: usize) -> Result<f32> {
        let numbers = self.numbers(&output.values, rows, word).ok_or_else(|| {
            Error::Graph(format!(
                "the output has the shape {:?} for {} words of {} ids; export the model with dynamic axes",
                output.shape,
                rows.len(),
                rows[word].ids.len()
            ))
        })?;
        let log_odds = self.verdict.log_odds(&numbers);
        ensure!(
            !log_odds.is_nan() || numbers.iter().any(|number| !number.is_finite()),
            Options,
            "the output {numbers:?} is no {}; check --output",
            self.kind
        );
        Ok(log_odds)
    }
}

impl std::fmt::Display for OutputKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Logit => "logit",
            Self::Probability => "probability",
            Self::LogProbability => "log-probability",
            Self::Signed => "signed value",
        })
    }
}

impl std::fmt::Display for Reading {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", self.kind)?;
        let (Verdict::Softmax { class }
        | Verdict::Scaled { column: class, .. }
        | Verdict::Squashed { column: class, .. }) = self.verdict;
        if self.classes > 1 {
            write!(f, " of class {class} among {}", self.classes)?;
        }
        f.write_str(if self.is_per_step() { " at the last step" } else { "" })
    }
}
