//! `marks.txt`: what a user has decided about findings. A campaign only reads it.
//!
//! A mark names an example, and an example keeps its name, so the mark holds in whichever finding that ends up.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, bail};
use hlslsmith_check::read_sources;

pub(crate) const MARKS: &str = "marks.txt";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    /// With its link.
    Reported(String),
    /// With the reason, which may be empty.
    NotABug(String),
    /// With the other finding's name.
    SameAs(String),
}

#[derive(Debug, PartialEq)]
pub(crate) struct Line {
    pub(crate) number: usize,
    pub(crate) name: String,
    pub(crate) mark: Mark,
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (word, rest) = match self {
            Self::Reported(link) => ("reported", link),
            Self::NotABug(reason) => ("not-a-bug", reason),
            Self::SameAs(name) => ("same-as", name),
        };
        f.write_str(format!("{word} {rest}").trim_end())
    }
}

/// Those of the campaign in `dir`, which need not have any.
pub(crate) fn read(dir: &Path) -> Result<Vec<Line>> {
    let path = dir.join(MARKS);
    if !path.exists() {
        return Ok(Vec::new());
    }
    // Editors save a shader and this file in the same encodings.
    parse(read_sources(&path)?.text(), &path)
}

fn parse(text: &str, path: &Path) -> Result<Vec<Line>> {
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..);
    let stated = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
    let parse =
        |(line, number)| parse_line(line, number).with_context(|| format!("{}:{number}", path.display()));
    stated.map(parse).collect()
}

fn parse_line(line: &str, number: usize) -> Result<Line> {
    let (name, rest) = first_word(line);
    let (word, rest) = first_word(rest);
    let (value, more) = first_word(rest);
    let mark = match word.to_ascii_lowercase().as_str() {
        "not-a-bug" => Mark::NotABug(rest.into()),
        "reported" | "same-as" if !more.is_empty() && !more.starts_with('#') => {
            bail!("`{word}` takes one word; put a `#` before `{more}`")
        }
        "reported" if value.is_empty() => bail!("`reported` needs a link after it"),
        "same-as" if value.is_empty() => bail!("`same-as` needs the name of a finding after it"),
        "reported" => Mark::Reported(value.into()),
        "same-as" => Mark::SameAs(last_part(value).into()),
        _ => bail!("expected the name of a finding, and then `reported LINK`, `not-a-bug` or `same-as NAME`"),
    };
    Ok(Line { number, name: last_part(name).into(), mark })
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// A user may paste a finding's path.
fn last_part(path: &str) -> &str {
    path.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_are_read_as_people_write_them() {
        let text = "\u{feff}# May\r\n\r\nout/findings/a/\tReported https://x/1#c # twice\r\n b  same-as findings\\a\nc not-a-bug our table";
        let marks: Vec<String> = parse(text, MARKS.as_ref())
            .unwrap()
            .iter()
            .map(|it| format!("{} {} {}", it.number, it.name, it.mark))
            .collect();
        assert_eq!(marks, ["3 a reported https://x/1#c", "4 b same-as a", "5 c not-a-bug our table"]);
    }

    #[test]
    fn a_mistake_is_told_with_its_line() {
        for line in ["a", "a fixed", "a reported", "a same-as", "a same-as b c"] {
            let error = parse(&format!("b not-a-bug\n{line}"), MARKS.as_ref()).unwrap_err();
            assert_eq!(error.to_string(), "marks.txt:2");
        }
    }
}
