use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use hlslsmith_campaign::{Event, Finding, Plan, Shard, Slow, Summary, Totals};
use serde_json::json;

use crate::options::{GeneratorOptions, JudgeOptions, TargetOptions, all_cores, duration};
use crate::output::{ProgressLine, count};
use crate::status::Status;

const EXAMPLES: &str = "\
Examples:
  hlslsmith fuzz --time 8h --target vkd3d --target slang
  hlslsmith fuzz --time 10m --target builtin --via spirv-opt
  hlslsmith fuzz --count 100000 --seed 1 --shard 2/4 --known last-night";

/// The summary shows this many of the messages of what was not judged.
const SHOWN_MESSAGES: usize = 12;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Stop after this long, such as 90s, 10m or 8h [default: at Ctrl-C]
    #[arg(long, value_parser = duration)]
    time: Option<Duration>,
    /// Stop when the first N cases of the seed are done, in this run or an earlier one
    #[arg(long, value_name = "N")]
    count: Option<u64>,
    /// [default: that of the run that is resumed, or else random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[arg(short, long, value_name = "N", default_value_t = all_cores())]
    jobs: NonZeroUsize,
    /// Take one of N parts of the cases
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// The campaign's folder. With the same options, a later run resumes there
    #[arg(long, value_name = "DIR", default_value = "hlslsmith-out")]
    out: PathBuf,
    /// Skip no case, even if it would only hit a frequent bug again
    #[arg(long)]
    no_steer: bool,
    /// Keep failures as they were generated, one for each stage and message
    #[arg(long)]
    no_reduce: bool,
    /// The part of the time that reductions and slow cases may take from new cases [default: 45]
    #[arg(long, value_name = "PERCENT", value_parser = clap::value_parser!(u8).range(1..100))]
    reduce_share: Option<u8>,
    /// Also make a finding of each kind of rejection
    #[arg(long)]
    reduce_rejections: bool,
    /// A finding, or a folder of them, whose bugs are only counted. Repeatable
    #[arg(long, value_name = "DIR")]
    known: Vec<PathBuf>,
    /// The prover's CPU time for each case
    #[arg(long, value_name = "TIME", default_value = "1s", value_parser = duration)]
    timeout: Duration,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    generator: GeneratorOptions,
    #[command(flatten)]
    target: TargetOptions,
    #[command(flatten)]
    judge: JudgeOptions,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    // The time counts from here, and finding the targets may start Wine.
    let mut plan = Plan::new(args.out, Vec::new());
    plan.targets = args.target.targets()?;
    (plan.seed, plan.count, plan.time) = (args.seed, args.count, args.time);
    (plan.shard, plan.jobs) = (args.shard.unwrap_or_default(), args.jobs.get());
    (plan.steer, plan.reduce, plan.reduce_rejections) =
        (!args.no_steer, !args.no_reduce, args.reduce_rejections);
    plan.reduce_share = args.reduce_share.map_or(plan.reduce_share, |percent| f64::from(percent) / 100.0);
    plan.generator = args.generator.options();
    plan.targets.iter().try_for_each(|target| target.require_stage(plan.generator.stage))?;
    if args.generator.size.is_some() {
        plan.targets.iter_mut().for_each(|target| target.size = None);
    }
    plan.vary_builtin = !args.target.builtin.is_pinned();
    plan.oracles.clone_from(&args.judge.oracles);
    for dir in &args.known {
        let known = Finding::read_all(dir)?;
        // A nightly job may well start with none.
        if known.is_empty() {
            note!("warning: --known {} holds no findings, so every bug counts as new", dir.display());
        }
        plan.known.extend(known);
    }
    let mut settings = args.judge.settings()?;
    settings.proof.timeout = args.timeout;

    let mut line = ProgressLine::new();
    let summary = hlslsmith_campaign::fuzz(settings, &plan, &mut |event| match event {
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

    if args.json {
        let finding = |finding: &Finding| {
            let (judgement, dir) = (&finding.judgement, finding.dir.display().to_string());
            json!({
                "dir": dir, "verdict": judgement.verdict, "hits": finding.hits, "blame": judgement.blame,
                "target": finding.target.name, "title": finding.title(), "reduced": finding.reduced,
            })
        };
        let mut object = serde_json::to_value(&summary.totals)?;
        object["seed"] = json!(summary.seed);
        object["waiting"] = json!(summary.waiting);
        object["slow"] = summary.slow.iter().map(|slow| slow.case).collect();
        object["findings"] = summary.findings.iter().map(finding).collect();
        object["like_known"] = summary.like_known.iter().map(finding).collect();
        say!("{object}")?;
    } else {
        print_summary(&plan, &summary)?;
    }
    Ok(status(&summary))
}

fn status(summary: &Summary) -> Status {
    // A run that had nothing left to do answers for the earlier ones.
    let totals = if summary.totals.generated == 0 { &summary.overall } else { &summary.totals };
    if summary.findings.iter().any(|finding| finding.judgement.verdict.is_fault()) {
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

    for finding in &summary.like_known {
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

    say!("\n{}", count(summary.findings.len() as u64, "finding"))?;
    for finding in &summary.findings {
        let state = if finding.reduced { "" } else { ", not fully reduced" };
        let state = match finding.variants.len() as u64 {
            0 => state.into(),
            number => format!("{state}, {}", count(number, "variant")),
        };
        let size = count(finding.shader.lines().count() as u64, "line");
        say!(
            "  {}\n    {} ({size}, {}{state})",
            finding.title(),
            finding.dir.display(),
            count(finding.hits, "hit")
        )?;
    }
    Ok(())
}
