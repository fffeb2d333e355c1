//! What shaders shrink to.

use hlslsmith_gen::{Options, from_seed};
use hlslsmith_hlsl::Dialect;

use crate::{LONG, differs_in_slang, lanes, on_one_line, reduce_with};

#[test]
fn a_construct_is_left_with_only_what_it_needs() {
    for (needle, smallest) in [
        ("continue", "void main() { while (0) continue; }"),
        ("switch", "void main() { switch (0) { default: break; } }"),
        ("inout", "void f(inout int a) {} void main() {}"),
        ("discard", "void main() { discard; }"),
        ("do", "void main() { do ; while (0); }"),
        ("[loop]", "void main() { [loop] while (0) ; }"),
        ("static", "static int a; void main() {}"),
    ] {
        let reduced = reduce_with(LONG, 1, |text| text.contains(needle));
        assert_eq!(on_one_line(&reduced.text), format!("// dialect: fxc {smallest}"));
        assert!(reduced.tests <= 80, "{reduced:?}");
    }
}

#[test]
fn what_only_shows_a_wrong_value_gives_way_to_a_return() {
    // Slang's `&&` skips its right side, and fxc's does not.
    for shader in [
        "void main(int a : TEXCOORD0, out int b : SV_Target0) { int c = 0; 0 && c++; b = c + a; }",
        "int main() : SV_Target { int c = 0, d = 0; while (0 && c++, d++ < 2) ; return c * 7 + d; }",
        "RWStructuredBuffer<int> u; [numthreads(1, 1, 1)] void main() { int c = 0; 0 && c++; while (c--) u[0]++; }",
    ] {
        let differs = |text: &str| lanes(text, Dialect::Fxc) != lanes(text, Dialect::Slang);
        let reduced = reduce_with(shader, 1, differs);
        let smallest = "int main() : SV_Target { int a = 0; 0 && a++; return a; }";
        assert!(on_one_line(&reduced.text).ends_with(smallest), "{}", reduced.text);
    }
}

#[test]
fn classes_templates_and_widths_go_unless_they_are_needed() {
    let shader = "// dialect: dxc2021
        // profile: ps_6_2
        // flags: -enable-16bit-types
        typedef uint16_t Short;
        Short n;
        struct Base { uint low : 5; };
        struct Tally : Base { uint64_t total; uint operator+(uint x) { do total += x + low; while (x--); return (uint)total; } };
        namespace N { template <typename T, uint K> T scan(T x) { switch (x) { case K: x++; } return x; } }
        uint main() : SV_Target {
            Tally t = (Tally)0;
            double2x3 m = n;
            return (t + n) + N::scan<uint, 3>(n) + (uint)m._m12;
        }";
    for (needle, smallest) in [
        ("do\n", "void f(int a) { do ; while (0); } void main() {}"),
        ("switch", "void main() { switch (0) { default: ; } }"),
        ("double", "void main() { double a; }"),
    ] {
        let reduced = reduce_with(shader, 1, |text| text.contains(needle));
        assert_eq!(on_one_line(&reduced.text), format!("// dialect: dxc2021 {smallest}"));
    }
}

#[test]
fn generated_shaders_shrink_to_a_few_lines_in_few_tests() {
    let options = Options { dialect: Dialect::Fxc, ..Options::default() };
    let shaders = (0..).map(|index| from_seed(1, index, &options).to_string());
    let (mut tokens, mut tests) = (0, 0);
    for shader in shaders.filter(|shader| differs_in_slang(shader)).take(8) {
        let reduced = reduce_with(&shader, 1, differs_in_slang);
        assert!(differs_in_slang(&reduced.text));
        tokens += reduced.tokens;
        tests += reduced.tests;
    }
    assert!(tokens <= 8 * 40 && tests <= 8 * 200, "{tokens} tokens after {tests} tests");
}

#[test]
fn a_thread_index_becomes_a_uniform_and_the_shader_a_pixel_shader() {
    let shader = "[numthreads(64, 1, 1)] void main(uint3 id : SV_GroupThreadID) { while (id.x > 70) break; }";
    let tests_a_variable =
        |text: &str| text.contains("while") && !text.contains("(0") && !text.contains("(1)");
    let reduced = reduce_with(shader, 1, tests_a_variable);
    assert_eq!(on_one_line(&reduced.text), "// inputs: 0 int a; void main() { while (a) ; }");
}

#[test]
fn what_keeps_the_result_is_written_more_plainly() {
    for (body, smallest) in [
        ("return (int)p.x * 149 * 31 * 7;", "return (int)a * 32333;"),
        ("int n = p.x; while (1) { if (!(n < 5)) break; n += 3; } return n;", "while (a < 5) a += 3;"),
    ] {
        let shader = format!("int main(float4 p : SV_Position) : SV_Target {{ {body} }}");
        let wanted = lanes(&shader, Dialect::Fxc);
        let reduced = on_one_line(&reduce_with(&shader, 1, |text| lanes(text, Dialect::Fxc) == wanted).text);
        assert!(reduced.contains(smallest), "{reduced}");
    }
}
