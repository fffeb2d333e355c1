//! What a test for another runner checks: a few rows of each output and resource.

use anyhow::{Result, ensure};
use hlslsmith_check::{Difference, Scene, Site};
use hlslsmith_machine::{Kind, Lane, Place};

/// Maintainers read every line, and more would show the same fault.
const MOST_PROBES: usize = 4;

pub(super) struct Probes<'a> {
    pub(super) site: Site<'a>,
    /// Each row with its words, or `None` if it is discarded.
    pub(super) rows: Vec<(usize, Option<Vec<u32>>)>,
    /// All rows are like the first of `rows`.
    pub(super) is_uniform: bool,
}

impl<'a> Probes<'a> {
    /// For the surface that differs, and then for the others that hold anything.
    pub(super) fn all(scene: &'a Scene<'_>, difference: Option<&Difference>) -> Vec<Self> {
        let mut wrong = difference.map(|it| &it.lanes[..]);
        let sites = scene
            .sites()
            .enumerate()
            .filter(|(number, it)| *number == 0 || it.surface.place != Place::Threads);
        sites.map(|(_, site)| Self::new(site, wrong.take().unwrap_or_default())).collect()
    }

    /// Prefers the rows that were wrong, then those that the source writes, and rows that differ from each other.
    fn new(site: Site<'a>, wrong: &[usize]) -> Self {
        let (all, width) = (&site.surface.rows, site.surface.width);
        let value = |row: usize| match all.get(row).filter(|_| width > 0)?.lane() {
            // Neither runner takes a tolerance for each word.
            Lane::Value(_) if all[row].bounds != [0.0; 4] => None,
            Lane::Value(words) => words[..width].iter().copied().collect::<Option<_>>().map(Some),
            Lane::Discarded => Some(None),
            Lane::Undefined | Lane::Unfinished => None,
        };
        let written = (0..all.len()).filter(|&row| all[row].writers().next().is_some());
        let mut rows: Vec<(usize, Option<Vec<u32>>)> = Vec::new();
        for row in wrong.iter().copied().chain(written).chain(0..all.len()) {
            let is_new = |words: &Option<Vec<u32>>| rows.iter().all(|(_, other)| other != words);
            if let Some(words) = value(row).filter(|words| rows.len() < MOST_PROBES && is_new(words)) {
                rows.push((row, words));
            }
        }
        let is_uniform = rows.len() == 1 && (0..all.len()).all(|row| value(row).is_some());
        Self { site, rows, is_uniform }
    }

    pub(super) fn has_discards(&self) -> bool {
        self.rows.iter().any(|(_, words)| words.is_none())
    }
}

/// A test that left the wrong rows out would pass on the faulty compiler.
pub(super) fn require_exact(difference: Option<&Difference>) -> Result<()> {
    ensure!(
        difference.is_none_or(|it| it.misses.is_empty()),
        "the wrong values are floats that need a tolerance"
    );
    Ok(())
}

/// The one kind of all these words, or else their bits.
pub(super) fn common_kind(kinds: &[Kind]) -> Kind {
    kinds.first().copied().filter(|first| kinds.iter().all(|kind| kind == first)).unwrap_or(Kind::Uint)
}

pub(super) fn numbers(words: &[u32], kind: Kind, separator: &str) -> String {
    words.iter().map(|&word| kind.show(word)).collect::<Vec<_>>().join(separator)
}

pub fn joined(words: &[u32], separator: &str) -> String {
    numbers(words, Kind::Uint, separator)
}
