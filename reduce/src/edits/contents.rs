//! Edits of what an input set gives beside its constants: sizes, words, samplers, groups and the fill.

use hlslsmith_hlsl::{Given, Inputs, Number};
use hlslsmith_machine::Kind;

use super::{Edits, Subject, WHOLE};

/// Beyond this many words, a fill is easier to read than a list.
const MOST_WORDS_TO_LIST: usize = 64;

pub(super) fn propose(edits: &mut Edits) {
    let [set] = &edits.shader.case.inputs[..] else { return };
    let mut change =
        |kind, change: fn(&mut Inputs)| edits.case(kind, WHOLE, 0, move |case| change(&mut case.inputs[0]));
    if set.fill.is_some() {
        change("drop fill", |set| set.fill = None);
    }
    if set.wave.is_some() {
        change("any wave", |set| set.wave = None);
    }
    if let Some(groups) = set.groups {
        change("one group", |set| set.groups = None);
        for axis in (0..3).filter(|&axis| groups[axis] > 1) {
            let mut fewer = groups;
            fewer[axis] = groups[axis].div_ceil(2);
            let node = Subject::Word(axis, groups[axis]);
            edits.case("fewer groups", node, 0, move |case| case.inputs[0].groups = Some(fewer));
        }
    }
    for (index, given) in set.contents.iter().enumerate() {
        // A given that has changed deserves all its edits again.
        let node = Subject::Word(index, fingerprint(given));
        let words = edits.shader.words_of(given);
        for (kind, plainer) in smaller(given).into_iter().chain(plainer(given, words)) {
            edits.case(kind, node, 0, move |case| case.inputs[0].contents[index] = plainer.clone());
        }
    }
}

fn fingerprint(given: &Given) -> u32 {
    given.to_string().bytes().fold(0, |hash: u32, byte| hash.wrapping_mul(31).wrapping_add(byte.into()))
}

/// With fewer elements, levels or options.
fn smaller(given: &Given) -> Vec<(&'static str, Given)> {
    let resized = |size: Vec<u32>| {
        let [old, new] =
            [&given.size, &size].map(|sides| sides.iter().map(|&side| side as usize).product::<usize>());
        let values = given
            .values
            .as_ref()
            .map(|values| values[..(values.len() * new / old).max(1).min(values.len())].to_vec());
        ("smaller resource", Given { size, values, levels: None, counter: None, ..given.clone() })
    };
    let mut all = vec![resized(vec![1; given.size.len()])];
    for (axis, &side) in given.size.iter().enumerate().filter(|(_, side)| **side > 1) {
        for less in [side / 2, side - 1].into_iter().filter(|&less| less <= side / 2 || side <= 8) {
            let mut size = given.size.clone();
            size[axis] = less;
            all.push(resized(size));
        }
    }
    let name = given.name.clone();
    all.push(("one level", Given { levels: None, values: None, ..given.clone() }));
    all.push(("zero counter", Given { counter: None, ..given.clone() }));
    all.extend((given.filter.is_some() || given.addressing.is_some()).then(|| {
        ("plain sampler", Given { name, addressing: Some(Default::default()), ..Given::default() })
    }));
    all
}

/// With words that are listed, and more of them 0 or 1. `words` is what it holds now, if it holds any.
fn plainer(given: &Given, words: Option<&[Number]>) -> Vec<(&'static str, Given)> {
    let Some(words) = given.values.as_deref().or(words) else { return Vec::new() };
    let holding = |mut values: Vec<Number>| {
        let used = values.iter().rposition(|value| value.word(Kind::Uint) != 0);
        values.truncate(used.unwrap_or(0) + 1);
        Given { values: Some(values), ..given.clone() }
    };
    let with = |range: std::ops::Range<usize>, value| {
        let mut values = words.to_vec();
        values[range].fill(Number::Integer(value));
        holding(values)
    };
    let mut all = vec![("zero contents", holding(vec![Number::Integer(0)]))];
    let count = words.len();
    if count > MOST_WORDS_TO_LIST {
        all.push(("first words", holding(words[..MOST_WORDS_TO_LIST / 8].to_vec())));
        return all;
    }
    all.extend([("list contents", with(0..count, 1)), ("list contents", with(0..0, 0))]);
    if given.values.is_some() {
        all.extend([count / 2..count, 0..count / 2].map(|half| ("zero words", with(half, 0))));
        let set = (0..count).filter(|&index| words[index] != Number::Integer(0));
        if set.clone().count() <= super::inputs::MOST_WORDS_TO_SHRINK {
            all.extend(
                set.flat_map(|index| [0, 1].map(|value| ("plainer word", with(index..index + 1, value)))),
            );
        }
    }
    all
}
