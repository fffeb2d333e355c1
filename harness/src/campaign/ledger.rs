//! The findings of a folder: which failure is a known one, and which example of each bug is kept.

use std::path::{Path, PathBuf};

use anyhow::Result;
use hlslsmith_gen::Traits;
use hlslsmith_hlsl::count_tokens;

use crate::Finding;
use crate::finding::{Cause, differ, store};

/// This many failures that only look like a finding are always reduced, to see whether they are.
const ALWAYS_CONFIRMED: u32 = 3;
const MOST_VARIANTS: usize = 8;

pub(super) struct Ledger {
    folder: PathBuf,
    entries: Vec<Entry>,
}

struct Entry {
    finding: Finding,
    cause: Cause,
    /// The user handed it in, so it is not ours to write.
    known: bool,
    /// Its hits have changed since it was written.
    dirty: bool,
    confirmed: u32,
}

/// The bug that a failure was counted for.
pub(super) struct Hit {
    pub(super) dir: PathBuf,
    pub(super) needs: Traits,
    pub(super) known: bool,
}

impl Entry {
    fn new(finding: Finding, known: bool) -> Self {
        Self { cause: finding.cause(), finding, known, dirty: false, confirmed: 0 }
    }

    fn hit(&mut self, hits: u64) -> Hit {
        self.finding.hits += hits;
        self.dirty |= hits > 0;
        Hit { dir: self.finding.dir.clone(), needs: self.finding.traits, known: self.known }
    }

    /// Whether `other` looks different from every example so far, and more of those are kept.
    fn has_room_for(&self, other: &Finding) -> bool {
        let Finding { variants, traits, .. } = &self.finding;
        let looks_new = variants.iter().chain([traits]).all(|&shown| differ(shown, other.traits));
        other.reduced && looks_new && variants.len() < MOST_VARIANTS
    }

    /// Takes the better of the two examples. The other becomes a variant, or else is removed.
    fn absorb(&mut self, mut other: Finding, is_variant: bool) -> Result<Hit> {
        let rank =
            |finding: &Finding| (!finding.reduced, finding.judgement.verdict, count_tokens(&finding.shader));
        let kept = &mut self.finding;
        if rank(&other) < rank(kept) {
            kept.trade_examples(&mut other)?;
            self.cause = kept.cause();
        } else if is_variant {
            other.save()?;
        }
        if is_variant && other.reduced {
            kept.add_variant(&other)?;
        } else {
            kept.save_counts()?;
            other.remove()?;
        }
        Ok(self.hit(0))
    }
}

impl Ledger {
    pub(super) fn open(dir: &Path, known: &[Finding]) -> Result<Self> {
        store::recover(dir)?;
        let known = known.iter().map(|finding| Entry::new(finding.clone(), true));
        let own = Finding::read_all(dir)?.into_iter().map(|finding| Entry::new(finding, false));
        Ok(Self { folder: dir.join(store::FINDINGS), entries: known.chain(own).collect() })
    }

    /// Ours, the gravest first.
    pub(super) fn findings(&self) -> Vec<&Finding> {
        let mut own: Vec<_> =
            self.entries.iter().filter(|entry| !entry.known).map(|entry| &entry.finding).collect();
        own.sort_by_key(|finding| (finding.judgement.verdict, finding.found_at));
        own
    }

    pub(super) fn title(&self, hit: &Hit) -> Option<String> {
        self.entries.iter().find(|entry| entry.finding.dir == hit.dir).map(|entry| entry.finding.title())
    }

    /// Counts a failure for the bug that its message shows it to be.
    pub(super) fn recognise(&mut self, cause: &Cause) -> Option<Hit> {
        self.entries.iter_mut().find(|entry| entry.cause.is_like(cause)).map(|entry| entry.hit(1))
    }

    /// Counts a failure for the bug that it probably is. It stays to be reduced if there is `time`.
    pub(super) fn guess(&mut self, cause: &Cause, time: bool) -> Option<Hit> {
        let candidates = self.entries.iter_mut().filter(|entry| cause.may_be(&entry.cause));
        let likeliest = candidates.max_by_key(|entry| entry.finding.hits)?;
        (!time && likeliest.confirmed >= ALWAYS_CONFIRMED).then(|| likeliest.hit(1))
    }

    /// Counts a failure for any in the same stage, when nothing is reduced.
    pub(super) fn lump(&mut self, cause: &Cause) -> Option<Hit> {
        let alike = |entry: &&mut Entry| {
            entry.cause.looks_like(cause)
                && (!entry.known || !entry.finding.reduced || cause.may_be(&entry.cause))
        };
        self.entries.iter_mut().find(alike).map(|entry| entry.hit(1))
    }

    /// A folder that no finding has.
    pub(super) fn free_dir(&self, name: &str) -> PathBuf {
        let name: String = name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).collect();
        store::free_dir(&self.folder.join(name))
    }

    /// Writes a new finding.
    pub(super) fn add(&mut self, finding: Finding) -> Result<Hit> {
        finding.save()?;
        let mut entry = Entry::new(finding, false);
        let hit = entry.hit(0);
        self.entries.push(entry);
        Ok(hit)
    }

    /// Replaces a finding by its reduction. If that is like another, the two become one, with the smaller shader.
    pub(super) fn settle(&mut self, reduced: Finding) -> Result<Hit> {
        let mut hit = self.merge(reduced, false)?;
        // A new example can show that two earlier findings are one.
        while let Some(other) = self.twin_of(&hit.dir) {
            hit = self.merge(other, true)?;
        }
        Ok(hit)
    }

    /// Of our finding in `dir` and another like it, the one with fewer hits.
    fn twin_of(&self, dir: &Path) -> Option<Finding> {
        let own = self.findings();
        let finding = *own.iter().find(|finding| finding.dir == dir)?;
        let is_known =
            |own: &Finding| self.entries.iter().any(|entry| entry.known && entry.finding.is_like(own));
        let twin =
            own.into_iter().find(|other| other.dir != dir && other.reduced && other.is_like(finding))?;
        let lesser = if twin.hits <= finding.hits { twin } else { finding };
        (!is_known(lesser)).then(|| lesser.clone())
    }

    /// A finding that `was_reported` always lives on as a variant.
    fn merge(&mut self, mut reduced: Finding, was_reported: bool) -> Result<Hit> {
        let place = self.entries.iter().position(|entry| !entry.known && entry.finding.dir == reduced.dir);
        if let Some(place) = place {
            reduced.hits = self.entries.remove(place).finding.hits;
        }
        let Some(entry) = self.entries.iter_mut().find(|entry| entry.finding.is_like(&reduced)) else {
            return self.add(reduced);
        };
        entry.confirmed += 1;
        entry.finding.hits += reduced.hits;
        let is_variant = was_reported || entry.has_room_for(&reduced);
        if !entry.known {
            return entry.absorb(reduced, is_variant);
        }
        let hit = entry.hit(0);
        // The known finding's folder is not ours, so a variant of it stays where it is.
        if is_variant {
            entry.finding.variants.push(reduced.traits);
            self.add(reduced)?;
        } else {
            reduced.remove()?;
        }
        Ok(hit)
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        for entry in self.entries.iter_mut().filter(|entry| entry.dirty && !entry.known) {
            entry.finding.save_counts()?;
            entry.dirty = false;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Failure, Judgement, Settings, Target, Verdict};

    #[test]
    fn a_plainer_example_joins_two_findings_and_loses_neither() {
        let dir = tempfile::tempdir().unwrap();
        let mut ledger = Ledger::open(dir.path(), &[]).unwrap();
        let mut count_after = |value: &str| {
            let text =
                format!("int a; int4 main() : SV_Target {{ int i = 0; while (i < 3) i++; return {value}; }}");
            let judgement = Judgement::because(Verdict::Crash, "killed by signal 11").blaming("tpf");
            let failure = Failure { text, target: Target::builtin(None), judgement };
            let finding = Finding::new(failure, &Settings::default(), ledger.free_dir("bug")).unwrap();
            ledger.add(finding.clone()).unwrap();
            ledger.settle(Finding { reduced: true, ..finding }).unwrap();
            ledger.findings().len()
        };
        assert_eq!(["min(i, a)", "i >> a", "i"].map(&mut count_after), [1, 2, 1]);

        let [joined] = &Finding::read_all(dir.path()).unwrap()[..] else { panic!("not one finding on disk") };
        assert!(joined.shader.contains("return i;"));
        assert_eq!(joined.hits, 3);
        assert!(!Finding::read_all(&joined.dir.join("variants")).unwrap().is_empty());
    }
}
