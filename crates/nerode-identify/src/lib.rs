//! The smallest DFA that gets little of a weighted sample wrong.

mod tree;

pub use tree::{NodeId, PrefixTree};
