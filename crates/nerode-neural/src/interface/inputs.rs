//! The inputs of a graph, and the tensors that a batch of words becomes.

use nerode_core::limits::MAX_WORD_LENGTH;
use rten_onnx::onnx::{DataType, GraphProto, ValueInfoProto};

use super::encoding::Row;
use super::table::table_size;
use crate::error::ensure;
use crate::general::Array;
use crate::limits::MAX_FIXED_BATCH;
use crate::onnx::graph;
use crate::{Error, Result};

/// The widest one-hot input.
const MAX_WIDTH: usize = 1 << 20;

/// What an axis of a tensor runs over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    Batch,
    Time,
    /// The ids of a one-hot input, or the classes of an output.
    Class,
}

/// What an input is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The ids, as numbers or one-hot.
    Words,
    /// The number of ids before padding.
    Lengths,
    /// One value at the word's places, and the other at the padding.
    Mask { real: bool },
    /// The segment numbers of a BERT-style model, all zero for a single word.
    Segments,
}

/// One input, as it is fed.
#[derive(Clone, Debug)]
pub struct Input {
    pub element: DataType,
    pub role: Role,
    axes: Vec<Axis>,
}

/// One way to feed a graph.
#[derive(Clone, Debug)]
pub struct Feed {
    /// The inputs, in the graph's order.
    pub inputs: Vec<Input>,
    /// The number of words in every batch, if that is fixed.
    pub batch: Option<usize>,
    /// The number of ids in every word, if that is fixed.
    pub length: Option<usize>,
    /// The width of a one-hot input.
    pub one_hot: Option<usize>,
    /// The number of ids that the graph knows, where it shows that.
    pub table: Option<usize>,
}

/// An input as the file declares it; a free size is `None`.
struct Declared<'g> {
    name: &'g str,
    element: DataType,
    sizes: Vec<Option<usize>>,
}

impl<'g> Declared<'g> {
    fn new(input: &'g ValueInfoProto) -> Self {
        let tensor = input.r#type.as_ref().and_then(|kind| kind.tensor_type.as_ref());
        let sizes = tensor.and_then(|tensor| tensor.shape.as_ref()).map_or(vec![None; 2], |shape| {
            let fixed = |size: Option<i64>| usize::try_from(size?).ok().filter(|&size| size > 0);
            shape.dim.iter().map(|dim| fixed(dim.dim_value)).collect()
        });
        let element = tensor.and_then(|tensor| tensor.elem_type).unwrap_or(DataType::INT64);
        Self { name: graph::name(input), element, sizes }
    }

    fn is_named(&self, parts: &[&str]) -> bool {
        parts.iter().any(|part| self.name.to_lowercase().contains(part))
    }

    /// What this input is for, beside words whose axes are `axes`.
    fn beside(&self, axes: &[Axis]) -> Result<Input> {
        let places: Vec<Axis> = axes.iter().copied().filter(|&axis| axis != Axis::Class).collect();
        let (role, axes) = match self.sizes[..] {
            [] => (Role::Lengths, vec![]),
            [_] if places.len() == 2 => (Role::Lengths, vec![Axis::Batch]),
            [Some(1)] => (Role::Lengths, vec![Axis::Batch]),
            [_, Some(1)] if places[0] == Axis::Batch => (Role::Lengths, vec![Axis::Batch, Axis::Class]),
            _ if self.sizes.len() == places.len() && self.is_named(&["type", "segment"]) => {
                (Role::Segments, places)
            }
            _ if self.sizes.len() == places.len() && !self.is_named(&["pos"]) => {
                (Role::Mask { real: !self.is_named(&["pad"]) }, places)
            }
            _ => {
                return Err(Error::Graph(format!(
                    "the input {:?} is neither the words, their lengths nor a mask; export the model \
                     with that value made inside it, as an initial state usually is",
                    self.name
                )));
            }
        };
        Ok(Input { element: self.element, role, axes })
    }
}

impl Feed {
    /// The ways to feed `graph` that fit what it declares, the likeliest first.
    pub fn candidates(graph: &GraphProto) -> Result<Vec<Self>> {
        use Axis::{Batch, Class, Time};
        let declared: Vec<_> = graph.input.iter().map(Declared::new).collect();
        let tables: Vec<_> = declared.iter().map(|input| table_size(graph, input.name)).collect();
        let likeness = |&index: &usize| {
            let input = &declared[index];
            let is_aside =
                input.element == DataType::BOOL || input.is_named(&["mask", "type", "segment", "len"]);
            (!is_aside, tables[index].is_some(), std::cmp::Reverse(index))
        };
        let index = (0..declared.len()).max_by_key(likeness);
        let index =
            index.ok_or_else(|| Error::Graph("the graph has no input; export the model again".into()))?;
        let words = &declared[index];
        ensure!(
            words.element != DataType::STRING,
            Graph,
            "the input {:?} takes text; export the model without its tokeniser, and give --vocab",
            words.name
        );
        let orders: &[&[Axis]] = match words.sizes.len() {
            1 => &[&[Time]],
            2 if tables[index].is_some() => &[&[Batch, Time], &[Time, Batch]],
            2 => &[&[Batch, Time], &[Time, Batch], &[Time, Class]],
            3 => &[&[Batch, Time, Class], &[Time, Batch, Class], &[Batch, Class, Time]],
            _ => &[],
        };
        let feeds =
            orders.iter().filter_map(|axes| Self::new(&declared, index, axes, tables[index]).transpose());
        let feeds = feeds.collect::<Result<Vec<_>>>()?;
        ensure!(
            !feeds.is_empty(),
            Graph,
            "the input {:?} is no batch of words within the limits of {MAX_WORD_LENGTH} ids and \
             {MAX_FIXED_BATCH} words; export the model to take ids [batch, time] or one-hot [batch, time, id]",
            words.name
        );
        Ok(feeds)
    }

    fn new(declared: &[Declared], words: usize, axes: &[Axis], table: Option<usize>) -> Result<Option<Self>> {
        let size =
            |axis| axes.iter().position(|&a| a == axis).map_or(Some(1), |at| declared[words].sizes[at]);
        let (batch, length, Some(width)) = (size(Axis::Batch), size(Axis::Time), size(Axis::Class)) else {
            return Ok(None);
        };
        let fits = length.is_none_or(|length| (2..=MAX_WORD_LENGTH).contains(&length))
            && batch.is_none_or(|batch| batch <= MAX_FIXED_BATCH)
            && width <= MAX_WIDTH;
        if !fits {
            return Ok(None);
        }
        let input = |(index, input): (usize, &Declared)| match index == words {
            true => Ok(Input { element: input.element, role: Role::Words, axes: axes.to_vec() }),
            false => input.beside(axes),
        };
        let inputs = declared.iter().enumerate().map(input).collect::<Result<_>>()?;
        let one_hot = (width > 1).then_some(width);
        Ok(Some(Self { inputs, batch, length, one_hot, table: one_hot.or(table) }))
    }

    /// Whether the words' time axis comes first.
    pub fn is_time_major(&self) -> bool {
        self.inputs.iter().any(|input| input.role == Role::Words && input.axes[0] == Axis::Time)
    }

    /// The tensors for a batch of equally long rows.
    pub fn arrays(&self, rows: &[Row]) -> Vec<Array> {
        let array = |input| {
            let (shape, values) = self.fill(input, rows, |word, time, class| match class {
                Some(class) => f32::from(rows[word].ids[time] as usize == class),
                None => rows[word].ids[time] as f32,
            });
            Array { shape, values }
        };
        self.inputs.iter().map(array).collect()
    }

    /// The shape and the values of one input. `id` gives a value of the words from its word, its time
    /// and, if they are one-hot, its class.
    pub fn fill<T: From<f32>>(
        &self,
        input: &Input,
        rows: &[Row],
        mut id: impl FnMut(usize, usize, Option<usize>) -> T,
    ) -> (Vec<usize>, Vec<T>) {
        let width = self.one_hot.filter(|_| input.role == Role::Words);
        let sizes = [rows.len(), rows[0].ids.len(), width.unwrap_or(1)];
        let shape: Vec<usize> = input.axes.iter().map(|&axis| sizes[axis as usize]).collect();
        let mut at = [0; 3];
        let next = |_| {
            let [word, time, class] = at;
            for &axis in input.axes.iter().rev() {
                at[axis as usize] += 1;
                if at[axis as usize] < sizes[axis as usize] {
                    break;
                }
                at[axis as usize] = 0;
            }
            match input.role {
                Role::Words => id(word, time, width.map(|_| class)),
                Role::Lengths => T::from(rows[word].real.len() as f32),
                Role::Mask { real } => T::from(f32::from(rows[word].real.contains(&time) == real)),
                Role::Segments => T::from(0.0),
            }
        };
        let values = (0..shape.iter().product()).map(next).collect();
        (shape, values)
    }
}

impl std::fmt::Display for Feed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let size = |axis: &Axis| match axis {
            Axis::Batch => self.batch.map_or("batch".into(), |size| size.to_string()),
            Axis::Time => self.length.map_or("time".into(), |size| size.to_string()),
            Axis::Class => self.one_hot.unwrap_or(1).to_string(),
        };
        let describe = |input: &Input| match input.role {
            Role::Words => format!(
                "{} {} [{}]",
                input.element.to_string().to_lowercase(),
                if self.one_hot.is_some() { "one-hot" } else { "ids" },
                input.axes.iter().map(size).collect::<Vec<_>>().join(", ")
            ),
            Role::Lengths => "lengths".into(),
            Role::Mask { real } => format!("a mask ({} pads)", u8::from(!real)),
            Role::Segments => "zero segment ids".into(),
        };
        f.write_str(&self.inputs.iter().map(describe).collect::<Vec<_>>().join(" and "))
    }
}
