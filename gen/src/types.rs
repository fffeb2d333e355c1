//! The types of one shader, as handles that are cheap to copy and to search.

use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::syntax::{Declarator, Name, TypeName};

use crate::tree;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ty {
    /// A scalar if the width is 1, or else a vector.
    Numeric(Scalar, u8),
    /// Indexes [`Types`].
    Aggregate(u8),
}

pub(crate) const BOOL: Ty = Ty::Numeric(Scalar::Bool, 1);
pub(crate) const UINT: Ty = Ty::Numeric(Scalar::Uint, 1);
pub(crate) const UINT4: Ty = Ty::Numeric(Scalar::Uint, 4);

/// A set of types, by [`Ty::bit`].
pub(crate) type TypeSet = u32;

impl Ty {
    pub(crate) fn bit(self) -> TypeSet {
        1 << match self {
            Self::Numeric(scalar, width) => scalar as u8 * 4 + width - 1,
            Self::Aggregate(index) => 20 + index,
        }
    }

    /// The component type and width, for builders that the table only offers scalars and vectors.
    pub(crate) fn numeric(self) -> (Scalar, u8) {
        match self {
            Self::Numeric(scalar, width) => (scalar, width),
            Self::Aggregate(_) => unreachable!("an aggregate has no one component type"),
        }
    }

    pub(crate) fn scalar(self) -> Scalar {
        self.numeric().0
    }

    pub(crate) fn width(self) -> u8 {
        self.numeric().1
    }

    pub(crate) fn with_scalar(self, scalar: Scalar) -> Self {
        Self::Numeric(scalar, self.width())
    }

    pub(crate) fn with_width(self, width: u8) -> Self {
        Self::Numeric(self.scalar(), width)
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self, Self::Numeric(Scalar::Int | Scalar::Uint, _))
    }

    pub(crate) fn is_vector(self) -> bool {
        matches!(self, Self::Numeric(_, 2..))
    }

    /// `int` for `uint`, and the other way round.
    pub(crate) fn other_sign(self) -> Self {
        self.with_scalar(if self.scalar() == Scalar::Int { Scalar::Uint } else { Scalar::Int })
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Shape {
    Array {
        element: Ty,
        length: u32,
    },
    /// The first `count` of `fields`, named by [`FIELDS`].
    Struct {
        fields: [Ty; FIELDS.len()],
        count: usize,
    },
}

pub(crate) const FIELDS: [&str; 3] = ["m", "n", "k"];

struct Aggregate {
    shape: Shape,
    parts: TypeSet,
    size: u32,
}

#[derive(Default)]
pub(crate) struct Types {
    aggregates: Vec<Aggregate>,
    /// The names of structs and typedefs.
    names: Vec<(Ty, Name)>,
}

impl Types {
    /// Equal arrays share a handle, since HLSL sees one type in them.
    pub(crate) fn add(&mut self, shape: Shape) -> Ty {
        let ty = Ty::Aggregate(self.aggregates.len() as u8);
        let (parts, size) = match shape {
            Shape::Array { element, length } => {
                let same = |ty: &Ty| self.array(*ty) == Some((element, length));
                if let Some(known) = self.aggregates().find(same) {
                    return known;
                }
                (self.parts(element), self.size(element) * length)
            }
            Shape::Struct { fields, count } => fields[..count]
                .iter()
                .fold((0, 0), |(parts, size), &field| (parts | self.parts(field), size + self.size(field))),
        };
        self.aggregates.push(Aggregate { shape, parts: parts | ty.bit(), size });
        ty
    }

    pub(crate) fn set_name(&mut self, ty: Ty, name: Name) {
        self.names.push((ty, name));
    }

    pub(crate) fn aggregates(&self) -> impl Iterator<Item = Ty> + Clone + use<> {
        (0..self.aggregates.len() as u8).map(Ty::Aggregate)
    }

    pub(crate) fn shape(&self, index: u8) -> Shape {
        self.aggregates[usize::from(index)].shape
    }

    /// The element type and length, if `ty` is an array.
    pub(crate) fn array(&self, ty: Ty) -> Option<(Ty, u32)> {
        let Ty::Aggregate(index) = ty else { return None };
        match self.shape(index) {
            Shape::Array { element, length } => Some((element, length)),
            Shape::Struct { .. } => None,
        }
    }

    /// The types of the places within a variable of this type, itself included.
    pub(crate) fn parts(&self, ty: Ty) -> TypeSet {
        match ty {
            Ty::Numeric(_, width) => ty.with_width(1).bit() * ((1 << width) - 1),
            Ty::Aggregate(index) => self.aggregates[usize::from(index)].parts,
        }
    }

    /// The number of components.
    pub(crate) fn size(&self, ty: Ty) -> u32 {
        match ty {
            Ty::Numeric(_, width) => width.into(),
            Ty::Aggregate(index) => self.aggregates[usize::from(index)].size,
        }
    }

    /// How to declare `name` with this type.
    pub(crate) fn spell(&self, mut ty: Ty, name: impl Into<Name>) -> (TypeName, Declarator) {
        let mut declarator = tree::declarator(name);
        while let (None, Some((element, length))) = (self.given_name(ty), self.array(ty)) {
            declarator.dimensions.push(Some(tree::int(length as i32)));
            ty = element;
        }
        (self.name(ty), declarator)
    }

    /// The name of any type but an array without a typedef.
    pub(crate) fn name(&self, ty: Ty) -> TypeName {
        self.given_name(ty)
            .map_or_else(|| tree::numeric(ty.scalar(), ty.width()), |name| TypeName::Named(name.clone()))
    }

    pub(crate) fn given_name(&self, ty: Ty) -> Option<&Name> {
        self.names.iter().find(|(named, _)| *named == ty).map(|(_, name)| name)
    }
}
