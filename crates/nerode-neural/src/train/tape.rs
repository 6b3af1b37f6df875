//! A recurrence run forward over a batch of words with every step kept, and then backward.
//!
//! Units are padded to whole vectors. A unit with no weights stays at zero and gets no gradient.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};

use super::derivatives::{Backward, add, add_outer};
use crate::kernel::buffer::Buffer;
use crate::kernel::gates::Step;
use crate::kernel::product::Packed;
use crate::network::{Cell, Matrix};

/// An affine map, packed to be run both ways.
pub struct Reversible {
    pub forward: Packed,
    pub backward: Packed,
}

impl Reversible {
    /// The gradient of the inputs comes padded with zeros to `input_width`.
    pub fn new(weights: &Matrix, bias: &[f32], input_width: usize) -> Self {
        Self {
            forward: Packed::new(&weights.values, bias, bias.len()),
            backward: Packed::new(&weights.transposed().values, &vec![0.0; weights.columns], input_width),
        }
    }
}

/// The recurrent part of a layer. It is not a GRU whose reset comes first.
pub struct Recurrent {
    pub level: Level,
    pub cell: Cell,
    pub map: Reversible,
    pub initial: Vec<f32>,
}

impl Recurrent {
    pub fn hidden(&self) -> usize {
        self.map.forward.inputs()
    }

    /// The floats in a row of gates.
    pub fn width(&self) -> usize {
        self.map.forward.width()
    }
}

/// One step of one word.
#[derive(Clone, Copy, PartialEq)]
pub struct Move {
    /// The number of the state before: 0 is the initial one, and move `i` makes state `i + 1`.
    pub from: usize,
    /// The row of the table that holds the input's part of the gates.
    pub token: usize,
}

/// The moves so far, with all that their gradients need.
#[derive(Default)]
pub struct Tape {
    pub moves: Vec<Move>,
    /// The moves of each step in time.
    rounds: Vec<Range<usize>>,
    /// The floats in a state.
    state: usize,
    states: Buffer,
    sums: Buffer,
    /// For each state, the gradient. It is the caller's to fill before [`Self::backward`].
    pub d_states: Buffer,
    /// For each move, the gradient of the input's part of the gates.
    pub d_inputs: Buffer,
    d_sums: Buffer,
    d_outputs: Buffer,
}

impl Tape {
    /// Forgets all moves, and makes room for this many.
    pub fn start(&mut self, layer: &Recurrent, moves: usize) {
        self.state = layer.initial.len();
        self.moves.clear();
        self.rounds.clear();
        self.states.scratch((moves + 1) * self.state)[..self.state].copy_from_slice(&layer.initial);
        self.d_states.scratch((moves + 1) * self.state);
        for buffer in [&mut self.sums, &mut self.d_inputs, &mut self.d_sums] {
            buffer.scratch(moves * layer.width());
        }
    }

    /// The state after a move.
    pub fn state_after(&self, made: usize) -> &[f32] {
        &self.states[(made + 1) * self.state..][..self.state]
    }

    /// The state after each of these moves.
    pub fn states(&self, moves: Range<usize>) -> Vec<&[f32]> {
        moves.map(|made| self.state_after(made)).collect()
    }

    fn states_before<'s>(states: &'s [f32], state: usize, moves: &[Move]) -> Vec<&'s [f32]> {
        moves.iter().map(|step| &states[step.from * state..][..state]).collect()
    }

    /// Makes moves from states that exist, and returns their numbers.
    pub fn advance(
        &mut self,
        layer: &Recurrent,
        table: &[f32],
        moves: impl Iterator<Item = Move>,
    ) -> Range<usize> {
        let first = self.moves.len();
        self.moves.extend(moves);
        self.rounds.push(first..self.moves.len());
        let (moves, width) = (&self.moves[first..], layer.width());
        let (earlier, next) = self.states.split_at_mut((first + 1) * self.state);
        let (before, sums) =
            (Self::states_before(earlier, self.state, moves), &mut self.sums[first * width..]);
        layer.map.forward.apply(layer.level, &before, sums);
        dispatch!(layer.level, simd => {
            for (index, next) in next.chunks_exact_mut(self.state).take(moves.len()).enumerate() {
                let (input, recurrent) = (&table[moves[index].token * width..], &sums[index * width..]);
                let step = Step { hidden: layer.hidden(), input, recurrent, state: before[index] };
                step.whole(simd, layer.cell, next);
            }
        });
        first..self.moves.len()
    }

    /// Carries the gradients of the states back in time, and fills those of the inputs.
    pub fn backward(&mut self, layer: &Recurrent, table: &[f32]) {
        for round in std::mem::take(&mut self.rounds).into_iter().rev() {
            dispatch!(layer.level, simd => self.undo(simd, layer, table, round));
        }
    }

    #[inline(always)]
    fn undo<S: Simd>(&mut self, simd: S, layer: &Recurrent, table: &[f32], round: Range<usize>) {
        let (hidden, width, size) = (layer.hidden(), layer.width(), self.state);
        for index in round.clone() {
            let (Move { from, token }, gates) = (self.moves[index], index * width..(index + 1) * width);
            let (d_earlier, d_next) = self.d_states.split_at_mut((index + 1) * size);
            let (input, state) = (&table[token * width..], &self.states[from * size..]);
            let mut backward = Backward {
                step: Step { hidden, input, recurrent: &self.sums[gates.clone()], state },
                next: &self.states[(index + 1) * size..],
                d_next,
                d_state: &mut d_earlier[from * size..],
                d_input: &mut self.d_inputs[gates.clone()],
                d_recurrent: &mut self.d_sums[gates],
            };
            backward.run(simd, layer.cell);
        }
        let rows: Vec<&[f32]> = self.d_sums[round.start * width..round.end * width].chunks(width).collect();
        let d_outputs = self.d_outputs.scratch(round.len() * hidden);
        layer.map.backward.apply(layer.level, &rows, d_outputs);
        for (step, d_output) in self.moves[round].iter().zip(d_outputs.chunks_exact(hidden)) {
            add(&mut self.d_states[step.from * size..], d_output);
        }
    }

    /// After [`Self::backward`], adds the gradients of the table, the recurrent weights and their bias.
    pub fn add_gradients(&self, level: Level, [d_table, d_weights, d_bias]: [&mut [f32]; 3]) {
        let (width, before) = (d_bias.len(), Self::states_before(&self.states, self.state, &self.moves));
        dispatch!(level, simd => {
            add_outer(simd, &self.d_sums[..before.len() * width], &before, d_weights, d_bias);
            for (step, d_input) in self.moves.iter().zip(self.d_inputs.chunks_exact(width)) {
                add(&mut d_table[step.token * width..], d_input);
            }
        });
    }
}
