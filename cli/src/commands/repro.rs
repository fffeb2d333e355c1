use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use hlslsmith_campaign::Finding;
use hlslsmith_campaign::fuzzing::{Fuzzer, Input};
use hlslsmith_check::{Checker, Failure, Judgement, Oracle, Shader, Target};

use super::check;
use crate::options::{JudgeOptions, TargetOptions};
use crate::status::Status;

const EXAMPLES: &str = "\
A finding holds the command that it runs, so replay only findings that you trust.

Examples:
  hlslsmith repro hlslsmith-out/findings/vkd3d-7-42
  hlslsmith repro hlslsmith-out --target dxc=./build/dxc
  hlslsmith repro fuzz/artifacts/naga/crash-1f2e
  git bisect run hlslsmith repro FINDING --bisect --target vkd3d=./build-and-run";

const FLAKY_TRIES: u32 = 30;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A finding's folder, a whole campaign, or a libFuzzer artifact
    pub(super) path: PathBuf,
    /// Exit with 125 in place of 2 and 3, for `git bisect run`
    #[arg(long)]
    bisect: bool,
    /// For a campaign, exit with 1 only if a bug is new in the last build
    #[arg(long)]
    pub(super) only_new: bool,
    /// The campaign folder in which a failing artifact is kept as a finding
    #[arg(long, value_name = "DIR", default_value = "hlslsmith-out")]
    out: PathBuf,
    /// The cargo-fuzz target that wrote the artifact [default: by its folder or name, or else interp]
    #[arg(long, value_name = "NAME")]
    fuzz_target: Option<Fuzzer>,
    /// Print one JSON object a line
    #[arg(long)]
    pub(super) json: bool,
    #[command(flatten)]
    pub(super) target: TargetOptions,
    #[command(flatten)]
    pub(super) judge: JudgeOptions,
}

/// What a path holds, with the options on the command line put over what it recorded.
pub(super) struct Subject {
    pub(super) file: PathBuf,
    pub(super) finding: Option<Finding>,
    /// The shader of an artifact.
    pub(super) generated: Option<String>,
    pub(super) targets: Vec<Target>,
    pub(super) oracles: Vec<Oracle>,
    pub(super) checker: Checker,
}

impl Subject {
    /// `fuzzer` is set if a file outside a finding is its artifact. Gives `None` for one that holds no shader.
    pub(super) fn open(
        path: &Path,
        fuzzer: Option<Fuzzer>,
        target: &TargetOptions,
        judge: &JudgeOptions,
    ) -> Result<Option<Self>> {
        let mut settings = judge.settings()?;
        let (mut file, mut recorded, mut oracles) =
            (path.to_owned(), Target::builtin(None), vec![Oracle::Interp]);
        let (mut finding, mut generated) = (None, None);
        // A file in a finding's folder stands for that finding.
        let folder = if path.is_dir() { path.into() } else { path.with_file_name("") };
        if path.is_dir() || path.is_file() && folder.join("finding.json").is_file() {
            let found = Finding::read(&folder)?;
            if !is_shader(path) {
                file = found.shader_path();
            }
            (recorded, oracles) = (found.target.clone(), found.judgement.replay_oracles().to_vec());
            settings = judge.for_finding(settings, &found);
            finding = Some(found);
        } else if let Some(fuzzer) = fuzzer {
            let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
            let Some(Input { text, target, oracle, .. }) = fuzzer.input(&bytes)? else { return Ok(None) };
            (generated, recorded, oracles) = (Some(text), target, vec![oracle]);
        }
        let (oracles, checker) = (judge.oracles_or(&oracles).to_vec(), Checker::new(settings));
        oracles.iter().try_for_each(|&oracle| checker.require(oracle))?;
        Ok(Some(Self { file, finding, generated, targets: target.targets_or(recorded)?, oracles, checker }))
    }

    pub(super) fn shader(&self, target: &Target) -> Result<Shader> {
        self.generated.as_ref().map_or_else(
            || self.checker.read(&self.file, target),
            |text| self.checker.read_text(&target.with_entry(text), target),
        )
    }
}

/// Only what is flaky is tried more than once.
pub(super) fn check_until_it_fails(
    checker: &Checker,
    shader: &Shader,
    target: &Target,
    oracles: &[Oracle],
    is_flaky: bool,
) -> Result<Judgement> {
    let mut tries = 1;
    loop {
        let judgement = checker.check(shader, target, oracles)?;
        let has_failed = judgement.verdict.is_failure();
        if is_flaky && (has_failed || tries == FLAKY_TRIES) {
            note!("it is flaky, and failed in {} of {tries} tries", u32::from(has_failed));
        } else if is_flaky {
            tries += 1;
            continue;
        }
        return Ok(judgement);
    }
}

pub(super) fn fuzzer_of(artifact: &Path) -> Fuzzer {
    Fuzzer::of_artifact(artifact).unwrap_or(Fuzzer::Interp)
}

pub(super) fn is_shader(path: &Path) -> bool {
    path.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("hlsl"))
}

pub(crate) fn run(args: Args) -> Result<Status> {
    if args.path.is_dir() && !args.path.join("finding.json").exists() {
        return super::replay::run(&args);
    }
    let has_entry = || {
        let options = args.target.shader.options().unwrap_or_default();
        let text = String::from_utf8_lossy(&fs::read(&args.path).unwrap_or_default()).into_owned();
        text.contains(options.entry_point().name) || text.contains("// entry:")
    };
    let is_source = is_shader(&args.path) || Fuzzer::of_artifact(&args.path).is_none() && has_entry();
    let fuzzer = args.fuzz_target.or_else(|| (!is_source).then(|| fuzzer_of(&args.path)));
    let Some(subject) = Subject::open(&args.path, fuzzer, &args.target, &args.judge)? else {
        note!("the reader takes it without a fault, and it holds no shader to check");
        return Ok(Status::Clean);
    };
    let mut status = Status::Clean;
    for target in &subject.targets {
        let shader = subject.shader(target)?;
        let is_flaky = subject.finding.as_ref().is_some_and(|finding| finding.flaky);
        let judgement = check_until_it_fails(&subject.checker, &shader, target, &subject.oracles, is_flaky)?;
        let mut result = check::print(&subject.file, &shader, target, &judgement, args.json)?;
        if let Some(finding) = &subject.finding {
            let recorded = &finding.judgement;
            let same = (recorded.verdict, &recorded.blame) == (judgement.verdict, &judgement.blame);
            // A rejection that was kept as a finding is reproduced like any other.
            let is_cured = finding.failure().shows_in(&judgement) == Some(false);
            result = match (same, is_cured) {
                (true, _) => Status::Fault,
                (_, true) => Status::Clean,
                _ => result,
            };
            match result {
                Status::Fault if same => note!("it still fails"),
                Status::Fault => note!("it fails, but it was recorded as {}", finding.title()),
                Status::Clean => note!("it no longer fails"),
                _ => note!("it could not be judged"),
            }
            if let Some(then) = &recorded.device
                && let Ok(now) = subject.checker.device()
                && *then != now
            {
                note!("it was found on {then}, and this is {now}");
            }
        } else if subject.generated.is_some() && result == Status::Fault && !args.bisect {
            let name = args.path.file_name().unwrap_or_default().display().to_string();
            let kept = hlslsmith_campaign::adopt(
                &subject.checker,
                Failure::new(&shader, target, judgement),
                &name,
                &args.out,
            )?;
            note!("kept as {}", kept.dir.display());
        }
        status = status.max(result);
    }
    Ok(status)
}
