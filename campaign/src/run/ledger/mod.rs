//! The findings of a folder: which failure is a known one, and which example of each bug is kept.
//!
//! Each failure is counted once, whenever a run is killed. A finding lists the cases that it has counted and that no
//! checkpoint has passed yet, and it names the folder whose hits it has taken over until that folder is gone.

mod queue;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use hlslsmith_gen::Traits;
use hlslsmith_hlsl::count_tokens;

use crate::Finding;
use crate::finding::{Cause, Sighting, differ, store};
pub(super) use queue::{Promise, Taken};

const MOST_VARIANTS: usize = 8;

pub(super) struct Ledger {
    dir: PathBuf,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy, PartialEq)]
enum Shelf {
    Findings,
    Queue,
    /// The user handed it in, so it is not ours to write.
    Known,
}

struct Entry {
    finding: Finding,
    cause: Cause,
    shelf: Shelf,
    /// Its counts have changed since it was written.
    dirty: bool,
    /// How many failures were reduced and then found to be this.
    confirmed: u32,
    promise: Promise,
    /// The time that its reduction has had in this run, if it waits for a turn.
    effort: Option<Duration>,
}

/// The bug that a failure was counted for.
pub(super) struct Hit {
    pub(super) dir: PathBuf,
    pub(super) needs: Traits,
    pub(super) known: bool,
}

impl Entry {
    fn new(finding: Finding, shelf: Shelf) -> Self {
        let effort = (!finding.reduced && shelf != Shelf::Known).then_some(Duration::ZERO);
        let promise = if shelf == Shelf::Queue { Promise::Novel } else { Promise::Finding };
        Self { cause: finding.cause(), finding, shelf, dirty: false, confirmed: 0, promise, effort }
    }

    fn hit(&self) -> Hit {
        Hit { dir: self.finding.dir.clone(), needs: self.finding.traits, known: self.shelf == Shelf::Known }
    }

    fn count(&mut self, sighting: Option<Sighting>) -> Hit {
        self.finding.hits += 1;
        self.finding.counted.extend(sighting);
        self.dirty = true;
        self.hit()
    }

    fn set_waiting_hits(&mut self, count: u64) {
        self.dirty |= count != self.finding.waiting_hits;
        (self.finding.hits, self.finding.waiting_hits) = (self.finding.own_hits() + count, count);
    }

    /// Whether `other` looks different from every example so far, and more of those are kept.
    fn has_room_for(&self, other: &Finding) -> bool {
        let Finding { variants, traits, .. } = &self.finding;
        let looks_new = variants.iter().chain([traits]).all(|&shown| differ(shown, other.traits));
        other.reduced && looks_new && variants.len() < MOST_VARIANTS
    }

    /// Takes the other's hits and the better of the two examples. The other becomes a variant, or else is removed.
    fn absorb(&mut self, mut other: Finding, is_variant: bool) -> Result<()> {
        let rank =
            |finding: &Finding| (!finding.reduced, finding.judgement.verdict, count_tokens(&finding.shader));
        let kept = &mut self.finding;
        kept.hits += other.own_hits();
        kept.counted.append(&mut other.counted);
        if self.shelf == Shelf::Known {
            return other.remove();
        }
        kept.absorbed = Some(other.place());
        if other.reduced && rank(&other) < rank(kept) {
            kept.trade_examples(&mut other)?;
            (self.cause, self.effort) = (kept.cause(), None);
        } else {
            kept.save_counts()?;
            is_variant.then(|| other.save()).transpose()?;
        }
        if is_variant && other.reduced { kept.add_variant(&other) } else { other.remove() }?;
        (kept.absorbed, self.dirty) = (None, true);
        Ok(())
    }
}

impl Ledger {
    pub(super) fn open(dir: &Path, known: &[Finding]) -> Result<Self> {
        store::recover(dir)?;
        let own = |folder, shelf| {
            Finding::read_all(&dir.join(folder))
                .map(|all| all.into_iter().map(move |one| Entry::new(one, shelf)))
        };
        let known = known.iter().map(|finding| Entry::new(finding.clone(), Shelf::Known));
        let entries =
            known.chain(own(store::FINDINGS, Shelf::Findings)?).chain(own(store::QUEUE, Shelf::Queue)?);
        let mut ledger = Self { dir: dir.into(), entries: entries.collect() };
        // A damaged shader is to be named now, and not when a report is next written from it.
        for Entry { finding, .. } in ledger.entries.iter().filter(|entry| entry.shelf != Shelf::Known) {
            finding.require_whole()?;
        }
        ledger.finish_absorbing()?;
        ledger.reassign()?;
        Ok(ledger)
    }

    /// After a kill, a folder may be left whose hits another has already taken.
    fn finish_absorbing(&mut self) -> Result<()> {
        let is_busy = |entry: &Entry| entry.shelf != Shelf::Known && entry.finding.absorbed.is_some();
        while let Some(place) = self.entries.iter().position(is_busy) {
            let mut entry = self.entries.remove(place);
            let (left, kept) = (entry.finding.absorbed.take(), &mut entry.finding);
            let is_left =
                |other: &mut Entry| other.shelf != Shelf::Known && Some(other.finding.place()) == left;
            for Entry { finding: other, .. } in self.entries.extract_if(.., is_left) {
                if other.reduced { kept.add_variant(&other) } else { other.remove() }?;
            }
            kept.save_counts()?;
            self.entries.push(entry);
        }
        Ok(())
    }

    /// Ours, the gravest first.
    pub(super) fn findings(&self) -> Vec<&Finding> {
        let own = self.entries.iter().filter(|entry| entry.shelf == Shelf::Findings);
        let mut own: Vec<_> = own.map(|entry| &entry.finding).collect();
        own.sort_by_key(|finding| (finding.judgement.verdict, finding.found_at));
        own
    }

    pub(super) fn title(&self, hit: &Hit) -> Option<String> {
        self.entries.iter().find(|entry| entry.finding.dir == hit.dir).map(|entry| entry.finding.title())
    }

    /// Counts a failure for the bug that its message shows it to be.
    pub(super) fn recognise(&mut self, cause: &Cause, sighting: Option<Sighting>) -> Option<Hit> {
        let is_it = |entry: &&mut Entry| entry.shelf != Shelf::Queue && entry.cause.is_like(cause);
        self.entries.iter_mut().find(is_it).map(|entry| entry.count(sighting))
    }

    /// Counts a failure, unless it is to be saved. When nothing is reduced, any in the same stage is the same.
    pub(super) fn count(&mut self, cause: &Cause, sighting: Sighting, reduces: bool) -> Option<Hit> {
        if let Some(place) = self.entries.iter().position(|entry| entry.finding.counted.contains(&sighting)) {
            let owner = self.owner(cause).filter(|_| self.entries[place].shelf == Shelf::Queue);
            return Some(self.entries[owner.map_or(place, |(owner, _)| owner)].hit());
        }
        let lumps = |entry: &Entry| match entry.shelf {
            Shelf::Known if entry.finding.reduced => cause.may_be(&entry.cause),
            shelf => shelf != Shelf::Queue && cause.looks_like(&entry.cause),
        };
        self.recognise(cause, Some(sighting)).or_else(|| {
            let place = if reduces { self.guess(cause) } else { self.entries.iter().position(lumps) };
            Some(self.entries[place?].count(Some(sighting)))
        })
    }

    /// A checkpoint has passed these cases, so they will not run again.
    pub(super) fn forget(&mut self, is_passed: impl Fn(&Sighting) -> bool) {
        for Entry { finding, dirty, shelf, .. } in &mut self.entries {
            let before = finding.counted.len();
            finding.counted.retain(|sighting| !is_passed(sighting));
            *dirty |= *shelf == Shelf::Findings && finding.counted.len() < before;
        }
    }

    /// Writes a failure into a folder of its own.
    fn add(&mut self, mut finding: Finding, shelf: Shelf, name: &str) -> Result<&mut Entry> {
        let name: String = name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).collect();
        let folder = if shelf == Shelf::Queue { store::QUEUE } else { store::FINDINGS };
        finding.dir = store::free_dir(&self.dir.join(folder).join(name));
        finding.save()?;
        Ok(self.push(Entry::new(finding, shelf)))
    }

    fn push(&mut self, entry: Entry) -> &mut Entry {
        self.entries.push(entry);
        self.entries.last_mut().expect("one was just added")
    }

    /// Writes an entry that is in no list as a finding, and takes it out of the queue if it was there.
    fn promote(&mut self, Entry { finding, shelf, effort, confirmed, .. }: Entry) -> Result<Hit> {
        if shelf == Shelf::Findings {
            finding.save()?;
            return Ok(self.push(Entry { effort, confirmed, ..Entry::new(finding, shelf) }).hit());
        }
        let name = finding.dir.file_name().unwrap_or_default().display().to_string();
        let entry =
            self.add(Finding { absorbed: Some(finding.place()), ..finding.clone() }, Shelf::Findings, &name)?;
        finding.remove()?;
        (entry.finding.absorbed, entry.dirty, entry.effort) = (None, true, effort);
        Ok(entry.hit())
    }

    /// Puts back a failure that was taken, with the time of its turns if it is to get another. If it is now like a
    /// finding, the two become one. Also says whether it has become a finding of its own.
    pub(super) fn settle(&mut self, taken: Finding, effort: Option<Duration>) -> Result<(Hit, bool)> {
        let is_it = |entry: &Entry| entry.shelf != Shelf::Known && entry.finding.dir == taken.dir;
        let Some(place) = self.entries.iter().position(is_it) else {
            // Another thread's reduction has shown it to be an earlier finding.
            return Ok((Entry::new(taken, Shelf::Findings).hit(), false));
        };
        let Entry { finding: before, shelf, promise, confirmed, .. } = self.entries.remove(place);
        // Meanwhile it may have gained hits, and even a reduced example.
        let mut finding = if before.reduced { before } else { taken.with_counts_of(before) };
        let effort = effort.filter(|_| !finding.reduced);
        if shelf == Shelf::Queue && !finding.reduced && !finding.flaky {
            finding.save()?;
            return Ok((self.push(Entry { effort, promise, ..Entry::new(finding, shelf) }).hit(), false));
        }
        (finding.hits, finding.waiting_hits) = (finding.own_hits(), 0);
        let count = self.findings().len();
        let mut hit = self.merge(Entry { effort, confirmed, ..Entry::new(finding, shelf) }, false)?;
        let is_new = self.findings().len() > count && !hit.known;
        // A new example can show that two earlier findings are one.
        while let Some(place) = self.twin_of(&hit.dir) {
            let twin = self.entries.remove(place);
            hit = self.merge(twin, true)?;
        }
        self.reassign()?;
        self.write_off(queue::MOST_ALIKE)?;
        Ok((hit, is_new))
    }

    /// Of our finding in `dir` and another like it, the place of the one with fewer hits.
    fn twin_of(&self, dir: &Path) -> Option<usize> {
        let on = |shelf| self.entries.iter().enumerate().filter(move |(_, entry)| entry.shelf == shelf);
        let own = on(Shelf::Findings).find(|(_, entry)| entry.finding.dir == dir && entry.finding.reduced)?;
        let twin = on(Shelf::Findings).find(|&(place, other)| {
            place != own.0 && other.finding.reduced && other.cause.is_like(&own.1.cause)
        })?;
        let (place, lesser) = if twin.1.finding.hits <= own.1.finding.hits { twin } else { own };
        on(Shelf::Known).all(|(_, known)| !known.cause.is_like(&lesser.cause)).then_some(place)
    }

    /// A finding that `was_reported` always lives on as a variant.
    fn merge(&mut self, other: Entry, was_reported: bool) -> Result<Hit> {
        let is_like =
            |entry: &&mut Entry| entry.shelf != Shelf::Queue && entry.finding.is_like(&other.finding);
        let Some(entry) = self.entries.iter_mut().find(is_like) else { return self.promote(other) };
        entry.confirmed += 1;
        let is_variant = was_reported || entry.has_room_for(&other.finding);
        if entry.shelf != Shelf::Known || !is_variant {
            entry.absorb(other.finding, is_variant)?;
            return Ok(entry.hit());
        }
        // The known finding's folder is not ours, so a variant of it stays among our findings.
        entry.finding.variants.push(other.finding.traits);
        let hit = entry.hit();
        self.promote(other).map(|_| hit)
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        for entry in self.entries.iter_mut().filter(|entry| entry.dirty && entry.shelf != Shelf::Known) {
            entry.finding.save_counts()?;
            entry.dirty = false;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use hlslsmith_check::{Blame, Failure, Judgement, Settings, Shader, Target, Verdict};

    use super::*;

    fn failure(value: &str) -> Finding {
        let text =
            format!("int a; int4 main() : SV_Target {{ int i = 0; while (i < 3) i++; return {value}; }}");
        let judgement = Judgement::new(Verdict::Crash).blaming(Blame::Stage("tpf".into()));
        let target = Target::builtin(None);
        let shader = Shader::from_text(&text, &target).unwrap();
        Finding::new(Failure::new(&shader, &target, judgement), &Settings::default()).unwrap()
    }

    fn reduce_next(ledger: &mut Ledger) -> String {
        let finding = ledger.take(Promise::Known).unwrap().finding;
        ledger.settle(Finding { reduced: true, ..finding.clone() }, None).unwrap();
        finding.shader
    }

    fn hits(ledger: &Ledger) -> u64 {
        ledger.findings().iter().map(|finding| finding.hits).sum()
    }

    #[test]
    fn a_plainer_example_joins_two_findings_and_loses_neither() {
        let dir = tempfile::tempdir().unwrap();
        let mut ledger = Ledger::open(dir.path(), &[]).unwrap();
        let mut count_after = |value: &str| {
            ledger.keep(failure(value), "bug").unwrap();
            reduce_next(&mut ledger);
            ledger.findings().len()
        };
        assert_eq!(["min(i, a)", "i >> a", "i"].map(&mut count_after), [1, 2, 1]);

        let [joined] = &Finding::read_all(dir.path()).unwrap()[..] else { panic!("not one finding on disk") };
        assert!(joined.shader.contains("return i;"));
        assert_eq!(joined.hits, 3);
        assert!(!Finding::read_all(&joined.dir.join("variants")).unwrap().is_empty());
    }

    #[test]
    fn a_failure_that_cannot_be_the_known_bug_goes_first_and_takes_its_hit_along() {
        let dir = tempfile::tempdir().unwrap();
        let mut ledger = Ledger::open(dir.path(), &[]).unwrap();
        for value in ["min(i, a)", "min(a, i)", "i >> (a + a + a + a)"] {
            ledger.keep(failure(value), "bug").unwrap();
        }
        assert_eq!((ledger.findings().len(), ledger.waiting(), hits(&ledger)), (1, 2, 3));
        reduce_next(&mut ledger);
        // The queue is on disk.
        let mut ledger = Ledger::open(dir.path(), &[]).unwrap();
        assert!(reduce_next(&mut ledger).contains(">>"));
        assert_eq!((ledger.findings().len(), ledger.waiting(), hits(&ledger)), (2, 1, 3));
    }

    #[test]
    fn a_kill_in_the_middle_of_a_merge_counts_nothing_twice() {
        let dir = tempfile::tempdir().unwrap();
        let mut ledger = Ledger::open(dir.path(), &[]).unwrap();
        ledger.keep(failure("i"), "first").unwrap();
        ledger.keep(failure("i"), "second").unwrap();
        let [first, second] = [0, 1].map(|place| ledger.entries[place].finding.clone());
        Finding { hits: 2, waiting_hits: 0, absorbed: Some(second.place()), ..first }.save_counts().unwrap();

        let ledger = Ledger::open(dir.path(), &[]).unwrap();
        assert_eq!((ledger.waiting(), hits(&ledger), second.dir.exists()), (0, 2, false));
    }
}
