//! The bodies of the cargo-fuzz targets, which the tests run too. Each panics on a bug.

mod generated;
mod readers;

use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result};
use hlslsmith_compiler::Workarounds;
use hlslsmith_gen::Traits;
use hlslsmith_machine::Shape;
pub use hlslsmith_oracle::gpu::swiftshader_manifest;

pub use generated::{Generated, cross_over, mutate};
use hlslsmith_check::{Checker, Format, Oracle, Settings, Shader, Step, Target};
pub use readers::{Text, mutate_tpf};

/// The loop trips of one run. Edits of raw text make many loops endless.
const FUEL: u64 = 4_000;
/// Longer shaders seldom get a proof in [`PROOF_TIME`].
const LONGEST_PROVED: usize = 45;
const PROOF_TIME: Duration = Duration::from_millis(500);

/// naga's known bugs in `switch` need one of these traits.
const WRONG_IN_NAGA: [&str; 2] = ["stacked labels", "fall-through"];

/// A cargo-fuzz target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fuzzer {
    /// A generated shader through both back ends and the interpreter.
    Interp,
    Gpu,
    Smt,
    /// A generated shader's SPIR-V through naga.
    Naga,
    /// Raw bytes into the parser, and what is valid on through the compiler.
    Hlsl,
    Tpf,
    Spirv,
    Dxil,
}

/// The check that a fuzzer makes of some bytes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Input {
    pub text: String,
    pub target: Target,
    pub oracle: Oracle,
}

impl Fuzzer {
    pub const ALL: &[Self] =
        &[Self::Interp, Self::Gpu, Self::Smt, Self::Naga, Self::Hlsl, Self::Tpf, Self::Spirv, Self::Dxil];

    pub fn name(self) -> &'static str {
        match self {
            Self::Interp => "interp",
            Self::Gpu => "gpu",
            Self::Smt => "smt",
            Self::Naga => "naga",
            Self::Hlsl => "hlsl",
            Self::Tpf => "tpf",
            Self::Spirv => "spirv",
            Self::Dxil => "dxil",
        }
    }

    /// cargo-fuzz puts the target's name in an artifact's folder, and ClusterFuzz in its file name.
    pub fn of_artifact(path: &Path) -> Option<Self> {
        let in_name = path.file_name()?.to_str()?.split('-').find_map(|word| word.parse().ok());
        in_name.or_else(|| std::path::absolute(path).ok()?.parent()?.file_name()?.to_str()?.parse().ok())
    }

    /// Tests the reader that takes the bytes, if there is one, and gives the shader that they hold.
    pub fn input(self, bytes: &[u8]) -> Result<Option<Input>> {
        let generated = |oracle| Input { oracle, ..Generated(bytes).input() };
        let code = |format| {
            readers::code(bytes, format);
            None
        };
        Ok(match self {
            Self::Interp => Some(generated(Oracle::Interp)),
            Self::Gpu => Some(generated(Oracle::Gpu)),
            Self::Smt => Some(generated(Oracle::Smt)),
            Self::Naga => {
                let mut input = generated(Oracle::Interp);
                if let Some(options) = input.target.options_mut() {
                    options.spirv.workarounds = Workarounds::Naga;
                }
                input.target.set_via(vec![Step::parse("naga")?])?;
                Some(input)
            }
            Self::Hlsl => readers::hlsl(bytes),
            Self::Tpf => code(Format::Tpf),
            Self::Spirv => code(Format::Spirv),
            Self::Dxil => code(Format::Dxil),
        })
    }

    /// Says whether the bytes are worth keeping in a corpus.
    pub fn run(self, bytes: &[u8]) -> bool {
        let run = || {
            let Some(input) = self.input(bytes).expect("the target can run") else { return true };
            let shader = input.shader();
            let is_wanted = match self {
                Self::Smt => input.text.lines().count() <= LONGEST_PROVED,
                Self::Naga => !meets_bug_of_naga(&shader),
                _ => true,
            };
            is_wanted.then(|| input.judge_as(&shader)).is_some()
        };
        if matches!(self, Self::Hlsl | Self::Tpf | Self::Spirv | Self::Dxil) {
            on_large_stack(run)
        } else {
            run()
        }
    }
}

/// libFuzzer would stop at a known one within minutes. naga also panics on a load from an array texture.
fn meets_bug_of_naga(shader: &Shader) -> bool {
    let mut shapes = shader.program.interface.resources.iter().map(|resource| resource.shape);
    shapes.any(|shape| matches!(shape, Shape::Texels { is_layered: true, .. }))
        || Traits::of(&shader.program).names().any(|name| WRONG_IN_NAGA.contains(&name))
}

/// Raw bytes can nest as deep as the limits allow.
fn on_large_stack(run: impl FnOnce() -> bool + Send) -> bool {
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size(hlslsmith_check::STACK_SIZE).spawn_scoped(scope, run);
        thread.expect("a thread can start").join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

impl Input {
    /// Panics if the target is at fault on any input set.
    pub fn judge(&self) {
        self.judge_as(&Shader::from_text(&self.text, &self.target).expect("the shader is valid"));
    }

    /// One input set finds nearly all that four do, and the next mutation has much the same code.
    fn shader(&self) -> Shader {
        Shader::with_one_set(&self.text, &self.target, FUEL, self.text.len()).expect("the shader is valid")
    }

    fn judge_as(&self, shader: &Shader) {
        static CHECKER: LazyLock<Checker> = LazyLock::new(|| {
            let mut settings = Settings::default();
            settings.proof.timeout = PROOF_TIME;
            Checker::new(settings)
        });
        let oracles = [self.oracle];
        let mut effort = CHECKER.effort(&oracles);
        effort.validate = false;
        let judgement = CHECKER.check_with(shader, &self.target, effort).expect("the oracle can run");
        let (blame, message) =
            (judgement.blame.map(String::from).unwrap_or_default(), judgement.message.unwrap_or_default());
        assert!(!judgement.verdict.is_fault(), "{} in {blame}: {message}\n{}", judgement.verdict, self.text);
    }
}

impl fmt::Display for Fuzzer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Fuzzer {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.iter().copied().find(|fuzzer| fuzzer.name() == name).with_context(|| {
            let names: Vec<_> = Self::ALL.iter().map(|fuzzer| fuzzer.name()).collect();
            format!("the fuzz targets are {}", names.join(", "))
        })
    }
}

/// Writes as much of `bytes` as fits to a fuzzer's buffer, and says how much that is.
fn fill(buffer: &mut [u8], bytes: &[u8]) -> usize {
    let length = bytes.len().min(buffer.len());
    buffer[..length].copy_from_slice(&bytes[..length]);
    length
}
