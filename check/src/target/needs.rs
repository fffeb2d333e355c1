//! What a shader asks of a compiler without any flag saying so.

use hlslsmith_hlsl::{Dialect, Model, StageKind};

#[derive(Clone, Copy)]
pub(crate) struct Needs {
    pub(crate) stage: StageKind,
    pub(crate) dialect: Dialect,
    /// The oldest that has all that it uses.
    pub(crate) model: Model,
    /// It has operations on waves or quads.
    pub(crate) has_waves: bool,
    /// A discarded pixel must go on as a helper.
    pub(crate) has_helpers: bool,
}

impl Needs {
    /// Of a shader that is not known.
    pub(crate) fn plain(stage: StageKind, dialect: Dialect) -> Self {
        Self { stage, dialect, model: Model::OLDEST, has_waves: false, has_helpers: false }
    }
}
