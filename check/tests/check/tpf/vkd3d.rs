//! Our TPF as vkd3d understands it. Our reader shares the opcode table with the back end, but vkd3d does not.

use std::process::Command;

use hlslsmith_compiler::Options;
use hlslsmith_gen as generator;
use hlslsmith_hlsl::{Case, Dialect};
use hlslsmith_lift::{ReadError, read_spirv};

use super::{compile, parse, pixel_shader};
use crate::expectation::Expectation;
use crate::plain_interfaces;

/// vkd3d must accept the file, and its SPIR-V must compute what the source does, unless that is unreadable.
fn translate(case: &Case, dialect: Dialect, options: &Options) -> Result<(), ReadError> {
    let expectation = Expectation::new(Case { dialect: Some(dialect), ..case.clone() }, options.clone());
    let bytes = compile(&expectation.program, options).unwrap();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in.dxbc"), &bytes).unwrap();
    let output = Command::new("vkd3d-compiler")
        .args(["--buffer-uav=storage-buffer", "-o", "out.spv", "in.dxbc"])
        .current_dir(&folder)
        .output()
        .expect("vkd3d-compiler is missing: run scripts/test");
    let listing = hlslsmith_tpf::disassemble(&bytes).unwrap();
    assert!(output.status.success(), "{}\n{listing}", String::from_utf8_lossy(&output.stderr));
    let module = read_spirv(&std::fs::read(folder.path().join("out.spv")).unwrap())?;
    assert!(expectation.is_met_by(&module), "{options:?}\n{case}\n{listing}");
    Ok(())
}

#[test]
fn generated_shaders_are_accepted_and_keep_their_meaning() {
    let compared = (0..60).filter(|&index| {
        let case = generator::from_seed(4, index, &plain_interfaces());
        match translate(&case, Dialect::Portable, &Options::varied(index)) {
            Ok(()) => true,
            // vkd3d 1.2 ends a block twice if the last instruction of a loop is a jump.
            Err(ReadError::Invalid(_)) => false,
            Err(error) => panic!("{error}\n{case}"),
        }
    });
    assert!(compared.count() >= 45);
}

#[test]
fn operations_mean_the_same_to_vkd3d() {
    for body in [
        "int a = x * 9 - 30, b = (int)y - 9; h = a / b * 1000 + a % b;",
        "h = firstbithigh(x << y) + firstbitlow(x) * 64 + countbits(y) * 4096 + reversebits(u.x);",
        "int a = x - 4; h = min(a, 1) + max(a, -2) * 16 + min(x, y) * 256 + max(x, y) * 4096 + (a >> 1);",
        "float f = position.x * 0.25 - y; h = (int)(floor(f) + ceil(f) * 16 + trunc(f) * 256 + frac(f) * 32768);",
        "float f = position.x - 3; h = (int)(9 - abs(f) * 2 + min(f, 1) * 64 - max(-f, 0.5) * 1024 + round(f * 0.5));",
        "float f = position.x - 3; h = (f < y) + (f >= 0.5) * 2 + (f == 1.5) * 4 + (f != -0.5) * 8;",
        "switch (x) { case 1: if (y > 2) break; h = 5; break; default: h = 7; break; }",
        "for (uint i = 0; i < 2; i++) { switch (x) { default: if (y == 0) break; h += 10; break; } h++; }",
    ] {
        let options = Options { passes: Vec::new(), ..Options::default() };
        translate(&pixel_shader("", body), Dialect::Fxc, &options).unwrap();
    }
}

#[test]
fn each_thread_number_is_the_right_one() {
    let case = parse(
        "// inputs: 5
        uint u;
        RWStructuredBuffer<uint4> b : register(u0);
        [numthreads(4, 8, 2)]
        void main(uint i : SV_GroupIndex, uint3 g : SV_GroupID, uint3 t : SV_GroupThreadID, uint3 d : SV_DispatchThreadID)
        {
            b[i].xzw = t.zyx;
            b[i].y = b[i].w + d.y * u + g.x;
        }",
    );
    translate(&case, Dialect::Fxc, &Options::default()).unwrap();
}
