//! Places in source text, and the identity of nodes.

/// Where a node comes from. The checker copies it to the typed tree, which ties what the reference observes to the
/// syntax.
///
/// `start..end` are bytes in the sources of one shader. Included files follow the main file in one address space.
/// Nodes that were built and never parsed have the default span.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
    pub(crate) node: NodeId,
}

/// Tells a node from all others of its tree, through any edits. Until a [`Numbering`](crate::walk::Numbering) has
/// seen it, a node has the default id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u32);

impl Span {
    pub(crate) fn new(start: u32, end: u32) -> Self {
        Self { start, end, node: NodeId::default() }
    }

    /// From the start of this span to the end of `last`. Macros can put `last` earlier; it is then left out.
    pub(crate) fn to(self, last: Self) -> Self {
        Self { end: self.end.max(last.end), ..self }
    }
}
