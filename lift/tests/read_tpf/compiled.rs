//! What vkd3d 2.1 made of the shaders beside this file. Debian's own vkd3d is too old to compile HLSL.
//!
//! To make one again: `vkd3d-compiler -x hlsl -b dxbc-tpf -p ps_5_0 -o pixel.dxbc pixel.hlsl`, or `cs_5_0`.

use hlslsmith_hlsl::{Case, Dialect, Sources, check};
use hlslsmith_lift::read_tpf;
use hlslsmith_oracle::interp;
use hlslsmith_reference::{self as reference, Settings};

pub(super) const SHADERS: [(&str, &[u8]); 2] = [
    (include_str!("pixel.hlsl"), include_bytes!("pixel.dxbc")),
    (include_str!("compute.hlsl"), include_bytes!("compute.dxbc")),
];

#[test]
fn the_output_of_vkd3d_computes_what_its_source_does() {
    for (source, bytes) in SHADERS {
        let case = Case::parse(&mut Sources::new("test.hlsl", source)).unwrap();
        let (program, module) = (check(&case.unit, Dialect::Vkd3d).unwrap(), read_tpf(bytes).unwrap());
        assert_eq!(case.inputs.len(), 2);
        for inputs in &case.inputs {
            let expected = reference::run(&program, &inputs.constants, Settings::default());
            assert_eq!(expected.fates[0].judged(), u64::MAX);
            assert_eq!(interp::run(&module, &inputs.constants, 1000).lanes(), expected.lanes());
        }
    }
}
