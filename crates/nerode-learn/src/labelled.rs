use nerode_core::{AskError, CachedOracle, Dfa, OracleError, Symbol, WeightedSample, WordBatch};

/// Words with the model's log-odds.
#[derive(Clone, Debug, Default)]
pub struct Labelled {
    words: WordBatch,
    log_odds: Vec<f32>,
}

impl Labelled {
    /// Asks the model about `words`.
    pub fn ask(oracle: &mut CachedOracle<'_>, words: WordBatch) -> Result<Self, AskError> {
        Ok(Self { log_odds: oracle.ask(&words)?, words })
    }

    /// Asks about as many of `words` as the budget allows, from the first on, and drops those that
    /// have no verdict. Not for a certificate: the words that come back are not a fair draw.
    pub fn ask_some(oracle: &mut CachedOracle<'_>, mut words: WordBatch) -> Result<Self, OracleError> {
        if oracle.queries_left() < words.len() as u64 {
            let new = words.iter().enumerate().filter(|(_, word)| oracle.known(word).is_none());
            let first_too_many = new.map(|(index, _)| index).nth(oracle.queries_left() as usize);
            words.truncate(first_too_many.unwrap_or(usize::MAX));
        }
        let answers: Vec<Option<f32>> = match oracle.ask(&words) {
            Ok(answers) => answers.into_iter().map(Some).collect(),
            Err(error) => error.into_stop().map(|_| words.iter().map(|word| oracle.known(word)).collect())?,
        };
        let answered = words.iter().zip(answers).filter_map(|(word, answer)| Some((word, answer?)));
        Ok(answered.filter(|(word, _)| oracle.is_specified(word.len())).collect())
    }

    /// [`Self::ask_some`] on a `share` of the budget that is left, and on `most` queries at most.
    pub fn ask_share(
        oracle: &mut CachedOracle<'_>,
        share: f64,
        most: u64,
        words: WordBatch,
    ) -> Result<Self, OracleError> {
        oracle.with_share(share, most, |oracle| Self::ask_some(oracle, words))
    }

    /// The words that the model has answered, from the `first`th on.
    pub fn history<'a>(
        oracle: &'a CachedOracle<'_>,
        first: usize,
    ) -> impl Iterator<Item = (&'a [Symbol], f32)> {
        let (words, log_odds) = oracle.history();
        (first..log_odds.len()).map(|index| (&words[index], log_odds[index]))
    }

    /// Adds a word.
    pub fn push(&mut self, word: &[Symbol], log_odds: f32) {
        self.words.push(word);
        self.log_odds.push(log_odds);
    }

    /// The number of words.
    pub fn len(&self) -> usize {
        self.log_odds.len()
    }

    /// Whether there are no words.
    pub fn is_empty(&self) -> bool {
        self.log_odds.is_empty()
    }

    /// The words, in order.
    pub fn words(&self) -> &WordBatch {
        &self.words
    }

    /// Their log-odds, in order.
    pub fn log_odds(&self) -> &[f32] {
        &self.log_odds
    }

    /// Each word with its log-odds.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[Symbol], f32)> + Clone {
        self.words.iter().zip(self.log_odds.iter().copied())
    }

    /// Adds the words to `sample`, with `weight` split evenly between them.
    pub fn weigh(&self, weight: f64, sample: &mut WeightedSample) {
        let each = weight / self.len() as f64;
        self.iter().for_each(|(word, log_odds)| sample.push(word, if log_odds > 0.0 { each } else { -each }));
    }

    /// The words on which `dfa` and the model differ.
    pub fn errors<'a>(&'a self, dfa: &Dfa) -> impl Iterator<Item = (&'a [Symbol], f32)> {
        self.iter().filter(|&(word, log_odds)| dfa.accepts(word) != (log_odds > 0.0))
    }

    /// The share of the words on which they differ; 0 with no words.
    pub fn error(&self, dfa: &Dfa) -> f64 {
        self.errors(dfa).count() as f64 / self.len().max(1) as f64
    }

    /// The share of the words that the model accepts; 0 with no words.
    pub fn accepted_share(&self) -> f64 {
        self.log_odds.iter().filter(|&&log_odds| log_odds > 0.0).count() as f64 / self.len().max(1) as f64
    }
}

impl<'a> Extend<(&'a [Symbol], f32)> for Labelled {
    fn extend<I: IntoIterator<Item = (&'a [Symbol], f32)>>(&mut self, rows: I) {
        rows.into_iter().for_each(|(word, log_odds)| self.push(word, log_odds));
    }
}

impl<'a> FromIterator<(&'a [Symbol], f32)> for Labelled {
    fn from_iter<I: IntoIterator<Item = (&'a [Symbol], f32)>>(rows: I) -> Self {
        let mut labelled = Self::default();
        labelled.extend(rows);
        labelled
    }
}
