//! Samplers: the distributions that equivalence queries draw from.
//!
//! One that learns while it is sampled voids the PAC argument. It can only search; the certificate
//! draws from a distribution of its own.

mod composition;
mod length;

use std::ops::RangeInclusive;

pub use composition::Composition;
pub use length::LearnedLength;
use nerode_core::WordBatch;
use nerode_core::random::{self, Rng};

use crate::Labelled;

/// A distribution over words.
pub trait Sampler {
    /// Draws `count` words.
    fn draw(&mut self, rng: &mut Rng, count: usize) -> WordBatch;

    /// Takes note of what the model says of some words.
    fn learn(&mut self, _words: &Labelled) {}
}

/// A uniform length, then uniform symbols (Algorithms 10 and 11 of the thesis).
#[derive(Clone, Debug)]
pub struct Uniform {
    /// The size of the alphabet.
    pub symbols: usize,
    /// The lengths of the words.
    pub lengths: RangeInclusive<usize>,
}

impl Sampler for Uniform {
    fn draw(&mut self, rng: &mut Rng, count: usize) -> WordBatch {
        random::uniform_words(rng, self.symbols, self.lengths.clone(), count)
    }
}

/// A sampler that has learned from examples beforehand, and takes no note of the run's answers.
pub struct Taught<'a>(Box<dyn Sampler + 'a>);

impl<'a> Taught<'a> {
    /// Teaches `sampler` these examples, and nothing after them.
    pub fn new(mut sampler: Box<dyn Sampler + 'a>, examples: &Labelled) -> Self {
        sampler.learn(examples);
        Self(sampler)
    }
}

impl Sampler for Taught<'_> {
    fn draw(&mut self, rng: &mut Rng, count: usize) -> WordBatch {
        self.0.draw(rng, count)
    }
}
