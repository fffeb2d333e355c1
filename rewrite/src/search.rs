//! Searches for the smallest change that passes a test.
//!
//! A rewrite is first made everywhere, since one compilation then answers for all its places, and the places that are
//! not needed are dropped afterwards. If no rewrite is enough, single places follow, then all the plain rewrites
//! together, and then pairs.

use std::ops::ControlFlow::{self, Break, Continue};

use hlslsmith_hlsl::count_tokens;
use rustc_hash::FxHashMap;

use crate::{Draft, Rewrite, Site};

/// Once there is a cure, so many others are shrunk to see whether they are smaller.
const RIVALS: usize = 6;

/// A rewrite with more places than this is not tried at each alone.
const MOST_SINGLES: usize = 24;

/// Says whether a draft is cured, or ends the search.
pub type Test<'a> = &'a mut dyn FnMut(&Draft) -> ControlFlow<(), bool>;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step {
    pub rewrite: Rewrite,
    /// In the text as the steps before left it.
    pub sites: Vec<Site>,
}

#[derive(Clone)]
#[non_exhaustive]
pub struct Cure {
    pub draft: Draft,
    pub steps: Vec<Step>,
}

impl Cure {
    fn then(&self, rewrite: Rewrite, sites: &[Site]) -> Option<Self> {
        let (draft, sites) = self.draft.wherever_possible(rewrite, sites)?;
        Some(Self { draft, steps: self.steps.iter().cloned().chain([Step { rewrite, sites }]).collect() })
    }

    fn then_everywhere(&self, rewrites: &[Rewrite]) -> Self {
        rewrites
            .iter()
            .fold(self.clone(), |so_far, &it| so_far.then(it, &so_far.draft.sites(it)).unwrap_or(so_far))
    }
}

struct Search<'a> {
    start: Cure,
    test: Test<'a>,
    tried: FxHashMap<String, bool>,
    best: Option<(usize, Cure)>,
}

/// The smallest cure that was seen before the search, or the test, ended. `draft` itself is taken to fail.
pub fn smallest_cure(draft: &Draft, test: Test<'_>) -> Option<Cure> {
    let (start, tried) =
        (Cure { draft: draft.clone(), steps: Vec::new() }, [(draft.text().to_owned(), false)]);
    let mut search = Search { start, test, tried: tried.into_iter().collect(), best: None };
    let _ = search.run();
    search.best.map(|(_, cure)| cure)
}

/// The lines that only one of the texts has weigh most, and then the growth.
fn distance(old: &str, new: &str) -> usize {
    let mut counts = FxHashMap::<&str, isize>::default();
    old.lines().for_each(|line| *counts.entry(line).or_default() += 1);
    new.lines().for_each(|line| *counts.entry(line).or_default() -= 1);
    8 * counts.values().map(|it| it.unsigned_abs()).sum::<usize>()
        + count_tokens(old).abs_diff(count_tokens(new))
}

impl Search<'_> {
    fn passes(&mut self, cure: &Cure) -> ControlFlow<(), bool> {
        if let Some(&known) = self.tried.get(cure.draft.text()) {
            return Continue(known);
        }
        let passes = (self.test)(&cure.draft)?;
        self.tried.insert(cure.draft.text().into(), passes);

        let size = distance(self.start.draft.text(), cure.draft.text());
        if passes && self.best.as_ref().is_none_or(|(least, _)| size < *least) {
            self.best = Some((size, cure.clone()));
        }
        Continue(passes)
    }

    fn end_if_cured(&self) -> ControlFlow<()> {
        if self.best.is_some() { Break(()) } else { Continue(()) }
    }

    fn run(&mut self) -> ControlFlow<()> {
        let (start, all) = (self.start.clone(), Rewrite::all().collect::<Vec<_>>());
        let (mut firsts, mut cures) = (Vec::new(), 0);
        for (&rewrite, sites) in all.iter().zip(start.draft.sites_of(&all)) {
            // Noise comes last, since a cure by it may not survive the next edit of the shader.
            if cures > RIVALS || cures > 0 && rewrite.is_noise() {
                break;
            }
            let Some(first) = start.then(rewrite, &sites) else { continue };
            if self.passes(&first)? {
                self.shrink(&[rewrite])?;
                cures += 1;
            }

            firsts.push(first);
        }
        self.end_if_cured()?;

        // Elsewhere the rewrite may run into another bug.
        for Step { rewrite, sites } in
            firsts.iter().map(|it| &it.steps[0]).filter(|it| it.sites.len() <= MOST_SINGLES)
        {
            for single in sites.iter().filter_map(|&site| start.then(*rewrite, &[site])) {
                self.passes(&single)?;
            }
            self.end_if_cured()?;
        }

        let plain: Vec<Rewrite> = all.iter().copied().filter(|it| it.is_plain()).collect();
        let together = start.then_everywhere(&plain);
        if self.passes(&together)? {
            let used = together.steps.iter().map(|step| step.rewrite).collect();
            let needed = self.fewest(used, &|some| Some(start.then_everywhere(some)))?;
            return self.shrink(&needed);
        }

        for first in &firsts {
            for (&second, sites) in all.iter().zip(first.draft.sites_of(&all)) {
                if let Some(pair) = first.then(second, &sites)
                    && self.passes(&pair)?
                {
                    self.shrink(&[first.steps[0].rewrite, second])?;
                }
            }
            self.end_if_cured()?;
        }
        Continue(())
    }

    /// `rewrites` cure when each is made everywhere. Narrows one after the other.
    fn shrink(&mut self, rewrites: &[Rewrite]) -> ControlFlow<()> {
        let mut done = self.start.clone();
        for (index, &rewrite) in rewrites.iter().enumerate() {
            let Some(mut whole) = done.then(rewrite, &done.draft.sites(rewrite)) else { continue };
            let sites = whole.steps.pop().map_or(Vec::new(), |step| step.sites);
            let build =
                |some: &[Site]| Some(done.then(rewrite, some)?.then_everywhere(&rewrites[index + 1..]));
            let needed = self.fewest(sites, &build)?;
            done = done.then(rewrite, &needed).unwrap_or(done);
        }
        Continue(())
    }

    /// Drops ever smaller runs of `parts` while what `build` makes of the rest passes.
    fn fewest<T: Clone>(
        &mut self,
        mut parts: Vec<T>,
        build: &dyn Fn(&[T]) -> Option<Cure>,
    ) -> ControlFlow<(), Vec<T>> {
        let mut run = parts.len();
        while run > 1 {
            run = run.min(parts.len()).div_ceil(2);
            let mut start = 0;
            while start < parts.len() {
                let rest = [&parts[..start], &parts[parts.len().min(start + run)..]].concat();
                match build(&rest) {
                    Some(cure) if self.passes(&cure)? => parts = rest,
                    _ => start += run,
                }
            }
        }
        Continue(parts)
    }
}
