//! The ids that a network has for its symbols.

use std::fmt;
use std::path::Path;

use hashbrown::HashSet;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use crate::error::quoted;
use crate::text::{extension, lines, parse_file};
use crate::{Error, Result};

/// Distinct symbols and their ids. It may be larger than an alphabet, and is never empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vocabulary {
    /// Each symbol with its id, in the order of the ids.
    pub entries: Vec<(String, u32)>,
    /// Whether the file states the ids. Otherwise they are places in its list, counted from 0.
    pub states_ids: bool,
}

/// Reads a JSON map from symbol to id, a JSON list, a `tokenizer.json`, or one symbol a line.
pub fn read_vocabulary(path: &Path) -> Result<Vocabulary> {
    parse_file(path, |text| match extension(path) == "json" {
        true => Vocabulary::from_json(text),
        false => Vocabulary::parse(text),
    })
}

impl Vocabulary {
    /// Parses the text of any form that [`read_vocabulary`] reads.
    pub fn parse(text: &str) -> Result<Self> {
        // A list of lines may well start with `[PAD]` or `{`, but not with a quote after that.
        let after_bracket = text.trim_start().strip_prefix(['{', '[']).map(str::trim_start);
        match after_bracket.is_some_and(|rest| rest.starts_with('"') && !rest.starts_with("\"\n")) {
            true => Self::from_json(text),
            false => Self::from_lines(text),
        }
    }

    fn from_json(text: &str) -> Result<Self> {
        let invalid = |error| Error::new(format!("{error}; write a JSON map such as {{\"a\": 1, \"b\": 2}}"));
        let pairs = match serde_json::from_str(text).map_err(invalid)? {
            Json::List(symbols) => return Self::new(symbols.into_iter().zip(0..).collect(), false),
            Json::Map(pairs) => pairs,
        };
        let model = pairs.iter().find(|(key, _)| key == "model");
        let entries: Result<_> = match model.and_then(|(_, model)| model.get("vocab")?.as_object()) {
            Some(inner) => inner.iter().map(|(symbol, id)| entry(symbol, id)).collect(),
            None => pairs.iter().map(|(symbol, id)| entry(symbol, id)).collect(),
        };
        Self::new(entries?, true)
    }

    fn from_lines(text: &str) -> Result<Self> {
        // One space may be a symbol; more are a blank line.
        let is_blank = |line: &str| line.trim().is_empty() && line.chars().count() != 1;
        let mut text = text;
        while let Some((before, _)) = text.rsplit_once('\n').filter(|(_, last)| is_blank(last)) {
            text = before;
        }
        if let Some((line, _)) = lines(text).find(|(_, symbol)| is_blank(symbol)) {
            let message =
                "an empty line may or may not take an id; delete it, or write a symbol such as <pad>";
            return Err(Error::new(message).at(line));
        }
        if let Some(entries) = lines(text).map(|(_, line)| numbered(line)).collect::<Option<Vec<_>>>() {
            return Self::from_symbol_table(entries);
        }
        let symbols = lines(text).map(|(_, line)| if line.trim().is_empty() { line } else { line.trim() });
        Self::new(symbols.map(str::to_owned).zip(0..).collect(), false)
    }

    /// Other tools put a count or a score beside a symbol, so only consecutive numbers pass for ids.
    fn from_symbol_table(mut entries: Vec<(&str, f64)>) -> Result<Self> {
        entries.sort_by(|a, b| a.1.total_cmp(&b.1));
        let is_id = |number: f64| number == f64::from(number as u32);
        if !entries.iter().all(|entry| is_id(entry.1))
            || entries.windows(2).any(|two| two[1].1 != two[0].1 + 1.0)
        {
            return Err(Error::new(
                "the numbers beside the symbols are not consecutive, so they may not be ids; \
                 write a JSON map from symbol to id, or the symbols alone",
            ));
        }
        Self::new(entries.into_iter().map(|(symbol, id)| (symbol.to_owned(), id as u32)).collect(), true)
    }

    fn new(mut entries: Vec<(String, u32)>, states_ids: bool) -> Result<Self> {
        // Keras gives padding the empty name.
        entries.retain(|(symbol, _)| !symbol.is_empty());
        let mut seen = HashSet::new();
        if let Some((symbol, _)) = entries.iter().find(|(symbol, _)| !seen.insert(symbol)) {
            return Err(Error::new(format!("the symbol {} stands twice; keep one", quoted(symbol))));
        }
        drop(seen);
        if entries.is_empty() {
            return Err(Error::new("the vocabulary is empty; name at least one symbol"));
        }
        entries.sort_by_key(|&(_, id)| id);
        Ok(Self { entries, states_ids })
    }
}

fn numbered(line: &str) -> Option<(&str, f64)> {
    let (symbol, number) = line.trim().rsplit_once([' ', '\t', ','])?;
    Some((symbol.trim_end(), number.parse().ok()?))
}

fn entry(symbol: &str, id: &Value) -> Result<(String, u32)> {
    match id.as_f64().filter(|&id| id == f64::from(id as u32)) {
        Some(id) => Ok((symbol.to_owned(), id as u32)),
        None => Err(Error::new(format!(
            "the symbol {} has the id {}; map each symbol to a whole number from 0",
            quoted(symbol),
            id.to_string().chars().take(40).collect::<String>()
        ))),
    }
}

/// A list of symbols, or a map with its order and its repeated keys.
enum Json {
    List(Vec<String>),
    Map(Vec<(String, Value)>),
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(JsonVisitor)
    }
}

struct JsonVisitor;

impl<'de> Visitor<'de> for JsonVisitor {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map from symbol to id, or a list of symbols")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> std::result::Result<Json, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose())
            .collect::<std::result::Result<_, _>>()
            .map(Json::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> std::result::Result<Json, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose())
            .collect::<std::result::Result<_, _>>()
            .map(Json::Map)
    }
}
