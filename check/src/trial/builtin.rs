//! Runs the in-house compiler, whose panic is a crash like any other compiler's.

use std::path::Path;

use anyhow::{Context, Result};
use hlslsmith_compiler::{
    Error, Options, disassemble_spirv, emit_spirv, emit_tpf, optimize, optimize_quickly,
};
use hlslsmith_ir::Module;
use hlslsmith_toolchain::panics;

use super::Output;
use crate::shader::{located, read_sources};
use crate::target::Builtin;
use crate::{Blame, Format, Judgement, Shader, Target, Verdict};

pub(super) fn back_end(format: Format) -> &'static str {
    match format {
        Format::Tpf => "tpf",
        Format::Spirv => "spirv",
        Format::Dxil => "dxil",
    }
}

fn emit(format: Format, module: &Module, options: &Options) -> Result<Vec<u8>, Error> {
    match format {
        Format::Tpf => emit_tpf(module, options),
        Format::Spirv => emit_spirv(module, options),
        Format::Dxil => unreachable!("the in-house compiler writes no DXIL"),
    }
}

pub(super) fn outputs(shader: &Shader, builtin: &Builtin) -> Vec<Output> {
    let options = &builtin.options;
    let by_stages = |_| guard(Blame::Compiler, || optimize(&shader.program, options, &mut |_, _| ()));
    let module =
        match guard(Blame::Compiler, || optimize_quickly(&shader.program, options)).or_else(by_stages) {
            Ok(module) => module,
            Err(failure) => return vec![Err(failure)],
        };
    let formats = [Format::Tpf, Format::Spirv].into_iter();
    let wanted = formats.filter(|&format| builtin.back_end.is_none_or(|only| only == format));
    wanted
        .map(|format| guard(Blame::Stage(back_end(format).into()), || emit(format, &module, options)))
        .collect()
}

/// The error behind a verdict of `rejected`.
pub(super) fn refusal(
    shader: &Shader,
    Builtin { back_end, options }: &Builtin,
) -> Option<hlslsmith_hlsl::Error> {
    let mut wanted =
        [Format::Tpf, Format::Spirv].into_iter().filter(|&it| back_end.is_none_or(|only| only == it));
    let compiled = optimize(&shader.program, options, &mut |_, _| ())
        .and_then(|module| wanted.try_for_each(|format| emit(format, &module, options).map(drop)));
    if let Err(Error::Rejected(error)) = compiled { Some(error) } else { None }
}

pub(super) fn guard<T>(stage: Blame, run: impl FnOnce() -> Result<T, Error>) -> Result<T, Box<Judgement>> {
    Err(Box::new(match panics::catch(run) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(Error::Invalid { stage, message })) => {
            Judgement::because(Verdict::Crash, message).blaming(Blame::Stage(stage.into()))
        }
        Ok(Err(Error::Rejected(error))) if error.kind == hlslsmith_hlsl::ErrorKind::Unsupported => {
            Judgement::because(Verdict::Unsupported, error.message).blaming(stage)
        }
        Ok(Err(error)) => Judgement::because(Verdict::Rejected, error.to_string()).blaming(stage),
        Err(panic) => Judgement::because(Verdict::Crash, panic.message).blaming(stage),
    }))
}

/// What [`compile`] gives.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Emit {
    Code(Format),
    Listing(Format),
    /// The IR after the first run of this stage, or else as the back ends get it.
    Ir(Option<String>),
}

/// Compiles a file with the in-house compiler, as `reader` understands it.
pub fn compile(path: &Path, reader: &Target, options: &Options, what: &Emit) -> Result<Vec<u8>> {
    let mut sources = read_sources(path)?;
    let (_, program) = reader.read(&mut sources)?;
    let explain = |error: Error| match &error {
        Error::Rejected(error) => located(&sources, error),
        _ => error.into(),
    };
    let mut stages = Vec::new();
    let mut wanted = None;
    let mut observe = |stage: &'static str, module: &Module| {
        stages.push(stage);
        if matches!(what, Emit::Ir(Some(name)) if name == stage) {
            wanted.get_or_insert_with(|| module.to_string());
        }
    };
    let module = optimize(&program, options, &mut observe).map_err(explain)?;
    let code = |format: Format| emit(format, &module, options).map_err(explain);
    Ok(match what {
        Emit::Code(format) => code(*format)?,
        Emit::Listing(format) => disassemble(&code(*format)?)?.into_bytes(),
        Emit::Ir(None) => module.to_string().into_bytes(),
        Emit::Ir(Some(name)) => wanted
            .with_context(|| format!("no stage `{name}` ran; these did: {}", stages.join(", ")))?
            .into_bytes(),
    })
}

/// The listing of TPF, SPIR-V or DXIL.
pub fn disassemble(code: &[u8]) -> Result<String> {
    Ok(match Format::of(code).context("neither TPF nor SPIR-V nor DXIL")? {
        Format::Tpf => hlslsmith_tpf::disassemble(code)?,
        Format::Dxil => hlslsmith_dxil::disassemble(code)?,
        // rspirv panics on some malformed modules, and a broken compiler writes those.
        Format::Spirv => panics::catch(|| disassemble_spirv(code))
            .unwrap_or_else(|panic| Err(panic.message))
            .map_err(anyhow::Error::msg)?,
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_module_cut_off_inside_a_string_has_no_listing() {
        let words = [0x0723_0203, 0x0001_0000, 0, 9, 0, 4 << 16 | 11, 1, u32::from_le_bytes(*b"GLSL")];
        let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).chain(*b".\0").collect();
        assert!(super::disassemble(&bytes).is_err());
    }
}
