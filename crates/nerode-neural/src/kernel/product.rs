//! The product of a few rows with a matrix that was packed once.
//!
//! Every result is its bias plus its terms in order, by fused multiply-adds. So it is the same to the
//! bit whatever rows stand beside it, and whichever tile computes it.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use super::buffer::Buffer;
use super::{LANES, Line};

/// An affine map, in strips of [`LANES`] outputs. A strip is its biases, then a line for each input.
#[derive(Debug)]
pub struct Packed {
    lines: Buffer,
    inputs: usize,
    width: usize,
}

impl Packed {
    /// The map with a row of `weights` for each `bias`, padded with zeros to `width` outputs, which is
    /// a multiple of [`LANES`].
    pub fn new(weights: &[f32], bias: &[f32], width: usize) -> Self {
        let inputs = weights.len() / bias.len();
        let mut lines = Buffer::zeros(width * (inputs + 1));
        let strips = lines.as_chunks_mut::<LANES>().0.chunks_exact_mut(inputs + 1);
        for ((strip, bias), rows) in strips.zip(bias.chunks(LANES)).zip(weights.chunks(LANES * inputs)) {
            strip[0][..bias.len()].copy_from_slice(bias);
            for (lane, row) in rows.chunks_exact(inputs).enumerate() {
                strip[1..].iter_mut().zip(row).for_each(|(line, &weight)| line[lane] = weight);
            }
        }
        Self { lines, inputs, width }
    }

    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The number of outputs, padding included.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Writes the outputs for each of `rows`, end to end. A row may go on past the inputs.
    pub fn apply(&self, level: Level, rows: &[&[f32]], out: &mut [f32]) {
        dispatch!(level, simd => self.apply_with(simd, rows, out.as_chunks_mut().0));
    }

    /// Covers the rows with the tallest tiles whose sums fit the registers. A single row takes more
    /// strips at once, to keep enough sums in flight.
    #[inline(always)]
    fn apply_with<S: Simd>(&self, simd: S, rows: &[&[f32]], out: &mut [Line]) {
        let mut rest = Rows { rows, out };
        if S::f32s::LEN == LANES {
            self.cover::<S, 6, 4>(simd, &mut rest);
            self.cover::<S, 4, 4>(simd, &mut rest);
            self.cover::<S, 3, 8>(simd, &mut rest);
            self.cover::<S, 2, 8>(simd, &mut rest);
            self.cover::<S, 1, 8>(simd, &mut rest);
        } else {
            self.cover::<S, 6, 1>(simd, &mut rest);
            self.cover::<S, 4, 1>(simd, &mut rest);
            self.cover::<S, 2, 2>(simd, &mut rest);
            self.cover::<S, 1, 4>(simd, &mut rest);
        }
    }

    /// Takes as many whole tiles of `ROWS` rows as there are, a panel of strips at a time so that
    /// the panel stays in the nearest cache.
    #[inline(always)]
    fn cover<S: Simd, const ROWS: usize, const STRIPS: usize>(&self, simd: S, rest: &mut Rows) {
        let (tiles, left) = rest.rows.as_chunks::<ROWS>();
        if tiles.is_empty() {
            return;
        }
        let strips = self.width / LANES;
        let (out, later) = std::mem::take(&mut rest.out).split_at_mut(tiles.len() * ROWS * strips);
        *rest = Rows { rows: left, out: later };
        let mut strip = 0;
        while strip < strips {
            strip += match STRIPS.min(strips - strip) {
                8.. => self.panel::<S, ROWS, 8>(simd, tiles, strip, out),
                4.. if strips - strip != 5 || STRIPS != 4 => {
                    self.panel::<S, ROWS, 4>(simd, tiles, strip, out)
                }
                3.. => self.panel::<S, ROWS, 3>(simd, tiles, strip, out),
                2 => self.panel::<S, ROWS, 2>(simd, tiles, strip, out),
                _ => self.panel::<S, ROWS, 1>(simd, tiles, strip, out),
            };
        }
    }

    #[inline(always)]
    fn panel<S: Simd, const ROWS: usize, const STRIPS: usize>(
        &self,
        simd: S,
        tiles: &[[&[f32]; ROWS]],
        first: usize,
        out: &mut [Line],
    ) -> usize {
        // A function of its own gets all the registers.
        simd.vectorize(
            #[inline(always)]
            || {
                let (inputs, strips) = (self.inputs, self.width / LANES);
                let lines = &self.lines.as_chunks::<LANES>().0[first * (inputs + 1)..];
                for (rows, out) in tiles.iter().zip(out.chunks_exact_mut(ROWS * strips)) {
                    let sums = tile::<S, ROWS, STRIPS>(simd, rows, lines, inputs);
                    for (row, sums) in sums.iter().enumerate() {
                        let out = &mut out[row * strips + first..][..STRIPS];
                        sums.iter().zip(out).for_each(|(sum, line)| sum.store_array(line));
                    }
                }
            },
        );
        STRIPS
    }
}

/// The rows that no tile has covered yet, and where their outputs go.
struct Rows<'a> {
    rows: &'a [&'a [f32]],
    out: &'a mut [Line],
}

#[inline(always)]
fn tile<S: Simd, const ROWS: usize, const STRIPS: usize>(
    simd: S,
    rows: &[&[f32]; ROWS],
    lines: &[Line],
    inputs: usize,
) -> [[f32x16<S>; STRIPS]; ROWS] {
    let mut rows = *rows;
    rows.iter_mut().for_each(|row| *row = &row[..inputs]);
    let mut strips = [lines; STRIPS];
    let mut weights = [f32x16::splat(simd, 0.0); STRIPS];
    for strip in 0..STRIPS {
        let lines = &lines[strip * (inputs + 1)..];
        (weights[strip], strips[strip]) = (f32x16::load_array_ref(simd, &lines[0]), &lines[1..][..inputs]);
    }
    let mut sums = [weights; ROWS];
    for input in 0..inputs {
        for strip in 0..STRIPS {
            weights[strip] = f32x16::load_array_ref(simd, &strips[strip][input]);
        }
        for row in 0..ROWS {
            let factor = f32x16::splat(simd, rows[row][input]);
            for strip in 0..STRIPS {
                sums[row][strip] = weights[strip].mul_add(factor, sums[row][strip]);
            }
        }
    }
    sums
}

/// The dot product of two slices whose length is a multiple of [`LANES`].
#[inline(always)]
pub fn dot<S: Simd>(simd: S, first: &[f32], second: &[f32]) -> f32 {
    let mut sum = f32x16::splat(simd, 0.0);
    for (a, b) in first.as_chunks::<LANES>().0.iter().zip(second.as_chunks().0) {
        sum = f32x16::load_array_ref(simd, a).mul_add(f32x16::load_array_ref(simd, b), sum);
    }
    sum.reduce_sum()
}
