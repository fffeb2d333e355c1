//! The reader of DXIL and the target `dxc-dxil`, on what DXC really writes.

use std::fs;

use hlslsmith_hlsl::Dialect;

use crate::batch::judge;
use crate::sandbox;

/// `x` and `y` are the pixel, and `u` is (0, 1, -7, 2^31 - 1).
fn shader(header: &str, body: &str) -> String {
    let (declarations, body) = body.split_once("---").unwrap_or(("", body));
    format!(
        "{header}\n// inputs: 0 1 -7 2147483647\ncbuffer Inputs : register(b0) {{ int4 u; }};\n{declarations}\n\
         int4 main(float4 p : SV_Position) : SV_Target {{ int x = p.x, y = p.y; {body} }}\n"
    )
}

const BODIES: &[&str] = &[
    // Phis that take each other's values, and one that is read after its loop.
    "int a = x, b = y, old = 0; [loop] for (int i = 0; i < x; i++) { old = a; a = b; b = old; } return int4(a, b, old, 0);",
    // Exits from two loops at once, and from a switch.
    "int h = 0; [loop] for (int i = 0; i < x; i++) [loop] for (int j = 0; j < y; j++) { \
     switch (i + j) { case 1: continue; case 2: h += 3; case 3: h *= 2; break; case 9: return h; default: h++; } \
     if (h > 40) discard; } return h;",
    "static int g[3] = { 1, 2, 3 }; static const int2 k[2][2] = { 1, 2, 3, 4, 5, 6, 7, 8 }; --- \
     g[x % 3] += y; int l[2] = { x, y }; l[y & 1]++; return int4(g[y % 3], k[x & 1][y & 1], l[x & 1]);",
    // Literals with no suffix have 64 bits.
    "return int4((x ? 7 : -9) / (y ? 2 : -4), (x ? 7 : -9) % (y ? 2 : -4), (x ? 1 : -8) >> (y ? 1 : 2), (x ? 3 : 5) * (y ? -1 : 6));",
    "return int4((x > 2 ? 1.5 : -2.25) * 4, (y ? 0.5 : 8.0) < (x ? 1.0 : 0.25), (x ? 3 : -5) * 0.5 * 2 - 1.0, max(x ? 1.0 : 4.0, 2.0) < 3.0);",
    "int v = u.z * x + y; return int4(firstbithigh(v), firstbithigh((uint)v), firstbitlow(v), countbits(v));",
    "float f = p.x - 4; return int4(dot(p.xy, p.yx) * 4, floor(f) + 8 * ceil(f), saturate(f) * 2, mad(x, y, u.z));",
    "StructuredBuffer<int2> s[2] : register(t3); ByteAddressBuffer r; --- \
     return int4(s[NonUniformResourceIndex(x & 1)][y], r.Load2(4 * x));",
];

#[test]
fn the_code_of_each_level_and_of_both_kinds_of_handle_is_right() {
    let headers = ["", "// flags: -Od", "// profile: ps_6_2", "// profile: ps_6_6"];
    let shaders: Vec<_> =
        headers.iter().flat_map(|header| BODIES.iter().map(|body| shader(header, body))).collect();
    for (shader, judgement) in shaders.iter().zip(judge(&shaders, "dxc-dxil", Dialect::Dxil2021)) {
        assert!(judgement["verdict"] == "agree" && judgement["skipped"] == 0, "{shader}{judgement}");
    }
}

#[test]
fn a_broken_promise_gives_no_result() {
    // In this dialect both wrap, and DXC marks only the first `nsw`.
    let shaders = ["return u.w + x;", "return (uint)u.w + x;"].map(|body| shader("", body));
    let judgements = judge(&shaders, "dxc-dxil", Dialect::Dxc2021);
    assert!(judgements[0]["message"].as_str().unwrap().contains("unset value"), "{}", judgements[0]);
    assert_eq!(judgements[1]["verdict"], "agree");
}

#[test]
fn a_user_s_command_may_write_dxil_and_is_invalid_if_that_is_cut_short() {
    let sandbox = sandbox();
    sandbox.write("a.hlsl", shader("// dialect: dxil2021", BODIES[1]));
    for (cut, status, verdict) in [(0, 0, "agree"), (8, 1, "invalid-output")] {
        sandbox.script("mine", &format!("dxc -T ps_6_0 -Fo \"$2\" \"$1\" && truncate -s -{cut} \"$2\""));
        let mut check = sandbox.command("check a.hlsl --json");
        let ran = sandbox.finish(check.args(["--compile-cmd", "./mine {in} {out}"])).exits(status);
        assert_eq!(ran.json()["verdict"], verdict);
    }
}

#[test]
fn the_validator_is_blamed_for_refusing_right_code() {
    let judgement =
        &judge(&[shader("", "if (u.x) while (true); return x;")], "dxc-dxil", Dialect::Dxil2021)[0];
    assert_eq!([&judgement["verdict"], &judgement["blame"]], ["rejected", "validator"]);
}

#[test]
fn a_finding_keeps_the_level_that_was_drawn_and_shows_a_listing() {
    let sandbox = sandbox();
    // This compiler is wrong at one level only.
    sandbox.script(
        "dxc-broken",
        "for word; do file=$word; [ $word = -O1 ] && wrong=1; done\n\
         [ -z \"$wrong\" ] || sed -i 's/ + / - /g' \"$file\"\nexec dxc \"$@\"",
    );
    sandbox.write("t.toml", "[target.dxc-dxil]\nprogram = './dxc-broken'\nlevels = ['-O1']");
    let fuzz =
        "fuzz --config t.toml --target dxc-dxil --seed 1 --count 8 --size small --oracle interp --no-reduce";
    sandbox.run(&format!("{fuzz} --out kept")).exits(1);
    let finding = fs::read_dir(sandbox.path("kept/findings")).unwrap().next().unwrap().unwrap().path();
    assert!(sandbox.read(finding.join("shader.hlsl")).contains("// flags: -O1"));
    assert!(sandbox.read(finding.join("report.md")).contains("define @main()"));
    sandbox.run(&format!("repro kept/findings/{}", finding.file_name().unwrap().display())).exits(1);
}

#[cfg(feature = "smt")]
#[test]
fn a_loop_with_products_of_64_bits_is_proved() {
    let sandbox = sandbox();
    let text = "uint h, n;
        uint main() : SV_Target {
            uint sum = h;
            for (uint i = 0; i < n; i++) sum = sum * 31u + (uint)((uint64_t)sum * 12345678901ull >> 32);
            return sum;
        }";
    sandbox.write("a.hlsl", text);
    sandbox.run("prove a.hlsl --target dxc-dxil").exits(0);
}

#[test]
fn dxc_is_not_blamed_when_wine_stumbles() {
    let sandbox = sandbox();
    let stumble = "echo 'wine: failed to map the shared user data: c0000018' >&2; exit 1";
    sandbox.script("once", &format!(r#"mkdir "$0.ran" 2>/dev/null && {{ {stumble}; }}; exec dxc "$@""#));
    sandbox.script("always", stumble);
    sandbox.write("a.hlsl", "uint n; uint main() : SV_Target { return n; }");
    let check = |script| {
        format!("check a.hlsl --dialect dxil2021 --compile-cmd './{script} -T ps_6_0 -Fo {{out}} {{in}}'")
    };
    sandbox.run(&check("once")).exits(0);
    sandbox.run(&check("always")).exits(2);
}
