//! The examples in a campaign's folder, and how many failures each stands for.
//!
//! Each failure is counted once, whenever a run is killed. An example lists the cases that it has counted and that no
//! checkpoint has passed yet, and it names the folder whose hits it has taken over until that folder is gone.

mod arrange;
mod queue;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use hlslsmith_gen::Traits;

use crate::finding::marks::{self, MARKS};
use crate::finding::{Cause, Mark, Sighting, group, store};
use crate::{Bug, Finding};
pub(super) use queue::{Promise, Taken};

/// Further examples of a bug in a campaign are only counted.
const MOST_EXAMPLES: usize = 24;

/// Stands for an example for the length of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Id(usize);

pub(super) struct Ledger {
    dir: PathBuf,
    entries: Vec<Entry>,
    marks: Vec<marks::Line>,
    next: usize,
    /// The constructs that saved failures had, each with its stage.
    saved: HashSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Shelf {
    Findings,
    Queue,
    /// The user handed it in, so it is not ours to write.
    Known,
}

struct Entry {
    id: Id,
    finding: Finding,
    cause: Cause,
    shelf: Shelf,
    /// The best example of its bug, of ours if we have one.
    head: Id,
    /// Its bug has an example that the user handed in.
    is_known: bool,
    /// Its counts have changed since it was written.
    dirty: bool,
    /// How many failures were reduced and then found to be this.
    confirmed: u32,
    promise: Promise,
    /// It was [unusual](Ledger::is_unusual) when it was saved.
    is_unusual: bool,
    /// The time that its reduction has had in this run, if it waits for a turn.
    effort: Option<Duration>,
    /// How many examples were reduced when it was last given their cures.
    treated_at: usize,
    /// A thread is making experiments on it, or none can be made in this run.
    is_out: bool,
}

/// The bug that a failure was counted for.
#[derive(Clone)]
pub(super) struct Hit {
    pub(super) id: Id,
    pub(super) dir: PathBuf,
    pub(super) needs: Traits,
    pub(super) known: bool,
    /// The failure only looks like it, and so says nothing of what triggers it.
    pub(super) is_guess: bool,
    /// The rewrite that steers around it.
    pub(super) cure: Option<String>,
}

impl Entry {
    fn is_own_head(&self) -> bool {
        self.shelf == Shelf::Findings && self.head == self.id
    }

    /// Takes the other's hits, and removes it.
    fn absorb(&mut self, Entry { finding: mut other, shelf, confirmed, .. }: Entry) -> Result<()> {
        let kept = &mut self.finding;
        kept.own_hits = kept.own_hits.saturating_add(other.own_hits);
        kept.counted.append(&mut other.counted);
        kept.files.append(&mut other.files);
        self.confirmed += confirmed;
        if self.shelf == Shelf::Known {
            return other.remove();
        }
        if shelf == Shelf::Findings {
            // The folder of a bug keeps the name under which it was first announced.
            if (other.found_at, &other.name) < (kept.found_at, &kept.name) {
                std::mem::swap(&mut kept.name, &mut other.name);
                kept.found_at = other.found_at;
            }
            kept.aliases.extend(other.aliases.iter().chain([&other.name]).cloned());
            if other.dir.exists() && kept.dir.exists() {
                store::hand_over(&other.dir, &kept.dir)?;
            }
        }
        kept.absorbed = Some(other.place());
        kept.save_counts()?;
        other.remove()?;
        kept.absorbed = None;
        kept.save_counts()
    }
}

impl Ledger {
    pub(super) fn open(dir: &Path, known: &[Finding]) -> Result<Self> {
        store::recover(dir)?;
        let mut ledger = Self {
            dir: dir.into(),
            entries: Vec::new(),
            marks: marks::read(dir)?,
            next: 0,
            saved: HashSet::new(),
        };
        known.iter().for_each(|finding| _ = ledger.push(finding.clone(), Shelf::Known));
        for (folder, shelf) in [(store::FINDINGS, Shelf::Findings), (store::QUEUE, Shelf::Queue)] {
            for mut finding in Finding::read_examples(&dir.join(folder))? {
                // A damaged shader is to be named now, and not when a report is next written from it.
                finding.require_whole()?;
                (finding.name, finding.home) = (ledger.free_name(&finding.name), dir.into());
                let is_renamed = Finding::read(&finding.dir)?.name != finding.name;
                ledger.push(finding, shelf).dirty = is_renamed;
            }
        }
        // Names must be on disk before any folder moves. Variants go first, since an old head's hits include theirs.
        ledger
            .entries
            .iter()
            .rev()
            .filter(|entry| entry.dirty)
            .try_for_each(|entry| entry.finding.save_counts())?;
        ledger.finish_absorbing()?;
        ledger.regroup()?;
        Ok(ledger)
    }

    /// After a kill, a folder may be left whose hits another has already taken.
    fn finish_absorbing(&mut self) -> Result<()> {
        let is_busy = |entry: &Entry| entry.shelf != Shelf::Known && entry.finding.absorbed.is_some();
        while let Some(place) = self.entries.iter().position(is_busy) {
            let (id, left) = (self.entries[place].id, self.entries[place].finding.absorbed.take());
            let is_left = |other: &&Entry| {
                other.shelf != Shelf::Known && other.id != id && Some(other.finding.place()) == left
            };
            if let Some(other) = self.entries.iter().find(is_left) {
                self.take_out(other.id)?.finding.remove()?;
            }
            self.entry(id).finding.save_counts()?;
        }
        Ok(())
    }

    /// What a user should hear about marks that name nothing here.
    pub(super) fn stray_marks(&self) -> Vec<String> {
        let is_here = |name: &&String| self.own().any(|entry| entry.finding.is_named(name));
        let stray = |line: &marks::Line| {
            let other = if let Mark::SameAs(name) = &line.mark { Some(name) } else { None };
            let name = [&line.name].into_iter().chain(other).find(|name| !is_here(name))?;
            Some(format!(
                "warning: {}:{}: no finding is named `{name}`",
                self.dir.join(MARKS).display(),
                line.number
            ))
        };
        self.marks.iter().filter_map(stray).collect()
    }

    /// Takes in what the user has marked since the folder was opened.
    pub(super) fn read_marks(&mut self) -> Result<()> {
        self.marks = marks::read(&self.dir)?;
        self.regroup()
    }

    fn own(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.shelf != Shelf::Known)
    }

    fn place(&self, id: Id) -> Option<usize> {
        self.entries.binary_search_by_key(&id, |entry| entry.id).ok()
    }

    fn entry(&mut self, id: Id) -> &mut Entry {
        let place = self.place(id).expect("the example is in the ledger");
        &mut self.entries[place]
    }

    /// The examples of the same bug, which may wait in no queue.
    fn family(&self, head: Id) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| entry.head == head)
    }

    /// The best example of each bug of ours that is not a known one.
    pub(super) fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.entries.iter().filter(|entry| entry.is_own_head() && !entry.is_known).map(|entry| &entry.finding)
    }

    pub(super) fn examples(&self) -> impl Iterator<Item = &Finding> {
        self.own().map(|entry| &entry.finding)
    }

    /// Our examples of the bugs that the user handed in, or else of the others.
    pub(super) fn bugs(&self, are_known: bool) -> Vec<Bug> {
        let bug = |head: &Entry| {
            let mut family: Vec<&Entry> =
                self.family(head.id).filter(|entry| entry.shelf == Shelf::Findings).collect();
            family.sort_by_key(|entry| (entry.id != head.id, group::rank(&entry.finding, &entry.cause)));
            Bug::new(family.into_iter().map(|entry| entry.finding.clone()).collect())
        };
        Bug::sorted(
            self.entries.iter().filter(|it| it.is_own_head() && it.is_known == are_known).map(bug).collect(),
        )
    }

    fn hit(&self, place: usize) -> Hit {
        let Entry { head, finding, is_known, .. } = &self.entries[place];
        let dir = self.entries[self.place(*head).unwrap_or(place)].finding.dir.clone();
        Hit {
            id: *head,
            dir,
            needs: finding.traits,
            known: *is_known,
            is_guess: false,
            cure: self.cure_of(place),
        }
    }

    /// The best example of that bug.
    pub(super) fn finding(&self, hit: &Hit) -> Option<&Finding> {
        Some(&self.entries[self.place(self.entries[self.place(hit.id)?].head)?].finding)
    }

    fn add_hit(&mut self, place: usize, sighting: Option<Sighting>) -> Hit {
        let entry = &mut self.entries[place];
        (entry.finding.own_hits, entry.dirty) = (entry.finding.own_hits.saturating_add(1), true);
        entry.finding.counted.extend(sighting);
        self.hit(place)
    }

    /// Counts a failure for the bug that its message shows it to be.
    pub(super) fn recognise(&mut self, cause: &Cause, sighting: Option<Sighting>) -> Option<Hit> {
        let says =
            |(_, entry): &(usize, &Entry)| entry.shelf != Shelf::Queue && cause.says_it_is(&entry.cause);
        let places = self.entries.iter().enumerate().filter(says);
        let (place, _) = places.min_by_key(|(_, entry)| !cause.is_cured_like(&entry.cause))?;
        Some(self.add_hit(place, sighting))
    }

    /// Counts a failure, unless it is to be saved. When nothing is reduced, any in the same stage is the same.
    pub(super) fn count(&mut self, cause: &Cause, sighting: Sighting, reduces: bool) -> Option<Hit> {
        if let Some(place) = self.entries.iter().position(|entry| entry.finding.counted.contains(&sighting)) {
            let owner = self.owner(cause).filter(|_| self.entries[place].shelf == Shelf::Queue);
            return Some(self.hit(owner.map_or(place, |(owner, _)| owner)));
        }
        let lumps = |entry: &Entry| match entry.shelf {
            Shelf::Known if entry.finding.reduced => cause.may_be(&entry.cause),
            shelf => shelf != Shelf::Queue && cause.looks_like(&entry.cause),
        };
        self.recognise(cause, Some(sighting)).or_else(|| {
            let place = if reduces { self.guess(cause) } else { self.entries.iter().position(lumps) };
            Some(self.add_hit(place?, Some(sighting)))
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

    /// `wanted`, or else that with a number after it.
    fn free_name(&self, wanted: &str) -> String {
        // A stored name becomes that of a folder.
        let wanted = wanted.replace(['/', '\\', '\0'], "-");
        let wanted = if wanted.trim_matches('.').is_empty() { "finding" } else { &wanted };
        let mut names = [wanted.into()].into_iter().chain((2..).map(|number| format!("{wanted}-{number}")));
        names
            .find(|name| self.own().all(|entry| !entry.finding.is_named(name)))
            .expect("the numbers do not end")
    }

    /// Gives a new example its name and its folder, which is not written yet.
    fn house(&self, finding: &mut Finding, shelf: Shelf, name: &str) {
        let name: String = name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).collect();
        let folder = if shelf == Shelf::Queue { store::QUEUE } else { store::FINDINGS };
        (finding.name, finding.home) = (self.free_name(&name), self.dir.clone());
        finding.dir = store::free_dir(&self.dir.join(folder).join(&finding.name));
    }

    fn push(&mut self, finding: Finding, shelf: Shelf) -> &mut Entry {
        self.next += 1;
        let cause = finding.cause();
        let is_unusual = self.is_unusual(&cause);
        self.saved.extend(cause.constructs_in_stage());
        self.entries.push(Entry {
            id: Id(self.next),
            head: Id(self.next),
            cause,
            is_unusual,
            effort: (!finding.reduced && shelf != Shelf::Known).then_some(Duration::ZERO),
            promise: if shelf == Shelf::Queue { Promise::Novel } else { Promise::Finding },
            is_known: shelf == Shelf::Known,
            finding,
            shelf,
            dirty: false,
            confirmed: 0,
            treated_at: 0,
            is_out: false,
        });
        self.entries.last_mut().expect("one was just added")
    }

    /// Copies an example that is stored elsewhere, with all its files. Gives its name here.
    pub(super) fn adopt(&mut self, mut finding: Finding) -> Result<String> {
        let from = std::mem::take(&mut finding.dir);
        finding.aliases.retain(|alias| self.free_name(alias) == *alias);
        (finding.name, finding.home) = (self.free_name(&finding.name), self.dir.clone());
        finding.dir = store::free_dir(&self.dir.join(store::FINDINGS).join(&finding.name));
        finding.save_copy(&from)?;
        Ok(self.push(finding, Shelf::Findings).finding.name.clone())
    }

    /// Takes a failure out of the queue.
    fn promote(&mut self, id: Id) -> Result<()> {
        let shelf = self.dir.join(store::FINDINGS);
        let entry = self.entry(id);
        let queued = entry.finding.clone();
        let finding = &mut entry.finding;
        (finding.dir, finding.absorbed) = (store::free_dir(&shelf.join(&finding.name)), Some(queued.place()));
        finding.save()?;
        queued.remove()?;
        (finding.absorbed, entry.shelf, entry.promise) = (None, Shelf::Findings, Promise::Finding);
        finding.save_counts()
    }

    /// Puts back an example that was taken, with the time of its turns if it is to get another. Also says whether it
    /// has become the first reduced example of a bug.
    pub(super) fn settle(
        &mut self,
        id: Id,
        taken: Finding,
        effort: Option<Duration>,
    ) -> Result<Option<(Hit, bool)>> {
        // Another thread's reduction may have shown it to be an earlier finding.
        let Some(place) = self.place(id) else { return Ok(None) };
        self.lift(id)?;
        let entry = &mut self.entries[place];
        let is_fresh = taken.reduced && !entry.finding.reduced || taken.flaky && !entry.finding.flaky;
        // Meanwhile it may have gained hits and files.
        entry.finding = taken.with_counts_of(entry.finding.clone());
        (entry.cause, entry.effort) = (entry.finding.cause(), effort.filter(|_| !entry.finding.reduced));
        entry.is_out = false;
        if entry.shelf == Shelf::Queue && is_fresh {
            self.promote(id)?;
        } else {
            entry.finding.save()?;
        }
        let kept = self.file(id)?;
        let entry = self.entry(kept);
        entry.confirmed += u32::from(is_fresh);
        let (head, is_known) = (entry.head, entry.is_known);
        let is_only =
            self.family(head).filter(|entry| entry.finding.reduced || entry.finding.flaky).count() == 1;
        let is_new = is_fresh && is_only && !is_known && self.entry(kept).confirmed == 1;
        // If it still waits, it may itself be written off.
        self.write_off(queue::MOST_ALIKE)?;
        Ok(self.place(kept).map(|place| (self.hit(place), is_new)))
    }

    /// Puts back an example that was taken and has not changed.
    pub(super) fn put_back(&mut self, Taken { id, effort, .. }: Taken) {
        self.place(id).into_iter().for_each(|place| self.entries[place].effort = Some(effort));
    }

    /// Groups an example with the others. Gives the one that stands for it now.
    fn file(&mut self, id: Id) -> Result<Id> {
        let own = &self.entries[self.place(id).expect("the example is in the ledger")];
        let is_same = |other: &&Entry| {
            let is_free = other.shelf != Shelf::Queue && !other.is_out && other.finding.clues.is_some();
            other.id != id
                && is_free
                && other.cause.is_same(&own.cause)
                && other.finding.builds == own.finding.builds
        };
        let rank =
            |entry: &Entry| (entry.shelf != Shelf::Known, entry.cause.rank(), entry.finding.shader.clone());
        let mut kept = id;
        if let Some(twin) = self.entries.iter().find(is_same) {
            let lesser;
            (kept, lesser) = if rank(own) < rank(twin) { (id, twin.id) } else { (twin.id, id) };
            self.merge(kept, lesser)?;
        }
        self.regroup()?;
        let &mut Entry { head, shelf, ref finding, .. } = self.entry(kept);
        // What `triage` was given is all kept, so that its order changes nothing.
        let is_spare = kept != head && shelf == Shelf::Findings && finding.files.is_empty();
        if is_spare && self.family(head).count() > MOST_EXAMPLES {
            self.merge(head, std::mem::replace(&mut kept, head))?;
            self.regroup()?;
        }
        Ok(kept)
    }

    fn merge(&mut self, kept: Id, lesser: Id) -> Result<()> {
        let lesser = self.take_out(lesser)?;
        self.entry(kept).absorb(lesser)
    }

    /// An example that lacks its evidence, or the best of a bug that has had no second opinion.
    pub(super) fn take_for_inquiry(&mut self, reduces: bool) -> Option<(Id, Finding)> {
        let lacks_clues = |entry: &Entry| entry.finding.reduced && entry.finding.clues.is_none();
        let is_due = |entry: &&mut Entry| {
            let Finding { reduced, flaky, consulted, .. } = entry.finding;
            let lacks_opinions =
                entry.is_own_head() && !entry.is_known && !consulted && (reduced || flaky || !reduces);
            entry.shelf == Shelf::Findings && !entry.is_out && (lacks_clues(entry) || lacks_opinions)
        };
        let entry = self.entries.iter_mut().filter(is_due).min_by_key(|entry| !lacks_clues(entry))?;
        (entry.is_out, entry.effort) = (true, None);
        Some((entry.id, entry.finding.clone()))
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        self.recount();
        for entry in self.entries.iter_mut().filter(|entry| entry.dirty && entry.shelf != Shelf::Known) {
            entry.finding.save_counts()?;
            entry.dirty = false;
        }
        Ok(())
    }
}
