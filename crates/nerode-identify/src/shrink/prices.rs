//! What every redirection of a transition is worth, from one backward pass over the sample.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use nerode_core::{Dfa, StateId, Symbol};
use rayon::prelude::*;

use super::packed::Packed;

/// The words that go backward together, one in each bit.
const BLOCK: usize = u32::BITS as usize;
/// Rows are padded to whole vectors.
const LANES: usize = 16;
/// Smaller passes are not worth a second table.
const PARALLEL_WORK: u64 = 20_000_000;

/// A transition's position in the table. One past the last stands for the choice of initial state.
pub type Edge = usize;

#[inline]
pub fn edge(dfa: &Dfa, from: StateId, symbol: Symbol) -> Edge {
    from as usize * dfa.symbols() + usize::from(symbol)
}

pub fn source(dfa: &Dfa, edge: Edge) -> (StateId, Symbol) {
    ((edge / dfa.symbols()) as StateId, (edge % dfa.symbols()) as Symbol)
}

pub fn entry_edge(dfa: &Dfa) -> Edge {
    dfa.states() * dfa.symbols()
}

/// For each transition and target, the signed weight of the words through that transition whose rest
/// the target accepts. The difference between two targets is exactly what a redirection gains, but
/// for the words that take the transition twice.
pub struct Prices {
    states: usize,
    stride: usize,
    cells: Vec<i32>,
}

impl Prices {
    pub fn of(dfa: &Dfa, sample: &Packed) -> Self {
        let work = Self::work(dfa, sample);
        let parts = rayon::current_num_threads().min(1 + (work / PARALLEL_WORK) as usize).min(8);
        let by_symbol = |symbol| dfa.state_ids().map(move |state| dfa.step(state, symbol as Symbol));
        let columns: Vec<StateId> = (0..dfa.symbols()).flat_map(by_symbol).collect();
        let part = |part: usize| {
            let mut pass = Pass::new(dfa, &columns, sample);
            let starts = (part * BLOCK..sample.words.len()).step_by(parts * BLOCK);
            for start in starts {
                let block = start..sample.words.len().min(start + BLOCK);
                dispatch!(Level::new(), _simd => pass.add_block(block));
            }
            pass.prices
        };
        (0..parts).into_par_iter().map(part).reduce_with(Self::sum).expect("there is a part")
    }

    /// What [`Self::of`] costs.
    pub fn work(dfa: &Dfa, sample: &Packed) -> u64 {
        let (states, symbols) = (dfa.states() as u64, dfa.symbols() as u64);
        sample.positions() * (4 + states * (4 + symbols.min(BLOCK as u64)) / 96) + states * states * symbols
    }

    /// The worth of each target of `edge`.
    pub fn row(&self, edge: Edge) -> &[i32] {
        &self.cells[edge * self.stride..][..self.states]
    }

    fn sum(mut self, other: Self) -> Self {
        self.cells.iter_mut().zip(other.cells).for_each(|(cell, more)| *cell = cell.wrapping_add(more));
        self
    }

    #[inline(always)]
    fn add(&mut self, edge: Edge, accepts: &[u32], bit: u32, weight: i32) {
        let (row, _) = self.cells[edge * self.stride..][..self.stride].as_chunks_mut::<LANES>();
        for (cells, accepts) in row.iter_mut().zip(accepts.as_chunks::<LANES>().0) {
            let (old, accepts) = (*cells, *accepts);
            *cells =
                std::array::from_fn(|i| old[i].wrapping_add(if accepts[i] & bit != 0 { weight } else { 0 }));
        }
    }
}

struct Pass<'a> {
    dfa: &'a Dfa,
    /// The transition table, one symbol after another.
    columns: &'a [StateId],
    sample: &'a Packed,
    prices: Prices,
    /// The transitions of the block's words, counted from their ends.
    paths: Vec<[u32; BLOCK]>,
    /// For each state, the words of the block whose rest it accepts.
    accepts: Vec<u32>,
    earlier: Vec<u32>,
    /// For each symbol, the words of the block that have it at the current position.
    readers: Vec<u32>,
    read: Vec<Symbol>,
}

impl<'a> Pass<'a> {
    fn new(dfa: &'a Dfa, columns: &'a [StateId], sample: &'a Packed) -> Self {
        let stride = dfa.states().next_multiple_of(LANES);
        Self {
            dfa,
            columns,
            sample,
            prices: Prices { states: dfa.states(), stride, cells: vec![0; (entry_edge(dfa) + 1) * stride] },
            paths: Vec::new(),
            accepts: vec![0; stride],
            earlier: vec![0; stride],
            readers: vec![0; dfa.symbols()],
            read: Vec::new(),
        }
    }

    #[inline(always)]
    fn add_block(&mut self, block: Range<usize>) {
        let (dfa, sample) = (self.dfa, self.sample);
        let mut words: [&[Symbol]; BLOCK] = [&[]; BLOCK];
        self.paths.resize(sample.words[block.end - 1].len() + 1, [0; BLOCK]);
        for (lane, index) in block.clone().enumerate() {
            words[lane] = &sample.words[index];
            self.paths[words[lane].len()][lane] = entry_edge(dfa) as u32;
            let mut state = Dfa::INITIAL;
            for (&symbol, step) in words[lane].iter().zip(self.paths[..words[lane].len()].iter_mut().rev()) {
                step[lane] = edge(dfa, state, symbol) as u32;
                state = dfa.step(state, symbol);
            }
        }
        for state in dfa.state_ids() {
            self.accepts[state as usize] = if dfa.is_accepting(state) { !0 } else { 0 };
        }
        for back in 0..self.paths.len() {
            for (lane, (word, &weight)) in words.iter().zip(&sample.weights[block.clone()]).enumerate() {
                if back <= word.len() {
                    self.prices.add(self.paths[back][lane] as Edge, &self.accepts, 1 << lane, weight);
                }
                if back < word.len() {
                    let symbol = word[word.len() - 1 - back];
                    if self.readers[usize::from(symbol)] == 0 {
                        self.read.push(symbol);
                    }
                    self.readers[usize::from(symbol)] |= 1 << lane;
                }
            }
            self.step_back();
        }
    }

    #[inline(always)]
    fn step_back(&mut self) {
        let states = self.dfa.states();
        self.earlier.fill(0);
        for symbol in self.read.drain(..).map(usize::from) {
            let readers = std::mem::take(&mut self.readers[symbol]);
            for (earlier, &target) in self.earlier.iter_mut().zip(&self.columns[symbol * states..][..states])
            {
                *earlier |= readers & self.accepts[target as usize];
            }
        }
        std::mem::swap(&mut self.accepts, &mut self.earlier);
    }
}
