//! Makes one line of what a program said fit to show, and to compare with another.

use std::sync::LazyLock;

use regex_lite::Regex;

const LONGEST_MESSAGE: usize = 300;

pub(crate) fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// Drops scratch folders and control characters.
pub fn tidy(line: &str) -> String {
    static SCRATCH: LazyLock<Regex> = LazyLock::new(|| regex(r"(Z:)?[/\\][^:]*[/\\]hlslsmith-\w+[/\\]+"));
    SCRATCH.replace_all(line, "").chars().filter(|c| !c.is_control()).take(LONGEST_MESSAGE).collect()
}

/// The message without the places, names and numbers that differ between two shaders with one cause.
pub fn normalise(message: &str) -> String {
    static RULES: LazyLock<[(Regex, &str); 7]> = LazyLock::new(|| {
        [
            (regex(r"\S*shader\.hlsl[-:(),\d]*\s*|\bline \d+:\s*|^(vkd3d:)?[0-9a-f]+:|==\d+=="), ""),
            // A TPF instruction is a place too, and its registers are names.
            (regex(r", in `[^`]*`?$"), ""),
            (regex(r"\b(cb|[rxvou])\d+\b(\[\S*\])?(\.[xyzw]+)?"), "R"),
            (regex(r#""[^"]*"|\B'[^']*'"#), "'_'"),
            (regex(r"%\w+"), "%_"),
            (regex(r"\b(bool|u?int|half|float)[1-4]?\b"), "T"),
            (regex(r"\b(0x[0-9a-fA-F]+|\d+)\b"), "N"),
        ]
    });
    // The quoted condition of an assertion is the cause, and so is the place of a fault within a library.
    static EXACT: LazyLock<Regex> = LazyLock::new(|| regex(r"Assertion|\w\+0x[0-9a-f]+"));
    let rules = if EXACT.is_match(message) { &RULES[..1] } else { &RULES[..] };
    rules.iter().fold(message.into(), |text, (pattern, with)| pattern.replace_all(&text, *with).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_cause_gives_one_message() {
        let same = |a: &str, b: &str| normalise(&tidy(a)) == normalise(&tidy(b));
        assert!(same(
            "/tmp/my dir/hlslsmith-a1/shader.hlsl:9:23: E5005: Variable \"a\" of uint2 is not defined.",
            "/tmp/hlslsmith-b2/shader.hlsl:10:1: E5005: Variable \"v7\" of float is not defined.",
        ));
        assert!(same("error: line 40: <id> '62[%62]' is bad", "error: line 7: <id> '3[%x]' is bad"));
        assert!(same("vkd3d:17326:err:f Failed assertion: a", "vkd3d:9:err:f Failed assertion: a"));
        assert!(same(
            "027c:err:virtual:f stack overflow 1808 bytes",
            "00e8:err:virtual:f stack overflow 20 bytes"
        ));
        assert!(same("it is bad, in `xor r4.z, |r4.zzzz|, l(0)`", "it is bad, in `not r3.x, |cb0[1].yyyy|`"));
        assert!(same("x1[r2.x].xy cannot be read, in `mov`", "x0[3].w cannot be read, in `iadd`"));
        assert!(!same("it is bad, in `not r0.x, r0.x`", "it is worse, in `not r0.x, r0.x`"));
        assert!(!same("E5005: no", "E5006: no"));
        assert!(!same("access violation at library+0x1a", "access violation at library+0x2b"));
        assert!(same(r"Z:\tmp\hlslsmith-a1\shader.hlsl(7,5-15): error X3511: no", "error X3511: no"));
    }
}
