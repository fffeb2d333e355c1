//! Compares two pieces of compiled code, with the first in the place of a source.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use hlslsmith_hlsl::{Case, Inputs, Signature};
use hlslsmith_ir::Module;
use hlslsmith_lift::ReadError;
use hlslsmith_machine::{Doubt, Interrupt, Launch, Subject, observe};
use hlslsmith_oracle::smt::Proof;
use hlslsmith_oracle::{Joint, Linked};

use crate::confront::confront;
use crate::search::{Literals, Search};
use crate::shader::located;
use crate::trial::read_code;
use crate::worker::Request;
use crate::{Checker, Format, Judgement, Note, Oracle, Run, Scene, Verdict, patience, read_sources};

const MOST_BYTES: u64 = 64 << 20;
const MOST_THREADS: u64 = 1024;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    pub judgement: Judgement,
    /// If one was asked for, and both could be run.
    pub proof: Option<Proof>,
    /// What a reader needs beside the verdict.
    pub details: Vec<String>,
}

impl From<Judgement> for Comparison {
    fn from(judgement: Judgement) -> Self {
        Self { details: judgement.summary(), judgement, proof: None }
    }
}

fn read_file(path: &Path) -> Result<(Vec<u8>, Format)> {
    let mut code = Vec::new();
    File::open(path)?.take(MOST_BYTES + 1).read_to_end(&mut code)?;
    if code.len() as u64 > MOST_BYTES {
        bail!("it has more than {} MB", MOST_BYTES >> 20);
    }
    let format = Format::of(&code).context("it is neither TPF nor SPIR-V nor DXIL")?;
    Ok((code, format))
}

/// The two, linked to one interface.
struct Pair<'a> {
    sides: [Linked<'a>; 2],
    /// What is undefined in one format may be defined in another, so it is no difference.
    is_mixed: bool,
    interrupt: Interrupt,
}

impl Pair<'_> {
    fn search(&self) -> Search<'_, Linked<'_>> {
        Search {
            subject: &self.sides[0],
            signature: self.sides[0].interface.into(),
            doubt: Doubt::All,
            fuel: hlslsmith_reference::Settings::default().fuel,
            interrupt: &self.interrupt,
            literals: Literals::of_code(self.sides[0].module),
        }
    }

    fn judge(&self, runs: &mut [Run]) -> Judgement {
        let [first, second] = &self.sides;
        for Run { environment, expected, .. } in runs.iter_mut().filter(|_| self.is_mixed) {
            let launch = Launch::with_fuel(second.fuel_to_follow(expected));
            let other = observe(
                second,
                environment,
                Launch { interrupt: Some(&self.interrupt), source: Some(expected), ..launch },
            );
            expected.narrow_to(other);
        }
        confront(first, runs, second, &self.interrupt)
    }
}

impl Checker {
    /// `header` is a file with the lines that would give a case its inputs. Without it, they are searched for.
    pub fn compare(&self, paths: [&Path; 2], header: Option<&Path>, proves: bool) -> Result<Comparison> {
        let read = |path: &Path| read_file(path).with_context(|| format!("cannot read {}", path.display()));
        let [(first, format), (second, other_format)] = [read(paths[0])?, read(paths[1])?];
        let sources = header.map_or_else(|| Ok(hlslsmith_hlsl::Sources::new("", "")), read_sources)?;
        let case = Case::header(&sources).map_err(|error| located(&sources, &error))?;
        if header.is_some() && case.inputs.is_empty() && case.shared == Inputs::default() {
            bail!("{} has no line such as `// inputs: 1 2`", sources.path().display());
        }
        let joint = match join([(&first, paths[0]), (&second, paths[1])]) {
            Ok(joint) => joint,
            Err(judgement) => return Ok((*judgement).into()),
        };
        let notes: Vec<Note> = joint.remarks.iter().cloned().map(Note::from).collect();
        let sides = match (&joint.conflict, joint.link()) {
            (Some(why), _) => {
                return Ok(Judgement { notes, ..Judgement::because(Verdict::WrongResult, why) }.into());
            }
            (_, Err(why)) => {
                return Ok(
                    Judgement { notes, ..Judgement::because(Verdict::Unsupported, why.to_string()) }.into()
                );
            }
            (_, Ok(sides)) => sides,
        };
        let interrupt = patience::interrupt(&self.settings.stop, self.settings.limits.time);
        let pair = Pair { sides, is_mixed: format != other_format, interrupt };
        let (search, sets) = (pair.search(), case.input_sets_for(Signature::from(&joint.interface)));
        let runs = if case.inputs.is_empty() { search.improve(sets) } else { search.take(sets) };
        let mut runs = runs.map_err(|error| located(&sources, &error))?;
        let (mut judgement, mut proof) = (pair.judge(&mut runs), None);
        self.settings.stop.check()?;
        if proves && matches!(judgement.verdict, Verdict::Agree | Verdict::Undefined) {
            self.require(Oracle::Smt)?;
            let (sets, settings) =
                (runs.iter().map(|run| run.inputs.clone()).collect(), self.settings.proof.clone());
            let timeout = settings.timeout;
            proof =
                Some(self.ask_solver(Request::Compare { codes: [first, second], sets, settings }, timeout)?);
        }
        if let Some(Proof::Counterexample { inputs }) = &proof {
            let mut replay = search.take(vec![inputs.clone()]).map_err(|error| anyhow!(error))?;
            match pair.judge(&mut replay) {
                seen if seen.difference.is_some() => {
                    (judgement, runs) = (Judgement { oracles: vec![Oracle::Smt], ..seen }, replay)
                }
                _ => {
                    proof = Some(Proof::Unknown {
                        reason: "the two differ by no more than rounding or their formats allow".into(),
                    })
                }
            }
        }
        judgement.notes.extend(notes);
        let mut details = judgement.summary();
        if let Some(difference) = &judgement.difference {
            let run = runs.into_iter().find(|run| run.inputs == difference.inputs).expect("it was run");
            let scene = Scene::new(&joint.interface, run.environment, run.expected, Some(difference));
            details.extend(scene.iter().flat_map(|scene| scene.describe(difference, ["first:", "second:"])));
            proof = proves.then(|| Proof::Counterexample { inputs: difference.inputs.clone() });
        }
        Ok(Comparison { judgement, proof, details })
    }
}

fn join(codes: [(&[u8], &Path); 2]) -> Result<Joint, Box<Judgement>> {
    let refuse = |verdict, why: String| Box::new(Judgement::because(verdict, why));
    let read = |(code, path): (&[u8], &Path)| -> Result<Module, _> {
        read_code(code, None).map_err(|error| match error {
            ReadError::Invalid(why) => refuse(Verdict::InvalidOutput, format!("{}: {why}", path.display())),
            ReadError::Unsupported(why) => refuse(Verdict::Unsupported, format!("{}: {why}", path.display())),
        })
    };
    let joint =
        Joint::new([read(codes[0])?, read(codes[1])?]).map_err(|why| refuse(Verdict::Unsupported, why))?;
    let Joint { interface, .. } = &joint;
    let views: u64 = interface.resources.iter().map(|it| u64::from(it.count)).sum();
    let threads =
        hlslsmith_machine::Environment::new(interface.stage, Vec::new()).invocations(interface.stage);
    if views > hlslsmith_hlsl::limits::VIEWS.maximum as u64 || !(1..=MOST_THREADS).contains(&threads) {
        return Err(refuse(
            Verdict::Unsupported,
            format!("{views} resources for a group of {threads} threads are too many"),
        ));
    }
    Ok(joint)
}
