//! Reduces a file while a user's script accepts it, as C-Vise does.

use std::fs;
use std::ops::ControlFlow;
use std::path::{self, Path};
use std::process::Command;
use std::sync::Mutex;

use anyhow::{Context, Result};
use hlslsmith_hlsl::Dialect;
use hlslsmith_reduce::{self as reduce, Progress, Reduced};
use hlslsmith_toolchain::{self as toolchain, lock};

use crate::shader::read_sources;
use crate::{Checker, Target};

impl Checker {
    /// `script` runs in a scratch folder that holds the candidate under the name of `file`, and accepts it by
    /// exiting with 0. A file that is no valid shader to `reader` is reduced as plain text.
    pub fn reduce_with_script(
        &self,
        file: &Path,
        script: &Path,
        reader: &Target,
        jobs: usize,
        progress: &mut dyn FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<Reduced> {
        let mut sources = read_sources(file)?;
        let name = file.file_name().context("the file has no name")?;
        let found = if script.is_file() { Ok(script.into()) } else { which::which(script) };
        let script = path::absolute(found.with_context(|| format!("{} was not found", script.display()))?)?;
        let run = |text: &str| -> Result<bool> {
            let scratch = tempfile::Builder::new().prefix("hlslsmith-").tempdir()?;
            fs::write(scratch.path().join(name), text)?;
            let mut command = Command::new(&script);
            command.current_dir(scratch.path());
            // Longer than a compiler gets, since the script may itself be waiting for one to hang.
            let limits = self.settings.limits.with_time(self.settings.limits.time * 4);
            Ok(toolchain::run(command, limits, &self.settings.stop)?.succeeded())
        };
        let trouble = Mutex::new(None);
        let test = |text: &str, _| run(text).map_err(|error| *lock(&trouble) = Some(error)).unwrap_or(false);
        let mut watch = |state: &Progress| {
            progress(state)?;
            if lock(&trouble).is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };

        let case = reader.parse(&mut sources).ok().and_then(|(case, dialect)| {
            let other = reader.dialect.or(case.dialect).is_none().then_some(Dialect::Glslang);
            Some(([dialect].into_iter().chain(other).find(|&dialect| case.check(dialect).is_ok())?, case))
        });
        let by_tree = case.map(|(dialect, case)| {
            reduce::reduce(&case, &reduce::Settings { dialect, zero_init: false, jobs }, &test, &mut watch)
        });
        let reduced = match by_tree {
            Some(Ok(reduced)) => Ok(reduced),
            // The script may also need what printing loses, such as a macro or a comment.
            _ => reduce::reduce_text(&sources.flattened(), jobs, &test, &mut watch).or_else(|error| {
                // Or it may need an `#include` itself, and bring the file.
                if sources.has_includes() {
                    reduce::reduce_text(sources.text(), jobs, &test, &mut watch)
                } else {
                    Err(error)
                }
            }),
        };
        match lock(&trouble).take() {
            Some(error) if reduced.is_err() || !self.settings.stop.requested() => Err(error),
            _ => Ok(reduced?),
        }
    }
}
