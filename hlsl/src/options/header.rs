//! The options as comment lines at the top of a case.
//!
//! These keys are everyday words. So a line counts only if it is spelt exactly and its value could be nothing else.

use std::fmt;
use std::path::{self, Path};

use super::{CompileOptions, EntryPoint, Flag, is_flag, is_name};
use crate::error::Result;
use crate::header::{code_start, range_of};
use crate::lexer::Lexer;
use crate::{Error, ErrorKind, ProfileError, Span};

enum Line<'a> {
    Flag(Flag),
    Include(&'a str),
    Flags(Vec<String>),
    Unsupported(ProfileError),
}

/// Each line that states an option, with what it says.
fn lines(text: &str) -> impl Iterator<Item = (&str, Line<'_>)> {
    let code = code_start(text);
    let header = text.split_inclusive('\n').take_while(move |line| range_of(line, text).end <= code);
    header.filter_map(move |line| Some((line, read(line, text)?)))
}

fn read<'a>(line: &'a str, text: &str) -> Option<Line<'a>> {
    let comment = line.trim_start_matches('\u{feff}').trim_start().strip_prefix("//")?;
    let (key, value) = comment.split_once(':')?;
    let value = value.trim();
    match key.trim() {
        "entry" => {
            let is_meant =
                is_name(value) && (has_function(text, value) || !has_function(text, EntryPoint::MAIN.name));
            is_meant.then(|| Line::Flag(Flag::Entry(value.into())))
        }
        "profile" => match value.parse() {
            Ok(profile) => Some(Line::Flag(Flag::Profile(profile))),
            Err(ProfileError::Unknown(_)) => None,
            Err(error) => Some(Line::Unsupported(error)),
        },
        "define" if value.contains('=') || !value.contains(char::is_lowercase) => {
            value.parse().ok().map(Flag::Define).map(Line::Flag)
        }
        "include" if !value.is_empty() => Some(Line::Include(value)),
        "flags" => {
            shlex::split(value).filter(|words| words.first().is_some_and(|it| is_flag(it))).map(Line::Flags)
        }
        _ => None,
    }
}

fn has_function(text: &str, name: &str) -> bool {
    let mut follows_name = false;
    Lexer::new(text, 0)
        .any(|token| std::mem::replace(&mut follows_name, token.text == name) && token.text == "(")
}

impl CompileOptions {
    /// Folders are found from `beside`, the case's own file.
    pub(crate) fn from_header(text: &str, beside: &Path) -> Result<Self> {
        let (mut flagged, mut keyed) = (Self::default(), Self::default());
        for (line, said) in lines(text) {
            let range = range_of(line.trim(), text);
            let span = Span::new(range.start as u32, range.end as u32);
            let refuse = |why: &dyn fmt::Display| Error::new(ErrorKind::Unsupported, why.to_string(), span);
            match said {
                Line::Flag(flag) => keyed.set(flag),
                Line::Include(folder) => {
                    let folder = path::absolute(beside.with_file_name("").join(folder));
                    folder.into_iter().filter(|it| it.is_dir()).for_each(|it| keyed.set(Flag::Include(it)));
                }
                Line::Flags(words) => {
                    flagged = flagged.then(&Self::from_flags(words).map_err(|why| refuse(&why))?)
                }
                Line::Unsupported(why) => return Err(refuse(&why)),
            }
        }
        Ok(flagged.then(&keyed))
    }

    pub(crate) fn strip_header(text: &str) -> String {
        let (mut rest, mut done) = (String::new(), 0);
        for (line, _) in lines(text) {
            let range = range_of(line, text);
            rest += &text[done..range.start];
            done = range.end;
        }
        rest + &text[done..]
    }
}

/// The lines of a header.
impl fmt::Display for CompileOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let typed = Self::meant_by(&self.flags).unwrap_or_default().meaning();
        let mut flags = self.flags.clone();
        for flag in self.meaning().into_iter().filter(|flag| !typed.contains(flag)) {
            match flag {
                Flag::Entry(name) if name == EntryPoint::MAIN.name && !typed.iter().any(is_entry) => {}
                Flag::Entry(name) => writeln!(f, "// entry: {name}")?,
                Flag::Profile(profile) => writeln!(f, "// profile: {profile}")?,
                Flag::Define(define) => writeln!(f, "// define: {define}")?,
                Flag::Include(folder) => writeln!(f, "// include: {}", folder.display())?,
                flag => flags.extend(flag.words()),
            }
        }
        if flags.is_empty() {
            return Ok(());
        }
        let quoter = shlex::Quoter::new().allow_nul(true);
        writeln!(f, "// flags: {}", quoter.join(flags.iter().map(String::as_str)).map_err(|_| fmt::Error)?)
    }
}

fn is_entry(flag: &Flag) -> bool {
    matches!(flag, Flag::Entry(_))
}
