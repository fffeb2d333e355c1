//! Text to preprocessing tokens. Any text has tokens: what is wrong with one is for the parser to say, because
//! the preprocessor may yet skip it.

use crate::Span;
use crate::syntax::Name;

#[derive(Clone, Debug)]
pub(crate) struct Token {
    pub(crate) kind: TokenKind,
    pub(crate) text: Name,
    pub(crate) span: Span,
    pub(crate) starts_line: bool,
    pub(crate) follows_space: bool,
    /// False once it has been met within the expansion of the macro that it names.
    pub(crate) expands: bool,
}

impl Token {
    pub(crate) fn new(kind: TokenKind, text: Name, span: Span) -> Self {
        Self { kind, text, span, starts_line: false, follows_space: false, expands: true }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Word,
    Number,
    String,
    /// Punctuation, or a character that has no use in HLSL.
    Symbol,
    UnclosedComment,
    End,
}

pub(crate) struct Lexer<'a> {
    text: &'a str,
    position: usize,
    base: u32,
    /// A backslash at the end of a line continues a comment, and is a space between tokens.
    splices: bool,
}

/// The size of a shader, whatever its layout and comments.
pub fn count_tokens(text: &str) -> usize {
    Lexer::new(text, 0).count()
}

impl<'a> Lexer<'a> {
    /// `base` is the address of the first byte of `text`.
    pub(crate) fn new(text: &'a str, base: u32) -> Self {
        Self { text, position: 0, base, splices: true }
    }

    /// For a text whose lines are already spliced.
    pub(crate) fn joined(text: &'a str) -> Self {
        Self { splices: false, ..Self::new(text, 0) }
    }

    /// Skips white space and comments, and says whether a line ended.
    fn skip_space(&mut self) -> bool {
        let mut line_ended = false;
        loop {
            let rest = &self.text[self.position..];
            self.position += match rest.as_bytes() {
                [b'\n', ..] => {
                    line_ended = true;
                    1
                }
                [b' ' | b'\t' | b'\r' | 0x0b | 0x0c, ..] => 1,
                [b'\\', b'\n', ..] if self.splices => 2,
                [b'\\', b'\r', b'\n', ..] if self.splices => 3,
                // A byte-order mark.
                [0xef, 0xbb, 0xbf, ..] => 3,
                [b'/', b'/', ..] => line_comment_length(rest, self.splices),
                [b'/', b'*', ..] => match rest[2..].find("*/") {
                    Some(length) => length + 4,
                    None => return line_ended,
                },
                _ => return line_ended,
            };
        }
    }
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        let previous_end = self.position;
        let starts_line = self.skip_space() || previous_end == 0;
        let start = self.position;
        let (kind, length) = first_token(&self.text[start..])?;
        self.position += length;
        Some(Token {
            kind,
            text: self.text[start..self.position].into(),
            span: Span::new(self.base + start as u32, self.base + self.position as u32),
            starts_line,
            follows_space: start > previous_end,
            expands: true,
        })
    }
}

fn first_token(text: &str) -> Option<(TokenKind, usize)> {
    let bytes = text.as_bytes();
    Some(match bytes {
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (TokenKind::Word, word_length(bytes)),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (TokenKind::Number, number_length(bytes)),
        [b'"', ..] => (TokenKind::String, string_length(bytes)),
        [b'/', b'*', ..] => (TokenKind::UnclosedComment, bytes.len()),
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] | [b'.', b'.', b'.', ..] => (TokenKind::Symbol, 3),
        [b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'<' | b'>' | b'=' | b'!', b'=', ..] => {
            (TokenKind::Symbol, 2)
        }
        [first @ (b'+' | b'-' | b'&' | b'|' | b'<' | b'>' | b':' | b'#'), second, ..] if first == second => {
            (TokenKind::Symbol, 2)
        }
        _ => (TokenKind::Symbol, text.chars().next()?.len_utf8()),
    })
}

fn line_comment_length(text: &str, splices: bool) -> usize {
    let is_spliced = |end: usize| splices && (text[..end].ends_with('\\') || text[..end].ends_with("\\\r"));
    text.match_indices('\n').map(|(end, _)| end).find(|&end| !is_spliced(end)).unwrap_or(text.len())
}

fn word_length(bytes: &[u8]) -> usize {
    bytes.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count()
}

/// Unlike in C, a number stops before a swizzle: `1.xx` and `1.0.xx` are three tokens each.
fn number_length(bytes: &[u8]) -> usize {
    let digits_end =
        |from: usize| from + bytes[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut end = digits_end(0);
    if bytes.get(end) == Some(&b'.') && !bytes.get(end + 1).is_some_and(|next| b"xyzwrgba".contains(next)) {
        end = digits_end(end + 1);
    }
    if let [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = bytes[end..] {
        end += 2;
    }
    end + word_length(&bytes[end..])
}

/// A string that is not closed runs to the end of its line.
fn string_length(bytes: &[u8]) -> usize {
    let mut end = 1;
    loop {
        match bytes[end..] {
            [] | [b'\n', ..] => return end,
            [b'"', ..] => return end + 1,
            [b'\\', _, ..] => end += 2,
            _ => end += 1,
        }
    }
}
