//! Code goes out to another language and back, and blame falls on the right side of the text.

use crate::sandbox;
use crate::sandbox::Sandbox;

const ROUTES: [&str; 6] = [
    "naga-hlsl",
    "naga-hlsl --via fxc",
    "naga-wgsl",
    "spirv-cross-glsl",
    "spirv-cross-hlsl",
    "spirv-cross-hlsl --via fxc",
];

/// Only their numbers tell the resources of one kind apart.
const RESOURCES: &str = "\
cbuffer First : register(b0) { int4 a; };
cbuffer Second : register(b7) { int4 b; };
StructuredBuffer<uint2> one : register(t5);
StructuredBuffer<uint2> two : register(t4);
Texture2D<int4> map : register(t6);
RWStructuredBuffer<uint2> left : register(u1);
RWStructuredBuffer<uint4> right : register(u0);
[numthreads(4, 1, 1)]
void main(uint i : SV_GroupIndex)
{
    left[i] = one[i].yx ^ a.xy;
    right[i] = two[i].xxyy ^ b ^ map.Load(int3(1, 0, 0));
}";

/// Translators number semantics afresh, and these have numbers of their own.
const VARYINGS: &str = "\
struct Out { float4 position : SV_Position; int2 swapped : TEXCOORD1; uint id : TEXCOORD0; };
Out Move2(float4 position : POSITION, int unused : A, int2 k : TEXCOORD0, uint id : SV_VertexID)
{
    Out o = { position, k.yx ^ 3, id };
    return o;
}";

const SUM: &str = "// inputs: 5\nuint u; uint4 main() : SV_Target { return u + 1234; }";

#[test]
fn resources_link_after_the_round_trip() {
    let sandbox = sandbox();
    sandbox.write("a.hlsl", RESOURCES);
    for route in ROUTES {
        let ran = sandbox.run(&format!("check a.hlsl --json --target dxc --via {route}")).exits(0);
        assert_eq!(ran.json()["skipped"], 0, "{route}");
    }
}

#[test]
fn a_typed_buffer_comes_back_from_glsl() {
    let sandbox = sandbox();
    sandbox.write("a.hlsl", "Buffer<int> b; int main(float4 p : SV_Position) : SV_Target { return b[p.x]; }");
    let ran = sandbox.run("check a.hlsl --json --via spirv-cross-glsl").exits(0);
    assert_eq!(ran.json()["skipped"], 0);
}

#[test]
fn a_translator_is_not_blamed_for_hlsl_without_16_bit_types() {
    let sandbox = sandbox();
    let header = "// dialect: dxc2021\n// profile: ps_6_2\n// flags: -enable-16bit-types";
    sandbox.write("a.hlsl", format!("{header}\nint main() : SV_Target {{ return uint16_t(-1); }}"));
    let ran = sandbox.run("check a.hlsl --json --passes none --via spirv-cross-hlsl --via fxc");
    assert_eq!(ran.json()["verdict"], "unsupported");
}

#[test]
fn logic_on_vectors_is_written_so_that_naga_takes_it() {
    let sandbox = sandbox();
    let body = "int2 a = p.xy; return (a > 1 || a.yx > 2) && a < 6;";
    sandbox.write("a.hlsl", format!("int2 main(float4 p : SV_Position) : SV_Target {{ {body} }}"));
    sandbox.run("check a.hlsl --workarounds naga --via naga").exits(0);
}

#[test]
fn varyings_and_the_entry_point_link_after_the_round_trip() {
    let sandbox = sandbox();
    sandbox.write("a.hlsl", VARYINGS);
    for route in ROUTES {
        sandbox.run(&format!("check a.hlsl -E Move2 -T vs_6_0 --target dxc --via {route}")).exits(0);
    }
}

/// With `spoil`, which copies a text and changes the number in [`SUM`].
fn spoiling() -> Sandbox {
    let sandbox = sandbox();
    sandbox.write("a.hlsl", SUM);
    sandbox.script("spoil", r#"sed s/1234/4321/ "$1" >"$2""#);
    sandbox
}

fn blame(sandbox: &Sandbox, steps: &str) -> String {
    let ran = sandbox.run(&format!("check a.hlsl --json {steps}"));
    ran.json()["blame"].as_str().unwrap_or_else(|| panic!("{}", ran.out)).into()
}

#[test]
fn the_reference_tells_a_translator_from_the_compiler_of_its_hlsl() {
    let sandbox = spoiling();
    let cross = r#"spirv-cross "$@" && for file; do :; done && sed -i "$EDIT" "$file""#;
    sandbox.script("wrong", &format!("EDIT=s/1234/4321/; {cross}"));
    sandbox.script("invalid", &format!("EDIT=s/1234u/nothing/; {cross}"));
    sandbox.script("cc", r#"./spoil "$1" "$1.hlsl" && fxc /nologo /T "$3" /Fo "$2" "$1.hlsl""#);
    for translator in ["wrong", "invalid"] {
        let steps = format!("--via spirv-cross-hlsl=./{translator} --via fxc");
        assert_eq!(blame(&sandbox, &steps), "translator: spirv-cross-hlsl");
    }
    for translator in ["naga-hlsl", "spirv-cross-hlsl"] {
        assert_eq!(
            blame(&sandbox, &format!("--via {translator} --via './cc {{in}} {{out}} {{profile}}'")),
            "compiler: cc"
        );
    }
}

#[test]
fn other_text_leaves_the_blame_open_and_is_in_the_report() {
    let sandbox = spoiling();
    let steps = "--via spirv-cross-glsl --via './spoil {in} {out.glsl}'";
    assert_eq!(blame(&sandbox, steps), "translator: spirv-cross-glsl or spoil or glslang");

    sandbox.script("spoil", r#"sed '/^void main/,$s/^{/{ discard;/' "$1" >"$2""#);
    let fuzz = "fuzz --seed 1 --count 2 --size small --stage pixel --oracle interp --no-reduce --out out";
    sandbox.run(&format!("{fuzz} {steps}")).exits(1);
    let finding = std::fs::read_dir(sandbox.path("out/findings")).unwrap().next().unwrap().unwrap();
    let report = sandbox.read(finding.path().join("report.md"));
    for part in [
        "--output shader1.glsl",
        "-S frag -o shader3.spv shader2.glsl",
        "wrote to `shader2.glsl`",
        "{ discard;",
    ] {
        assert!(report.contains(part), "no `{part}` in {report}");
    }
}

#[test]
fn commands_pass_any_text_to_each_other() {
    let sandbox = sandbox();
    let [out, back] = [r#"'sh -c "od -An -v -to1 \"$0\" >\"$1\"" {in} {out}'"#, "'./back {in} {out}'"];
    sandbox.script("back", r#"printf "$(tr ' ' '\\' <"$1" | tr -d '\n')" >"$2""#);
    sandbox.run(&format!("check loop.hlsl --via {out} --via {back}")).exits(0);
    sandbox.run(&format!("check loop.hlsl --via {out}")).exits(1).says("invalid-output");
    sandbox.run("check loop.hlsl --via fxc").exits(2).says("must follow a step that writes that");
}

#[test]
fn the_listed_bugs_are_blamed_on_their_translators() {
    let bugs = concat!(env!("CARGO_MANIFEST_DIR"), "/../corpus/bugs");
    let sandbox = sandbox();
    for (name, steps, blamed) in [
        ("naga-hlsl-continuing-computed-again", "--target glslang --via naga-hlsl", "naga-hlsl"),
        ("naga-hlsl-store-to-1d-array", "--target dxc --via naga-hlsl", "naga-hlsl"),
    ] {
        sandbox.write("a.hlsl", std::fs::read(format!("{bugs}/{name}.hlsl")).unwrap());
        assert_eq!(blame(&sandbox, steps), format!("translator: {blamed}"), "{name}");
    }
}

#[test]
fn vkd3d_takes_dxil_and_is_blamed_for_what_it_makes_of_it() {
    let sandbox = sandbox();
    sandbox.write("sum.hlsl", SUM);
    for steps in ["", "--via vkd3d"] {
        let ran =
            sandbox.run(&format!("check sum.hlsl --json --target dxc-dxil --oracle gpu {steps}")).exits(0);
        assert_eq!(ran.json()["oracles"][0], "gpu");
    }
    sandbox.write("a.hlsl", include_str!("../../../corpus/bugs/vkd3d-dxil-phi-read-after-its-loop.hlsl"));
    sandbox.run("check a.hlsl --target dxc-dxil").exits(0);
    assert_eq!(blame(&sandbox, "--target dxc-dxil --via vkd3d"), "translator: vkd3d");
}

#[test]
fn the_number_of_a_range_is_not_taken_for_a_register() {
    let sandbox = sandbox();
    let verdict = |first: u32, second: u32| {
        let text = format!(
            "StructuredBuffer<int> a : register(t{first}), b : register(t{second});
            int main() : SV_Target {{ return a[0] - b[1]; }}"
        );
        sandbox.write("two.hlsl", text);
        sandbox.run("check two.hlsl -T ps_5_1 --target vkd3d-spirv --json").json()["verdict"].clone()
    };
    assert_eq!([verdict(0, 1), verdict(1, 2), verdict(1, 0)], ["agree", "unsupported", "unsupported"]);
}
