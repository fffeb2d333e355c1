//! A driver's fault as a script for Amber, the runner behind many of Vulkan's conformance tests.
//!
//! The module is given in hexadecimal, because assembling it again could change the words that the driver saw.

use std::fmt::{self, Write};

use anyhow::{Result, bail, ensure};
use hlslsmith_check::{Difference, Scene};
use hlslsmith_machine::{Addressing, Contents, Dimension, Filter, Kind, Place, Shape, Slot, Stage, View};
use hlslsmith_oracle::gpu::{Descriptor, Form, Shader, Texels};

use super::probes::{Probes, common_kind, joined, numbers, require_exact};

struct Script<'a> {
    module: &'a Shader,
    scene: &'a Scene<'a>,
    declarations: String,
    bindings: String,
    /// Each with the buffer that holds it, the kind of that buffer's words, and the bytes from row to row.
    places: Vec<(Place, String, Kind, usize)>,
}

/// An error names what a script cannot hold.
pub(super) fn script(module: &Shader, scene: &Scene<'_>, difference: Option<&Difference>) -> Result<String> {
    require_exact(difference)?;
    ensure!(module.stage != Stage::Vertex, "Amber cannot read the outputs of a vertex shader");
    ensure!(module.inputs.is_empty(), "Amber's rectangle has no interpolated inputs");
    let mut script =
        Script { module, scene, declarations: String::new(), bindings: String::new(), places: Vec::new() };
    module.descriptors.iter().try_for_each(|descriptor| script.descriptor(descriptor))?;
    for wire in &module.outputs {
        let Slot::Target(target) = wire.slot else { continue };
        let name = if target == 0 { "results".into() } else { format!("target{target}") };
        writeln!(script.declarations, "BUFFER {name} FORMAT {}", format(wire.kind, 4))?;
        writeln!(script.bindings, "  BIND BUFFER {name} AS color LOCATION {target}")?;
        script.places.push((Place::Output(wire.slot), name, wire.kind, 16));
    }
    let mut text = script.to_string();
    for (Probes { site, rows, .. }, number) in Probes::all(scene, difference).iter().zip(0..) {
        let Some((_, name, kind, stride)) = script.places.iter().find(|it| it.0 == site.surface.place) else {
            ensure!(number > 0 || difference.is_none(), "a script cannot read back `{}`", site.name());
            continue;
        };
        for (row, words) in rows {
            let note = if words.is_none() { ", which is discarded" } else { "" };
            writeln!(text, "\n# {}{note}", site.row_name(*row))?;
            let numbers = numbers(words.as_deref().unwrap_or(&[0; 4]), *kind, " ");
            writeln!(text, "EXPECT {name} IDX {} EQ {numbers}", stride * row)?;
        }
    }
    Ok(text)
}

fn format(kind: Kind, channels: u32) -> String {
    let kind = match kind {
        Kind::Float => "SFLOAT",
        Kind::Int => "SINT",
        Kind::Uint => "UINT",
    };
    format!("{}_{kind}", &"R32G32B32A32"[..3 * channels as usize])
}

fn scalar(kind: Kind) -> String {
    if kind == Kind::Float { kind.to_string() } else { format!("{kind}32") }
}

fn sampler(Contents { sampler, .. }: &Contents) -> String {
    let [min, mag, _] = sampler.filters.map(|it| if it == Filter::Point { "nearest" } else { "linear" });
    let [u, v, w] = sampler.addressing.map(|it| match it {
        Addressing::Clamp => "clamp_to_edge",
        Addressing::Wrap => "repeat",
        Addressing::Mirror => "mirrored_repeat",
        Addressing::Border => "clamp_to_border",
    });
    format!("MIN_FILTER {min} MAG_FILTER {mag} ADDRESS_MODE_U {u} ADDRESS_MODE_V {v} ADDRESS_MODE_W {w}")
}

/// The start of its declaration after its name, and how it is bound.
fn texels(texels: Texels, contents: &Contents, name: &str) -> Result<(String, &'static str)> {
    let (Contents { size: [x, y, z], channels, levels, .. }, is_storage) = (contents, texels.is_storage);
    let has_format = *channels != 3 && texels.channels.is_none_or(|own| own == *channels);
    ensure!(has_format, "a script has no format for the {channels} channels of `{name}`");
    ensure!(*levels == 1, "a script cannot fill the smaller levels of `{name}`");
    let ty = format!("DATA_TYPE {}", format(texels.kind, *channels));
    let size = match (texels.dimension, texels.is_layered) {
        (Dimension::Buffer, _) => {
            return Ok((ty, if is_storage { "storage_texel_buffer" } else { "uniform_texel_buffer" }));
        }
        (Dimension::Line, false) => format!("DIM_1D WIDTH {x}"),
        (Dimension::Plane, false) => format!("DIM_2D WIDTH {x} HEIGHT {y}"),
        (Dimension::Volume, _) => format!("DIM_3D WIDTH {x} HEIGHT {y} DEPTH {z}"),
        _ => bail!("a script cannot hold the layers of `{name}`"),
    };
    Ok((format!("{ty} {size}"), if is_storage { "storage_image" } else { "sampled_image" }))
}

impl fmt::Display for Script<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { declarations, bindings, .. }, [x, y, z]) = (self, self.scene.environment.extent);
        f.write_str("#!amber\n\n")?;
        self.shaders(f)?;
        let attach = format!("  ATTACH tested ENTRY_POINT {}", self.module.entry);
        if self.module.stage == Stage::Pixel {
            writeln!(f, "{declarations}\nPIPELINE graphics pipeline\n  ATTACH corners\n{attach}")?;
            writeln!(f, "  FRAMEBUFFER_SIZE {x} {y}\n{bindings}END\n")?;
            writeln!(f, "CLEAR pipeline\nRUN pipeline DRAW_RECT POS 0 0 SIZE {x} {y}")
        } else {
            writeln!(
                f,
                "{declarations}\nPIPELINE compute pipeline\n{attach}\n{bindings}END\n\nRUN pipeline {x} {y} {z}"
            )
        }
    }
}

impl Script<'_> {
    fn descriptor(&mut self, descriptor: &Descriptor) -> Result<()> {
        let declared = descriptor.views.iter().map(|&view| self.declare(descriptor, view));
        let (names, roles): (Vec<_>, Vec<_>) = declared.collect::<Result<Vec<_>>>()?.into_iter().unzip();
        let (array, names) = (if names.len() > 1 { "_ARRAY" } else { "" }, names.join(" "));
        let what = match descriptor.form {
            Form::Sampler { .. } => format!("SAMPLER{array} {names}"),
            _ => format!("BUFFER{array} {names} AS {}", roles[0]),
        };
        Ok(writeln!(self.bindings, "  BIND {what} DESCRIPTOR_SET 0 BINDING {}", descriptor.binding)?)
    }

    /// Gives its name in the script, and how it is bound.
    fn declare(&mut self, descriptor: &Descriptor, view: View) -> Result<(String, &'static str)> {
        let Scene { interface, environment, .. } = self.scene;
        let (resource, mut contents) = (interface.resource(view).0, environment.contents(view).clone());
        let place = if descriptor.is_counter { Place::Counter(view) } else { Place::View(view) };
        let (own, is_result) = (place.name(interface), interface.result_buffer() == Some(view));
        let name = match resource.shape {
            Shape::Constants if view == View(0) => "inputs".into(),
            _ if is_result => "results".into(),
            _ => format!("{}_{}", own.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_"), view.0),
        };
        let (mut kind, mut width) = (common_kind(&resource.element), resource.element.len().min(4));
        if descriptor.is_counter {
            (contents.words, contents.channels, kind, width) = (vec![contents.counter], 1, Kind::Uint, 1);
        }
        let words = &contents.words;
        let (declaration, role) = match descriptor.form {
            Form::Sampler { compares } => {
                ensure!(!compares, "a script cannot fill a texture of depths for `{own}` to compare");
                (format!("SAMPLER {name} {}", sampler(&contents)), "")
            }
            Form::Uniform => {
                (format!("BUFFER {name} DATA_TYPE uint32 DATA {} END", joined(words, " ")), "uniform")
            }
            Form::Storage if is_result && words.iter().all(|&word| word == 0) => (
                format!("BUFFER {name} DATA_TYPE vec4<{}> SIZE {} FILL 0", scalar(kind), words.len() / 4),
                "storage",
            ),
            Form::Storage => (
                format!("BUFFER {name} DATA_TYPE {} DATA {} END", scalar(kind), numbers(words, kind, " ")),
                "storage",
            ),
            Form::Texels(it) => {
                kind = it.kind;
                let (head, role) = texels(it, &contents, &own)?;
                let sort = if it.dimension == Dimension::Buffer { "BUFFER" } else { "IMAGE" };
                (format!("{sort} {name} {head} DATA {} END", numbers(words, kind, " ")), role)
            }
        };
        writeln!(self.declarations, "{declaration}")?;
        self.places.push((place, name.clone(), kind, 4 * width));
        Ok((name, role))
    }

    fn shaders(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("# Leave END against the last byte: Amber's hex reader does not stop at white space.\n")?;
        if self.module.stage != Stage::Pixel {
            f.write_str("SHADER compute tested SPIRV-HEX")?;
        } else {
            f.write_str("SHADER vertex corners PASSTHROUGH\nSHADER fragment tested SPIRV-HEX")?;
        }
        match self.module.words[1].to_be_bytes() {
            [_, 1, 0, _] => {}
            [_, major, minor, _] => write!(f, " TARGET_ENV spv{major}.{minor}")?,
        }
        for line in self.module.words.chunks(5) {
            let bytes = line.iter().flat_map(|word| word.to_le_bytes());
            write!(f, "\n{}", bytes.map(|byte| format!("{byte:#04x}")).collect::<Vec<_>>().join(" "))?;
        }
        f.write_str("END\n\n")
    }
}
