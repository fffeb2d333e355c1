//! A case as a `.shader_test` file for vkd3d's test runner.
//!
//! vkd3d's tests must also pass on Windows, so a case is exported only if fxc would compute the same.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail, ensure};
use hlslsmith_hlsl::{Case, Dialect, EntryPoint, swap_names};
use hlslsmith_machine::{
    Addressing, Contents, Dimension, Filter, Kind, Lane, Place, Placing, Resource, Shape, Slot, Stage, View,
};
use hlslsmith_reference::Source;

use super::STALE;
use super::probes::{Probes, common_kind, joined, numbers, require_exact};
use hlslsmith_check::{Difference, Scene, Shader};

/// The runner reads lines into a buffer of 256 bytes.
const LONGEST_LINE: usize = 200;
const WORDS_IN_A_LINE: usize = 12;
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
    let scene = &shader.scene(difference).context(STALE)?;
    require_exact(difference)?;
    require_same_in_fxc(shader, scene)?;
    let mut test =
        Test { shader, scene, spelling, resources: String::new(), probes: Vec::new(), unprobed: Vec::new() };
    for (probes, number) in Probes::all(scene, difference).into_iter().zip(0..) {
        match test.address(&probes) {
            _ if probes.rows.is_empty() => {}
            Ok(_) => test.probes.push(probes),
            Err(why) if number == 0 && (difference.is_some() || scene.has_one_result()) => return Err(why),
            Err(why) => test.unprobed.push(why),
        }
    }
    if !test.probes.is_empty() {
        if let Some(input) = scene.interface.inputs.iter().find(|input| input.slot.is_filled()) {
            bail!("the runner's quad has no values for the input `{}`", input.semantic);
        }
        for (view, resource, element) in scene.interface.views() {
            test.resources += &test.section(view, resource, element)?;
        }
    }
    Ok(test.to_string())
}

fn require_same_in_fxc(shader: &Shader, scene: &Scene<'_>) -> Result<()> {
    ensure!(shader.program.least_model.major < 6, "it needs shader model 6, as wave operations do");
    let program = shader.case.check(Dialect::Fxc).map_err(|error| anyhow!("fxc refuses it: {error}"))?;
    if let Some(refusal) = program.refusals.first() {
        bail!("fxc refuses it: {}", refusal.message);
    }
    let is_laid_out_alike = program.interface.resources.len() == scene.interface.resources.len();
    ensure!(is_laid_out_alike, "fxc means something else by it");
    ensure!(!scene.expected.any(|fates| fates.unfinished & !fates.undefined), "it does not end");
    let theirs = Source { program: &program, settings: Default::default() }.run(&scene.environment, None);
    let surfaces = scene.expected.surfaces.iter().zip(&theirs.surfaces);
    let mut rows = surfaces.flat_map(|(own, theirs)| own.lanes().into_iter().zip(theirs.lanes()));
    ensure!(
        rows.all(|(own, theirs)| own == Lane::Undefined || own == theirs),
        "fxc means something else by it"
    );
    Ok(())
}

struct Test<'a> {
    shader: &'a Shader,
    scene: &'a Scene<'a>,
    spelling: Spelling,
    /// Their sections.
    resources: String,
    probes: Vec<Probes<'a>>,
    /// Why other outputs are not checked.
    unprobed: Vec<anyhow::Error>,
}

impl fmt::Display for Test<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Without the upper bound the runner also gives it to DXC, which may mean something else by it.
        f.write_str("[require]\nshader model >= 5.0\nshader model < 6.0\n\n")?;
        self.unprobed.iter().try_for_each(|why| writeln!(f, "% Not checked: {why}.\n"))?;
        let runs = !self.probes.is_empty();
        f.write_str(&self.resources)?;
        if runs && self.scene.interface.stage == Stage::Pixel {
            self.render_targets(f)?;
        }
        let stage = match self.shader.program.interface.stage {
            Stage::Pixel => "pixel",
            Stage::Vertex => "vertex",
            Stage::Compute { .. } => "compute",
        };
        writeln!(f, "[{}]", self.pair(stage, "shader"))?;
        let Case { unit, options, .. } = &self.shader.case;
        // The runner knows no other entry point.
        swap_names(&unit.to_string(), options.entry_point().name, EntryPoint::MAIN.name)
            .lines()
            .try_for_each(|line| source_line(f, line))?;
        if runs { self.commands(f) } else { Ok(()) }
    }
}

impl Test<'_> {
    /// Two words that name a section or a resource.
    fn pair(&self, first: &str, second: impl fmt::Display) -> String {
        format!("{first}{}{second}", if self.spelling == Spelling::Latest { '-' } else { ' ' })
    }

    /// Such as `uav 2`.
    fn register(&self, view: View) -> Result<String> {
        let (resource, element) = self.scene.interface.resource(view);
        let name = &resource.name;
        let register = resource.register.filter(|_| resource.placing != Placing::Open);
        let register = register.with_context(|| format!("the runner needs a `register` on `{name}`"))?;
        ensure!(register.space == 0, "the runner has no register space {} for `{name}`", register.space);
        Ok(self.pair(["cbv", "srv", "uav", "sampler"][resource.class() as usize], register.number + element))
    }

    fn section(&self, view: View, resource: &Resource, element: u32) -> Result<String> {
        let Contents { words, size: [x, y, _], levels, channels, sampler, .. } =
            self.scene.environment.contents(view);
        let (name, mut kind) = (resource.element_name(element), Kind::Uint);
        ensure!(!resource.has_counter, "a test cannot give both words and a counter to `{name}`");
        let head = match resource.shape {
            Shape::Constants => {
                let is_first = view == View(0) && resource.register.is_none_or(|it| it == Default::default());
                ensure!(is_first, "the runner has only one constant buffer, at b0, and so not `{name}`");
                return Ok(String::new());
            }
            Shape::Structured => {
                let format = if words.iter().any(|&word| word != 0) { "format r32-uint\n" } else { "" };
                let stride = resource.element.len();
                format!("{format}stride {}\nsize (buffer, {})", 4 * stride, words.len() / stride)
            }
            Shape::Raw => format!("format r32-typeless\nsize (raw_buffer, {x})"),
            Shape::Texels {
                dimension: dimension @ (Dimension::Buffer | Dimension::Plane),
                is_layered: false,
            } => {
                ensure!(*channels != 3, "the runner has no format for the three channels of `{name}`");
                kind = resource.element[0];
                let size = if dimension == Dimension::Buffer {
                    format!("buffer, {x}")
                } else {
                    format!("2d, {x}, {y}")
                };
                let levels = if *levels > 1 { format!("\nlevels {levels}") } else { String::new() };
                format!("format {}\nsize ({size}){levels}", format(kind, *channels as usize))
            }
            Shape::Sampler { compares: false } => {
                let filters = sampler.filters.map(|it| if it == Filter::Point { "point" } else { "linear" });
                let addressing = sampler.addressing.map(|it| match it {
                    Addressing::Clamp => "clamp",
                    Addressing::Wrap => "wrap",
                    Addressing::Mirror => "mirror",
                    Addressing::Border => "border",
                });
                format!("filter {}\naddress {}", filters.join(" "), addressing.join(" "))
            }
            shape => bail!("not every runner has a {shape}, such as `{name}`"),
        };
        let lines: String =
            words.chunks(WORDS_IN_A_LINE).map(|line| numbers(line, kind, " ") + "\n").collect();
        Ok(format!("[{}]\n{head}\n\n{lines}\n", self.register(view)?))
    }

    fn render_targets(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([x, y, _], mut background) = (self.scene.environment.extent, Vec::new());
        for output in &self.scene.interface.outputs {
            let Slot::Target(target) = output.slot else { continue };
            let format = format(output.kind, if output.width == 1 { 1 } else { 4 });
            writeln!(f, "[{}]\nformat {format}\nsize (2d, {x}, {y})\n", self.pair("rtv", target))?;
            background.push((
                format!("out {}4 c{target} : sv_target{target}", output.kind),
                format!("    c{target} = {BACKGROUND};\n"),
            ));
        }
        if self.probes.iter().any(Probes::has_discards) {
            // `clear` takes floats, which the runner's back ends convert to integers differently.
            writeln!(f, "% A discarded pixel keeps this value.\n[{}]", self.pair("pixel", "shader"))?;
            let (parameters, body): (Vec<_>, String) = background.into_iter().unzip();
            writeln!(
                f,
                "void main({})\n{{\n{body}}}\n\n[test]\ndraw quad\n",
                parameters.join(",\n        ")
            )?;
        }
        Ok(())
    }

    /// How a probe names the surface, and the width of its image if it has two dimensions.
    fn address(&self, Probes { site, .. }: &Probes<'_>) -> Result<(String, Option<usize>)> {
        let (Scene { interface, environment, .. }, width, name) =
            (self.scene, site.surface.width, site.name());
        match site.surface.place {
            Place::Output(Slot::Target(target)) => {
                ensure!(
                    matches!(width, 1 | 4),
                    "the runner cannot probe a render target of {width} components"
                );
                let name = if target == 0 { String::new() } else { self.pair("rtv", target) + " " };
                Ok((name, Some(environment.extent[0] as usize)))
            }
            Place::View(view) => {
                let resource = interface.resource(view).0;
                let words = resource.element.len();
                let has_form = matches!(words, 1 | 4) || words < 4 && self.spelling != Spelling::V1_14;
                ensure!(has_form, "the runner cannot probe the elements of {words} words in `{name}`");
                let side = resource.shape.is_texture().then(|| environment.contents(view).size[0] as usize);
                Ok((self.register(view)? + " ", side))
            }
            _ => bail!("a test cannot probe `{name}`"),
        }
    }

    fn commands(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Scene { interface, environment, .. }, [x, y, z]) = (self.scene, self.scene.environment.extent);
        f.write_str("\n[test]\n")?;
        let constants =
            if interface.constants().is_empty() { &[][..] } else { &environment.contents(View(0)).words };
        for (row, words) in constants.chunks(4).enumerate() {
            match self.spelling {
                Spelling::Latest => writeln!(f, "write cbv-0 ({}) u32({})", 4 * row, joined(words, ", "))?,
                _ => writeln!(f, "uniform {} uint4 {}", 4 * row, joined(words, " "))?,
            }
        }
        match interface.stage {
            Stage::Compute { .. } => writeln!(f, "dispatch {x} {y} {z}")?,
            _ => writeln!(f, "draw quad")?,
        }
        self.probes.iter().try_for_each(|probes| self.probe(f, probes))
    }

    fn probe(&self, f: &mut fmt::Formatter<'_>, probes: &Probes<'_>) -> fmt::Result {
        let (Ok((name, side)), surface) = (self.address(probes), probes.site.surface) else { return Ok(()) };
        let kind = common_kind(&probes.site.kinds(0)[..surface.width]);
        let (new, old) = match kind {
            Kind::Float => ("f32", ""),
            Kind::Int => ("i32", "i"),
            Kind::Uint => ("u32", "ui"),
        };
        let form = match self.spelling {
            Spelling::V1_14 => format!("{}{old} ", &"rgba"[..surface.width]),
            _ => new.into(),
        };
        let background =
            if kind == Kind::Float { f32::from(BACKGROUND).to_bits() } else { BACKGROUND.into() };
        for (row, words) in &probes.rows {
            let place = match side {
                None => row.to_string(),
                Some(side) if probes.is_uniform => format!("0, 0, {side}, {}", surface.rows.len() / side),
                Some(side) => format!("{}, {}", row % side, row / side),
            };
            let numbers = numbers(words.as_deref().unwrap_or(&[background; 4][..surface.width]), kind, ", ");
            writeln!(f, "probe {name}({place}) {form}({numbers})")?;
        }
        Ok(())
    }
}

fn format(kind: Kind, channels: usize) -> String {
    format!(
        "{}-{}",
        &"r32g32b32a32"[..3 * channels],
        if kind == Kind::Int { "sint".into() } else { kind.to_string() }
    )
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
