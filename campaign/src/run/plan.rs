//! What a campaign is asked to do. Case n depends only on this and on n.

use std::path::PathBuf;
use std::str::FromStr;
use std::time::{Duration, Instant};

use hlslsmith_compiler::Options;
use hlslsmith_gen::{self as generator, Feature};
use hlslsmith_hlsl::{Case, Dialect, Sources};
use serde::Serialize;

use crate::{Finding, Suspect};
use hlslsmith_check::{Oracle, Target};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan {
    pub dir: PathBuf,
    pub targets: Vec<Target>,
    /// `None` takes the seed with which these options last ran in the folder, or else a random one.
    pub seed: Option<u64>,
    /// The cases from 0 up to this, of which a shard takes its part and a resumed run the rest.
    pub count: Option<u64>,
    /// For this run.
    pub time: Option<Duration>,
    /// What `time` counts from.
    pub started: Instant,
    pub shard: Shard,
    pub jobs: usize,
    /// Its dialect is replaced by each target's.
    pub generator: generator::Options,
    /// Each case draws its own passes and SPIR-V shape for `builtin`.
    pub vary_builtin: bool,
    /// Every case goes to each of these. Empty means `interp`, and the others for a share of the time.
    pub oracles: Vec<Oracle>,
    /// Rewrites cases around known bugs, and skips most that would hit a frequent one with no cure.
    pub steer: bool,
    pub reduce: bool,
    /// The part of the time, above 0 and below 1, that reductions and slow cases may take from new ones.
    pub reduce_share: f64,
    /// Each kind of rejection becomes a finding too.
    pub reduce_rejections: bool,
    /// Failures like these are counted, and are no finding.
    pub known: Vec<Finding>,
    /// The other installed compilers are given each finding's shader.
    pub second_opinion: bool,
    /// Cases are variants of these files, and none is generated.
    pub from: Vec<PathBuf>,
    /// These come before any case.
    pub suspects: Vec<Suspect>,
}

impl Plan {
    /// A campaign that runs until it is stopped.
    pub fn new(dir: PathBuf, targets: Vec<Target>) -> Self {
        Self {
            dir,
            targets,
            seed: None,
            count: None,
            time: None,
            started: Instant::now(),
            shard: Shard::default(),
            jobs: 1,
            generator: generator::Options::default(),
            vary_builtin: true,
            oracles: Vec::new(),
            steer: true,
            reduce: true,
            reduce_share: 0.45,
            reduce_rejections: false,
            known: Vec::new(),
            second_opinion: true,
            from: Vec::new(),
            suspects: Vec::new(),
        }
    }

    /// What tells this plan from another in the same folder. A new build of a compiler starts afresh.
    pub(super) fn identity(&self) -> serde_json::Value {
        let mut identity = serde_json::json!({
            "targets": self.targets,
            "generator": self.generator,
            "oracles": self.oracles,
            "built": self.targets.iter().map(Target::built_at).collect::<Vec<_>>(),
            "steer": self.steer,
            "reduce_rejections": self.reduce_rejections,
            "shard": self.shard,
            "vary_builtin": self.vary_builtin,
        });
        if !self.from.is_empty() {
            let changed_at = |path: &PathBuf| path.metadata().and_then(|it| it.modified()).ok();
            let files = self.from.iter().map(|path| (path.display().to_string(), changed_at(path)));
            identity["from"] = serde_json::json!(files.collect::<Vec<_>>());
        }
        identity
    }

    /// Case `index` for one of the targets, and that target with the case's own choices.
    pub(super) fn case(&self, seed: u64, index: u64, target: &Target) -> (Case, Target) {
        let mut rng = case_rng(seed, index);
        let drawn = Dialect::ALL[rng.u32(..Dialect::ALL.len() as u32) as usize];
        let mut target = self.varied(target, &mut rng);
        let dialect = if target.options_mut().is_some() { drawn } else { Dialect::Portable };
        let mut options = generator::Options {
            dialect: *target.dialect.get_or_insert(dialect),
            stage: self.generator.stage.or(target.only_stage()),
            size: target.size.unwrap_or(self.generator.size),
            ..self.generator.clone()
        };
        if !target.takes_vertex_shaders() {
            options.features.force(Feature::VertexShaders, false);
        }
        if target.zero_init() && options.features.forced(Feature::UnsetReads).is_none() {
            options.features.force(Feature::UnsetReads, true);
        }
        let mut case = generator::from_seed(seed, index, &options);
        if let Some(level) = target.draw_level(&mut rng) {
            case.options = case.options.then(&level);
        }
        (case, target)
    }

    /// As [`case`](Self::case), for a variant of a user's file.
    pub(super) fn variant(&self, seed: u64, index: u64, text: String, target: &Target) -> (String, Target) {
        let mut rng = case_rng(seed, index);
        let (target, sources) = (self.varied(target, &mut rng), Sources::new("shader.hlsl", text));
        match (target.draw_level(&mut rng), Case::header(&sources)) {
            (Some(level), Ok(case)) if case.options.flags().is_empty() => {
                (Case { options: case.options.clone().then(&level), ..case }.with_text_of(&sources), target)
            }
            _ => (sources.text().into(), target),
        }
    }

    fn varied(&self, target: &Target, rng: &mut fastrand::Rng) -> Target {
        let mut target = target.clone();
        if let Some(options) = target.options_mut().filter(|_| self.vary_builtin) {
            let mut varied = Options::varied(rng.u64(..));
            varied.spirv.workarounds = options.spirv.workarounds;
            let (faults, zero_init) = (std::mem::take(&mut options.faults), options.zero_init);
            *options = Options { faults, zero_init: zero_init || varied.zero_init, ..varied };
        }
        target.via.iter_mut().for_each(|step| step.vary(rng));
        target
    }
}

/// Choices for one case that are independent of the generator's.
pub(super) fn case_rng(seed: u64, index: u64) -> fastrand::Rng {
    fastrand::Rng::with_seed(fastrand::Rng::with_seed(!seed).u64(..) ^ index).fork()
}

/// One of several campaigns that share a seed's cases without overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Shard {
    pub(crate) first: u64,
    pub(crate) stride: u64,
}

impl Default for Shard {
    fn default() -> Self {
        Self { first: 0, stride: 1 }
    }
}

/// `I/N`. Shard N is shard 0, so I may count from zero or from one.
impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers =
            text.split_once('/').and_then(|(i, n)| Some((i.parse::<u32>().ok()?, n.parse::<u32>().ok()?)));
        match numbers {
            Some((i, n @ 1..)) if i <= n => Ok(Self { first: (i % n).into(), stride: n.into() }),
            _ => Err("a shard is I/N, with I from 1 to N or from 0 to N-1"),
        }
    }
}

#[cfg(test)]
mod tests {
    use hlslsmith_compiler::Workarounds;

    use super::*;

    #[test]
    fn a_case_keeps_the_workarounds_that_were_asked_for() {
        let mut target = Target::builtin(None);
        target.options_mut().unwrap().spirv.workarounds = Workarounds::None;
        let (_, mut varied) = Plan::new(PathBuf::new(), Vec::new()).case(1, 0, &target);
        assert_eq!(varied.options_mut().unwrap().spirv.workarounds, Workarounds::None);
    }
}
