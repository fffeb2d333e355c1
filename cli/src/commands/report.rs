use std::path::PathBuf;

use anyhow::Result;
use hlslsmith_campaign::Page;
use hlslsmith_campaign::write_atomically;
use serde_json::json;

use crate::output::count;
use crate::status::Status;

const EXAMPLES: &str = "\
Examples:
  hlslsmith report hlslsmith-out
  hlslsmith report shard-* -o nightly.html";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Campaigns, findings, or folders of findings
    #[arg(value_name = "DIR", required = true)]
    dirs: Vec<PathBuf>,
    #[arg(short, long, value_name = "OUT.html", default_value = "report.html")]
    output: PathBuf,
    /// Print the page's path and its number of findings as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    let page = Page::read(&args.dirs)?;
    write_atomically(&args.output, page.to_html()?.as_bytes())?;
    let (path, findings) = (args.output.display().to_string(), page.distinct_findings());
    if args.json {
        say!("{}", json!({ "output": path, "findings": findings }))?;
    }
    note!("wrote {path}: {}", count(findings as u64, "distinct finding"));
    Ok(Status::Clean)
}
