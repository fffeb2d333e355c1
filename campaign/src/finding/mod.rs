//! A finding: one distinct bug, with its smallest example, stored as one folder.

mod cause;
pub(crate) mod store;

use std::collections::BTreeSet;
use std::mem::swap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, ensure};
use hlslsmith_exchange::report;
use hlslsmith_gen::Traits;
use hlslsmith_hlsl::{Case, Sources};
use hlslsmith_toolchain::Symptom;
use serde::{Deserialize, Serialize};

pub(crate) use cause::{Cause, differ};
use hlslsmith_check::read_sources;
use hlslsmith_check::{Blame, Evidence, Failure, Judgement, Settings, Shader, Target};
use hlslsmith_toolchain::Limits;

pub(crate) const FINDING: &str = "finding.json";
const SHADER: &str = "shader.hlsl";
const ORIGINAL: &str = "original.hlsl";
const FLAKY: &str = "it is flaky: the same command does not fail every time, so run it several times";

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
    /// How many of those wait in the queue, and may still turn out to be another bug.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub(crate) waiting_hits: u64,
    /// The cases among the hits that no checkpoint has passed, and that a resumed run must not count again.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) counted: BTreeSet<Sighting>,
    /// The [`place`](Self::place) of a folder whose hits this has taken over, until that folder is gone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) absorbed: Option<PathBuf>,
    /// The reduction ran to its end.
    pub reduced: bool,
    /// It did not fail every time that it was run.
    #[serde(default)]
    pub flaky: bool,
    /// It waits in the queue, and only a loaded library has failed on it so far.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) unconfirmed: bool,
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

/// One case of a campaign on one target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Sighting {
    /// Stands for the seed and the options.
    pub(crate) cursor: u32,
    pub(crate) case: u64,
    pub(crate) target: usize,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// A finding that was stored without `evidence` has only these words of that release to tell it by.
fn evidence_in(message: &str) -> Option<Evidence> {
    let starts = [
        ("did not end within the time limit", Evidence::Program(Symptom::Timeout)),
        ("killed by signal", Evidence::Program(Symptom::Signal)),
        ("used more than", Evidence::Program(Symptom::Memory)),
        ("spirv-val", Evidence::SpirvVal),
    ];
    starts.into_iter().find(|(start, _)| message.starts_with(start)).map(|(_, evidence)| evidence)
}

impl Finding {
    /// It has no folder yet.
    pub(crate) fn new(failure: Failure, settings: &Settings) -> Result<Self> {
        let Failure { text, target, judgement, .. } = failure;
        let on_device = judgement.device.is_some();
        Ok(Self {
            format: store::FORMAT,
            driver: settings.driver.clone().filter(|_| on_device),
            adapter: settings.adapter.clone().filter(|_| on_device),
            limits: settings.limits,
            hits: 1,
            waiting_hits: 0,
            counted: BTreeSet::new(),
            absorbed: None,
            reduced: false,
            flaky: false,
            unconfirmed: false,
            variants: Vec::new(),
            traits: Traits::of(&Shader::from_text(&text, &target)?.program),
            found_at: SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs()),
            judgement,
            target,
            dir: PathBuf::new(),
            original: text.clone(),
            shader: text,
        })
    }

    pub fn read(dir: &Path) -> Result<Self> {
        let text = |name: &str| read_sources(&dir.join(name)).map(|sources| sources.text().to_owned());
        let mut finding: Self = store::read_json(&dir.join(FINDING))?;
        let Judgement { evidence, message, .. } = &mut finding.judgement;
        *evidence = evidence.or_else(|| evidence_in(message.as_deref()?));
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

    /// Only its syntax is checked, since a later release may know better what its compiler refuses.
    pub(crate) fn require_whole(&self) -> Result<()> {
        let case = Case::parse(&mut Sources::new(SHADER, &self.shader));
        let is_whole = case.is_ok_and(|case| !case.unit.items.is_empty());
        ensure!(is_whole, "{} is damaged: it holds no whole shader", self.shader_path().display());
        Ok(())
    }

    pub fn shader_path(&self) -> PathBuf {
        self.dir.join(SHADER)
    }

    pub fn failure(&self) -> Failure {
        Failure { text: self.shader.clone(), target: self.target.clone(), judgement: self.judgement.clone() }
    }

    pub(crate) fn set_example(&mut self, failure: Failure, reduced: bool) -> Result<()> {
        self.traits = Traits::of(&Shader::from_text(&failure.text, &failure.target)?.program);
        (self.shader, self.target, self.judgement) = (failure.text, failure.target, failure.judgement);
        (self.reduced, self.unconfirmed) = (reduced, false);
        Ok(())
    }

    /// Those that do not wait in the queue.
    pub(crate) fn own_hits(&self) -> u64 {
        self.hits.saturating_sub(self.waiting_hits)
    }

    /// Its folder within the campaign's.
    pub(crate) fn place(&self) -> PathBuf {
        self.dir.iter().skip(self.dir.iter().count().saturating_sub(2)).collect()
    }

    /// Gives each of the two the other's folder, and all that belongs to that rather than to the example.
    fn trade_counts(&mut self, other: &mut Self) {
        swap(&mut self.dir, &mut other.dir);
        swap(&mut self.hits, &mut other.hits);
        swap(&mut self.waiting_hits, &mut other.waiting_hits);
        swap(&mut self.counted, &mut other.counted);
        swap(&mut self.absorbed, &mut other.absorbed);
        swap(&mut self.found_at, &mut other.found_at);
        swap(&mut self.variants, &mut other.variants);
    }

    pub(crate) fn with_counts_of(mut self, mut other: Self) -> Self {
        self.trade_counts(&mut other);
        self
    }

    /// One line that says what is wrong.
    pub fn title(&self) -> String {
        let Judgement { verdict, blame, message, .. } = &self.judgement;
        let needs = Some(self.traits.notable()).filter(|traits| self.reduced && !traits.is_empty());
        let detail = match needs {
            Some(needs) if self.cause().message.is_none() => format!(": needs {needs}"),
            _ if self.flaky => ": does not fail every time".into(),
            _ => message.as_ref().map(|message| format!(": {message}")).unwrap_or_default(),
        };
        format!("{verdict} in {} ({}){detail}", self.target, blame.as_ref().unwrap_or(&Blame::Compiler))
    }

    /// Whether the two are taken for one bug.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.cause(), other.cause());
        ours.is_like(&theirs) || self.flaky && other.flaky && ours.looks_like(&theirs)
    }

    pub(crate) fn cause(&self) -> Cause {
        Cause::new(&self.target, &self.judgement, self.traits, self.reduced)
    }

    /// Everything in the folder, by name. A failure that waits in the queue has no report yet.
    fn files(&self) -> Result<Vec<(&'static str, Vec<u8>)>> {
        let mut files = Vec::new();
        if self.reduced || !self.place().starts_with(store::QUEUE) {
            let mut judgement = self.judgement.clone();
            judgement.notes.extend(self.flaky.then(|| FLAKY.to_owned().into()));
            files = report::files(&Shader::from_text(&self.shader, &self.target)?, &self.target, &judgement);
        }
        files.extend([
            (SHADER, self.shader.clone().into_bytes()),
            (ORIGINAL, self.original.clone().into_bytes()),
            (FINDING, store::to_json(self)?),
        ]);
        Ok(files)
    }
}
