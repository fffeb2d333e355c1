//! Sorts examples into bugs, as a pure function of what is stored with them.
//!
//! The examples are taken in an order of their own, the plainest first. Each joins the earlier head that it is most
//! like, or else becomes a head. So an example that needs two bugs joins one, and does not make the two one.

use super::{Cause, Finding, Mark};

/// The places of the examples of each bug. The best example comes first.
pub(crate) fn by_cause(examples: &[(&Finding, &Cause)]) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> = (0..examples.len()).collect();
    order.sort_by_key(|&place| {
        let (finding, cause) = examples[place];
        (cause.plainness(), &finding.shader, cause, &finding.name)
    });
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for &place in &order {
        let likeness = |group: &[usize]| examples[place].1.likeness(examples[group[0]].1);
        // Of equals, the last is taken, which is then the plainest.
        let alike = groups.iter_mut().rev().filter_map(|group| Some((likeness(group)?, group)));
        match alike.max_by_key(|(likeness, _)| *likeness) {
            Some((_, group)) => group.push(place),
            None => groups.push(vec![place]),
        }
    }
    join(&mut groups, examples);
    for group in &mut groups {
        group.sort_by_key(|&place| rank(examples[place].0, examples[place].1));
    }
    groups
}

/// The least is the best to show.
pub(crate) fn rank<'a>(finding: &'a Finding, cause: &'a Cause) -> impl Ord + use<'a> {
    (cause.rank(), &finding.shader, cause, &finding.name)
}

/// Makes one of the groups that the user has said are one, or that hold the same failure.
fn join(groups: &mut Vec<Vec<usize>>, examples: &[(&Finding, &Cause)]) {
    for (place, (finding, cause)) in examples.iter().enumerate() {
        let is_named = |other: &Finding| {
            let names = |mark: &Mark| matches!(mark, Mark::SameAs(name) if other.is_named(name));
            finding.marks.iter().any(names) && finding.home == other.home
        };
        let is_same = |&other: &usize| {
            let (other, its_cause) = examples[other];
            other.shader == finding.shader && its_cause.looks_like(cause) || is_named(other)
        };
        let joined: Vec<Vec<usize>> =
            groups.extract_if(.., |group| group.contains(&place) || group.iter().any(is_same)).collect();
        groups.push(joined.concat());
    }
    // The loop has left them in the order of the input.
    groups.sort_by_cached_key(|group| {
        group.iter().map(|&place| (&examples[place].0.shader, examples[place].1)).min()
    });
}
