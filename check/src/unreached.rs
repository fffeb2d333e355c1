//! The lines of a shader that no input set ran.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use hlslsmith_hlsl::Span;
use hlslsmith_hlsl::typed::{ExprKind, Stmt, StmtKind};
use hlslsmith_machine::Landmark;
use serde::Serialize;

use crate::Shader;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Unreached {
    pub file: PathBuf,
    pub lines: Vec<usize>,
}

impl Shader {
    /// The statements of the entry point, and of the functions that it may call.
    fn live_statements(&self) -> Vec<&Stmt> {
        let (mut statements, mut pending) = (Vec::new(), vec![self.program.entry.function]);
        let mut known = HashSet::new();
        while let Some(function) = pending.pop() {
            let start = statements.len();
            self.program.functions[function.0]
                .body
                .iter()
                .for_each(|it| it.walk(&mut |it| statements.push(it)));
            for expression in statements[start..].iter().flat_map(|it| it.expressions()) {
                expression.walk(&mut |it| match it.kind {
                    ExprKind::Call(callee, _) if known.insert(callee) => pending.push(callee),
                    _ => {}
                });
            }
        }
        statements
    }

    /// Where a statement starts that no defined invocation ran. It is known only for a shader that a checker has read.
    pub fn unreached(&self) -> Vec<Unreached> {
        let trails: Vec<_> = self.runs.iter().filter_map(|run| run.expected.trail.as_ref()).collect();
        if trails.iter().all(|trail| trail.reached.is_empty()) {
            return Vec::new();
        }
        let is_missed = |it: &&Stmt| {
            let landmark = Landmark::Statement(it.span.start as usize);
            it.span != Span::default()
                && !matches!(it.kind, StmtKind::Declare(_, None))
                && !trails.iter().any(|trail| trail.reached.contains(&landmark))
        };
        let missed = self.live_statements().into_iter().filter(is_missed);
        let places: Vec<_> =
            missed.map(|it| self.sources.place(it.span)).collect::<BTreeSet<_>>().into_iter().collect();
        let file = |places: &[(&std::path::Path, usize)]| Unreached {
            file: places[0].0.into(),
            lines: places.iter().map(|(_, line)| *line).collect(),
        };
        places.chunk_by(|a, b| a.0 == b.0).map(file).collect()
    }

    /// Such as `never ran: lines 4-6, 9 of common.hlsli`.
    pub(crate) fn describe_unreached(&self) -> impl Iterator<Item = String> {
        self.unreached().into_iter().map(|Unreached { file, lines }| {
            let range = |run: &[usize]| match run {
                [first, .., last] => format!("{first}-{last}"),
                _ => run[0].to_string(),
            };
            let ranges: Vec<_> = lines.chunk_by(|a, b| a + 1 == *b).map(range).collect();
            let file =
                if file == self.sources.path() { String::new() } else { format!(" of {}", file.display()) };
            format!("never ran: line{} {}{file}", if lines.len() == 1 { "" } else { "s" }, ranges.join(", "))
        })
    }
}
