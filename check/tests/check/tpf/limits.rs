//! A shader at a limit of TPF is compiled, and one past it is refused.

use hlslsmith_compiler::{Error, Options};
use hlslsmith_hlsl::{Case, Dialect, ErrorKind, check};

use super::{compile, judged_listing, pixel_shader};

fn unoptimised() -> Options {
    Options { passes: Vec::new(), ..Options::default() }
}

#[track_caller]
fn is_refused(case: &Case, limit: &str) {
    match compile(&check(&case.unit, Dialect::Fxc).unwrap(), &unoptimised()) {
        Err(Error::Rejected(error)) if error.kind == ErrorKind::Limit => {
            assert!(error.message.contains(limit), "{error}");
        }
        other => panic!("{:?}", other.map(|bytes| bytes.len())),
    }
}

#[test]
fn nesting() {
    let nest = |depth| pixel_shader("", &format!("{} h = y;", "if (x > u.y) ".repeat(depth)));
    judged_listing(&nest(64), Dialect::Fxc, &unoptimised());
    is_refused(&nest(65), "more than 64 levels");
}

#[test]
fn temporary_registers() {
    let array = |rows| pixel_shader("", &format!("uint a[{rows}]; a[x] = y; h = a[x];"));
    judged_listing(&array(4095), Dialect::Fxc, &unoptimised());
    is_refused(&array(4096), "more than 4096 temporary registers");
}

/// Copying each iterator to each `continue` would make 3 to the 20 of the innermost.
#[test]
fn iterators_within_iterators_stay_small() {
    let function = |level: usize| {
        format!(
            "uint f{}(uint v) {{ for (uint i = 0; i < 1; i++, v = f{level}(v)) {{ if (v == 3) continue; v++; if (v == 7) continue; v *= 3; }} return v; }}",
            level + 1
        )
    };
    let functions =
        format!("uint f0(uint v) {{ return v + 1; }} {}", (0..20).map(function).collect::<String>());
    let listing = judged_listing(&pixel_shader(&functions, "h = f20(x);"), Dialect::Fxc, &unoptimised());
    assert!(listing.lines().count() < 20 * 50, "{listing}");
}
