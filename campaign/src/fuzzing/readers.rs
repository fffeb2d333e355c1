//! Raw bytes into the HLSL parser and the three readers. None may panic, and what one accepts must survive being
//! written and read again.

use std::fmt;

use arbitrary::{Arbitrary, Unstructured};
use hlslsmith_compiler::{self as compiler, Options};
use hlslsmith_hlsl::{Case, Dialect, Sources};
use hlslsmith_ir::{Module, verify};
use hlslsmith_lift::{read_dxil, read_spirv, read_tpf};
use hlslsmith_machine::{Fill, Lane, Launch};
use hlslsmith_oracle::Linked;
use hlslsmith_tpf as tpf;

use super::{FUEL, Input, fill};
use hlslsmith_check::{Format, Oracle, Target};

const INPUTS: [u32; 8] = [3, 1, 0, 7, 0x8000_0000, 2, u32::MAX, 0x3f80_0000];

/// `Debug` prints the text itself.
#[derive(Clone, Copy)]
pub struct Text<'a>(pub &'a [u8]);

impl<'a> Arbitrary<'a> for Text<'a> {
    fn arbitrary(bytes: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        bytes.bytes(bytes.len()).map(Self)
    }
}

impl fmt::Debug for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(self.0))
    }
}

/// The shader, if it is valid.
pub(super) fn hlsl(bytes: &[u8]) -> Option<Input> {
    let text = String::from_utf8_lossy(bytes).into_owned();
    // What happens must depend on the bytes alone, and on no file.
    if text.replace(['\\', '\r', '\n'], "").contains("include") {
        return None;
    }
    let (case, is_valid) = parse_and_check(&text)?;
    let printed = case.to_string();
    let again = parse_and_check(&printed).unwrap_or_else(|| panic!("this does not parse:\n{printed}"));
    assert_eq!(again.0.to_string(), printed, "printing twice changes the text");
    assert_eq!(again.1, is_valid, "printing changes whether this is valid:\n{printed}");

    let mut target = Target::builtin(None);
    // The length stands in for a choice of options, so that the bytes stay an ordinary shader.
    *target.options_mut()? = Options::varied(bytes.len() as u64);
    is_valid.then_some(Input { text, target, oracle: Oracle::Interp })
}

fn parse_and_check(text: &str) -> Option<(Case, bool)> {
    let mut sources = Sources::new("shader.hlsl", text);
    let case = Case::parse(&mut sources).map_err(|error| sources.render(&error)).ok()?;
    let checked = case.check(case.dialect.unwrap_or(Dialect::Fxc));
    // The header may give contents to what the code lacks.
    let fitted = checked.and_then(|program| {
        case.input_sets(&program).iter().try_for_each(|set| program.environment(set).map(drop))
    });
    let is_valid = fitted.map_err(|error| sources.render(&error)).is_ok();
    Some((case, is_valid))
}

pub(super) fn code(bytes: &[u8], format: Format) {
    let module = match format {
        Format::Tpf => {
            // Reports list whatever a compiler wrote.
            let _ = tpf::disassemble(bytes);
            let Ok(shader) = tpf::Shader::read(bytes) else { return };
            assert_eq!(tpf::Shader::read(&shader.write()), Ok(shader), "writing changes the TPF");
            read_tpf(bytes)
        }
        Format::Spirv => read_spirv(bytes),
        Format::Dxil => {
            let _ = hlslsmith_dxil::disassemble(bytes);
            read_dxil(bytes)
        }
    };
    module.iter().for_each(rewrite);
}

/// Writes a module as SPIR-V, which must compute the same wherever the module is defined.
fn rewrite(module: &Module) {
    verify(module).expect("a reader gives valid IR");
    // The fill goes by names and types, which SPIR-V does not keep.
    let interface = module.interface();
    let environment = Fill::default().environment(&interface, &INPUTS, None).into();
    let run = |module: &Module, fuel| {
        Some(Linked::new(module, &interface).ok()?.launch(&environment, Launch::with_fuel(fuel)).run)
    };
    let Some(before) = run(module, FUEL / 8) else { return };
    let written = compiler::simplify(module.clone())
        .and_then(|simple| compiler::emit_spirv(&simple, &Options::default()));
    let code = match written {
        Err(compiler::Error::Rejected(_)) => return,
        code => code.expect("valid IR can be written"),
    };
    let Some(after) = run(&read_spirv(&code).expect("our own SPIR-V can be read"), FUEL) else { return };
    // SPIR-V leaves more addresses out of range undefined, and one such invocation spoils what the others write.
    let writes_memory = module.resources.iter().any(|resource| resource.is_writable);
    for (lane, pair) in before.surfaces[0].rows.iter().zip(after.lanes()).enumerate() {
        let is_open = before.fates.get(lane / 64).is_some_and(|it| it.not_vulkan >> (lane % 64) & 1 != 0)
            || pair.1 == Lane::Unfinished
            || pair.1 == Lane::Undefined && writes_memory;
        let agree = is_open || pair.0.admits(pair.1);
        assert!(agree, "lane {lane} changes when the module is rewritten: {pair:?}\n{module}");
    }
}

/// Lets `edit`, which is libFuzzer's own mutator, change one chunk of TPF or DXIL, and mends the sizes and the checksum.
pub fn mutate_tpf(
    buffer: &mut [u8],
    size: usize,
    most: usize,
    seed: u32,
    edit: impl FnOnce(&mut [u8], usize, usize) -> usize,
) -> usize {
    let mut rng = fastrand::Rng::with_seed(seed.into());
    let container = tpf::Container::read(&buffer[..size]).ok();
    let Some(mut container) = container.filter(|read| !read.chunks.is_empty() && rng.u8(..32) != 0) else {
        return edit(buffer, size, most);
    };
    let is_program = |chunk: &tpf::Chunk| chunk.tag.starts_with(b"SH") || &chunk.tag == tpf::Container::DXIL;
    let any = rng.usize(..container.chunks.len());
    let place = container.chunks.iter().position(is_program).filter(|_| rng.u8(..8) != 0).unwrap_or(any);
    let chunk = &mut container.chunks[place];
    let length = chunk.payload.len();
    chunk.payload.resize(length + 64, 0);
    let length = edit(&mut chunk.payload, length, length + 64);
    chunk.payload.truncate(length / 4 * 4);
    // A program's second word is its length.
    if let (true, Some(word)) = (is_program(chunk), chunk.payload.get_mut(4..8)) {
        word.copy_from_slice(&(length as u32 / 4).to_le_bytes());
    }
    fill(&mut buffer[..most], &container.write())
}
