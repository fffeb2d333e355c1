//! Writes files and folders so that a kill or a full disk leaves the old version or the new, never a part.
//!
//! A folder is built under `.staging` beside `findings`, and renamed into place. An older one is first renamed to
//! `.staging/<name>.old`, from where [`recover`] brings it back.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use regex_lite::{Captures, Regex};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{FINDING, Finding};

/// The version of `finding.json` and `campaign.json`.
pub(crate) const FORMAT: u32 = 1;
pub(crate) const FINDINGS: &str = "findings";
const STAGING: &str = ".staging";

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
    fs::create_dir_all(&findings)?;
    fs::create_dir_all(&staging)?;
    for entry in fs::read_dir(&staging)? {
        let path = entry?.path();
        let home = findings.join(path.file_stem().unwrap_or_default());
        if path.extension().is_some_and(|suffix| suffix == "old") && !home.exists() {
            fs::rename(path, home)?;
        } else {
            fs::remove_dir_all(path)?;
        }
    }
    Ok(())
}

impl Finding {
    fn staged(&self, suffix: &str) -> PathBuf {
        let campaign = self.dir.ancestors().nth(2).unwrap_or(&self.dir);
        campaign.join(STAGING).join(self.dir.file_name().unwrap_or_default()).with_extension(suffix)
    }

    /// Writes the whole folder, and keeps any file that a user has put in it.
    pub(crate) fn save(&self) -> Result<()> {
        let (new, old) = (self.staged("new"), self.staged("old"));
        let save = || {
            fs::create_dir_all(&new)?;
            for (name, bytes) in self.files()? {
                write_durably(&new.join(name), &bytes)?;
            }
            if !self.dir.exists() {
                return Ok(fs::rename(&new, &self.dir)?);
            }
            fs::rename(&self.dir, &old)?;
            fs::rename(&new, &self.dir)?;
            for entry in fs::read_dir(&old)? {
                let name = entry?.file_name();
                if !name.to_string_lossy().starts_with("repro.") && !self.dir.join(&name).exists() {
                    fs::rename(old.join(&name), self.dir.join(&name))?;
                }
            }
            anyhow::Ok(fs::remove_dir_all(&old)?)
        };
        save().with_context(|| format!("cannot write {}", self.dir.display()))
    }

    pub(crate) fn save_counts(&self) -> Result<()> {
        write_atomically(&self.dir.join(FINDING), &to_json(self)?)
    }

    /// Moves the folder of `other` into this one.
    pub(crate) fn add_variant(&mut self, other: &Self) -> Result<()> {
        let folder = self.dir.join("variants");
        fs::create_dir_all(&folder)?;
        let free = (1..).map(|number| folder.join(number.to_string())).find(|dir| !dir.exists());
        fs::rename(&other.dir, free.expect("the numbers do not end"))?;
        self.variants.push(other.traits);
        self.save_counts()
    }

    pub(crate) fn remove(&self) -> Result<()> {
        let gone = self.staged("gone");
        fs::rename(&self.dir, &gone)?;
        Ok(fs::remove_dir_all(gone)?)
    }
}
