//! The solver's part in a check, and a proof for a whole target.

use std::time::Duration;

use anyhow::Result;
use hlslsmith_oracle::smt::{self, Proof};
use hlslsmith_toolchain::{Excess, tidy};

use super::{Aliases, Trial};
use crate::worker::{Reply, Request};
use crate::{Checker, Effort, Judgement, Oracle, Shader, Target, Verdict};

/// The solver is killed this long after it should have given up.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Proving {
    /// `None` where there is no code to prove.
    pub proof: Option<Proof>,
    /// What testing says: of a counterexample if there is one, and else of the shader's own inputs.
    pub judgement: Judgement,
}

impl Checker {
    /// Compares source and code for all inputs. With two back ends, the weaker result counts.
    pub fn prove(&self, shader: &Shader, target: &Target) -> Result<Proving> {
        self.require(Oracle::Smt)?;
        let effort = self.effort(&[Oracle::Interp]);
        let proving = self.prove_with(shader, target, effort)?;
        if self.is_doubtful(target, &proving.judgement) {
            return self.prove_with(shader, target, Effort { plain: true, ..effort });
        }
        Ok(proving)
    }

    pub(crate) fn ask_solver(&self, request: Request, timeout: Duration) -> Result<Proof> {
        let limits = self.settings.limits.with_time(timeout.saturating_add(GRACE));
        let reason = match self.solvers.ask(request, limits, &self.settings.stop)? {
            Ok(Reply::Proof(proof)) => return Ok(proof),
            Ok(reply) => anyhow::bail!("the solver's worker answered {reply:?}"),
            Err(ended) => match ended.status {
                Err(Excess::Time) => "the solver ran past its time".into(),
                Err(Excess::Memory) => "the solver ran out of memory".into(),
                Ok(status) => format!("the solver failed ({status}): {}", tidy(&ended.output)),
            },
        };
        Ok(Proof::Unknown { reason })
    }

    fn prove_with(&self, shader: &Shader, target: &Target, effort: Effort<'_>) -> Result<Proving> {
        let trial = Trial::new(self, shader, target, effort);
        let (outputs, lacking) = trial.possible_outputs()?;
        let mut codes = Vec::new();
        let mut last = None;
        for output in outputs {
            let judged = trial.follow(output)?;
            let judgement = judged.judgement;
            match judged.code.filter(|_| judged.module.is_some()) {
                Some(code) if matches!(judgement.verdict, Verdict::Agree | Verdict::Undefined) => {
                    codes.push((code, judged.aliases))
                }
                _ => return Ok(Proving::shown_by(judgement)),
            }
            last = Some(judgement);
        }
        let share = codes.len();
        let mut weakest =
            lacking.map_or(Proof::Proved, |why| Proof::Partial { left_out: vec![format!("TPF ({why})")] });
        for (code, aliases) in codes {
            match trial.prove_code(code, aliases, share)? {
                (_, Some(replayed)) => return Ok(Proving::shown_by(replayed)),
                (proof, None) => weakest = weakest.weaker(proof),
            }
        }
        Ok(Proving { proof: Some(weakest), judgement: last.expect("a target has an output") })
    }
}

impl Proving {
    fn shown_by(judgement: Judgement) -> Self {
        let inputs = judgement.difference.as_ref().map(|difference| difference.inputs.clone());
        Self { proof: inputs.map(|inputs| Proof::Counterexample { inputs }), judgement }
    }
}

impl Trial<'_> {
    /// Proves one of `share` outputs. A counterexample comes with the judgement of its replay.
    pub(super) fn prove_code(
        &self,
        code: Vec<u8>,
        aliases: Option<Aliases>,
        share: usize,
    ) -> Result<(Proof, Option<Judgement>)> {
        let all = &self.checker.settings;
        let timeout = all.proof.timeout / share as u32;
        let settings = smt::Settings { timeout, zero_init: self.target.zero_init(), ..all.proof.clone() };
        let Shader { case, sources, runs, .. } = self.shader;
        let request = Request::Prove {
            text: case.as_one_text(sources, case.options.defines()),
            options: Box::new(case.options.without_preprocessing()),
            dialect: self.shader.dialect(),
            sets: runs.iter().map(|run| run.inputs.clone()).collect(),
            code,
            aliases,
            settings,
        };
        let proof = self.checker.ask_solver(request, timeout)?;
        let Proof::Counterexample { inputs } = &proof else { return Ok((proof, None)) };
        let replayed =
            self.checker.check(&self.shader.with_inputs(inputs)?, self.target, &[Oracle::Interp])?;
        Ok(match replayed.difference {
            Some(_) => (proof, Some(replayed)),
            None => (Proof::Unknown { reason: "a counterexample did not replay".into() }, None),
        })
    }
}
