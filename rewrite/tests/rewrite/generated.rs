//! The rules are right by construction, so the reference never has to refuse one for changing the meaning.

use std::collections::BTreeMap;

use hlslsmith_gen::{Options, Size};
use hlslsmith_hlsl::{Dialect, StageKind};
use hlslsmith_rewrite::{Draft, Refusal, Rewrite};

/// Each rewrite is made everywhere, in a generated shader or in a variant of one. `REWRITE_CASES` asks for a longer run.
#[test]
fn no_rewrite_changes_the_meaning() {
    let cases = std::env::var("REWRITE_CASES").map_or(30, |count| count.parse().unwrap());
    let (mut made, mut refused, mut wrong) = (0, BTreeMap::new(), Vec::new());
    for index in 0..cases {
        let dialect = Dialect::ALL[index % Dialect::ALL.len()];
        let mut options = Options::default();
        (options.dialect, options.size) = (dialect, Size::Small);
        options.stage = Some([StageKind::Pixel, StageKind::Compute, StageKind::Vertex][index % 3]);
        let text = hlslsmith_gen::from_seed(19, index as u64, &options).to_string();
        let mut draft = Draft::from_text(&text, dialect).unwrap();
        if index % 2 == 1 {
            draft = Draft::from_text(&draft.variant(0, 0).text, dialect).unwrap();
        }
        for rewrite in Rewrite::all() {
            let sites = draft.sites(rewrite);
            match draft.apply(rewrite, &sites) {
                Ok(_) => made += usize::from(!sites.is_empty()),
                Err(Refusal::Changed) => wrong.push(format!("{rewrite} in case {index}")),
                Err(why) => refused.entry(format!("{rewrite}: {why}")).or_insert(Vec::new()).push(index),
            }
        }
    }
    let total: usize = refused.values().map(Vec::len).sum();
    println!("{made} made, {total} refused");
    refused.iter().for_each(|(why, cases)| println!("{why}: {cases:?}"));
    assert_eq!(wrong, Vec::<String>::new());
    assert!(made > 10 * cases && total * 100 < made);
}
