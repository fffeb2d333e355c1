//! Places in source text.

/// A byte range in the sources of one shader. Included files follow the main file in one address space.
/// Nodes that were built and never parsed have the default span.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From the start of this span to the end of `last`. Macros can put `last` earlier; it is then left out.
    pub(crate) fn to(self, last: Self) -> Self {
        Self { start: self.start, end: self.end.max(last.end) }
    }
}
