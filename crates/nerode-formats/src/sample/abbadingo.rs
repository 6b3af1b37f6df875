//! The format of the Abbadingo competition: a header `WORDS SYMBOLS`, then `LABEL LENGTH SYMBOL…` rows.

use nerode_core::Alphabet;
use nerode_core::limits::MAX_SYMBOLS;

use super::Rows;
use crate::error::quoted;
use crate::spelling::Symbols;
use crate::text::content_lines;
use crate::{Error, Result};

/// A list of words over numbers may open like this format by chance, but not for so many rows.
const CONVINCING_ROWS: usize = 8;

struct Header {
    line: usize,
    words: u64,
    symbols: u64,
}

struct Row<'t> {
    confidence: Option<f64>,
    length: usize,
    word: &'t str,
}

fn field(text: &str) -> (&str, &str) {
    let (field, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (field, rest.trim_start())
}

fn header(text: &str) -> Option<Header> {
    let (line, first) = content_lines(text).next()?;
    let (words, symbols) = field(first);
    Some(Header { line, words: words.parse().ok()?, symbols: symbols.parse().ok()? })
}

fn row(line: &str) -> Result<Row<'_>> {
    let (label, rest) = field(line);
    let (length, word) = field(rest);
    let confidence = match label {
        "1" | "+1" => Some(1.0),
        "0" => Some(-1.0),
        "-1" | "−1" | "?" => None,
        _ => {
            let label = quoted(label);
            return Err(Error::new(format!("the label is {label}; write 1, 0, or -1 for unknown")));
        }
    };
    let no_length = |_| Error::new(format!("{} is no length; a row is LABEL LENGTH SYMBOLS", quoted(length)));
    Ok(Row { confidence, length: length.parse().map_err(no_length)?, word })
}

pub(crate) fn has_header(text: &str) -> bool {
    header(text).is_some()
}

/// Whether the text is in this format, where it could also be a plain list of words over `alphabet`.
pub(crate) fn is_no_word_list(text: &str, alphabet: &Alphabet) -> bool {
    let Some(Header { words, symbols, .. }) = header(text) else { return false };
    let fits = |line| row(line).is_ok_and(|row| row.word.split_whitespace().count() == row.length);
    let fitting =
        content_lines(text).skip(1).take(CONVINCING_ROWS).take_while(|&(_, line)| fits(line)).count();
    let header_is_word = alphabet.word([words.to_string(), symbols.to_string()]).is_ok();
    fitting >= 1 && (!header_is_word || (fitting == CONVINCING_ROWS && words >= CONVINCING_ROWS as u64))
}

pub(crate) fn parse(text: &str, symbols: &mut Symbols<'_>) -> Result<Rows> {
    let header = header(text).ok_or_else(|| Error::new("the header must be WORDS SYMBOLS"))?;
    let mut rows = Rows::default();
    for (line, text) in content_lines(text).skip(1) {
        push(text, symbols, &mut rows).map_err(|error| error.at(line))?;
        rows.lines.push(line);
    }
    check(&header, rows.lines.len(), symbols).map_err(|error| error.at(header.line))?;
    symbols.complete_numbers(header.symbols as usize)?;
    Ok(rows)
}

fn push(line: &str, symbols: &mut Symbols<'_>, rows: &mut Rows) -> Result<()> {
    let Row { confidence, length, word } = row(line)?;
    match length > 1 && !word.contains(char::is_whitespace) && word.chars().count() == length {
        true => symbols.push_characters(word, &mut rows.words)?,
        false => symbols.push_spaced(word, &mut rows.words)?,
    }
    let found = rows.words[rows.words.len() - 1].len();
    if found != length {
        return Err(Error::new(format!("the length is {length}, but {found} symbols follow; correct it")));
    }
    rows.confidences.push(confidence);
    Ok(())
}

fn check(header: &Header, rows: usize, symbols: &Symbols<'_>) -> Result<()> {
    let fault = if header.words != rows as u64 {
        format!("{} words, but the file has {rows}; correct the header, or restore the rows", header.words)
    } else if header.symbols > MAX_SYMBOLS as u64 {
        format!("{} symbols, over the limit of {MAX_SYMBOLS}", header.symbols)
    } else if header.symbols < symbols.count() as u64 {
        format!("{} symbols, but the words have {}; correct one of them", header.symbols, symbols.count())
    } else {
        return Ok(());
    };
    Err(Error::new(format!("the header says {fault}")))
}
