//! `#include`: finding the file, and noting for the sources where it was asked for.

use std::path::{Path, PathBuf};

use super::expand::Input;
use super::{OpenFile, Preprocessor, spell};
use crate::error::{Result, invalid};
use crate::lexer::{Token, TokenKind};
use crate::sources::Inclusion;
use crate::{Span, limits};

impl Preprocessor<'_> {
    /// `line` is the whole directive.
    pub(super) fn include(&mut self, line: Span, rest: &[Token]) -> Result<()> {
        let is_computed = rest.first().is_some_and(|first| first.kind == TokenKind::Word);
        let spelling = if is_computed { spell(&self.expand(Input::line(rest), 0)?) } else { spell(rest) };
        let between = |open, close| spelling.strip_prefix(open)?.strip_suffix(close);
        let Some(name) = between('"', '"').or_else(|| between('<', '>')) else {
            return invalid("expected a file name in quotes or angle brackets", line);
        };
        let span = rest[0].span.to(line);
        let path = self.find(name, spelling.starts_with('<'), span)?;
        let file = if self.once.contains(&OpenFile::identity(&path)) {
            None
        } else {
            limits::INCLUDE_DEPTH.check(self.files.len(), span)?;
            let index = self
                .sources
                .add(path)
                .or_else(|why| invalid(format!("cannot read `{name}`: {why}"), span))?;
            limits::INCLUDES.check(index, span)?;
            Some(index)
        };
        self.sources.note(Inclusion { line, spelling, file });
        file.map_or(Ok(()), |_| self.open_newest(span))
    }

    /// Looks beside each file that is open, innermost first, as fxc does, and then in the folders of `-I`. For
    /// `<name>` those come first. Shaders from Windows may get the case wrong.
    fn find(&self, name: &str, is_angled: bool, span: Span) -> Result<PathBuf> {
        let relative = PathBuf::from(name.replace('\\', "/"));
        let (first, last) = self.folders.split_at(if is_angled { self.folders.len() } else { 0 });
        let folders = || {
            let open = self.files.iter().rev().filter_map(|file| file.path.parent());
            first.iter().map(PathBuf::as_path).chain(open).chain(last.iter().map(PathBuf::as_path))
        };
        if let Some(exact) = folders().map(|folder| folder.join(&relative)).find(|path| path.is_file()) {
            return Ok(exact);
        }
        match folders()
            .map(|folder| in_any_case(folder, &relative))
            .find(|paths| !paths.is_empty())
            .as_deref()
        {
            Some([only]) => Ok(only.clone()),
            Some([one, other, ..]) => {
                invalid(format!("`{name}` could be {} or {}", one.display(), other.display()), span)
            }
            _ => invalid(format!("there is no file `{name}` beside this one, or in a folder of `-I`"), span),
        }
    }
}

/// The files that `relative` names in `folder` if letter case is ignored.
fn in_any_case(folder: &Path, relative: &Path) -> Vec<PathBuf> {
    let mut paths = vec![folder.to_owned()];
    for part in relative {
        let wanted = part.to_string_lossy().to_lowercase();
        let step = |folder: &PathBuf| {
            let entries =
                folder.join(".").read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
            let alike =
                entries.filter(|name| name != part && name.to_string_lossy().to_lowercase() == wanted);
            let found = alike.chain([part.to_owned()]).map(|name| folder.join(name));
            found.filter(|path| path.exists()).collect::<Vec<_>>()
        };
        paths = paths.iter().flat_map(step).collect();
        // `a/../a/..` would otherwise double them at each step.
        paths.sort_by_cached_key(|path| OpenFile::identity(path));
        paths.dedup_by_key(|path| OpenFile::identity(path));
    }
    paths.retain(|path| path.is_file());
    paths
}
