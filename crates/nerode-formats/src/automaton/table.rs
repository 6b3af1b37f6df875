//! Transition tables: a row a state, the initial one first, and a column a symbol.

use std::borrow::Cow;
use std::fmt::Write;

use hashbrown::HashMap;
use nerode_core::{Alphabet, Automaton, Dfa, StateId};

use super::labels::{fold_symbols, merged_edges, symbol_label};
use crate::delimited::{possible_headers, records};
use crate::error::quoted;
use crate::sample::ValueKind;
use crate::text::filled_lines;
use crate::{Error, Result};

const HEADER: [&str; 2] = ["state", "accepts"];
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '\t', '\r', '\n', '\''];
const SUMMARY_STATES: usize = 30;
const SUMMARY_COLUMNS: usize = 4;
const SUMMARY_WIDTH: usize = 160;

/// The whole transition table, in aligned columns.
pub fn table(automaton: &Automaton) -> String {
    aligned(automaton, automaton.dfa().states())
}

/// The first states for a terminal: as [`table`], or with a wide alphabet as lists of merged edges.
pub fn summary_table(automaton: &Automaton) -> String {
    let dfa = automaton.dfa();
    let shown = dfa.states().min(SUMMARY_STATES);
    let mut text = match dfa.symbols() <= SUMMARY_COLUMNS {
        true => aligned(automaton, shown),
        false => edge_lists(automaton, shown),
    };
    if dfa.states() > shown {
        let _ = writeln!(text, "… and {} more states; --out FILE writes them all", dfa.states() - shown);
    }
    text
}

/// A user's text as a cell of a CSV file, with a `'` in front where a spreadsheet would run it.
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    match text.trim_start_matches(' ').starts_with(FORMULA_STARTS) {
        true => format!("'{text}").into(),
        false => text.into(),
    }
}

fn verdict(dfa: &Dfa, state: StateId) -> &'static str {
    if dfa.is_accepting(state) { "yes" } else { "no" }
}

fn aligned(automaton: &Automaton, states: usize) -> String {
    let dfa = automaton.dfa();
    let digits = (dfa.states() - 1).to_string().len();
    let names: Vec<_> = automaton.alphabet().names().iter().map(|name| symbol_label(name)).collect();
    let widths: Vec<usize> = names.iter().map(|name| name.chars().count().clamp(digits, 40)).collect();
    let first = digits.max(HEADER[0].len());
    let mut text = format!("{:>first$}  {}", HEADER[0], HEADER[1]);
    text.extend(names.iter().zip(&widths).map(|(name, width)| format!("  {name:>width$}")));
    for state in 0..states as StateId {
        let _ = write!(text, "\n{state:>first$}  {:<7}", verdict(dfa, state));
        for (target, width) in dfa.row(state).iter().zip(&widths) {
            let _ = write!(text, "  {target:>width$}");
        }
    }
    text + "\n"
}

fn edge_lists(automaton: &Automaton, states: usize) -> String {
    let dfa = automaton.dfa();
    let sink = dfa.state_ids().find(|&state| dfa.is_sink(state));
    let note = sink.map(|sink| format!(" (all others lead to {sink})")).unwrap_or_default();
    let mut text = format!("{}  {}  transitions{note}\n", HEADER[0], HEADER[1]);
    for state in 0..states as StateId {
        let edges = merged_edges(dfa, state).into_iter().filter(|&(target, _)| Some(target) != sink);
        let edges =
            edges.map(|(to, symbols)| format!("{} → {to}", fold_symbols(automaton.alphabet(), &symbols)));
        let mut line =
            format!("{state:>5}  {:<7}  {}", verdict(dfa, state), edges.collect::<Vec<_>>().join(";  "));
        if let Some((end, _)) = line.char_indices().nth(SUMMARY_WIDTH) {
            line.replace_range(end.., "…");
        }
        let _ = writeln!(text, "{}", line.trim_end());
    }
    text
}

pub(super) fn delimited(automaton: &Automaton, delimiter: u8) -> String {
    let dfa = automaton.dfa();
    // A line break in a cell would not survive a change of line ends, so it is escaped as in the text table.
    let cell = |name: &String| match name.contains(char::is_control) || name.starts_with('"') {
        true => symbol_label(name).into_owned(),
        false => spreadsheet_text(name).into_owned(),
    };
    let header = HEADER.map(str::to_owned).into_iter().chain(automaton.alphabet().names().iter().map(cell));
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
    writer.write_record(header).expect("memory takes any record");
    let mut text = String::from_utf8_lossy(&writer.into_inner().expect("memory flushes")).into_owned();
    let gap = char::from(delimiter);
    for state in dfa.state_ids() {
        let _ = write!(text, "{state}{gap}{}", verdict(dfa, state));
        for target in dfa.row(state) {
            let _ = write!(text, "{gap}{target}");
        }
        text.push('\n');
    }
    text
}

/// `None` if the text has no table's header.
pub(super) fn parse(text: &str) -> Option<Result<Automaton>> {
    let is_header = |cells: &mut dyn Iterator<Item = &str>| {
        HEADER.iter().all(|name| cells.next().is_some_and(|cell| cell.trim().eq_ignore_ascii_case(name)))
    };
    let mut headers = possible_headers(text).filter(|(_, _, cells)| is_header(&mut cells.iter()));
    if let Some((line, delimiter, cells)) = headers.next() {
        let names = cells.iter().skip(2).filter(|cell| !cell.is_empty());
        let names = names.map(|cell| cell.strip_prefix('\'').map_or_else(|| unquoted(cell), str::to_owned));
        let rows = records(text, line, delimiter);
        let cells = rows.map(|(line, row)| (line, row.iter().map(|cell| cell.trim().to_owned()).collect()));
        return Some(from_rows(line, names.collect(), cells));
    }
    let mut lines = filled_lines(text);
    let (line, header) = lines.next().filter(|(_, first)| is_header(&mut first.split_whitespace()))?;
    let cells = lines.map(|(line, row)| (line, row.split_whitespace().map(str::to_owned).collect()));
    Some(from_rows(line, aligned_names(header).skip(2).collect(), cells))
}

fn unquoted(cell: &str) -> String {
    serde_json::from_str(cell).ok().filter(|_| cell.starts_with('"')).unwrap_or_else(|| cell.to_owned())
}

/// The words of a header, in which a JSON string may hold spaces.
fn aligned_names(mut rest: &str) -> impl Iterator<Item = String> {
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let bare = rest.split_whitespace().next()?;
        let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
        let (name, length) = match bare.starts_with('"').then(|| strings.next()) {
            Some(Some(Ok(name))) => (name, strings.byte_offset()),
            _ => (bare.to_owned(), bare.len()),
        };
        rest = &rest[length..];
        Some(name)
    })
}

/// An empty cell leads to the sink.
fn from_rows(
    header: usize,
    names: Vec<String>,
    rows: impl Iterator<Item = (usize, Vec<String>)>,
) -> Result<Automaton> {
    let alphabet = Alphabet::new(names).map_err(|error| Error::from(error).at(header))?;
    let rows: Vec<(usize, Vec<String>)> = rows.collect();
    Dfa::check_size(rows.len(), alphabet.len())?;
    let mut numbers = HashMap::new();
    for ((line, cells), number) in rows.iter().zip(0..) {
        if numbers.insert(&*cells[0], number).is_some() {
            return Err(
                Error::new(format!("the state {} has two rows; keep one", quoted(&cells[0]))).at(*line)
            );
        }
    }
    let (mut next, mut accepting) = (Vec::new(), Vec::new());
    for (line, cells) in &rows {
        let row = read_row(cells, alphabet.len(), &numbers, &mut next);
        accepting.push(row.map_err(|error| error.at(*line))?);
    }
    let sink = rows.len() as StateId;
    if next.contains(&sink) {
        next.extend(std::iter::repeat_n(sink, alphabet.len()));
        accepting.push(false);
    }
    let dfa = Dfa::new(alphabet.len(), Dfa::INITIAL, next, accepting)?;
    Ok(Automaton::new(alphabet, dfa))
}

/// Appends a row's targets to `next`, and returns whether its state accepts.
fn read_row(
    cells: &[String],
    symbols: usize,
    numbers: &HashMap<&str, StateId>,
    next: &mut Vec<StateId>,
) -> Result<bool> {
    if cells.len() < 2 + symbols || cells[2 + symbols..].iter().any(|cell| !cell.is_empty()) {
        let message =
            format!("the row has {} cells; it needs {}, as the header has", cells.len(), 2 + symbols);
        return Err(Error::new(message));
    }
    for cell in &cells[2..2 + symbols] {
        let target = numbers.get(&**cell).copied().or(cell.is_empty().then_some(numbers.len() as StateId));
        next.push(
            target.ok_or_else(|| Error::new(format!("the state {} has no row; add it", quoted(cell))))?,
        );
    }
    Ok(ValueKind::Label.parse(&cells[1])? > 0.0)
}
