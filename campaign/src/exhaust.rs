//! Proves a target right on every small arrangement of control flow, which random testing can only sample.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;
use std::thread;

use anyhow::Result;

use crate::Shard;
use hlslsmith_check::{Checker, Proof, Proving, STACK_SIZE, Shader, Target};
use hlslsmith_gen::{Skeleton, Skeletons};

/// Proves each skeleton of `shard` on `jobs` threads, and hands it to `report` when it is done.
pub fn exhaust(
    checker: &Checker,
    target: &Target,
    skeletons: &Skeletons,
    shard: Shard,
    jobs: usize,
    report: &mut dyn FnMut(&Skeleton, &Proving) -> Result<()>,
) -> Result<()> {
    let taken = AtomicU64::new(0);
    let next = || {
        let skeleton = skeletons.get(shard.first + taken.fetch_add(1, Ordering::Relaxed) * shard.stride)?;
        let shader = checker
            .settings
            .stop
            .check()
            .map_err(Into::into)
            .and_then(|()| Shader::from_text(&target.with_entry(&skeleton.text), target));
        let judge = |shader| {
            let mut proving = checker.prove(&shader, target)?;
            // No proof says which lanes meet, so the test of the skeleton's own inputs stands.
            let is_open = |proof: &mut Proof| !matches!(proof, Proof::Counterexample { .. });
            proving.proof.take_if(|proof| skeletons.have_ballots() && is_open(proof));
            Ok(proving)
        };
        Some(shader.and_then(judge).map(|proving| (skeleton, proving)))
    };
    thread::scope(|scope| {
        // After an error the receiver is dropped, which ends the workers.
        let (sender, receiver) = mpsc::sync_channel(jobs);
        for sender in vec![sender; jobs] {
            let work = move || std::iter::from_fn(next).try_for_each(|result| sender.send(result).ok());
            thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work)?;
        }
        receiver
            .into_iter()
            .try_for_each(|result| result.and_then(|(skeleton, proving)| report(&skeleton, &proving)))
    })
}
