//! The examples that are taken for one bug, and what they say together.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Finding, Mark, group};
use crate::Listed;

#[derive(Clone, Debug)]
pub struct Bug {
    /// The best first.
    examples: Vec<Finding>,
}

/// What one of several builds of a compiler makes of a shader.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Build {
    pub label: String,
    pub version: Option<String>,
    /// `None` if it refuses the shader, or its code cannot be judged.
    pub fails: Option<bool>,
}

/// How the newest build stands to those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Change {
    New,
    Common,
    Fixed,
    /// One of the two could not be judged.
    Unclear,
}

impl Build {
    pub fn new(target: &hlslsmith_check::Target, fails: Option<bool>) -> Self {
        Self { label: target.label().into(), version: target.version.clone(), fails }
    }

    /// For a table's cell.
    pub fn outcome(&self) -> &'static str {
        self.fails.map_or("not judged", |fails| if fails { "fails" } else { "passes" })
    }

    /// What the builds make of a bug, from what they make of each of its examples.
    ///
    /// The newest has it if any example fails there. An older one must fail on half of them, since a single example may
    /// well meet another bug there, which would hide a regression.
    pub fn of_all(examples: &[&[Self]]) -> Vec<Self> {
        let first = examples.iter().find(|builds| !builds.is_empty()).copied().unwrap_or_default();
        let sum = |(place, build): (usize, &Self)| {
            let same = examples
                .iter()
                .copied()
                .flatten()
                .filter(|it| (&it.label, &it.version) == (&build.label, &build.version));
            let outcomes: Vec<bool> = same.filter_map(|it| it.fails).collect();
            let (failed, is_newest) =
                (outcomes.iter().filter(|&&fails| fails).count(), place + 1 == first.len());
            let fails = if is_newest { failed > 0 } else { 2 * failed >= outcomes.len() };
            Self { fails: (!outcomes.is_empty()).then_some(fails), ..build.clone() }
        };
        first.iter().enumerate().map(sum).collect()
    }
}

impl Change {
    /// Of builds with the oldest first, if there are several.
    pub fn of(builds: &[Build]) -> Option<Self> {
        let [earlier @ .., before, newest] = builds else { return None };
        Some(match (before.fails, newest.fails) {
            (Some(false), Some(true)) => Self::New,
            (Some(true), Some(true)) => Self::Common,
            (Some(_), Some(false)) => Self::Fixed,
            (_, Some(false)) if earlier.iter().any(|build| build.fails == Some(true)) => Self::Fixed,
            _ => Self::Unclear,
        })
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::New => "new",
            Self::Common => "common",
            Self::Fixed => "fixed",
            Self::Unclear => "unclear",
        })
    }
}

impl Bug {
    /// One for each cause, the gravest first. The order of `examples` changes nothing.
    pub fn group(examples: Vec<Finding>) -> Vec<Self> {
        let causes: Vec<_> = examples.iter().map(Finding::cause).collect();
        let groups = group::by_cause(&examples.iter().zip(&causes).collect::<Vec<_>>());
        let bug = |group: Vec<usize>| Self::new(group.into_iter().map(|at| examples[at].clone()).collect());
        Self::sorted(groups.into_iter().map(bug).collect())
    }

    pub(crate) fn new(examples: Vec<Finding>) -> Self {
        assert!(!examples.is_empty());
        Self { examples }
    }

    pub(crate) fn sorted(mut bugs: Vec<Self>) -> Vec<Self> {
        bugs.sort_by_key(|bug| (bug.best().judgement.verdict, !bug.best().reduced, Reverse(bug.hits())));
        bugs
    }

    pub fn best(&self) -> &Finding {
        &self.examples[0]
    }

    pub fn examples(&self) -> &[Finding] {
        &self.examples
    }

    pub fn hits(&self) -> u64 {
        let hits = self.examples.iter().flat_map(|example| [example.own_hits, example.waiting_hits]);
        hits.fold(0, u64::saturating_add)
    }

    /// What `triage` was given, and took for this bug.
    pub fn files(&self) -> BTreeSet<&str> {
        self.examples.iter().flat_map(|example| &example.files).map(String::as_str).collect()
    }

    pub fn listed(&self) -> Option<&'static Listed> {
        self.examples.iter().find_map(|example| Listed::named(example.listed.as_ref()?))
    }

    /// The link, if the user has marked it so.
    pub fn reported(&self) -> Option<&str> {
        self.marks().find_map(|mark| if let Mark::Reported(link) = mark { Some(link.as_str()) } else { None })
    }

    /// The reason, if the user has marked it so.
    pub fn not_a_bug(&self) -> Option<&str> {
        self.marks().find_map(|mark| if let Mark::NotABug(why) = mark { Some(why.as_str()) } else { None })
    }

    fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.examples.iter().flat_map(|example| &example.marks)
    }

    /// Every other compiler that took a side took the target's.
    pub fn is_doubtful(&self) -> bool {
        self.best().opinions.is_doubtful()
    }

    /// It counts against the compiler in an exit status.
    pub fn is_fault(&self) -> bool {
        self.not_a_bug().is_none() && self.examples.iter().any(|example| example.judgement.verdict.is_fault())
    }

    /// The oldest first. Empty unless several builds ran side by side.
    pub fn builds(&self) -> Vec<Build> {
        Build::of_all(&self.examples.iter().map(|example| &example.builds[..]).collect::<Vec<_>>())
    }

    pub fn change(&self) -> Option<Change> {
        Change::of(&self.builds())
    }

    /// What a reader should know beside the title, as short phrases.
    pub fn remarks(&self) -> Vec<String> {
        let opinions = &self.best().opinions;
        let names = |verb: &str, names: &[String]| {
            (!names.is_empty()).then(|| format!("{verb} by {}", names.join(", ")))
        };
        let remarks = [
            self.listed().map(|listed| format!("this is the listed bug {}", listed.name)),
            self.reported().map(|link| format!("reported as {link}")),
            self.not_a_bug()
                .map(|why| format!("marked as not a bug{}{why}", if why.is_empty() { "" } else { ": " })),
            names("seconded", &opinions.seconded_by),
            names("contradicted", &opinions.contradicted_by),
        ];
        remarks.into_iter().flatten().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_example_that_meets_another_bug_hides_no_regression() {
        let example = |old| {
            [("old", old), ("new", true)].map(|(label, fails)| Build {
                label: label.into(),
                version: None,
                fails: Some(fails),
            })
        };
        let (new, common) = (example(false), example(true));
        assert_eq!(Change::of(&Build::of_all(&[&new, &common, &new])), Some(Change::New));
        assert_eq!(Change::of(&Build::of_all(&[&new, &common])), Some(Change::Common));
    }

    #[test]
    fn only_what_the_build_before_got_right_is_new() {
        let change = |outcomes: &[Option<bool>]| {
            let build = |&fails| Build { label: String::new(), version: None, fails };
            Change::of(&outcomes.iter().map(build).collect::<Vec<_>>())
        };
        let (fails, passes) = (Some(true), Some(false));
        assert_eq!(change(&[fails]), None);
        assert_eq!(change(&[fails, passes, fails]), Some(Change::New));
        assert_eq!(change(&[passes, fails, fails]), Some(Change::Common));
        assert_eq!(change(&[fails, passes, passes]), Some(Change::Fixed));
        assert_eq!(change(&[None, fails]), Some(Change::Unclear));
        assert_eq!(change(&[fails, None]), Some(Change::Unclear));
    }
}
