//! What a check can conclude.

use std::fmt;
use std::str::FromStr;

use hlslsmith_machine::{Coverage, Interface, Lane, Observation};
use hlslsmith_toolchain::{Failure, Symptom, normalise};
use serde::{Deserialize, Serialize};

use crate::{Blame, Format, Inputs, Text};

/// Faults come first, the gravest at the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    WrongResult,
    InvalidOutput,
    Crash,
    /// The compiler or the compiled code does not end.
    Hang,
    /// The target refused the shader.
    Rejected,
    /// The output could not be read.
    Unsupported,
    /// Nothing could be compared.
    Undefined,
    Agree,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::WrongResult => "wrong-result",
            Self::InvalidOutput => "invalid-output",
            Self::Crash => "crash",
            Self::Hang => "hang",
            Self::Rejected => "rejected",
            Self::Unsupported => "unsupported",
            Self::Undefined => "undefined",
            Self::Agree => "agree",
        }
    }

    pub fn is_fault(self) -> bool {
        self <= Self::Hang
    }

    /// A fault or a refusal.
    pub fn is_failure(self) -> bool {
        self <= Self::Rejected
    }

    /// The target was shown to be right or wrong.
    pub fn is_judgement(self) -> bool {
        self.is_fault() || self == Self::Agree
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Oracle {
    Interp,
    Gpu,
    Smt,
}

impl Oracle {
    pub const ALL: &[Self] = &[Self::Interp, Self::Gpu, Self::Smt];

    pub fn name(self) -> &'static str {
        match self {
            Self::Interp => "interp",
            Self::Gpu => "gpu",
            Self::Smt => "smt",
        }
    }
}

impl fmt::Display for Oracle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Oracle {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL.iter().copied().find(|oracle| oracle.name() == name);
        found.ok_or("the oracles are interp, gpu and smt")
    }
}

/// The first input set on which compiled code and source disagree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Difference {
    #[serde(flatten)]
    pub inputs: Inputs,
    /// The output or resource that differs, unless it is the shader's first. Its rows are the lanes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// The first lane that differs.
    pub lane: usize,
    /// All lanes. A component that is `None` is not compared.
    pub expected: Vec<Lane>,
    /// Only the lanes that the source defines mean anything. A component that is `None` was never set.
    pub actual: Vec<Lane>,
    /// Every lane that differs.
    pub lanes: Vec<usize>,
    /// The floats of the first lane that are outside their bounds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub misses: Vec<Miss>,
}

/// A float that is further from its value than rounding explains.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Miss {
    pub component: usize,
    pub value: f32,
    pub bound: f32,
    /// `None` for a NaN or an infinity.
    pub miss: Option<f32>,
}

impl fmt::Display for Miss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} is {:?} within {:.1e}, and the code ",
            ['x', 'y', 'z', 'w'][self.component % 4],
            self.value,
            self.bound
        )?;
        match self.miss {
            Some(miss) => write!(f, "misses it by {miss:.1e}"),
            None => f.write_str("gives no finite number"),
        }
    }
}

impl Difference {
    /// The surface of `expected` with this `number` differs in these `lanes`, of which there is at least one.
    pub(crate) fn new(
        interface: &Interface,
        inputs: &Inputs,
        (expected, actual): (&Observation, &Observation),
        (number, lanes): (usize, Vec<usize>),
    ) -> Self {
        let (expected, actual) = (&expected.surfaces[number], actual.surfaces[number].lanes());
        let (row, words) = (
            &expected.rows[lanes[0]],
            if let Lane::Value(words) = actual[lanes[0]] { words } else { [None; 4] },
        );
        let miss = |component: usize| {
            let (bound, miss) = (row.bounds[component], row.miss(component, words[component]?));
            let (value, miss) = (f32::from_bits(row.words[component]), miss.is_finite().then_some(miss));
            (bound > 0.0 && miss.is_none_or(|miss| miss > bound)).then_some(Miss {
                component,
                value,
                bound,
                miss,
            })
        };
        Self {
            inputs: inputs.clone(),
            output: (number > 0).then(|| expected.place.name(interface)),
            lane: lanes[0],
            expected: expected.lanes(),
            misses: (0..4).filter_map(miss).collect(),
            actual,
            lanes,
        }
    }

    /// Its first lane misses no bound by so little that a smaller shader might not.
    pub(crate) fn is_clear(&self) -> bool {
        self.misses.is_empty()
            || self.misses.iter().any(|it| it.miss.is_none_or(|miss| miss > 4.0 * it.bound))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Evidence {
    SpirvVal,
    /// How the compiler, the step or the driver ended.
    #[serde(untagged)]
    Program(Symptom),
}

/// What else a reader should know. It is stored as its text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
#[non_exhaustive]
pub struct Note {
    /// The oracle that could not judge, or that disagrees.
    pub oracle: Option<Oracle>,
    pub text: String,
}

impl Note {
    pub(crate) fn on(oracle: Oracle, text: impl Into<String>) -> Self {
        Self { oracle: Some(oracle), text: text.into() }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.oracle.iter().try_for_each(|oracle| write!(f, "{oracle}: "))?;
        f.write_str(&self.text)
    }
}

impl From<String> for Note {
    fn from(text: String) -> Self {
        Self { oracle: None, text }
    }
}

impl From<Note> for String {
    fn from(note: Note) -> Self {
        note.to_string()
    }
}

/// The result of checking one shader on one target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Judgement {
    pub verdict: Verdict,
    pub blame: Option<Blame>,
    /// Where the message came from, if not from our own readers and interpreter.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    /// One line: what the compiler, validator or driver said, or why there is no judgement.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(flatten)]
    pub difference: Option<Difference>,
    #[serde(flatten)]
    pub coverage: Coverage,
    /// The oracles that found the fault or, without one, those that judged.
    pub oracles: Vec<Oracle>,
    /// The Vulkan device, if it took part.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
    /// What else a reader should know, such as an oracle that could not judge.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
    /// The TPF or SPIR-V that is at fault, or that the driver was given.
    #[serde(skip)]
    pub code: Option<Vec<u8>>,
    /// What the compiler emitted, which a later step may have changed into [`code`](Self::code).
    #[serde(skip)]
    pub(crate) emitted: Option<Format>,
    /// What steps passed to each other on the way to a failure.
    #[serde(skip)]
    pub texts: Vec<Text>,
    /// What a failing program printed.
    #[serde(skip)]
    pub log: String,
}

impl Judgement {
    pub fn new(verdict: Verdict) -> Self {
        Self {
            verdict,
            blame: None,
            evidence: None,
            message: None,
            difference: None,
            coverage: Coverage::default(),
            oracles: Vec::new(),
            device: None,
            notes: Vec::new(),
            code: None,
            emitted: None,
            texts: Vec::new(),
            log: String::new(),
        }
    }

    pub fn because(verdict: Verdict, message: impl Into<String>) -> Self {
        Self { message: Some(message.into()), ..Self::new(verdict) }
    }

    pub fn blaming(self, blame: Blame) -> Self {
        Self { blame: Some(blame), ..self }
    }

    /// The driver is at fault, and the code that it was given is right.
    pub fn blames_driver(&self) -> bool {
        self.blame == Some(Blame::Driver)
    }

    /// A compiler, a step or a driver ran past its time limit.
    pub fn timed_out(&self) -> bool {
        self.evidence == Some(Evidence::Program(Symptom::Timeout))
    }

    /// The message without its places, names and numbers, unless different bugs would give that same one.
    pub fn telling_message(&self) -> Option<String> {
        use Symptom::{Memory, Signal, Timeout};
        let is_vague = matches!(self.evidence, Some(Evidence::Program(Timeout | Memory | Signal)));
        self.message.as_deref().filter(|_| !is_vague && self.difference.is_none()).map(normalise)
    }

    /// The cheapest oracle that shows this again.
    pub fn replay_oracles(&self) -> &'static [Oracle] {
        if self.device.is_some() { &[Oracle::Interp, Oracle::Gpu] } else { &[Oracle::Interp] }
    }
}

impl From<Failure> for Judgement {
    fn from(Failure { symptom, message, log }: Failure) -> Self {
        let verdict = match symptom {
            Symptom::Refusal => Verdict::Rejected,
            Symptom::InternalError | Symptom::Signal | Symptom::Memory | Symptom::Exit => Verdict::Crash,
            Symptom::SelfCheck | Symptom::NoOutput => Verdict::InvalidOutput,
            Symptom::Timeout => Verdict::Hang,
            Symptom::HugeOutput => Verdict::Unsupported,
        };
        Self { evidence: Some(Evidence::Program(symptom)), log, ..Self::because(verdict, message) }
    }
}
