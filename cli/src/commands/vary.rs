use std::collections::HashSet;
use std::fs;
use std::num::NonZeroU64;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use hlslsmith_campaign::write_atomically;
use hlslsmith_check::{Checker, Form, Settings};
use serde_json::json;

use super::workaround::is_same_file;
use crate::options::TargetOptions;
use crate::output::{ProgressLine, count};
use crate::status::Status;

/// After so many variants in a row that were seen before, there are taken to be no more.
const MOST_REPEATS: u32 = 200;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hlslsmith vary blur.hlsl -E Blur --count 50 --out variants")]
pub(crate) struct Args {
    file: PathBuf,
    /// How many to write. No two are the same
    #[arg(long, value_name = "N", default_value = "10")]
    count: NonZeroU64,
    /// The folder for them. They are named after FILE, with a number
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Print one JSON object for each variant
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: TargetOptions,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    let [target] = &args.target.targets()?[..] else {
        bail!("name one target, in whose dialect the shader is read")
    };
    let mut shader = Checker::new(Settings::default()).read(&args.file, target)?;
    if target.dialect.is_some() {
        shader.case.dialect = Some(shader.dialect());
    }
    if shader.runs.iter().all(|run| run.expected.coverage(None).compared == 0) {
        note!(
            "warning: the reference can compare nothing that this shader writes, so it cannot check the variants"
        );
    }
    let draft = shader.draft(&args.file)?.flattened()?;
    if draft.form() == Form::Printed {
        note!("the code depends on its place in the files, so macros are expanded and comments are lost");
    }
    fs::create_dir_all(&args.out).with_context(|| format!("cannot create {}", args.out.display()))?;
    let (stem, wanted) = (args.file.file_stem().unwrap_or_default().display(), args.count.get());
    let (mut seen, mut line) = (HashSet::from([draft.text().to_owned()]), ProgressLine::new());
    let (mut written, mut repeats) = (0, 0);
    for variant in (0..).map(|index| draft.variant(args.seed, index)) {
        if !seen.insert(variant.text.clone()) {
            repeats += 1;
            ensure!(
                repeats < MOST_REPEATS,
                "the rewrites give only {} of this shader",
                count(written, "variant")
            );
            continue;
        }
        (written, repeats) = (written + 1, 0);
        let path =
            args.out.join(format!("{stem}-{written:0digits$}.hlsl", digits = wanted.to_string().len()));
        ensure!(!is_same_file(&path, &args.file), "{} is the shader itself", path.display());
        write_atomically(&path, variant.text.as_bytes())?;
        if args.json {
            let rewrites: Vec<&str> = variant.rewrites.iter().map(|it| it.name()).collect();
            say!("{}", json!({ "file": path.display().to_string(), "rewrites": rewrites }))?;
        }
        line.show(format!("{written} of {wanted}"));
        if written == wanted {
            break;
        }
    }
    drop(line);
    note!("wrote {} to {}", count(written, "variant"), args.out.display());
    Ok(Status::Clean)
}
