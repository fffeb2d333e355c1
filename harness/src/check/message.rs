//! Tells a crash from a rejection, and reduces a program's output to one line that names the cause.

use std::os::unix::process::ExitStatusExt;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::process::{Ended, Excess, Limits};
use crate::{Judgement, Verdict};

const LONGEST_MESSAGE: usize = 300;

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// What a program says when it has gone wrong itself. Phrases, so that no name in a shader matches.
static CRASH: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(?i)failed assertion|assert(ion)? fail|assertion .* failed|internal (compiler )?error|",
        r"segmentation fault|stack overflow|access violation|core dumped|terminate called|panicked at|",
        r"[a-z]Sanitizer:|: runtime error:|LLVM ERROR|unhandled exception|",
        r"unreachable (code reached|executed)|reached unreachable code|",
        r"compilation aborted due to|generated SPIR-V is invalid",
    ))
});

static ERROR: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i)\berror\b|\bE\d{4}\b"));

/// The failure that a finished program shows, if any. `source` is what it compiled, which it may quote.
pub(crate) fn failure(ended: &Ended, limits: Limits, source: &str) -> Option<Judgement> {
    let lines = || ended.output.lines().map(str::trim).filter(|line| !line.is_empty());
    let quoted = |line: &str| source.lines().any(|own| CRASH.is_match(own) && line.contains(own.trim()));
    let crash = lines().find(|line| CRASH.is_match(line) && !quoted(line));
    let (verdict, message) = match (ended.status, crash) {
        (_, Some(line)) => (Verdict::Crash, line.into()),
        (Err(Excess::Time), _) => (Verdict::Hang, TIMED_OUT.into()),
        (Err(Excess::Memory), _) => (Verdict::Crash, format!("used more than {} MB", limits.memory >> 20)),
        (Ok(status), _) if status.success() => return None,
        // A shell reports its child's signal as 128 plus the number.
        (Ok(status), _) => match status.signal().or(status.code().map(|code| code - 128)) {
            Some(signal @ 1..32) => (Verdict::Crash, format!("{KILLED} {signal}")),
            _ => {
                let line = lines().find(|line| ERROR.is_match(line)).or_else(|| lines().next_back());
                (Verdict::Rejected, line.map_or_else(|| format!("no message, {status}"), str::to_owned))
            }
        },
    };
    Some(Judgement { log: ended.output.clone(), ..Judgement::because(verdict, tidy(&message)) })
}

/// The fault of a library whose process ended in the middle of a request.
pub(super) fn death(ended: Ended, limits: Limits) -> Judgement {
    match failure(&ended, limits, "") {
        Some(failure) if failure.verdict.is_fault() => failure,
        _ => Judgement { log: ended.output, ..Judgement::because(Verdict::Crash, "ended the process") },
    }
}

pub(crate) const TIMED_OUT: &str = "did not end within the time limit";
const KILLED: &str = "killed by signal";

/// Drops scratch folders and control characters.
pub(crate) fn tidy(line: &str) -> String {
    static SCRATCH: LazyLock<Regex> = LazyLock::new(|| regex(r"(Z:)?/[^:]*/hlslsmith-\w+/"));
    SCRATCH.replace_all(line, "").chars().filter(|c| !c.is_control()).take(LONGEST_MESSAGE).collect()
}

/// The message without the places, names and numbers that differ between two shaders with one cause.
pub(crate) fn normalise(message: &str) -> String {
    static RULES: LazyLock<[(Regex, &str); 7]> = LazyLock::new(|| {
        [
            (regex(r"\S*shader\.hlsl[-:(),\d]*\s*|\bline \d+:\s*|^vkd3d:[0-9a-f]+:|==\d+=="), ""),
            // A TPF instruction is a place too, and its registers are names.
            (regex(r", in `[^`]*`?$"), ""),
            (regex(r"\b(cb|[rxvou])\d+\b(\[\S*\])?(\.[xyzw]+)?"), "R"),
            (regex(r#""[^"]*"|\B'[^']*'"#), "'_'"),
            (regex(r"%\w+"), "%_"),
            (regex(r"\b(bool|u?int|half|float)[1-4]?\b"), "T"),
            (regex(r"\b(0x[0-9a-fA-F]+|\d+)\b"), "N"),
        ]
    });
    // These numbers are the cause, and so is the quoted condition of an assertion.
    if message.starts_with(KILLED) {
        return message.into();
    }
    let rules = if message.contains("Assertion") { &RULES[..1] } else { &RULES[..] };
    rules.iter().fold(message.into(), |text, (pattern, with)| pattern.replace_all(&text, *with).into_owned())
}

/// Whether different bugs would give this same message.
pub(crate) fn is_vague(message: &str) -> bool {
    message == TIMED_OUT || message.starts_with(KILLED) || message.starts_with("used more than")
}

#[cfg(test)]
mod tests {
    use std::process::ExitStatus;

    use super::*;

    fn verdict(wait_status: i32, output: &str, source: &str) -> Option<Verdict> {
        let ended = Ended { status: Ok(ExitStatus::from_raw(wait_status)), output: output.into() };
        failure(&ended, Limits::default(), source).map(|judgement| judgement.verdict)
    }

    #[test]
    fn the_message_decides_as_well_as_the_status() {
        let unimplemented = "a.hlsl:9:15: E5017: Aborting due to not yet implemented feature: Jump.";
        assert_eq!(verdict(1 << 8, unimplemented, ""), Some(Verdict::Rejected));
        assert_eq!(verdict(1 << 8, "vkd3d:1:err:f Failed assertion: a < b", ""), Some(Verdict::Crash));
        assert_eq!(verdict(0, "vkd3d:1:err:f Failed assertion: a < b", ""), Some(Verdict::Crash));
        assert_eq!(verdict(11, "", ""), Some(Verdict::Crash));
        assert_eq!(verdict(139 << 8, "", ""), Some(Verdict::Crash));
        assert_eq!(verdict(255 << 8, "error: no", ""), Some(Verdict::Rejected));
        assert_eq!(verdict(0, "warning: unused", ""), None);
        assert_eq!(verdict(0, "warning[E41000]: unreachable code detected", ""), None);
        assert_eq!(
            verdict(1 << 8, "vkd3d:1:err:f ir.c:9: Unreachable code reached.", ""),
            Some(Verdict::Crash)
        );
    }

    #[test]
    fn a_quoted_comment_is_no_crash() {
        let line = "x = y; // once gave an internal compiler error";
        assert_eq!(verdict(1 << 8, &format!("error: no y\n3 | {line}"), line), Some(Verdict::Rejected));
    }

    #[test]
    fn one_cause_gives_one_message() {
        let same = |a: &str, b: &str| normalise(&tidy(a)) == normalise(&tidy(b));
        assert!(same(
            "/tmp/my dir/hlslsmith-a1/shader.hlsl:9:23: E5005: Variable \"a\" of uint2 is not defined.",
            "/tmp/hlslsmith-b2/shader.hlsl:10:1: E5005: Variable \"v7\" of float is not defined.",
        ));
        assert!(same("error: line 40: <id> '62[%62]' is bad", "error: line 7: <id> '3[%x]' is bad"));
        assert!(same("vkd3d:17326:err:f Failed assertion: a", "vkd3d:9:err:f Failed assertion: a"));
        assert!(same("it is bad, in `xor r4.z, |r4.zzzz|, l(0)`", "it is bad, in `not r3.x, |cb0[1].yyyy|`"));
        assert!(same("x1[r2.x].xy cannot be read, in `mov`", "x0[3].w cannot be read, in `iadd`"));
        assert!(!same("it is bad, in `not r0.x, r0.x`", "it is worse, in `not r0.x, r0.x`"));
        assert!(!same("E5005: no", "E5006: no"));
        assert!(!same("killed by signal 11", "killed by signal 6"));
    }
}
