use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use hlslsmith_check::Dialect;
use hlslsmith_check::StageKind;
use hlslsmith_gen::{self as generator, Feature, Stats};

use crate::options::GeneratorOptions;
use crate::status::Status;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hlslsmith gen --seed 1 --count 200 --out shaders --size small")]
pub(crate) struct Args {
    /// [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many shaders to write or to count [default: 1, or 1000 with --stats]
    #[arg(long, value_name = "N")]
    count: Option<u64>,
    /// Write numbered .hlsl files into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Use what this dialect defines and accepts
    #[arg(long, value_name = "NAME", default_value = "portable")]
    dialect: Dialect,
    /// Print what the shaders contain and how much of it runs
    #[arg(long)]
    stats: bool,
    /// List the features that --enable and --disable take
    #[arg(long)]
    features: bool,
    /// Print the statistics as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    generator: GeneratorOptions,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    if args.features {
        Feature::ALL.iter().try_for_each(|feature| say!("{feature:<24} {}", feature.description()))?;
        return Ok(Status::Clean);
    }
    let count = args.count.unwrap_or(if args.stats && args.out.is_none() { 1000 } else { 1 });
    ensure!(count == 1 || args.out.is_some() || args.stats, "--count needs --out DIR or --stats");
    let seed = args.seed.unwrap_or_else(|| fastrand::u32(..).into());
    if args.seed.is_none() {
        note!("seed {seed}");
    }
    let mut options = args.generator.options();
    options.dialect = args.dialect;
    options.stage.get_or_insert(StageKind::Pixel);
    if let Some(dir) = &args.out {
        fs::create_dir_all(dir).with_context(|| format!("cannot make {}", dir.display()))?;
    }

    let mut stats = Stats::default();
    for index in 0..count {
        let case = generator::from_seed(seed, index, &options);
        if args.stats {
            stats
                .add(&case, Default::default())
                .map_err(|error| anyhow!("a bug in the generator: {error}"))?;
        }
        if let Some(dir) = &args.out {
            let path = dir.join(format!("{seed}-{index:05}.hlsl"));
            fs::write(&path, case.to_string()).with_context(|| format!("cannot write {}", path.display()))?;
        } else if !args.stats {
            say!("{}", case.to_string().trim_end())?;
        }
    }
    match (args.stats, args.json) {
        (true, true) => say!("{}", serde_json::to_string(&stats)?)?,
        (true, false) => say!("{}", stats.to_string().trim_end())?,
        (false, _) => {}
    }
    Ok(Status::Clean)
}
