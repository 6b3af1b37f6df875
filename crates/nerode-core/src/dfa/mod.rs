//! Complete deterministic automata over numbered symbols.

mod minimize;
mod paths;
mod product;
#[cfg(test)]
mod tests;
mod walk;

pub use paths::Paths;
pub use walk::Walker;

use crate::Symbol;
use crate::limits::{MAX_STATES, MAX_TRANSITIONS};
use crate::random::{Rng, RngExt};

/// A state's row in its [`Dfa`].
pub type StateId = u32;

/// Why a table is no DFA.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DfaError {
    /// It names a state that has no row.
    #[error("there is no state {state}: the {states} rows of transitions are numbered from 0")]
    NoSuchState {
        /// The state named.
        state: StateId,
        /// The number of rows.
        states: usize,
    },
    /// A row has the wrong width.
    #[error("state {state} has {targets} transitions; it needs {symbols}, one for each symbol")]
    Row {
        /// The row.
        state: usize,
        /// Its width.
        targets: usize,
        /// The width that it needs.
        symbols: usize,
    },
    /// It passes [`MAX_STATES`] or [`MAX_TRANSITIONS`].
    #[error("the automaton passes the limit of {MAX_STATES} states or {MAX_TRANSITIONS} transitions")]
    TooLarge,
}

/// A complete DFA as one dense table. State 0 is initial.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Dfa {
    symbols: usize,
    next: Vec<StateId>,
    accepting: Vec<bool>,
}

impl Dfa {
    /// The initial state.
    pub const INITIAL: StateId = 0;

    /// Checks a table from outside, with a row of `symbols` targets for each flag of `accepting`.
    /// State `initial` swaps its number with state 0.
    pub fn new(
        symbols: usize,
        initial: StateId,
        next: Vec<StateId>,
        accepting: Vec<bool>,
    ) -> Result<Self, DfaError> {
        let states = accepting.len();
        Self::check_size(states, symbols)?;
        if symbols == 0 || next.len() != states * symbols {
            let state = next.len() / symbols.max(1);
            return Err(DfaError::Row { state, targets: next.len() - state * symbols, symbols });
        }
        if let Some(&state) = next.iter().chain([&initial]).find(|&&state| state as usize >= states) {
            return Err(DfaError::NoSuchState { state, states });
        }
        let swap = |state| {
            if state == initial {
                0
            } else if state == 0 {
                initial
            } else {
                state
            }
        };
        let table = Self { symbols, next, accepting };
        Ok(Self::from_fn(
            symbols,
            states,
            |q, a| swap(table.step(swap(q), a)),
            |q| table.is_accepting(swap(q)),
        ))
    }

    /// Refuses a size past the limits, before its memory is taken.
    pub fn check_size(states: usize, symbols: usize) -> Result<(), DfaError> {
        let fits = states <= MAX_STATES && states.saturating_mul(symbols) <= MAX_TRANSITIONS;
        if fits { Ok(()) } else { Err(DfaError::TooLarge) }
    }

    /// Tabulates a transition function.
    ///
    /// # Panics
    /// If there are no states, or a target is not among them.
    pub fn from_fn(
        symbols: usize,
        states: usize,
        mut step: impl FnMut(StateId, Symbol) -> StateId,
        accepts: impl FnMut(StateId) -> bool,
    ) -> Self {
        let mut next = Vec::with_capacity(states * symbols);
        for state in 0..states as StateId {
            next.extend((0..symbols).map(|symbol| step(state, symbol as Symbol)));
        }
        assert!(states > 0 && next.iter().all(|&target| (target as usize) < states), "targets are states");
        Self { symbols, next, accepting: (0..states as StateId).map(accepts).collect() }
    }

    /// The DFA that gives every word the same verdict.
    pub fn constant(symbols: usize, accepts: bool) -> Self {
        Self::from_fn(symbols, 1, |_, _| 0, |_| accepts)
    }

    /// A uniformly random table, which need not be minimal.
    pub fn random(rng: &mut Rng, symbols: usize, states: usize) -> Self {
        let accepting: Vec<bool> = (0..states).map(|_| rng.random()).collect();
        Self::from_fn(
            symbols,
            states,
            |_, _| rng.random_range(0..states as StateId),
            |q| accepting[q as usize],
        )
    }

    /// The number of symbols.
    #[inline]
    pub fn symbols(&self) -> usize {
        self.symbols
    }

    /// The number of states.
    #[inline]
    pub fn states(&self) -> usize {
        self.accepting.len()
    }

    /// Every state, in order.
    #[inline]
    pub fn state_ids(&self) -> std::ops::Range<StateId> {
        0..self.states() as StateId
    }

    /// A state's targets, one a symbol.
    #[inline]
    pub fn row(&self, state: StateId) -> &[StateId] {
        &self.next[state as usize * self.symbols..][..self.symbols]
    }

    /// The state after one symbol.
    #[inline]
    pub fn step(&self, from: StateId, symbol: Symbol) -> StateId {
        self.next[from as usize * self.symbols + usize::from(symbol)]
    }

    /// The state after a word.
    #[inline]
    pub fn run(&self, from: StateId, word: &[Symbol]) -> StateId {
        word.iter().fold(from, |state, &symbol| self.step(state, symbol))
    }

    /// Whether a state accepts.
    #[inline]
    pub fn is_accepting(&self, state: StateId) -> bool {
        self.accepting[state as usize]
    }

    /// Whether a state rejects and cannot be left.
    pub fn is_sink(&self, state: StateId) -> bool {
        !self.is_accepting(state) && self.row(state).iter().all(|&target| target == state)
    }

    /// Whether a word is accepted.
    #[inline]
    pub fn accepts(&self, word: &[Symbol]) -> bool {
        self.is_accepting(self.run(Self::INITIAL, word))
    }

    /// Each state's share of the visits that these words pay, from their start to their end.
    pub fn traffic<'w>(&self, words: impl IntoIterator<Item = &'w [Symbol]>) -> Vec<f64> {
        let mut visits = vec![0_u64; self.states()];
        for word in words {
            let last = word.iter().fold(Self::INITIAL, |state, &symbol| {
                visits[state as usize] += 1;
                self.step(state, symbol)
            });
            visits[last as usize] += 1;
        }
        let total = visits.iter().sum::<u64>().max(1) as f64;
        visits.into_iter().map(|visits| visits as f64 / total).collect()
    }

    /// Points a transition at `to`.
    ///
    /// # Panics
    /// If `to` is not a state.
    #[inline]
    pub fn set_step(&mut self, from: StateId, symbol: Symbol, to: StateId) {
        assert!((to as usize) < self.states(), "targets are states");
        self.next[from as usize * self.symbols + usize::from(symbol)] = to;
    }

    /// Sets a state's verdict.
    #[inline]
    pub fn set_accepting(&mut self, state: StateId, accepts: bool) {
        self.accepting[state as usize] = accepts;
    }

    /// Adds a state that loops on every symbol.
    pub fn add_state(&mut self, accepts: bool) -> StateId {
        let state = self.states() as StateId;
        self.next.extend(std::iter::repeat_n(state, self.symbols));
        self.accepting.push(accepts);
        state
    }

    /// The DFA of the words that this one rejects.
    #[must_use]
    pub fn complement(&self) -> Self {
        Self { accepting: self.accepting.iter().map(|accepts| !accepts).collect(), ..self.clone() }
    }

    /// The part that `initial` reaches, numbered in the order of the states' shortest words.
    #[must_use]
    pub fn reachable_from(&self, initial: StateId) -> Self {
        let mut number = vec![StateId::MAX; self.states()];
        number[initial as usize] = 0;
        let (mut order, mut next, mut visited) = (vec![initial], Vec::new(), 0);
        while let Some(&state) = order.get(visited) {
            visited += 1;
            for &target in self.row(state) {
                if number[target as usize] == StateId::MAX {
                    number[target as usize] = order.len() as StateId;
                    order.push(target);
                }
                next.push(number[target as usize]);
            }
        }
        let accepting = order.iter().map(|&state| self.is_accepting(state)).collect();
        Self { symbols: self.symbols, next, accepting }
    }
}
