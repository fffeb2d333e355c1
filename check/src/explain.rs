//! Says what the reference did: the path of one lane, and why lanes are undefined.

use std::fmt::Write;

use hlslsmith_hlsl::typed::Stmt;
use hlslsmith_hlsl::{Scalar, Span};
use hlslsmith_reference::{Lane, Lanes, Observer, SIDE, float_words, run_observed};

use crate::{Coverage, Judgement, Note, Shader};

/// A path shows this many lines from its start, and as many from its end.
const SHOWN_STEPS: usize = 30;

#[derive(Default)]
struct Recorder {
    lanes: u64,
    statements: Vec<Span>,
    undefined: Option<(Span, &'static str)>,
}

impl Observer<Lanes> for Recorder {
    fn statement(&mut self, statement: &Stmt, lanes: u64) {
        // An intrinsic that is defined in HLSL has no place in the file.
        if lanes & self.lanes != 0 && statement.span != Span::default() {
            self.statements.push(statement.span);
        }
    }

    fn undefined(&mut self, span: Span, reason: &'static str, lanes: u64) {
        if lanes != 0 {
            self.undefined.get_or_insert((span, reason));
        }
    }
}

impl Shader {
    fn record(&self, inputs: &[u32], lanes: u64) -> Recorder {
        let mut recorder = Recorder { lanes, ..Recorder::default() };
        run_observed(&self.program, inputs, self.settings, &mut recorder);
        recorder
    }

    /// What a reader needs beside the verdict and the blame.
    pub fn details(&self, judgement: &Judgement) -> Vec<String> {
        let device = judgement.device.as_ref().map(|device| format!("on {device}"));
        let mut details: Vec<_> = device
            .into_iter()
            .chain(judgement.message.clone())
            .chain(judgement.notes.iter().map(Note::to_string))
            .collect();
        let Coverage { compared, skipped, skipped_because, .. } = &judgement.coverage;
        if compared + skipped > 0 {
            details.push(format!("compared {compared} of {} words", compared + skipped));
            details
                .extend(skipped_because.iter().map(|(reason, words)| format!("skipped {words}: {reason}")));
        }
        if let Some(difference) = &judgement.difference {
            let (lane, others) = (difference.lane, difference.lanes.len() - 1);
            let plural = if others == 1 { "" } else { "s" };
            details.extend([
                format!(
                    "lane:     {lane} (x {}, y {}), and {others} other{plural}",
                    lane % SIDE,
                    lane / SIDE
                ),
                format!("inputs:   {}", self.show_inputs(&difference.inputs)),
                format!("expected: {}", show_lane(&difference.expected[lane], self.output_type())),
                format!("actual:   {}", show_lane(&difference.actual[lane], self.output_type())),
                format!("path of the reference:\n{}", self.path(&difference.inputs, lane).trim_end()),
            ]);
        }
        details
    }

    /// An input set, with the floats that are not numbers pointed out.
    fn show_inputs(&self, inputs: &[u32]) -> String {
        let floats =
            inputs.iter().zip(float_words(&self.program)).enumerate().filter(|(_, (_, is_float))| *is_float);
        let floats = floats.map(|(word, (&bits, _))| (word, f32::from_bits(bits)));
        let odd: Vec<_> =
            floats.filter(|(_, x)| !x.is_finite()).map(|(word, x)| format!("word {word} is {x}")).collect();
        if odd.is_empty() {
            show_words(inputs)
        } else {
            format!("{} ({})", show_words(inputs), odd.join(", "))
        }
    }

    /// The source lines that one lane runs, in order, each with its number.
    pub fn path(&self, inputs: &[u32], lane: usize) -> String {
        let mut spans = self.record(inputs, 1 << lane).statements;
        // Statements that share a line are one step, unless a loop comes round to them again.
        spans.dedup_by(|next, first| {
            next.start > first.start && self.sources.line(*next) == self.sources.line(*first)
        });
        let hidden = SHOWN_STEPS..spans.len().saturating_sub(SHOWN_STEPS);
        let mut text = String::new();
        for (step, &span) in spans.iter().enumerate() {
            let (number, line) = self.sources.line(span);
            let _ = match (hidden.contains(&step), step == hidden.start) {
                (false, _) => writeln!(text, "{number:>5} | {:.200}", line.trim_end()),
                (true, true) => writeln!(text, "  ... | ({} more steps)", hidden.len()),
                (true, false) => Ok(()),
            };
        }
        text
    }

    /// The first reason that some lane cannot be compared.
    pub fn why_undefined(&self) -> Option<String> {
        let reason = |(inputs, run): &(Vec<u32>, hlslsmith_reference::Run)| {
            if run.lanes.contains(&Lane::Unfinished) {
                Some(format!(
                    "the source does not end within {} loop trips and the time limit",
                    self.settings.fuel
                ))
            } else if let Some((span, reason)) = self.record(inputs, 0).undefined {
                Some(format!("line {}: {reason}", self.sources.line(span).0))
            } else {
                (run.inexact != 0).then(|| "a branch depends on how floats are rounded".into())
            }
        };
        self.obstacle().or_else(|| self.runs.iter().find_map(reason))
    }
}

/// A lane as text. A component that is not set or not compared is `?`.
pub fn show_lane(lane: &Lane, scalar: Scalar) -> String {
    let word = |word: Option<u32>| match (word, scalar) {
        (None, _) => "?".into(),
        (Some(bits), Scalar::Half | Scalar::Float) => format!("{:?}", f32::from_bits(bits)),
        (Some(bits), Scalar::Int) => bits.cast_signed().to_string(),
        (Some(bits), _) => bits.to_string(),
    };
    match lane {
        Lane::Value(words) => words.map(word).join(" "),
        Lane::Discarded => "discarded".into(),
        Lane::Undefined => "undefined".into(),
        Lane::Unfinished => "never ends".into(),
    }
}

/// An input set as text.
pub fn show_words(words: &[u32]) -> String {
    let word = |&word: &u32| if word > 0xffff { format!("{word:#x}") } else { word.to_string() };
    if words.is_empty() { "(none)".into() } else { words.iter().map(word).collect::<Vec<_>>().join(" ") }
}
