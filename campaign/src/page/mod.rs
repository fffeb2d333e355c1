//! One HTML page for any number of campaigns, with no script and nothing to fetch.
//!
//! These modules compute plain values, and the template alone writes markup, so all text is escaped.

mod chart;
mod finding;
mod highlight;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;

use crate::finding::store::entries;
use crate::run::{CAMPAIGN, State};
use crate::{Bug, Change, Finding, Totals, Unjudged};
use chart::Chart;
use finding::Card;

/// In a campaign's folder, with one subfolder for each cargo-fuzz target.
const ARTIFACTS: &str = "artifacts";
const DOUBT: &str =
    "Every other compiler that took a side took the target's, so the mistake may be hlslsmith's.";

/// Campaigns and findings, with the findings of one bug merged.
#[derive(Debug, Default)]
pub struct Page {
    campaigns: Vec<(PathBuf, State)>,
    /// The gravest first.
    bugs: Vec<Bug>,
    /// libFuzzer's artifacts that gave no finding.
    artifacts: Vec<PathBuf>,
}

#[derive(Serialize)]
struct View<'a> {
    totals: &'a Totals,
    verdicts: Vec<(&'static str, u64)>,
    findings: usize,
    sections: Vec<Section>,
    campaigns: Vec<(String, &'a Totals)>,
    charts: Vec<Chart>,
    rejections: Vec<&'a Unjudged>,
    others: Vec<&'a Unjudged>,
    artifacts: Vec<String>,
}

/// The bugs of one compiler, or those that are listed apart.
#[derive(Serialize)]
struct Section {
    title: String,
    remark: Option<&'static str>,
    /// The labels and versions of the builds that ran side by side, the oldest first.
    builds: Vec<(String, Option<String>)>,
    /// How many bugs are new, common and so on.
    changes: Vec<(Change, usize)>,
    cards: Vec<Card>,
}

impl Page {
    /// Each of `dirs` is a campaign, a finding or a folder of findings. What is named twice counts once.
    pub fn read(dirs: &[PathBuf]) -> Result<Self> {
        let (mut page, mut examples) = (Self::default(), Vec::new());
        let mut seen = HashSet::new();
        let mut is_new = |path: PathBuf| {
            let real = fs::canonicalize(&path).with_context(|| format!("cannot read {}", path.display()))?;
            anyhow::Ok(seen.insert(real))
        };
        for dir in dirs {
            let findings = Finding::read_examples(dir)?;
            let is_campaign = dir.join(CAMPAIGN).exists();
            let artifacts = dir.join(ARTIFACTS);
            if artifacts.is_dir() && is_new(artifacts.clone())? {
                for folder in entries(&artifacts)?.iter().filter(|folder| folder.is_dir()) {
                    page.artifacts.extend(entries(folder)?);
                }
            }
            ensure!(
                is_campaign || artifacts.is_dir() || !findings.is_empty(),
                "{} holds no campaign and no finding",
                dir.display()
            );
            if is_campaign && is_new(dir.join(CAMPAIGN))? {
                page.campaigns.push((dir.clone(), State::read(dir)?));
            }
            for finding in findings {
                if is_new(finding.dir.clone())? {
                    examples.push(finding);
                }
            }
        }
        Ok(Self { bugs: Bug::group(examples), ..page })
    }

    fn sections(&self) -> Vec<Section> {
        let mut shelves: BTreeMap<_, Vec<&Bug>> = BTreeMap::new();
        for bug in &self.bugs {
            let key = match () {
                () if bug.not_a_bug().is_some() => (2, "Marked as not a bug".into(), None),
                () if bug.is_doubtful() => (1, "Doubtful".into(), Some(DOUBT)),
                () => (0, bug.best().culprit(), None),
            };
            shelves.entry(key).or_default().push(bug);
        }
        let mut numbers = 1..;
        let section = |((_, title, remark), mut bugs): (_, Vec<&Bug>)| {
            bugs.sort_by_key(|bug| bug.change().unwrap_or(Change::Unclear));
            let (mut builds, mut changes) = (Vec::new(), BTreeMap::new());
            for bug in &bugs {
                bug.change().iter().for_each(|&change| *changes.entry(change).or_default() += 1);
                for build in bug.builds().into_iter().map(|build| (build.label, build.version)) {
                    builds.extend((!builds.contains(&build)).then_some(build));
                }
            }
            let cards =
                bugs.iter().zip(&mut numbers).map(|(bug, number)| Card::new(bug, number, &builds)).collect();
            Section { title, remark, builds, changes: changes.into_iter().collect(), cards }
        };
        shelves.into_iter().map(section).collect()
    }

    pub fn distinct_findings(&self) -> usize {
        self.bugs.len()
    }

    pub fn to_html(&self) -> Result<String> {
        let mut totals = Totals::default();
        self.campaigns.iter().for_each(|(_, state)| totals.add(&state.totals));
        let mut unjudged: Vec<&Unjudged> = totals.unjudged.iter().collect();
        unjudged.sort_by_key(|entry| Reverse(entry.count));
        let (rejections, others) = unjudged.into_iter().partition(|entry| entry.kind == "rejected");
        let timelines: Vec<_> = self.campaigns.iter().map(|(_, state)| &state.timeline[..]).collect();
        let view = View {
            totals: &totals,
            verdicts: totals.verdicts.iter().map(|(verdict, &count)| (verdict.name(), count)).collect(),
            findings: self.bugs.len(),
            sections: self.sections(),
            campaigns: self
                .campaigns
                .iter()
                .map(|(dir, state)| (dir.display().to_string(), &state.totals))
                .collect(),
            charts: chart::charts(&timelines),
            rejections,
            others,
            artifacts: self.artifacts.iter().map(|path| path.display().to_string()).collect(),
        };
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.add_filter("count", count);
        environment.add_filter("duration", duration);
        // The suffix of the name turns escaping on.
        environment.add_template("page.html", include_str!("page.html"))?;
        environment.add_template("page.css", include_str!("page.css"))?;
        Ok(environment.get_template("page.html")?.render(Serde(view))? + "\n")
    }
}

/// Such as `12,345`.
fn count(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

fn duration(seconds: f64) -> String {
    let (number, unit) = match seconds {
        ..120.0 => (seconds, "s"),
        ..7200.0 => (seconds / 60.0, "min"),
        _ => (seconds / 3600.0, "h"),
    };
    format!("{} {unit}", (number * 10.0).round() / 10.0)
}
