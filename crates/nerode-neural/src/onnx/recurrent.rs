//! What `RNN`, `LSTM` and `GRU` nodes have in common.

use rten_onnx::onnx::NodeProto;

use super::graph::Node;

/// The places of the optional inputs.
pub const LENGTHS: usize = 4;
pub const INITIAL_STATE: usize = 5;
pub const PEEPHOLES: usize = 7;

/// For each direction, whether it reads from the end.
pub fn directions(node: &NodeProto) -> &'static [bool] {
    match node.text("direction") {
        Some("bidirectional") => &[false, true],
        Some("reverse") => &[true],
        _ => &[false],
    }
}

/// The activations of a node that names none.
pub fn default_activations(node: &NodeProto) -> &'static [&'static str] {
    match node.op() {
        "LSTM" => &["Sigmoid", "Tanh", "Tanh"],
        "GRU" => &["Sigmoid", "Tanh"],
        _ => &["Tanh"],
    }
}

/// The activations of one direction.
pub fn activations(node: &NodeProto, direction: usize) -> Vec<&str> {
    let defaults = default_activations(node);
    let named = node.attribute("activations").map_or(&[][..], |attribute| &attribute.strings);
    let activation =
        |(index, &default)| named.get(direction * defaults.len() + index).map_or(default, String::as_str);
    defaults.iter().enumerate().map(activation).collect()
}
