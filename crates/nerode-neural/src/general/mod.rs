//! The general runtime: any graph, on `rten`.

mod guard;
mod recurrent;
mod runtime;

pub use runtime::{Array, Runtime, Workers, without_panic};

use rten_onnx::onnx::GraphProto;

use crate::Result;
use crate::onnx::build;
use crate::onnx::graph::Node;

/// Rewrites what `rten` refuses or silently ignores, and bounds what it would run without limit.
fn adapt(graph: &mut GraphProto) -> Result<()> {
    build::rewrite(graph, "general", |node, builder| match node.op() {
        "RNN" | "LSTM" | "GRU" if recurrent::needs_loop(&node) => {
            recurrent::write_loop(&node, builder).map(|()| None)
        }
        _ => guard::check_window(&node).map(|()| Some(guard::bound(node, builder))),
    })
}
