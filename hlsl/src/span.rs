//! Places in source text.

/// A byte range in the sources of one shader. Included files follow the main file in one address space.
/// Nodes that were built and never parsed have the default span.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}
