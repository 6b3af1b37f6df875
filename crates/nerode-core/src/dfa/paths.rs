use super::{Dfa, StateId};
use crate::Symbol;

/// The first word to each reachable state, in order of length and then of symbols, in linear memory.
#[derive(Clone, Debug)]
pub struct Paths {
    order: Vec<StateId>,
    came_from: Vec<Option<(StateId, Symbol)>>,
}

impl Paths {
    /// The reachable states, in the order of their words.
    pub fn states(&self) -> &[StateId] {
        &self.order
    }

    /// The word of a reachable state.
    pub fn word(&self, state: StateId) -> Vec<Symbol> {
        let steps =
            std::iter::successors(self.came_from[state as usize], |&(from, _)| self.came_from[from as usize]);
        let mut word: Vec<Symbol> = steps.map(|(_, symbol)| symbol).collect();
        word.reverse();
        word
    }
}

impl Dfa {
    /// The shortest words of the states.
    pub fn paths(&self) -> Paths {
        let (mut order, mut came_from, mut visited) = (vec![Self::INITIAL], vec![None; self.states()], 0);
        while let Some(&state) = order.get(visited) {
            visited += 1;
            for (symbol, &target) in self.row(state).iter().enumerate() {
                if target != Self::INITIAL && came_from[target as usize].is_none() {
                    came_from[target as usize] = Some((state, symbol as Symbol));
                    order.push(target);
                }
            }
        }
        Paths { order, came_from }
    }

    /// The first accepted word in order of length, then of symbols.
    pub fn shortest_accepted(&self) -> Option<Vec<Symbol>> {
        let paths = self.paths();
        paths.states().iter().find(|&&state| self.is_accepting(state)).map(|&state| paths.word(state))
    }
}
