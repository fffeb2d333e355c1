//! Any bytes give a valid shader that ends and is defined.

use arbitrary::Unstructured;
use hlslsmith_gen::{Feature, Options, Size, generate, seed_bytes};
use hlslsmith_hlsl::{Dialect, Inputs, StageKind};
use hlslsmith_reference::Settings;

use crate::{accepted, assert_sound, batch, is_defined};

#[test]
fn every_dialect_size_and_stage_is_sound() {
    let mut seed = 0;
    for &dialect in Dialect::ALL {
        for (size, count) in [(Size::Small, 25), (Size::Medium, 20), (Size::Large, 3)] {
            for &stage in StageKind::ALL {
                seed += 1;
                for case in
                    batch(seed, count, &Options { size, stage: Some(stage), dialect, ..Options::default() })
                {
                    assert_sound(&case);
                    assert_eq!(StageKind::from(accepted(&case).interface.stage), stage);
                }
            }
        }
    }
}

#[test]
fn any_bytes_are_sound() {
    let mut random = fastrand::Rng::with_seed(1);
    let repeated = (0..=255).step_by(5).map(|byte| vec![byte; 20_000]);
    let noise = (0..150).map(|round| (0..round * 40).map(|_| random.u8(..)).collect());
    for (round, bytes) in repeated.chain(noise).enumerate() {
        let (dialect, size) = (Dialect::ALL[round % Dialect::ALL.len()], Size::ALL[round % Size::ALL.len()]);
        assert_sound(&generate(
            &mut Unstructured::new(&bytes),
            &Options { dialect, size, ..Options::default() },
        ));
    }
}

#[test]
fn integer_shaders_are_defined_for_any_constant_buffer() {
    let mut options = Options::default();
    options.features.force(Feature::Floats, false);
    let mut random = fastrand::Rng::with_seed(2);
    let wrapping = batch(2, 80, &options).collect::<Vec<_>>();
    options.dialect = Dialect::Dxil2021;
    options.features.force(Feature::Signed, true);
    for case in wrapping.into_iter().chain(batch(2, 80, &options)) {
        let program = accepted(&case);
        let noise = std::array::from_fn(|_| random.u32(..));
        for inputs in [[0; 12], [u32::MAX; 12], [1 << 31; 12], [u32::MAX >> 1; 12], noise] {
            assert!(
                is_defined(
                    &program,
                    &Inputs { constants: inputs.to_vec(), ..case.shared.clone() },
                    Settings::default()
                ),
                "{case}\nnot defined for {inputs:?}"
            );
        }
    }
}

#[test]
fn one_changed_byte_mostly_changes_few_lines() {
    let options = Options::default();
    let text = |bytes: &[u8]| generate(&mut Unstructured::new(bytes), &options).unit.to_string();
    let mut random = fastrand::Rng::with_seed(3);
    let mut changes = Vec::new();
    for index in 0..3000 {
        let mut bytes = seed_bytes(3, index, options.size);
        let before = text(&bytes);
        let position = random.usize(..bytes.len() / 2);
        bytes[position] ^= 1 << random.u32(..8);
        let changed = text(&bytes).lines().filter(|line| !before.contains(line.trim())).count();
        changes.extend((changed > 0).then_some(changed));
    }
    changes.sort_unstable();
    assert!(changes.len() > 50 && changes[changes.len() / 2] <= 3, "{changes:?}");
}
