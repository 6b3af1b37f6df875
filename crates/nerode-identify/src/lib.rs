//! The smallest DFA that gets little of a weighted sample wrong.

mod shrink;
mod tree;

pub use shrink::{Fit, Shrinker};
pub use tree::{NodeId, PrefixTree};
