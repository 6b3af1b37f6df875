use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::limits::MAX_ANSWER_CACHE_BYTES;
use crate::{Budget, MAX_LOG_ODDS, Oracle, OracleError, Stop, Symbol, WordBatch, WordSet};

/// Under a deadline, calls start this small and grow while they stay quick.
const FIRST_TIMED_CALL: usize = 8;
const QUICK_CALL: Duration = Duration::from_millis(50);

/// What the empty word is taken to be. Most networks cannot run it, or never saw it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EmptyWord {
    /// It carries no weight, and is never a counterexample.
    #[default]
    Unspecified,
    /// It is accepted.
    Accept,
    /// It is rejected.
    Reject,
    /// The model says.
    Ask,
}

/// Why a question went unanswered.
#[derive(Debug, thiserror::Error)]
pub enum AskError {
    /// A budget ended. The job goes on with what it has.
    #[error("{0}")]
    Stopped(Stop),
    /// The model failed, and so does the job.
    #[error(transparent)]
    Failed(OracleError),
}

impl AskError {
    /// The reason to stop, or the failure to pass on with `?`.
    pub fn into_stop(self) -> Result<Stop, OracleError> {
        match self {
            Self::Stopped(stop) => Ok(stop),
            Self::Failed(error) => Err(error),
        }
    }
}

impl From<Stop> for AskError {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

impl From<OracleError> for AskError {
    fn from(error: OracleError) -> Self {
        match error {
            OracleError::Stopped(stop) => Self::Stopped(stop),
            failure => Self::Failed(failure),
        }
    }
}

/// The one door through which a run asks its model. It asks each word once, counts the
/// queries, and enforces the budgets.
///
/// A word that the model cannot run reads as a sure reject; see [`Self::is_specified`].
pub struct CachedOracle<'a> {
    oracle: &'a mut dyn Oracle,
    lengths: RangeInclusive<usize>,
    empty_word: EmptyWord,
    words: WordSet,
    answers: Vec<f32>,
    queries: u64,
    max_queries: u64,
    budget: Budget,
    timed_call: usize,
    quickest_call: Duration,
    /// The size of the largest call, and what one of that size would take at the latest speed.
    largest_call: (usize, Duration),
}

impl<'a> CachedOracle<'a> {
    /// Wraps `oracle`, with no cap on queries.
    pub fn new(oracle: &'a mut dyn Oracle, empty_word: EmptyWord, budget: &Budget) -> Self {
        let (shortest, longest) = oracle.lengths().into_inner();
        let shortest = if empty_word == EmptyWord::Ask { shortest } else { shortest.max(1) };
        Self {
            oracle,
            lengths: shortest..=longest,
            empty_word,
            words: WordSet::new(),
            answers: Vec::new(),
            queries: 0,
            max_queries: u64::MAX,
            budget: budget.clone(),
            timed_call: FIRST_TIMED_CALL,
            quickest_call: Duration::MAX,
            largest_call: (0, Duration::ZERO),
        }
    }

    /// Sets the budget, and the cap on the run's total of queries, for the phase that follows.
    pub fn limit(&mut self, budget: &Budget, max_queries: u64) {
        (self.budget, self.max_queries) = (budget.clone(), max_queries);
    }

    /// The budget in force.
    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    /// The distinct words that the model was asked about.
    pub fn queries(&self) -> u64 {
        self.queries
    }

    /// The new words that may still be asked.
    pub fn queries_left(&self) -> u64 {
        self.max_queries.saturating_sub(self.queries)
    }

    /// The new words that there are queries and, at the speed so far, time for.
    pub fn affordable(&self) -> usize {
        let in_time = |left: Duration| left.as_secs_f64() * self.queries_per_second();
        let in_time = self.budget.remaining().map_or(f64::INFINITY, in_time);
        if self.budget.check().is_err() { 0 } else { in_time.min(self.queries_left() as f64) as usize }
    }

    /// Runs a phase on a `share` of the time and queries that are left, and on `most` queries at most.
    pub fn with_share<T>(&mut self, share: f64, most: u64, phase: impl FnOnce(&mut Self) -> T) -> T {
        let (budget, max_queries) = (self.budget.clone(), self.max_queries);
        let allowed = most.min((self.queries_left() as f64 * share) as u64);
        self.limit(&budget.share(share), max_queries.min(self.queries.saturating_add(allowed)));
        let outcome = phase(self);
        self.limit(&budget, max_queries);
        outcome
    }

    /// The model's measured speed in large calls, for plans under a deadline; infinite before the first query.
    pub fn queries_per_second(&self) -> f64 {
        match self.largest_call {
            (0, _) => f64::INFINITY,
            (words, took) => words as f64 / took.as_secs_f64(),
        }
    }

    /// The lengths of the non-empty words that the model runs.
    pub fn lengths(&self) -> RangeInclusive<usize> {
        *self.lengths.start().max(&1)..=*self.lengths.end()
    }

    /// Whether words of this length have a verdict. The others must carry no weight, and are
    /// never counterexamples.
    #[inline]
    pub fn is_specified(&self, length: usize) -> bool {
        self.lengths.contains(&length)
            || (length == 0 && matches!(self.empty_word, EmptyWord::Accept | EmptyWord::Reject))
    }

    /// The log-odds of `word`, if they need no query.
    #[inline]
    pub fn known(&self, word: &[Symbol]) -> Option<f32> {
        self.fixed_answer(word).or_else(|| self.words.find(word).map(|index| self.answers[index]))
    }

    /// Every word that the model has answered and its log-odds, oldest first.
    pub fn history(&self) -> (&WordBatch, &[f32]) {
        (&self.words, &self.answers)
    }

    /// The log-odds of each word. A batch that would pass the cap on queries is refused whole.
    pub fn ask(&mut self, words: &WordBatch) -> Result<Vec<f32>, AskError> {
        self.budget.check()?;
        let remembered = self.answers.len();
        let mut answers = vec![0.0; words.len()];
        let mut pending = Vec::new();
        for (position, word) in words.iter().enumerate() {
            match self.fixed_answer(word) {
                Some(answer) => answers[position] = answer,
                None => pending.push((position, self.words.insert(word).0)),
            }
        }
        let outcome = self.answer_new_words();
        if outcome.is_ok() {
            pending.into_iter().for_each(|(position, index)| answers[position] = self.answers[index]);
        }
        if self.words.bytes() > MAX_ANSWER_CACHE_BYTES {
            self.answers.truncate(remembered);
        }
        self.words.truncate(self.answers.len());
        outcome.map(|()| answers)
    }

    /// The log-odds of one word. Prefer [`Self::ask`]: models are far quicker in batches.
    pub fn ask_one(&mut self, word: &[Symbol]) -> Result<f32, AskError> {
        match self.known(word) {
            Some(answer) => Ok(answer),
            None => Ok(self.ask(&WordBatch::from_iter([word]))?[0]),
        }
    }

    #[inline]
    fn fixed_answer(&self, word: &[Symbol]) -> Option<f32> {
        let accepts = word.is_empty() && self.empty_word == EmptyWord::Accept;
        (!self.lengths.contains(&word.len())).then_some(if accepts { MAX_LOG_ODDS } else { -MAX_LOG_ODDS })
    }

    fn answer_new_words(&mut self) -> Result<(), AskError> {
        if (self.words.len() - self.answers.len()) as u64 > self.queries_left() {
            return Err(Stop::MaxQueries.into());
        }
        let (mut batch, mut answers) = (WordBatch::new(), Vec::new());
        while self.answers.len() < self.words.len() {
            self.budget.check()?;
            let (first, size) = (self.answers.len(), self.call_size());
            batch.clear();
            batch.extend((first..self.words.len()).take(size).map(|index| &self.words[index]));
            answers.clear();
            let started = Instant::now();
            self.oracle.log_odds(&batch, &mut answers)?;
            self.record_call(batch.len(), started.elapsed());
            OracleError::check_answers(batch.len(), &answers)?;
            self.answers.extend(answers.iter().map(|answer| answer.clamp(-MAX_LOG_ODDS, MAX_LOG_ODDS)));
        }
        Ok(())
    }

    /// Without a deadline the clock has no say: some runtimes round differently in another batch.
    fn call_size(&self) -> usize {
        let most = self.oracle.batch_size().max(1);
        if self.budget.remaining().is_some() { most.min(self.timed_call) } else { most }
    }

    fn record_call(&mut self, words: usize, took: Duration) {
        self.queries += words as u64;
        if words >= self.largest_call.0 / 2 {
            self.largest_call = (
                words.max(self.largest_call.0),
                took.mul_f64(self.largest_call.0.max(words) as f64 / words as f64),
            );
        }
        // A remote model takes nearly as long for one word as for thousands.
        let all_latency =
            took.saturating_sub(self.quickest_call) < took / 4 && self.quickest_call != Duration::MAX;
        self.quickest_call = self.quickest_call.min(took);
        let allowed = self.budget.remaining().map_or(QUICK_CALL, |left| QUICK_CALL.max(left / 40));
        if words >= self.timed_call && (took < allowed || all_latency) {
            self.timed_call = self.timed_call.saturating_mul(if took < allowed { 2 } else { 4 });
        } else if took > 4 * allowed && !all_latency {
            self.timed_call = (words / 2).max(FIRST_TIMED_CALL);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::FnOracle;

    #[test]
    fn each_word_is_asked_once_and_the_cap_is_hard() {
        let mut calls = 0;
        let mut model = FnOracle(|word: &[Symbol]| {
            calls += 1;
            word.len() as f32
        });
        let mut oracle = CachedOracle::new(&mut model, EmptyWord::Unspecified, &Budget::default());
        oracle.limit(&Budget::default(), 3);
        let words = WordBatch::from_iter([&[0][..], &[0, 1], &[0], &[]]);
        assert_eq!(oracle.ask(&words).unwrap(), [1.0, 2.0, 1.0, -MAX_LOG_ODDS]);
        let refused = oracle.ask(&WordBatch::from_iter([[1], [2]]));
        assert!(matches!(refused, Err(AskError::Stopped(Stop::MaxQueries))));
        assert_eq!(oracle.ask(&WordBatch::from_iter([[2], [0]])).unwrap(), [1.0, 1.0]);
        assert_eq!(oracle.queries(), 3);
        assert!(!oracle.is_specified(0));
        assert_eq!(calls, 3);
    }

    #[test]
    fn nan_is_a_failure_and_certainty_is_finite() {
        let mut model = FnOracle(|word: &[Symbol]| if word == [0] { f32::INFINITY } else { f32::NAN });
        let mut oracle = CachedOracle::new(&mut model, EmptyWord::Accept, &Budget::default());
        assert_eq!(oracle.ask_one(&[0]).unwrap(), MAX_LOG_ODDS);
        assert_eq!(oracle.ask_one(&[]).unwrap(), MAX_LOG_ODDS);
        assert!(matches!(oracle.ask_one(&[1]), Err(AskError::Failed(_))));
    }
}
