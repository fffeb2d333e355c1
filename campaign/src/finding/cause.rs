//! The evidence of what makes a shader fail, and how alike two failures are by it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use hlslsmith_check::{Blame, Judgement, Target, Verdict};
use hlslsmith_rewrite::Rewrite;
use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use super::construct::{self, Constructs};

/// What experiments on a failure have shown.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Clues {
    /// The rewrites after which it no longer fails, each with the constructs that it takes away.
    pub cures: BTreeMap<String, Constructs>,
    /// Those after which it still does. One that found nothing to change is in neither set.
    pub misses: BTreeSet<String>,
    /// The kinds of resource with which it fails, and not with another in their place.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub vital: BTreeSet<String>,
    /// The constructs that it has in every form that fails.
    pub needs: Constructs,
    /// Whether each level of optimisation shows it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub levels: BTreeMap<String, bool>,
}

/// These change nearly any shader, and cure many a bug by chance.
const SWEEPING: [&str; 11] = [
    "idle-statement",
    "definition",
    "result-cast",
    "inline",
    "argument-temporary",
    "operand-temporary",
    "literal-temporary",
    "outline",
    "once-do",
    "once-for",
    "dead-branch",
];

/// These only move code about, so they say what a bug needs only where they happen to take a construct away.
const MOVING: [&str; 10] = [
    "add-loop",
    "add-unroll",
    "add-branch",
    "add-flatten",
    "test-in-body",
    "for-as-while",
    "while-as-do",
    "break-as-flag",
    "rest-as-else",
    "invert-if",
];

impl Clues {
    /// The cures that say something of the cause, the most specific first.
    pub(crate) fn telling_cures(&self) -> Vec<&str> {
        let mut names: Vec<&str> =
            self.cures.keys().map(String::as_str).filter(|name| !SWEEPING.contains(name)).collect();
        names.sort_by_key(|name| Rewrite::named(name));
        names
    }

    /// The most specific of those that take something away, whether or not that has a name.
    pub(super) fn key_cure(&self) -> Option<&str> {
        self.telling_cures().into_iter().find(|&name| !self.cures[name].is_empty() || !MOVING.contains(&name))
    }

    /// What that takes away.
    pub(crate) fn focus(&self) -> Constructs {
        self.key_cure().map(|name| self.cures[name].clone()).unwrap_or_default()
    }
}

/// One bad pointer makes several instructions in a row fault, so the last byte of an address says too much.
fn with_rough_address(message: &str) -> String {
    static ADDRESS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(\w\+0x[0-9a-f]+)[0-9a-f]{2}\b").expect("the pattern is valid"));
    ADDRESS.replace_all(message, "$1").into_owned()
}

/// A focus without the places where it is used.
fn core(focus: &Constructs) -> Constructs {
    let own: Constructs = focus.iter().filter(|name| !construct::names_use(name)).cloned().collect();
    if own.is_empty() { focus.clone() } else { own }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cause {
    /// The program that is blamed: the device, a step or the compiler.
    pub(super) culprit: String,
    pub(super) verdict: Verdict,
    pub(super) stage: Option<String>,
    /// Each stage was run by itself, so one bug is always blamed on one.
    pub(super) is_exact: bool,
    pub(super) sees_source: bool,
    pub(crate) message: Option<String>,
    pub(crate) clues: Clues,
    /// Parts of those, which each failure in a campaign is held against.
    pub(super) telling: Constructs,
    pub(super) core: Constructs,
    cures: Vec<String>,
    pub(super) listed: Option<String>,
    pub(super) reduced: bool,
    pub(super) flaky: bool,
    pub(super) tokens: usize,
}

impl Cause {
    /// Of a failure that is not reduced.
    pub(crate) fn new(target: &Target, judgement: &Judgement, clues: Clues) -> Self {
        let Judgement { verdict, blame, difference, device, .. } = judgement;
        let culprit = match device {
            Some(device) if judgement.blames_driver() => device.clone(),
            // The blame names the program, which is the same whoever runs it.
            _ if blame.as_ref().is_some_and(Blame::is_step) => String::new(),
            _ => target.family(),
        };
        let sees_source = blame.as_ref().is_some_and(Blame::sees_source);
        Self {
            culprit,
            // One miscompilation gives a wrong value in one shader and an endless loop in the next.
            verdict: if difference.is_some() { Verdict::WrongResult } else { *verdict },
            stage: blame.as_ref().map(Blame::to_string),
            is_exact: target.is_in_process()
                || judgement.blames_driver()
                || blame.as_ref().is_some_and(Blame::is_step),
            sees_source,
            message: judgement.telling_message().map(|message| with_rough_address(&message)),
            telling: construct::telling_in_stage(&clues.needs, &clues.vital, sees_source),
            core: core(&clues.focus()),
            cures: clues.telling_cures().into_iter().map(Into::into).collect(),
            clues,
            listed: None,
            reduced: false,
            flaky: false,
            tokens: 0,
        }
    }

    pub(crate) fn of_reduced(self) -> Self {
        Self { reduced: true, ..self }
    }

    /// The less it needs, the more surely all of that belongs to its cause.
    pub(super) fn plainness(&self) -> impl Ord + use<> {
        (!self.reduced, construct::total(&self.clues.needs), self.tokens)
    }

    /// The least is the best to show.
    pub(crate) fn rank(&self) -> impl Ord + use<> {
        (!self.reduced, self.verdict, self.tokens)
    }

    /// No grouping could tell the two apart.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.reduced && *self == Self { tokens: self.tokens, ..other.clone() }
    }

    /// Nothing but the shaders tells the two apart.
    pub(crate) fn looks_like(&self, other: &Self) -> bool {
        self.is_beside(other) && (self.verdict, &self.message) == (other.verdict, &other.message)
    }

    /// In the same stage of the same program.
    fn is_beside(&self, other: &Self) -> bool {
        (&self.culprit, &self.stage) == (&other.culprit, &other.stage)
    }

    fn has_needs_of(&self, known: &Self) -> bool {
        known.telling.is_subset(&self.telling)
    }

    fn outlives_cure_of(&self, known: &Self) -> bool {
        known.cures.iter().any(|name| self.clues.misses.contains(name))
    }

    /// The cures of `known` are worth trying on this unreduced failure.
    pub(crate) fn suspects(&self, known: &Self) -> bool {
        if !known.reduced || !self.is_beside(known) {
            return false;
        }
        let has_message = self.message.is_some() && self.looks_like(known);
        let (focus, is_built) = (&known.core, |it: &Self| it.verdict == Verdict::WrongResult);
        let has_focus = !is_built(self)
            && !is_built(known)
            && known.clues.key_cure().is_some()
            && focus.is_subset(&self.clues.needs);
        let has_needs = self.verdict == known.verdict && self.has_needs_of(known);
        has_message || has_focus || has_needs
    }

    /// Nothing speaks against this unreduced failure being `known`.
    pub(crate) fn may_be(&self, known: &Self) -> bool {
        let has_all = self.message.is_some() || self.has_needs_of(known);
        known.reduced && self.looks_like(known) && has_all && !self.outlives_cure_of(known)
    }

    pub(crate) fn is_cured_like(&self, known: &Self) -> bool {
        self.suspects(known)
            && !self.outlives_cure_of(known)
            && known.cures.iter().any(|name| self.clues.cures.contains_key(name))
    }

    /// Its message shows this unreduced failure to be `known`.
    pub(crate) fn says_it_is(&self, known: &Self) -> bool {
        self.message.is_some() && self.looks_like(known) && !self.outlives_cure_of(known)
    }

    /// Each construct that says something of this failure, named together with its stage.
    pub(crate) fn constructs_in_stage(&self) -> impl Iterator<Item = String> {
        let place = format!("{}: {}", self.culprit, self.stage.as_deref().unwrap_or_default());
        self.telling.iter().map(move |name| format!("{place}: {name}"))
    }

    /// A shader with these constructs is worth comparing with it.
    pub(crate) fn shares_much_with(&self, constructs: &Constructs) -> bool {
        self.message.is_some() || self.clues.needs.is_empty() || !self.clues.needs.is_disjoint(constructs)
    }
}
