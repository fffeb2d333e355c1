//! What shaders shrink to.

use crate::{LONG, on_one_line, reduce_with};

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
