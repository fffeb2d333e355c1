//! Writes files and folders so that a kill or a full disk leaves the old version or the new, never a part.
//!
//! A folder is built under `.staging` beside `findings`, and renamed into place. An older one is first renamed to
//! `.staging/<name>.old` (`.queued` for one in the queue), and one that is regrouped to `.staging/<name>.loose`, from where
//! [`recover`] brings it back. Scratch folders go there too, so that a killed campaign leaves nothing outside its own folder.

use std::fs::{self, File};
use std::io::Write;
use std::iter;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use regex_lite::{Captures, Regex};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{FINDING, Finding, ORIGINAL, SHADER};
use hlslsmith_exchange::report::REPORT;

/// The version of `finding.json` and `campaign.json`.
pub(crate) const FORMAT: u32 = 1;
pub(crate) const FINDINGS: &str = "findings";
pub(crate) const QUEUE: &str = "queue";
pub(crate) const VARIANTS: &str = "variants";
pub(crate) const STAGING: &str = ".staging";

pub(crate) fn to_json(value: &impl Serialize) -> Result<Vec<u8>> {
    // A lane or an input set takes one line. No string holds a raw newline, so none can match.
    static NUMBERS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\[\n(\s*(\d+|null),?\n)+\s*\]").expect("the pattern is valid"));
    let one_line = |list: &Captures| list[0].split_whitespace().collect::<String>().replace(',', ", ");
    Ok((NUMBERS.replace_all(&serde_json::to_string_pretty(value)?, one_line) + "\n").as_bytes().to_vec())
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let read = || {
        let value: serde_json::Value =
            serde_json::from_str(fs::read_to_string(path)?.trim_start_matches('\u{feff}'))?;
        let format = value["format"].as_u64().context("it has no format version")?;
        ensure!(format <= FORMAT.into(), "its format, {format}, needs a newer hlslsmith");
        Ok(serde_json::from_value(value)?)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// What a folder holds, by name.
pub(crate) fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let read = || fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>();
    let mut paths = read().with_context(|| format!("cannot read {}", folder.display()))?;
    paths.sort();
    Ok(paths)
}

/// Replaces a file in one step.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    // A rename would replace a link, a pipe or a device itself.
    if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()));
    }
    let mut name = path.as_os_str().to_owned();
    name.push(".partial");
    let partial = PathBuf::from(name);
    let written = write_durably(&partial, bytes).and_then(|()| fs::rename(&partial, path));
    written
        .inspect_err(|_| _ = fs::remove_file(&partial))
        .with_context(|| format!("cannot write {}", path.display()))
}

fn write_durably(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let mut file = File::create(path)?;
    file.write_all(bytes)?;
    file.sync_data()
}

/// Undoes what a killed campaign in `dir` left half done.
pub(crate) fn recover(dir: &Path) -> Result<()> {
    let (findings, staging) = (dir.join(FINDINGS), dir.join(STAGING));
    for folder in [&findings, &staging, &dir.join(QUEUE)] {
        fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    }
    // In this order, an `.old` folder is back before a `.spare` one goes into it.
    for path in entries(&staging)? {
        let suffix = path.extension().and_then(|suffix| suffix.to_str());
        let folder = if suffix == Some("queued") { QUEUE } else { FINDINGS };
        let home = dir.join(folder).join(path.file_stem().unwrap_or_default());
        match suffix {
            Some("old" | "queued") if home.exists() => carry_over(&path, &home)?,
            Some("old" | "queued") => fs::rename(path, home)?,
            Some("loose") => fs::rename(&path, free_dir(&home))?,
            // An earlier release left it.
            Some("spare") => fs::rename(&path, free_variant(&home)?)?,
            // A compiler that outlived the kill may still be writing there.
            _ => drop(fs::remove_dir_all(path)),
        }
    }
    Ok(())
}

/// The campaign that holds the finding in `dir`, or else the folder that does.
pub(super) fn home_of(dir: &Path) -> PathBuf {
    let is_shelf = |path: &&Path| path.ends_with(FINDINGS) || path.ends_with(QUEUE);
    let shelf = dir.ancestors().skip(1).take(3).find(is_shelf);
    shelf.unwrap_or(dir).parent().unwrap_or(dir).into()
}

/// `wanted`, or else the first free name that has a number after it.
pub(crate) fn free_dir(wanted: &Path) -> PathBuf {
    let name = wanted.file_name().unwrap_or_default().display();
    let numbered = (2..).map(|number| wanted.with_file_name(format!("{name}-{number}")));
    iter::once(wanted.into()).chain(numbered).find(|dir| !dir.exists()).expect("the numbers do not end")
}

fn free_variant(finding: &Path) -> std::io::Result<PathBuf> {
    let folder = finding.join(VARIANTS);
    fs::create_dir_all(&folder)?;
    let free = (1..).map(|number| folder.join(number.to_string())).find(|dir| !dir.exists());
    Ok(free.expect("the numbers do not end"))
}

/// Moves variants and users' files from a finding's old folder to its new one, and removes the rest.
fn carry_over(old: &Path, new: &Path) -> std::io::Result<()> {
    for entry in fs::read_dir(old)? {
        let name = entry?.file_name();
        if !name.to_string_lossy().starts_with("repro.") && !new.join(&name).exists() {
            fs::rename(old.join(&name), new.join(&name))?;
        }
    }
    fs::remove_dir_all(old)
}

/// Moves the files that a user has put in one finding's folder into another.
pub(crate) fn hand_over(from: &Path, to: &Path) -> Result<()> {
    for path in entries(from)? {
        let name = path.file_name().unwrap_or_default().display().to_string();
        let is_ours = [FINDING, SHADER, ORIGINAL, REPORT, VARIANTS].contains(&name.as_str())
            || name.starts_with("repro.");
        if !is_ours && !to.join(&name).exists() {
            fs::rename(&path, to.join(&name)).with_context(|| format!("cannot move {}", path.display()))?;
        }
    }
    Ok(())
}

impl Finding {
    fn staged(&self, suffix: &str) -> PathBuf {
        self.home
            .join(STAGING)
            .join(format!("{}.{suffix}", self.dir.file_name().unwrap_or_default().display()))
    }

    /// Writes the whole folder under `.staging`, and says where.
    fn stage(&self) -> Result<PathBuf> {
        let new = self.staged("new");
        fs::create_dir_all(&new)?;
        for (name, bytes) in self.contents()? {
            write_durably(&new.join(name), &bytes)?;
        }
        Ok(new)
    }

    /// Writes the whole folder, and keeps any file that a user has put in it.
    pub(crate) fn save(&self) -> Result<()> {
        let save = || {
            let old = self.staged(if self.place().starts_with(QUEUE) { "queued" } else { "old" });
            let new = self.stage()?;
            if !self.dir.exists() {
                return Ok(fs::rename(&new, &self.dir)?);
            }
            fs::rename(&self.dir, &old)?;
            fs::rename(&new, &self.dir)?;
            anyhow::Ok(carry_over(&old, &self.dir)?)
        };
        save().with_context(|| format!("cannot write {}", self.dir.display()))
    }

    /// Writes a copy of the folder `from`, without its variants, as this finding's.
    pub(crate) fn save_copy(&self, from: &Path) -> Result<()> {
        let save = || {
            let new = self.staged("new");
            fs::create_dir_all(&new)?;
            for path in entries(from)?.iter().filter(|path| path.is_file()) {
                write_durably(&new.join(path.file_name().unwrap_or_default()), &fs::read(path)?)?;
            }
            write_durably(&new.join(FINDING), &to_json(self)?)?;
            anyhow::Ok(fs::rename(new, &self.dir)?)
        };
        save().with_context(|| format!("cannot write {}", self.dir.display()))
    }

    pub(crate) fn save_counts(&self) -> Result<()> {
        // A user may take a finding away while the campaign runs.
        if !self.dir.exists() {
            return self.save();
        }
        write_atomically(&self.dir.join(FINDING), &to_json(self)?)
    }

    /// Moves its folder, or writes it again if a user has taken it away.
    pub(crate) fn move_to(&mut self, dir: PathBuf) -> Result<()> {
        let old = std::mem::replace(&mut self.dir, dir);
        let moved = || {
            self.dir.parent().map(fs::create_dir_all).transpose()?;
            if !old.exists() {
                return self.save();
            }
            fs::rename(&old, &self.dir)?;
            // It goes only if it is empty.
            old.parent().filter(|folder| folder.ends_with(VARIANTS)).map(fs::remove_dir);
            Ok(())
        };
        moved().with_context(|| format!("cannot move {}", old.display()))
    }

    /// Moves its folder out of the way of others.
    pub(crate) fn loosen(&mut self) -> Result<()> {
        self.move_to(self.home.join(STAGING).join(format!("{}.loose", self.name)))
    }

    pub(crate) fn remove(&self) -> Result<()> {
        let gone = self.staged("gone");
        // A user may have taken it away.
        if !self.dir.exists() {
            return Ok(());
        }
        fs::rename(&self.dir, &gone)?;
        Ok(fs::remove_dir_all(gone)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files_under(path: PathBuf) -> Vec<PathBuf> {
        if path.is_file() {
            vec![path]
        } else {
            entries(&path).unwrap().into_iter().flat_map(files_under).collect()
        }
    }

    /// The files after a kill left these, each with its first name as its text.
    fn recovered(left: &[&str]) -> Vec<String> {
        let dir = tempfile::tempdir().unwrap();
        for name in left {
            let path = dir.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, name).unwrap();
        }
        recover(dir.path()).unwrap();
        assert_eq!(fs::read_dir(dir.path().join(STAGING)).unwrap().count(), 0);
        let describe = |path: PathBuf| {
            let name = path.strip_prefix(dir.path()).unwrap().display();
            format!("{name} from {}", fs::read_to_string(&path).unwrap())
        };
        let mut files: Vec<_> = files_under(dir.path().into()).into_iter().map(describe).collect();
        files.sort();
        files
    }

    #[test]
    fn a_kill_at_any_step_of_a_save_loses_nothing() {
        assert_eq!(recovered(&["findings/a/x", ".staging/a.new/x"]), ["findings/a/x from findings/a/x"]);
        assert_eq!(
            recovered(&[".staging/a.old/x", ".staging/a.new/x"]),
            ["findings/a/x from .staging/a.old/x"]
        );
        assert_eq!(
            recovered(&["findings/a/x", ".staging/a.old/x", ".staging/a.old/variants"]),
            ["findings/a/variants from .staging/a.old/variants", "findings/a/x from findings/a/x"]
        );
        assert_eq!(
            recovered(&["findings/a/x", ".staging/a.spare/x", ".staging/hlslsmith-1/shader.hlsl"]),
            ["findings/a/variants/1/x from .staging/a.spare/x", "findings/a/x from findings/a/x"]
        );
        assert_eq!(
            recovered(&["findings/a/x", ".staging/a.loose/x"]),
            ["findings/a-2/x from .staging/a.loose/x", "findings/a/x from findings/a/x"]
        );
        assert_eq!(recovered(&[".staging/a.queued/x"]), ["queue/a/x from .staging/a.queued/x"]);
    }
}
