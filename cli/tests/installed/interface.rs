//! Every kind of resource and varying, in `corpus/interface`, and the shaders of `corpus/language`, through each compiler and its reader.

use std::fs;
use std::path::Path;

use serde_json::Value;

/// Each shader must be judged right, on some words, unless `exceptions` gives its name another verdict.
fn assert_verdicts(arguments: &str, exceptions: &[(&str, &str)]) {
    assert_folder("interface", arguments, exceptions);
}

fn assert_folder(folder: &str, arguments: &str, exceptions: &[(&str, &str)]) {
    assert_files(folder, |_| true, arguments, exceptions);
}

fn assert_files(folder: &str, is_wanted: fn(&str) -> bool, arguments: &str, exceptions: &[(&str, &str)]) {
    let (sandbox, mut names) = (crate::sandbox(), Vec::new());
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus").join(folder)).unwrap() {
        let entry = entry.unwrap();
        let name = entry.file_name().into_string().unwrap();
        sandbox.write(&name, fs::read(entry.path()).unwrap());
        names.extend(is_wanted(&name).then_some(name));
    }
    let ran = sandbox.run(&format!("check --json --oracle interp {arguments} {}", names.join(" ")));
    let judgements: Vec<Value> = ran.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(judgements.len(), names.len(), "{}", ran.err);
    let surprise = |(name, judgement): (&String, &Value)| {
        let is_expected = match exceptions.iter().find(|(own, _)| name.strip_suffix(".hlsl") == Some(own)) {
            Some((_, verdict)) => judgement["verdict"] == *verdict,
            None => judgement["verdict"] == "agree" && judgement["compared"].as_u64() > Some(0),
        };
        (!is_expected).then(|| format!("{name}: {judgement}\n"))
    };
    let surprises: String = names.iter().zip(&judgements).filter_map(surprise).collect();
    assert!(surprises.is_empty(), "{surprises}");
}

/// The names that these compilers give to an array of resources with two dimensions are not matched.
const GRID: (&str, &str) = ("unplaced", "unsupported");
/// DXC takes no resource as a parameter of the entry point.
const PARAMETERS: (&str, &str) = ("unplaced", "rejected");

#[test]
fn fxc() {
    assert_verdicts("--target fxc", &[GRID]);
    assert_verdicts("--target fxc --flags /Od", &[GRID]);
}

/// vkd3d 2.1 lacks these features, and drops stores through a parameter that is a buffer.
#[test]
fn vkd3d() {
    let rejected = [
        "comparison",
        "counters",
        "depth-and-stencil",
        "dimensions",
        "pixel-outputs",
        "raw",
        "sample-clamp",
        "sampler-arrays",
        "spaces",
    ];
    let mut exceptions = Vec::from(rejected.map(|name| (name, "rejected")));
    exceptions.extend([("resource-arrays", "wrong-result"), GRID]);
    assert_verdicts("--target vkd3d", &exceptions);
}

#[test]
fn in_house_spirv() {
    assert_verdicts("--target builtin-spirv", &[]);
}

#[test]
fn dxc_spirv() {
    assert_verdicts("--target dxc", &[PARAMETERS]);
}

#[test]
fn language() {
    for target in ["builtin", "builtin-spirv", "dxc-dxil"] {
        assert_folder("language", &format!("--target {target}"), &[]);
    }
    // `docs/bugs.md` has both.
    assert_folder(
        "language",
        "--target dxc",
        &[("masked-differences", "wrong-result"), ("raw-matrices", "wrong-result")],
    );
}

#[test]
fn language_in_fxc() {
    let is_for_fxc = |name: &str| ["matri", "halves", "masked"].iter().any(|start| name.starts_with(start));
    assert_files("language", is_for_fxc, "--target fxc", &[]);
}

#[test]
fn dxil() {
    assert_verdicts("--target dxc-dxil", &[PARAMETERS]);
}

#[test]
fn a_texel_of_64_bits_takes_two_channels_for_each_number() {
    let sandbox = crate::sandbox();
    let shader = "Buffer<int64_t2> longs; Texture1D<double> weights; RWBuffer<uint64_t2> sums; RWTexture1D<double> scaled;
        [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) {
            sums[i] = longs.Load(i).yx >> 3;
            for (uint k = 0; k < i; k++) sums[i].y += longs[k].x & 0xffffffffff;
            scaled[i] = weights[i]; }";
    sandbox.write("longs.hlsl", format!("// contents: longs = 8 8 24 0\n// fill: 3\n{shader}"));
    let sums = &sandbox.run("run longs.hlsl --dialect dxil2021 --json").exits(0).json()["lanes"];
    assert_eq!(sums[0], serde_json::json!([3, 0, 1, 1]));
    sandbox.write("longs.hlsl", shader);
    sandbox.run("check longs.hlsl --dialect dxil2021 --target builtin-spirv --target dxc-dxil").exits(0);
}
