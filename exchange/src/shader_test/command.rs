//! The lines of a `[test]` section.

use anyhow::{Context, Result, bail, ensure};
use hlslsmith_hlsl::limits::CONSTANT_WORDS;

use super::Skip;
use super::probe::{Area, Expectation, Probe};
use super::resource::Binding;
use super::words::Number::{self, F32, F64, I32, I64, U32};
use super::words::{Words, count};

pub(super) enum Command {
    /// Words of constant buffer 0, from an offset on.
    Uniform(usize, Vec<u32>),
    DrawQuad,
    /// A draw that we cannot do.
    OtherDraw(Skip),
    Dispatch([u32; 3]),
    Clear(usize, [f32; 4]),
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

const PIPELINE_STATES: &[&str] = &[
    "alpha", "blend", "bump", "clip", "copy", "cull", "depth", "fog", "point", "sample", "scissor", "shade",
    "stencil", "viewport",
];

impl Command {
    /// `words` is what follows the qualifiers.
    pub(super) fn parse(mut words: Words<'_>) -> Result<Self> {
        Ok(if words.eat("uniform") {
            let offset = words.count()?;
            let (_, number) = words.one_of(UNIFORM_TYPES).context("expected a type such as `float4`")?;
            uniform(offset, number.words(&words.rest())?)?
        } else if words.eat("write") {
            if !words.eat("cbv 0") {
                return Ok(Self::Ignored);
            }
            uniform(count(words.parenthesised()?.trim())?, literal(&mut words)?.1)?
        } else if words.eat("draw quad") {
            Self::DrawQuad
        } else if words.eat("draw") {
            Self::OtherDraw(format!("only `draw quad` is supported, not `draw{}`", words.0))
        } else if words.eat("dispatch") {
            Self::Dispatch([words.count()?, words.count()?, words.count()?].map(|groups| groups as u32))
        } else if words.eat("clear") {
            clear(words)?
        } else if words.eat("probe") {
            Self::Probe(probe(words)?)
        } else if let Some(state) = PIPELINE_STATES.iter().find(|state| words.eat(state)) {
            Self::PipelineState(format!("the `{state}` command is not supported"))
        } else {
            bail!("unknown command")
        })
    }
}

fn uniform(offset: usize, words: Vec<u32>) -> Result<Command> {
    ensure!(!words.is_empty(), "expected values");
    ensure!(
        offset + words.len() <= CONSTANT_WORDS.maximum,
        "a constant buffer has {} words",
        CONSTANT_WORDS.maximum
    );
    Ok(Command::Uniform(offset, words))
}

/// Such as `u32(1, 2)`.
fn literal(words: &mut Words<'_>) -> Result<(Number, Vec<u32>)> {
    let (_, number) = words.one_of(LITERAL_TYPES).context("expected values such as `f32(1, 2, 3, 4)`")?;
    let values = number.words(&words.list()?)?;
    ensure!(values.len() <= 4, "too many values");
    Ok((number, values))
}

fn clear(mut words: Words<'_>) -> Result<Command> {
    let Binding::Target(slot) = Binding::parse(&mut words)?.context("expected what to clear")? else {
        return Ok(Command::PipelineState("only render targets can be cleared".into()));
    };
    let values = if words.0.contains('(') { literal(&mut words)?.1 } else { F32.words(&words.rest())? };
    Ok(Command::Clear(slot, std::array::from_fn(|k| f32::from_bits(values.get(k).copied().unwrap_or(0)))))
}

fn probe(mut words: Words<'_>) -> Result<Probe> {
    let binding = Binding::parse(&mut words)?.unwrap_or(Binding::Target(0));
    let area = if words.eat("all") {
        None
    } else {
        Some(match words.list()?.into_iter().map(count).collect::<Result<Vec<_>>>()?[..] {
            [x] => Area { columns: x..x + 1, rows: 0..1 },
            [x, y] | [x, y, _] => Area { columns: x..x + 1, rows: y..y + 1 },
            [left, top, right, bottom] if left < right && top < bottom => {
                Area { columns: left..right, rows: top..bottom }
            }
            _ => bail!("expected a point, or a rectangle that is not empty"),
        })
    };
    let (number, values) = literal(&mut words)?;
    let ulps = words.word().map_or(Ok(0), count)?;
    Ok(Probe { binding, area, expected: Expectation { number, values, ulps } })
}
