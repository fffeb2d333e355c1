//! Checks an HLSL compiler from Rust: generates shaders, judges the TPF or SPIR-V by interpreter, and shrinks failures.
//!
//! ```
//! # fn my_compiler(hlsl: &str, _profile: &str) -> Result<Vec<u8>, String> {
//! #     use hlslsmith_compiler::{Options, emit_spirv, optimize};
//! #     let case = hlslsmith_hlsl::Case::parse(&mut hlslsmith_hlsl::Sources::new("", hlsl)).unwrap();
//! #     let program = hlslsmith_hlsl::check(&case.unit, case.dialect.unwrap()).unwrap();
//! #     let module = optimize(&program, &Options::default(), &mut |_, _| ()).unwrap();
//! #     Ok(emit_spirv(&module, &Options::default()).unwrap())
//! # }
//! // Or: Compiler::command("my-compiler -T {profile} {in} -o {out}")?
//! let compiler = hlslsmith::Compiler::function(my_compiler);
//! for seed in 0..20 {
//!     let shader = compiler.generate(seed);
//!     if !compiler.check(&shader)?.agrees() {
//!         let small = compiler.reduce(&shader)?;
//!         panic!("{}\n{small}", compiler.check(&small)?);
//!     }
//! }
//! # Ok::<(), hlslsmith::Error>(())
//! ```
//!
//! This crate is the whole Rust interface, and later releases keep it working. The crates named `hlslsmith-*` are its
//! private parts. With `default-features = false` it needs no system library. Campaigns, the GPU and the prover are
//! reached through the `hlslsmith` command.

#![warn(missing_docs)]

use std::fmt;
use std::ops::ControlFlow;
use std::thread;

use hlslsmith_check::{Checker, Judgement, Oracle, Progress, STACK_SIZE, Settings, Shader, Target, Verdict};
use hlslsmith_gen as generator;

/// Why a job could not be done, such as an invalid shader or a missing program. A compiler's fault is no error.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

/// A compiler under test.
pub struct Compiler {
    target: Target,
    checker: Checker,
    takes_any_interface: bool,
}

/// What a check concluded. `Display` describes it for people.
#[derive(Clone, Debug)]
pub struct Outcome {
    judgement: Judgement,
    details: Vec<String>,
}

impl Compiler {
    /// A compiler in this process. It is given a shader and a profile, such as `ps_5_0` or `cs_5_0`. The entry point is
    /// `main`, unless a shader of yours names another in its header.
    ///
    /// It returns TPF or SPIR-V, or why it refuses the shader. A panic is a `crash`. It is called on another
    /// thread, and no time limit applies.
    pub fn function(compile: impl Fn(&str, &str) -> Result<Vec<u8>, String> + Send + Sync + 'static) -> Self {
        Self::new(Target::function(compile))
    }

    /// A program, from a command line with `{in}` and `{out}`. With `{profile}` it gets compute shaders too.
    pub fn command(line: &str) -> Result<Self, Error> {
        let target = Target::command(line)?;
        target.find()?;
        Ok(Self::new(target))
    }

    fn new(target: Target) -> Self {
        Self { target, checker: Checker::new(Settings::default()), takes_any_interface: false }
    }

    /// Also generates vertex shaders, varyings, buffers and textures of every kind, and profiles such as `ps_5_1`.
    /// Without this, a shader has one constant buffer in, and one render target or one buffer out.
    pub fn with_any_interface(mut self) -> Self {
        self.takes_any_interface = true;
        self
    }

    /// Generates and judges in a dialect that `--dialect` takes, and not only in what all compilers agree on.
    pub fn with_dialect(mut self, name: &str) -> Result<Self, Error> {
        self.target.dialect = Some(name.parse()?);
        Ok(self)
    }

    /// A well-defined shader of about 60 lines, with its inputs. Another release may give another one.
    pub fn generate(&self, seed: u64) -> String {
        self.target.with_entry(&generator::from_seed(seed, 0, &self.options()).to_string())
    }

    /// The same from any bytes, such as a coverage-guided fuzzer's. A whole shader takes about 8,000 of them.
    pub fn generate_from(&self, bytes: &[u8]) -> String {
        let case = generator::generate(&mut arbitrary::Unstructured::new(bytes), &self.options());
        self.target.with_entry(&case.to_string())
    }

    fn options(&self) -> generator::Options {
        let stage = self.target.only_stage();
        let mut options =
            generator::Options { dialect: self.target.dialect_for(None), stage, ..Default::default() };
        if !self.takes_any_interface {
            options.features.force(generator::Feature::Interfaces, false);
        }
        options
    }

    /// Compiles a shader, and compares what the code computes with what the source means.
    pub fn check(&self, hlsl: &str) -> Result<Outcome, Error> {
        on_large_stack(|| {
            let (shader, judgement) = self.judge(hlsl)?;
            Ok(Outcome { details: shader.details(&judgement), judgement })
        })
    }

    /// Shrinks a shader while it stays well defined and the compiler fails on it in the same way.
    pub fn reduce(&self, hlsl: &str) -> Result<String, Error> {
        on_large_stack(|| {
            let (shader, judgement) = self.judge(hlsl)?;
            anyhow::ensure!(judgement.verdict != Verdict::Agree, "the compiler gets this shader right");
            let failure = self.checker.isolate(&shader, &self.target, judgement)?;
            Ok(self.checker.reduce(&failure, 1, &mut |_: &Progress| ControlFlow::Continue(()))?.failure.text)
        })
    }

    fn judge(&self, hlsl: &str) -> anyhow::Result<(Shader, Judgement)> {
        let shader = Shader::from_text(hlsl, &self.target)?;
        let judgement = self.checker.check(&shader, &self.target, &[Oracle::Interp])?;
        Ok((shader, judgement))
    }
}

/// The caller's stack may be too small for a shader that is within the limits.
fn on_large_stack<T: Send>(run: impl FnOnce() -> anyhow::Result<T> + Send) -> Result<T, Error> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, run)?;
        Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?)
    })
}

impl Outcome {
    /// The verdict as `hlslsmith check` names it, such as `agree`, `wrong-result` or `rejected`.
    pub fn verdict(&self) -> &'static str {
        self.judgement.verdict.name()
    }

    /// The code computes what the source means.
    pub fn agrees(&self) -> bool {
        self.judgement.verdict == Verdict::Agree
    }

    /// It is a wrong result, invalid output, a crash or a hang. A refusal neither agrees nor is a fault.
    pub fn is_fault(&self) -> bool {
        self.judgement.verdict.is_fault()
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.verdict())?;
        self.details.iter().try_for_each(|detail| write!(f, "\n  {detail}"))
    }
}
