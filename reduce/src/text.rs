//! Reduction of text that is not understood: delta debugging over lines, bracketed groups and tokens.
//!
//! Every step removes bytes, so the search ends.

use std::ops::Range;

use crate::search::Search;

/// Up to two byte ranges to remove, in order.
type Cut = [Range<usize>; 2];

pub(crate) fn reduce(search: &mut Search) {
    loop {
        let before = search.best().len();
        remove_runs(search, lines);
        sweep(search, bracket_cuts);
        remove_runs(search, clauses);
        for length in [4, 3, 2, 1] {
            sweep(search, |text| tokens(text).windows(length).map(cut_through).collect());
        }
        if search.best().len() == before {
            return;
        }
    }
}

/// Removes runs of pieces: halves first, then quarters, down to single pieces.
fn remove_runs(search: &mut Search, pieces: fn(&str) -> Vec<Range<usize>>) {
    let mut length = pieces(search.best()).len().next_power_of_two();
    while length > 0 {
        sweep(search, |text| pieces(text).chunks(length).map(cut_through).collect());
        length /= 2;
    }
}

/// Tries each cut once, from the end of the text to its start, since uses follow declarations.
fn sweep(search: &mut Search, cuts: impl Fn(&str) -> Vec<Cut>) {
    let mut limit = usize::MAX;
    loop {
        let text = search.best().to_owned();
        let mut remaining = cuts(&text);
        remaining.retain(|[first, _]| first.start < limit);
        let mut candidates = remaining.iter().rev().map(|[first, second]| {
            let kept = [&text[..first.start], &text[first.end..second.start], &text[second.end..]];
            ((first.start, kept.concat()), None)
        });
        loop {
            let batch = search.next_batch(candidates.by_ref(), |(_, text)| Some(text));
            if batch.is_empty() {
                return;
            }
            if let Some((start, smaller)) = batch.into_iter().find(|(_, text)| search.passes(text)) {
                limit = start;
                search.accept(smaller);
                break;
            }
        }
    }
}

fn single(range: Range<usize>) -> Cut {
    let end = range.end;
    [range, end..end]
}

fn cut_through(pieces: &[Range<usize>]) -> Cut {
    single(pieces[0].start..pieces[pieces.len() - 1].end)
}

/// For each pair of brackets, the last to be tried first: only the brackets, their contents, or both.
fn bracket_cuts(text: &str) -> Vec<Cut> {
    let mut open = Vec::new();
    let mut cuts = Vec::new();
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'(' => open.push((at, b')')),
            b'[' => open.push((at, b']')),
            b'{' => open.push((at, b'}')),
            _ => {
                let Some((start, _)) = open.pop_if(|(_, closer)| *closer == byte) else { continue };
                if start + 1 < at {
                    cuts.extend([[start..start + 1, at..at + 1], single(start + 1..at)]);
                }
                cuts.push(single(start..at + 1));
            }
        }
    }
    cuts
}

fn lines(text: &str) -> Vec<Range<usize>> {
    ranges(text.split_inclusive('\n'))
}

/// Statements and the heads of blocks, for text whose lines are long.
fn clauses(text: &str) -> Vec<Range<usize>> {
    ranges(text.split_inclusive([';', '{', '}']))
}

fn ranges<'a>(pieces: impl Iterator<Item = &'a str>) -> Vec<Range<usize>> {
    pieces.scan(0, |end, piece| Some(std::mem::replace(end, *end + piece.len())..*end)).collect()
}

/// Words and single marks, each with the blanks that follow it on its line.
fn tokens(text: &str) -> Vec<Range<usize>> {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut rest = text;
    ranges(std::iter::from_fn(|| {
        let first = rest.chars().next()?;
        let after = if in_word(first) { rest.trim_start_matches(in_word) } else { &rest[first.len_utf8()..] };
        let after = after.trim_start_matches([' ', '\t']);
        let token = &rest[..rest.len() - after.len()];
        rest = after;
        Some(token)
    }))
}
