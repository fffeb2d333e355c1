//! Runs the predicate: in parallel, never twice on one text, and in a way that hides the number of jobs.
//!
//! Candidates are tested in batches, and the caller reads the answers in order and stops at the first that it
//! accepts. Answers beyond that one only fill the cache, so they cannot change the course of a reduction.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::ControlFlow;
use std::{panic, thread};

use hlslsmith_hlsl::count_tokens;
use rustc_hash::FxHashMap;

use crate::{Error, Examined, Progress, Reduced, Test};

/// A predicate may run a compiler in this process, on a deeply nested shader.
const STACK_BYTES: usize = 256 << 20;

pub(crate) struct Search<'a> {
    test: Test<'a>,
    progress: &'a mut dyn FnMut(&Progress) -> ControlFlow<()>,
    jobs: usize,
    answers: FxHashMap<u64, bool>,
    best: Reduced,
}

impl<'a> Search<'a> {
    pub(crate) fn start(
        original: String,
        empty: &str,
        jobs: usize,
        test: Test<'a>,
        progress: &'a mut dyn FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<Self, Error> {
        let best =
            Reduced { text: String::new(), tokens: 0, tests: 0, stopped: false, empty_is_interesting: false };
        let mut search = Self { test, progress, jobs: jobs.max(1), answers: FxHashMap::default(), best };
        if !search.passes(&original) {
            return Err(Error::NotInteresting);
        }
        search.accept(original);
        search.best.empty_is_interesting = !search.stopped() && search.passes(empty);
        Ok(search)
    }

    pub(crate) fn best(&self) -> &str {
        &self.best.text
    }

    pub(crate) fn stopped(&self) -> bool {
        self.best.stopped
    }

    pub(crate) fn accept(&mut self, text: String) {
        self.best.tokens = count_tokens(&text);
        self.best.text = text;
        self.report(true);
    }

    pub(crate) fn finish(self) -> Reduced {
        self.best
    }

    pub(crate) fn passes(&mut self, text: &str) -> bool {
        let key = fingerprint(text);
        if !self.answers.contains_key(&key) {
            self.run(vec![(text, None)]);
        }
        self.answers[&key]
    }

    /// Takes candidates until every job has a text, and tests those texts so that [`Self::passes`] knows them.
    /// The batch is empty once the candidates have run out or the reduction was stopped.
    pub(crate) fn next_batch<C>(
        &mut self,
        candidates: impl Iterator<Item = (C, Option<Examined>)>,
        text_of: impl Fn(&C) -> Option<&str>,
    ) -> Vec<C> {
        let mut batch = Vec::new();
        let mut untested: Vec<(usize, u64, Option<Examined>)> = Vec::new();
        for (candidate, examined) in candidates {
            self.report(false);
            if self.stopped() {
                return Vec::new();
            }
            let key = text_of(&candidate).map(fingerprint);
            let answer = key.and_then(|key| self.answers.get(&key).copied());
            if let (Some(key), None) = (key, answer)
                && untested.iter().all(|&(_, other, _)| other != key)
            {
                untested.push((batch.len(), key, examined));
            }
            batch.push(candidate);
            if answer == Some(true) || untested.len() == self.jobs {
                break;
            }
        }
        let with_text = |(index, _, examined)| Some((text_of(&batch[index])?, examined));
        self.run(untested.into_iter().filter_map(with_text).collect());
        batch
    }

    fn run(&mut self, texts: Vec<(&str, Option<Examined>)>) {
        let (test, mut texts) = (self.test, texts.into_iter());
        let Some((first, examined)) = texts.next() else { return };
        thread::scope(|scope| {
            let start = |(text, examined)| {
                let builder = thread::Builder::new().stack_size(STACK_BYTES);
                Some((text, builder.spawn_scoped(scope, move || test(text, examined)).ok()?))
            };
            // A text whose thread cannot start stays untested, and `passes` then tests it on this thread.
            let workers: Vec<_> = texts.filter_map(start).collect();
            self.answers.insert(fingerprint(first), test(first, examined));
            for (text, worker) in workers {
                let answer = worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload));
                self.answers.insert(fingerprint(text), answer);
            }
        });
        self.best.tests = self.answers.len();
    }

    fn report(&mut self, improved: bool) {
        let Reduced { text, tokens, tests, .. } = &self.best;
        let progress = Progress { text, tokens: *tokens, tests: *tests, improved };
        self.best.stopped |= (self.progress)(&progress).is_break();
    }
}

fn fingerprint(text: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(text)
}
