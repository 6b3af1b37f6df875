//! CSV and TSV as people save them: any usual delimiter, a title above the header, other columns.

use csv::StringRecord;
use nerode_core::Alphabet;

use super::Rows;
use super::value::{ValueKind, label_or_number};
use crate::delimited::{DELIMITERS, OPENING_LINES, possible_headers, records};
use crate::error::quoted;
use crate::spelling::{SymbolMode, Symbols, spell};
use crate::text::{filled_lines, lines};
use crate::{Error, Result};

const TOTALS: [&str; 5] = ["Total", "TOTAL", "Sum", "Average", "Mean"];
/// Names for the column of words, the likeliest first. All but the first need a column of values.
const WORD_COLUMNS: [&str; 7] = ["word", "words", "string", "sequence", "trace", "input", "text"];

/// Where a table has its words and their values.
pub(crate) struct Layout {
    delimiter: u8,
    /// The header's line and cells.
    header: Option<(usize, StringRecord)>,
    word: usize,
    /// Every column of values, labels first. The first is read.
    values: Vec<(ValueKind, usize)>,
}

impl Layout {
    /// The layout of a table that must have values; `None` if the text is no table.
    pub fn of_sample(text: &str) -> Result<Option<Self>> {
        let Some(layout) = Self::with_header(text) else {
            return Ok(Self::without_header(text, &DELIMITERS));
        };
        let fault = match layout.values.len() {
            0 => "has no column of values; name one `label`, `confidence` or `probability`",
            1 => return Ok(Some(layout)),
            _ => "has several of `label`, `confidence` and `probability`; keep one, and rename the others",
        };
        Err(Error::new(format!("the header {fault}")).at(layout.header_line()))
    }

    /// The layout, where the text could also be a plain list of words over `alphabet`.
    pub fn among_words(text: &str, alphabet: &Alphabet, named_as_table: bool) -> Option<Self> {
        let is_symbol = |name: &str| alphabet.find(name).is_some();
        let is_word = |line: &str| {
            line.split_whitespace().all(is_symbol) || line.trim().split_inclusive(|_| true).all(is_symbol)
        };
        let headed = Self::with_header(text).filter(|layout| {
            let header = lines(text).nth(layout.header_line() - 1);
            named_as_table || !layout.values.is_empty() || !header.is_some_and(|(_, line)| is_word(line))
        });
        let in_no_symbol = |&byte: &u8| !alphabet.names().iter().any(|name| name.contains(char::from(byte)));
        let delimiters: Vec<u8> = DELIMITERS.into_iter().filter(in_no_symbol).collect();
        headed.or_else(|| Self::without_header(text, &delimiters))
    }

    fn with_header(text: &str) -> Option<Self> {
        let candidates = possible_headers(text)
            .filter_map(|(line, delimiter, cells)| Self::from_header(line, delimiter, cells));
        // A title may say "word" too, so a line that also names a column of values wins.
        candidates.min_by_key(|layout| layout.values.is_empty())
    }

    fn from_header(line: usize, delimiter: u8, cells: StringRecord) -> Option<Self> {
        let names: Vec<String> = cells.iter().map(column_name).collect();
        let kinds = names.iter().enumerate().filter_map(|(at, name)| Some((ValueKind::of_column(name)?, at)));
        let mut values: Vec<_> = kinds.collect();
        values.sort_by_key(|&(kind, _)| kind != ValueKind::Label);
        let allowed = if values.is_empty() { &WORD_COLUMNS[..1] } else { &WORD_COLUMNS[..] };
        let word = allowed.iter().find_map(|wanted| names.iter().position(|name| name == wanted))?;
        Some(Self { delimiter, header: Some((line, cells)), word, values })
    }

    /// Rows of a word and then a value, of the narrowest kind that holds the values.
    fn without_header(text: &str, delimiters: &[u8]) -> Option<Self> {
        let (_, first) = lines(text).find(|(_, line)| !line.trim().is_empty())?;
        delimiters.iter().filter(|delimiter| first.as_bytes().contains(delimiter)).find_map(|&delimiter| {
            let records = || records(text, 0, delimiter).map(|(_, row)| row);
            let value = |row: StringRecord| label_or_number(row.get(1).filter(|_| row.len() == 2)?.trim());
            records().take(OPENING_LINES).all(|row| value(row).is_some()).then_some(())?;
            let values: Vec<f64> = records().filter_map(value).collect();
            let values = vec![(ValueKind::infer(values.into_iter()), 1)];
            Some(Self { delimiter, header: None, word: 0, values })
        })
    }

    fn header_line(&self) -> usize {
        self.header.as_ref().map_or(0, |&(line, _)| line)
    }

    pub fn parse(&self, text: &str, symbols: &mut Symbols<'_>, mode: SymbolMode) -> Result<Rows> {
        let mut rows =
            Rows { kind: self.values.first().map(|value| value.0).unwrap_or_default(), ..Rows::default() };
        let (mut cells, mut ends) = (String::new(), vec![0]);
        for (line, record) in
            records(text, self.header_line(), self.delimiter).filter(|(_, record)| !self.is_remark(record))
        {
            rows.confidences.push(self.confidence(&record).map_err(|error| error.at(line))?);
            rows.lines.push(line);
            cells.push_str(self.word(&record).map_err(|error| error.at(line))?);
            ends.push(cells.len());
        }
        let words = ends.windows(2).map(|ends| &cells[ends[0]..ends[1]]);
        if let Some(&line) = rows.lines.last().filter(|_| ends_with_total(words.clone())) {
            return Err(
                Error::new("the last row looks like a spreadsheet's total, not a word; delete it").at(line)
            );
        }
        rows.words = spell(rows.lines.iter().copied().zip(words), symbols, mode)?;
        Ok(rows)
    }

    /// A comment, or the header again, as in files that were joined.
    fn is_remark(&self, record: &StringRecord) -> bool {
        let is_comment = !self.values.is_empty() && record.len() == 1 && record[0].starts_with('#');
        is_comment || self.header.as_ref().is_some_and(|(_, cells)| cells.len() > 1 && cells == record)
    }

    fn word<'r>(&self, record: &'r StringRecord) -> Result<&'r str> {
        let cell = unquoted(record.get(self.word).unwrap_or_default());
        match cell.trim_ascii().contains('\n') {
            true => Err(Error::new("the word runs over several lines; close its quote, or join the lines")),
            false => Ok(cell),
        }
    }

    fn confidence(&self, record: &StringRecord) -> Result<Option<f64>> {
        let width = self.header.as_ref().map_or(2, |(_, cells)| cells.len());
        if record.iter().skip(width).any(|cell| !cell.trim().is_empty()) {
            return Err(Error::new(format!(
                "the row has {} cells, not {width}; put quotes around a cell that holds {:?}",
                record.len(),
                char::from(self.delimiter)
            )));
        }
        let Some(&(kind, column)) = self.values.first() else { return Ok(None) };
        match unquoted(record.get(column).unwrap_or_default()).trim() {
            "" => Err(Error::new("the row has no value; fill it in, or delete the row")),
            cell => kind.parse(cell).map(Some),
        }
    }
}

/// The error for a text that is no sample.
pub(crate) fn no_header(text: &str) -> Error {
    let Some((line, first)) = filled_lines(text).next() else {
        return Error::new("the file is empty; a sample needs labelled words");
    };
    Error::new(format!(
        "{} is no sample's header; a table needs the columns `word` and one of `label`, `confidence` or \
         `probability`, and an Abbadingo file starts with the numbers of its words and symbols",
        quoted(first)
    ))
    .at(line)
}

/// Whether the last word is a caption such as `Total`, with a letter that no other word has.
fn ends_with_total<'t>(mut words: impl DoubleEndedIterator<Item = &'t str>) -> bool {
    let caption =
        words.next_back().and_then(|last| TOTALS.into_iter().find(|&caption| caption == last.trim()));
    caption.is_some_and(|caption| !words.any(|word| word.contains(&caption[..1])))
}

/// The reader leaves the quotes on a cell that has a space before them, as in `1, "0 1"`.
fn unquoted(cell: &str) -> &str {
    let inner = || cell.strip_prefix(' ')?.trim().strip_prefix('"')?.strip_suffix('"');
    inner().unwrap_or(cell)
}

fn column_name(cell: &str) -> String {
    cell.trim_matches(|character: char| !character.is_alphanumeric()).to_lowercase()
}
