//! Types of 16 and 64 bits, and of minimum precision.

use hlslsmith_hlsl::Dialect::{Dxc2021, Fxc, Slang};
use hlslsmith_machine::Lane;
use hlslsmith_reference::{Settings, run};

use crate::{assert_gives, assert_pixels, assert_undefined, checked, value};

#[test]
fn short_integers_are_not_promoted() {
    let text =
        "int16_t a = 30000; uint16_t b = 1; return int4(a + a, a + 10000, a + 10000 * u.x, (s.x + b) / 2);";
    assert_gives(Dxc2021, text, [-5536, -25536, 40000, 0]);
    assert_gives(
        Dxc2021,
        "uint16_t b = 1; return int4(b << 17, -b, s.y < b, (int16_t)0x8000 >> 15);",
        [2, 65535, 0, -1],
    );
}

#[test]
fn a_literal_keeps_its_bits_until_it_meets_a_type() {
    let text = "uint64_t a = 0xffffffff; int64_t b = -2147483648, c = 0x123456789; return int4(a >> 32, b >> 32, c >> 4, u.x + 0x100000002);";
    assert_gives(Dxc2021, text, [0, -1, 0x1234_5678, 3]);
    let text = "double a = 0.1, b = 0.1f, c = 1.0 / 4 + 1; uint4 r; asuint(a, r.x, r.y); asuint(b, r.z, r.w); return int4(r.xz, c * 4, a == b);";
    let [long, short] = [0x9999_999a, 0xa000_0000].map(u32::cast_signed);
    assert_gives(Dxc2021, text, [long, short, 5, 0]);
    assert_gives(Fxc, text, [short, short, 5, 1]);
    assert_undefined(Dxc2021, "double d = min(0.1, 0.2); return d;");
    assert_undefined(Slang, "double d = 0.1; return d;");
    assert_gives(Slang, "int64_t a = 0; return a || u.x;", [1; 4]);
    assert_gives(Slang, "double d = -2.5; return d * d;", [6; 4]);
    assert_undefined(Slang, "int64_t a = 1; return a + u.x;");
}

#[test]
fn constants_are_folded_at_their_own_width() {
    let text = "static const uint64_t big = 3ull << 40; static const int16_t low = 0x18001; ---
        int a[big >> 39], b[-low / 10000]; return int4(sizeof(a), sizeof(b), sizeof(big), sizeof(low));";
    assert_gives(Dxc2021, text, [24, 12, 8, 2]);
}

#[test]
fn a_buffer_aligns_each_number_to_its_size() {
    let text = "struct A { float16_t a; double b; int16_t c; }; struct B { int16_t a; int16_t3 b; int16_t c; };
        struct C { int16_t a; A x; int16_t z; float f; B y; }; --- return int4(sizeof(A), sizeof(B), sizeof(C), sizeof(double3));";
    assert_gives(Dxc2021, text, [24, 10, 56, 24]);
}

#[test]
fn what_depends_on_the_bits_of_a_device_is_not_compared() {
    let only_first = |word| move |_, _| Lane::Value([Some(word), None, None, None]);
    let text = "min16uint a = 300; min12int b = 100; return int4(a * 200, a * 300, b * 30, a << 16 >> 16);";
    assert_pixels(Fxc, text, only_first(60000));
    let text = "min16float a = 2.5; min10float b = 1.5; min16float c = 2049 * u.x; return int4(a * 4, a * 100, b * 2, c);";
    assert_pixels(Fxc, text, only_first(10));
    assert_pixels(
        Dxc2021,
        "float16_t h = 2.5; return int4(h * 4, h * 100, h / 3, (float16_t)(u.x * 0.1f));",
        only_first(10),
    );
}

fn dispatch(body: &str) -> Vec<Lane> {
    let text = format!(
        "RWStructuredBuffer<uint16_t> o; [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) {{ {body} }}"
    );
    run(&checked(Dxc2021, &text), &[], Settings::default()).lanes()[..2].to_vec()
}

#[test]
fn two_threads_may_share_a_word_but_not_a_half() {
    let word = |word| Lane::Value([Some(word), None, None, None]);
    assert_eq!(dispatch("o[i] = i + 1; o[i] += o[i];"), [word(0x4_0002), word(0x8_0006)]);
    assert_eq!(dispatch("o[i / 2] = i;"), [Lane::Undefined; 2]);
    assert_eq!(dispatch("o[i] = o[i ^ 1];"), [Lane::Undefined; 2]);
    // The thread that wrote first goes wrong, and spoils only its own word.
    assert_eq!(dispatch("uint a[1] = { 7 }; o[i] = a[i == 0];"), [Lane::Undefined, word(0x7_0007)]);
}

#[test]
fn a_long_selector_is_not_cut() {
    let text =
        "switch ((uint64_t)x << 32) { case 0: return 1; case 0x100000000: return 2; default: return 3; }";
    assert_pixels(Dxc2021, text, |x, _| value([x.min(2) + 1; 4]));
}
