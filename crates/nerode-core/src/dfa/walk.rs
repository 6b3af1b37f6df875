use std::ops::RangeInclusive;

use super::{Dfa, StateId};
use crate::random::{self, IndexedRandom, Rng};
use crate::{Symbol, WordBatch};

/// Draws words that a DFA accepts: a uniform length among those that have such a word, then at
/// each step a uniform symbol among those that can still end in acceptance.
#[derive(Clone, Debug)]
pub struct Walker {
    dfa: Dfa,
    /// `live[k * states + q]`: some word of exactly `k` symbols leads from `q` to acceptance.
    live: Vec<bool>,
    lengths: Vec<usize>,
}

impl Walker {
    /// `None` if `dfa` accepts no word of these lengths.
    pub fn new(dfa: &Dfa, lengths: RangeInclusive<usize>) -> Option<Self> {
        let states = dfa.states();
        let mut live = dfa.accepting.clone();
        for shorter in 0..*lengths.end() {
            for state in dfa.state_ids() {
                live.push(dfa.row(state).iter().any(|&target| live[shorter * states + target as usize]));
            }
        }
        let lengths: Vec<usize> = lengths.filter(|&length| live[length * states]).collect();
        (!lengths.is_empty()).then(|| Self { dfa: dfa.clone(), live, lengths })
    }

    /// The lengths that have an accepted word, in order.
    pub fn lengths(&self) -> &[usize] {
        &self.lengths
    }

    /// Whether exactly `length` more symbols can lead from `state` to acceptance.
    #[inline]
    pub fn can_finish(&self, state: StateId, length: usize) -> bool {
        self.live.get(length * self.dfa.states() + state as usize).is_some_and(|&live| live)
    }

    /// Appends an accepted word to `out`.
    pub fn walk(&self, rng: &mut Rng, out: &mut Vec<Symbol>) {
        let length = *self.lengths.choose(rng).expect("a walker has a length");
        self.finish(rng, Dfa::INITIAL, length, out);
    }

    /// `count` independent walks.
    pub fn walks(&self, rng: &mut Rng, count: usize) -> WordBatch {
        let mut words = WordBatch::new();
        (0..count).for_each(|_| words.push_with(|out| self.walk(rng, out)));
        words
    }

    /// Appends `length` symbols that lead from `state` to acceptance; [`Self::can_finish`] must hold.
    pub fn finish(&self, rng: &mut Rng, mut state: StateId, length: usize, out: &mut Vec<Symbol>) {
        let symbols = self.dfa.symbols;
        for left in (0..length).rev() {
            let fits = |&symbol: &Symbol| self.can_finish(self.dfa.step(state, symbol), left);
            // Both ways are uniform. Guessing is quick where many symbols fit, a scan where few do.
            let guess = (0..4).map(|_| random::symbol(rng, symbols)).find(fits);
            let symbol = guess.unwrap_or_else(|| {
                let mut fitting = (0..symbols).map(|symbol| symbol as Symbol).filter(fits);
                let pick = random::symbol(rng, fitting.clone().count());
                fitting.nth(usize::from(pick)).expect("a live state has a live step")
            });
            out.push(symbol);
            state = self.dfa.step(state, symbol);
        }
    }
}
