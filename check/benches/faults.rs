//! How many medium cases the interpreter needs to find each planted fault.
//!
//! `cargo bench --bench faults [-- NAME...]`. Cases vary dialect, passes and SPIR-V shape as a campaign does. A
//! fault is hunted several times over, each hunt starting where the last one ended.

#[path = "../tests/check/expectation.rs"]
mod expectation;

use std::process::ExitCode;

use expectation::Expectation;
use hlslsmith_compiler::{Error, Fault, optimize};
use hlslsmith_gen::Size;
use hlslsmith_ir::Module;

const HUNTS: usize = 5;
/// A hunt that takes more cases than this has failed.
const MOST_CASES: u64 = 5000;
const MOST_FOR_MEDIAN_FAULT: u64 = 50;

struct Hunt {
    fault: Fault,
    /// The cases that each finished hunt took.
    lengths: Vec<u64>,
    current: u64,
    /// Detections that were blamed on another stage, or were errors of the compiler.
    misplaced: usize,
}

impl Hunt {
    fn is_open(&self) -> bool {
        self.lengths.len() < HUNTS && self.current < MOST_CASES
    }

    fn try_case(&mut self, shader: &mut Expectation, correct: &Module) {
        shader.options.faults = vec![self.fault];
        self.current += 1;
        // Most cases give a fault nothing to change, and need not be run.
        if !matches!(self.fault.stage(), "tpf" | "spirv") && optimized(shader).as_ref() == Some(correct) {
            return;
        }
        match shader.blame() {
            Ok(None) | Err(Error::Rejected(_)) => {}
            blame => {
                self.misplaced += usize::from(blame.ok() != Some(Some(self.fault.stage())));
                self.lengths.push(std::mem::take(&mut self.current));
            }
        }
    }

    /// A failed hunt, and those that it kept from starting, count as longer than any other.
    fn median(&self) -> u64 {
        let mut lengths = self.lengths.clone();
        lengths.sort_unstable();
        lengths.get(HUNTS / 2).copied().unwrap_or(u64::MAX)
    }
}

fn optimized(shader: &Expectation) -> Option<Module> {
    optimize(&shader.program, &shader.options, &mut |_, _| ()).ok()
}

fn shown(cases: u64) -> String {
    if cases > MOST_CASES { format!(">{MOST_CASES}") } else { cases.to_string() }
}

fn main() -> ExitCode {
    let names = std::env::args().skip(1).filter(|argument| !argument.starts_with('-'));
    let faults = match names.map(|name| name.parse()).collect::<Result<Vec<Fault>, String>>() {
        Ok(named) if named.is_empty() => {
            Fault::ALL.iter().copied().filter(|fault| !fault.is_rare()).collect()
        }
        Ok(named) => named,
        Err(message) => {
            eprintln!("{message}");
            return ExitCode::from(2);
        }
    };
    let start = |fault| Hunt { fault, lengths: Vec::new(), current: 0, misplaced: 0 };
    let mut hunts: Vec<Hunt> = faults.into_iter().map(start).collect();
    println!(
        "{:<32} {:<17} {:>6} {:>6} {:>6} {:>10}",
        "fault", "stage", "first", "median", "most", "misplaced"
    );
    let mut index = 0;
    while hunts.iter().any(Hunt::is_open) {
        let mut shader = Expectation::generated(Size::Medium, index);
        let correct = optimized(&shader).expect("generated shaders compile");
        for hunt in hunts.iter_mut().filter(|hunt| hunt.is_open()) {
            hunt.try_case(&mut shader, &correct);
            if !hunt.is_open() {
                print_row(hunt);
            }
        }
        index += 1;
    }
    hunts.sort_by_key(Hunt::median);
    let median = hunts[hunts.len() / 2].median();
    let missed = hunts.iter().filter(|hunt| hunt.lengths.len() < HUNTS).count();
    println!("{} faults; the median one takes {} cases; {missed} escaped a hunt", hunts.len(), shown(median));
    if missed == 0 && median <= MOST_FOR_MEDIAN_FAULT { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn print_row(hunt: &Hunt) {
    let most = hunt.lengths.iter().copied().max().filter(|_| hunt.lengths.len() == HUNTS);
    let [first, median, most] = [hunt.lengths.first().copied(), Some(hunt.median()), most]
        .map(|cases| shown(cases.unwrap_or(u64::MAX)));
    println!(
        "{:<32} {:<17} {first:>6} {median:>6} {most:>6} {:>10}",
        hunt.fault,
        hunt.fault.stage(),
        hunt.misplaced
    );
}
