//! The variables in scope, and which of them the operand being built may read or write.
//!
//! Compilers order operands differently, and some pass `inout` by reference. So within a full expression,
//! whatever one operand writes is neither read nor written by another that is not sequenced with it, by the
//! language or by the dialect. A call counts as all that its function may do to static variables and
//! resources. A store to a resource also depends on whether the lane has been discarded.

use hlslsmith_hlsl::syntax::Name;

use crate::types::Ty;

/// A variable's position in [`Scope::variables`].
pub(crate) type Slot = usize;

/// A set of variables, by [`bit`].
pub(crate) type Set = u128;

/// Stands for the state that has no name outside a function: its static locals, and having discarded.
pub(crate) const UNNAMED_STATE: Slot = Set::BITS as Slot - 1;

/// Leaves room in a [`Set`] for the counters and parameters that are declared without asking.
const CROWDED: usize = 80;

pub(crate) fn bit(slot: Slot) -> Set {
    1 << slot
}

/// The members of `set`, the latest declared first.
pub(crate) fn members(mut set: Set) -> impl Iterator<Item = Slot> + Clone {
    std::iter::from_fn(move || {
        let slot = set.checked_ilog2()? as Slot;
        set ^= bit(slot);
        Some(slot)
    })
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Effects {
    pub(crate) reads: Set,
    pub(crate) writes: Set,
}

impl Effects {
    pub(crate) fn add(&mut self, other: Self) {
        self.reads |= other.reads;
        self.writes |= other.writes;
    }

    pub(crate) fn touched(self) -> Set {
        self.reads | self.writes
    }
}

#[derive(Clone)]
pub(crate) struct Variable {
    pub(crate) name: Name,
    pub(crate) ty: Ty,
    /// An integer scalar that is known to lie between zero and this.
    pub(crate) at_most: Option<u32>,
}

#[derive(Default)]
pub(crate) struct Scope {
    /// Globals first, then the current function's parameters and locals.
    pub(crate) variables: Vec<Variable>,
    pub(crate) globals: usize,
    /// Those that may be given any value: not constants, counters or hashes.
    pub(crate) assignable: Set,
    /// Those that may not be named now: shadowed, not yet set, or written beside the call to this function.
    pub(crate) hidden: Set,
    /// Those that may not change now.
    pub(crate) frozen: Set,
    /// Those that stand for resources.
    pub(crate) resources: Set,
    /// The resources that can be written.
    pub(crate) stored: Set,
    /// To use one of those is to use them all.
    pub(crate) may_alias: bool,
    /// The resources whose elements are not used as variables.
    pub(crate) opaque: Set,
    /// What the operands that are unsequenced with the current one do.
    pub(crate) pending: Effects,
    /// What the current function does.
    pub(crate) total: Effects,
}

impl Scope {
    pub(crate) fn declare(&mut self, variable: Variable, assignable: bool) -> Slot {
        let slot = self.variables.len();
        self.variables.push(variable);
        self.assignable |= Set::from(assignable) << slot;
        slot
    }

    /// Ends the lives of the variables from `first` on.
    pub(crate) fn close(&mut self, first: Slot) {
        let closed = self.all() & !(bit(first) - 1);
        self.variables.truncate(first);
        for set in [&mut self.assignable, &mut self.hidden, &mut self.frozen] {
            *set &= !closed;
        }
    }

    pub(crate) fn has_room(&self) -> bool {
        self.variables.len() < CROWDED
    }

    fn all(&self) -> Set {
        bit(self.variables.len()) - 1
    }

    /// What outlives a call.
    pub(crate) fn shared(&self) -> Set {
        (bit(self.globals) - 1) | bit(UNNAMED_STATE)
    }

    fn unreadable(&self) -> Set {
        self.hidden | self.pending.writes
    }

    fn unwritable(&self) -> Set {
        let may_discard = self.unreadable() & bit(UNNAMED_STATE) != 0;
        self.hidden | self.frozen | self.pending.touched() | if may_discard { self.stored } else { 0 }
    }

    /// With all that its members may stand for.
    pub(crate) fn with_aliases(&self, set: Set) -> Set {
        if self.may_alias && set & self.stored != 0 { set | self.stored } else { set }
    }

    pub(crate) fn readable(&self) -> Set {
        self.all() & !self.unreadable() & !self.opaque
    }

    /// The variables that may be given any value here.
    pub(crate) fn writable(&self) -> Set {
        self.assignable & !self.unwritable()
    }

    pub(crate) fn can_read(&self, slot: Slot) -> bool {
        self.unreadable() & bit(slot) == 0
    }

    pub(crate) fn can_write(&self, slot: Slot) -> bool {
        self.unwritable() & bit(slot) == 0
    }

    pub(crate) fn allows(&self, effects: Effects) -> bool {
        effects.reads & self.unreadable() == 0 && effects.writes & self.unwritable() == 0
    }

    pub(crate) fn note(&mut self, effects: Effects) {
        let needs_life = Set::from(effects.writes & self.stored != 0) << UNNAMED_STATE;
        let effects = Effects {
            reads: self.with_aliases(effects.reads) | needs_life,
            writes: self.with_aliases(effects.writes),
        };
        self.pending.add(effects);
        self.total.add(effects);
    }

    pub(crate) fn note_read(&mut self, slot: Slot) {
        self.note(Effects { reads: bit(slot), writes: 0 });
    }

    pub(crate) fn note_write(&mut self, slot: Slot) {
        self.note(Effects { reads: 0, writes: bit(slot) });
    }

    /// The scope of a function that is called from here: the globals, under the limits that now hold.
    pub(crate) fn for_callee(&self) -> Self {
        let shared = self.shared();
        Self {
            // What is known of a value here need not hold at the next call.
            variables: self.variables[..self.globals]
                .iter()
                .map(|global| Variable { at_most: None, ..global.clone() })
                .collect(),
            globals: self.globals,
            assignable: self.assignable & shared,
            hidden: self.unreadable() & shared,
            frozen: self.unwritable() & shared,
            resources: self.resources & shared,
            stored: self.stored & shared,
            may_alias: self.may_alias,
            opaque: self.opaque & shared,
            pending: Effects::default(),
            total: Effects::default(),
        }
    }
}
