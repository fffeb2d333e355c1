//! The `.test` files of LLVM's offload-test-suite: named parts, which hold HLSL and a YAML [`Pipeline`], and then
//! directives for `lit` that say how to compile and run them.

mod condition;
mod pipeline;
mod rule;
mod value;

use anyhow::{Context, Result, ensure};

pub(crate) use condition::holds;
pub(crate) use pipeline::{Buffer, Kind, Pipeline, Resource};

pub(crate) struct Test<'a> {
    pub(crate) parts: Vec<Part<'a>>,
    /// Each command of the `RUN:` lines, with the number of its first line.
    pub(crate) commands: Vec<(usize, String)>,
    /// Conditions that must all hold.
    pub(crate) requires: Vec<&'a str>,
    /// Conditions of which none may hold.
    pub(crate) unsupported: Vec<&'a str>,
    /// If one holds, the test is known to fail.
    pub(crate) expected_failures: Vec<&'a str>,
}

/// A file within the test, as `split-file` finds it.
pub(crate) struct Part<'a> {
    pub(crate) name: &'a str,
    /// The number of its first line.
    pub(crate) start: usize,
    pub(crate) text: String,
}

/// The name in a line such as `//--- source.hlsl`.
fn part_name(line: &str) -> Option<&str> {
    let marks = if line.starts_with("//") { 2 } else { 1 };
    Some(line.get(marks..)?.strip_prefix("--- ")?.trim())
}

fn without_comment(line: &str) -> &str {
    if line.starts_with('#') { "" } else { line.split_once(" #").map_or(line, |(rest, _)| rest) }
}

/// What follows `keyword`, such as `RUN:`, anywhere in a line.
fn directive<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    line.split_once(keyword).map(|(_, rest)| rest.trim())
}

impl<'a> Test<'a> {
    pub(crate) fn is_like(text: &str) -> bool {
        text.lines()
            .any(|line| directive(line, "RUN:").is_some_and(|command| command.starts_with("split-file")))
    }

    pub(crate) fn parse(text: &'a str) -> Result<Self> {
        let (parts, commands, requires, unsupported, expected_failures) = Default::default();
        let mut test = Self { parts, commands, requires, unsupported, expected_failures };
        for (line, number) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
            match (part_name(line), test.parts.last_mut()) {
                (Some(name), _) => test.parts.push(Part { name, start: number + 1, text: String::new() }),
                (None, Some(part)) => part.text.extend([line, "\n"]),
                (None, None) => {}
            }
            if let Some(command) = directive(line, "RUN:") {
                match test.commands.last_mut().filter(|(_, last)| last.ends_with('\\')) {
                    Some((_, last)) => last.replace_range(last.len() - 1.., &format!(" {command}")),
                    None => test.commands.push((number, command.into())),
                }
            }
            let lists = [
                ("REQUIRES:", &mut test.requires),
                ("UNSUPPORTED:", &mut test.unsupported),
                ("XFAIL:", &mut test.expected_failures),
            ];
            for (keyword, list) in lists {
                let conditions = directive(line, keyword).into_iter().flat_map(|rest| rest.split(','));
                list.extend(conditions.map(str::trim).filter(|condition| !condition.is_empty()));
            }
        }
        ensure!(!test.commands.is_empty(), "it has no `RUN:` line");
        Ok(test)
    }

    /// The part that a command means by a path such as `%t/source.hlsl`.
    pub(crate) fn part(&self, path: &str) -> Option<&Part<'a>> {
        self.parts.iter().find(|part| path.strip_prefix("%t/") == Some(part.name))
    }
}

impl Part<'_> {
    pub(crate) fn pipeline(&self) -> Result<Pipeline> {
        // The empty lines make an error name its line in the whole file.
        let mut text = "\n".repeat(self.start - 1);
        // LLVM's reader lets a comma follow a comma.
        let mut last = ' ';
        for letter in self.text.lines().flat_map(|line| without_comment(line).chars().chain(['\n'])) {
            text.push(if (last, letter) == (',', ',') { ' ' } else { letter });
            last = if letter.is_whitespace() { last } else { letter };
        }
        yaml_serde::from_str(&text).map_err(anyhow::Error::msg).with_context(|| format!("in {}", self.name))
    }
}
