//! The lines of a `[test]` section.

use anyhow::{Context, Result, bail, ensure};
use hlslsmith_hlsl::limits::CONSTANT_WORDS;
use hlslsmith_machine::{Binding, Class, Comparison, Topology};

use super::probe::{Area, Expectation, Probe};
use super::resource::{Name, comparison};
use super::vertices::Call;
use super::words::Number::{self, F32, F64, I32, I64, U32};
use super::words::{Words, count};
use crate::shader_test::Skip;

pub(super) enum Command {
    /// Words of a constant buffer, from an offset on.
    Uniform(Binding, usize, Vec<u32>),
    DrawQuad,
    /// An error is a draw that we cannot do.
    Draw(Result<Call, Skip>),
    Dispatch([u32; 3]),
    Clear(Name, [f32; 4]),
    /// From the first to the second.
    Copy(Name, Name),
    Depth(Comparison),
    Probe(Probe),
    /// It has no bearing on what we can run.
    Ignored,
    /// It changes what later draws mean in a way that we do not model.
    PipelineState(Skip),
}

const UNIFORM_TYPES: &[(&str, Number)] = &[
    ("float", F32),
    ("float4", F32),
    ("int", I32),
    ("int4", I32),
    ("uint", U32),
    ("uint4", U32),
    ("double2", F64),
    ("int64_t2", I64),
    ("uint64_t2", I64),
];

const LITERAL_TYPES: &[(&str, Number)] = &[
    ("f32", F32),
    ("rgba", F32),
    ("rg", F32),
    ("r", F32),
    ("i32", I32),
    ("rgbai", I32),
    ("ri", I32),
    ("u32", U32),
    ("rgbaui", U32),
    ("rui", U32),
    ("f64", F64),
    ("rd", F64),
    ("i64", I64),
    ("ri64", I64),
    ("u64", I64),
    ("rui64", I64),
];

/// Only shaders and formats that are skipped use them.
const NARROW_TYPES: &[(&str, ())] = &[("u8", ()), ("u16", ()), ("i16", ())];

const PIPELINE_STATES: &[&str] = &[
    "alpha", "blend", "bump", "clip", "cull", "depth", "fog", "point", "sample", "scissor", "shade",
    "stencil", "viewport",
];

impl Command {
    /// `words` is what follows the qualifiers.
    pub(super) fn parse(mut words: Words<'_>) -> Result<Self> {
        Ok(if words.eat("uniform") {
            let offset = words.count()?;
            let (_, number) = words.one_of(UNIFORM_TYPES).context("expected a type such as `float4`")?;
            uniform(Binding::default(), offset, number.words(&words.rest())?)?
        } else if words.eat("write") {
            // The other constant registers are those of shader models 1 to 3.
            let Ok(Some(Name::Bound((Class::Constants, buffer)))) = Name::parse(&mut words) else {
                return Ok(Self::Ignored);
            };
            let offset = count(words.parenthesised()?.trim())?;
            match words.one_of(NARROW_TYPES) {
                Some(_) => Self::Ignored,
                None => uniform(buffer, offset, literal(&mut words)?.1)?,
            }
        } else if words.eat("draw quad") {
            Self::DrawQuad
        } else if words.eat("draw") {
            Self::Draw(draw(words)?)
        } else if words.eat("dispatch mesh") {
            Self::Draw(Err("unsupported feature: mesh shaders".into()))
        } else if words.eat("dispatch") {
            Self::Dispatch([words.count()?, words.count()?, words.count()?].map(|groups| groups as u32))
        } else if words.eat("clear") {
            clear(words)?
        } else if words.eat("copy") {
            let mut name = || Name::parse(&mut words)?.context("expected what to copy, and where to");
            Self::Copy(name()?, name()?)
        } else if words.eat("probe") {
            Self::Probe(probe(words)?)
        } else if let Some(comparison) = depth_test(words) {
            Self::Depth(comparison)
        } else if let Some(state) = PIPELINE_STATES.iter().find(|state| words.eat(state)) {
            Self::PipelineState(format!("unsupported feature: the `{state}` command"))
        } else {
            bail!("unknown command")
        })
    }
}

fn depth_test(mut words: Words<'_>) -> Option<Comparison> {
    words.eat("depth").then(|| comparison(&mut words))?
}

fn draw(mut words: Words<'_>) -> Result<Result<Call, Skip>> {
    let topologies = [
        ("triangle list", Topology::Triangles),
        ("triangle strip", Topology::TriangleStrip),
        ("point list", Topology::Points),
    ];
    let Some((_, topology)) = words.one_of(&topologies) else {
        return Ok(Err(format!("unsupported feature: tessellation or lines (`draw{}`)", words.0)));
    };
    let vertices = words.count()?;
    let (instances, first) = (words.word().map_or(Ok(1), count)?, words.word().map_or(Ok(0), count)?);
    Ok(Ok(Call { topology, count: vertices, instances, first }))
}

fn uniform(buffer: Binding, offset: usize, words: Vec<u32>) -> Result<Command> {
    ensure!(!words.is_empty(), "expected values");
    ensure!(
        offset + words.len() <= CONSTANT_WORDS.maximum,
        "a constant buffer has {} words",
        CONSTANT_WORDS.maximum
    );
    Ok(Command::Uniform(buffer, offset, words))
}

/// Such as `u32(1, 2)`.
fn literal(words: &mut Words<'_>) -> Result<(Number, Vec<u32>)> {
    let (_, number) = words.one_of(LITERAL_TYPES).context("expected values such as `f32(1, 2, 3, 4)`")?;
    let values = number.words(&words.list()?)?;
    ensure!(values.len() <= 4, "too many values");
    Ok((number, values))
}

fn clear(mut words: Words<'_>) -> Result<Command> {
    let name = Name::parse(&mut words)?.context("expected what to clear")?;
    let values = if words.0.contains('(') { literal(&mut words)?.1 } else { F32.words(&words.rest())? };
    Ok(Command::Clear(name, std::array::from_fn(|k| f32::from_bits(values.get(k).copied().unwrap_or(0)))))
}

fn probe(mut words: Words<'_>) -> Result<Probe> {
    let (name, mut layer) = (Name::parse(&mut words)?.unwrap_or(Name::Target(0)), 0);
    let area = if words.eat("all") {
        None
    } else {
        Some(match words.list()?.into_iter().map(count).collect::<Result<Vec<_>>>()?[..] {
            [x] => Area { columns: x..x + 1, rows: 0..1 },
            [x, y] => Area { columns: x..x + 1, rows: y..y + 1 },
            [x, y, z] => {
                layer = z;
                Area { columns: x..x + 1, rows: y..y + 1 }
            }
            [left, top, right, bottom] if left < right && top < bottom => {
                Area { columns: left..right, rows: top..bottom }
            }
            _ => bail!("expected a point, or a rectangle that is not empty"),
        })
    };
    let (number, values) = if words.one_of(NARROW_TYPES).is_some() {
        (U32, U32.words(&words.list()?)?)
    } else {
        literal(&mut words)?
    };
    ensure!(values.len() <= 4, "too many values");
    let ulps = words.word().map_or(Ok(0), count)?;
    Ok(Probe { name, layer, area, expected: Expectation { number, values, ulps } })
}
