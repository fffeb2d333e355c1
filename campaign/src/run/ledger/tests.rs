use hlslsmith_check::{Blame, Failure, Judgement, Settings, Shader, Target, Verdict};

use super::*;

fn failure(value: &str) -> Finding {
    let text = format!("int a; int4 main() : SV_Target {{ int i = 0; while (i < 3) i++; return {value}; }}");
    let judgement = Judgement::new(Verdict::Crash).blaming(Blame::Stage("tpf".into()));
    let target = Target::builtin(None);
    let shader = Shader::from_text(&text, &target).unwrap();
    Finding::new(Failure::new(&shader, &target, judgement), &Settings::default()).unwrap()
}

fn reduce_next(ledger: &mut Ledger) -> String {
    let Taken { id, finding, .. } = ledger.take(Promise::Known).unwrap();
    ledger.settle(id, Finding { reduced: true, ..finding.clone() }, None).unwrap();
    finding.shader
}

fn hits(ledger: &Ledger) -> u64 {
    ledger.bugs(false).iter().map(Bug::hits).sum()
}

#[test]
fn an_example_that_needs_two_bugs_does_not_make_them_one_in_any_order() {
    for first in 0..3 {
        let dir = tempfile::tempdir().unwrap();
        let mut ledger = Ledger::open(dir.path(), &[]).unwrap();
        for value in ["min(i, a) >> a", "min(i, a)", "i >> a"].iter().cycle().skip(first).take(3) {
            ledger.keep(failure(value), "bug").unwrap();
            reduce_next(&mut ledger);
        }
        ledger.flush().unwrap();
        let heads = Finding::read_all(dir.path()).unwrap();
        assert!(heads.len() == 2 && heads.iter().all(|head| !head.shader.contains(") >>")), "{heads:?}");
        assert_eq!(heads.iter().map(|head| head.hits).sum::<u64>(), 3);
        assert_eq!(Finding::read_examples(dir.path()).unwrap().len(), 3);
    }
}

#[test]
fn a_failure_that_cannot_be_the_known_bug_goes_first_and_takes_its_hit_along() {
    let dir = tempfile::tempdir().unwrap();
    let mut ledger = Ledger::open(dir.path(), &[]).unwrap();
    for value in ["min(i, a)", "min(a, i)", "i >> (a + a + a + a)"] {
        ledger.keep(failure(value), "bug").unwrap();
    }
    assert_eq!((ledger.findings().count(), ledger.waiting(), hits(&ledger)), (1, 2, 3));
    reduce_next(&mut ledger);
    // The queue is on disk.
    let mut ledger = Ledger::open(dir.path(), &[]).unwrap();
    assert!(reduce_next(&mut ledger).contains(">>"));
    assert_eq!((ledger.findings().count(), ledger.waiting(), hits(&ledger)), (2, 1, 3));
}

#[test]
fn a_failure_that_goes_back_to_a_full_queue_is_only_counted() {
    let dir = tempfile::tempdir().unwrap();
    let mut ledger = Ledger::open(dir.path(), &[]).unwrap();
    for _ in 0..5 {
        ledger.keep(failure("min(i, a)"), "bug").unwrap();
        reduce_next(&mut ledger);
    }
    for value in ["min(i, a + a)"; queue::MOST_ALIKE].into_iter().chain(["min(a, i)"]) {
        ledger.keep(failure(value), "bug").unwrap();
    }
    let Taken { id, finding, effort } = ledger.take(Promise::Known).unwrap();
    assert!(ledger.settle(id, finding, Some(effort)).unwrap().is_none());
    assert_eq!((ledger.waiting(), hits(&ledger)), (queue::MOST_ALIKE, queue::MOST_ALIKE as u64 + 6));
}

#[test]
fn the_first_failure_with_a_construct_is_not_taken_for_a_frequent_bug() {
    let dir = tempfile::tempdir().unwrap();
    let mut ledger = Ledger::open(dir.path(), &[]).unwrap();
    for _ in 0..5 {
        ledger.keep(failure("i"), "bug").unwrap();
        reduce_next(&mut ledger);
    }
    for value in ["i + a", "max(i, a + a)", "max(i, a)"] {
        ledger.keep(failure(value), "bug").unwrap();
    }
    ledger.write_off(0).unwrap();
    assert_eq!((ledger.waiting(), hits(&ledger)), (1, 8));
    assert!(reduce_next(&mut ledger).contains("a + a"));
}

#[test]
fn a_kill_in_the_middle_of_a_merge_counts_nothing_twice() {
    let dir = tempfile::tempdir().unwrap();
    let mut ledger = Ledger::open(dir.path(), &[]).unwrap();
    ledger.keep(failure("i"), "first").unwrap();
    ledger.keep(failure("i"), "second").unwrap();
    let [first, second] = [0, 1].map(|place| ledger.entries[place].finding.clone());
    Finding { own_hits: 2, waiting_hits: 0, absorbed: Some(second.place()), ..first }.save_counts().unwrap();

    let ledger = Ledger::open(dir.path(), &[]).unwrap();
    assert_eq!((ledger.waiting(), hits(&ledger), second.dir.exists()), (0, 2, false));
}
