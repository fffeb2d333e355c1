//! Traits name what a shader has.

use hlslsmith_gen::Traits;
use hlslsmith_hlsl::{Case, Dialect, Sources, check};

fn traits(body: &str) -> Traits {
    let text = format!(
        "uint n; void f(inout int v) {{ v = 1; }} void g(inout uint a, inout uint b) {{}}
        uint4 main() : SV_Target {{ uint4 v = n; uint x = n, a[2] = {{ n, n }}; {body} return v; }}"
    );
    let case = Case::parse(&mut Sources::new("case.hlsl", text)).unwrap();
    Traits::of(&check(&case.unit, Dialect::Glslang).unwrap())
}

#[test]
fn each_construct_adds_its_own_traits() {
    let base: Vec<&str> = traits("").notable().names().collect();
    for (body, expected) in [
        ("x = x + 1;", ""),
        (
            "do { if (x < 2) continue; } while (false);",
            "if, loop, do-while, loop on false, continue, continue in do-while",
        ),
        ("do { while (x) continue; } while (n);", "loop, do-while, loop in loop, continue"),
        ("[unroll] while (x++ < 3) {}", "loop, [unroll], store in loop condition, store as operand"),
        ("for (; x < 3; x++) {}", "loop"),
        ("for (int i = 0; i < 1; f(i)) {}", "loop, call in iterator, call, call in loop, inout argument"),
        ("f(x);", "call, inout argument, inout conversion"),
        ("g(x, x);", "call, inout argument, variable in two inout arguments"),
        ("a[n] = 1;", "run-time index store"),
        ("a[1] = a[n];", "run-time index load"),
        ("v.yx >>= 1;", "swizzle store, >>"),
        (
            "while (x) switch (n) { default: x = 0; case 1: break; }",
            "switch, switch in loop, fall-through, default before a case, loop",
        ),
        ("x = clamp(x, n, n);", "min, max"),
        ("x = countbits(n);", "countbits"),
    ] {
        let added: Vec<&str> = traits(body).notable().names().filter(|name| !base.contains(name)).collect();
        assert_eq!(added.join(", "), expected, "{body}");
    }
}

#[test]
fn a_part_of_a_shader_has_a_subset_of_its_traits() {
    let (part, whole) = (traits("do x--; while (x);"), traits("do { x--; if (n) break; } while (x);"));
    assert!(part.is_subset(whole) && !whole.is_subset(part));
    assert_eq!(whole.len(), part.len() + 2);
}

#[test]
fn traits_are_stored_by_name() {
    let traits = traits("if (n) discard;");
    let names: Vec<String> = traits.names().map(String::from).collect();
    assert_eq!(Traits::try_from(names), Ok(traits));
    assert_eq!(Traits::try_from(vec!["goto".to_owned()]), Err("unknown trait `goto`".to_owned()));
}
