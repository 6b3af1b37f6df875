use crate::{Dfa, Symbol, WordBatch};

/// A finite part of a confidence oracle: words with signed weights. Above zero accepts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WeightedSample {
    words: WordBatch,
    weights: Vec<f64>,
}

impl WeightedSample {
    /// An empty sample.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a word. Words may repeat.
    #[inline]
    pub fn push(&mut self, word: &[Symbol], weight: f64) {
        self.words.push(word);
        self.weights.push(weight);
    }

    /// The number of words.
    pub fn len(&self) -> usize {
        self.weights.len()
    }

    /// Whether there are no words.
    pub fn is_empty(&self) -> bool {
        self.weights.is_empty()
    }

    /// The words, in order.
    pub fn words(&self) -> &WordBatch {
        &self.words
    }

    /// The signed weights, in order.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// Each word with its signed weight.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[Symbol], f64)> + Clone {
        self.words.iter().zip(self.weights.iter().copied())
    }

    /// The sum of the weights' magnitudes.
    pub fn total_weight(&self) -> f64 {
        self.weights.iter().map(|weight| weight.abs()).sum()
    }

    /// The share of the weight that `dfa` gets wrong; 0 for a sample without weight.
    pub fn distance(&self, dfa: &Dfa) -> f64 {
        let wrong = self.iter().filter(|&(word, weight)| dfa.accepts(word) != (weight > 0.0));
        let wrong: f64 = wrong.map(|(_, weight)| weight.abs()).sum();
        if wrong > 0.0 { wrong / self.total_weight() } else { 0.0 }
    }
}

impl<W: AsRef<[Symbol]>> FromIterator<(W, f64)> for WeightedSample {
    fn from_iter<I: IntoIterator<Item = (W, f64)>>(rows: I) -> Self {
        let mut sample = Self::new();
        rows.into_iter().for_each(|(word, weight)| sample.push(word.as_ref(), weight));
        sample
    }
}
