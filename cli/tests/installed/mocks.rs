//! A real compiler behind a script that changes the shader, and shaders that once raised false alarms.

fn verdict(shader: &str, arguments: &str, edit: &str) -> String {
    let sandbox = crate::sandbox();
    sandbox.write("a.hlsl", shader);
    sandbox.script(
        "mock",
        &format!(r#"sed '{edit}' "$2" >"$2.edited" && exec dxc -T "$1" -Fo "$3" "$2.edited""#),
    );
    sandbox.run(&format!("check a.hlsl --json --oracle interp {arguments}")).json()["verdict"]
        .as_str()
        .unwrap()
        .into()
}

#[test]
fn code_that_does_more_than_its_source_is_a_fault() {
    let pixel = "float4 main(float4 a : A) : SV_Target { return a; }";
    let compute = "Buffer<uint> a, b; RWStructuredBuffer<uint> o;
        [numthreads(4, 1, 1)] void main(uint i : SV_DispatchThreadID) { o[i] = a[i]; }";
    let samplers = "Texture2D t; SamplerState a, b;
        float4 main(float2 p : P) : SV_Target { return t.SampleLevel(a, p, 0) - t.SampleLevel(b, -p, 0) / 2; }";
    for (shader, profile, edit, wanted) in [
        (pixel, "ps", "", "agree"),
        (pixel, "ps", "s/: A/: B/", "invalid-output"),
        (
            pixel,
            "ps",
            "s/A) : SV_Target {/A, out uint c : SV_Coverage) : SV_Target { c = 0;/",
            "invalid-output",
        ),
        (compute, "cs", "", "agree"),
        (compute, "cs", "s/= a/= b/", "invalid-output"),
        (compute, "cs", "s/a.i.;/a[i]; o.IncrementCounter();/", "invalid-output"),
        (samplers, "ps", r"s/(a, p/(b, p/; s/(b, -p/(a, -p/", "wrong-result"),
    ] {
        let arguments =
            format!("-T {profile}_6_0 --dialect dxil2021 --compile-cmd './mock {{profile}} {{in}} {{out}}'");
        assert_eq!(verdict(shader, &arguments, edit), wanted, "{edit}");
    }
}

#[test]
fn what_compilers_may_choose_is_no_fault() {
    let truths = "struct S { bool f; uint g; }; StructuredBuffer<S> given; RWStructuredBuffer<S> made;
        [numthreads(1, 1, 1)] void main() { made[0] = given[0]; made[1].f = true; }";
    let result = "int2 main(out int a : A, out float4 p : SV_Position) : B { a = 1; p = 0; return 2; }";
    let located = "struct In { [[vk::location(1)]] float2 a : A; [[vk::location(0)]] float2 b : B; };
        float4 main(In v) : SV_Target { return float4(v.a, v.b); }";
    let deep = "float main(float2 u : U) : SV_Depth { return 2 * u.x; }";
    for (shader, arguments) in [
        (truths, "--target fxc"),
        (truths, "--target dxc-dxil"),
        (result, "--target glslang"),
        (result, "--target slang"),
        (located, "--target glslang"),
        (located, "--target builtin"),
        (deep, "--target dxc --via naga"),
    ] {
        assert_eq!(verdict(shader, arguments, ""), "agree", "{arguments}: {shader}");
    }
}
