//! Finds out which compilers, tools, drivers and solver can be used here.

use anyhow::{Result, bail};
use hlslsmith_hlsl::StageKind;
use hlslsmith_oracle::smt::Proof;
use hlslsmith_toolchain::Missing;
use serde::Serialize;

use crate::trial::validator;
use crate::{Catalog, Checker, Oracle, Shader, Step, Target, Verdict};

const INSTALL_TARGETS: &str = "scripts/install-targets DIR installs it in DIR/bin";
const INSTALL_SYSTEM: &str = "scripts/run installs it on Debian";
const PROBE: &str = "float4 main(float4 p : SV_Position) : SV_Target { return (uint)p.x + 1u; }";
const COMPUTE_PROBE: &str = "RWStructuredBuffer<uint4> results : register(u0);
    [numthreads(1, 1, 1)] void main(uint3 id : SV_DispatchThreadID) { results[0] = id.xyzz + 1u; }";

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Diagnosis {
    /// `target`, `tool` or `oracle`.
    pub kind: &'static str,
    pub name: String,
    pub found: bool,
    /// Its version, or else what is wrong and how to get it.
    pub detail: String,
}

fn diagnosis(kind: &'static str, name: &str, state: Result<String>, remedy: &str) -> Diagnosis {
    let found = state.is_ok();
    let detail = state.unwrap_or_else(|error| {
        // The cause alone, without its advice to run this very command.
        match error.downcast_ref() {
            Some(Missing(program)) => format!("{program} was not found, or cannot be run; {remedy}"),
            None => format!("{}; {remedy}", error.root_cause()),
        }
    });
    Diagnosis { kind, name: name.into(), found, detail }
}

impl Checker {
    /// Tries everything on a small shader.
    pub fn diagnose(&self, catalog: &Catalog) -> Vec<Diagnosis> {
        let mut all = Vec::new();
        for name in ["builtin"].into_iter().chain(catalog.names()) {
            let state = catalog.target(name).and_then(|target| self.try_target(&target, &[Oracle::Interp]));
            all.push(diagnosis("target", name, state, INSTALL_TARGETS));
        }
        for name in Step::preset_names() {
            let versions = |steps: Vec<Step>| {
                let version = |step: Step| step.version.unwrap_or(step.name);
                steps.into_iter().map(version).collect::<Vec<_>>().join(", then ")
            };
            let state = Step::chain(&[name.into()], catalog).map(versions);
            let lacks_naga = name.starts_with("naga") && Step::parse(name).is_err();
            let remedy = if lacks_naga { "build with the feature `naga`" } else { INSTALL_TARGETS };
            all.push(diagnosis("tool", &format!("--via {name}"), state, remedy));
        }
        let validator = validator().map(|tool| tool.version(&["--version".into()]).unwrap_or_default());
        all.push(diagnosis("tool", "spirv-val", validator, INSTALL_TARGETS));
        all.push(diagnosis("oracle", "interp", Ok("built in".into()), ""));
        all.push(diagnosis(
            "oracle",
            "gpu",
            self.try_device(),
            &format!("for SwiftShader, {INSTALL_SYSTEM}"),
        ));
        all.push(diagnosis(
            "oracle",
            "smt",
            self.try_solver(),
            &format!("it needs libz3, and {INSTALL_SYSTEM}"),
        ));
        all
    }

    fn try_target(&self, target: &Target, oracles: &[Oracle]) -> Result<String> {
        let probe = if target.only_stage() == Some(StageKind::Compute) { COMPUTE_PROBE } else { PROBE };
        let judgement =
            self.check(&Shader::from_text(&target.with_entry(probe), target)?, target, oracles)?;
        if judgement.verdict != Verdict::Agree {
            bail!("a trivial shader gave {}: {}", judgement.verdict, judgement.message.unwrap_or_default());
        }
        Ok(target.version.clone().unwrap_or_else(|| "unknown version".into()))
    }

    fn try_device(&self) -> Result<String> {
        let device = self.device()?;
        self.try_target(&Target::builtin(None), &[Oracle::Gpu])?;
        let others: Vec<String> = self.adapters()?.into_iter().filter(|other| *other != device).collect();
        Ok(if others.is_empty() {
            device
        } else {
            format!("{device}; `--adapter` can choose {}", others.join(", "))
        })
    }

    fn try_solver(&self) -> Result<String> {
        let target = Target::builtin(None);
        match self.prove(&Shader::from_text(PROBE, &target)?, &target)?.proof {
            Some(Proof::Proved) => Ok("z3".into()),
            other => bail!("a trivial proof gave {other:?}"),
        }
    }
}
