//! What every part of nerode shares: words, automata, oracles and budgets.

mod alphabet;
mod automaton;
mod budget;
mod cache;
pub mod child;
mod dfa;
pub mod limits;
mod oracle;
pub mod random;
mod sample;
mod words;

pub use alphabet::{Alphabet, AlphabetError, Symbol};
pub use automaton::Automaton;
pub use budget::{Budget, Cancel, Progress, Stop};
pub use cache::{AskError, CachedOracle, EmptyWord};
pub use dfa::{Dfa, DfaError, Paths, StateId, Walker};
pub use oracle::{FnOracle, MAX_LOG_ODDS, Oracle, OracleError, confidence, log_odds, probability};
pub use sample::WeightedSample;
pub use words::{WordBatch, WordSet};
