//! The gates of each cell, fused and vectorised.
//!
//! A row of sums holds the gates end to end, without padding between them. The lanes past the last
//! unit then compute something finite from the next gate's sums, which nothing reads.

use std::f32::consts::LOG2_E;

use fearless_simd::{f32x16, prelude::*};

use super::{LANES, padded};
use crate::network::Cell;

/// The width of a row of sums in which every gate can be read as whole vectors.
pub fn row_width(cell: Cell, hidden: usize) -> usize {
    padded((cell.gates() - 1) * hidden + padded(hidden))
}

/// `exp(-rate * x)` within 2e-7 of its value, held within 2^±40 so that three such can be multiplied.
#[inline(always)]
fn decay<S: Simd>(x: f32x16<S>, rate: f32) -> f32x16<S> {
    /// Adding this rounds to an integer, and leaves it in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    /// A minimax fit of `(2^f - 1) / f` for `f` within ±0.5, highest power first.
    #[expect(clippy::approx_constant, reason = "the fit comes close to the series")]
    const FIT: [f32; 5] = [1.3264727e-03, 9.671513e-03, 5.5507336e-02, 2.4022242e-01, 6.93147e-01];
    let power = (x * (-rate * LOG2_E)).max(-40.0).min(40.0);
    let rounded = power + ROUNDER;
    let f = power - (rounded - ROUNDER);
    let fit =
        f.mul_add(FIT[0], FIT[1]).mul_add(f, FIT[2]).mul_add(f, FIT[3]).mul_add(f, FIT[4]).mul_add(f, 1.0);
    f32x16::from_bits(fit.to_bits() + (rounded.to_bits() << 23))
}

#[inline(always)]
pub fn sigmoid<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    f32x16::splat(x.simd, 1.0) / (decay(x, 1.0) + 1.0)
}

#[inline(always)]
pub fn tanh<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let decayed = decay(x, 2.0);
    (f32x16::splat(x.simd, 1.0) - decayed) / (decayed + 1.0)
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f32], at: usize) -> f32x16<S> {
    f32x16::from_slice(simd, &values[at..at + LANES])
}

#[inline(always)]
pub fn store<S: Simd>(vector: f32x16<S>, values: &mut [f32], at: usize) {
    vector.store_slice(&mut values[at..at + LANES]);
}

/// What one step of one word reads.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub hidden: usize,
    /// The input's part of every gate.
    pub input: &'a [f32],
    /// The previous output's part of every gate.
    pub recurrent: &'a [f32],
    /// The state before: each of its parts, padded.
    pub state: &'a [f32],
}

impl Step<'_> {
    #[inline(always)]
    pub fn sum<S: Simd>(&self, simd: S, gate: usize, unit: usize) -> f32x16<S> {
        let at = gate * self.hidden + unit;
        load(simd, self.input, at) + load(simd, self.recurrent, at)
    }

    /// Writes an LSTM's next state. The gates stay fractions until the end, so two divisions serve five.
    #[inline(always)]
    pub fn lstm<S: Simd>(&self, simd: S, next: &mut [f32]) {
        let (one, memory_at) = (f32x16::splat(simd, 1.0), padded(self.hidden));
        for unit in (0..self.hidden).step_by(LANES) {
            let input = decay(self.sum(simd, 0, unit), 1.0) + 1.0;
            let output = decay(self.sum(simd, 1, unit), 1.0) + 1.0;
            let forget = decay(self.sum(simd, 2, unit), 1.0) + 1.0;
            let candidate = decay(self.sum(simd, 3, unit), 2.0);
            let added = input.mul_add(candidate, input);
            let memory = load(simd, self.state, memory_at + unit);
            let memory = memory.mul_add(added, (one - candidate) * forget) / (added * forget);
            let shown = decay(memory, 2.0);
            store(memory, next, memory_at + unit);
            store((one - shown) / output.mul_add(shown, output), next, unit);
        }
    }

    /// Writes a GRU's next state. `remembered` is the candidate's recurrent part, if it is already reset.
    #[inline(always)]
    pub fn gru<S: Simd>(&self, simd: S, remembered: Option<&[f32]>, next: &mut [f32]) {
        for unit in (0..self.hidden).step_by(LANES) {
            let at = 2 * self.hidden + unit;
            let remembered = match remembered {
                Some(remembered) => load(simd, remembered, unit),
                None => load(simd, self.recurrent, at) / (decay(self.sum(simd, 1, unit), 1.0) + 1.0),
            };
            let candidate = tanh(load(simd, self.input, at) + remembered);
            let update = sigmoid(self.sum(simd, 0, unit));
            store(update.mul_add(load(simd, self.state, unit) - candidate, candidate), next, unit);
        }
    }

    /// Writes a GRU's state times its reset gate.
    #[inline(always)]
    pub fn reset<S: Simd>(&self, simd: S, out: &mut [f32]) {
        for unit in (0..self.hidden).step_by(LANES) {
            store(sigmoid(self.sum(simd, 1, unit)) * load(simd, self.state, unit), out, unit);
        }
    }

    /// Writes an Elman cell's next state. A ReLU lets NaN through, so that an overflow is seen.
    #[inline(always)]
    pub fn elman<S: Simd>(&self, simd: S, cell: Cell, next: &mut [f32]) {
        for unit in (0..self.hidden).step_by(LANES) {
            let (sum, zero) = (self.sum(simd, 0, unit), f32x16::splat(simd, 0.0));
            store(
                if cell == Cell::Relu { sum.simd_lt(zero).select(zero, sum) } else { tanh(sum) },
                next,
                unit,
            );
        }
    }
}
