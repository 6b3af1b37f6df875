//! Tensors of values, and the ways to rearrange them.

use std::ops::Range;
use std::rc::Rc;

use rten_onnx::onnx::{DataType, TensorProto};

use crate::onnx::tensor;
use crate::recognise::expression::Value;

/// The most numbers in a traced tensor.
const MAX_LEN: usize = 1 << 26;

/// A tensor in row-major order. A sequence of tensors is one with a further first axis.
#[derive(Clone, Debug)]
pub struct Tensor {
    pub shape: Vec<usize>,
    pub values: Rc<Vec<Value>>,
    /// Whether its type holds whole numbers only.
    pub is_integer: bool,
}

/// The number of values in a shape, if that is within the limit.
pub fn len_of(shape: &[usize]) -> Option<usize> {
    shape
        .iter()
        .try_fold(1, |len: usize, &size| len.checked_mul(size).filter(|&len| len.max(size) <= MAX_LEN))
}

/// A place among `len`, where a negative one counts from the end.
pub fn place(index: i64, len: usize) -> Option<usize> {
    usize::try_from(if index < 0 { index + len as i64 } else { index }).ok().filter(|&place| place < len)
}

/// The shape to which two shapes broadcast.
pub fn common_shape(first: &[usize], second: &[usize]) -> Option<Vec<usize>> {
    let rank = first.len().max(second.len());
    let size =
        |shape: &[usize], axis: usize| (axis + shape.len()).checked_sub(rank).map_or(1, |axis| shape[axis]);
    let common = |axis| match (size(first, axis), size(second, axis)) {
        (1, size) | (size, 1) => Some(size),
        (size, other) => (size == other).then_some(size),
    };
    (0..rank).map(common).collect()
}

impl Tensor {
    pub fn new(shape: Vec<usize>, values: Vec<Value>, is_integer: bool) -> Option<Self> {
        (len_of(&shape)? == values.len()).then(|| Self { shape, values: Rc::new(values), is_integer })
    }

    pub fn scalar(number: f32) -> Self {
        Self { shape: Vec::new(), values: Rc::new(vec![number.into()]), is_integer: false }
    }

    pub fn of_integers(shape: Vec<usize>, numbers: impl IntoIterator<Item = i64>) -> Option<Self> {
        Self::new(shape, numbers.into_iter().map(|number| Value::Known(number as f32)).collect(), true)
    }

    pub fn stored(proto: &TensorProto) -> Option<Self> {
        let shape = proto.dims.iter().map(|&size| size as usize).collect();
        let values = tensor::values(proto).into_iter().map(Value::Known).collect();
        Self::new(shape, values, proto.data_type != Some(DataType::FLOAT))
    }

    /// A tensor of this type with other contents.
    pub fn like(&self, shape: Vec<usize>, values: Vec<Value>) -> Option<Self> {
        Self::new(shape, values, self.is_integer)
    }

    pub fn is_known(&self) -> bool {
        self.values.iter().all(|value| value.known().is_some())
    }

    /// Its numbers, if they are all known.
    pub fn numbers(&self) -> Option<Vec<f32>> {
        self.is_known().then(|| self.values.iter().map(|value| value.known().unwrap_or_default()).collect())
    }

    pub fn integers(&self) -> Option<Vec<i64>> {
        self.values.iter().map(|value| Some(value.known()? as i64)).collect()
    }

    pub fn sizes(&self) -> Option<Vec<usize>> {
        self.integers()?.into_iter().map(|size| size.try_into().ok()).collect()
    }

    /// Its first number.
    pub fn integer(&self) -> Option<i64> {
        Some(self.values.first()?.known()? as i64)
    }

    pub fn axis(&self, axis: i64) -> Option<usize> {
        place(axis, self.shape.len())
    }

    /// The distance between neighbours along each axis.
    pub fn strides(&self) -> Vec<isize> {
        (0..self.shape.len()).map(|axis| self.shape[axis + 1..].iter().product::<usize>() as isize).collect()
    }

    pub fn reshaped(&self, shape: Vec<usize>) -> Option<Self> {
        (len_of(&shape)? == self.values.len()).then(|| Self { shape, ..self.clone() })
    }

    /// The tensor that starts at `offset` and moves by `strides`.
    pub fn view(&self, shape: Vec<usize>, offset: isize, strides: &[isize]) -> Option<Self> {
        let mut values = Vec::with_capacity(len_of(&shape)?);
        let (run, step) = shape.last().zip(strides.last()).map_or((1, 0), |(&run, &step)| (run, step));
        let outer = &shape[..shape.len().saturating_sub(1)];
        for row in 0..len_of(outer)? {
            let place = |(start, rest): (isize, usize), (&size, &stride): (&usize, &isize)| {
                (start + (rest % size) as isize * stride, rest / size)
            };
            let (start, _) = outer.iter().zip(strides).rev().fold((offset, row), place);
            match step {
                1 if run > 0 => values.extend_from_slice(self.values.get(start as usize..)?.get(..run)?),
                _ => {
                    for index in 0..run as isize {
                        values.push(*self.values.get((start + index * step) as usize)?);
                    }
                }
            }
        }
        self.like(shape, values)
    }

    pub fn broadcast(&self, shape: &[usize]) -> Option<Self> {
        if self.shape == shape {
            return Some(self.clone());
        }
        let mut strides = vec![0; shape.len().checked_sub(self.shape.len())?];
        strides.extend(
            self.strides().iter().zip(&self.shape).map(|(&stride, &size)| if size == 1 { 0 } else { stride }),
        );
        self.view(shape.to_vec(), 0, &strides)
    }

    pub fn transposed(&self, order: &[usize]) -> Option<Self> {
        let (strides, shape) = (self.strides(), order.iter().map(|&axis| self.shape.get(axis).copied()));
        self.view(
            shape.collect::<Option<_>>()?,
            0,
            &order.iter().map(|&axis| strides[axis]).collect::<Vec<_>>(),
        )
    }

    /// The part within a range of one axis.
    pub fn part(&self, axis: usize, range: Range<usize>) -> Option<Self> {
        let (mut shape, strides) = (self.shape.clone(), self.strides());
        *shape.get_mut(axis).filter(|size| range.end <= **size)? = range.len();
        self.view(shape, range.start as isize * strides[axis], &strides)
    }

    /// The entry at one place of the first axis.
    pub fn entry(&self, index: usize) -> Option<Self> {
        self.part(0, index..index + 1)?.reshaped(self.shape[1..].to_vec())
    }

    pub fn with_axis(&self, axis: usize) -> Option<Self> {
        self.reshaped([self.shape.get(..axis)?, &[1], &self.shape[axis..]].concat())
    }

    pub fn concat(parts: &[Self], axis: usize) -> Option<Self> {
        let parts: Vec<&Self> = match parts.iter().any(|part| !part.values.is_empty()) {
            true => parts.iter().filter(|part| !part.values.is_empty()).collect(),
            false => return parts.first().cloned(),
        };
        let mut shape = parts[0].shape.clone();
        *shape.get_mut(axis)? = parts.iter().map(|part| part.shape.get(axis)).sum::<Option<usize>>()?;
        let (mut values, outer) = (Vec::with_capacity(len_of(&shape)?), len_of(&shape[..axis])?);
        for row in 0..outer {
            for part in &parts {
                let run = part.values.len() / outer;
                values.extend_from_slice(&part.values[row * run..][..run]);
            }
        }
        parts[0].like(shape, values)
    }

    /// The tensors along a new first axis.
    pub fn stack(parts: &[Self]) -> Option<Self> {
        Self::concat(&parts.iter().map(|part| part.with_axis(0)).collect::<Option<Vec<_>>>()?, 0)
    }

    /// The coordinates of the value at an offset.
    pub fn coordinates(&self, mut offset: usize) -> Vec<usize> {
        let mut coordinates = self.shape.clone();
        for size in coordinates.iter_mut().rev() {
            (*size, offset) = (offset % *size, offset / *size);
        }
        coordinates
    }

    /// The offset of the entry at these coordinates of the first axes.
    pub fn offset(&self, coordinates: &[usize]) -> Option<usize> {
        let step = |offset: usize, (axis, &size): (usize, &usize)| {
            let at = coordinates.get(axis).copied().unwrap_or(0);
            (at < size).then_some(offset * size + at)
        };
        self.shape.iter().enumerate().try_fold(0, step)
    }
}
