//! `LSTM`, `GRU` and `RNN`: each direction over each word becomes a run.

use std::rc::Rc;

use super::tensor::{Tensor, len_of};
use super::{Call, Tracer};
use crate::network::{Cell, Matrix, Recurrence, Summary};
use crate::onnx::graph::Node;
use crate::onnx::recurrent::{self, INITIAL_STATE, LENGTHS, PEEPHOLES};
use crate::recognise::expression::{Expression, Run, State, Value};

impl Tracer<'_> {
    pub(super) fn recurrent(&mut self, call: &Call) -> Option<Vec<Tensor>> {
        let is_batch_first = call.node.int("layout", 0) != 0;
        let batch_first =
            |x: &Tensor| if is_batch_first { Some(x.clone()) } else { x.transposed(&[1, 0, 2]) };
        let words = batch_first(call.input(0)?)?;
        let [batch, steps, _] = words.shape[..] else { return None };
        let lengths = call.input(LENGTHS).map_or(Some(vec![steps; batch]), Tensor::sizes)?;
        let initial = [0, 1].map(|part| call.input(INITIAL_STATE + part).map(batch_first));

        // Each result has the axes [direction, word, ...] at first.
        let mut results = [Vec::new(), Vec::new(), Vec::new()];
        for (direction, &reversed) in recurrent::directions(call.node).iter().enumerate() {
            let mut weights = weights(call, direction)?;
            let hidden = weights.hidden();
            for (part, given) in weights.initial.chunks_mut(hidden).zip(&initial) {
                if let Some(given) = given {
                    // Only the first word is read, and the rest are there to fill a fixed batch.
                    let given = given.as_ref()?.entry(0)?.entry(direction)?.numbers()?;
                    part.copy_from_slice(given.get(..hidden)?);
                }
            }
            self.expressions.spend(6 * len_of(&[batch, steps, hidden])?)?;
            let weights = Rc::new(weights);
            let runs =
                (0..batch).map(|word| self.run(&weights, &words.entry(word)?, *lengths.get(word)?, reversed));
            let runs = runs.collect::<Option<Vec<_>>>()?;
            for (output, result) in results.iter_mut().enumerate() {
                result.push(Tensor::stack(&runs.iter().map(|run| run[output].clone()).collect::<Vec<_>>())?);
            }
        }
        let orders: [&[usize]; 3] = match is_batch_first {
            true => [&[1, 2, 0, 3], &[1, 0, 2], &[1, 0, 2]],
            false => [&[2, 0, 1, 3], &[0, 1, 2], &[0, 1, 2]],
        };
        results.iter().zip(orders).map(|(result, order)| Tensor::stack(result)?.transposed(order)).collect()
    }

    /// The output at every position of one word, the final output, and the final memory.
    fn run(
        &mut self,
        weights: &Rc<Recurrence>,
        word: &Tensor,
        length: usize,
        reversed: bool,
    ) -> Option<[Tensor; 3]> {
        let (run, hidden) = (self.expressions.runs.len() as u32, weights.hidden());
        let position = |step: usize| if reversed { length - 1 - step } else { step };
        let inputs = (0..length)
            .map(|step| Some(word.entry(position(step))?.values.to_vec()))
            .collect::<Option<_>>()?;
        if length == 0 || word.shape[1] != weights.input.columns {
            return None;
        }
        self.expressions.runs.push(Run { weights: weights.clone(), inputs });
        let mut states = |steps: usize, summary| -> Vec<Value> {
            let state = |unit| Expression::State(State { run, steps: steps as u32, unit, summary });
            (0..hidden as u32).map(|unit| self.expressions.push(state(unit), None)).collect()
        };
        let mut outputs = vec![Value::Known(0.0); word.shape[0] * hidden];
        for step in 0..length {
            outputs[position(step) * hidden..][..hidden].copy_from_slice(&states(step + 1, Summary::Final));
        }
        let outputs = Tensor::new(vec![word.shape[0], hidden], outputs, false)?;
        let last = outputs.entry(position(length - 1))?;
        let memory = match weights.cell {
            Cell::Lstm => last.like(vec![hidden], states(length, Summary::Memory))?,
            _ => last.clone(),
        };
        Some([outputs, last, memory])
    }
}

/// The weights of one direction, if the kernel has its cell.
fn weights(call: &Call, direction: usize) -> Option<Recurrence> {
    let node = call.node;
    let cell = match (node.op(), &recurrent::activations(node, direction)[..]) {
        ("LSTM", ["Sigmoid", "Tanh", "Tanh"]) if node.int("input_forget", 0) == 0 => Cell::Lstm,
        ("GRU", ["Sigmoid", "Tanh"]) if node.int("linear_before_reset", 0) == 0 => Cell::GruResetBefore,
        ("GRU", ["Sigmoid", "Tanh"]) => Cell::Gru,
        ("RNN", ["Tanh"]) => Cell::Tanh,
        ("RNN", ["Relu"]) => Cell::Relu,
        _ => return None,
    };
    let has_peepholes =
        call.input(PEEPHOLES).is_some_and(|weights| weights.values.iter().any(|&x| x != 0.0.into()));
    let [input, recurrent] = [1, 2].map(|index| {
        let matrices = call.input(index)?;
        let [_, rows, columns] = matrices.shape[..] else { return None };
        let values = matrices.values.chunks((rows * columns).max(1)).nth(direction)?;
        Some(Matrix {
            columns,
            values: values.iter().map(|value| value.known().unwrap_or(f32::NAN)).collect(),
        })
    });
    let (input, recurrent) = (input?, recurrent?);
    let rows = cell.gates() * recurrent.columns;
    let mut input_bias =
        call.input(3).map_or(Some(vec![0.0; 2 * rows]), |biases| biases.entry(direction)?.numbers())?;
    let fits = input.rows().len() == rows && recurrent.rows().len() == rows && input_bias.len() == 2 * rows;
    (fits && !has_peepholes && node.float("clip", 0.0) == 0.0).then(|| {
        let (recurrent_bias, initial) =
            (input_bias.split_off(rows), vec![0.0; cell.parts() * recurrent.columns]);
        Recurrence { cell, reversed: false, input, recurrent, input_bias, recurrent_bias, initial }
    })
}
