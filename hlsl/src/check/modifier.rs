//! Which modifiers may stand where, and together.

use crate::Span;
use crate::error::{Result, invalid};
use crate::syntax::Modifier::{self, *};
use crate::typed::Direction;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Site {
    Global,
    Local,
    Field,
    Parameter,
    Function,
}

/// A list of modifiers that is known to be valid.
#[derive(Clone, Copy)]
pub(super) struct Modifiers<'a>(&'a [Modifier]);

const EXCLUSIVE: &[(Modifier, Modifier)] = &[
    (Static, Uniform),
    (Static, Extern),
    (Typedef, Static),
    (Typedef, Uniform),
    (Typedef, Extern),
    (InOut, In),
    (InOut, Out),
    (Out, Uniform),
    (InOut, Uniform),
    (NoInterpolation, Linear),
    (NoInterpolation, Centroid),
    (NoInterpolation, NoPerspective),
];

fn is_allowed(modifier: Modifier, site: Site) -> bool {
    match modifier {
        Precise | Const => true,
        Volatile => site != Site::Field,
        Typedef => matches!(site, Site::Global | Site::Local),
        Static => matches!(site, Site::Global | Site::Local | Site::Function),
        Uniform => matches!(site, Site::Global | Site::Parameter),
        Extern => site == Site::Global,
        Inline | Export => site == Site::Function,
        In | Out | InOut => site == Site::Parameter,
        Linear | Centroid | NoInterpolation | NoPerspective => site != Site::Local,
    }
}

impl<'a> Modifiers<'a> {
    pub(super) fn new(list: &'a [Modifier], site: Site, span: Span) -> Result<Self> {
        for (index, &modifier) in list.iter().enumerate() {
            if !is_allowed(modifier, site) {
                return invalid(format!("`{}` is not allowed here", modifier.spelling()), span);
            }
            if list[..index].contains(&modifier) {
                return invalid(format!("`{}` is given twice", modifier.spelling()), span);
            }
        }
        if list.contains(&Const) && Self(list).direction() == Direction::Out {
            return invalid("`out` cannot go with `const`", span);
        }
        match EXCLUSIVE.iter().find(|(a, b)| list.contains(a) && list.contains(b)) {
            Some((a, b)) => invalid(format!("`{}` cannot go with `{}`", a.spelling(), b.spelling()), span),
            None => Ok(Self(list)),
        }
    }

    pub(super) fn has(self, modifier: Modifier) -> bool {
        self.0.contains(&modifier)
    }

    pub(super) fn direction(self) -> Direction {
        match (self.has(In), self.has(Out)) {
            _ if self.has(InOut) => Direction::InOut,
            (true, true) => Direction::InOut,
            (false, true) => Direction::Out,
            (_, false) => Direction::In,
        }
    }
}
