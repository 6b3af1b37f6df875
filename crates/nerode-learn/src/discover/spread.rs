//! From a few words of a rare class to many, and to those that the model is surest of.

use std::collections::BTreeMap;

use nerode_core::random::{IndexedRandom, Rng, RngExt};
use nerode_core::{CachedOracle, OracleError, Symbol, WordBatch};

use crate::{Domain, Labelled};

const GENERATION: usize = 250;
const MAX_GENERATIONS: usize = 64;
/// A parent is the surest of this many words of its length.
const RIVALS: usize = 3;

/// The words of the class by length, so that the sure words of one length cannot crowd out another.
#[derive(Default)]
struct Population {
    words: Labelled,
    by_length: BTreeMap<usize, Vec<usize>>,
}

impl Population {
    fn add(&mut self, word: &[Symbol], log_odds: f32) {
        self.by_length.entry(word.len()).or_default().push(self.words.len());
        self.words.push(word, log_odds);
    }

    /// Half the parents come from the better of two lengths.
    fn parent(&self, rng: &mut Rng) -> &[Symbol] {
        let mut rivals = Vec::new();
        for _ in 0..rng.random_range(1..=2) {
            let peers = self.by_length.values().nth(rng.random_range(0..self.by_length.len()));
            rivals.extend((0..RIVALS).filter_map(|_| peers?.choose(rng).copied()));
        }
        let sureness = |index: usize| self.words.log_odds()[index].abs();
        let surest = rivals.into_iter().max_by(|&a, &b| sureness(a).total_cmp(&sureness(b)));
        &self.words.words()[surest.expect("the population has a word")]
    }
}

/// Asks about edits and splices of `seeds`, which share a class, and of those that keep it.
pub fn spread(
    oracle: &mut CachedOracle<'_>,
    domain: &Domain,
    seeds: &Labelled,
    rng: &mut Rng,
) -> Result<(), OracleError> {
    let Some(class) = seeds.log_odds().first().map(|&log_odds| log_odds > 0.0) else { return Ok(()) };
    let mut population = Population::default();
    seeds.iter().for_each(|(word, log_odds)| population.add(word, log_odds));
    for _ in 0..MAX_GENERATIONS {
        let (mut children, known) = (WordBatch::new(), oracle.history().1.len());
        for _ in 0..GENERATION.min(oracle.affordable()) {
            let parents = [population.parent(rng), population.parent(rng)];
            children.push_with(|out| match rng.random_range(0..5) {
                0 => domain.splice(rng, parents, false, out),
                // With itself, a word loses or repeats a stretch.
                1 => domain.splice(rng, [parents[0]; 2], false, out),
                _ => domain.edit(rng, parents[0], out),
            });
        }
        Labelled::ask_some(oracle, children)?;
        let kept = Labelled::history(oracle, known).filter(|&(_, log_odds)| (log_odds > 0.0) == class);
        kept.for_each(|(word, log_odds)| population.add(word, log_odds));
    }
    Ok(())
}
