//! The naga that is linked in, as `naga --keep-coordinate-space` runs it: the suffixes choose the languages.

use std::fs;

use anyhow::{Result, anyhow};
use naga::back::spv::WriterFlags;
use naga::valid::{ValidationFlags, Validator};
use naga::{back, front};

use super::{Exit, Loaded};
use crate::panics;

pub(super) struct Naga;

impl Loaded for Naga {
    fn run(&mut self, args: &[&str]) -> Result<Option<Exit>> {
        let ["--keep-coordinate-space", input, output] = args else { return Ok(None) };
        let code = fs::read(input)?;
        let suffixes = [input, output].map(|path| path.rsplit('.').next().unwrap_or_default());
        Ok(Some(match panics::catch(|| translate(&code, suffixes)) {
            Ok(Ok(code)) => Exit::writing(output, &code, String::new())?,
            Ok(Err(error)) => Exit::failure(format!("{error:#}").replace('\n', " ")),
            Err(panic) => Exit::failure(panic.message),
        }))
    }
}

fn translate(code: &[u8], [from, to]: [&str; 2]) -> Result<Vec<u8>> {
    let module = if from == "wgsl" {
        front::wgsl::parse_str(str::from_utf8(code)?).map_err(|error| anyhow!("{error}"))?
    } else {
        let options = front::spv::Options { adjust_coordinate_space: false, ..Default::default() };
        front::spv::parse_u8_slice(code, &options)?
    };
    let capabilities = match to {
        "hlsl" => back::hlsl::supported_capabilities(),
        "wgsl" => back::wgsl::supported_capabilities(),
        _ => back::spv::supported_capabilities(),
    };
    let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module)?;
    Ok(match to {
        "hlsl" => {
            let (mut text, options, pipeline) = (String::new(), Default::default(), Default::default());
            back::hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None)?;
            text.into_bytes()
        }
        "wgsl" => back::wgsl::write_string(&module, &info, back::wgsl::WriterFlags::empty())?.into_bytes(),
        _ => {
            let mut options = back::spv::Options::default();
            options.flags.remove(
                WriterFlags::ADJUST_COORDINATE_SPACE | WriterFlags::CLAMP_FRAG_DEPTH | WriterFlags::DEBUG,
            );
            back::spv::write_vec(&module, &info, &options, None)?
                .into_iter()
                .flat_map(u32::to_le_bytes)
                .collect()
        }
    })
}
