//! A step between a compiler and the judges: a translator or an optimiser.

use anyhow::Result;
use hlslsmith_toolchain::{Tool, split};
use serde::{Deserialize, Serialize};

use crate::{Blame, Format, Role};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Step {
    /// `vkd3d`, `spirv-opt`, `naga`, or the program of any other command.
    pub name: String,
    pub version: Option<String>,
    #[serde(flatten)]
    pub(crate) tool: Tool,
    /// The format that it takes, if that is known.
    pub(crate) reads: Option<Format>,
    /// The flags of spirv-opt's passes, which go before its other arguments.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) passes: Option<Vec<String>>,
}

/// The major version in `Cargo.toml`.
const LINKED_NAGA: &str = "naga 31, linked in";

/// What `spirv-opt -O` runs. glslang and Slang run much the same, so blame for theirs is sought here too.
const STANDARD_PASSES: &str = "wrap-opkill eliminate-dead-branches merge-return inline-entry-points-exhaustive \
    eliminate-dead-functions eliminate-dead-code-aggressive private-to-local eliminate-local-single-block \
    eliminate-local-single-store eliminate-dead-code-aggressive scalar-replacement convert-local-access-chains \
    eliminate-local-single-block eliminate-local-single-store eliminate-dead-code-aggressive ssa-rewrite \
    eliminate-dead-code-aggressive ccp eliminate-dead-code-aggressive loop-unroll eliminate-dead-branches \
    redundancy-elimination combine-access-chains simplify-instructions scalar-replacement \
    convert-local-access-chains eliminate-local-single-block eliminate-local-single-store \
    eliminate-dead-code-aggressive ssa-rewrite eliminate-dead-code-aggressive vector-dce eliminate-dead-inserts \
    eliminate-dead-branches simplify-instructions if-conversion copy-propagate-arrays reduce-load-size \
    eliminate-dead-code-aggressive merge-blocks redundancy-elimination eliminate-dead-branches merge-blocks \
    simplify-instructions";

/// Passes that keep a shader's meaning and interface, and that `-O` leaves out.
const OTHER_PASSES: &str = "cfg-cleanup code-sink local-redundancy-elimination loop-invariant-code-motion \
    loop-peeling loop-unswitch loop-unroll-partial=2 loop-fission=4 loop-fusion=64 strength-reduction unify-const \
    eliminate-dead-const eliminate-insert-extract";

fn flags(passes: &str) -> Vec<String> {
    passes.split_whitespace().map(|pass| format!("--{pass}")).collect()
}

impl Step {
    /// From `vkd3d`, `spirv-opt` or `naga`, each with an optional `=EXECUTABLE`, or from a command line.
    pub fn parse(spec: &str) -> Result<Self> {
        let (name, path) = spec.split_once('=').map_or((spec, None), |(name, path)| (name, Some(path)));
        let (program, args, reads) = match name {
            "vkd3d" => (
                "vkd3d-compiler",
                "-x dxbc-tpf -b spirv-binary --buffer-uav=storage-buffer -o {out} {in}",
                Format::Tpf,
            ),
            "spirv-opt" => ("spirv-opt", "--skip-validation {in} -o {out}", Format::Spirv),
            "naga" => ("naga", "--keep-coordinate-space {in} {out}", Format::Spirv),
            _ => {
                let tool = Tool::parse(spec)?;
                let name = tool.name().into();
                return Ok(Self { name, version: None, tool, reads: None, passes: None });
            }
        };
        let (tool, version) = if let Some(tool) = Tool::linked_naga(split(args)?).filter(|_| spec == "naga") {
            (tool, Some(LINKED_NAGA.into()))
        } else {
            let tool = Tool::new(path.unwrap_or(program), split(args)?)?;
            let version = tool.version(&["--version".into()]);
            (tool, version)
        };
        let passes = (name == "spirv-opt").then(|| flags(STANDARD_PASSES));
        Ok(Self { name: name.into(), version, tool, reads: Some(reads), passes })
    }

    /// The command with only the first `count` passes.
    pub(crate) fn with_passes(&self, count: usize) -> Tool {
        let passes = self.passes.iter().flatten().take(count);
        self.tool.with_args(passes.chain(&self.tool.args).cloned().collect())
    }

    /// spirv-opt with only the start of its standard list, which leaves one function.
    pub(crate) fn inlining(&self) -> Tool {
        self.with_passes(5)
    }

    pub(crate) fn whole(&self) -> Tool {
        self.with_passes(usize::MAX)
    }

    pub(crate) fn blame(&self, pass: Option<&String>) -> Blame {
        let role = match (&self.passes, self.reads) {
            (Some(_), _) => Role::Optimiser,
            (None, Some(_)) => Role::Translator,
            (None, None) => Role::Other,
        };
        Blame::Step { role, name: self.name.clone(), pass: pass.cloned() }
    }

    /// Draws a pass list. Most passes do little before inlining and SSA form, so most lists start with those.
    pub fn vary(&mut self, rng: &mut fastrand::Rng) {
        let Some(passes) = &mut self.passes else { return };
        let pool = [flags(STANDARD_PASSES), flags(OTHER_PASSES), flags(OTHER_PASSES)].concat();
        let prepared = if rng.u8(..5) == 0 { 0 } else { 16 };
        *passes = pool[..prepared].to_vec();
        for _ in 0..rng.u8(1..=12) {
            passes.push(pool[rng.u32(..pool.len() as u32) as usize].clone());
        }
    }
}
