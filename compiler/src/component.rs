//! Single components of operands. Lowering and the passes reason about these, and join them into vectors again.

use hlslsmith_ir::{Dest, Mask, Operand, Register, Stmt, Swizzle};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Component {
    Register(Register, u8),
    Constant(u32),
    Unset,
}

impl Component {
    pub(crate) fn of(operand: &Operand, slot: usize) -> Self {
        match operand {
            Operand::Register(register, swizzle) => Self::Register(*register, swizzle.0[slot]),
            Operand::Constant(words) => Self::Constant(words[slot]),
            Operand::Unset => Self::Unset,
        }
    }

    pub(crate) fn constant(self) -> Option<u32> {
        match self {
            Self::Constant(word) => Some(word),
            _ => None,
        }
    }

    pub(crate) fn register(self) -> Option<Register> {
        match self {
            Self::Register(register, _) => Some(register),
            _ => None,
        }
    }

    /// The operand that has this in every slot.
    pub(crate) fn splat(self) -> Operand {
        match self {
            Self::Register(register, component) => Operand::Register(register, Swizzle::splat(component)),
            Self::Constant(word) => Operand::splat(word),
            Self::Unset => Operand::Unset,
        }
    }

    /// Puts this in a slot of `operand`, if both come from one place.
    fn insert(self, operand: &mut Operand, slot: usize) -> bool {
        match (self, operand) {
            (Self::Register(own, component), Operand::Register(register, swizzle)) if own == *register => {
                swizzle.0[slot] = component;
            }
            (Self::Constant(word), Operand::Constant(words)) => words[slot] = word,
            (Self::Unset, Operand::Unset) => {}
            _ => return false,
        }
        true
    }
}

/// The one operand that has each component in its slot, if they all come from one place.
pub(crate) fn join(parts: impl IntoIterator<Item = (usize, Component)>) -> Option<Operand> {
    let mut parts = parts.into_iter();
    let mut operand = parts.next()?.1.splat();
    parts.all(|(slot, part)| part.insert(&mut operand, slot)).then_some(operand)
}

/// Fills components of `register` with one copy for each place that they come from.
pub(crate) fn copy_into(
    code: &mut Vec<Stmt>,
    register: Register,
    parts: impl IntoIterator<Item = (usize, Component)>,
) {
    let first = code.len();
    for (slot, part) in parts {
        let shared = code[first..].iter_mut().find_map(|stmt| match stmt {
            Stmt::Compute { dest, args, .. } => part.insert(&mut args[0], slot).then_some(dest),
            _ => None,
        });
        match shared {
            Some(dest) => dest.mask = dest.mask | Mask::only(slot),
            None => code.push(Stmt::copy(Dest { register, mask: Mask::only(slot) }, part.splat())),
        }
    }
}

/// The destination for a register that holds one word.
pub(crate) fn scalar(register: Register) -> Dest {
    Dest { register, mask: Mask::X }
}
