//! One recurrence, packed, and its step for a block of words.

use fearless_simd::{Level, Simd, dispatch};

use super::buffer::Buffer;
use super::gates::{self, Step};
use super::product::Packed;
use super::{BLOCK, padded};
use crate::network::{Cell, Matrix, Recurrence};

/// A step to take: from a state, on a token.
#[derive(Clone, Copy, Debug, Default)]
pub struct Move {
    /// The number of the state.
    pub from: u32,
    /// The token, or for a layer above the first the number of its row of inputs.
    pub token: u32,
}

/// The working memory of a step.
#[derive(Default)]
pub struct Sums {
    recurrent: Buffer,
    input: Buffer,
    remembered: Buffer,
}

/// Where the input's part of the gates comes from.
enum Input {
    /// It was computed for every token at load.
    Table(Buffer),
    Product(Packed),
}

/// What a layer reads that has no table.
#[derive(Clone, Copy)]
pub enum Below<'a> {
    /// The new state's own output of the layer below, which starts at this offset.
    InState(usize),
    /// The row whose number is the move's token.
    Rows(&'a [f32]),
}

/// Moves whose states are known, and whose states' recurrent products fit one block.
pub struct Block<'a> {
    /// The distinct states. Moves from one state share its product.
    pub states: &'a [&'a [f32]],
    /// The moves, with `from` counting among `states`.
    pub moves: &'a [Move],
    /// The floats in a state.
    pub width: usize,
}

pub struct Layer {
    cell: Cell,
    hidden: usize,
    /// Where its part of a state starts.
    pub offset: usize,
    input: Input,
    recurrent: Packed,
    /// The candidate's own product, where the reset comes before it.
    candidate: Option<Packed>,
}

impl Layer {
    /// Packs a recurrence. Given the embedding, the input's product becomes a table.
    pub fn new(level: Level, recurrence: &Recurrence, embedding: Option<&Matrix>, offset: usize) -> Self {
        let Recurrence { cell, input, recurrent, input_bias, recurrent_bias, .. } = recurrence;
        let (hidden, width) = (recurrence.hidden(), gates::row_width(*cell, recurrence.hidden()));
        let product = Packed::new(&input.values, input_bias, width);
        let input = match embedding {
            None => Input::Product(product),
            Some(embedding) => {
                let mut table = Buffer::zeros(embedding.rows().len() * width);
                product.apply(level, &embedding.rows().collect::<Vec<_>>(), &mut table);
                Input::Table(table)
            }
        };
        let candidate = (*cell == Cell::GruResetBefore).then(|| {
            Packed::new(
                &recurrent.values[2 * hidden * hidden..],
                &recurrent_bias[2 * hidden..],
                padded(hidden),
            )
        });
        let recurrent = Packed::new(&recurrent.values, recurrent_bias, width);
        Self { cell: *cell, hidden, offset, input, recurrent, candidate }
    }

    /// The multiply-adds of one step, with the gates counted as some.
    pub fn work(&self) -> usize {
        let inputs = if let Input::Product(product) = &self.input { product.inputs() } else { 0 };
        (self.hidden + inputs + 24) * self.recurrent.width()
    }

    /// Writes its part of the state after each move into `next`.
    pub fn advance(&self, level: Level, block: &Block, below: Below, sums: &mut Sums, next: &mut [f32]) {
        let width = self.recurrent.width();
        let recurrent = sums.recurrent.scratch(block.states.len() * width);
        multiply(level, &self.recurrent, block.states.iter().map(|state| &state[self.offset..]), recurrent);
        for (moves, next) in block.moves.chunks(BLOCK).zip(next.chunks_mut(BLOCK * block.width)) {
            let input = match &self.input {
                Input::Table(table) => &**table,
                Input::Product(product) => {
                    let row = |(index, step): (usize, &Move)| match below {
                        Below::InState(offset) => &next[index * block.width + offset..],
                        Below::Rows(rows) => &rows[step.token as usize * product.inputs()..],
                    };
                    let input = sums.input.scratch(moves.len() * width);
                    multiply(level, product, moves.iter().enumerate().map(row), input);
                    input
                }
            };
            let steps = Steps { layer: self, block: Block { moves, ..*block }, input, recurrent };
            let remembered = self.candidate.as_ref().map(|candidate| {
                dispatch!(level, simd => steps.reset(simd, next));
                let remembered = sums.remembered.scratch(moves.len() * candidate.width());
                multiply(
                    level,
                    candidate,
                    next.chunks(block.width).map(|state| &state[self.offset..]),
                    remembered,
                );
                &*remembered
            });
            dispatch!(level, simd => steps.finish(simd, remembered, next));
        }
    }
}

/// Applies a map to at most [`BLOCK`] rows.
#[inline]
fn multiply<'a>(level: Level, map: &Packed, rows: impl ExactSizeIterator<Item = &'a [f32]>, out: &mut [f32]) {
    let (mut gathered, count) = ([&[][..]; BLOCK], rows.len());
    gathered.iter_mut().zip(rows).for_each(|(place, row)| *place = row);
    map.apply(level, &gathered[..count], out);
}

/// Moves whose products are ready.
struct Steps<'a> {
    layer: &'a Layer,
    block: Block<'a>,
    input: &'a [f32],
    recurrent: &'a [f32],
}

impl Steps<'_> {
    #[inline(always)]
    fn step(&self, index: usize) -> Step<'_> {
        let (Move { from, token }, width) = (self.block.moves[index], self.layer.recurrent.width());
        let input = if let Input::Table(_) = self.layer.input { token as usize } else { index };
        Step {
            hidden: self.layer.hidden,
            input: &self.input[input * width..][..width],
            recurrent: &self.recurrent[from as usize * width..][..width],
            state: &self.block.states[from as usize][self.layer.offset..],
        }
    }

    #[inline(always)]
    fn reset<S: Simd>(&self, simd: S, next: &mut [f32]) {
        for (index, next) in next.chunks_exact_mut(self.block.width).enumerate() {
            self.step(index).reset(simd, &mut next[self.layer.offset..]);
        }
    }

    #[inline(always)]
    fn finish<S: Simd>(&self, simd: S, remembered: Option<&[f32]>, next: &mut [f32]) {
        for (index, next) in next.chunks_exact_mut(self.block.width).enumerate() {
            let (step, next) = (self.step(index), &mut next[self.layer.offset..]);
            match self.layer.cell {
                Cell::Lstm => step.lstm(simd, next),
                Cell::Gru => step.gru(simd, None, next),
                Cell::GruResetBefore => {
                    step.gru(simd, remembered.map(|rows| &rows[index * padded(step.hidden)..]), next);
                }
                cell @ (Cell::Tanh | Cell::Relu) => step.elman(simd, cell, next),
            }
        }
    }
}
