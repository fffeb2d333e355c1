//! What becomes of comments, layout and macros.

use hlslsmith_rewrite::{Form, Refusal, Rewrite};

use crate::{draft, named};

const COMMENTED: &str = "\
// Sums up.
int u;
int twice(int x) { return x /* one */ + x; }

// The entry point.
int main() : SV_Target
{
\tint a = u & 3; // two
\tfor (int i = 0; /* three */ i < 3; i++) // four
\t{
\t\t// five
\t\tif (a > 4)
\t\t\ta -= twice(i++ /* six */);
\t\telse /* seven */
\t\t\tcontinue;
\t}
\tswitch (a)
\t{
\tcase 1: // eight
\t\ta++;
\t\tbreak;
\t}
\treturn a;
}
";

#[test]
fn comments_tabs_and_line_endings_stay() {
    let start = draft(&COMMENTED.replace('\n', "\r\n"));
    let changed: Vec<_> = Rewrite::all().filter_map(|it| Some((it, start.everywhere(it)?))).collect();
    assert!(changed.len() > 15);
    for (rewrite, changed) in changed {
        let text = changed.text();
        for comment in [
            "Sums up",
            "The entry point",
            "/* one",
            "// two",
            "three",
            "four",
            "five",
            "six",
            "seven",
            "eight",
        ] {
            assert!(text.contains(comment), "{rewrite} loses {comment}:\n{text}");
        }
        assert_eq!(text.matches('\n').count(), text.matches("\r\n").count(), "{rewrite}");
        assert!(!text.contains("\n "), "{rewrite}:\n{text}");
    }
}

#[test]
fn a_body_gets_braces_when_it_grows() {
    let changed = draft(COMMENTED).everywhere(named("step-first")).unwrap();
    let new = "\t\t{\n\t\t\tint stepped = i;\n\t\t\ti++;\n\t\t\ta -= twice(stepped /* six */);\n\t\t}\n";
    assert_eq!(changed.text(), COMMENTED.replace("\t\t\ta -= twice(i++ /* six */);\n", new));
}

#[test]
fn nested_places_are_all_rewritten() {
    let text = "int main() : SV_Target { int a = 0; do do do a++; while (a < 2); while (a < 4); while (a < 6); return a; }";
    let changed = draft(text).everywhere(named("do-as-for")).unwrap();
    assert_eq!((changed.text().matches("for (").count(), changed.text().contains("while")), (3, false));
}

#[test]
fn macros_stay_and_are_never_cut() {
    let start = draft(
        "#define STEP 2 + u\n#define BUMP(x) x -= 1\nint u;\n\
         int main() : SV_Target\n{\nint a = 1;\na *= STEP;\nBUMP(a);\nreturn a;\n}\n",
    );
    let (rewrite, sites) = (named("compound"), start.sites(named("compound")));
    assert_eq!(start.apply(rewrite, &sites[1..]).err(), Some(Refusal::Macro));
    assert!(start.everywhere(rewrite).unwrap().text().contains("a = a * (STEP);\nBUMP(a);"));

    let printed = start.printed().unwrap().everywhere(rewrite).unwrap();
    assert_eq!(printed.form(), Form::Printed);
    assert!(printed.text().contains("a = a - 1;"));
}

#[test]
fn a_variant_depends_only_on_its_seed_and_number() {
    let text = |seed, index| draft(COMMENTED).variant(seed, index).text;
    assert_eq!(text(1, 2), text(1, 2));
    assert!(text(1, 2) != text(1, 3) && text(1, 2) != text(2, 2) && text(1, 2) != COMMENTED);
}
