//! Lists of words, plain or labelled.

use std::path::Path;

use nerode_core::{Alphabet, WordBatch};

use crate::delimited::OPENING_LINES;
use crate::sample::{Rows, abbadingo, table};
use crate::spelling::{SymbolMode, Symbols, spell};
use crate::text::{extension, lines, parse_file};
use crate::{Error, Result};

/// Words in the order of their file, repeats kept.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WordList {
    /// The words.
    pub words: WordBatch,
    /// For each word, whether the file says that it is accepted; `None` where it does not say.
    pub labels: Vec<Option<bool>>,
}

impl From<WordBatch> for WordList {
    fn from(words: WordBatch) -> Self {
        Self { labels: vec![None; words.len()], words }
    }
}

impl From<Rows> for WordList {
    fn from(rows: Rows) -> Self {
        let labels = rows.confidences.iter().map(|known| known.map(|confidence| confidence > 0.0));
        Self { labels: labels.collect(), words: rows.words }
    }
}

impl WordList {
    /// Parses the text of a list with a word on each line, or of any sample.
    pub fn parse(text: &str, alphabet: &Alphabet, mode: SymbolMode) -> Result<Self> {
        Self::parse_as(text, alphabet, mode, false)
    }

    /// Words in memory, each a text that `mode` divides into symbols.
    pub fn from_texts<'t>(
        texts: impl Iterator<Item = &'t str> + Clone,
        alphabet: &Alphabet,
        mode: SymbolMode,
    ) -> Result<Self> {
        Ok(spell((1..).zip(texts), &mut Symbols::new(Some(alphabet)), mode)?.into())
    }

    /// Words in memory, each the names of its symbols.
    pub fn from_names<W: IntoIterator<Item = impl AsRef<str>>>(
        names: impl IntoIterator<Item = W>,
        alphabet: &Alphabet,
    ) -> Result<Self> {
        let (mut symbols, mut words) = (Symbols::new(Some(alphabet)), WordBatch::new());
        for (row, word) in (1..).zip(names) {
            symbols.push(word, &mut words).map_err(|error| error.in_file(format!("row {row}")))?;
        }
        Ok(words.into())
    }

    fn parse_as(text: &str, alphabet: &Alphabet, mode: SymbolMode, named_as_table: bool) -> Result<Self> {
        let mut symbols = Symbols::new(Some(alphabet));
        if abbadingo::is_no_word_list(text, alphabet) {
            return Ok(abbadingo::parse(text, &mut symbols)?.into());
        }
        if let Some(layout) = table::Layout::among_words(text, alphabet, named_as_table) {
            return Ok(layout.parse(text, &mut symbols, mode)?.into());
        }
        let filled = lines(text).filter(|(_, line)| !line.trim_start().is_empty());
        let opening = || filled.clone().take(OPENING_LINES).map(|(_, line)| line.trim());
        if opening().all(|line| line.contains('\t'))
            && opening().any(|line| line.contains(' '))
            && alphabet.find("\t").is_none()
        {
            return Err(Error::new(
                "its tabs make it look like a table; add a header that names the `word` column",
            ));
        }
        Ok(spell(filled, &mut symbols, mode)?.into())
    }
}

/// Reads a list with a word on each line, or any sample, with the labels that it has.
pub fn read_word_list(path: &Path, alphabet: &Alphabet, mode: SymbolMode) -> Result<WordList> {
    let named_as_table = matches!(&*extension(path), "csv" | "tsv");
    parse_file(path, |text| WordList::parse_as(text, alphabet, mode, named_as_table))
}

/// The words of [`read_word_list`].
pub fn read_words(path: &Path, alphabet: &Alphabet, mode: SymbolMode) -> Result<WordBatch> {
    Ok(read_word_list(path, alphabet, mode)?.words)
}
