//! One HTML page for any number of campaigns, with no script and nothing to fetch.
//!
//! These modules compute plain values, and the template alone writes markup, so all text is escaped.

mod chart;
mod finding;
mod highlight;

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;

use crate::finding::store::entries;
use crate::run::{CAMPAIGN, State};
use crate::{Finding, Totals, Unjudged};
use chart::Chart;
use finding::Card;

/// In a campaign's folder, with one subfolder for each cargo-fuzz target.
const ARTIFACTS: &str = "artifacts";

/// Campaigns and findings, with the findings of one bug merged.
#[derive(Debug, Default)]
pub struct Page {
    campaigns: Vec<(PathBuf, State)>,
    /// The gravest first. In each, the best example comes first.
    bugs: Vec<Vec<Finding>>,
    /// libFuzzer's artifacts that gave no finding.
    artifacts: Vec<PathBuf>,
}

#[derive(Serialize)]
struct View<'a> {
    totals: &'a Totals,
    verdicts: Vec<(&'static str, u64)>,
    cards: Vec<Card>,
    campaigns: Vec<(String, &'a Totals)>,
    charts: Vec<Chart>,
    rejections: Vec<&'a Unjudged>,
    others: Vec<&'a Unjudged>,
    artifacts: Vec<String>,
}

impl Page {
    /// Each of `dirs` is a campaign, a finding or a folder of findings. What is named twice counts once.
    pub fn read(dirs: &[PathBuf]) -> Result<Self> {
        let mut page = Self::default();
        let mut seen = HashSet::new();
        let mut is_new = |path: PathBuf| {
            let real = fs::canonicalize(&path).with_context(|| format!("cannot read {}", path.display()))?;
            anyhow::Ok(seen.insert(real))
        };
        for dir in dirs {
            let findings = Finding::read_all(dir)?;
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
                    page.add(finding);
                }
            }
        }
        for bug in &mut page.bugs {
            bug.sort_by_cached_key(|finding| {
                (!finding.reduced, hlslsmith_hlsl::count_tokens(&finding.shader))
            });
        }
        page.bugs.sort_by_key(|bug| (bug[0].judgement.verdict, !bug[0].reduced, Reverse(hits(bug))));
        Ok(page)
    }

    fn add(&mut self, finding: Finding) {
        let is_same = |other: &Finding| {
            other.is_like(&finding) || (other.shader == finding.shader && other.title() == finding.title())
        };
        match self.bugs.iter_mut().find(|bug| bug.iter().any(is_same)) {
            Some(bug) => bug.push(finding),
            None => self.bugs.push(vec![finding]),
        }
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
            cards: self.bugs.iter().map(|bug| Card::new(bug)).collect(),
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

fn hits(bug: &[Finding]) -> u64 {
    bug.iter().fold(0, |sum, finding| sum.saturating_add(finding.hits))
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
