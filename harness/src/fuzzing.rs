//! The bodies of the cargo-fuzz targets, which the tests run too. Each panics on a bug.

use std::fmt;

use arbitrary::{Arbitrary, Unstructured};
use hlslsmith_compiler::Options;
use hlslsmith_gen as generator;

use crate::{Checker, Dialect, Oracle, Settings, Shader, Target};

/// A shader and the in-house compiler's options, from a fuzzer's bytes. `Debug` prints the HLSL.
#[derive(Clone)]
#[non_exhaustive]
pub struct Input {
    pub text: String,
    pub target: Target,
}

impl Input {
    /// The first byte chooses the dialect, the next two the options, and the rest the shader.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let byte = |index: usize| bytes.get(index).copied().unwrap_or(0);
        let dialect = Dialect::ALL[usize::from(byte(0)) % Dialect::ALL.len()];
        let mut rest = Unstructured::new(bytes.get(3..).unwrap_or_default());
        let mut case = generator::generate(&mut rest, &generator::Options { dialect, ..Default::default() });
        case.dialect = Some(dialect);
        let mut target = Target::builtin(None);
        if let Some(options) = target.options_mut() {
            *options = Options::varied(u16::from_le_bytes([byte(1), byte(2)]).into());
        }
        Self { text: case.to_string(), target }
    }
}

impl<'a> Arbitrary<'a> for Input {
    fn arbitrary(bytes: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        Ok(Self::from_bytes(bytes.bytes(bytes.len())?))
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Sends the shader through both back ends, and judges the code with `oracle`.
pub fn compile_and_judge(input: &Input, oracle: Oracle) {
    static CHECKER: std::sync::LazyLock<Checker> =
        std::sync::LazyLock::new(|| Checker::new(Settings::default()));
    let shader = Shader::from_text(&input.text, &input.target).expect("a generated shader is valid");
    let oracles = [oracle];
    let mut effort = CHECKER.effort(&oracles);
    effort.validate = false;
    let judgement = CHECKER.check_with(&shader, &input.target, effort).expect("the oracle can run");
    let (verdict, blame, message) = (judgement.verdict, judgement.blame, judgement.message);
    assert!(!verdict.is_fault(), "{verdict} in {blame:?}: {message:?}\n{}", input.text);
}
