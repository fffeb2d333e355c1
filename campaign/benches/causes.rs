//! How well a campaign tells causes apart, with 20 faults planted at once.
//!
//! `cargo bench --bench causes [-- [--cases N] [--keep DIR] SEED...]`. The seed chooses the faults and the cases. Only the
//! score knows which fault a shader shows: it plants them one at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use hlslsmith_campaign::{Bug, Finding, Plan, fuzz};
use hlslsmith_check::{Checker, Oracle, Settings, Shader, Target};
use hlslsmith_compiler::Fault;
use hlslsmith_gen::Size;

const FAULTS: usize = 20;
const MOST_FINDINGS: usize = 24;
const CASES: u64 = 3000;
const SHUFFLES: usize = 10;

fn main() -> Result<ExitCode> {
    let (scratch, mut arguments) = (tempfile::tempdir()?, std::env::args().skip(1));
    let (mut cases, mut folder, mut seeds) = (CASES, scratch.path().to_owned(), Vec::new());
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--cases" => cases = arguments.next().context("--cases takes a number")?.parse()?,
            "--keep" => folder = arguments.next().context("--keep takes a folder")?.into(),
            "--bench" => {}
            seed => seeds.push(seed.parse().with_context(|| format!("`{seed}` is no seed"))?),
        }
    }
    let mut is_good = true;
    for seed in if seeds.is_empty() { vec![1, 2, 3] } else { seeds } {
        is_good &= measure(seed, cases, &folder.join(seed.to_string()))?;
    }
    Ok(if is_good { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn with_faults(target: &Target, faults: &[Fault]) -> Target {
    let mut target = target.clone();
    target.options_mut().expect("it is the in-house compiler").faults = faults.to_vec();
    target
}

fn measure(seed: u64, cases: u64, dir: &Path) -> Result<bool> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut faults: Vec<Fault> = Fault::ALL.iter().copied().filter(|fault| !fault.is_rare()).collect();
    rng.shuffle(&mut faults);
    faults.truncate(FAULTS);
    let mut plan = Plan::new(dir.into(), vec![with_faults(&Target::builtin(None), &faults)]);
    (plan.seed, plan.count, plan.oracles, plan.second_opinion) =
        (Some(seed), Some(cases), vec![Oracle::Interp], false);
    // With so many faults, nearly every larger shader is already wrong after the first stage.
    plan.generator.size = Size::Small;
    let summary = fuzz(Settings::default(), &plan, &mut |_| {})?;

    let (checker, bugs) = (Checker::new(Settings::default()), &summary.findings);
    // For each fault, the findings that it is the best example of, and those in which it is only a variant.
    let (mut heads, mut guests) = (BTreeMap::<_, Vec<&str>>::new(), BTreeMap::<_, BTreeSet<&str>>::new());
    for bug in bugs {
        let name =
            bug.best().dir.file_name().and_then(|name| name.to_str()).context("a folder has no name")?;
        let own = culprits(&checker, bug.best(), &faults)?;
        for example in &bug.examples()[1..] {
            let others = culprits(&checker, example, &faults)?;
            if others.is_disjoint(&own) {
                others.into_iter().for_each(|fault| _ = guests.entry(fault).or_default().insert(name));
            }
        }
        match Vec::from_iter(own)[..] {
            [fault] => heads.entry(fault).or_default().push(name),
            ref several => println!("  mixed:  {name} is of {}", several.join(" and ")),
        }
    }
    for fault in faults.iter().map(|fault| fault.name()) {
        match (heads.get(fault).map_or(&[][..], Vec::as_slice), guests.get(fault)) {
            ([], None) => println!("  missed: {fault}"),
            ([], Some(hosts)) => println!("  merged: {fault} is only within {hosts:?}"),
            (own, hosts) => {
                (own.len() > 1).then(|| println!("  split:  {fault} has {own:?}"));
                hosts.iter().for_each(|hosts| println!("  stray:  {fault} is also within {hosts:?}"));
            }
        }
    }
    let mut examples = Finding::read_examples(dir)?;
    let is_stable = (0..SHUFFLES).all(|_| {
        rng.shuffle(&mut examples);
        partition(&Bug::group(examples.clone())) == partition(bugs)
    });
    let splits: usize = heads.values().map(|own| own.len() - 1).sum();
    let merges = guests.keys().filter(|fault| !heads.contains_key(*fault)).count();
    println!(
        "seed {seed}: {} cases, {} examples, {} findings; {} of {FAULTS} faults have their own; {splits} splits, {merges} merges; \
         shuffling changes {}",
        summary.overall.generated,
        examples.len(),
        bugs.len(),
        heads.len(),
        if is_stable { "nothing" } else { "the groups" }
    );
    Ok(bugs.len() <= MOST_FINDINGS && heads.len() == FAULTS && is_stable)
}

/// The faults that make it fail in the same stage by themselves or, if none does, those that it needs together.
fn culprits(checker: &Checker, example: &Finding, faults: &[Fault]) -> Result<BTreeSet<&'static str>> {
    let fails = |planted: &[Fault]| {
        let target = with_faults(&example.target, planted);
        let seen =
            checker.check(&Shader::from_text(&example.shader, &target)?, &target, &[Oracle::Interp])?;
        anyhow::Ok(seen.verdict.is_fault() && seen.blame == example.judgement.blame)
    };
    let (mut alone, mut together) = (BTreeSet::new(), BTreeSet::new());
    for &fault in faults {
        let others: Vec<Fault> = faults.iter().copied().filter(|&other| other != fault).collect();
        alone.extend(fails(&[fault])?.then_some(fault.name()));
        together.extend((!fails(&others)?).then_some(fault.name()));
    }
    Ok(if alone.is_empty() { together } else { alone })
}

/// The folders of each bug, with the best first.
fn partition(bugs: &[Bug]) -> BTreeSet<Vec<PathBuf>> {
    bugs.iter().map(|bug| bug.examples().iter().map(|example| example.dir.clone()).collect()).collect()
}
