//! `repro` on a whole campaign: which of its bugs each build has.

use anyhow::{Result, ensure};
use hlslsmith_campaign::{Bug, Build, Change, Finding};
use hlslsmith_check::{Checker, Settings, Target};
use hlslsmith_toolchain::Stopped;
use serde_json::json;

use super::repro::{Args, check_until_it_fails};
use crate::campaign::print_changes;
use crate::output::count;
use crate::status::Status;

pub(super) fn run(args: &Args) -> Result<Status> {
    let mut bugs = Bug::group(Finding::read_examples(&args.path)?);
    let is_campaign = args.path.join("campaign.json").exists();
    ensure!(is_campaign || !bugs.is_empty(), "{} holds no campaign and no finding", args.path.display());
    bugs.retain(|bug| bug.not_a_bug().is_none());
    let is_build = |target: &Target, bug: &Bug| target.family() == bug.best().target.family();
    // A compiler that the campaign never had is tried on everything.
    let named = if args.target.names_any() { args.target.targets()? } else { Vec::new() };
    let fits = |target: &Target, bug: &Bug| {
        is_build(target, bug) || !bugs.iter().any(|other| is_build(target, other))
    };
    let mut replay = Replay { args, base: args.judge.settings()?, checker: None };
    let (mut rows, mut status, mut left_out) = (Vec::new(), Status::Clean, 0);
    for bug in &bugs {
        if !named.is_empty() && !named.iter().any(|target| fits(target, bug)) {
            left_out += 1;
            continue;
        }
        let mut seen = Vec::new();
        for example in bug.examples() {
            match replay.example(example, &|target| named.is_empty() || fits(target, bug)) {
                Ok(builds) => seen.push(builds),
                Err(error) if error.is::<Stopped>() => return Err(error),
                Err(error) => {
                    note!("error: {}: {error:#}", example.dir.display());
                    status = status.max(Status::Failed);
                }
            }
            // For a single build, one example that fails is enough.
            if seen.last().is_some_and(|builds| matches!(builds[..], [Build { fails: Some(true), .. }])) {
                break;
            }
        }
        let mut builds = Build::of_all(&seen.iter().map(Vec::as_slice).collect::<Vec<_>>());
        if builds.len() < 2 {
            builds.resize(1, Build::new(&bug.best().target, None));
            // It is compared with the newest build that the campaign had.
            let mut recorded =
                bug.builds().pop().unwrap_or_else(|| Build::new(&bug.best().target, Some(true)));
            recorded.label += " (recorded)";
            builds.insert(0, recorded);
        }
        let change = Change::of(&builds).unwrap_or(Change::Unclear);
        status = status.max(match builds.last().and_then(|build| build.fails) {
            Some(true) if !args.only_new || change == Change::New => Status::Fault,
            Some(_) => Status::Clean,
            None => Status::Unjudged,
        });
        rows.push((bug, builds));
    }
    if left_out > 0 {
        note!("left out {} of other compilers", count(left_out, "finding"));
    }
    if !args.json {
        print_changes(&rows)?;
    }
    for (bug, builds) in rows.iter().filter(|_| args.json) {
        let (dir, title, change) =
            (bug.best().dir.display().to_string(), bug.best().title(), Change::of(builds));
        say!("{}", json!({ "dir": dir, "title": title, "change": change, "builds": builds }))?;
    }
    Ok(status)
}

struct Replay<'a> {
    args: &'a Args,
    base: Settings,
    /// It keeps compilers loaded for as long as findings have the same settings.
    checker: Option<Checker>,
}

impl Replay<'_> {
    /// The oldest build first.
    fn example(&mut self, example: &Finding, fits: &dyn Fn(&Target) -> bool) -> Result<Vec<Build>> {
        let Args { target, judge, .. } = self.args;
        let settings = judge.for_finding(self.base.clone(), example);
        let key = |it: &Settings| (it.limits.time, it.limits.memory, it.driver.clone(), it.adapter.clone());
        self.checker.take_if(|checker| key(&checker.settings) != key(&settings));
        let checker = self.checker.get_or_insert_with(|| Checker::new(settings));
        let oracles = judge.oracles_or(example.judgement.replay_oracles());
        oracles.iter().try_for_each(|&oracle| checker.require(oracle))?;
        let mut targets = target.targets_or(example.target.clone())?;
        targets.retain(fits);
        Target::label_builds(&mut targets)?;
        let ordered = targets
            .first()
            .map(|first| first.builds_among(&targets))
            .filter(|all| all.len() == targets.len());
        let judge = |target: &Target| {
            let shader = checker.read(&example.shader_path(), target)?;
            let seen = check_until_it_fails(checker, &shader, target, oracles, example.flaky)?;
            Ok(Build::new(target, example.failure().shows_in(&seen)))
        };
        ordered.unwrap_or_else(|| targets.iter().collect()).into_iter().map(judge).collect()
    }
}
