//! Edits of text, and how several are made at once.

use std::ops::Range;

use hlslsmith_hlsl::NodeId;

use crate::Rewrite;
use crate::survey::Survey;

pub(crate) struct Splice {
    /// Empty for an insertion.
    pub(crate) range: Range<usize>,
    pub(crate) text: String,
    /// It is a brace around this statement, which needs only one pair however many edits ask for it.
    pub(crate) braces: Option<NodeId>,
}

#[derive(Default)]
pub(crate) struct Edit(pub(crate) Vec<Splice>);

impl FromIterator<Self> for Edit {
    fn from_iter<I: IntoIterator<Item = Self>>(edits: I) -> Self {
        edits.into_iter().fold(Self::default(), Self::and)
    }
}

impl Edit {
    /// For code that has moved elsewhere, with its comments.
    pub(crate) fn removal(range: Range<usize>) -> Self {
        Self(vec![Splice { range, text: String::new(), braces: None }])
    }

    /// Insertions at one place stay in this order.
    pub(crate) fn and(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }
}

/// Finds a node again after the text around it or inside it has changed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Mark {
    pub(crate) start: usize,
    /// Only expressions need it, since several may start at one place.
    pub(crate) end: Option<usize>,
}

/// Edits that leave each other alone.
#[derive(Default)]
pub(crate) struct Batch {
    splices: Vec<Splice>,
    claims: Vec<Range<usize>>,
}

impl Batch {
    /// Takes the edit at `node`, or gives its mark if it must wait for the next batch.
    pub(crate) fn offer(&mut self, survey: &Survey<'_>, rewrite: Rewrite, node: NodeId) -> Option<Mark> {
        let (range, mark) = survey.place(node)?;
        let is_free =
            |new: &Range<usize>| !self.claims.iter().any(|old| old.start < new.end && new.start < old.end);
        if !is_free(&range) {
            return Some(mark);
        }
        let Edit(mut splices) = survey.edit(rewrite, node)?;
        if !splices.iter().all(|splice| is_free(&splice.range)) {
            return Some(mark);
        }
        splices.retain(|new| new.braces.is_none() || self.splices.iter().all(|old| old.braces != new.braces));
        self.claims.extend(splices.iter().map(|splice| splice.range.clone()).chain([range]));
        self.splices.extend(splices);
        None
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.splices.is_empty()
    }

    pub(crate) fn moved(&self, mark: Mark) -> Mark {
        let moved = |offset: usize, is_end: bool| {
            let before = self
                .splices
                .iter()
                .filter(|it| it.range.end <= offset && !(is_end && it.range.start == offset));
            before.fold(offset, |offset, splice| {
                (offset + splice.text.len()).saturating_sub(splice.range.len())
            })
        };
        Mark { start: moved(mark.start, false), end: mark.end.map(|end| moved(end, true)) }
    }

    pub(crate) fn apply(self, text: &str) -> String {
        spliced(text, 0..text.len(), Edit(self.splices))
    }
}

/// The part `within` of `text`, edited. Spans from macros may overlap or lie outside; the result is then refused later.
pub(crate) fn spliced(text: &str, within: Range<usize>, Edit(mut splices): Edit) -> String {
    splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
    let (mut result, mut done) = (String::new(), within.start);
    for splice in splices {
        result += text.get(done..splice.range.start).unwrap_or_default();
        result += &splice.text;
        done = splice.range.end;
    }
    result + text.get(done..within.end).unwrap_or_default()
}
