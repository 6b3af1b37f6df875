//! Adam (Kingma and Ba), with the gradient's length clipped.

use fearless_simd::{Level, dispatch};

use super::Weights;
use crate::kernel::product::dot;

const DECAYS: [f32; 2] = [0.9, 0.99];
const EPSILON: f32 = 1e-8;
const MAX_NORM: f32 = 1.0;
/// Keeps the averages of a weight without gradient from decaying into denormals, which are slow.
const FLOOR: f32 = 1e-25;

pub struct Adam {
    /// The running averages of the gradient and of its square.
    mean: Weights,
    square: Weights,
    steps: i32,
}

impl Adam {
    pub fn new(weights: &Weights) -> Self {
        Self { mean: weights.zeroed(), square: weights.zeroed(), steps: 0 }
    }

    /// Takes a step against `gradient`. One that has overflowed is skipped.
    pub fn step(&mut self, weights: &mut Weights, gradient: &Weights, rate: f32) {
        let level = Level::new();
        let norm = gradient
            .parts()
            .iter()
            .map(|part| dispatch!(level, simd => dot(simd, part, part)))
            .sum::<f32>()
            .sqrt();
        if !norm.is_finite() {
            return;
        }
        self.steps = self.steps.saturating_add(1);
        let [mean_bias, square_bias] = DECAYS.map(|decay| 1.0 - decay.powi(self.steps));
        let (clip, rate) = (MAX_NORM / norm.max(MAX_NORM), rate * square_bias.sqrt() / mean_bias);
        let averages = self.mean.parts_mut().into_iter().zip(self.square.parts_mut());
        for ((weights, gradient), (means, squares)) in
            weights.parts_mut().into_iter().zip(gradient.parts()).zip(averages)
        {
            dispatch!(level, _simd => {
                for ((weight, slope), (mean, square)) in weights.iter_mut().zip(gradient).zip(means.iter_mut().zip(squares)) {
                    let slope = slope * clip;
                    *mean = if mean.abs() < FLOOR { 0.0 } else { DECAYS[0] * *mean } + (1.0 - DECAYS[0]) * slope;
                    *square = DECAYS[1] * *square + (1.0 - DECAYS[1]) * slope * slope + FLOOR;
                    *weight -= rate * *mean / (square.sqrt() + EPSILON);
                }
            });
        }
    }
}
