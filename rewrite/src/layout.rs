//! Takes code out of the text and puts code in, with the user's indentation, braces and line endings.
//!
//! In between, code has bare line feeds and starts at the margin.

use std::ops::Range;

use hlslsmith_hlsl::NodeId;

use crate::edit::{Edit, Splice, spliced};

pub(crate) struct Layout<'a> {
    pub(crate) text: &'a str,
    newline: &'static str,
    /// One level of indentation.
    level: &'a str,
    /// An opening brace ends the line of its statement.
    hugs: bool,
}

fn margin(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn comments(mut code: &str) -> Vec<&str> {
    let mut found = Vec::new();
    while let Some(start) = code.find('/') {
        code = &code[start..];
        let length = match code.as_bytes().get(1) {
            Some(b'/') => code.find('\n').unwrap_or(code.len()),
            Some(b'*') => code[2..].find("*/").map_or(code.len(), |end| end + 4),
            _ => 1,
        };
        found.extend((length > 1).then(|| code[..length].trim_end()));
        code = &code[length..];
    }
    found
}

impl<'a> Layout<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let margins = text.lines().filter(|line| line.trim_end().ends_with([';', '{', '}'])).map(margin);
        let level = margins
            .filter(|it| !matches!(*it, "" | " "))
            .take(20)
            .min_by_key(|it| it.len())
            .unwrap_or("    ");
        let hugs = text.lines().any(|line| line.trim_end().ends_with(") {"));
        Self { text, newline: if text.contains("\r\n") { "\r\n" } else { "\n" }, level, hugs }
    }

    pub(crate) fn slice(&self, range: Range<usize>) -> &'a str {
        self.text.get(range).unwrap_or_default()
    }

    fn line_start(&self, offset: usize) -> usize {
        self.slice(0..offset).rfind('\n').map_or(0, |end| end + 1)
    }

    fn margin_at(&self, offset: usize) -> &'a str {
        margin(self.slice(self.line_start(offset)..self.text.len()))
    }

    fn starts_line(&self, offset: usize) -> bool {
        self.slice(self.line_start(offset)..offset).trim().is_empty()
    }

    /// The code in `range`, after `inner`.
    pub(crate) fn take(&self, range: Range<usize>, inner: Edit) -> String {
        let blank = self.slice(range.clone()).len() - self.slice(range.clone()).trim_start().len();
        let margin = self.margin_at(range.start + blank);
        let code = spliced(self.text, range, inner);
        let lines: Vec<&str> =
            code.trim().lines().map(|line| line.strip_prefix(margin).unwrap_or(line)).collect();
        lines.join("\n")
    }

    /// A comment in `range` that `code` has lost goes before it.
    pub(crate) fn put(&self, range: Range<usize>, code: &str) -> Edit {
        let is_lost = |comment: &&str| comment.lines().any(|line| !code.contains(line.trim()));
        let lost = comments(self.slice(range.clone())).into_iter().filter(is_lost);
        let code: String = lost.flat_map(str::lines).flat_map(|line| [line, "\n"]).chain([code]).collect();
        let (margin, mut text) = (self.margin_at(range.start), String::new());
        let mut lines = code.split('\n').peekable();
        text += lines.next().unwrap_or_default();
        while let Some(line) = lines.next() {
            let is_blank = line.is_empty() && lines.peek().is_some();
            text.extend([self.newline, if is_blank { "" } else { margin }, line]);
        }
        Edit(vec![Splice { range, text, braces: None }])
    }

    /// Statements before the one that starts at `offset`.
    pub(crate) fn put_before(&self, offset: usize, code: &str) -> Edit {
        let is_inline = !self.starts_line(offset) && !code.contains('\n');
        self.put(offset..offset, &format!("{code}{}", if is_inline { " " } else { "\n" }))
    }

    /// A definition before the item that starts at `offset`, and before the comments that lead up to that.
    pub(crate) fn put_above(&self, mut offset: usize, code: &str) -> Edit {
        let has_code_before = |end: usize| {
            self.slice(0..end).lines().any(|it| it.trim_end().ends_with([';', '}']) && !it.contains("//"))
        };
        let mut start = self.line_start(offset);
        while start > 0 && self.starts_line(offset) && has_code_before(start) {
            start = self.line_start(start - 1);
            if !self.slice(start..offset).trim_start().starts_with("//") {
                break;
            }
            offset = start + self.margin_at(start).len();
        }
        self.put(offset..offset, &format!("{code}\n\n"))
    }

    /// Removes `range`, with its line if nothing else is on that.
    pub(crate) fn cut(&self, range: Range<usize>) -> Edit {
        let rest = self.slice(range.end..self.text.len());
        let end = range.end + margin(rest).len();
        let is_alone = self.starts_line(range.start) && rest[margin(rest).len()..].starts_with(self.newline);
        self.put(
            if is_alone { self.line_start(range.start)..end + self.newline.len() } else { range.start..end },
            "",
        )
    }

    /// The opening and the closing brace for the statement `node`, which is controlled by one that starts at `owner`.
    pub(crate) fn braces(&self, node: NodeId, range: Range<usize>, owner: usize) -> [Edit; 2] {
        let brace = |at: usize, text: String| Edit(vec![Splice { range: at..at, text, braces: Some(node) }]);
        let (margin, newline) = (self.margin_at(owner), self.newline);
        if self.starts_line(range.start) {
            let open = brace(self.line_start(range.start), format!("{margin}{{{newline}"));
            [open, brace(range.end, format!("{newline}{margin}}}"))]
        } else {
            [brace(range.start, "{ ".into()), brace(range.end, " }".into())]
        }
    }

    /// `head`, and in braces the `parts` that are not empty.
    pub(crate) fn block(&self, head: &str, parts: &[&str]) -> String {
        let gap = match () {
            () if head.is_empty() => "",
            () if self.hugs => " ",
            () => "\n",
        };
        let indented = |line: &str| format!("{}{line}\n", if line.is_empty() { "" } else { self.level });
        let lines: String = parts.iter().flat_map(|part| part.lines()).map(indented).collect();
        format!("{head}{gap}{{\n{lines}}}")
    }

    /// What comes between a closing brace and `else` or `while`.
    pub(crate) fn gap(&self) -> &'static str {
        if self.hugs { " " } else { "\n" }
    }
}
