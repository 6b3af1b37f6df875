//! Words with labels, confidences or probabilities.

pub(crate) mod abbadingo;
pub(crate) mod table;
mod value;

use std::path::Path;

use nerode_core::{Alphabet, WeightedSample, WordBatch};
pub use value::ValueKind;

use crate::spelling::{SymbolMode, Symbols, spell};
use crate::text::{name, parse_file};
use crate::{Error, Result};

/// Where a sample came from, which says what a repeated word means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampleFormat {
    /// An Abbadingo file, in which two labels for one word contradict each other.
    Abbadingo,
    /// A table or rows in memory, in which repeats are traces.
    Table,
}

/// The rows of a sample that have a value, in their order, repeats kept. It is never empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// What messages call it: the file's path, or `the sample`.
    pub name: String,
    /// Its format.
    pub format: SampleFormat,
    /// What its values were.
    pub kind: ValueKind,
    /// The alphabet that was given, or else the symbols seen, in natural order.
    pub alphabet: Alphabet,
    /// Each word with its confidence, from −1 to 1: ±1 for a label, 2p − 1 for a probability.
    pub rows: WeightedSample,
    /// Each row's line in the file, or its place among the rows given, counted from 1.
    pub lines: Vec<usize>,
    /// How many words were left out because their label is unknown.
    pub unlabelled: usize,
}

/// What the parser of a format gives: one entry a row in each list.
#[derive(Default)]
pub(crate) struct Rows {
    pub words: WordBatch,
    pub confidences: Vec<Option<f64>>,
    pub lines: Vec<usize>,
    pub kind: ValueKind,
}

impl Sample {
    /// A sample from words in memory, each the names of its symbols, with values of one kind.
    pub fn from_rows<W: IntoIterator<Item = impl AsRef<str>>>(
        rows: impl IntoIterator<Item = (W, f64)>,
        kind: ValueKind,
        alphabet: Option<&Alphabet>,
    ) -> Result<Self> {
        let mut symbols = Symbols::new(alphabet);
        let mut read = Rows { kind, ..Rows::default() };
        for (row, (word, value)) in (1..).zip(rows) {
            let confidence = symbols.push(word, &mut read.words).and_then(|()| kind.confidence(value));
            read.confidences.push(Some(confidence.map_err(|error| error.in_file(format!("row {row}")))?));
            read.lines.push(row);
        }
        Self::new(SampleFormat::Table, read, symbols)
    }

    /// [`Sample::from_rows`], where each word is a text that `mode` divides into symbols.
    pub fn from_texts<'t>(
        rows: impl Iterator<Item = (&'t str, f64)> + Clone,
        kind: ValueKind,
        alphabet: Option<&Alphabet>,
        mode: SymbolMode,
    ) -> Result<Self> {
        let mut symbols = Symbols::new(alphabet);
        let words = spell((1..).zip(rows.clone().map(|(text, _)| text)), &mut symbols, mode)?;
        let (alphabet, words) = symbols.finish(words)?;
        let names = words.iter().map(|word| word.iter().map(|&symbol| alphabet.name(symbol)));
        Self::from_rows(names.zip(rows.map(|(_, value)| value)), kind, Some(&alphabet))
    }

    /// Parses the text of an Abbadingo file or of a table.
    pub fn parse(text: &str, alphabet: Option<&Alphabet>, mode: SymbolMode) -> Result<Self> {
        let mut symbols = Symbols::new(alphabet);
        let (format, rows) = match table::Layout::of_sample(text)? {
            Some(layout) => (SampleFormat::Table, layout.parse(text, &mut symbols, mode)?),
            None if abbadingo::has_header(text) => {
                (SampleFormat::Abbadingo, abbadingo::parse(text, &mut symbols)?)
            }
            None => return Err(table::no_header(text)),
        };
        Self::new(format, rows, symbols)
    }

    fn new(format: SampleFormat, read: Rows, symbols: Symbols<'_>) -> Result<Self> {
        if read.confidences.iter().all(Option::is_none) {
            return Err(Error::new("the sample has no labelled word; add some"));
        }
        let (alphabet, words) = symbols.finish(read.words)?;
        let (mut rows, mut lines) = (WeightedSample::new(), Vec::new());
        for ((word, confidence), line) in words.iter().zip(read.confidences).zip(read.lines) {
            if let Some(confidence) = confidence {
                rows.push(word, confidence);
                lines.push(line);
            }
        }
        let unlabelled = words.len() - rows.len();
        Ok(Self { name: "the sample".into(), format, kind: read.kind, alphabet, rows, lines, unlabelled })
    }
}

/// Reads an Abbadingo file, or a table with a `word` column and one of values.
pub fn read_sample(path: &Path, alphabet: Option<&Alphabet>, mode: SymbolMode) -> Result<Sample> {
    Ok(Sample { name: name(path), ..parse_file(path, |text| Sample::parse(text, alphabet, mode))? })
}
