//! Features can be forced on and off by name.

use hlslsmith_gen::{Feature, Options, Traits};
use hlslsmith_hlsl::{Case, Dialect, check};
use hlslsmith_reference::Settings;

use crate::{accepted, assert_sound, batch, is_defined};

fn forcing(features: impl IntoIterator<Item = (Feature, bool)>) -> Options {
    let mut options = Options::default();
    features.into_iter().for_each(|(feature, on)| options.features.force(feature, on));
    options
}

/// All but the one that gives up on being defined.
fn sound_features() -> impl Iterator<Item = Feature> {
    Feature::ALL.iter().copied().filter(|&feature| feature != Feature::UnsetReads)
}

/// Shaders have `text` often with the feature, and never without it.
fn assert_forces(feature: Feature, text: &str, options: &Options) {
    let count = |on| {
        let mut options = options.clone();
        options.features.force(feature, on);
        batch(5, 100, &options).filter(|case| case.unit.to_string().contains(text)).count()
    };
    assert_eq!(count(false), 0, "{feature}");
    assert!(count(true) >= 5, "{feature}");
}

#[test]
fn names_parse_back() {
    for &feature in Feature::ALL {
        assert_eq!(feature.name().parse(), Ok(feature));
    }
    assert!(
        "goto"
            .parse::<Feature>()
            .unwrap_err()
            .starts_with("unknown feature `goto`; the features are trace, ")
    );
}

#[test]
fn any_subset_is_sound() {
    let mut random = fastrand::Rng::with_seed(4);
    for (seed, &dialect) in (0..).zip(Dialect::ALL) {
        for percent in [0, 10, 50, 90, 100] {
            let options = forcing(sound_features().map(|feature| (feature, random.u32(..100) < percent)));
            batch(seed, 6, &Options { dialect, ..options }).for_each(|case| assert_sound(&case));
        }
    }
}

#[test]
fn forcing_adds_and_removes_a_construct() {
    for (feature, text) in [
        (Feature::Switch, "switch ("),
        (Feature::Continue, "continue;"),
        (Feature::Discard, "discard;"),
        (Feature::Do, "} while"),
        (Feature::Structs, "struct "),
        (Feature::Typedefs, "typedef "),
        (Feature::Matrices, "._m"),
        (Feature::LoopAttributes, "[unroll"),
        (Feature::FastOpt, "[fastopt]"),
        (Feature::RoundedFloats, "+ 0.05"),
    ] {
        assert_forces(feature, text, &Options::default());
    }
}

#[test]
fn forcing_adds_and_removes_a_construct_of_the_newer_language() {
    for (feature, text) in [
        (Feature::LongIntegers, "int64_t"),
        (Feature::ShortNumbers, "int16_t"),
        (Feature::Doubles, "double"),
        (Feature::MinimumPrecision, "min16"),
        (Feature::Precise, "precise "),
        (Feature::Operators, "operator"),
        (Feature::Namespaces, "namespace "),
        (Feature::Templates, "template"),
        (Feature::Enumerations, "enum "),
        (Feature::SizeOf, "sizeof("),
        (Feature::HalfConversions, "f16tof32("),
        (Feature::PackedBytes, "pack"),
    ] {
        assert_forces(
            feature,
            text,
            &Options { dialect: Dialect::Dxil2021, ..forcing([(Feature::Objects, true)]) },
        );
    }
}

#[test]
fn a_variable_goes_to_two_parameters_wherever_they_are_copies() {
    for &dialect in Dialect::ALL {
        let options = Options { dialect, ..forcing([(Feature::AliasedArguments, true)]) };
        let has_twins =
            |case| Traits::of(&accepted(&case)).names().any(|name| name == "variable in two inout arguments");
        let count = batch(7, 60, &options).map(has_twins).filter(|&has| has).count();
        assert!(if dialect.rules().copies_arguments { count >= 3 } else { count == 0 }, "{dialect}: {count}");
    }
}

/// With the feature, more shaders lose their meaning in `portable`, which leaves the question open.
#[test]
fn what_only_the_dialect_defines_is_written() {
    let others = [
        Feature::WideShifts,
        Feature::NegativeRemainders,
        Feature::SkippableEffects,
        Feature::AliasedArguments,
    ];
    let tested = [Feature::OrderedEffects, Feature::ShortUnrolls];
    for feature in tested {
        let open = |on| {
            let off = others.into_iter().chain(tested).map(|other| (other, false));
            let options = Options { dialect: Dialect::Dxc2021, ..forcing(off.chain([(feature, on)])) };
            let is_open = |case: &Case| {
                check(&case.unit, Dialect::Portable).is_ok_and(|program| {
                    !is_defined(&program, &case.input_sets(&program)[0], Settings::default())
                })
            };
            batch(8, 200, &options).filter(is_open).count()
        };
        let (with, without) = (open(true), open(false));
        assert!(with >= without + 3, "{feature}: {with} with it, {without} without");
    }
}

#[test]
fn unset_reads_are_defined_only_by_zeroing() {
    let mut undefined = 0;
    for case in batch(6, 80, &forcing([(Feature::UnsetReads, true)])) {
        let program = accepted(&case);
        let inputs = &case.input_sets(&program)[0];
        assert!(is_defined(&program, inputs, Settings { zero_init: true, ..Settings::default() }), "{case}");
        undefined += u32::from(!is_defined(&program, inputs, Settings::default()));
    }
    assert!(undefined >= 16, "{undefined}");
}

#[test]
fn lanes_meet_only_where_that_is_defined() {
    let together = [Feature::Waves, Feature::Derivatives, Feature::SharedMemory, Feature::Atomics];
    for (feature, text) in together.into_iter().zip(["Wave", "_fine(", "GroupSync", "Interlocked"]) {
        let count = |on| {
            let features = together.map(|other| (other, on && other == feature));
            let options = Options { dialect: Dialect::Dxil2021, ..forcing(features) };
            batch(9, 30, &options)
                .inspect(assert_sound)
                .filter(|case| case.unit.to_string().contains(text))
                .count()
        };
        assert_eq!(count(false), 0, "{feature}");
        assert!(count(true) >= 10, "{feature}");
    }
}
