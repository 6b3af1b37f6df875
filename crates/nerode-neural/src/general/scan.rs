//! `Scan` as a `Loop`.

use rten_onnx::onnx::NodeProto;

use crate::onnx::build::{Attribute, Builder, untyped};
use crate::onnx::graph::{self, Node};
use crate::{Error, Result};

/// Whether it scans forwards along the first axis of every input and output.
pub fn is_plain(node: &NodeProto) -> bool {
    node.attribute.iter().all(|attribute| attribute.ints.iter().all(|&setting| setting == 0))
}

/// Writes a `Loop` with the outputs of a plain `Scan`.
pub fn write_loop(node: &NodeProto, builder: &mut Builder) -> Result<()> {
    let malformed = || Error::Graph("a Scan does not fit its body; export the model again".into());
    let mut body =
        node.subgraph("body").filter(|b| b.input.len() == node.input.len()).ok_or_else(malformed)?.clone();
    let scanned = usize::try_from(node.int("num_scan_inputs", 0)).ok().filter(|&count| count > 0);
    let carried = scanned.and_then(|count| node.input.len().checked_sub(count)).ok_or_else(malformed)?;

    let mut start = Builder::new(builder.fresh());
    let (round, go_on) = (start.fresh(), start.fresh());
    for (sequence, item) in node.input[carried..].iter().zip(body.input.split_off(carried)) {
        start.node("Gather", &[sequence, &round], &[graph::name(&item).into()], Vec::new());
    }
    body.output.insert(0, untyped(&start.op("Identity", &[&go_on])));
    body.input.splice(..0, [untyped(&round), untyped(&go_on)]);
    body.node.splice(..0, start.nodes);

    let shape = builder.op("Shape", &[&node.input[carried]]);
    let (rounds, always) = (builder.item(&shape, 0), builder.integer(1));
    let inputs: Vec<&str> =
        [&rounds, &always].into_iter().chain(&node.input[..carried]).map(|s| &**s).collect();
    builder.node("Loop", &inputs, &node.output, vec![("body", Attribute::Graph(body))]);
    Ok(())
}
