use nerode_core::random::{Rng, RngExt};

use crate::kernel::padded;
use crate::network::{Cell, Matrix};

/// A network to train: one recurrent layer over one-hot tokens, with a softmax at every step.
/// Units and classes are padded to whole vectors, with weights of zero.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    pub(super) cell: Cell,
    pub(super) units: usize,
    pub(super) classes: usize,
    /// The input's part of the gates for each token.
    pub(super) table: Matrix,
    /// A row for each gate of each unit.
    pub(super) recurrent: Matrix,
    pub(super) recurrent_bias: Vec<f32>,
    /// A row for each class.
    pub(super) head: Matrix,
    pub(super) head_bias: Vec<f32>,
}

impl Weights {
    /// A network that has learned nothing.
    ///
    /// # Panics
    /// If the cell is [`Cell::GruResetBefore`].
    pub fn random(cell: Cell, tokens: usize, units: usize, classes: usize, rng: &mut Rng) -> Self {
        assert_ne!(cell, Cell::GruResetBefore, "this cell is not trained");
        let (hidden, scale) = (padded(units), (units as f32).sqrt().recip());
        let mut random = |rows: usize, columns: usize, scale: f32, is_real: &dyn Fn(usize, usize) -> bool| {
            let weight =
                |at| if is_real(at / columns, at % columns) { rng.random_range(-scale..scale) } else { 0.0 };
            Matrix { columns, values: (0..rows * columns).map(weight).collect() }
        };
        let gates = cell.gates() * hidden;
        Self {
            table: random(tokens, gates, 1.0, &|_, gate| gate % hidden < units),
            recurrent: random(gates, hidden, scale, &|gate, unit| gate % hidden < units && unit < units),
            recurrent_bias: vec![0.0; gates],
            head: random(padded(classes), hidden, scale, &|class, unit| class < classes && unit < units),
            head_bias: vec![0.0; padded(classes)],
            cell,
            units,
            classes,
        }
    }

    pub(super) fn parts(&self) -> [&[f32]; 5] {
        [&self.table.values, &self.recurrent.values, &self.recurrent_bias, &self.head.values, &self.head_bias]
    }

    pub(super) fn parts_mut(&mut self) -> [&mut [f32]; 5] {
        let Self { table, recurrent, recurrent_bias, head, head_bias, .. } = self;
        [&mut table.values, &mut recurrent.values, recurrent_bias, &mut head.values, head_bias]
    }

    pub(super) fn clear(&mut self) {
        self.parts_mut().into_iter().for_each(|part| part.fill(0.0));
    }

    /// Zeros of the same shape, such as for a gradient.
    pub(super) fn zeroed(&self) -> Self {
        let mut zeros = self.clone();
        zeros.clear();
        zeros
    }
}
