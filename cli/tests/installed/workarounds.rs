//! Bugs of real compilers, each with the rewrite that gets around it. `scripts/measure-workarounds` tries them all.

use std::fs;

fn assert_cured(name: &str, target: &str, rewrite: &str) {
    let sandbox = crate::sandbox();
    let path = format!("{}/../corpus/bugs/{name}.hlsl", env!("CARGO_MANIFEST_DIR"));
    sandbox.write("bug.hlsl", fs::read(path).unwrap());
    let ran = sandbox.run(&format!("workaround bug.hlsl --target {target} -o new.hlsl --timeout 0 --json"));
    assert_eq!(ran.exits(0).json()["rewrites"][0]["name"], rewrite, "{name}");
    sandbox.run(&format!("check new.hlsl --target {target}")).exits(0);
}

#[test]
fn fxc() {
    assert_cured("fxc-break-runs-condition", "fxc", "do-as-for");
    assert_cured("fxc-index-into-vector-of-constant-buffer", "fxc", "index-as-swizzle");
}

#[test]
fn dxc() {
    assert_cured("dxc-inout-aliased", "dxc", "inout-temporary");
    assert_cured("dxc-swizzle-increment", "dxc", "step-as-assignment");
    assert_cured("dxil-waterfall-return", "dxc-dxil", "return-as-flag");
}
