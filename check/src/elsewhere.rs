//! Tries a failure's shader elsewhere: on other compilers, other builds and other levels of optimisation.

use std::collections::BTreeMap;

use anyhow::Result;
use hlslsmith_hlsl::CompileOptions;
use hlslsmith_machine::Lane;
use hlslsmith_toolchain::Stopped;
use serde::{Deserialize, Serialize};

use crate::target::{Compiler, is_level};
use crate::{Catalog, Checker, Difference, Failure, Judgement, Oracle, Shader, Target, Verdict};

/// Stands for no flag among the levels of optimisation.
const DEFAULT_LEVEL: &str = "default";

/// What other compilers make of a failure's shader. One that refuses it, or is wrong in its own way, is in neither list.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Opinions {
    /// They side with the reference.
    pub seconded_by: Vec<String>,
    /// They side with the target.
    pub contradicted_by: Vec<String>,
}

impl Opinions {
    /// All that took a side took the target's, so the mistake may be ours.
    pub fn is_doubtful(&self) -> bool {
        self.seconded_by.is_empty() && !self.contradicted_by.is_empty()
    }
}

impl Catalog {
    /// The outside compilers that can be run here.
    pub fn installed(&self) -> Vec<Target> {
        self.names().filter_map(|name| self.target(name).ok()).collect()
    }
}

impl Failure {
    /// Whether the failure shows in what another run of its shader gave, if that says.
    pub fn shows_in(&self, seen: &Judgement) -> Option<bool> {
        // A reduced shader may write nothing, and then valid code that ends is all that a fix can give.
        let is_blank = self.judgement.difference.is_none() || seen.coverage.skipped == 0;
        match seen.verdict {
            verdict if verdict.is_fault() || verdict == self.judgement.verdict => Some(true),
            Verdict::Agree => Some(false),
            Verdict::Undefined if is_blank => Some(false),
            _ => None,
        }
    }

    /// Its text with what its flags mean, and with `flags` in their place.
    fn with_flags(&self, flags: impl FnOnce(&[String]) -> Vec<String>) -> Result<String> {
        let Shader { mut case, sources, .. } = Shader::from_text(&self.text, &self.target)?;
        let mut options = CompileOptions::from_flags(flags(case.options.flags()))?;
        case.options.meaning().into_iter().for_each(|flag| options.set(flag));
        case.options = options;
        Ok(case.with_text_of(&sources))
    }
}

impl Checker {
    /// Each of `others` is held to the failure's dialect, since it may be our table of dialects that is wrong.
    pub fn opinions(&self, failure: &Failure, others: &[Target]) -> Result<Opinions> {
        let (text, own) = (failure.with_flags(|_| Vec::new())?, &failure.target);
        let is_same = |other: &Target| {
            other.family() == own.family()
                || own.version.is_none() && other.program_name() == own.program_name()
        };
        let mut opinions = Opinions::default();
        for other in others.iter().filter(|other| !is_same(other)) {
            let held = Target { dialect: own.dialect, ..other.clone() };
            let Some(seen) = self.try_on(&text, &held, &[Oracle::Interp])? else { continue };
            let ours = &failure.judgement;
            let is_alike = match (&ours.difference, &seen.difference) {
                (Some(ours), Some(theirs)) => has_same_values(ours, theirs),
                // A compiler that lacks part of the language says nothing by refusing it.
                _ if seen.verdict == Verdict::Rejected => {
                    ours.verdict == seen.verdict && Shader::from_text(&text, other).is_ok()
                }
                // Only our own readers can be wrong about invalid code, and nobody about a crash.
                _ => {
                    (seen.verdict, seen.evidence, ours.evidence) == (Verdict::InvalidOutput, None, None)
                        && seen.telling_message() == ours.telling_message()
                }
            };
            if is_alike {
                opinions.contradicted_by.push(other.name.clone());
            } else if failure.shows_in(&seen) == Some(false) {
                opinions.seconded_by.push(other.name.clone());
            }
        }
        Ok(opinions)
    }

    /// Whether another build of the failure's compiler shows it, if that can be told.
    pub fn shows_on(&self, failure: &Failure, build: &Target) -> Result<Option<bool>> {
        let mut build = Target { overrides: Default::default(), ..build.clone() };
        build.inherit(&failure.target);
        let seen = self.try_on(&failure.text, &build, failure.judgement.replay_oracles())?;
        Ok(seen.and_then(|seen| failure.shows_in(&seen)))
    }

    /// Whether each level of optimisation shows it. A level that cannot be judged is left out.
    pub fn levels(&self, failure: &Failure) -> Result<BTreeMap<String, bool>> {
        let mut shown = BTreeMap::new();
        let Compiler::External(external) = &failure.target.compiler else { return Ok(shown) };
        if external.levels.is_empty() || external.tool.args.iter().any(|word| is_level(word)) {
            return Ok(shown);
        }
        for level in external.levels.iter().map(Some).chain([None]) {
            let text = failure.with_flags(|flags| {
                flags.iter().filter(|it| !is_level(it)).chain(level).cloned().collect()
            })?;
            let seen = self.try_on(&text, &failure.target, failure.judgement.replay_oracles())?;
            let name = level.map_or(DEFAULT_LEVEL, String::as_str).to_owned();
            shown.extend(seen.and_then(|seen| failure.shows_in(&seen)).map(|shows| (name, shows)));
        }
        Ok(shown)
    }

    /// The same failure without its profile, its 16-bit types and its level of optimisation, as far as it can do without.
    pub fn with_usual_options(&self, failure: &Failure) -> Result<Option<Failure>> {
        let mut best = None;
        for drops_level in [true, false] {
            let from = best.as_ref().unwrap_or(failure);
            let Shader { mut case, sources, .. } = Shader::from_text(&from.text, &from.target)?;
            let text = match case.options.without_profile() {
                _ if drops_level && !case.options.flags().iter().any(|it| is_level(it)) => continue,
                _ if drops_level => {
                    from.with_flags(|flags| flags.iter().filter(|it| !is_level(it)).cloned().collect())?
                }
                options if options == case.options => continue,
                options => {
                    case.options = options;
                    case.with_text_of(&sources)
                }
            };
            let seen = self.try_on(&text, &from.target, from.judgement.replay_oracles())?;
            let usual = seen.filter(|seen| failure.is_same_kind(seen)).map(|judgement| Failure {
                text,
                judgement,
                ..failure.clone()
            });
            best = usual.or(best);
        }
        Ok(best)
    }

    /// A shader that `target` cannot be given, and a target that cannot be run, give no judgement.
    pub fn try_on(&self, text: &str, target: &Target, oracles: &[Oracle]) -> Result<Option<Judgement>> {
        let Ok(shader) = Shader::from_text(text, target) else { return Ok(None) };
        let mut effort = self.effort(oracles);
        effort.blames_hangs = false;
        match self.check_with(&shader, target, effort) {
            Err(error) if error.is::<Stopped>() => Err(error),
            seen => Ok(seen.ok()),
        }
    }
}

/// Both are wrong in the same rows, and alike in every word of them that is compared.
fn has_same_values(ours: &Difference, theirs: &Difference) -> bool {
    let is_alike = |&row: &usize| match [&ours.expected, &ours.actual, &theirs.actual].map(|it| it.get(row)) {
        [Some(Lane::Value(expected)), Some(Lane::Value(ours)), Some(Lane::Value(theirs))] => {
            (0..4).all(|word| expected[word].is_none() || ours[word] == theirs[word])
        }
        [_, ours, theirs] => ours == theirs,
    };
    (&ours.output, &ours.lanes) == (&theirs.output, &theirs.lanes) && ours.lanes.iter().all(is_alike)
}
