//! A use of a resource. What it means is the machine's: see [`Access`].

use hlslsmith_machine::{Access, Role};

use crate::{Dest, Operand, ResourceId, Swizzle};

/// One that writes does nothing after a discard. An unset operand makes its result unset, and is a fault if it
/// chooses a resource or where to write.
#[derive(Clone, Debug, PartialEq)]
pub struct Use {
    pub access: Access,
    pub resource: Handle,
    pub sampler: Option<Handle>,
    /// No two have one role.
    pub arguments: Vec<Argument>,
    /// Its component k takes component `swizzle[k]` of the result.
    pub dest: Option<Dest>,
    pub swizzle: Swizzle,
}

/// An element of a resource's array, in slot 0. One out of range is a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handle {
    pub resource: ResourceId,
    pub element: Operand,
}

/// The first `width` slots of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Argument {
    pub role: Role,
    pub operand: Operand,
    pub width: u8,
}

impl From<ResourceId> for Handle {
    fn from(resource: ResourceId) -> Self {
        Self { resource, element: Operand::splat(0) }
    }
}

impl Use {
    pub fn argument(&self, role: Role) -> Option<Argument> {
        self.arguments.iter().copied().find(|argument| argument.role == role)
    }

    pub fn takes_derivatives(&self) -> bool {
        self.access == Access::Sample
            && !self.arguments.iter().any(|it| matches!(it.role, Role::Level | Role::Across))
    }

    /// How many components of the result it takes, counting from the first.
    pub fn width(&self) -> usize {
        self.dest
            .and_then(|dest| self.swizzle.reads(dest.mask).components().last())
            .map_or(0, |last| last + 1)
    }
}
