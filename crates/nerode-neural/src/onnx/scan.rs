//! `Scan` as a `Loop`.

use rten_onnx::onnx::{GraphProto, NodeProto};

use super::build::{self, Attribute, Builder, untyped};
use super::graph::{self, Node};
use crate::{Error, Result};

/// Replaces every `Scan` that goes forwards along the first axis of all its inputs and outputs.
pub fn replace_by_loops(graph: &mut GraphProto) -> Result<()> {
    build::rewrite(graph, "scan", |node, builder| {
        let is_plain =
            || node.attribute.iter().flat_map(|attribute| &attribute.ints).all(|&setting| setting == 0);
        if node.op() == "Scan" && is_plain() {
            write_loop(&node, builder).map(|()| None)
        } else {
            Ok(Some(node))
        }
    })
}

fn write_loop(node: &NodeProto, builder: &mut Builder) -> Result<()> {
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
