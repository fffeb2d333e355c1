//! Damaged modules never cause a panic, and are called invalid only if spirv-val says so too.

use fastrand::Rng;
use hlslsmith_ir as ir;
use hlslsmith_lift::{ReadError, read_spirv};
use hlslsmith_oracle::interp;

use super::compiled::{SHADERS, glslang};
use super::{disassemble, validate};

const HEADER_WORDS: usize = 5;

/// The header, and then the words of each instruction.
type Instructions = Vec<Vec<u32>>;

fn originals() -> Vec<Instructions> {
    let modules =
        SHADERS.iter().flat_map(|(stage, source)| ["-Od", ""].map(|flags| glslang(stage, source, flags)));
    let split = |module: Vec<u8>| {
        validate(&module).unwrap();
        let words = Vec::from_iter(module.as_chunks().0.iter().copied().map(u32::from_le_bytes));
        let (header, mut rest) = words.split_at(HEADER_WORDS);
        let instructions = std::iter::from_fn(|| rest.split_off(..(rest.first()? >> 16) as usize));
        [header].into_iter().chain(instructions).map(Vec::from).collect()
    };
    modules.map(split).collect()
}

fn mutant(originals: &[Instructions], seed: u64) -> Vec<u8> {
    let rng = &mut Rng::with_seed(seed);
    let mut code = rng.choice(originals).unwrap().clone();
    for _ in 0..rng.u8(1..=2) {
        let (here, there) = (rng.usize(..code.len()), rng.usize(1..code.len()));
        let (word, other) = (rng.usize(..code[here].len()), code[there].clone());
        match rng.u8(..12) {
            0 => drop(code.remove(here)),
            1 => code.swap(here, there),
            2 => code[here][0] = code[here][0] & !0xffff | other[0] & 0xffff,
            3 => code[here][word] ^= 1 << rng.u8(..32),
            4 => code[here][word] = [0, 1, 1 << 31, u32::MAX][rng.usize(..4)],
            5 => {
                let length = (code[here].len() + 1 - 2 * rng.usize(..2)).max(1);
                code[here].resize(length, other[other.len() - 1]);
                code[here][0] = (length as u32) << 16 | code[here][0] & 0xffff;
            }
            6 | 7 => code[here][word] = code[here][word].wrapping_add_signed(rng.i32(-3..=3)),
            _ => code[here][word] = *rng.choice(&other).unwrap(),
        }
    }
    code.concat().into_iter().flat_map(u32::to_le_bytes).collect()
}

#[test]
fn what_is_read_passes_the_verifier_and_runs() {
    let originals = originals();
    let modules = (0..20_000).filter_map(|seed| Some((seed, read_spirv(&mutant(&originals, seed)).ok()?)));
    let runs = modules.map(|(seed, module)| {
        ir::verify(&module).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        interp::run(&module, &[1, 2, 3, 4, 5], 50)
    });
    assert!(runs.filter(|run| run.fates[0].judged() != 0).count() > 1000);
}

#[test]
fn spirv_val_refuses_what_is_called_invalid() {
    let originals = originals();
    let mut invalid = 0;
    for seed in 0..400 {
        let module = mutant(&originals, seed);
        if let Err(ReadError::Invalid(message)) = read_spirv(&module) {
            // The specification forbids a repeated case, but spirv-val does not look.
            let is_confirmed = validate(&module).is_err() || message.contains("two cases for one value");
            assert!(is_confirmed, "seed {seed}: {message}\n{}", disassemble(&module));
            invalid += 1;
        }
    }
    assert!(invalid > 200);
}

#[test]
fn a_module_cut_short_is_never_read() {
    let (stage, source) = SHADERS[2];
    let module = glslang(stage, source, "");
    for length in 0..module.len() {
        assert!(read_spirv(&module[..length]).is_err(), "{length} bytes");
    }
}
