//! A finding: one distinct bug, with its smallest example, stored as one folder.

mod cause;
pub(crate) mod store;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use hlslsmith_gen::Traits;
use serde::{Deserialize, Serialize};

use crate::shader::read_sources;
use crate::{Failure, Judgement, Limits, Settings, Shader, Target, report};
pub(crate) use cause::{Cause, differ};

pub(crate) const FINDING: &str = "finding.json";
const SHADER: &str = "shader.hlsl";
const ORIGINAL: &str = "original.hlsl";

/// `finding.json` and the two shaders beside it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    pub(crate) format: u32,
    #[serde(flatten)]
    pub judgement: Judgement,
    pub target: Target,
    /// The Vulkan driver's manifest and the adapter, where the user chose them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub driver: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adapter: Option<String>,
    /// Those in force when it was found.
    #[serde(default)]
    pub limits: Limits,
    /// How many cases failed in this way.
    pub hits: u64,
    /// The reduction ran to its end.
    pub reduced: bool,
    /// It did not fail a second time, so it could not be reduced.
    #[serde(default)]
    pub flaky: bool,
    /// What the shader contains. Once it is reduced, that is what the bug needs.
    pub traits: Traits,
    /// The traits of the findings under `variants`, which were taken for this bug although they look different.
    #[serde(default)]
    pub variants: Vec<Traits>,
    /// Seconds since 1970.
    pub found_at: u64,
    /// The folder.
    #[serde(skip)]
    pub dir: PathBuf,
    #[serde(skip)]
    pub shader: String,
    #[serde(skip)]
    pub original: String,
}

impl Finding {
    pub(crate) fn new(failure: Failure, settings: &Settings, dir: PathBuf) -> Result<Self> {
        let Failure { text, target, judgement } = failure;
        let on_device = judgement.device.is_some();
        Ok(Self {
            format: store::FORMAT,
            driver: settings.driver.clone().filter(|_| on_device),
            adapter: settings.adapter.clone().filter(|_| on_device),
            limits: settings.limits,
            hits: 1,
            reduced: false,
            flaky: false,
            variants: Vec::new(),
            traits: Traits::of(&Shader::from_text(&text, &target)?.program),
            found_at: SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs()),
            judgement,
            target,
            dir,
            original: text.clone(),
            shader: text,
        })
    }

    pub fn read(dir: &Path) -> Result<Self> {
        let text = |name: &str| read_sources(&dir.join(name)).map(|sources| sources.text().to_owned());
        let finding: Self = store::read_json(&dir.join(FINDING))?;
        // Replaying does not need the original, so a user may leave it out.
        Ok(Self {
            dir: dir.into(),
            shader: text(SHADER)?,
            original: text(ORIGINAL).unwrap_or_default(),
            ..finding
        })
    }

    /// The finding in `dir`, or those of the campaign there, or those in its subfolders.
    pub fn read_all(dir: &Path) -> Result<Vec<Self>> {
        if dir.join(FINDING).is_file() {
            return Ok(vec![Self::read(dir)?]);
        }
        let folder =
            Some(dir.join(store::FINDINGS)).filter(|folder| folder.is_dir()).unwrap_or_else(|| dir.into());
        let dirs = store::entries(&folder)?;
        dirs.iter().filter(|dir| dir.join(FINDING).is_file()).map(|dir| Self::read(dir)).collect()
    }

    pub fn shader_path(&self) -> PathBuf {
        self.dir.join(SHADER)
    }

    pub fn failure(&self) -> Failure {
        Failure { text: self.shader.clone(), target: self.target.clone(), judgement: self.judgement.clone() }
    }

    /// One line that says what is wrong.
    pub fn title(&self) -> String {
        let Judgement { verdict, blame, message, .. } = &self.judgement;
        let needs = Some(self.traits.notable()).filter(|traits| self.reduced && !traits.is_empty());
        let detail = match needs {
            Some(needs) if self.cause().message.is_none() => format!(": needs {needs}"),
            _ if self.flaky => ": did not fail a second time".into(),
            _ => message.as_ref().map(|message| format!(": {message}")).unwrap_or_default(),
        };
        format!("{verdict} in {} ({}){detail}", self.target, blame.as_deref().unwrap_or("compiler"))
    }

    /// Whether the two are taken for one bug.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.cause(), other.cause());
        ours.is_like(&theirs) || self.flaky && other.flaky && ours.looks_like(&theirs)
    }

    pub(crate) fn cause(&self) -> Cause {
        Cause::new(&self.target, &self.judgement, self.traits, self.reduced)
    }

    /// Everything in the folder, by name.
    fn files(&self) -> Result<Vec<(&'static str, Vec<u8>)>> {
        let mut files =
            report::files(&Shader::from_text(&self.shader, &self.target)?, &self.target, &self.judgement);
        files.extend([
            (SHADER, self.shader.clone().into_bytes()),
            (ORIGINAL, self.original.clone().into_bytes()),
            (FINDING, store::to_json(self)?),
        ]);
        Ok(files)
    }
}
