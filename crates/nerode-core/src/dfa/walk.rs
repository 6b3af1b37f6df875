use std::ops::RangeInclusive;

use super::{Dfa, StateId};
use crate::random::{self, IndexedRandom, Rng, RngExt};
use crate::{Symbol, WordBatch};

/// Draws words that a DFA accepts, with a uniform length among those that have such a word.
#[derive(Clone, Debug)]
pub struct Walker {
    dfa: Dfa,
    /// At `k * states + q`, the number of words of `k` symbols that lead from `q` to acceptance, on a
    /// scale of its own for each `k`. It is 0 only if there are none.
    endings: Vec<f32>,
    lengths: Vec<usize>,
}

impl Walker {
    /// `None` if `dfa` accepts no word of these lengths.
    pub fn new(dfa: &Dfa, lengths: RangeInclusive<usize>) -> Option<Self> {
        let states = dfa.states();
        let mut endings: Vec<f32> = dfa.accepting.iter().map(|&accepts| f32::from(accepts)).collect();
        for length in 1..=*lengths.end() {
            for state in dfa.state_ids() {
                let shorter = &endings[(length - 1) * states..];
                endings.push(dfa.row(state).iter().map(|&target| shorter[target as usize]).sum());
            }
            let level = &mut endings[length * states..];
            let most = level.iter().copied().fold(0.0, f32::max);
            level
                .iter_mut()
                .filter(|count| **count > 0.0)
                .for_each(|count| *count = (*count / most).max(1e-30));
        }
        let lengths: Vec<usize> = lengths.filter(|&length| endings[length * states] > 0.0).collect();
        (!lengths.is_empty()).then(|| Self { dfa: dfa.clone(), endings, lengths })
    }

    /// The lengths that have an accepted word, in order.
    pub fn lengths(&self) -> &[usize] {
        &self.lengths
    }

    /// Whether exactly `length` more symbols can lead from `state` to acceptance.
    #[inline]
    pub fn can_finish(&self, state: StateId, length: usize) -> bool {
        self.endings.get(length * self.dfa.states() + state as usize).is_some_and(|&count| count > 0.0)
    }

    /// Appends an accepted word to `out`. Each symbol is uniform among those that can still end in acceptance.
    pub fn walk(&self, rng: &mut Rng, out: &mut Vec<Symbol>) {
        let length = *self.lengths.choose(rng).expect("a walker has a length");
        self.finish(rng, Dfa::INITIAL, length, out);
    }

    /// Appends an accepted word to `out`. All those of one length are about equally likely.
    pub fn walk_evenly(&self, rng: &mut Rng, out: &mut Vec<Symbol>) {
        let mut state = Dfa::INITIAL;
        for left in (0..*self.lengths.choose(rng).expect("a walker has a length")).rev() {
            let endings = &self.endings[left * self.dfa.states()..];
            let counts = self.dfa.row(state).iter().map(|&target| f64::from(endings[target as usize]));
            let (pick, mut passed) = (rng.random::<f64>() * counts.clone().sum::<f64>(), 0.0);
            let symbol = counts.into_iter().position(|count| {
                passed += count;
                count > 0.0 && passed >= pick
            });
            out.push(symbol.expect("the counts sum to their sum") as Symbol);
            state = self.dfa.step(state, out[out.len() - 1]);
        }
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
