//! A case as a `.shader_test` file for vkd3d's test runner.
//!
//! vkd3d's tests must also pass on Windows, so a case is exported only if fxc would compute the same.

use std::fmt::{self, Write};
use std::str::FromStr;

use anyhow::{Result, anyhow, bail, ensure};
use hlslsmith_hlsl::typed::{Stage, Storage};
use hlslsmith_hlsl::{Dialect, Scalar, check};
use hlslsmith_reference::{self as reference, LANES, Lane, SIDE};

use super::probes::{Probes, joined};
use hlslsmith_check::{Difference, Shader};

/// The runner reads lines into a buffer of 256 bytes.
const LONGEST_LINE: usize = 200;
/// What the render target holds before a shader that discards is drawn.
const BACKGROUND: u16 = 12345;

/// The runner's syntax has changed twice, and no spelling suits all its versions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Spelling {
    /// `[rtv 0]`, `uniform 0 uint4 ...` and `rgbaui (...)`.
    V1_14,
    /// Probes are `u32(...)`.
    V1_17,
    /// `[rtv-0]` and `write cbv-0 (0) u32(...)`.
    #[default]
    Latest,
}

impl Spelling {
    pub const ALL: &[Self] = &[Self::V1_14, Self::V1_17, Self::Latest];

    pub fn name(self) -> &'static str {
        match self {
            Self::V1_14 => "1.14",
            Self::V1_17 => "1.17",
            Self::Latest => "latest",
        }
    }
}

impl fmt::Display for Spelling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Spelling {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL.iter().copied().find(|spelling| spelling.name() == name);
        found.ok_or("the spellings are 1.14, 1.17 and latest")
    }
}

/// A test that a correct compiler passes, on the input set of `difference` or else the shader's first.
/// An error is the reason that there can be none.
pub fn shader_test(shader: &Shader, difference: Option<&Difference>, spelling: Spelling) -> Result<String> {
    let probes = Probes::new(shader, difference);
    require_same_in_fxc(shader, &probes.inputs)?;
    ensure!(
        matches!(probes.width, 0 | 1 | 4),
        "the runner cannot probe a render target of {} components",
        probes.width
    );
    Ok(Test { shader, probes, spelling }.to_string())
}

fn require_same_in_fxc(shader: &Shader, inputs: &[u32]) -> Result<()> {
    let program =
        check(&shader.case.unit, Dialect::Fxc).map_err(|error| anyhow!("fxc refuses it: {error}"))?;
    if let Some(refusal) = program.refusals.first() {
        bail!("fxc refuses it: {}", refusal.message);
    }
    if shader.obstacle().is_some() {
        return Ok(());
    }
    let own = reference::run(&shader.program, inputs, shader.settings);
    ensure!(!own.lanes.contains(&Lane::Unfinished), "it does not end");
    let theirs = reference::run(&program, inputs, reference::Settings::default());
    let is_same = |(own, theirs): (&Lane, &Lane)| *own == Lane::Undefined || own == theirs;
    ensure!(own.lanes.iter().zip(&theirs.lanes).all(is_same), "fxc means something else by it");
    Ok(())
}

struct Test<'a> {
    shader: &'a Shader,
    probes: Probes,
    spelling: Spelling,
}

impl fmt::Display for Test<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Without the upper bound the runner also gives it to DXC, which may mean something else by it.
        f.write_str("[require]\nshader model >= 5.0\nshader model < 6.0\n\n")?;
        let runs = !self.probes.lanes.is_empty();
        if runs && self.probes.is_compute {
            self.buffer(f)?;
        } else if runs {
            self.render_target(f)?;
        }
        let stage = match self.shader.program.entry.stage {
            Stage::Pixel => "pixel",
            Stage::Vertex => "vertex",
            Stage::Compute { .. } => "compute",
        };
        writeln!(f, "[{}]", self.pair(stage, "shader"))?;
        self.shader.case.unit.to_string().lines().try_for_each(|line| source_line(f, line))?;
        if runs { self.commands(f) } else { Ok(()) }
    }
}

impl Test<'_> {
    /// Two words that name a section or a resource.
    fn pair(&self, first: &str, second: impl fmt::Display) -> String {
        format!("{first}{}{second}", if self.spelling == Spelling::Latest { '-' } else { ' ' })
    }

    fn uav(&self) -> String {
        let register = self.shader.program.variables.iter().find_map(|variable| match variable.storage {
            Storage::Buffer(register) => Some(register),
            _ => None,
        });
        self.pair("uav", register.unwrap_or(0))
    }

    fn buffer(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "[{}]\nstride 16\nsize (buffer, {LANES})\n", self.uav())?;
        (0..SIDE).try_for_each(|_| writeln!(f, "{}", joined(&[0; 4 * SIDE], " ")))?;
        f.write_char('\n')
    }

    fn render_target(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let channels = if self.probes.width == 1 { "r32" } else { "r32g32b32a32" };
        let (kind, ty) = match self.probes.scalar {
            Scalar::Half | Scalar::Float => ("float", "float"),
            Scalar::Int => ("sint", "int"),
            Scalar::Bool | Scalar::Uint => ("uint", "uint"),
        };
        writeln!(f, "[{}]\nformat {channels}-{kind}\nsize (2d, {SIDE}, {SIDE})\n", self.pair("rtv", 0))?;
        if self.probes.has_discards() {
            // `clear` takes floats, which the runner's back ends convert to integers differently.
            writeln!(f, "% A discarded pixel keeps this value.\n[{}]", self.pair("pixel", "shader"))?;
            writeln!(f, "{ty}4 main() : sv_target\n{{\n    return {BACKGROUND};\n}}\n\n[test]\ndraw quad\n")?;
        }
        Ok(())
    }

    fn commands(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let probes = &self.probes;
        f.write_str("\n[test]\n")?;
        for (row, words) in probes.inputs.chunks(4).enumerate() {
            match self.spelling {
                Spelling::Latest => writeln!(f, "write cbv-0 ({}) u32({})", 4 * row, joined(words, ", "))?,
                _ => writeln!(f, "uniform {} uint4 {}", 4 * row, joined(words, " "))?,
            }
        }
        f.write_str(if probes.is_compute { "dispatch 1 1 1\n" } else { "draw quad\n" })?;
        let background =
            if probes.scalar.is_float() { f32::from(BACKGROUND).to_bits() } else { BACKGROUND.into() };
        for (lane, words) in &probes.lanes {
            let place = match (probes.is_compute, probes.is_uniform) {
                (true, _) => format!("{} ({lane})", self.uav()),
                (false, true) => format!("(0, 0, {SIDE}, {SIDE})"),
                (false, false) => format!("({}, {})", lane % SIDE, lane / SIDE),
            };
            let numbers = probes.numbers(words.as_deref().unwrap_or(&[background; 4][..probes.width]), ", ");
            writeln!(f, "probe {place} {}({numbers})", self.probe_form())?;
        }
        Ok(())
    }

    fn probe_form(&self) -> String {
        let (new, old) = match self.probes.scalar {
            Scalar::Half | Scalar::Float => ("f32", ""),
            Scalar::Int => ("i32", "i"),
            Scalar::Bool | Scalar::Uint => ("u32", "ui"),
        };
        match self.spelling {
            Spelling::V1_14 => format!("{}{old} ", &"rgba"[..self.probes.width]),
            _ => new.into(),
        }
    }
}

/// A `[` in column 0 would start a section, and a `%` a comment.
fn source_line(f: &mut fmt::Formatter<'_>, mut line: &str) -> fmt::Result {
    if line.starts_with('[') {
        f.write_str("    ")?;
    }
    while line.len() > LONGEST_LINE
        && let Some(space) = line.as_bytes()[..LONGEST_LINE].iter().rposition(|&byte| byte == b' ')
    {
        write!(f, "{}\n        ", &line[..space])?;
        line = &line[space + 1..];
    }
    writeln!(f, "{line}")
}
