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
#[derive(Clone, Copy)]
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
            let (block, is_table) = (Block { moves, ..*block }, matches!(self.input, Input::Table(_)));
            let steps =
                Steps { hidden: self.hidden, offset: self.offset, block, width, input, is_table, recurrent };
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
            match self.cell {
                Cell::Lstm => dispatch!(level, simd => steps.lstm(simd, next)),
                Cell::Gru | Cell::GruResetBefore => {
                    dispatch!(level, simd => steps.gru(simd, remembered, next))
                }
                Cell::Tanh | Cell::Relu => dispatch!(level, simd => steps.elman(simd, self.cell, next)),
            }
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

/// Moves whose products are ready. It is passed by value, so that its fields stay in registers.
#[derive(Clone, Copy)]
struct Steps<'a> {
    hidden: usize,
    offset: usize,
    block: Block<'a>,
    /// The floats in a row of sums.
    width: usize,
    /// The input's sums: a row for each token if `is_table`, or else for each move.
    input: &'a [f32],
    is_table: bool,
    recurrent: &'a [f32],
}

impl<'a> Steps<'a> {
    #[inline(always)]
    fn step(self, index: usize) -> Step<'a> {
        let Move { from, token } = self.block.moves[index];
        let input = if self.is_table { token as usize } else { index };
        Step {
            hidden: self.hidden,
            input: &self.input[input * self.width..][..self.width],
            recurrent: &self.recurrent[from as usize * self.width..][..self.width],
            state: &self.block.states[from as usize][self.offset..],
        }
    }

    /// The layer's part of each new state, with its number.
    #[inline(always)]
    fn parts(self, next: &mut [f32]) -> impl Iterator<Item = (usize, &mut [f32])> + use<'_> {
        let offset = self.offset;
        next.chunks_exact_mut(self.block.width).map(move |state| &mut state[offset..]).enumerate()
    }

    #[inline(always)]
    fn reset<S: Simd>(self, simd: S, next: &mut [f32]) {
        for (index, next) in self.parts(next) {
            self.step(index).reset(simd, next);
        }
    }

    #[inline(always)]
    fn lstm<S: Simd>(self, simd: S, next: &mut [f32]) {
        for (index, next) in self.parts(next) {
            self.step(index).lstm_memory(simd, next);
        }
        for (_, next) in self.parts(next) {
            gates::lstm_output(simd, self.hidden, next);
        }
    }

    #[inline(always)]
    fn gru<S: Simd>(self, simd: S, remembered: Option<&[f32]>, next: &mut [f32]) {
        for (index, next) in self.parts(next) {
            let remembered = remembered.map(|rows| &rows[index * padded(self.hidden)..]);
            self.step(index).gru_candidate(simd, remembered, next);
        }
        for (index, next) in self.parts(next) {
            self.step(index).gru_output(simd, next);
        }
    }

    #[inline(always)]
    fn elman<S: Simd>(self, simd: S, cell: Cell, next: &mut [f32]) {
        for (index, next) in self.parts(next) {
            self.step(index).elman(simd, cell, next);
        }
    }
}
