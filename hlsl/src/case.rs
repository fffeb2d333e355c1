//! A case: one shader, and the comment lines at its top that say how to run it.

use std::fmt;

use crate::error::{Result, invalid};
use crate::header::{Key, Setting, range_of, settings};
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
        Self::parse_as(sources, |own| own.unwrap_or(Dialect::Fxc))
    }

    /// Preprocesses in the dialect that `choose` gives, knowing the case's own.
    pub fn parse_as(
        sources: &mut Sources,
        choose: impl FnOnce(Option<Dialect>) -> Dialect,
    ) -> std::result::Result<Self, Error> {
        let header = Self::from_header(sources.text())?;
        Ok(Self { unit: crate::parse_as(sources, choose(header.dialect))?, ..header })
    }

    fn from_header(text: &str) -> Result<Self> {
        let span_of = |part| {
            let range = range_of(part, text);
            Span { start: range.start as u32, end: range.end as u32 }
        };
        let mut case = Self::default();
        for Setting { key, value, words, is_well_formed, follows_code, .. } in settings(text) {
            let (name, span) = (key.name(), span_of(words));
            match key {
                _ if follows_code => return invalid(format!("`// {name}:` must come before the code"), span),
                _ if !is_well_formed => {
                    return invalid(
                        format!("this would be ignored; write `// {name}: {value}` on a line of its own"),
                        span,
                    );
                }
                Key::Inputs => {
                    let words = value.split_whitespace().map(|word| input_word(word, span_of(word)));
                    case.inputs.push(words.collect::<Result<_>>()?);
                }
                Key::Dialect if case.dialect.is_some() => return invalid("the dialect is given twice", span),
                Key::Dialect => {
                    case.dialect = Some(value.parse().or_else(|why| invalid(why, span_of(value)))?)
                }
            }
        }
        Ok(case)
    }

    /// One text that means what `sources` do: their own, unless that would change `__LINE__`. vkd3d ignores `#line`.
    pub fn as_one_text(&self, sources: &Sources) -> String {
        if sources.has_includes() && sources.counts_lines() { self.to_string() } else { sources.flattened() }
    }

    /// One file with this case's header and the text of `sources` as it was written, macros and comments too.
    pub fn with_text_of(&self, sources: &Sources) -> String {
        let mut case =
            Self { inputs: self.inputs.clone(), dialect: self.dialect, ..Self::default() }.to_string();
        let (text, mut done) = (sources.flattened(), 0);
        for setting in settings(&text) {
            let old = range_of(if setting.is_well_formed { setting.line } else { setting.words }, &text);
            case += &text[done..old.start];
            done = old.end;
        }
        case + &text[done..]
    }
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
