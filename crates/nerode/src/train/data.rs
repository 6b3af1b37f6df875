//! The three sets of words of a training: to learn from, to stop on, and to report on.

use std::collections::HashMap;

use nerode_core::random::{self, SliceRandom};
use nerode_core::{Dfa, Symbol, WeightedSample};
use nerode_formats::Sample;
use nerode_neural::train::draw_examples;

use super::TrainOptions;
use crate::Result;
use crate::error::require;

const DEFAULT_MAX_LENGTH: usize = 24;
const HELD_OUT_DRAWS: usize = 3000;
const TEST_DRAWS: usize = 10_000;
/// One of this many words of a sample is held out, and another kept for the test.
const PARTS: usize = 10;
/// Symbols in the words drawn, and bytes in the tables that draw them.
const MAX_DRAWN: usize = 1 << 29;

pub(super) struct Data {
    pub training: WeightedSample,
    pub held_out: WeightedSample,
    pub test: WeightedSample,
    pub max_length: usize,
    pub warnings: Vec<String>,
}

impl Data {
    pub fn drawn(dfa: &Dfa, options: &TrainOptions) -> Result<Self> {
        let shortest = dfa.shortest_accepted().map_or(0, |word| word.len());
        let max_length = options.max_length.unwrap_or(DEFAULT_MAX_LENGTH.max(2 * shortest));
        require(
            max_length * options.draws.max(dfa.states()) <= MAX_DRAWN,
            format!(
                "--max-length {max_length} times the draws or the states passes the limit of {MAX_DRAWN}; lower it"
            ),
        )?;
        let draw = |purpose, count| {
            draw_examples(dfa, 1..=max_length, count, &mut random::stream(options.run.seed, purpose))
        };
        let (training, held_out) =
            (draw("training words", options.draws), draw("held-out words", HELD_OUT_DRAWS));
        Ok(Self {
            training,
            held_out,
            test: draw("test words", TEST_DRAWS),
            max_length,
            warnings: Vec::new(),
        })
    }

    /// All the rows of one word go to one set, so that the test is on words that were never seen.
    pub fn split(sample: &Sample, options: &TrainOptions) -> Result<Self> {
        let lengths = 1..=options.max_length.unwrap_or(usize::MAX);
        let rows =
            sample.rows.iter().filter(|&(word, weight)| lengths.contains(&word.len()) && weight != 0.0);
        let mut words: Vec<&[Symbol]> = rows.clone().map(|(word, _)| word).collect();
        let skipped = sample.rows.len() - words.len();
        words.sort_unstable();
        words.dedup();
        require(
            words.len() >= PARTS,
            format!(
                "{} has {} distinct words to train on, and needs {PARTS}; add some",
                sample.name,
                words.len()
            ),
        )?;
        words.shuffle(&mut random::stream(options.run.seed, "split"));
        let parts: HashMap<_, _> = words.iter().copied().zip((0..PARTS).cycle()).collect();
        let mut sets: [WeightedSample; 3] = Default::default();
        rows.for_each(|(word, weight)| sets[parts[word].min(2)].push(word, weight));
        let [test, held_out, training] = sets;
        let warning = format!("Left out: {skipped} of the rows, as empty, too long or of no confidence.");
        let max_length = words.iter().map(|word| word.len()).max().unwrap_or(0);
        Ok(Self {
            training,
            held_out,
            test,
            max_length,
            warnings: Vec::from_iter((skipped > 0).then_some(warning)),
        })
    }
}
