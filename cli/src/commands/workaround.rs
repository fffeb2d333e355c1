use std::collections::HashMap;
use std::fs;
use std::path::{self, Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use hlslsmith_campaign::write_atomically;
use hlslsmith_check::{Checker, Form, Judgement, Oracle, Proof, Shader, Target, Verdict, Workaround};
use serde_json::{Value, json};

use super::repro::Subject;
use crate::options::{JudgeOptions, TargetOptions, duration};
use crate::output::{ProgressLine, count};
use crate::status::Status;

const EXAMPLES: &str = "\
Example:
  hlslsmith workaround blur.hlsl --target fxc -o blur.fixed.hlsl

The status is 0 once OUT is written, 1 if the target fails and nothing was found, and 3 if it cannot be judged.";

/// How often the prover may send the search back with other inputs.
const ROUNDS: usize = 3;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A shader, or a finding's folder
    file: PathBuf,
    /// Gets a plain copy if the target is right already [default: FILE with the suffix .workaround.hlsl]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Compile at most this many candidates
    #[arg(long, value_name = "N", default_value_t = 1000)]
    tries: usize,
    /// The prover's CPU time for the result. With 0, it is only tested
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = duration)]
    timeout: Duration,
    /// Print one JSON object, with the diff in it
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: TargetOptions,
    #[command(flatten)]
    judge: JudgeOptions,
}

pub(super) fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

pub(crate) fn run(args: Args) -> Result<Status> {
    let mut subject =
        Subject::open(&args.file, None, &args.target, &args.judge)?.context("there is no shader")?;
    subject.checker.settings.proof.timeout = args.timeout;
    let Subject { file, targets, checker, oracles, .. } = &subject;
    let [target] = &targets[..] else { bail!("a workaround is for one target, so name only one") };
    let output = args.output.clone().unwrap_or_else(|| file.with_extension("workaround.hlsl"));
    ensure!(
        !is_same_file(&output, file),
        "{} is the shader itself; name another file with -o",
        output.display()
    );

    let shader = subject.shader(target)?;
    let judgement = checker.check(&shader, target, oracles)?;
    let (name, verdict) = (file.display().to_string(), judgement.verdict);
    let mut object = json!({ "file": name, "target": target.name, "before": verdict, "output": null });
    let is_provable = !args.timeout.is_zero() && checker.require(Oracle::Smt).is_ok();
    let status = if verdict == Verdict::Agree {
        write(&output, shader.sources.text(), file, &shader, target)?;
        note!("{target} gets {name} right already, so {} is a copy", output.display());
        extend(
            &mut object,
            json!({ "output": output.display().to_string(), "rewrites": [], "diff": "", "evidence": "tested" }),
        );
        Status::Clean
    } else if !verdict.is_failure() {
        note!("the verdict on {target} is {verdict}, so no change could be shown to be right");
        shader.details(&judgement).iter().for_each(|detail| note!("  {detail}"));
        Status::Unjudged
    } else if let Some((found, is_proved)) =
        search(checker, file, shader, target, judgement, args.tries, is_provable)?
    {
        write(&output, found.text(), file, &found.shader, target)?;
        let (path, evidence) = (output.display().to_string(), if is_proved { "proved" } else { "tested" });
        let diff = found.diff(&name, &path);
        if !args.json {
            say!("{}", diff.strip_suffix('\n').unwrap_or(&diff))?;
        }
        let form = explain(&found, is_proved, &path, target);
        let rewrites: Vec<Value> = found
            .rewrites
            .iter()
            .map(|(it, places)| json!({ "name": it.name(), "places": places }))
            .collect();
        extend(
            &mut object,
            json!({ "output": path, "rewrites": rewrites, "diff": diff, "evidence": evidence, "text": form, "tries": found.tries }),
        );
        extend(&mut object, serde_json::to_value(&found.judgement.coverage)?);
        Status::Clean
    } else {
        note!(
            "found no workaround for {name} on {target} ({verdict}); `hlslsmith reduce` shows what the failure needs"
        );
        Status::Fault
    };
    if args.json {
        say!("{object}")?;
    }
    Ok(status)
}

fn extend(object: &mut Value, more: Value) {
    for (key, value) in more.as_object().into_iter().flatten() {
        object[key] = value.clone();
    }
}

/// Also says whether the result is proved. Inputs on which the prover refutes one join those that it must pass.
fn search(
    checker: &Checker,
    file: &Path,
    mut shader: Shader,
    target: &Target,
    judgement: Judgement,
    tries: usize,
    is_provable: bool,
) -> Result<Option<(Workaround, bool)>> {
    for _ in 0..ROUNDS {
        let mut line = ProgressLine::new();
        let mut watch = |number| line.show(format!("candidate {number} of at most {tries}"));
        let Some(found) = checker.workaround_in(file, &shader, target, &judgement, tries, &mut watch)? else {
            break;
        };
        drop(line);
        match if is_provable { checker.prove(&found.shader, target)?.proof } else { None } {
            Some(Proof::Counterexample { inputs }) => {
                note!("a change passed the tests, but the prover found inputs on which it fails");
                shader.runs.extend(shader.with_inputs(&inputs)?.runs);
            }
            proof => return Ok(Some((found, matches!(proof, Some(Proof::Proved))))),
        }
    }
    Ok(None)
}

/// Gives the name of the text that was changed.
fn explain(found: &Workaround, is_proved: bool, path: &str, target: &Target) -> &'static str {
    for (rewrite, places) in &found.rewrites {
        note!("{rewrite}, in {}: {}", count(*places as u64, "place"), rewrite.description());
    }
    let (form, remark) = match found.form {
        Form::Own => ("own", None),
        Form::Flattened => ("flattened", Some("the includes written in place")),
        Form::Printed => ("printed", Some("the macros expanded and no comments")),
    };
    remark.iter().for_each(|it| {
        note!("no change to the file's own text would do, so the diff is to a text with {it}")
    });
    let (sets, words) = (
        count(found.shader.runs.len() as u64, "input set"),
        count(found.judgement.coverage.compared, "word"),
    );
    if is_proved {
        note!("wrote {path}: proved, {target} gets it right for all inputs");
    } else {
        note!("wrote {path}: tested, {target} gets it right on {sets} ({words} compared)");
    }
    form
}

/// Writes `text`, which is `shader`, with the bytes that `original` has for the lines that they share.
fn write(output: &Path, text: &str, original: &Path, shader: &Shader, target: &Target) -> Result<()> {
    const MARK: &[u8] = "\u{feff}".as_bytes();
    let bytes = fs::read(original).with_context(|| format!("cannot read {}", original.display()))?;
    let mark = if bytes.starts_with(MARK) { MARK } else { &[] };
    // Comments may be in any encoding.
    let lines = bytes[mark.len()..].split_inclusive(|&byte| byte == b'\n');
    let own: HashMap<_, &[u8]> = lines.map(|line| (String::from_utf8_lossy(line), line)).collect();
    let body = text.split_inclusive('\n').flat_map(|line| own.get(line).copied().unwrap_or(line.as_bytes()));
    let body: Vec<u8> = body.copied().collect();
    write_atomically(output, &[mark, &body].concat())?;
    if shader.sources.has_includes() && output.is_file() && Shader::read(output, target).is_err() {
        let folder = path::absolute(original)?.with_file_name("");
        let line =
            format!("// include: {}{}", folder.display(), if text.contains("\r\n") { "\r\n" } else { "\n" });
        note!("the includes are not beside {}, so its first line names their folder", output.display());
        write_atomically(output, &[mark, line.as_bytes(), &body].concat())?;
    }
    Ok(())
}
