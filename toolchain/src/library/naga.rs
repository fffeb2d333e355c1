//! SPIR-V to SPIR-V through the naga that is linked in, as `naga --keep-coordinate-space` does it.

use std::fs;

use anyhow::Result;
use naga::back::spv::{self as back, WriterFlags};
use naga::front::spv as front;
use naga::valid::{ValidationFlags, Validator};

use super::{Exit, Loaded};
use crate::panics;

pub(super) struct Naga;

impl Loaded for Naga {
    fn run(&mut self, args: &[&str]) -> Result<Option<Exit>> {
        let ["--keep-coordinate-space", input, output] = args else { return Ok(None) };
        let code = fs::read(input)?;
        Ok(Some(match panics::catch(|| translate(&code)) {
            Ok(Ok(code)) => Exit::writing(output, &code, String::new())?,
            Ok(Err(error)) => Exit::failure(format!("{error:#}").replace('\n', " ")),
            Err(panic) => Exit::failure(panic.message),
        }))
    }
}

fn translate(code: &[u8]) -> Result<Vec<u8>> {
    let reading = front::Options { adjust_coordinate_space: false, ..Default::default() };
    let module = front::parse_u8_slice(code, &reading)?;
    let info = Validator::new(ValidationFlags::all(), back::supported_capabilities()).validate(&module)?;
    let mut writing = back::Options::default();
    writing.flags.remove(WriterFlags::ADJUST_COORDINATE_SPACE | WriterFlags::DEBUG);
    Ok(back::write_vec(&module, &info, &writing, None)?.into_iter().flat_map(u32::to_le_bytes).collect())
}
