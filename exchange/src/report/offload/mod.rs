//! A case as a `.test` file for LLVM's offload-test-suite, which the developers of DXC and clang run.

mod source;
mod wrapper;

use std::fmt::{self, Write};

use anyhow::{Context, Result, bail, ensure};
use hlslsmith_check::{Difference, Scene, Shader, Site};
use hlslsmith_hlsl::{CompileOptions, Dialect, Flag, Model, Profile, StageKind};
use hlslsmith_machine::{Addressing, Dimension, Filter, Kind, Lane, Place, Resource, Shape, Stage, View};

use super::STALE;
use super::probes::{common_kind, numbers};
use crate::shader_test::{self, Outcome, is_dxc};
use wrapper::Wrapper;

const WORDS_IN_A_LINE: usize = 16;

/// The parts of the pipeline's YAML.
#[derive(Default)]
struct Pipeline {
    buffers: String,
    samplers: String,
    results: String,
    resources: String,
}

/// The words of each element of a resource's array.
struct Data {
    kind: Kind,
    /// The lines that say how the words are divided.
    layout: String,
    lists: Vec<Vec<u32>>,
}

/// A test that a correct compiler passes, on the input set of `difference` or else the shader's first.
/// An error is the reason that there can be none.
pub fn offload_test(shader: &Shader, difference: Option<&Difference>) -> Result<String> {
    let scene = &shader.scene(difference).context(STALE)?;
    let (mut pipeline, registers) = (Pipeline::default(), source::registers(scene.interface));
    let wrapper = match scene.interface.stage {
        Stage::Compute { .. } => None,
        _ => Some(Wrapper::new(shader, scene, difference)?),
    };
    for (resource, &register) in scene.interface.resources.iter().zip(&registers) {
        let views = scene.interface.views().filter(|(_, own, _)| std::ptr::eq(*own, resource));
        let views: Vec<View> = views.map(|(view, ..)| view).collect();
        pipeline.resource(scene, resource, &views, register)?;
        if resource.is_writable && wrapper.as_ref().is_none_or(Wrapper::runs_all) {
            let is_focus =
                difference.is_some() && views.iter().any(|&it| scene.site().surface.place == Place::View(it));
            match expected(scene, &views) {
                Some((lists, bound)) => {
                    let data = Data { lists, ..data(scene, resource, &views)? };
                    if data.kind == Kind::Float || bound == 0.0 {
                        pipeline.expect(&name(resource), &data, bound)?;
                    } else {
                        ensure!(
                            !is_focus,
                            "`{}` mixes integers with floats that need a tolerance",
                            resource.name
                        );
                    }
                }
                None if is_focus => {
                    bail!("a test compares all of `{}`, and part of it is not defined", resource.name)
                }
                None => {}
            }
        }
    }
    let mut code = source::text(shader, &registers, wrapper.is_some());
    let mut groups = scene.environment.extent;
    if let Some(wrapper) = &wrapper {
        code += &wrapper.add_to(&mut pipeline, registers[scene.interface.resources.len()])?;
        groups = [wrapper.threads(), 1, 1];
    }
    let entry = if wrapper.is_some() { "main" } else { &scene.interface.entry };
    let test = format!(
        "#--- source.hlsl\n{code}\n#--- pipeline.yaml\n---\nShaders:\n  - Stage: Compute\n    Entry: {entry}\n\
         DispatchParameters:\n  DispatchGroupCount: {groups:?}\n{pipeline}...\n#--- end\n\n\
         # RUN: split-file %s %t\n# RUN: %dxc_target {} -Fo %t.o %t/source.hlsl\n# RUN: %offloader %t/pipeline.yaml %t.o\n",
        flags(shader, entry)?
    );
    require_sound(&test, shader)?;
    Ok(test)
}

/// The format leaves much to the runner, so the test is run once on the reference and the in-house compiler.
fn require_sound(test: &str, shader: &Shader) -> Result<()> {
    let mut settings = shader_test::Settings::default();
    settings.target.dialect = Some(shader.dialect()).filter(|&dialect| is_dxc(dialect));
    for event in shader_test::run("repro.test", test, &settings)? {
        let why = event.message.unwrap_or_default();
        ensure!(
            event.outcome == Outcome::Passed,
            "as a compute shader for DXC, it does not mean the same ({why})"
        );
    }
    Ok(())
}

fn flags(shader: &Shader, entry: &str) -> Result<String> {
    let (options, dialect) = (&shader.case.options, shader.dialect());
    let asked = options.profile().map(|profile| profile.model);
    let needed = options.has_16_bit_types().then_some(Model::WITH_16_BITS);
    let model =
        asked.into_iter().chain(needed).fold(Model::new(6, 0).max(shader.program.least_model), Model::max);
    let mut meant = CompileOptions::default();
    let is_kept = |flag: &Flag| matches!(flag, Flag::Version(_) | Flag::RowMajor | Flag::SixteenBitTypes);
    options.meaning().into_iter().filter(is_kept).for_each(|flag| meant.set(flag));
    meant.set(Flag::Profile(Profile { stage: StageKind::Compute, model }));
    if entry != "main" {
        meant.set(Flag::Entry(entry.into()));
    }
    // Before 2021, `&&` and `?:` run all their operands, as in fxc.
    if matches!(
        dialect,
        Dialect::Dxc2018 | Dialect::Dxil2018 | Dialect::Fxc | Dialect::Vkd3d | Dialect::Vkd3d1
    ) {
        meant.set(Flag::Version(2018));
    }
    let mut words: Vec<String> = meant.meaning().iter().flat_map(Flag::words).collect();
    words.extend(options.flags().iter().filter(|flag| is_dxc(dialect) && flag.starts_with("-O")).cloned());
    words.push("-fvk-use-dx-layout".into());
    Ok(shlex::try_join(words.iter().map(String::as_str))?)
}

/// As YAML takes it without quotes.
fn name(resource: &Resource) -> String {
    let plain: String =
        resource.name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    format!("r_{}", plain.trim_start_matches('_'))
}

fn data(scene: &Scene<'_>, resource: &Resource, views: &[View]) -> Result<Data> {
    let contents = scene.environment.contents(views[0]);
    let layout = match resource.shape {
        Shape::Structured => format!("    Stride: {}\n", resource.stride()),
        Shape::Texels { dimension: Dimension::Buffer, .. } => {
            format!("    Channels: {}\n", contents.channels)
        }
        Shape::Texels { dimension: Dimension::Plane, is_layered: false } => format!(
            "    Channels: {}\n    OutputProps: {{ Width: {}, Height: {}, Depth: 1, MipLevels: {} }}\n",
            contents.channels, contents.size[0], contents.size[1], contents.levels
        ),
        Shape::Constants | Shape::Raw => String::new(),
        shape => bail!("a test cannot hold a {shape}, such as `{}`", resource.name),
    };
    let lists = views.iter().map(|&view| scene.environment.contents(view).words.clone()).collect();
    Ok(Data { kind: common_kind(&resource.element), layout, lists })
}

/// What the views end with, if all of it is defined, and the most by which a word may miss.
fn expected(scene: &Scene<'_>, views: &[View]) -> Option<(Vec<Vec<u32>>, f32)> {
    let (mut lists, mut bound) = (Vec::new(), 0f32);
    for &view in views {
        let Site { surface, .. } = scene.sites().find(|site| site.surface.place == Place::View(view))?;
        let mut words = scene.environment.contents(view).words.clone();
        for (chunk, row) in words.chunks_mut(surface.width.max(1)).zip(&surface.rows) {
            let Lane::Value(values) = row.lane() else { return None };
            for (word, value) in chunk.iter_mut().zip(values) {
                *word = value?;
            }
            bound = row.bounds.into_iter().fold(bound, f32::max);
        }
        lists.push(words);
    }
    Some((lists, bound))
}

impl Pipeline {
    fn resource(
        &mut self,
        scene: &Scene<'_>,
        resource: &Resource,
        views: &[View],
        register: u32,
    ) -> Result<()> {
        ensure!(!resource.has_counter, "a test cannot set the counter of `{}`", resource.name);
        let (name, writable) = (name(resource), if resource.is_writable { "RW" } else { "" });
        let kind = match resource.shape {
            Shape::Sampler { compares } => {
                ensure!(
                    views.len() == 1,
                    "a test cannot hold an array of samplers, such as `{}`",
                    resource.name
                );
                self.sampler(&name, scene, views[0], compares)?;
                return Ok(self.bind(&name, "Sampler", register)?);
            }
            Shape::Constants => "ConstantBuffer",
            Shape::Structured => "StructuredBuffer",
            Shape::Raw => "ByteAddressBuffer",
            Shape::TYPED_BUFFER => "Buffer",
            _ => "Texture2D",
        };
        self.buffer(&name, &data(scene, resource, views)?)?;
        Ok(self.bind(&name, &format!("{writable}{kind}"), register)?)
    }

    fn sampler(&mut self, name: &str, scene: &Scene<'_>, view: View, compares: bool) -> fmt::Result {
        let sampler = scene.environment.contents(view).sampler;
        let [min, mag, _] = sampler.filters.map(|it| if it == Filter::Point { "Nearest" } else { "Linear" });
        let address = match sampler.addressing[0] {
            Addressing::Clamp => "Clamp",
            Addressing::Wrap => "Repeat",
            Addressing::Mirror => "Mirror",
            Addressing::Border => "Border",
        };
        writeln!(
            self.samplers,
            "  - Name: {name}\n    MinFilter: {min}\n    MagFilter: {mag}\n    Address: {address}"
        )?;
        if compares {
            writeln!(
                self.samplers,
                "    Kind: SamplerComparison\n    ComparisonOp: {:?}",
                sampler.comparison
            )?;
        }
        Ok(())
    }

    fn bind(&mut self, name: &str, kind: &str, register: u32) -> fmt::Result {
        writeln!(
            self.resources,
            "    - Name: {name}\n      Kind: {kind}\n      DirectXBinding: {{ Register: {register}, Space: 0 }}\n      \
             VulkanBinding: {{ Binding: {register} }}"
        )
    }

    fn buffer(&mut self, name: &str, Data { kind, layout, lists }: &Data) -> fmt::Result {
        let format = match kind {
            Kind::Float => "Float32",
            Kind::Int => "Int32",
            Kind::Uint => "UInt32",
        };
        write!(self.buffers, "  - Name: {name}\n    Format: {format}\n{layout}")?;
        let list = |words: &Vec<u32>| {
            let lines: Vec<String> =
                words.chunks(WORDS_IN_A_LINE).map(|line| numbers(line, *kind, ", ")).collect();
            format!("[{}]", lines.join(",\n           "))
        };
        if lists.len() > 1 {
            writeln!(self.buffers, "    ArraySize: {}", lists.len())?;
        }
        match &lists[..] {
            _ if lists.iter().flatten().all(|&word| word == 0) => {
                writeln!(self.buffers, "    FillSize: {}", 4 * lists[0].len())
            }
            [words] => writeln!(self.buffers, "    Data: {}", list(words)),
            _ => writeln!(
                self.buffers,
                "    Data: [{}]",
                lists.iter().map(list).collect::<Vec<_>>().join(",\n           ")
            ),
        }
    }

    fn expect(&mut self, name: &str, data: &Data, bound: f32) -> fmt::Result {
        self.buffer(&format!("expected_{name}"), data)?;
        let rule = match data.kind {
            // The runner's comparison is strict.
            Kind::Float if bound > 0.0 => format!("BufferFloatEpsilon\n    Epsilon: {:?}", bound.next_up()),
            Kind::Float => "BufferFloatULP\n    ULPT: 0".into(),
            _ => "BufferExact".into(),
        };
        writeln!(
            self.results,
            "  - Result: {name}\n    Rule: {rule}\n    Actual: {name}\n    Expected: expected_{name}"
        )
    }
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.buffers.is_empty() {
            writeln!(f, "Buffers: []")
        } else {
            write!(f, "Buffers:\n{}", self.buffers)
        }?;
        for (key, lines) in [("Samplers", &self.samplers), ("Results", &self.results)] {
            if !lines.is_empty() {
                write!(f, "{key}:\n{lines}")?;
            }
        }
        match self.resources.as_str() {
            "" => writeln!(f, "DescriptorSets: []"),
            resources => write!(f, "DescriptorSets:\n  - Resources:\n{resources}"),
        }
    }
}
