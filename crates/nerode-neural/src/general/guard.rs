//! Limits that the graph checks on itself while it runs. `rten` cannot be stopped from outside, and a
//! failed allocation ends the process, so each limit becomes an index that is out of range past it.

use nerode_core::limits::MAX_WORD_LENGTH;
use rten_onnx::onnx::{DataType, NodeProto};

use crate::Result;
use crate::error::ensure;
use crate::limits::{MAX_LOOP_ROUNDS, MAX_TENSOR_ELEMENTS};
use crate::onnx::build::{Attribute, Builder};
use crate::onnx::graph::{self, Node};

const ROUNDS: &str = "nerode-limit-of-rounds";
const TRAINING: &str = "nerode-limit-of-dropout";
const ELEMENTS: &str = "nerode-limit-of-elements";

/// The limit behind a failure of the runtime, if one was.
pub fn explain(failure: &str) -> Option<String> {
    let limits = [
        (ROUNDS, format!("a Loop ran past the limit of {MAX_LOOP_ROUNDS} rounds; check its condition")),
        (ELEMENTS, format!("the graph makes a tensor over the limit of {MAX_TENSOR_ELEMENTS} numbers")),
        (TRAINING, "the graph drops values at random; export the model after `model.eval()`".into()),
    ];
    limits.into_iter().find_map(|(name, message)| failure.contains(name).then_some(message))
}

/// Fails for a convolution or pooling whose window would make its output huge.
pub fn check_window(node: &NodeProto) -> Result<()> {
    for name in ["pads", "kernel_shape", "strides", "dilations", "output_padding", "output_shape"] {
        let sizes = node.attribute(name).map_or(&[][..], |attribute| &attribute.ints);
        ensure!(
            sizes.iter().all(|size| size.unsigned_abs() <= MAX_WORD_LENGTH as u64),
            Limit,
            "a {} has the {name} {sizes:?}, over the limit of {MAX_WORD_LENGTH}",
            node.op()
        );
    }
    Ok(())
}

/// The node, made to fail past a limit. What it needs first goes to `builder`.
pub fn bound(mut node: NodeProto, builder: &mut Builder) -> NodeProto {
    let sized_by = match (node.op(), node.input.as_slice()) {
        ("Loop", _) => return bound_rounds(node, builder),
        ("Dropout", [_, ..]) => return without_dropout(node, builder),
        ("ConstantOfShape", [shape]) => (0, product(builder, shape)),
        ("Expand", [_, shape]) => (1, product(builder, shape)),
        ("Tile" | "OneHot", [data, repeats, ..]) => {
            let shape = builder.op("Shape", &[data]);
            let factors = [&shape, repeats].map(|sizes| product(builder, sizes));
            (1, builder.op("Mul", &[&factors[0], &factors[1]]))
        }
        ("Pad", [_, pads, ..]) => {
            let (pads, one) = (float(builder, pads), builder.float(1.0));
            let growth = builder.op("Abs", &[&pads]);
            let growth = builder.op("Add", &[&growth, &one]);
            (1, product(builder, &growth))
        }
        ("Range", [start, limit, step]) => {
            let [start, limit, step] = [start, limit, step].map(|value| float(builder, value));
            let span = builder.op("Sub", &[&limit, &start]);
            (1, builder.op("Div", &[&span, &step]))
        }
        _ => return node,
    };
    let (input, size) = sized_by;
    node.input[input] = checked(builder, &node.input[input], &size, MAX_TENSOR_ELEMENTS, ELEMENTS);
    node
}

fn bound_rounds(mut node: NodeProto, outer: &mut Builder) -> NodeProto {
    let body = node.attribute.iter_mut().find_map(|attribute| attribute.g.as_mut());
    if let Some(body) = body.filter(|body| !body.input.is_empty() && !body.output.is_empty()) {
        let mut builder = Builder::new(outer.fresh());
        let round = float(&mut builder, graph::name(&body.input[0]));
        let go_on = checked(&mut builder, graph::name(&body.output[0]), &round, MAX_LOOP_ROUNDS, ROUNDS);
        body.output[0].name = Some(go_on);
        body.node.extend(builder.nodes);
    }
    node
}

/// A dropout does nothing, unless it is still training.
fn without_dropout(mut node: NodeProto, builder: &mut Builder) -> NodeProto {
    if let Some(is_training) = node.argument(2).map(|mode| float(builder, mode)) {
        node.input[0] = checked(builder, &node.input[0], &is_training, 0, TRAINING);
    }
    node.input.truncate(1);
    node.output.truncate(1);
    NodeProto { op_type: Some("Identity".into()), attribute: Vec::new(), ..node }
}

fn float(builder: &mut Builder, value: &str) -> String {
    builder.op_with("Cast", &[value], vec![("to", Attribute::Int(DataType::FLOAT.0.into()))])
}

fn product(builder: &mut Builder, sizes: &str) -> String {
    let sizes = float(builder, sizes);
    builder.op_with("ReduceProd", &[&sizes], vec![("keepdims", Attribute::Int(0))])
}

/// `value`, by way of a node called `name` that fails where `amount` is over `limit`.
fn checked(builder: &mut Builder, value: &str, amount: &str, limit: usize, name: &str) -> String {
    let (limit, scalar) = (builder.float(limit as f32), builder.integers(&[]));
    let amount = builder.op("Reshape", &[amount, &scalar]);
    let over = builder.op("Greater", &[&amount, &limit]);
    let only_item = builder.unsqueeze(value, 0);
    let output = builder.op("Gather", &[&only_item, &over]);
    builder.nodes.last_mut().expect("one was just added").name = Some(format!("{output}.{name}"));
    output
}
