//! What the source says of how to compile a construct. The machine itself runs all of them alike.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BranchHint {
    Flatten,
    Branch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopHint {
    /// `[unroll]`, with its count if it has one.
    Unroll(Option<u32>),
    /// `[loop]` or `[fastopt]`.
    Keep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dependency {
    Infinite,
    Length(u32),
}
