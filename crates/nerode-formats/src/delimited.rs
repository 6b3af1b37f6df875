//! Rows of cells, in files whose delimiter and first row are not known beforehand.

use csv::StringRecord;

use crate::text::lines;

pub(crate) const DELIMITERS: [u8; 4] = *b"\t,;|";
/// How many lines are searched for a header, or inspected in a table without one.
pub(crate) const OPENING_LINES: usize = 50;

/// Each opening line that has a letter, divided in each way that it can be: its number, the delimiter and
/// the cells.
pub(crate) fn possible_headers(text: &str) -> impl Iterator<Item = (usize, u8, StringRecord)> {
    let opening = lines(text).filter(|(_, line)| !line.trim().is_empty()).take(OPENING_LINES);
    opening.filter(|(_, line)| line.contains(char::is_alphabetic)).flat_map(|(number, line)| {
        let present = DELIMITERS.into_iter().filter(|delimiter| line.as_bytes().contains(delimiter));
        let divide = move |delimiter| Some((number, delimiter, records(line, 0, delimiter).next()?.1));
        present.chain([b',']).filter_map(divide)
    })
}

/// The rows after the first `skipped` lines that are not blank, each with the number of its line.
pub(crate) fn records(
    text: &str,
    skipped: usize,
    delimiter: u8,
) -> impl Iterator<Item = (usize, StringRecord)> {
    let start: usize = lines(text).take(skipped).map(|(_, line)| line.len() + 1).sum();
    let body = text.as_bytes().get(start..).unwrap_or_default();
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .quoting(delimiter != b'\t' || quotes_cells(text))
        .delimiter(delimiter)
        .from_reader(body);
    // Text in memory, divided at ASCII bytes into rows of any width, leaves the reader no way to fail.
    let filled = reader.into_records().flatten().filter(|record| !record.as_slice().trim().is_empty());
    filled.map(move |record| {
        // The reader places a record before the empty lines that it skipped.
        let (byte, line) = record.position().map_or((0, 1), |at| (at.byte() as usize, at.line() as usize));
        (skipped + line + body[byte..].iter().take_while(|&&byte| byte == b'\n').count(), record)
    })
}

/// Spreadsheets quote the cells of TSV, but most programs do not, and then a quote is a symbol like any other.
fn quotes_cells(tsv: &str) -> bool {
    let is_closed = |cell: &str| {
        cell[1..].strip_suffix('"').is_some_and(|inner| !inner.replace("\"\"", "").contains('"'))
    };
    tsv.contains('"') && tsv.split(['\t', '\n']).filter(|cell| cell.starts_with('"')).all(is_closed)
}
