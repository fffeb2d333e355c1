//! Says what the reference did: the path of one lane, and why lanes are undefined.

use std::fmt::Write;
use std::sync::Arc;

use hlslsmith_hlsl::typed::Stmt;
use hlslsmith_hlsl::{Inputs, Span};
use hlslsmith_machine::{Environment, Kind, LANES, Lane, Lanes, Place, SIDE};
use hlslsmith_reference::Observer;

use crate::{Coverage, Difference, Judgement, Note, Run, Scene, Shader};

/// A path shows this many lines from its start, and as many from its end.
const SHOWN_STEPS: usize = 30;

#[derive(Default)]
struct Recorder {
    invocation: Option<u32>,
    /// That invocation among those that run now, and all of those.
    lanes: u64,
    threads: u64,
    statements: Vec<Span>,
    undefined: Option<(Span, &'static str)>,
}

impl Observer<Lanes> for Recorder {
    fn restart(&mut self) {
        self.statements.clear();
    }

    fn start(&mut self, first: u32, threads: u64) {
        let lane = self.invocation.and_then(|invocation| invocation.checked_sub(first));
        (self.lanes, self.threads) =
            (lane.filter(|&lane| lane < LANES as u32).map_or(0, |lane| 1 << lane), threads);
    }

    fn statement(&mut self, statement: &Stmt, lanes: u64) {
        // An intrinsic that is defined in HLSL has no place in the file.
        if lanes & self.lanes != 0 && statement.span != Span::default() {
            self.statements.push(statement.span);
        }
    }

    fn undefined(&mut self, span: Span, reason: &'static str, lanes: u64) {
        if lanes & self.threads != 0 {
            self.undefined.get_or_insert((span, reason));
        }
    }
}

impl Judgement {
    /// Its message, notes and coverage.
    pub(crate) fn summary(&self) -> Vec<String> {
        let device = self.device.as_ref().map(|device| format!("on {device}"));
        let mut lines: Vec<_> = device
            .into_iter()
            .chain(self.message.clone())
            .chain(self.notes.iter().map(Note::to_string))
            .collect();
        let Coverage { compared, skipped, skipped_because, .. } = &self.coverage;
        if compared + skipped > 0 {
            lines.push(format!("compared {compared} of {} words", compared + skipped));
            lines.extend(skipped_because.iter().map(|(reason, words)| format!("skipped {words}: {reason}")));
        }
        lines
    }
}

impl Scene<'_> {
    /// The place, the inputs and the two values, which get these `labels`.
    pub(crate) fn describe(&self, difference: &Difference, labels: [&str; 2]) -> Vec<String> {
        let (site, lane, others) = (self.site(), difference.lane, difference.lanes.len().saturating_sub(1));
        let others = format!("and {others} other{}", if others == 1 { "" } else { "s" });
        let is_grid =
            matches!(site.surface.place, Place::Output(_)) || self.interface.result_buffer().is_some();
        let (is_plain, mut lines) = (self.has_one_result() && is_grid, Vec::new());
        if is_plain {
            lines.push(format!("lane:     {lane} (x {}, y {}), {others}", lane % SIDE, lane / SIDE));
        } else {
            lines.push(format!("output:   {} ({})", site.name(), site.type_name(lane)));
            lines.push(format!("at:       {}, {others}", site.row_name(lane).to_lowercase()));
        }
        lines.push(format!("inputs:   {}", self.show_inputs(&difference.inputs)));
        lines.extend(difference.inputs.details().map(|line| format!("{line:.200}")));
        for (label, rows) in labels.into_iter().zip([&difference.expected, &difference.actual]) {
            let row = if is_plain {
                show_lane(&rows[lane], site.kinds(lane))
            } else {
                site.show(lane, &rows[lane])
            };
            lines.push(format!("{label:<10}{row}"));
        }
        lines.extend(difference.misses.iter().map(|miss| format!("bound:    {miss}")));
        lines
    }

    /// An input set, with the floats that are not numbers pointed out.
    fn show_inputs(&self, inputs: &Inputs) -> String {
        let inputs = &inputs.constants;
        let floats = inputs
            .iter()
            .zip(self.interface.constants())
            .enumerate()
            .filter(|(_, (_, kind))| **kind == Kind::Float);
        let floats = floats.map(|(word, (&bits, _))| (word, f32::from_bits(bits)));
        let odd: Vec<_> =
            floats.filter(|(_, x)| !x.is_finite()).map(|(word, x)| format!("word {word} is {x}")).collect();
        if odd.is_empty() {
            show_words(inputs)
        } else {
            format!("{} ({})", show_words(inputs), odd.join(", "))
        }
    }
}

impl Shader {
    fn record(&self, environment: &Arc<Environment>, invocation: Option<u32>) -> Recorder {
        let mut recorder = Recorder { invocation, ..Recorder::default() };
        self.source().watch(environment, &mut recorder);
        recorder
    }

    /// What a reader needs beside the verdict and the blame.
    pub fn details(&self, judgement: &Judgement) -> Vec<String> {
        let mut details = judgement.summary();
        details.extend(self.describe_unreached().filter(|_| !judgement.verdict.is_failure()));
        if let Some(difference) = &judgement.difference
            && let Some(scene) = self.scene(Some(difference))
        {
            details.extend(scene.describe(difference, ["expected:", "actual:"]));
            details.extend(self.path(difference).map(|path| {
                format!(
                    "path of the reference:
{}",
                    path.trim_end()
                )
            }));
        }
        details
    }

    /// The source lines that the invocation behind a difference runs, in order, each with its number. There is none
    /// where the source writes nothing.
    pub fn path(&self, difference: &Difference) -> Option<String> {
        let scene = self.scene(Some(difference))?;
        let writer = scene.site().surface.rows[difference.lane].writers().next()?;
        let mut spans = self.record(&scene.environment, Some(writer)).statements;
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
        Some(text)
    }

    /// The first reason that some lane cannot be compared.
    pub fn why_undefined(&self) -> Option<String> {
        let reason = |Run { environment, expected, .. }: &Run| {
            if expected.any(|fates| fates.unfinished & !fates.undefined) {
                Some(format!(
                    "the source does not end within {} loop trips and the time limit",
                    self.settings.fuel
                ))
            } else if let Some((span, reason)) = self.record(environment, None).undefined {
                Some(format!("line {}: {reason}", self.sources.line(span).0))
            } else if expected.has_raced {
                Some("one invocation writes a word that another reads or writes".into())
            } else {
                let cause = if expected.shows_order {
                    "the order of atomic operations"
                } else {
                    "how floats are rounded"
                };
                expected.any(|fates| fates.inexact).then(|| format!("a branch depends on {cause}"))
            }
        };
        self.runs.iter().find_map(reason)
    }
}

/// A lane as text. A component that is not set or not compared is `?`.
pub fn show_lane(lane: &Lane, kinds: [Kind; 4]) -> String {
    match lane {
        Lane::Value(words) => {
            [0, 1, 2, 3].map(|k| words[k].map_or("?".into(), |word| kinds[k].show(word))).join(" ")
        }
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
