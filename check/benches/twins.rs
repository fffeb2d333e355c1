//! Whether the prover calls any wrong twin `proved`: `cargo bench --bench twins [-- COUNT [SEED]]`.

#[path = "../tests/check/twins.rs"]
mod twins;

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::time::Duration;

use hlslsmith_oracle::smt::Proof;

const TIMEOUT: Duration = Duration::from_secs(2);

fn main() -> ExitCode {
    let mut numbers = std::env::args().filter_map(|argument| argument.parse::<u64>().ok());
    let (count, seed) = (numbers.next().unwrap_or(1000), numbers.next().unwrap_or(1));
    let (mut tally, mut status) = (BTreeMap::<_, BTreeMap<_, u64>>::new(), ExitCode::SUCCESS);
    for twin in twins::twins(seed).take(count as usize) {
        let proof = twin.prove(TIMEOUT);
        if proof == Proof::Proved {
            println!("proved:\n{}\nagainst:\n{}", twin.texts[0], twin.texts[1]);
            status = ExitCode::FAILURE;
        }
        *tally.entry(twin.change.name).or_default().entry(proof.name()).or_default() += 1;
    }
    tally.iter().for_each(|(change, verdicts)| println!("{change:<20} {verdicts:?}"));
    status
}
