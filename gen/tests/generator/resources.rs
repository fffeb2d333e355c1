//! Resources, and the interfaces of entry points.

use hlslsmith_gen::{Feature, Options, Traits};
use hlslsmith_hlsl::Dialect;
use hlslsmith_reference::{Settings, Source};

use crate::{accepted, assert_sound, batch};

fn interfaces(dialect: Dialect, on: bool) -> Options {
    let mut options = Options { dialect, ..Options::default() };
    options.features.force(Feature::Interfaces, on);
    options
}

#[test]
fn shaders_with_resources_are_sound_in_every_dialect() {
    for (seed, &dialect) in (20..).zip(Dialect::ALL) {
        batch(seed, 25, &interfaces(dialect, true)).for_each(|case| assert_sound(&case));
    }
}

#[test]
fn without_interfaces_there_is_one_buffer_in_and_one_surface_out() {
    for case in batch(11, 40, &interfaces(Dialect::Fxc, false)) {
        let interface = accepted(&case).interface;
        assert_eq!(interface.resources.len() + interface.outputs.len(), 2, "{case}");
        assert_eq!(case.shared, Default::default());
    }
}

#[test]
fn every_device_samples_alike() {
    let mut options = interfaces(Dialect::Portable, true);
    for feature in [Feature::Sampling, Feature::Comparisons, Feature::Gather, Feature::SampleGradients] {
        options.features.force(feature, true);
    }
    for feature in [Feature::Waves, Feature::Derivatives] {
        options.features.force(feature, false);
    }
    for case in batch(12, 60, &options) {
        let program = accepted(&case);
        let environment = program.environment(&case.input_sets(&program)[3]).unwrap();
        let run =
            Source { program: &program, settings: Settings::default() }.run_with_bounds(&environment, None);
        assert!(!run.any(|fates| fates.not_vulkan), "{case}");
    }
}

#[test]
fn each_kind_of_resource_and_use_occurs() {
    let cases: Vec<_> = batch(13, 600, &interfaces(Dialect::Fxc, true)).collect();
    let texts: Vec<String> = cases.iter().map(ToString::to_string).collect();
    let wanted = "ConstantBuffer< B1 RWStructuredBuffer<S RWByteAddressBuffer RWBuffer< RWTexture3D \
        RWTexture2DArray TextureCube .Append( .Consume( .mips[ .Store3( .GetDimensions( .SampleGrad( .GatherCmp( \
        .SampleCmpLevelZero( space2 q[ SV_VertexID SV_Target2 SV_Depth SV_GroupID noperspective";
    for text in wanted.split_whitespace() {
        assert!(texts.iter().any(|shader| shader.contains(text)), "no shader has `{text}`");
    }
    let traits: Vec<Traits> = cases.iter().map(|case| Traits::of(&accepted(case))).collect();
    for name in [
        "resource store in loop",
        "resource load in loop condition",
        "resource store in loop header",
        "resource as inout argument",
    ] {
        let count = traits.iter().filter(|traits| traits.names().any(|own| own == name)).count();
        assert!(count >= 10, "only {count} shaders have a {name}");
    }
}
