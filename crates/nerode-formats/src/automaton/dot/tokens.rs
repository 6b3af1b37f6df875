//! The tokens of the DOT language.

use std::borrow::Cow;

use crate::error::quoted;
use crate::{Error, Result};

/// A name, a number, a quoted string or an HTML string, as it stands in the file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Id<'t>(pub &'t str);

impl<'t> Id<'t> {
    /// The text without its quotes or tags. Escapes other than `\"` are left for labels to read.
    pub fn text(self) -> Cow<'t, str> {
        let inner = self.0.get(1..self.0.len().saturating_sub(1)).unwrap_or_default();
        match self.0.as_bytes().first() {
            Some(b'"') if inner.contains(['"', '\\']) => unquoted(self.0).into(),
            Some(b'"') => inner.into(),
            Some(b'<') => without_tags(inner).into(),
            _ => self.0.into(),
        }
    }

    pub fn is_keyword(self, keyword: &str) -> bool {
        self.0.eq_ignore_ascii_case(keyword)
    }
}

fn unquoted(strings: &str) -> String {
    let (mut text, mut inside, mut characters) = (String::new(), false, strings.chars());
    while let Some(character) = characters.next() {
        match character {
            '"' => inside = !inside,
            '\\' => match characters.next() {
                Some('"') => text.push('"'),
                Some('\n') | None => {}
                Some(escaped) => text.extend(['\\', escaped]),
            },
            _ if inside => text.push(character),
            _ => {}
        }
    }
    text
}

fn without_tags(html: &str) -> String {
    let mut pieces = html.split('<');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for (tag, after) in pieces.filter_map(|piece| piece.split_once('>')) {
        if tag.get(..2).is_some_and(|name| name.eq_ignore_ascii_case("br")) {
            text.push('\n');
        }
        text.push_str(after);
    }
    text
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'t> {
    Id(Id<'t>),
    Arrow,
    Mark(u8),
    End,
}

/// The tokens of a text, with one in view.
pub(super) struct Tokens<'t> {
    text: &'t str,
    rest: &'t str,
    pub current: Token<'t>,
    /// Where the current token starts.
    pub offset: usize,
}

impl<'t> Tokens<'t> {
    pub fn new(text: &'t str) -> Result<Self> {
        let mut tokens = Self { text, rest: text, current: Token::End, offset: 0 };
        tokens.advance()?;
        Ok(tokens)
    }

    pub fn advance(&mut self) -> Result<()> {
        self.skip_blanks();
        self.offset = self.text.len() - self.rest.len();
        let bytes = self.rest.as_bytes();
        let id = |length: usize| (Token::Id(Id(&self.rest[..length])), length);
        let (token, length) = match bytes {
            [] => (Token::End, 0),
            [b'-', b'>', ..] => (Token::Arrow, 2),
            [b'-', b'-', ..] => return Err(self.error("an automaton's edges have a direction; write ->")),
            [b'"', ..] => id(strings_length(self.rest).ok_or_else(|| self.error("a quote is never closed"))?),
            [b'<', ..] => id(html_length(bytes).ok_or_else(|| self.error("a < is never closed"))?),
            [first, rest @ ..] if is_name_byte(*first) || *first == b'-' => {
                id(1 + rest.iter().take_while(|&&byte| is_name_byte(byte)).count())
            }
            [mark, ..] => (Token::Mark(*mark), 1),
        };
        (self.current, self.rest) = (token, &self.rest[length..]);
        Ok(())
    }

    /// Takes the current token if it is `token`.
    pub fn take(&mut self, token: Token<'_>) -> Result<bool> {
        let found = self.current == token;
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    pub fn take_keyword(&mut self, keyword: &str) -> Result<bool> {
        match self.current {
            Token::Id(id) if id.is_keyword(keyword) => self.take(self.current),
            _ => Ok(false),
        }
    }

    pub fn expect_mark(&mut self, mark: u8) -> Result<()> {
        match self.take(Token::Mark(mark))? {
            true => Ok(()),
            false => Err(self.unexpected(&char::from(mark).to_string())),
        }
    }

    pub fn expect_id(&mut self) -> Result<Id<'t>> {
        let Token::Id(id) = self.current else { return Err(self.unexpected("a name or a quoted string")) };
        self.advance()?;
        Ok(id)
    }

    pub fn unexpected(&self, expected: &str) -> Error {
        let found = match self.current {
            Token::End => "the file ends".to_owned(),
            _ => format!("{} stands", quoted(&self.text[self.offset..self.text.len() - self.rest.len()])),
        };
        self.error(&format!("{found} where DOT needs {expected}"))
    }

    pub fn error(&self, message: &str) -> Error {
        Error::new(message).at(crate::text::line_at(self.text, self.offset))
    }

    fn skip_blanks(&mut self) {
        loop {
            self.rest = self.rest.trim_start();
            let (start, end) = match self.rest.as_bytes() {
                [b'/', b'*', ..] => (2, "*/"),
                [b'/', b'/', ..] | [b'#', ..] => (1, "\n"),
                _ => return,
            };
            self.rest = self.rest[start..].split_once(end).map_or("", |(_, after)| after);
        }
    }
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | 0x80..)
}

/// The length of a quoted string, and of those that `+` joins to it.
fn strings_length(text: &str) -> Option<usize> {
    let (bytes, mut end) = (text.as_bytes(), 1);
    loop {
        end += memchr::memchr2(b'"', b'\\', bytes.get(end..)?)? + 1;
        if bytes[end - 1] == b'\\' {
            end += 1;
            continue;
        }
        match text[end..].trim_start().strip_prefix('+').and_then(|more| more.trim_start().strip_prefix('"'))
        {
            Some(more) => end = text.len() - more.len(),
            None => return Some(end),
        }
    }
}

fn html_length(bytes: &[u8]) -> Option<usize> {
    let mut depth = 0_isize;
    let closes = |&byte: &u8| {
        depth += isize::from(byte == b'<') - isize::from(byte == b'>');
        depth == 0
    };
    Some(bytes.iter().position(closes)? + 1)
}
