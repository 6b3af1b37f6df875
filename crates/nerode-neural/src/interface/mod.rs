//! How a graph takes words and gives verdicts.

mod encoding;
mod inputs;
mod output;
mod probe;
mod reading;
mod table;
mod trial;

pub use encoding::{Encoding, Framing, IdOptions, PadSide, Row, SymbolIds};
pub use inputs::{Axis, Feed, Role};
pub use output::{OutputKind, Outputs};
pub use probe::Prober;
pub use reading::{Reading, Verdict};

use nerode_core::Symbol;

use crate::Result;
use crate::general::{Runtime, Workers};

/// All that is needed to ask a graph about words.
#[derive(Clone, Debug)]
pub struct Interface {
    pub encoding: Encoding,
    pub feed: Feed,
    pub reading: Reading,
}

impl Interface {
    /// The log-odds of one batch. Unless the graph fixes their length, the words must be equally long.
    pub fn log_odds(&self, runtime: &Runtime, words: &[&[Symbol]], workers: &Workers) -> Result<Vec<f32>> {
        let mut rows: Vec<_> = words.iter().map(|word| self.encoding.encode(word)).collect();
        let batch = self.feed.batch.unwrap_or(words.len());
        rows.resize(batch, rows[0].clone());
        let output = runtime.run(self.feed.arrays(&rows), self.reading.output, workers)?;
        let read = |word| self.reading.log_odds(&output, &rows, word);
        (0..words.len()).map(read).collect()
    }
}
