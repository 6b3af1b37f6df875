//! Operators that combine many values: products, reductions and normalisations.

use std::rc::Rc;

use super::tensor::{Tensor, len_of};
use super::{Call, Tracer};
use crate::network::{Binary, Unary};
use crate::onnx::graph::Node;
use crate::recognise::expression::{Expression, Product, Value};

impl Tracer<'_> {
    /// `MatMul` or `Gemm` with a known matrix.
    pub(super) fn product(&mut self, call: &Call) -> Option<Tensor> {
        let (node, matrix) = (call.node, call.input(1).filter(|matrix| matrix.is_known())?);
        let rows = if node.int("transA", 0) == 0 {
            call.input(0)?.clone()
        } else {
            call.input(0)?.transposed(&[1, 0])?
        };
        let (&inputs, outer) = rows.shape.split_last().filter(|(inputs, _)| **inputs > 0)?;
        let (columns, strides) = match matrix.shape[..] {
            [len] if len == inputs => (None, (1, 0)),
            [columns, len] if len == inputs && node.int("transB", 0) != 0 => (Some(columns), (1, inputs)),
            [len, columns] | [1, len, columns] if len == inputs => (Some(columns), (columns, 1)),
            _ => return None,
        };
        let shape: Vec<usize> = outer.iter().copied().chain(columns).collect();
        self.expressions.spend(matrix.values.len() / 64 + 6 * len_of(&shape)?)?;
        let mut values = Vec::new();
        for row in rows.values.chunks(inputs) {
            let product = Rc::new(Product { row: row.to_vec(), matrix: matrix.values.clone(), strides });
            let columns = 0..columns.unwrap_or(1) as u32;
            if row.iter().all(|&value| value == Value::Known(0.0)) {
                values.extend(columns.map(|_| Value::Known(0.0)));
            } else if row.iter().all(|value| value.known().is_some()) {
                self.expressions.spend(matrix.values.len())?;
                let dot =
                    |column| product.terms(column).filter_map(|(x, weight)| Some(x.known()? * weight)).sum();
                values.extend(columns.map(dot).map(Value::Known));
            } else {
                let position = self.expressions.common_position(row.iter().filter_map(|value| value.id()));
                values.extend(
                    columns.map(|column| {
                        self.expressions.push(Expression::Dot(product.clone(), column), position)
                    }),
                );
            }
        }
        let product = self.with_number(Binary::Mul, &rows.like(shape, values)?, node.float("alpha", 1.0))?;
        let Some(bias) = call.input(2) else { return Some(product) };
        let bias = self.with_number(Binary::Mul, bias, node.float("beta", 1.0))?;
        self.binary(Binary::Add, &product, &bias)
    }

    pub(super) fn reduce(&mut self, call: &Call) -> Option<Tensor> {
        let (node, x, named) = (call.node, call.input(0)?, call.integers(1, "axes")?);
        let axes: Vec<usize> = match named.is_empty() {
            _ if node.op().starts_with("Global") => (2..x.shape.len()).collect(),
            true if node.int("noop_with_empty_axes", 0) != 0 => Vec::new(),
            true => (0..x.shape.len()).collect(),
            false => named.iter().map(|&axis| x.axis(axis)).collect::<Option<_>>()?,
        };
        let reduced = match node.op() {
            "ReduceMean" | "GlobalAveragePool" => self.mean(x, &axes),
            "ReduceSum" => self.fold(Binary::Add, x, &axes),
            "ReduceProd" => self.fold(Binary::Mul, x, &axes),
            "ReduceMin" => self.fold(Binary::Min, x, &axes),
            "ReduceMax" | "GlobalMaxPool" => self.fold(Binary::Max, x, &axes),
            _ => None,
        }?;
        let kept = (0..x.shape.len()).filter(|axis| node.int("keepdims", 1) != 0 || !axes.contains(axis));
        reduced.reshaped(kept.map(|axis| reduced.shape[axis]).collect())
    }

    /// Combines the values along some axes, which stay with a size of one.
    fn fold(&mut self, function: Binary, x: &Tensor, axes: &[usize]) -> Option<Tensor> {
        let mut order: Vec<usize> = (0..x.shape.len()).collect();
        order.sort_by_key(|axis| axes.contains(axis));
        let shape: Vec<usize> =
            (0..x.shape.len()).map(|axis| if axes.contains(&axis) { 1 } else { x.shape[axis] }).collect();
        let run = x.values.len().checked_div(len_of(&shape)?).filter(|&run| run > 0)?;
        self.expressions.spend(x.values.len())?;
        let values = x
            .transposed(&order)?
            .values
            .chunks(run)
            .map(|run| self.expressions.fold(function, run))
            .collect::<Option<_>>()?;
        x.like(shape, values)
    }

    fn mean(&mut self, x: &Tensor, axes: &[usize]) -> Option<Tensor> {
        let sum = self.fold(Binary::Add, x, axes)?;
        self.with_number(Binary::Div, &sum, (x.values.len() / sum.values.len()) as f32)
    }

    pub(super) fn normalise(&mut self, call: &Call) -> Option<Tensor> {
        let x = call.input(0)?;
        let is_batch = call.node.op() == "BatchNormalization";
        // A batch normalisation's parameters run along the second axis.
        let parameter = |index| {
            let parameter = call.input(index)?;
            let trailing = vec![1; if is_batch { x.shape.len().checked_sub(2)? } else { 0 }];
            parameter.reshaped([&parameter.shape[..], &trailing].concat())
        };
        let axes: Vec<usize> = (call.axis(-1)?..x.shape.len()).collect();
        let mean = if is_batch { parameter(3) } else { self.mean(x, &axes) }?;
        let centred = self.binary(Binary::Sub, x, &mean)?;
        let variance = match is_batch {
            true => parameter(4),
            false => {
                self.binary(Binary::Mul, &centred, &centred).and_then(|squares| self.mean(&squares, &axes))
            }
        }?;
        let variance = self.with_number(Binary::Add, &variance, call.node.float("epsilon", 1e-5))?;
        let deviation = self.unary(Unary::Sqrt, &variance)?;
        let standard = self.binary(Binary::Div, &centred, &deviation)?;
        let scaled = self.binary(Binary::Mul, &standard, &parameter(1)?)?;
        self.binary(Binary::Add, &scaled, &parameter(2).unwrap_or(Tensor::scalar(0.0)))
    }
}
