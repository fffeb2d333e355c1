//! The bodies of the cargo-fuzz targets, their mutators, and the files that they start from.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use hlslsmith_campaign::fuzzing::{Fuzzer, Generated, cross_over, mutate, mutate_tpf};
use hlslsmith_compiler::Fault;

const MOST: usize = 1 << 14;

fn files(folder: &str) -> Vec<(PathBuf, Vec<u8>)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus").join(folder);
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    assert!(!paths.is_empty());
    paths.into_iter().map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

fn edited(bytes: &[u8], edit: impl FnOnce(&mut [u8], usize) -> usize) -> Vec<u8> {
    let mut buffer = bytes.to_vec();
    buffer.resize(MOST, 0);
    let size = edit(&mut buffer, bytes.len());
    buffer.truncate(size);
    buffer
}

fn mutated(bytes: &[u8], seed: u32) -> Vec<u8> {
    edited(bytes, |buffer, size| mutate(buffer, size, MOST, seed))
}

/// What the mutator makes of an empty corpus.
fn fresh(count: u32) -> impl Iterator<Item = Vec<u8>> {
    (0..count).map(|seed| mutated(&[], seed))
}

#[test]
fn any_bytes_pass() {
    let mut rng = Rng::with_seed(1);
    for size in 0..60 {
        assert!(Fuzzer::Interp.run(&(0..size * size).map(|_| rng.u8(..)).collect::<Vec<u8>>()));
    }
}

#[test]
fn mutated_and_crossed_inputs_pass() {
    let inputs: Vec<_> = fresh(40).collect();
    for (seed, pair) in (0..).zip(inputs.windows(2)) {
        let crossed = edited(&[], |out, _| cross_over(&pair[0], &pair[1], out, seed));
        assert!(Fuzzer::Interp.run(&mutated(&crossed, seed)));
    }
}

#[test]
#[should_panic(expected = " in lower: ")]
fn a_fault_panics() {
    for bytes in fresh(200) {
        let mut input = Fuzzer::Interp.input(&bytes).unwrap().unwrap();
        input.target.options_mut().unwrap().faults = vec!["do-while-continue".parse::<Fault>().unwrap()];
        input.judge();
    }
}

/// The median share of its lines that a shader loses to those edits that change it at all.
fn median_loss(name: &str, edit: impl Fn(&[u8], &mut Rng) -> Vec<u8>) -> f64 {
    let text = |bytes: &[u8]| format!("{:?}", Generated(bytes));
    let mut rng = Rng::with_seed(1);
    let mut losses = Vec::new();
    for bytes in fresh(200) {
        let before = text(&bytes);
        for after in (0..5).map(|_| text(&edit(&bytes, &mut rng))).filter(|after| *after != before) {
            let lost = before.lines().filter(|line| after.lines().all(|own| own.trim() != line.trim()));
            losses.push(lost.count() as f64 / before.lines().count() as f64);
        }
    }
    losses.sort_by(f64::total_cmp);
    let median = losses[losses.len() / 2];
    println!("{name}: {} of 1000 edits change the shader, by {:.0}%", losses.len(), 100.0 * median);
    median
}

#[test]
fn the_mutator_changes_little_where_an_inserted_byte_changes_much() {
    let splice = |removed: usize| {
        move |bytes: &[u8], rng: &mut Rng| {
            let at = rng.usize(..bytes.len());
            [&bytes[..at], &[rng.u8(..)], &bytes[at + removed..]].concat()
        }
    };
    let ours = median_loss("custom mutator", |bytes, rng| mutated(bytes, rng.u32(..)));
    assert!(median_loss("changed byte", splice(1)) < 0.1);
    assert!(ours < 0.1 && 2.0 * ours < median_loss("inserted byte", splice(0)));
}

#[test]
fn seeds_and_regressions_pass() {
    for (fuzzer, folder) in [
        (Fuzzer::Interp, "generated"),
        (Fuzzer::Hlsl, "hlsl"),
        (Fuzzer::Tpf, "tpf"),
        (Fuzzer::Spirv, "spirv"),
        (Fuzzer::Dxil, "dxil"),
    ] {
        assert!(files(&format!("seeds/{folder}")).iter().all(|(_, bytes)| fuzzer.run(bytes)));
    }
    for (path, bytes) in files("regressions") {
        println!("{}", path.display());
        assert!(Fuzzer::of_artifact(&path).unwrap().run(&bytes));
    }
}

#[test]
fn the_shaders_that_real_compilers_get_wrong_pass() {
    let is_shader = |path: &Path| path.extension().is_some_and(|extension| extension == "hlsl");
    for (path, bytes) in files("bugs").into_iter().filter(|(path, _)| is_shader(path)) {
        println!("{}", path.display());
        Fuzzer::Hlsl.input(&bytes).unwrap().expect("it is valid").judge();
    }
}

#[test]
fn damaged_seeds_pass() {
    let mut rng = Rng::with_seed(1);
    let mut flip = |buffer: &mut [u8], size: usize, _| {
        buffer[rng.usize(..size)] ^= 1 << rng.u8(..8);
        size
    };
    for fuzzer in [Fuzzer::Dxil, Fuzzer::Tpf, Fuzzer::Spirv, Fuzzer::Hlsl] {
        for (seed, (_, bytes)) in (0..200).zip(files(&format!("seeds/{fuzzer}")).iter().cycle()) {
            assert!(
                fuzzer.run(&edited(bytes, |buffer, size| mutate_tpf(buffer, size, MOST, seed, &mut flip)))
            );
        }
    }
}

#[test]
fn an_edited_program_keeps_a_sound_container() {
    let (_, bytes) = &files("seeds/tpf")[0];
    let grow = |_: &mut [u8], size: usize, _| size + 4;
    let after = edited(bytes, |buffer, size| mutate_tpf(buffer, size, MOST, 1, grow));
    assert_eq!(after.len(), bytes.len() + 4);
    hlslsmith_tpf::Container::read(&after).unwrap();
}

#[test]
fn an_artifact_names_its_target() {
    let of = |path: &str| Fuzzer::of_artifact(Path::new(path));
    assert_eq!(of("fuzz/artifacts/naga/crash-0a"), Some(Fuzzer::Naga));
    assert_eq!(of("gpu/clusterfuzz-testcase-minimized-tpf-123"), Some(Fuzzer::Tpf));
    assert_eq!(of("downloads/crash-0a"), None);
}

#[cfg(feature = "gpu")]
#[test]
fn the_gpu_target_passes() {
    let manifest = hlslsmith_campaign::fuzzing::swiftshader_manifest()
        .expect("SwiftShader is missing: run scripts/test");
    // SAFETY: only the Vulkan loader reads the environment from C here, and no other test loads it.
    unsafe { std::env::set_var("VK_ADD_DRIVER_FILES", manifest) };
    assert!(fresh(6).all(|bytes| Fuzzer::Gpu.run(&bytes)));
}

#[cfg(feature = "smt")]
#[test]
fn the_smt_target_keeps_only_short_shaders() {
    let kept = fresh(10).filter(|bytes| Fuzzer::Smt.run(bytes)).count();
    assert!((1..10).contains(&kept));
}

#[cfg(feature = "naga")]
#[test]
fn the_naga_target_passes_its_seeds() {
    assert!(files("seeds/generated").iter().filter(|(_, bytes)| Fuzzer::Naga.run(bytes)).count() > 0);
}
