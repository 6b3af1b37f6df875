//! How many ids a graph knows.

use hashbrown::HashSet;
use rten_onnx::onnx::GraphProto;

use crate::onnx::graph::{self, Node, Origins};
use crate::onnx::tensor;

/// The number of rows in the table that the values of `input` index, or the depth of its one-hot.
pub fn table_size(graph: &GraphProto, input: &str) -> Option<usize> {
    let origins = Origins::new(graph);
    let mut ids: HashSet<&str> = HashSet::from([input]);
    for node in graph::all_nodes(graph) {
        let holds_ids = |index| node.argument(index).is_some_and(|name| ids.contains(name));
        let constant = |index| origins.constant(node.argument(index)?);
        match node.op() {
            "Gather" if holds_ids(1) && !holds_ids(0) => {
                return usize::try_from(*constant(0)?.dims.first()?).ok();
            }
            "OneHot" if holds_ids(0) => return Some(*tensor::values(constant(1)?).first()? as usize),
            // PyTorch's newer exporter writes a one-hot as a comparison with every id.
            "Equal" if holds_ids(0) => {
                let all = constant(1).map(tensor::values).unwrap_or_default();
                if all.len() > 1 && all.iter().zip(0..).all(|(&id, place)| id == place as f32) {
                    return Some(all.len());
                }
            }
            // Keras adds and multiplies to wrap negative ids round. Other arithmetic hides the table's size.
            "Cast" | "Identity" | "Reshape" | "Squeeze" | "Unsqueeze" | "Flatten" | "Transpose"
            | "Gather" | "Slice" | "Split" | "Add" | "Mul" | "Where"
                if (0..3).any(holds_ids) =>
            {
                ids.extend(node.output.iter().map(String::as_str));
            }
            _ => {}
        }
    }
    None
}
