//! Sources to the tokens that the parser reads, by C's rules. This file reads lines and obeys directives.

mod condition;
mod definition;
mod expand;

use std::iter::Peekable;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::definition::Macro;
use self::expand::Input;
use crate::error::{Result, invalid};
use crate::lexer::{Lexer, Token, TokenKind};
use crate::syntax::Name;
use crate::{Sources, Span, limits};

pub(crate) fn preprocess(sources: &mut Sources) -> Result<Vec<Token>> {
    let mut preprocessor = Preprocessor {
        sources,
        files: Vec::new(),
        macros: FxHashMap::default(),
        once: FxHashSet::default(),
        steps: 0,
    };
    preprocessor.open_newest(Span::default())?;
    preprocessor.expand(Input::files(), 0)
}

struct Preprocessor<'a> {
    sources: &'a mut Sources,
    /// The files being read, innermost last.
    files: Vec<OpenFile>,
    macros: FxHashMap<Name, Rc<Macro>>,
    /// The files that said `#pragma once`.
    once: FxHashSet<PathBuf>,
    /// Counts towards [`limits::TOKENS`].
    steps: usize,
}

struct OpenFile {
    path: PathBuf,
    tokens: Peekable<std::vec::IntoIter<Token>>,
    /// Its `#if`s that are open, innermost last.
    groups: Vec<Group>,
    /// What `#line` adds to `__LINE__`.
    line_shift: i64,
}

struct Group {
    start: Span,
    is_taken: bool,
    /// No later branch can be taken.
    is_settled: bool,
    has_else: bool,
}

impl OpenFile {
    fn is_skipping(&self) -> bool {
        self.groups.last().is_some_and(|group| !group.is_taken)
    }

    /// The same for every way to name the file.
    fn identity(path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.to_owned())
    }
}

impl Preprocessor<'_> {
    fn spend(&mut self, steps: usize, span: Span) -> Result<()> {
        self.steps += steps;
        limits::TOKENS.check(self.steps, span)
    }

    fn file(&mut self) -> &mut OpenFile {
        self.files.last_mut().expect("a file is open")
    }

    /// Starts on the file that was last added to the sources.
    fn open_newest(&mut self, span: Span) -> Result<()> {
        let file = self.sources.newest();
        limits::SOURCE.check(file.base as usize + file.text.len(), span)?;
        // Such a file is one line to most compilers, and its first `//` hides all the rest.
        if let Some(first) = file.text.trim_end().find('\r').filter(|_| !file.text.contains('\n')) {
            let start = file.base + first as u32;
            return invalid("lines must end in LF or CRLF, not in CR alone", Span { start, end: start });
        }
        let tokens: Vec<Token> = Lexer::new(&file.text, file.base).take(limits::TOKENS.maximum + 1).collect();
        let (path, count) = (file.path.clone(), tokens.len());
        if let Some(last) = tokens.last().filter(|last| last.kind == TokenKind::UnclosedComment) {
            return invalid("this comment is never closed", last.span);
        }
        self.files.push(OpenFile {
            path,
            tokens: tokens.into_iter().peekable(),
            groups: Vec::new(),
            line_shift: 0,
        });
        self.spend(count, span)
    }

    /// The next token that is neither skipped nor part of a directive.
    fn next_in_files(&mut self) -> Result<Option<Token>> {
        while let Some(file) = self.files.last_mut() {
            match file.tokens.next() {
                Some(token) if token.starts_line && token.text == "#" => {
                    let line = std::iter::from_fn(|| file.tokens.next_if(|next| !next.starts_line));
                    if let [name, rest @ ..] = &line.collect::<Vec<_>>()[..] {
                        self.directive(name, rest)?;
                    }
                }
                Some(_) if file.is_skipping() => {}
                Some(token) => return Ok(Some(token)),
                None => match file.groups.pop() {
                    Some(group) => return invalid("this `#if` has no `#endif`", group.start),
                    None => drop(self.files.pop()),
                },
            }
        }
        Ok(None)
    }

    fn directive(&mut self, name: &Token, rest: &[Token]) -> Result<()> {
        match name.text.as_str() {
            "if" | "ifdef" | "ifndef" => {
                let is_skipping = self.file().is_skipping();
                let is_taken = !is_skipping && self.holds(name, rest)?;
                let is_settled = is_skipping || is_taken;
                self.file().groups.push(Group { start: name.span, is_taken, is_settled, has_else: false });
            }
            "elif" | "else" | "endif" => self.next_branch(name, rest)?,
            _ if self.file().is_skipping() => {}
            "define" => {
                let name = macro_name(name, rest)?;
                self.macros.insert(name.text.clone(), Rc::new(Macro::new(&rest[1..])?));
            }
            "undef" => drop(self.macros.remove(&macro_name(name, rest)?.text)),
            "include" => self.include(name, rest)?,
            "line" => self.renumber(name, rest)?,
            "error" => return invalid(format!("#error {}", spell(rest)), name.span),
            "pragma" if rest.first().is_some_and(|word| word.text == "once") => {
                let identity = OpenFile::identity(&self.file().path);
                self.once.insert(identity);
            }
            "pragma" | "warning" => {}
            other => return invalid(format!("`#{}` is not a directive", other.escape_debug()), name.span),
        }
        Ok(())
    }

    fn next_branch(&mut self, name: &Token, rest: &[Token]) -> Result<()> {
        let Some(group) = self.file().groups.pop() else {
            return invalid(format!("this `#{}` has no `#if`", name.text), name.span);
        };
        if name.text == "endif" {
            return Ok(());
        }
        if group.has_else {
            return invalid(format!("this `#{}` comes after `#else`", name.text), name.span);
        }
        let has_else = name.text == "else";
        let is_taken = !group.is_settled && (has_else || self.holds(name, rest)?);
        self.file().groups.push(Group {
            is_taken,
            is_settled: group.is_settled || is_taken,
            has_else,
            ..group
        });
        Ok(())
    }

    /// Looks beside each file that is open, innermost first, as fxc does.
    fn include(&mut self, directive: &Token, rest: &[Token]) -> Result<()> {
        let is_computed = rest.first().is_some_and(|first| first.kind == TokenKind::Word);
        let text = if is_computed { spell(&self.expand(Input::line(rest), 0)?) } else { spell(rest) };
        let between = |open, close| text.strip_prefix(open)?.strip_suffix(close);
        let Some(name) = between('"', '"').or_else(|| between('<', '>')) else {
            return invalid("expected a file name in quotes or angle brackets", directive.span);
        };
        let span = rest[0].span.to(rest[rest.len() - 1].span);
        let relative = name.replace('\\', "/");
        let beside = |file: &OpenFile| Some(file.path.parent()?.join(&relative));
        let Some(path) = self.files.iter().rev().filter_map(beside).find(|path| path.is_file()) else {
            return invalid(format!("there is no file `{name}` beside this one"), span);
        };
        if self.once.contains(&OpenFile::identity(&path)) {
            return Ok(());
        }
        limits::INCLUDE_DEPTH.check(self.files.len(), span)?;
        let count =
            self.sources.add(path).or_else(|why| invalid(format!("cannot read `{name}`: {why}"), span))?;
        limits::INCLUDES.check(count, span)?;
        self.open_newest(span)
    }

    /// Errors keep their true places, since they quote the line.
    fn renumber(&mut self, directive: &Token, rest: &[Token]) -> Result<()> {
        let line = self.expand(Input::line(rest), 0)?;
        let Some(number) = line.first().and_then(|first| first.text.parse::<u32>().ok()) else {
            return invalid("expected a line number", directive.span);
        };
        self.file().line_shift = i64::from(number) - self.sources.line_number(directive.span) as i64 - 1;
        Ok(())
    }
}

fn macro_name<'t>(directive: &Token, rest: &'t [Token]) -> Result<&'t Token> {
    match rest.first() {
        Some(name) if name.kind == TokenKind::Word => Ok(name),
        other => invalid("expected the name of a macro", other.unwrap_or(directive).span),
    }
}

/// The tokens as text, with one space wherever they had any.
fn spell(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.follows_space && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(&token.text);
    }
    text
}
