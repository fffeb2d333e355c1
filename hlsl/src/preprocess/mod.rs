//! Sources to the tokens that the parser reads, by C's rules. This file reads lines and obeys directives.

mod condition;
mod definition;
mod expand;
mod include;
mod splice;

use std::iter::Peekable;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::definition::Macro;
use self::expand::Input;
use crate::error::{Result, invalid};
use crate::lexer::{Token, TokenKind};
use crate::syntax::Name;
use crate::{CompileOptions, Define, Dialect, Major, Sources, Span, limits};

/// Stands for that pragma among the tokens, before its order. No text can spell it.
pub(crate) const PACK_MATRIX: &str = "#pragma pack_matrix";

pub(crate) fn preprocess(
    sources: &mut Sources,
    dialect: Dialect,
    options: &CompileOptions,
) -> Result<Vec<Token>> {
    sources.forget_includes();
    let mut preprocessor = Preprocessor {
        sources,
        dialect,
        folders: options.includes(),
        files: Vec::new(),
        macros: FxHashMap::default(),
        once: FxHashSet::default(),
        steps: 0,
        passed_on: Vec::new(),
    };
    for (name, value) in dialect.macros(options) {
        let number = Token::new(TokenKind::Number, value.to_string().into(), Span::default());
        preprocessor.macros.insert(name.into(), Rc::new(Macro::new(&[number])?));
    }
    preprocessor.open_newest(Span::default())?;
    if !options.defines().is_empty() {
        preprocessor
            .sources
            .add_text("<options>".into(), options.defines().iter().map(Define::directive).collect());
        preprocessor.open_newest(Span::default())?;
    }
    preprocessor.expand(Input::files(), 0)
}

struct Preprocessor<'a> {
    sources: &'a mut Sources,
    dialect: Dialect,
    /// Those of `-I`.
    folders: &'a [PathBuf],
    /// The files being read, innermost last.
    files: Vec<OpenFile>,
    macros: FxHashMap<Name, Rc<Macro>>,
    /// The files that said `#pragma once`.
    once: FxHashSet<PathBuf>,
    /// Counts towards [`limits::TOKENS`].
    steps: usize,
    /// What a directive has left for the parser, last first.
    passed_on: Vec<Token>,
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
        let tokens = splice::tokens(file, self.dialect)?;
        let (path, count) = (file.path.clone(), tokens.len());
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
            if let Some(token) = self.passed_on.pop() {
                return Ok(Some(token));
            }
            match file.tokens.next() {
                Some(token) if token.starts_line && token.text == "#" => {
                    let line = std::iter::from_fn(|| file.tokens.next_if(|next| !next.starts_line));
                    if let [name, rest @ ..] = &line.collect::<Vec<_>>()[..] {
                        self.directive(token.span.to(rest.last().unwrap_or(name).span), name, rest)?;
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

    fn directive(&mut self, line: Span, name: &Token, rest: &[Token]) -> Result<()> {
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
            "include" => self.include(line, rest)?,
            "line" => self.renumber(name, rest)?,
            "error" => return invalid(format!("#error {}", spell(rest)), name.span),
            "pragma" if rest.first().is_some_and(|word| word.text == "once") => {
                let identity = OpenFile::identity(&self.file().path);
                self.once.insert(identity);
            }
            "pragma" if rest.first().is_some_and(|word| word.text == "pack_matrix") => {
                // Compilers ignore one that they cannot read.
                if let Some(order) = rest.get(2).filter(|order| Major::from_spelling(&order.text).is_some()) {
                    self.passed_on =
                        vec![order.clone(), Token { text: PACK_MATRIX.into(), ..rest[1].clone() }];
                }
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
