//! Makes the folders show the grouping: one for each bug, which holds its best example, with the others in `variants`.
//!
//! Only renames are needed, and an example carries its own hits. So whatever a kill leaves is put right by doing it again.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;

use super::{Entry, Id, Ledger, Promise, Shelf};
use crate::finding::group;
use crate::finding::store::{self, FINDINGS, VARIANTS};

impl Ledger {
    pub(super) fn regroup(&mut self) -> Result<()> {
        self.arrange()?;
        while let Some(id) = self.orphan() {
            self.promote(id)?;
        }
        self.reassign();
        Ok(())
    }

    fn arrange(&mut self) -> Result<()> {
        let own = self.entries.iter_mut().filter(|entry| entry.shelf != Shelf::Known);
        own.for_each(|entry| entry.finding.take_marks(&self.marks));
        let places: Vec<usize> =
            (0..self.entries.len()).filter(|&it| self.entries[it].shelf != Shelf::Queue).collect();
        let examples: Vec<_> =
            places.iter().map(|&it| (&self.entries[it].finding, &self.entries[it].cause)).collect();
        let (shelf, mut wanted) = (self.dir.join(FINDINGS), BTreeMap::new());
        for group in group::by_cause(&examples) {
            let group: Vec<usize> = group.into_iter().map(|member| places[member]).collect();
            let own: Vec<usize> =
                group.iter().copied().filter(|&it| self.entries[it].shelf == Shelf::Findings).collect();
            let (head, is_known) =
                (self.entries[*own.first().unwrap_or(&group[0])].id, own.len() < group.len());
            for &place in &group {
                let entry = &mut self.entries[place];
                (entry.head, entry.is_known) = (head, is_known);
                entry.promise = if entry.id == head && !is_known { Promise::Finding } else { Promise::Novel };
            }
            // A bug keeps the folder that it has, if it can.
            let is_taken = |name: &str| self.own().any(|entry| entry.finding.dir == shelf.join(name));
            let findings = own.iter().map(|&place| &self.entries[place].finding);
            let Some(first) = findings.min_by_key(|it| (it.found_at, !is_taken(&it.name), &it.name)) else {
                continue;
            };
            let dir = shelf.join(&first.name);
            wanted.extend(
                own[1..].iter().map(|&it| (it, dir.join(VARIANTS).join(&self.entries[it].finding.name))),
            );
            wanted.insert(own[0], dir);
        }
        self.move_folders(wanted)
    }

    fn move_folders(&mut self, wanted: BTreeMap<usize, PathBuf>) -> Result<()> {
        let dir = |place: usize| self.entries[place].finding.dir.clone();
        let misplaced: Vec<PathBuf> =
            wanted.iter().filter(|(place, new)| dir(**place) != **new).map(|it| dir(*it.0)).collect();
        // What lies within a folder that moves must come out of it first.
        let is_carried = |old: &PathBuf| misplaced.iter().any(|outer| old.starts_with(outer));
        let all = wanted.into_iter().map(|(place, new)| (place, dir(place), new));
        let mut moves: Vec<(usize, PathBuf, PathBuf)> = all.filter(|(_, old, _)| is_carried(old)).collect();
        moves.sort_by_key(|(_, old, _)| Reverse(old.components().count()));
        moves.iter().try_for_each(|(place, ..)| self.entries[*place].finding.loosen())?;
        moves.sort_by_key(|(.., new)| new.components().count());
        for (place, _, new) in &moves {
            // What a user has put in a bug's folder stays there when a better example takes it over.
            if let Some((former, ..)) = moves.iter().find(|(other, old, _)| other != place && old == new) {
                store::hand_over(&self.entries[*former].finding.dir, &self.entries[*place].finding.dir)?;
            }
            self.entries[*place].finding.move_to(new.clone())?;
        }
        Ok(())
    }

    /// Gives a variant a folder of its own, where it can be written again safely.
    pub(super) fn lift(&mut self, id: Id) -> Result<()> {
        let shelf = self.dir.join(FINDINGS);
        let Entry { finding, shelf: Shelf::Findings, .. } = self.entry(id) else { return Ok(()) };
        if finding.dir.parent() == Some(&shelf) {
            Ok(())
        } else {
            finding.move_to(store::free_dir(&shelf.join(&finding.name)))
        }
    }

    /// Takes an example off the list, with no other left in its folder.
    pub(super) fn take_out(&mut self, id: Id) -> Result<Entry> {
        let entry = self.entries.remove(self.place(id).expect("the example is in the ledger"));
        let within = self.own().filter(|other| other.finding.dir.starts_with(&entry.finding.dir));
        for inner in within.map(|other| other.id).collect::<Vec<_>>().into_iter().rev() {
            self.entry(inner).finding.loosen()?;
        }
        Ok(entry)
    }

    /// Gives each head the sum of its bug's hits.
    pub(super) fn recount(&mut self) {
        let mut sums: BTreeMap<Id, (u64, Vec<_>)> = BTreeMap::new();
        for Entry { id, head, finding, .. } in
            self.entries.iter().filter(|entry| entry.shelf == Shelf::Findings)
        {
            let hits = finding.own_hits.saturating_add(finding.waiting_hits);
            for holder in [Some(head), Some(id).filter(|_| id != head)].into_iter().flatten() {
                let (sum, variants) = sums.entry(*holder).or_default();
                *sum = sum.saturating_add(hits);
                variants.extend((holder != id).then_some(finding.traits));
            }
        }
        for Entry { id, finding, dirty, .. } in &mut self.entries {
            if let Some(sum) = sums.remove(id) {
                *dirty |= (finding.hits, &finding.variants) != (sum.0, &sum.1);
                (finding.hits, finding.variants) = sum;
            }
        }
    }
}
