//! What the labels of edges and nodes say.

use nerode_core::Alphabet;

const EPSILONS: [&str; 8] = ["ε", "ɛ", "ϵ", "λ", "eps", "epsilon", "<eps>", "<epsilon>"];

/// The symbols of an edge's label, `None` for the empty word: a list with commas or line breaks, in which
/// `a-z` is a range. A name in `known` is never taken apart.
pub(super) fn symbols(label: &str, known: Option<&Alphabet>) -> Vec<Option<String>> {
    let is_known = |name: &str| known.is_some_and(|alphabet| alphabet.find(name).is_some());
    let whole = verbatim(label);
    if is_known(&whole) || (!label.is_empty() && label.trim_matches(' ').is_empty()) {
        return vec![Some(whole)];
    }
    let mut symbols = Vec::new();
    for item in unescaped(label).lines().flat_map(items) {
        let name = html_escape::decode_html_entities(item);
        match range(&name) {
            _ if is_known(&name) => symbols.push(Some(name.into_owned())),
            _ if EPSILONS.contains(&&*name) => symbols.push(None),
            Some(range) => symbols.extend(range.map(|character| Some(character.to_string()))),
            None => symbols.push(Some(name.into_owned())),
        }
    }
    symbols
}

/// The whole label as one name.
pub(super) fn verbatim(label: &str) -> String {
    html_escape::decode_html_entities(&unescaped(label)).into_owned()
}

/// The label that Graphviz shows as `name`, and that [`verbatim`] reads back. Its quotes are not yet escaped.
pub(super) fn escaped(name: &str) -> String {
    let escape = |character: char| match character {
        '\\' => "\\\\".to_owned(),
        '&' if name.contains(';') || name.contains(char::is_control) => "&amp;".to_owned(),
        _ if character.is_control() => format!("\\u{{{:x}}}", u32::from(character)),
        _ => character.to_string(),
    };
    name.chars().map(escape).collect()
}

fn unescaped(label: &str) -> String {
    let (mut text, mut rest) = (String::new(), label);
    while let Some((before, after)) = rest.split_once('\\') {
        let (character, length) = match after.bytes().next() {
            Some(b'\\') => ('\\', 1),
            Some(b'n' | b'l' | b'r') => ('\n', 1),
            _ => code_point(after).unwrap_or(('\\', 0)),
        };
        text.push_str(before);
        text.push(character);
        rest = &after[length..];
    }
    text + rest
}

/// The character of an opening `u{1b}`, and the length of that.
fn code_point(text: &str) -> Option<(char, usize)> {
    let digits = text.strip_prefix("u{")?;
    let length = digits.bytes().take(7).position(|byte| byte == b'}')?;
    Some((char::from_u32(u32::from_str_radix(&digits[..length], 16).ok()?)?, length + 3))
}

/// Divides at commas, but not inside `send(a, b)`. A comma with no item before it is itself one.
fn items(line: &str) -> Vec<&str> {
    let last_close = line.rfind([')', ']']).unwrap_or(0);
    let (mut items, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (offset, character) in line.char_indices() {
        match character {
            '(' | '[' if offset < last_close && !line[offset + 1..].starts_with(',') => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            ',' if depth == 0 && !line[start..offset].trim_end().is_empty() => {
                items.push(line[start..offset].trim());
                start = offset + 1;
            }
            _ => {}
        }
    }
    items.extend(Some(line[start..].trim()).filter(|last| !last.is_empty()));
    items
}

fn range(item: &str) -> Option<std::ops::RangeInclusive<char>> {
    let item = item.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')).unwrap_or(item);
    let (first, last) = item.split_once(['-', '–']).or_else(|| item.split_once(".."))?;
    let (first, last): (char, char) = (first.parse().ok()?, last.parse().ok()?);
    (first < last && (first..=last).all(|between| between.is_ascii_alphanumeric())).then_some(first..=last)
}

/// Whether a node's label says that it accepts: an output of true below a line or beside a bar, or
/// FlexFringe's counts of the words that end there.
pub(super) fn accepts(label: &str) -> bool {
    let text = unescaped(label);
    if let Some((_, after)) = text.split_once("fin:") {
        let counts = after.lines().next().unwrap_or_default().split(',');
        let votes = counts.filter_map(|pair| {
            let (class, count) = pair.trim().split_once(':')?;
            Some(count.parse::<f64>().ok()? * if class == "1" { 1.0 } else { -1.0 })
        });
        return votes.sum::<f64>() > 0.0;
    }
    let output = text.rsplit_once("---\n").or_else(|| text.rsplit_once('|')).map(|(_, output)| output);
    matches!(output.map(|output| output.trim_matches([' ', '}'])), Some("True" | "true" | "1"))
}
