//! Tells from a program's status and output how it failed, and which line names the cause.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use crate::message::regex;
use crate::{Ended, Excess, Limits, platform, tidy};

/// How a failure showed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Symptom {
    /// An ordinary error.
    Refusal,
    /// The program said that it had gone wrong itself.
    InternalError,
    /// The program's own validator refused what it had made.
    SelfCheck,
    Signal,
    Timeout,
    Memory,
    /// A library ended its process.
    Exit,
    NoOutput,
    HugeOutput,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub symptom: Symptom,
    /// One line.
    pub message: String,
    /// All that the program printed.
    pub log: String,
}

/// What a program says when it has gone wrong itself. Phrases, so that no name in a shader matches.
static INTERNAL_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(?i)failed assertion|assert(ion)? fail|assertion .* failed|internal (compiler )?error|",
        r"segmentation fault|stack overflow|access violation|core dumped|terminate called|panicked at|",
        r"[a-z]Sanitizer:|: runtime error:|LLVM ERROR|unhandled exception|error in backend|",
        r"unreachable (code reached|executed)|reached unreachable code|compilation aborted due to|",
        r"xc failed : error code|Compilation failed - |failed to (legalize|optimize) SPIR-V|",
        r"llvm::cast<X>\(\) argument",
    ))
});

/// DXC and clang add this to an error that is their own fault. The cause is on another line.
static PLEA: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i)please (file|submit) a bug report"));
static SELF_CHECK: LazyLock<Regex> =
    LazyLock::new(|| regex("generated SPIR-V is invalid|X8000: Validation Error"));
/// DXC says this before the complaints of its DXIL validator.
static VALIDATION: LazyLock<Regex> = LazyLock::new(|| regex("error: validation errors"));
/// The complaints that no source can deserve. DXC leaves it to that validator to refuse many a source, such as one
/// with an endless loop or a semantic of the wrong type.
static MALFORMED_DXIL: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        "must be reducible|bitcode is invalid|must be of an allowed type|invalid overload|[Bb]itcast|",
        "(Int|Vector) type '|External function|reserved prefix|must match usage|Container part|",
        "[Ww]rite mask|ExtractValue|[Oo]pcode|must be used by dxil",
    ))
});
static ERROR: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i)\berror\b|\bE\d{4}\b"));

impl Failure {
    pub(crate) fn new(symptom: Symptom, message: &str, log: String) -> Self {
        Self { symptom, message: tidy(message), log }
    }

    /// The failure that a finished program shows, if any. `source` is what it compiled, which it may quote.
    pub(crate) fn of(ended: &Ended, limits: Limits, source: &str) -> Option<Self> {
        let lines = || ended.output.lines().map(str::trim).filter(|line| !line.is_empty());
        let said = |phrase: &Regex| {
            let quoted =
                |line: &str| source.lines().any(|own| line.contains(own.trim()) && phrase.is_match(own));
            lines().find(|line| phrase.is_match(line) && !quoted(line))
        };
        let error = || lines().find(|line| ERROR.is_match(line));
        let internal = || said(&INTERNAL_ERROR).or_else(|| said(&PLEA).map(|plea| error().unwrap_or(plea)));
        let complaint = || {
            let heading = said(&VALIDATION)?;
            let line = lines().skip_while(|&line| line != heading).skip(1).find(|line| ERROR.is_match(line));
            let line = line.unwrap_or(heading);
            Some((if MALFORMED_DXIL.is_match(line) { Symptom::SelfCheck } else { Symptom::Refusal }, line))
        };
        let confession = said(&SELF_CHECK)
            .map(|line| (Symptom::SelfCheck, line))
            .or_else(complaint)
            .or_else(|| internal().map(|line| (Symptom::InternalError, line)));
        let (symptom, message) = match (ended.status, confession) {
            (_, Some((symptom, line))) => (symptom, line.into()),
            (Err(Excess::Time), _) => {
                (Symptom::Timeout, format!("did not end within the time limit of {:?}", limits.time))
            }
            (Err(Excess::Memory), _) => {
                (Symptom::Memory, format!("used more than {} MB", limits.memory >> 20))
            }
            (Ok(status), _) if status.success() => return None,
            (Ok(status), _) => match (platform::signal(status), error().or_else(|| lines().next_back())) {
                (Some(signal), _) => (Symptom::Signal, format!("killed by signal {signal}")),
                (None, Some(line)) => (Symptom::Refusal, line.into()),
                (None, None) => (Symptom::Refusal, format!("no message, {status}")),
            },
        };
        Some(Self::new(symptom, &message, ended.output.clone()))
    }

    /// The fault of a library whose process ended in the middle of a request.
    pub fn of_death(ended: Ended, limits: Limits) -> Self {
        match Self::of(&ended, limits, "") {
            Some(failure) if failure.symptom != Symptom::Refusal => failure,
            _ => Self::new(Symptom::Exit, "ended the process", ended.output),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Symptom::*;
    use super::*;

    fn failure(status: u8, output: &str, source: &str) -> Option<Failure> {
        let ended = Ended { status: Ok(platform::exit_status(status)), output: output.into() };
        Failure::of(&ended, Limits::default(), source)
    }

    #[test]
    fn the_message_decides_as_well_as_the_status() {
        for (status, output, symptom) in [
            (1, "a.hlsl:9:15: E5017: Aborting due to not yet implemented feature: Jump.", Some(Refusal)),
            (1, "vkd3d:1:err:f Failed assertion: a < b", Some(InternalError)),
            (0, "vkd3d:1:err:f Failed assertion: a < b", Some(InternalError)),
            (1, "vkd3d:1:err:f ir.c:9: Unreachable code reached.", Some(InternalError)),
            (139, "", Some(Signal)),
            (255, "error: no", Some(Refusal)),
            (0, "warning: unused", None),
            (0, "warning[E41000]: unreachable code detected", None),
            (
                5,
                "fatal error: generated SPIR-V is invalid: no\nnote: please file a bug report",
                Some(SelfCheck),
            ),
            (5, "fatal error: failed to legalize SPIR-V: no", Some(InternalError)),
            (1, "error X8000: Validation Error: no", Some(SelfCheck)),
            (
                5,
                "error: validation errors\nFunction: main: error: Execution flow must be reducible.",
                Some(SelfCheck),
            ),
            (5, "error: validation errors\na.hlsl:1:2: error: Loop must have break.", Some(Refusal)),
            (5, "error: llvm::cast<X>() argument of incompatible type!", Some(InternalError)),
            (5, "dxc failed : error code 0x80004005", Some(InternalError)),
            (1, "Compilation failed - unknown error.", Some(InternalError)),
            (1, "compilation failed; no code produced", Some(Refusal)),
        ] {
            assert_eq!(failure(status, output, "").map(|failure| failure.symptom), symptom, "{output}");
        }
    }

    #[test]
    fn a_plea_for_a_report_is_a_crash_with_the_error_before_it() {
        let failure =
            failure(5, "warning: w\nerror: found unregistered decl\nnote: please file a bug report", "");
        let Failure { symptom, message, .. } = failure.unwrap();
        assert_eq!((symptom, message.as_str()), (InternalError, "error: found unregistered decl"));
    }

    #[test]
    fn a_quoted_comment_is_no_crash() {
        let line = "x = y; // once gave an internal compiler error";
        assert_eq!(failure(1, &format!("error: no y\n3 | {line}"), line).unwrap().symptom, Refusal);
    }
}
