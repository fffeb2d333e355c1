//! A finding: one example of a bug with its evidence, stored as one folder. The best example of a bug holds the others.

mod bug;
mod cause;
pub(crate) mod construct;
pub(crate) mod group;
mod likeness;
pub(crate) mod marks;
pub(crate) mod store;
mod title;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, ensure};
use hlslsmith_check::{Evidence, Failure, Judgement, Opinions, Settings, Shader, Target, read_sources};
use hlslsmith_exchange::report::{self, Background};
use hlslsmith_gen::Traits;
use hlslsmith_hlsl::{Case, Sources, count_tokens};
use hlslsmith_toolchain::{Limits, Symptom};
use serde::{Deserialize, Serialize};

use crate::Listed;
pub use bug::{Bug, Build, Change};
pub(crate) use cause::Cause;
pub use cause::Clues;
use construct::Constructs;
pub(crate) use marks::Mark;

pub(crate) const FINDING: &str = "finding.json";
const SHADER: &str = "shader.hlsl";
const ORIGINAL: &str = "original.hlsl";
const FLAKY: &str = "it is flaky: the same command does not fail every time, so run it several times";
const DOUBTFUL: &str =
    "it is doubtful: no other compiler sides with the reference, so the mistake may be hlslsmith's";

/// `finding.json` and the two shaders beside it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    pub(crate) format: u32,
    /// It stays the same wherever grouping puts the folder.
    #[serde(default)]
    pub name: String,
    /// The names of the examples that this has replaced, which a mark may still use.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) aliases: BTreeSet<String>,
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
    /// How many cases failed in this way, or like one of its variants.
    pub hits: u64,
    /// How many of those were counted for this example itself.
    #[serde(default)]
    pub(crate) own_hits: u64,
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
    /// Once it is reduced, all rewrites have been tried. Before that, only the cures of bugs that it may be.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clues: Option<Clues>,
    /// The name of the listed bug that it is taken for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) listed: Option<String>,
    /// The builds of its compiler that ran side by side, the oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) builds: Vec<Build>,
    #[serde(flatten)]
    pub opinions: Opinions,
    /// As a unified diff.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workaround: Option<String>,
    /// Opinions and a workaround have been sought, which only the best example of a bug gets.
    #[serde(default)]
    pub(crate) consulted: bool,
    /// What `triage` was given.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) files: BTreeSet<String>,
    /// What the shader contains. Once it is reduced, that is what the bug needs.
    pub traits: Traits,
    /// The traits of the findings under `variants`, which are taken for the same bug.
    #[serde(default)]
    pub variants: Vec<Traits>,
    /// Seconds since 1970.
    pub found_at: u64,
    /// The folder.
    #[serde(skip)]
    pub dir: PathBuf,
    /// The campaign's folder, or else that of the finding.
    #[serde(skip)]
    pub(crate) home: PathBuf,
    /// Its judgement is from a file, and so lacks the code and the log.
    #[serde(skip)]
    pub(crate) was_read: bool,
    #[serde(skip)]
    pub(crate) marks: Vec<Mark>,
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
    /// How many known bugs the case had been rewritten around.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub(crate) round: u64,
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
            name: String::new(),
            aliases: BTreeSet::new(),
            hits: 1,
            own_hits: 1,
            clues: None,
            listed: None,
            builds: Vec::new(),
            opinions: Opinions::default(),
            workaround: None,
            consulted: false,
            files: BTreeSet::new(),
            home: PathBuf::new(),
            was_read: false,
            marks: Vec::new(),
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
            home: store::home_of(dir),
            was_read: true,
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

    /// As [`read_all`](Self::read_all), with the variants of each, and with the marks that a user has given them.
    pub fn read_examples(dir: &Path) -> Result<Vec<Self>> {
        let mut examples = Vec::new();
        for head in Self::read_all(dir)? {
            let name = std::path::absolute(&head.dir)?.file_name().unwrap_or_default().display().to_string();
            let mut family = head.with_variants(&name)?;
            // A user may rename a folder.
            if !family.iter().any(|example| example.name == name) {
                let head = &mut family[0];
                head.aliases.insert(std::mem::replace(&mut head.name, name));
            }
            examples.extend(family);
        }
        let lines = examples.first().map_or(Ok(Vec::new()), |first| marks::read(&first.home))?;
        examples.iter_mut().for_each(|example| example.take_marks(&lines));
        Ok(examples)
    }

    /// Itself first. Earlier releases stored no name, and only the hits of a finding with those of its variants.
    fn with_variants(mut self, name: &str) -> Result<Vec<Self>> {
        let (folder, mut family) = (self.dir.join(store::VARIANTS), Vec::new());
        for variant in if folder.is_dir() { Self::read_all(&folder)? } else { Vec::new() } {
            let name = format!("{name}-{}", variant.dir.file_name().unwrap_or_default().display());
            family.extend(Self { home: self.home.clone(), ..variant }.with_variants(&name)?);
        }
        if self.name.is_empty() {
            let others =
                family.iter().map(|variant| variant.own_hits).fold(self.waiting_hits, u64::saturating_add);
            (self.name, self.own_hits) = (name.into(), self.hits.saturating_sub(others));
        }
        family.insert(0, self);
        Ok(family)
    }

    pub(crate) fn is_named(&self, name: &str) -> bool {
        self.name == name || self.aliases.contains(name)
    }

    pub(crate) fn take_marks(&mut self, lines: &[marks::Line]) {
        self.marks =
            lines.iter().filter(|line| self.is_named(&line.name)).map(|line| line.mark.clone()).collect();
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
        (self.reduced, self.unconfirmed, self.consulted, self.clues) =
            (reduced, false, false, self.clues.take().filter(|_| !reduced));
        self.was_read &= self.judgement.code.is_none() && self.judgement.log.is_empty();
        Ok(())
    }

    /// Its folder within the campaign's.
    pub(crate) fn place(&self) -> PathBuf {
        self.dir.strip_prefix(&self.home).unwrap_or(&self.dir).into()
    }

    /// This example with all that has been counted for `other`, and in its place.
    pub(crate) fn with_counts_of(self, other: Self) -> Self {
        let Self {
            name, aliases, dir, hits, own_hits, waiting_hits, counted, absorbed, files, marks, ..
        } = other;
        Self { name, aliases, dir, hits, own_hits, waiting_hits, counted, absorbed, files, marks, ..self }
    }

    /// What its shader has, less what experiments have shown that it can do without.
    fn needs(&self) -> Constructs {
        self.clues.as_ref().map_or_else(|| construct::of_traits(self.traits), |clues| clues.needs.clone())
    }

    pub(crate) fn cause(&self) -> Cause {
        let clues = Clues { needs: self.needs(), ..self.clues.clone().unwrap_or_default() };
        let mut cause = Cause::new(&self.target, &self.judgement, clues);
        (cause.reduced, cause.flaky, cause.tokens) = (self.reduced, self.flaky, count_tokens(&self.shader));
        cause.listed.clone_from(&self.listed);
        cause
    }

    /// What experiments have shown, each with its name.
    pub(crate) fn facts(&self) -> Vec<(&'static str, String)> {
        let clues = self.clues.clone().filter(|_| self.reduced).unwrap_or_default();
        let levels = |shows| clues.levels.iter().filter(|it| *it.1 == shows).map(|it| it.0.clone()).collect();
        let build = |build: &Build| {
            let version = build.version.as_deref().unwrap_or("version unknown");
            format!("{} ({version}): {}", build.label, build.outcome())
        };
        let lists: [(&str, Vec<String>); 6] = [
            ("Compilers that side with the reference", self.opinions.seconded_by.clone()),
            ("Compilers that side with the target", self.opinions.contradicted_by.clone()),
            ("Builds", self.builds.iter().map(build).collect()),
            ("Levels that show it", levels(true)),
            ("Levels that do not", levels(false)),
            ("Rewrites that cure it", clues.cures.keys().cloned().collect()),
        ];
        let stated = lists.into_iter().filter(|(_, list)| !list.is_empty());
        stated.map(|(name, list)| (name, list.join(", "))).collect()
    }

    /// Everything in the folder, by name. A failure that waits in the queue has no report yet.
    fn contents(&self) -> Result<Vec<(&'static str, Vec<u8>)>> {
        let mut files = Vec::new();
        if self.reduced || !self.place().starts_with(store::QUEUE) {
            let mut judgement = self.judgement.clone();
            judgement.notes.extend(self.flaky.then(|| FLAKY.to_owned().into()));
            judgement.notes.extend(self.opinions.is_doubtful().then(|| DOUBTFUL.to_owned().into()));
            let mut background = Background::titled(self.title());
            (background.facts, background.workaround) = (self.facts(), self.workaround.clone());
            let listed = self.listed.as_deref().and_then(Listed::named);
            background.facts.extend(listed.map(|it| ("Listed in hlslsmith", it.to_string())));
            let shader = Shader::from_text(&self.shader, &self.target)?;
            files = report::files(&shader, &self.target, &judgement, &background);
        }
        files.extend([
            (SHADER, self.shader.clone().into_bytes()),
            (ORIGINAL, self.original.clone().into_bytes()),
            (FINDING, store::to_json(self)?),
        ]);
        Ok(files)
    }
}
