//! Samplers: the distributions that equivalence queries draw from.
//!
//! One that learns while it is sampled voids the PAC argument. It can only search; the certificate
//! draws from a distribution of its own.

mod composition;
mod length;

pub use composition::Composition;
pub use length::LearnedLength;
use nerode_core::WordBatch;
use nerode_core::random::{Rng, RngExt};

use crate::{Domain, Labelled};

/// A distribution over words.
pub trait Sampler {
    /// Draws `count` words.
    fn draw(&mut self, rng: &mut Rng, count: usize) -> WordBatch;

    /// Takes note of what the model says of some words.
    fn learn(&mut self, _words: &Labelled) {}
}

/// A uniform length, then uniform symbols (Algorithms 10 and 11 of the thesis).
impl Sampler for Domain {
    fn draw(&mut self, rng: &mut Rng, count: usize) -> WordBatch {
        self.uniform(rng, count)
    }
}

/// Draws `count` words, of which each is as likely to be uniform as to come from `others`. This keeps
/// every word within reach, and both classes in the sample.
pub fn with_uniform(
    domain: &Domain,
    rng: &mut Rng,
    count: usize,
    others: impl FnOnce(&mut Rng, usize) -> WordBatch,
) -> WordBatch {
    let uniform = (0..count).filter(|_| rng.random()).count();
    let mut words = others(rng, count - uniform);
    words.extend(domain.uniform(rng, uniform).iter());
    words
}

/// A sampler that has learned from examples beforehand, and takes no note of the run's answers.
pub struct Taught(Box<dyn Sampler>);

impl Taught {
    /// Teaches `sampler` these examples, and nothing after them.
    pub fn new(mut sampler: Box<dyn Sampler>, examples: &Labelled) -> Self {
        sampler.learn(examples);
        Self(sampler)
    }
}

impl Sampler for Taught {
    fn draw(&mut self, rng: &mut Rng, count: usize) -> WordBatch {
        self.0.draw(rng, count)
    }
}
