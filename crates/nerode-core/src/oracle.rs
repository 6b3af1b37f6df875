use std::ops::RangeInclusive;

use crate::limits::MAX_WORD_LENGTH;
use crate::{Stop, Symbol, WordBatch};

/// Learners see log-odds within ± this, so that certainty is a finite number.
pub const MAX_LOG_ODDS: f32 = 100.0;

/// Why an oracle gave no answer.
#[derive(Debug, thiserror::Error)]
pub enum OracleError {
    /// The budget ended while it was at work.
    #[error("the model was stopped before it answered: {0}")]
    Stopped(Stop),
    /// The model failed. The message names the cause and the cure.
    #[error(transparent)]
    Failed(Box<dyn std::error::Error + Send + Sync>),
}

impl OracleError {
    /// A failure with this message or cause.
    pub fn failed(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Failed(cause.into())
    }

    /// Fails unless `answers` is what an [`Oracle`] owes for so many words.
    pub fn check_answers(words: usize, answers: &[f32]) -> Result<(), Self> {
        match answers.len() == words && !answers.iter().any(|answer| answer.is_nan()) {
            true => Ok(()),
            false => Err(Self::failed("the model must give one number a word, and never NaN")),
        }
    }
}

/// A classifier of words that says how sure it is.
pub trait Oracle: Send {
    /// Appends the log-odds of acceptance to `out`, one a word; above zero accepts.
    /// Not probabilities: those saturate in `f32`. Infinities are allowed, NaN is not.
    fn log_odds(&mut self, words: &WordBatch, out: &mut Vec<f32>) -> Result<(), OracleError>;

    /// The lengths that it can be asked about.
    fn lengths(&self) -> RangeInclusive<usize> {
        0..=MAX_WORD_LENGTH
    }

    /// The most words to ask at once. Budgets are checked between calls.
    fn batch_size(&self) -> usize {
        4096
    }
}

/// An oracle from a function that gives one word's log-odds.
pub struct FnOracle<F>(pub F);

impl<F: FnMut(&[Symbol]) -> f32 + Send> Oracle for FnOracle<F> {
    fn log_odds(&mut self, words: &WordBatch, out: &mut Vec<f32>) -> Result<(), OracleError> {
        out.extend(words.iter().map(&mut self.0));
        Ok(())
    }
}

/// The probability with these log-odds.
#[inline]
pub fn probability(log_odds: f32) -> f64 {
    1.0 / (1.0 + (-f64::from(log_odds)).exp())
}

/// The signed confidence with these log-odds: 2p − 1.
#[inline]
pub fn confidence(log_odds: f32) -> f64 {
    (f64::from(log_odds) / 2.0).tanh()
}

/// The log-odds of a probability; infinite at 0 and 1.
#[inline]
pub fn log_odds(probability: f64) -> f32 {
    (probability / (1.0 - probability)).ln() as f32
}
