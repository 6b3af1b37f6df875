//! A pass of [`Weights`] over a batch of words, and the gradient of its cross-entropy.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use nerode_core::Symbol;

use super::Weights;
use super::derivatives::add_outer;
use super::tape::{Move, Recurrent, Reversible, Tape};
use crate::kernel::buffer::Buffer;

/// Weights, packed for the passes of one step of training.
pub struct Prepared<'a> {
    weights: &'a Weights,
    layer: Recurrent,
    head: Reversible,
}

impl<'a> Prepared<'a> {
    pub fn new(weights: &'a Weights, level: Level) -> Self {
        let (cell, hidden) = (weights.cell, weights.recurrent.columns);
        let map = Reversible::new(&weights.recurrent, &weights.recurrent_bias, hidden);
        let head = Reversible::new(&weights.head, &weights.head_bias, cell.parts() * hidden);
        Self {
            weights,
            layer: Recurrent { level, cell, map, initial: vec![0.0; cell.parts() * hidden] },
            head,
        }
    }
}

/// The class that a move should have predicted, and how much that matters. A negative weight pushes away from it.
#[derive(Clone, Copy)]
pub struct Target {
    pub made: usize,
    pub class: usize,
    pub weight: f32,
}

/// A symbol of a word, and the move that read it.
#[derive(Clone, Copy)]
pub struct Place {
    pub word: usize,
    pub position: usize,
    pub made: usize,
}

#[derive(Default)]
pub struct Pass {
    tape: Tape,
    /// A padded row for each move: its classes' probabilities, and later their logits' gradients.
    outputs: Buffer,
    classes: usize,
    width: usize,
}

impl Pass {
    /// Starts a pass of at most this many moves.
    pub fn start(&mut self, network: &Prepared<'_>, moves: usize) {
        (self.classes, self.width) = (network.weights.classes, network.head.forward.width());
        self.tape.start(&network.layer, moves);
        self.outputs.scratch(moves * self.width);
    }

    /// Makes one step in time, and returns the numbers of its moves.
    pub fn advance(&mut self, network: &Prepared<'_>, moves: impl Iterator<Item = Move>) -> Range<usize> {
        let round = self.tape.advance(&network.layer, &network.weights.table.values, moves);
        let outputs = &mut self.outputs[round.start * self.width..round.end * self.width];
        network.head.forward.apply(network.layer.level, &self.tape.states(round.clone()), outputs);
        outputs.chunks_exact_mut(self.width).for_each(|logits| softmax(&mut logits[..self.classes]));
        round
    }

    /// Reads whole words, position by position. Neighbours share the moves of a common prefix, so
    /// sorted words are the quickest.
    pub fn read(&mut self, network: &Prepared<'_>, words: &[&[Symbol]]) -> Vec<Place> {
        self.start(network, words.iter().map(|word| word.len()).sum());
        let (mut places, mut moves) = (Vec::new(), Vec::new());
        let mut running = Vec::from_iter((0..words.len()).map(|word| (word, 0)));
        for position in 0..words.iter().map(|word| word.len()).max().unwrap_or(0) {
            running.retain(|&(word, _)| position < words[word].len());
            for (word, state) in &mut running {
                let step = Move { from: *state, token: words[*word][position].into() };
                moves.extend((moves.last() != Some(&step)).then_some(step));
                *state = self.tape.moves.len() + moves.len();
                places.push(Place { word: *word, position, made: *state - 1 });
            }
            self.advance(network, moves.drain(..));
        }
        places
    }

    /// The probability of each class after a move.
    pub fn probabilities(&self, made: usize) -> &[f32] {
        &self.outputs[made * self.width..][..self.classes]
    }

    /// Adds the gradient of the weighted cross-entropy of these targets. This ends the pass.
    pub fn add_gradient(&mut self, network: &Prepared<'_>, targets: &[Target], gradient: &mut Weights) {
        let (moves, level, state) = (self.tape.moves.len(), network.layer.level, network.layer.initial.len());
        let d_logits = &mut self.outputs[..moves * self.width];
        let mut weights = vec![0.0; moves];
        targets.iter().for_each(|target| weights[target.made] += target.weight);
        for (row, weight) in d_logits.chunks_exact_mut(self.width).zip(weights) {
            row[..self.classes].iter_mut().for_each(|slope| *slope *= weight);
        }
        targets.iter().for_each(|target| d_logits[target.made * self.width + target.class] -= target.weight);
        let [d_table, d_recurrent, d_bias, d_head, d_head_bias] = gradient.parts_mut();
        let states = self.tape.states(0..moves);
        dispatch!(level, simd => add_outer(simd, d_logits, &states, d_head, d_head_bias));
        let rows: Vec<&[f32]> = d_logits.chunks_exact(self.width).collect();
        network.head.backward.apply(level, &rows, &mut self.tape.d_states[state..]);
        self.tape.backward(&network.layer, &network.weights.table.values);
        self.tape.add_gradients(level, [d_table, d_recurrent, d_bias]);
    }
}

fn softmax(logits: &mut [f32]) {
    // No probability falls below e to this power: tinier gradients end as denormals, which are slow.
    const FLOOR: f32 = -25.0;
    let largest = logits.iter().copied().fold(f32::MIN, f32::max);
    logits.iter_mut().for_each(|logit| *logit = (*logit - largest).max(FLOOR).exp());
    let total: f32 = logits.iter().sum();
    logits.iter_mut().for_each(|weight| *weight /= total);
}
