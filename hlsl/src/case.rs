//! A case: one shader, and the comment lines at its top that say how to run it.

use std::fmt;

use crate::error::{Result, invalid};
use crate::lexer::Lexer;
use crate::syntax::Unit;
use crate::{Dialect, Error, Sources, Span};

#[derive(Clone, Debug, Default)]
pub struct Case {
    /// The words of constant buffer 0, one set for each `// inputs:` line.
    pub inputs: Vec<Vec<u32>>,
    /// From the `// dialect:` line.
    pub dialect: Option<Dialect>,
    pub unit: Unit,
}

impl Case {
    /// Adds the files that the shader includes to `sources`.
    pub fn parse(sources: &mut Sources) -> std::result::Result<Self, Error> {
        let mut case = Self { unit: crate::parse(sources)?, ..Self::default() };
        let text = sources.text();
        for line in header(text).lines() {
            let comment = line.trim_start_matches('\u{feff}').trim_start().strip_prefix("//");
            let Some((key, value)) = comment.and_then(|comment| comment.split_once(':')) else { continue };
            match key.trim() {
                "inputs" => {
                    let words = value.split_whitespace().map(|word| input_word(word, span_of(word, text)));
                    case.inputs.push(words.collect::<Result<_>>()?);
                }
                "dialect" if case.dialect.is_some() => {
                    return invalid("the dialect is given twice", span_of(line, text));
                }
                "dialect" => {
                    let name = value.trim();
                    case.dialect = Some(name.parse().or_else(|why| invalid(why, span_of(name, text)))?);
                }
                _ => {}
            }
        }
        Ok(case)
    }
}

/// The text before the first token that is not part of a directive.
fn header(text: &str) -> &str {
    let first = Lexer::new(text, 0).find(|token| token.starts_line && token.text != "#");
    &text[..first.map_or(text.len(), |token| token.span.start as usize)]
}

/// Where `part`, a slice of `text`, lies in it.
fn span_of(part: &str, text: &str) -> Span {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    Span { start: start as u32, end: (start + part.len()) as u32 }
}

fn input_word(word: &str, span: Span) -> Result<u32> {
    let value = match word.strip_prefix("0x").or_else(|| word.strip_prefix("0X")) {
        Some(digits) => u32::from_str_radix(digits, 16),
        None => word.parse().or_else(|_| word.parse().map(i32::cast_unsigned)),
    };
    value.or_else(|_| invalid(format!("`{word}` is not a 32-bit word, such as 7, -1 or 0x3f800000"), span))
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for set in &self.inputs {
            f.write_str("// inputs:")?;
            for word in set {
                if *word > 0xffff { write!(f, " {word:#x}")? } else { write!(f, " {word}")? }
            }
            f.write_str("\n")?;
        }
        if let Some(dialect) = self.dialect {
            writeln!(f, "// dialect: {dialect}")?;
        }
        self.unit.fmt(f)
    }
}
