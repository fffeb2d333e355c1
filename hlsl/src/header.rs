//! The comment lines that say how to run a case, told from prose and from attempts at them that would be ignored.

use std::ops::Range;

use crate::lexer::Lexer;
use crate::{Dialect, Given, Number};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Key {
    Inputs,
    Dialect,
    Contents,
    Fill,
    Groups,
    Wave,
}

/// A comment that gives a key its value, or is meant to.
pub(crate) struct Setting<'a> {
    pub(crate) key: Key,
    pub(crate) value: &'a str,
    /// From the key to the end of the value.
    pub(crate) words: &'a str,
    pub(crate) line: &'a str,
    /// It is a whole line `// key: value`, in any letter case.
    pub(crate) is_well_formed: bool,
    pub(crate) follows_code: bool,
}

impl Key {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Inputs => "inputs",
            Self::Dialect => "dialect",
            Self::Contents => "contents",
            Self::Fill => "fill",
            Self::Groups => "groups",
            Self::Wave => "wave",
        }
    }

    /// Prose such as `// Inputs: the normal` is no setting.
    fn could_have(self, value: &str) -> bool {
        let is_number = |word: &str| {
            word.trim_start_matches(['-', '{', '[', '(']).starts_with(|first: char| first.is_ascii_digit())
        };
        match self {
            Self::Inputs => !value.is_empty() && value.split_whitespace().all(is_number),
            Self::Dialect => Dialect::ALL.iter().any(|dialect| is_near(value, dialect.name())),
            // A name, and then options or numbers.
            Self::Contents => {
                let (name, rest) =
                    value.split_at(value.find([' ', '\t', '(', '=', ':']).unwrap_or(value.len()));
                let has_options =
                    rest.trim_start().strip_prefix('(').is_some_and(|it| it.contains(char::is_numeric));
                let mut words =
                    rest.split([' ', '\t', '=', ':', ',']).filter(|word| !word.is_empty()).peekable();
                let has_values =
                    words.peek().map_or(rest.contains('='), |first| first.parse::<Number>().is_ok());
                name.starts_with(|first: char| first.is_alphabetic() || matches!(first, '_' | '$'))
                    && (has_values
                        && (rest.contains('=') || words.all(|word| word.parse::<Number>().is_ok()))
                        || has_options
                        || rest.contains('(') && value.parse::<Given>().is_ok())
            }
            Self::Wave => value.parse::<u32>().is_ok(),
            Self::Fill | Self::Groups => {
                !value.is_empty()
                    && value.chars().all(|it| it.is_ascii_digit() || " \t,x-".contains(it))
                    && value.contains(char::is_numeric)
            }
        }
    }
}

/// As in `// Input: 2D` or `// Input: 0..1`.
fn has_units(value: &str) -> bool {
    let is_plain = |word: &str| {
        word.starts_with("0x") || word.starts_with("0X") || word.trim_end_matches(',').parse::<f64>().is_ok()
    };
    value.starts_with(|first: char| first.is_ascii_digit()) && !value.split_whitespace().all(is_plain)
}

fn is_near(word: &str, wanted: &str) -> bool {
    word.len() <= wanted.len() + 2 && strsim::osa_distance(&word.to_lowercase(), wanted) <= wanted.len() / 3
}

/// Where the first line starts that is neither a comment nor a directive.
pub(crate) fn code_start(text: &str) -> usize {
    let first = Lexer::new(text, 0).find(|token| token.starts_line && token.text != "#");
    first.map_or(text.len(), |token| token.span.start as usize)
}

pub(crate) fn settings(text: &str) -> impl Iterator<Item = Setting<'_>> {
    let code = code_start(text);
    // The line on which the code starts is after it, even if it is indented.
    text.split_inclusive('\n').filter_map(move |line| setting(line, range_of(line, text).end > code))
}

fn setting(line: &str, follows_code: bool) -> Option<Setting<'_>> {
    let comment = match line.split_once("//").or_else(|| line.split_once("/*")) {
        Some((_, comment)) => comment,
        None if follows_code => return None,
        // It may lie inside a block comment.
        None => line,
    };
    let words =
        comment.trim_start_matches(|mark: char| !mark.is_alphanumeric()).trim_end().trim_end_matches("*/");
    let (name, rest) = words.split_at(words.find(|letter: char| !letter.is_alphabetic())?);
    let has_colon = rest.trim_start().starts_with(':');
    let value = rest.trim_start().trim_start_matches([':', '=', ';']).trim();
    // A remark may follow.
    let bare =
        [" (", "//"].iter().fold(value, |bare, mark| bare.split(mark).next().unwrap_or(bare)).trim_end();
    let before = line[..range_of(words, line).start].trim_start_matches('\u{feff}');
    [Key::Inputs, Key::Dialect, Key::Contents, Key::Fill, Key::Groups, Key::Wave].into_iter().find_map(
        |key| {
            let is_spelt_right = has_colon && name.eq_ignore_ascii_case(key.name());
            let is_well_formed = is_spelt_right && before.trim() == "//";
            // Older cases may have these words in prose, so only their value makes them settings.
            if matches!(key, Key::Contents | Key::Fill | Key::Groups | Key::Wave) {
                let value = value.split("//").next().unwrap_or(value).trim_end();
                let is_exact = is_well_formed
                    && name == key.name()
                    && (key != Key::Contents || value.parse::<Given>().is_ok());
                // `// wave 1` is more likely to number a pass or a wave.
                let is_near_miss = is_near(name, key.name()) && (has_colon || key != Key::Wave);
                let is_named = if follows_code { is_exact } else { is_spelt_right || is_near_miss };
                let is_meant = is_named && key.could_have(value);
                return is_meant.then_some(Setting { key, value, words, line, is_well_formed, follows_code });
            }
            let is_exact = is_well_formed && name == key.name() && !follows_code;
            // Among code, `// input 0` is more likely to describe it.
            let is_near_miss = || !follows_code && is_near(name, key.name()) && !has_units(bare);
            let is_meant = (is_spelt_right || is_near_miss()) && key.could_have(bare);
            (is_exact || is_meant).then_some(Setting {
                key,
                value,
                words,
                line,
                is_well_formed,
                follows_code,
            })
        },
    )
}

/// Where `part`, a slice of `text`, lies in it.
pub(crate) fn range_of(part: &str, text: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}
