//! Every use of a resource, and what it means in any [`Domain`]. Source and compiled code share these.

mod atomic;
mod texels;
mod words;

pub use self::atomic::{Atomic, Update};
use crate::{Domain, Environment, Resource, Shape, Value, View};

/// Each takes the operands that it names. One that is not given is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// Gives consecutive words of a constant, raw or structured buffer. The `Address` is a byte offset, and then the
    /// index of the structure that it counts from.
    Load,
    /// Puts the `Value` there.
    Store,
    /// As `Load`, for numbers of 16 bits. Two share a word, the first in its low bits.
    LoadShorts,
    /// As `Store`, for numbers of 16 bits. It does not touch the other one in a word.
    StoreShorts,
    /// Gives the texel at the integers `Address` plus `Offset` in the `Level`. A missing channel is 0, or 1 for w.
    Fetch,
    /// Puts the `Value` in the texel at `Address`.
    Write,
    /// Gives `uint`s. For a texture, the sides of the `Level`, then the layers, and in w the number of levels. For a
    /// structured buffer, its length and stride. For a raw buffer, its bytes, and for a typed one, its texels.
    Measure,
    /// Filters at the floats `Address`, moved by the integer `Offset`. The level is the float `Level`, or comes from
    /// `Across` and `Down`, or else from derivatives and the `Bias`; `Least` bounds it. With a `Reference`, each texel
    /// is compared first.
    Sample,
    /// Gives this channel of the four texels that a linear filter would read in level 0. It takes `Address`,
    /// `Offset` and `Reference`.
    Gather(u8),
    /// Gives the buffer's counter, and adds one.
    Increment,
    /// Takes one from the buffer's counter, and gives that.
    Decrement,
    /// Changes the word or the texel at `Address` by the `Value`, and gives what was there. A `Value` of two words is
    /// one number of 64 bits.
    Atomic(Atomic),
}

/// What an operand of an [`Access`] is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Address,
    Value,
    Level,
    Offset,
    Across,
    Down,
    Bias,
    Least,
    Reference,
}

/// Each has one to four components.
pub type Operands<'a, D> = &'a [(Role, &'a [Value<D>])];

/// An access by some lanes, which all use the same views.
pub struct Request<'a, D: Domain> {
    pub access: Access,
    /// As the code that asks declares it.
    pub resource: &'a Resource,
    pub view: View,
    pub sampler: Option<View>,
    pub operands: Operands<'a, D>,
    /// How many components are wanted.
    pub width: usize,
    pub mask: D::Mask,
}

pub struct Accessed<D: Domain> {
    pub values: smallvec::SmallVec<[Value<D>; 4]>,
    /// Lanes that were out of range. They stored nothing, and loaded zeros.
    pub outside: D::Mask,
    /// Those of them for which not even Direct3D promises that. What they loaded is unset.
    pub unbounded: D::Mask,
}

impl Access {
    /// Whether it changes its resource.
    pub fn writes(self) -> bool {
        matches!(
            self,
            Self::Store
                | Self::StoreShorts
                | Self::Write
                | Self::Increment
                | Self::Decrement
                | Self::Atomic(_)
        )
    }

    /// Whether `resource` can be used so.
    pub fn fits(self, resource: &Resource) -> bool {
        let shape = resource.shape;
        let suits_shape = match self {
            Self::Load | Self::Store if shape == Shape::Shared => true,
            Self::Atomic(_) => {
                matches!(shape, Shape::Structured | Shape::Raw | Shape::Texels { .. } | Shape::Shared)
            }
            Self::Load | Self::Store | Self::LoadShorts | Self::StoreShorts => {
                matches!(shape, Shape::Constants | Shape::Structured | Shape::Raw)
            }
            Self::Fetch | Self::Write => matches!(shape, Shape::Texels { .. }),
            Self::Measure => matches!(shape, Shape::Structured | Shape::Raw | Shape::Texels { .. }),
            Self::Sample | Self::Gather(_) => shape.is_texture(),
            Self::Increment | Self::Decrement => matches!(shape, Shape::Structured | Shape::Counter),
        };
        suits_shape && (resource.is_writable || !self.writes())
    }

    /// Whether it uses a sampler.
    pub fn samples(self) -> bool {
        matches!(self, Self::Sample | Self::Gather(_))
    }
}

impl<'a, D: Domain> Request<'a, D> {
    /// Empty if it is not given.
    pub fn operand(&self, role: Role) -> &'a [Value<D>] {
        self.operands.iter().find(|(own, _)| *own == role).map_or(&[], |(_, values)| values)
    }

    /// Whether a sample has several levels or filters to choose from.
    pub fn depends_on_level(&self, environment: &Environment) -> bool {
        let filters = |view| environment.contents(view).sampler.filters;
        environment.contents(self.view).levels > 1
            || self.sampler.map(filters).is_some_and(|[minifying, magnifying, _]| minifying != magnifying)
    }

    fn word(&self, domain: &mut D, role: Role, component: usize) -> D::Word {
        self.operand(role).get(component).map_or_else(|| domain.constant(0), |value| value.bits.clone())
    }

    /// What is loaded is as unset, poisoned and inexact as the operands that chose it.
    pub fn perform(&self, domain: &mut D) -> Accessed<D> {
        let within = |values| Accessed { values, outside: D::NONE, unbounded: D::NONE };
        let mut accessed = match self.access {
            _ if self.resource.shape == Shape::Shared => self.on_shared(domain),
            Access::Atomic(_) if matches!(self.resource.shape, Shape::Texels { .. }) => {
                self.on_texels(domain)
            }
            Access::Atomic(_) => self.on_words(domain),
            Access::Load | Access::Store | Access::LoadShorts | Access::StoreShorts => self.on_words(domain),
            Access::Fetch | Access::Write => self.on_texels(domain),
            Access::Measure => self.measure(domain),
            Access::Sample | Access::Gather(_) => within(domain.sample(self).into_iter().collect()),
            Access::Increment | Access::Decrement => within(
                [domain.count(self.mask, self.view, self.access == Access::Increment)].into_iter().collect(),
            ),
        };
        accessed.values.truncate(self.width);
        // What an atomic gives does not depend on what it is given.
        let is_atomic = matches!(self.access, Access::Atomic(_));
        let choosers = self.operands.iter().filter(|(role, _)| !is_atomic || *role == Role::Address);
        for operand in choosers.flat_map(|(_, values)| *values) {
            for value in &mut accessed.values {
                value.unset = domain.or(value.unset, operand.unset);
                value.poison = domain.or(value.poison, operand.poison);
                value.inexact = domain.or(value.inexact, operand.inexact);
            }
        }
        accessed
    }
}
