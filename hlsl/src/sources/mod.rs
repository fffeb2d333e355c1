//! The text of a shader and of the files it includes, laid end to end so that a [`Span`] needs no file name.

mod copy;

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::SimpleFile;
use codespan_reporting::term;

use crate::{Error, Span, limits};
pub use copy::Layout;

/// Longer source lines are left out of a diagnostic.
const LONGEST_QUOTED_LINE: usize = 1000;

#[derive(Clone, Debug)]
pub struct Sources {
    /// The main file first.
    files: Vec<SourceFile>,
}

#[derive(Clone, Debug)]
pub(crate) struct SourceFile {
    pub(crate) path: PathBuf,
    pub(crate) text: String,
    /// The address of the first byte.
    pub(crate) base: u32,
    line_starts: Vec<usize>,
    inclusions: Vec<Inclusion>,
}

/// An `#include` that was obeyed.
#[derive(Clone, Debug)]
pub(crate) struct Inclusion {
    /// The whole directive.
    pub(crate) line: Span,
    /// The name, with its quotes or brackets.
    pub(crate) spelling: String,
    /// `None` if `#pragma once` kept it out, which fxc, vkd3d and glslang do not do.
    pub(crate) file: Option<usize>,
}

impl Sources {
    /// `name` is shown in errors, and `#include` looks beside it.
    pub fn new(name: &str, text: impl Into<String>) -> Self {
        Self { files: vec![SourceFile::new(name.into(), text.into(), 0)] }
    }

    /// UTF-8, or UTF-16 with its mark. Other bytes are replaced, which is harmless in comments.
    pub fn read(path: &Path) -> io::Result<Self> {
        Ok(Self { files: vec![SourceFile::new(path.into(), read_text(path)?, 0)] })
    }

    /// The main file.
    pub fn text(&self) -> &str {
        &self.files[0].text
    }

    pub fn path(&self) -> &Path {
        &self.files[0].path
    }

    /// The number, from 1, and the text of the line on which `span` starts.
    pub fn line(&self, span: Span) -> (usize, &str) {
        let file = self.file_at(span);
        file.line(file.range(span).start)
    }

    /// The file and the number of the line on which `span` starts.
    pub fn place(&self, span: Span) -> (&Path, usize) {
        (&self.file_at(span).path, self.line_number(span))
    }

    /// The error with its file, line, column and source line.
    pub fn render(&self, error: &Error) -> String {
        let file = self.file_at(error.span);
        let range = file.range(error.span);
        let (number, line) = file.line(range.start);
        let line_start = file.line_starts[number - 1];
        let name = file.path.display();
        if line.len() > LONGEST_QUOTED_LINE || line.contains('\0') {
            let column = file.text[line_start..range.start].chars().count() + 1;
            return format!("error: {error}\n  at {name}:{number}:{column}");
        }
        let end = range.end.min(line_start + line.len()).max(range.start);
        let diagnostic =
            Diagnostic::error().with_message(error).with_label(Label::primary((), range.start..end));
        let config = term::Config { chars: term::Chars::ascii(), ..term::Config::default() };
        let text =
            term::emit_into_string(&config, &SimpleFile::new(name.to_string(), &file.text), &diagnostic);
        text.expect("the range lies within the file").trim_end().to_owned()
    }

    /// Like [`line`](Self::line), but takes no longer on a long line.
    pub(crate) fn line_number(&self, span: Span) -> usize {
        let file = self.file_at(span);
        file.line_number(file.range(span).start)
    }

    /// Adds an included file, and gives its index, which is also how many of those there are.
    pub(crate) fn add(&mut self, path: PathBuf) -> io::Result<usize> {
        let text = read_text(&path)?;
        Ok(self.add_text(path, text))
    }

    pub(crate) fn add_text(&mut self, path: PathBuf, text: String) -> usize {
        // The gap keeps the end of one file from being the start of the next.
        let base = self.newest().base + self.newest().text.len() as u32 + 1;
        self.files.push(SourceFile::new(path, text, base));
        self.files.len() - 1
    }

    pub(crate) fn note(&mut self, inclusion: Inclusion) {
        let index = self.index_at(inclusion.line);
        self.files[index].inclusions.push(inclusion);
    }

    pub(crate) fn forget_includes(&mut self) {
        self.files.truncate(1);
        self.files[0].inclusions.clear();
    }

    pub(crate) fn newest(&self) -> &SourceFile {
        self.files.last().expect("there is a main file")
    }

    fn file_at(&self, span: Span) -> &SourceFile {
        &self.files[self.index_at(span)]
    }

    fn index_at(&self, span: Span) -> usize {
        self.files.partition_point(|file| file.base <= span.start) - 1
    }
}

impl SourceFile {
    fn new(path: PathBuf, text: String, base: u32) -> Self {
        let line_starts = codespan_reporting::files::line_starts(&text).collect();
        Self { path, text, base, line_starts, inclusions: Vec::new() }
    }

    /// The part of `span` that is in this file. Any span gives a range that can be sliced.
    fn range(&self, span: Span) -> Range<usize> {
        let offset = |address: u32| {
            let offset = self.text.len().min(address.saturating_sub(self.base) as usize);
            (0..=offset).rfind(|&offset| self.text.is_char_boundary(offset)).unwrap_or(0)
        };
        offset(span.start)..offset(span.end.max(span.start))
    }

    fn line_number(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    fn line(&self, offset: usize) -> (usize, &str) {
        let number = self.line_number(offset);
        (number, self.text[self.line_starts[number - 1]..].lines().next().unwrap_or(""))
    }
}

/// Stops once even UTF-16 is past the limit, which the preprocessor then reports, so that an endless file does no harm.
fn read_text(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(2 * limits::SOURCE.maximum as u64 + 4).read_to_end(&mut bytes)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
