//! The general runtime: any graph, on `rten`.

mod guard;
mod recurrent;
mod runtime;
mod scan;

pub use runtime::{Array, Runtime, Workers};

use rten_onnx::onnx::GraphProto;

use crate::Result;
use crate::onnx::build::Builder;
use crate::onnx::graph::{self, Node};

/// Rewrites what `rten` refuses or silently ignores, and bounds what it would run without limit.
fn adapt(graph: &mut GraphProto) -> Result<()> {
    let mut scopes = 0;
    graph::for_each_graph(graph, &mut |graph| {
        scopes += 1;
        let mut builder = Builder::new(format!("nerode.{scopes}"));
        for node in std::mem::take(&mut graph.node) {
            match node.op() {
                "RNN" | "LSTM" | "GRU" if recurrent::needs_loop(&node) => {
                    recurrent::write_loop(&node, &mut builder)?;
                }
                "Scan" if scan::is_plain(&node) => scan::write_loop(&node, &mut builder)?,
                _ => {
                    let node = guard::bound(node, &mut builder);
                    builder.nodes.push(node);
                }
            }
        }
        graph.node = builder.nodes;
        Ok(())
    })
}
