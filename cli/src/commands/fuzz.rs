use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use hlslsmith_campaign::{Plan, Shard};

use crate::campaign::{self, KeepOptions};
use crate::options::{GeneratorOptions, JudgeOptions, TargetOptions, all_cores, duration};
use crate::status::Status;

const EXAMPLES: &str = "\
Examples:
  hlslsmith fuzz --time 8h --target vkd3d --target slang
  hlslsmith fuzz --time 10m --target builtin --via spirv-opt
  hlslsmith fuzz --time 1h --target old:dxc=dxc-1.8 --target new:dxc
  hlslsmith fuzz --time 20m --target fxc --from shaders/*.hlsl
  hlslsmith fuzz --count 100000 --seed 1 --shard 2/4 --known last-night";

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
    /// Skip and rewrite no case, even if it would only hit a frequent bug again
    #[arg(long)]
    no_steer: bool,
    /// Keep failures as they were generated, one for each stage and message
    #[arg(long)]
    no_reduce: bool,
    /// The part of the time that reductions and slow cases may take from new cases [default: 45]
    #[arg(long, value_name = "PERCENT", value_parser = clap::value_parser!(u8).range(1..100))]
    reduce_share: Option<u8>,
    /// Take variants of these shaders, which mean the same, in place of generated ones
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["size", "stage", "enable", "disable"])]
    from: Vec<PathBuf>,
    /// The prover's CPU time for each case
    #[arg(long, value_name = "TIME", default_value = "1s", value_parser = duration)]
    timeout: Duration,
    #[command(flatten)]
    keep: KeepOptions,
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
    (plan.steer, plan.reduce) = (!args.no_steer, !args.no_reduce);
    plan.reduce_share = args.reduce_share.map_or(plan.reduce_share, |percent| f64::from(percent) / 100.0);
    plan.generator = args.generator.options();
    plan.targets.iter().try_for_each(|target| target.require_stage(plan.generator.stage))?;
    if args.generator.size.is_some() {
        plan.targets.iter_mut().for_each(|target| target.size = None);
    }
    plan.vary_builtin = !args.target.builtin.is_pinned();
    plan.oracles.clone_from(&args.judge.oracles);
    plan.from = args.from;
    args.keep.apply(&mut plan)?;
    let mut settings = args.judge.settings()?;
    settings.proof.timeout = args.timeout;
    Ok(campaign::status(&campaign::run(settings, &plan, args.keep.json)?))
}
