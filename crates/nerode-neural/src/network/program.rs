use std::sync::Arc;

use super::{Binary, Matrix, Unary};

/// One number of a [`Program`], from those in earlier slots.
#[derive(Clone, Debug)]
pub enum Instruction {
    /// A constant plus multiples of slots.
    Sum(f32, Vec<(usize, f32)>),
    Unary(Unary, usize),
    Binary(Binary, usize, usize),
    /// One column of the table's row whose number is in a slot; NaN if there is no such row.
    Lookup {
        table: Arc<Matrix>,
        row: usize,
        column: usize,
    },
}

/// A function without loops, such as a network's head. It starts with one affine map of its inputs,
/// which for a linear head is all. The map's results fill the first slots, and each instruction the next.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The map's weights: a row for each result, and a column for each input.
    pub projection: Matrix,
    /// The map's constants.
    pub bias: Vec<f32>,
    pub(crate) instructions: Vec<Instruction>,
    pub(crate) outputs: Vec<usize>,
}

impl Program {
    /// The affine map alone.
    pub fn linear(projection: Matrix, bias: Vec<f32>) -> Self {
        Self { outputs: (0..bias.len()).collect(), projection, bias, instructions: Vec::new() }
    }

    /// The outputs for each row of inputs.
    pub fn apply(&self, inputs: &Matrix) -> Matrix {
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        let products = |input| (0..self.bias.len()).map(move |row| dot(self.projection.row(row), input));
        let products: Vec<f32> = inputs.rows().flat_map(products).collect();
        let mut outputs = Matrix { columns: self.outputs.len(), values: Vec::new() };
        self.finish(&products, inputs.rows().len(), &mut Vec::new(), |row| outputs.values.extend(row));
        outputs
    }

    /// Calls `emit` with the outputs of each of `cases`, given their products with the projection.
    /// A slot holds one number of many cases side by side, so that each instruction is one vector loop.
    #[inline]
    pub(crate) fn finish(
        &self,
        products: &[f32],
        cases: usize,
        slots: &mut Vec<f32>,
        mut emit: impl FnMut(&[f32]),
    ) {
        const SIDE_BY_SIDE: usize = 64;
        let (projected, used) = (self.bias.len(), self.bias.len() + self.instructions.len());
        slots.resize(used * cases.min(SIDE_BY_SIDE) + self.outputs.len(), 0.0);
        let (outputs, slots) = slots.split_at_mut(self.outputs.len());
        for first in (0..cases).step_by(SIDE_BY_SIDE) {
            let width = SIDE_BY_SIDE.min(cases - first);
            for (row, (slot, bias)) in slots.chunks_exact_mut(width).zip(&self.bias).enumerate() {
                let products = products[first * projected + row..].iter().step_by(projected);
                slot.iter_mut().zip(products).for_each(|(number, product)| *number = product + bias);
            }
            for (index, instruction) in self.instructions.iter().enumerate() {
                let (earlier, rest) = slots.split_at_mut((projected + index) * width);
                instruction.run(earlier, &mut rest[..width]);
            }
            for case in 0..width {
                outputs
                    .iter_mut()
                    .zip(&self.outputs)
                    .for_each(|(out, slot)| *out = slots[slot * width + case]);
                emit(outputs);
            }
        }
    }
}

impl Instruction {
    fn run(&self, earlier: &[f32], out: &mut [f32]) {
        let width = out.len();
        let slot = |index: &usize| &earlier[index * width..][..width];
        match self {
            Self::Sum(constant, terms) => {
                out.fill(*constant);
                for (term, factor) in terms {
                    out.iter_mut().zip(slot(term)).for_each(|(sum, x)| *sum += factor * x);
                }
            }
            Self::Unary(function, x) => {
                out.iter_mut().zip(slot(x)).for_each(|(y, &x)| *y = function.apply(x))
            }
            Self::Binary(function, a, b) => {
                out.iter_mut().zip(slot(a)).zip(slot(b)).for_each(|((y, &a), &b)| *y = function.apply(a, b));
            }
            Self::Lookup { table, row, column } => {
                let cell =
                    |row: f32| table.rows().nth(row as usize).filter(|_| row >= 0.0).map(|row| row[*column]);
                out.iter_mut().zip(slot(row)).for_each(|(y, &row)| *y = cell(row).unwrap_or(f32::NAN));
            }
        }
    }
}
