//! A file as sections of numbered lines.

use anyhow::{Context, Result, bail};

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub(super) number: usize,
    pub(super) text: &'a str,
}

pub(super) struct Section<'a> {
    /// Without its brackets.
    pub(super) header: Line<'a>,
    /// Neither empty nor comments.
    pub(super) lines: Vec<Line<'a>>,
}

impl Line<'_> {
    /// The context of an error in this line of the file `name`.
    pub(super) fn place(self, name: &str) -> String {
        let quoted: String = self.text.trim().chars().take(200).collect();
        format!("{name}:{}: in `{}`", self.number, quoted.escape_debug())
    }
}

pub(super) fn sections<'a>(name: &str, text: &'a str) -> Result<Vec<Section<'a>>> {
    let mut sections: Vec<Section<'a>> = Vec::new();
    for (text, number) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
        let line = Line { number, text };
        if text.trim_end().contains('\r') {
            bail!("{name}:{number}: lines must end in LF or CRLF, not in CR alone");
        }
        if let Some(rest) = text.strip_prefix('[') {
            let (text, _) =
                rest.split_once(']').with_context(|| format!("{}: expected `]`", line.place(name)))?;
            sections.push(Section { header: Line { number, text }, lines: Vec::new() });
        } else if !text.starts_with('%') && !text.trim().is_empty() {
            match sections.last_mut() {
                Some(section) => section.lines.push(line),
                None => bail!("{}: expected a section such as `[pixel shader]`", line.place(name)),
            }
        }
    }
    Ok(sections)
}
