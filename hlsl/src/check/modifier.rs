//! Which modifiers may stand where, and together.

use hlslsmith_machine::Interpolation;

use crate::Span;
use crate::error::{Result, invalid, unsupported};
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
    (GroupShared, Uniform),
    (GroupShared, Typedef),
    (Typedef, Static),
    (Typedef, Uniform),
    (Typedef, Extern),
    (RowMajor, ColumnMajor),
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
        Precise | Const | GloballyCoherent | RowMajor | ColumnMajor => true,
        Volatile => site != Site::Field,
        Typedef => matches!(site, Site::Global | Site::Local),
        Static => matches!(site, Site::Global | Site::Local | Site::Function),
        Uniform => matches!(site, Site::Global | Site::Parameter),
        Extern | GroupShared => site == Site::Global,
        Inline | Export => site == Site::Function,
        In | Out | InOut => site == Site::Parameter,
        Linear | Centroid | NoInterpolation | NoPerspective => site != Site::Local,
    }
}

impl<'a> Modifiers<'a> {
    pub(super) fn new(list: &'a [Modifier], site: Site, span: Span) -> Result<Self> {
        for (index, &modifier) in list.iter().enumerate() {
            if modifier == GroupShared && site == Site::Parameter {
                return unsupported("`groupshared` parameters", span);
            }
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

    pub(super) fn interpolation(self) -> Option<Interpolation> {
        let stated = [(NoInterpolation, Interpolation::Flat), (NoPerspective, Interpolation::NoPerspective)];
        stated.into_iter().find(|(modifier, _)| self.has(*modifier)).map(|(_, interpolation)| interpolation)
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
