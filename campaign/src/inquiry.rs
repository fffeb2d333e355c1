//! The experiments on a reduced failure that give the evidence of its cause.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Mutex, OnceLock};

use anyhow::Result;
use hlslsmith_check::{Blame, Catalog, Checker, Failure, Shader, Target, Verdict};
use hlslsmith_hlsl::count_tokens;
use hlslsmith_rewrite::{Draft, Rewrite};
use hlslsmith_toolchain::lock;

use crate::finding::{Cause, Clues, construct};
use crate::{Build, Finding, Listed, Plan};

/// The compilations that the search for a workaround may take.
const WORKAROUND_TRIES: usize = 60;
/// The rewritten forms of one failure that are reduced again.
const MOST_DETOURS: usize = 3;
/// The tokens beyond which a listed shader is reduced before it is compared.
const LONGEST_LISTED: usize = 100;
/// No rewrite can change a resource's kind, and yet that is all that many a bug needs.
const RETYPINGS: [(&str, [(&str, &str); 2]); 2] = [
    ("structured buffer", [("StructuredBuffer", "Buffer"), ("RWStructuredBuffer", "RWBuffer")]),
    ("typed buffer", [("Buffer", "StructuredBuffer"), ("RWBuffer", "RWStructuredBuffer")]),
];

pub(crate) struct Inquiry<'a> {
    checker: &'a Checker,
    plan: &'a Plan,
    /// Finding them starts each.
    installed: OnceLock<Vec<Target>>,
    /// How a listed shader fails, by its file and the target's command.
    listed: Mutex<HashMap<(&'static str, String), Option<Cause>>>,
}

/// What became of a failure under each rewrite.
struct Trials {
    clues: Clues,
    /// The forms that still fail although they lack a construct, the plainest first.
    plainer: Vec<Failure>,
}

/// With the type `new` for each `old`.
fn retyped(text: &str, old: &str, new: &str) -> String {
    text.split_inclusive(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .map(|word| match word.strip_prefix(old) {
            Some(rest) if !rest.starts_with(|letter: char| letter.is_alphanumeric() || letter == '_') => {
                format!("{new}{rest}")
            }
            _ => word.into(),
        })
        .collect()
}

fn draft(shader: &Shader) -> Option<Draft> {
    shader.draft(Path::new("shader.hlsl")).ok()
}

/// The shader with each of these rewrites at every place that takes it, if there is one.
pub(crate) fn rewritten<'a>(
    shader: &Shader,
    target: &Target,
    names: impl IntoIterator<Item = &'a String>,
) -> Option<Shader> {
    let mut changed = None;
    for rewrite in names.into_iter().filter_map(|name| Rewrite::named(name)) {
        let before = changed.clone().or_else(|| draft(shader))?;
        changed = before.everywhere(rewrite).or(changed);
    }
    Shader::from_text(changed?.text(), target).ok()
}

impl<'a> Inquiry<'a> {
    pub(crate) fn new(checker: &'a Checker, plan: &'a Plan) -> Self {
        Self { checker, plan, installed: OnceLock::new(), listed: Mutex::default() }
    }

    /// Brings a reduced finding into its plainest form, and finds all that grouping goes by.
    pub(crate) fn investigate(&self, finding: &mut Finding) -> Result<()> {
        let (mut failure, mut trials) = (finding.failure(), None);
        if !finding.flaky && !failure.judgement.timed_out() {
            (failure, trials) = self.plainest(failure).map(|(failure, trials)| (failure, Some(trials)))?;
        }
        let clues = self.clues(&failure, trials)?;
        let mut found = finding.clone();
        if failure.text != finding.shader {
            found.set_example(failure.clone(), true)?;
        }
        found.clues = Some(clues);
        (found.listed, found.builds) = (self.listed(&failure, &found.cause())?, self.builds(&found)?);
        *finding = found;
        Ok(())
    }

    /// Two reductions of one bug often stop at different forms. A rewrite that takes a construct away and leaves the
    /// failure shows the way on, and so brings the two closer.
    fn plainest(&self, mut failure: Failure) -> Result<(Failure, Trials)> {
        // At a low level, a shader may need more to make the compiler run the faulty pass at all.
        if let Some(usual) = self.checker.with_usual_options(&failure)? {
            // A reduction ends with the plain command.
            failure = self.checker.reduce_further(&usual)?.unwrap_or(failure);
        } else if failure.judgement.blame == Some(Blame::FrontEnd) {
            failure = self.reduced_from(&failure, &failure)?.unwrap_or(failure);
        }
        let mut tries = 0;
        loop {
            let (trials, mut plainer) = (self.trials(&failure)?, None);
            for form in trials.plainer.iter().take(MOST_DETOURS - tries) {
                tries += 1;
                plainer = self.reduced_from(form, &failure)?;
                if plainer.is_some() {
                    break;
                }
            }
            match plainer {
                Some(plainer) => failure = plainer,
                None => return Ok((failure, trials)),
            }
        }
    }

    /// What `form` reduces to, if that is plainer than `best`. With a construct that `best` lacks, it may be another bug.
    fn reduced_from(&self, form: &Failure, best: &Failure) -> Result<Option<Failure>> {
        let Some(reduced) = self.checker.reduce_further(form)? else { return Ok(None) };
        let constructs =
            |it: &Failure| Shader::from_text(&it.text, &it.target).map(|it| construct::of(&it.program));
        let (before, after) = (constructs(best)?, constructs(&reduced)?);
        let is_plainer = (construct::total(&after), count_tokens(&reduced.text))
            < (construct::total(&before), count_tokens(&best.text));
        Ok(Some(reduced).filter(|_| is_plainer && construct::telling(&after).is_subset(&before)))
    }

    /// Finds what only a reader needs.
    pub(crate) fn consult(&self, finding: &mut Finding) -> Result<()> {
        let failure = finding.failure();
        if self.plan.second_opinion {
            let others = self.installed.get_or_init(|| Catalog::default().installed());
            finding.opinions = self.checker.opinions(&failure, others)?;
        }
        if !finding.reduced {
            finding.builds = self.builds(finding)?;
        } else if !finding.judgement.timed_out() && !finding.flaky {
            let found = self.checker.workaround(&failure, WORKAROUND_TRIES)?;
            finding.workaround = found.map(|found| found.diff("shader.hlsl", "workaround.hlsl"));
        }
        finding.consulted = true;
        Ok(())
    }

    fn trials(&self, failure: &Failure) -> Result<Trials> {
        let Failure { text, target, judgement } = failure;
        let shader = Shader::from_text(text, target)?;
        let all = construct::of(&shader.program);
        let (mut clues, mut plainer) = (Clues { needs: all.clone(), ..Clues::default() }, Vec::new());
        // Each experiment that hangs would cost the whole limit.
        let draft = draft(&shader).filter(|_| !judgement.timed_out());
        for (rewrite, changed) in Rewrite::all().filter_map(|it| Some((it, draft.as_ref()?.everywhere(it)?)))
        {
            let Some(seen) = self.checker.try_on(changed.text(), target, judgement.replay_oracles())? else {
                continue;
            };
            let now = construct::of(changed.program());
            let (lost, is_riskier) = (&all - &now, !construct::telling(&(&now - &all)).is_empty());
            match failure.shows_in(&seen) {
                Some(false) => _ = clues.cures.insert(rewrite.name().into(), lost),
                // If it now fails in another way, or with a new construct, it may have met another bug.
                Some(true) if failure.is_same_kind(&seen) && !is_riskier => {
                    clues.needs = &clues.needs - &lost;
                    clues.misses.insert(rewrite.name().into());
                    let gain = construct::total(&lost);
                    let form =
                        Failure { text: changed.text().into(), target: target.clone(), judgement: seen };
                    plainer.extend((gain > 0).then_some((Reverse(gain), form)));
                }
                _ => {}
            }
        }
        for (name, pairs) in RETYPINGS.iter().filter(|_| draft.is_some()) {
            let text = pairs.iter().fold(text.clone(), |text, (old, new)| retyped(&text, old, new));
            let Some(changed) = Shader::from_text(&text, target).ok().filter(|_| text != failure.text) else {
                continue;
            };
            match self.checker.try_on(&text, target, judgement.replay_oracles())? {
                Some(seen) if seen.verdict == Verdict::Agree => _ = clues.vital.insert((*name).into()),
                Some(seen) if failure.is_same_kind(&seen) => {
                    clues.needs = &clues.needs & &construct::of(&changed.program)
                }
                _ => {}
            }
        }
        plainer.sort_by_key(|(gain, _)| *gain);
        Ok(Trials { clues, plainer: plainer.into_iter().map(|(_, form)| form).collect() })
    }

    fn clues(&self, failure: &Failure, trials: Option<Trials>) -> Result<Clues> {
        let clues = trials.map_or_else(|| self.trials(failure), Ok)?.clues;
        Ok(if failure.judgement.timed_out() {
            clues
        } else {
            Clues { levels: self.checker.levels(failure)?, ..clues }
        })
    }

    /// Those that it was stored with, unless this run has several.
    fn builds(&self, finding: &Finding) -> Result<Vec<Build>> {
        let (failure, builds) = (finding.failure(), finding.target.builds_among(&self.plan.targets));
        if builds.len() < 2 {
            return Ok(finding.builds.clone());
        }
        let judge = |build: &Target| {
            let is_own = build.label() == finding.target.label() && build.version == finding.target.version;
            Ok(Build::new(build, if is_own { Some(true) } else { self.checker.shows_on(&failure, build)? }))
        };
        builds.into_iter().map(judge).collect()
    }

    /// A listed bug goes through the same experiments on the same target, so it matches only in a build that has it.
    fn listed(&self, failure: &Failure, cause: &Cause) -> Result<Option<String>> {
        let (target, mut best) = (&failure.target, None);
        let examples = Listed::all().iter().filter(|it| it.concerns(failure));
        for (listed, example) in examples.flat_map(|it| it.examples().map(move |example| (it, example))) {
            if listed.kind.is_hang() != failure.judgement.timed_out() {
                continue;
            }
            let key = (example.file, serde_json::to_string(target)?);
            let stored = lock(&self.listed).get(&key).cloned();
            let known = match stored {
                Some(known) => known,
                None => {
                    let Ok(shader) = Shader::from_text(example.text, target) else { continue };
                    if !cause.shares_much_with(&construct::of(&shader.program)) {
                        continue;
                    }
                    let known = self.cause_of(&shader, failure)?;
                    lock(&self.listed).insert(key, known.clone());
                    known
                }
            };
            best = best.max(
                known
                    .and_then(|known| cause.likeness_to_listed(&known))
                    .map(|likeness| (likeness, listed.name)),
            );
        }
        Ok(best.map(|(_, name)| name.into()))
    }

    /// How a small shader fails on the target of `like`, if it does.
    fn cause_of(&self, shader: &Shader, like: &Failure) -> Result<Option<Cause>> {
        let seen = self.checker.check_with(
            shader,
            &like.target,
            self.checker.effort(like.judgement.replay_oracles()),
        )?;
        if !seen.verdict.is_failure() {
            return Ok(None);
        }
        let mut failure = Failure::new(shader, &like.target, seen);
        // A listed shader is written to be read, and may have much that its bug does not need.
        if !failure.judgement.timed_out() && count_tokens(&failure.text) > LONGEST_LISTED {
            failure = self.checker.reduce_further(&failure)?.unwrap_or(failure);
        }
        Ok(Some(Cause::new(&failure.target, &failure.judgement, self.clues(&failure, None)?).of_reduced()))
    }
}
