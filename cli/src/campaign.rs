//! What `fuzz` and `triage` share: the options for findings, the progress line and the summary.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use hlslsmith_campaign::{Bug, Build, Change, Event, Finding, Plan, Slow, Summary, Totals};
use hlslsmith_check::{Settings, Target};
use serde_json::json;

use crate::output::{ProgressLine, count};
use crate::status::Status;

/// The summary shows this many of the messages of what was not judged.
const SHOWN_MESSAGES: usize = 12;

#[derive(clap::Args)]
pub(crate) struct KeepOptions {
    /// Also make a finding of each kind of rejection
    #[arg(long)]
    reduce_rejections: bool,
    /// A finding, or a folder of them, whose bugs are only counted. Repeatable
    #[arg(long, value_name = "DIR")]
    known: Vec<PathBuf>,
    /// Do not give each finding's shader to the other installed compilers
    #[arg(long)]
    no_second_opinion: bool,
    /// Print the summary as one JSON object
    #[arg(long)]
    pub(crate) json: bool,
}

impl KeepOptions {
    pub(crate) fn apply(&self, plan: &mut Plan) -> Result<()> {
        (plan.reduce_rejections, plan.second_opinion) = (self.reduce_rejections, !self.no_second_opinion);
        Target::label_builds(&mut plan.targets)?;
        for dir in &self.known {
            let known = Finding::read_examples(dir)?;
            // A nightly job may well start with none.
            if known.is_empty() {
                note!("warning: --known {} holds no findings, so every bug counts as new", dir.display());
            }
            plan.known.extend(known);
        }
        Ok(())
    }
}

/// Runs it, and prints its summary.
pub(crate) fn run(settings: Settings, plan: &Plan, json: bool) -> Result<Summary> {
    let mut line = ProgressLine::new();
    let summary = hlslsmith_campaign::fuzz(settings, plan, &mut |event| match event {
        Event::Note(text) => line.note(text),
        Event::Progress { totals, findings, reducing, waiting, awaited } => {
            let mut text = format!("{}, {}", pace(totals), count(findings as u64, "finding"));
            text.extend((reducing > 0).then(|| format!(", reducing {reducing}")));
            text.extend((waiting > 0).then(|| format!(", {waiting} queued")));
            text.extend(awaited.map(|(task, time)| format!("; waiting for {task} ({}s)", time.as_secs())));
            line.show(text);
        }
        _ => {}
    })?;
    drop(line);

    if json {
        let mut object = serde_json::to_value(&summary.totals)?;
        object["seed"] = json!(summary.seed);
        object["waiting"] = json!(summary.waiting);
        object["slow"] = summary.slow.iter().map(|slow| slow.case).collect();
        object["findings"] = summary.findings.iter().map(to_json).collect();
        object["like_known"] = summary.like_known.iter().map(to_json).collect();
        say!("{object}")?;
    } else {
        print_summary(plan, &summary)?;
    }
    Ok(summary)
}

fn to_json(bug: &Bug) -> serde_json::Value {
    let finding @ Finding { judgement, opinions, .. } = bug.best();
    json!({
        "dir": finding.dir.display().to_string(), "verdict": judgement.verdict, "hits": bug.hits(),
        "blame": judgement.blame, "target": finding.target.name, "title": finding.title(), "reduced": finding.reduced,
        "seconded_by": opinions.seconded_by, "contradicted_by": opinions.contradicted_by, "doubtful": bug.is_doubtful(),
        "listed": bug.listed().map(|listed| listed.name), "reported": bug.reported(), "not_a_bug": bug.not_a_bug(),
        "builds": bug.builds(), "change": bug.change(), "files": bug.files(),
    })
}

pub(crate) fn status(summary: &Summary) -> Status {
    // A run that had nothing left to do answers for the earlier ones.
    let totals = if summary.totals.generated == 0 { &summary.overall } else { &summary.totals };
    if summary.findings.iter().any(Bug::is_fault) {
        Status::Fault
    } else if totals.internal_errors() > 0 {
        Status::Failed
    } else if totals.checked == 0
        || totals.by_target.values().any(|&judged| judged == 0)
        || summary.slow.iter().any(Slow::may_hang)
    {
        Status::Unjudged
    } else {
        Status::Clean
    }
}

fn pace(totals: &Totals) -> String {
    let time = humantime::format_duration(Duration::from_secs(totals.seconds as u64));
    let rate = totals.generated as f64 / totals.seconds.max(0.001);
    format!("{} in {time} ({rate:.1} a second), {} judged", count(totals.generated, "case"), totals.checked)
}

fn print_summary(plan: &Plan, summary: &Summary) -> Result<()> {
    let totals = &summary.totals;
    let by = totals.by_oracle;
    say!("{}: interp {}, gpu {}, smt {}", pace(totals), by.interp, by.gpu, by.smt)?;
    if summary.overall.generated > totals.generated {
        say!("with earlier runs: {}", pace(&summary.overall))?;
    }
    let verdicts: Vec<String> =
        totals.verdicts.iter().map(|(verdict, number)| format!("{number} {verdict}")).collect();
    if !verdicts.is_empty() {
        say!("verdicts: {}", verdicts.join(", "))?;
    }
    let words = totals.words_compared + totals.words_skipped;
    // Rounded down, so that 100% means all.
    if let Some(share) = (totals.words_compared * 1000).checked_div(words) {
        say!(
            "compared {}.{}% of the {words} words that the shaders with valid code wrote",
            share / 10,
            share % 10
        )?;
    }
    if totals.skipped > 0 {
        say!(
            "{} skipped to steer around frequent bugs (--no-steer runs them)",
            count(totals.skipped, "case")
        )?;
    }
    if totals.rewritten > 0 {
        say!("{} rewritten around known bugs", count(totals.rewritten, "case"))?;
    }
    if totals.known_hits > 0 {
        say!("{} of known findings", count(totals.known_hits, "hit"))?;
    }

    if summary.waiting > 0 {
        let (failures, queue) = (count(summary.waiting as u64, "failure"), plan.dir.join("queue"));
        say!("{failures} left in {}, for the next run to reduce", queue.display())?;
    }
    if !summary.slow.is_empty() {
        say!(
            "there was no time to see whether these hang; `check` them, or give more --time or a lower --time-limit:"
        )?;
    }
    for slow in &summary.slow {
        say!("  {} (over {:.0?})", plan.dir.join(&slow.example).display(), slow.lasted)?;
    }

    for finding in summary.like_known.iter().map(Bug::best) {
        say!("taken for a known finding, and kept in case it is not: {}", finding.dir.display())?;
    }

    let mut unjudged: Vec<_> = totals.unjudged.iter().collect();
    unjudged.sort_by_key(|entry| std::cmp::Reverse(entry.count));
    if !unjudged.is_empty() {
        say!("\nnot judged, or not fully (examples in {}):", plan.dir.join("unjudged").display())?;
    }
    for entry in unjudged.iter().take(SHOWN_MESSAGES) {
        say!("{:>7}  {} {}: {}", entry.count, entry.target, entry.kind, entry.message)?;
    }
    if unjudged.len() > SHOWN_MESSAGES {
        say!(
            "         and {} in campaign.json",
            count((unjudged.len() - SHOWN_MESSAGES) as u64, "more message")
        )?;
    }
    if totals.internal_errors() > 0 {
        say!("an internal-error is a bug in hlslsmith, not in the compiler under test")?;
    }

    let (dismissed, open): (Vec<_>, Vec<_>) =
        summary.findings.iter().partition(|bug| bug.not_a_bug().is_some());
    let (doubtful, sure): (Vec<_>, Vec<_>) = open.into_iter().partition(|bug| bug.is_doubtful());
    say!("\n{}", count(sure.len() as u64, "finding"))?;
    sure.iter().try_for_each(|bug| print_bug(bug))?;
    for (bugs, heading) in [
        (
            doubtful,
            "doubtful, since no other compiler sides with the reference and the mistake may be hlslsmith's",
        ),
        (dismissed, "marked as not a bug"),
    ] {
        if !bugs.is_empty() {
            say!("\n{} {heading}", bugs.len())?;
        }
        bugs.iter().try_for_each(|bug| print_bug(bug))?;
    }
    let compared = summary.findings.iter().filter(|bug| bug.change().is_some() && bug.not_a_bug().is_none());
    let rows: Vec<_> = compared.map(|bug| (bug, bug.builds())).collect();
    if !rows.is_empty() {
        say!("")?;
        print_changes(&rows)?;
    }
    Ok(())
}

fn print_bug(bug: &Bug) -> Result<()> {
    let finding = bug.best();
    let mut facts = vec![count(finding.shader.lines().count() as u64, "line"), count(bug.hits(), "hit")];
    facts.extend((!finding.reduced).then(|| "not fully reduced".into()));
    facts.extend((bug.examples().len() > 1).then(|| count(bug.examples().len() as u64 - 1, "variant")));
    say!("  {}\n    {} ({})", finding.title(), finding.dir.display(), facts.join(", "))?;
    let remarks = bug.remarks();
    if !remarks.is_empty() {
        say!("    {}", remarks.join("; "))?;
    }
    bug.files().iter().try_for_each(|file| say!("    from {file}"))?;
    Ok(())
}

/// One table for each list of builds, which has the oldest first.
pub(crate) fn print_changes(rows: &[(&Bug, Vec<Build>)]) -> Result<()> {
    let (mut tables, mut counts) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
    for (bug, builds) in rows {
        let change = Change::of(builds).unwrap_or(Change::Unclear);
        *counts.entry(change).or_insert(0) += 1;
        tables
            .entry(builds.iter().map(|build| &build.label).collect::<Vec<_>>())
            .or_default()
            .push((change, bug, builds));
    }
    for (labels, mut rows) in tables {
        let cell =
            |label: &str, text: &str| format!("{text:<0$}  ", label.chars().count().max("not judged".len()));
        say!("{:<9}{}finding", "", labels.iter().map(|label| cell(label, label)).collect::<String>())?;
        rows.sort_by_key(|(change, ..)| *change);
        for (change, bug, builds) in rows {
            let cells: String = builds.iter().map(|build| cell(&build.label, build.outcome())).collect();
            let name = bug.best().dir.file_name().unwrap_or_default().display();
            say!("{change:<9}{cells}{name}: {}", bug.best().title())?;
        }
    }
    let number = |change| counts.get(&change).copied().unwrap_or(0);
    let shown = [Change::New, Change::Fixed, Change::Common]
        .into_iter()
        .chain(counts.contains_key(&Change::Unclear).then_some(Change::Unclear));
    Ok(say!("{}", shown.map(|change| format!("{} {change}", number(change))).collect::<Vec<_>>().join(", "))?)
}
