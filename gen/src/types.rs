//! The types of one shader, as handles that are cheap to copy and to search.

use hlslsmith_hlsl::syntax::{Declarator, Name, TypeName};
use hlslsmith_hlsl::{Matrix, Scalar};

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

impl Ty {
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
    /// The types of its elements or fields, and of theirs.
    parts: Vec<Ty>,
    size: u32,
    /// Nothing else may have this type.
    is_reserved: bool,
    /// An array of rows that HLSL knows as a matrix.
    is_matrix: bool,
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
        let (members, copies) = match &shape {
            Shape::Array { element, length } => {
                let same =
                    |ty: &Ty| self.array(*ty) == Some((*element, *length)) && self.matrix(*ty).is_none();
                if let Some(known) = self.aggregates().find(same) {
                    return known;
                }
                (std::slice::from_ref(element), *length)
            }
            Shape::Struct { fields, count } => (&fields[..*count], 1),
        };
        let size = copies * members.iter().map(|&member| self.size(member)).sum::<u32>();
        let parts = members.iter().flat_map(|&member| self.parts(member)).collect();
        self.aggregates.push(Aggregate { shape, parts, size, is_reserved: false, is_matrix: false });
        ty
    }

    pub(crate) fn add_matrix(&mut self, scalar: Scalar, rows: u8, columns: u8) {
        let element = Ty::Numeric(scalar, columns);
        let (shape, size) = (Shape::Array { element, length: rows.into() }, (rows * columns).into());
        self.aggregates.push(Aggregate {
            shape,
            parts: vec![element],
            size,
            is_reserved: false,
            is_matrix: true,
        });
    }

    pub(crate) fn matrix(&self, ty: Ty) -> Option<(Scalar, Matrix)> {
        let Ty::Aggregate(index) = ty else { return None };
        let (row, rows) = self.array(ty).filter(|_| self.aggregates[usize::from(index)].is_matrix)?;
        Some((row.scalar(), Matrix::new(rows as u8, row.width())))
    }

    pub(crate) fn set_name(&mut self, ty: Ty, name: Name) {
        self.names.push((ty, name));
    }

    pub(crate) fn aggregates(&self) -> impl Iterator<Item = Ty> + Clone + use<'_> {
        let open = self.aggregates.iter().zip(0..).filter(|(aggregate, _)| !aggregate.is_reserved);
        open.map(|(_, index)| Ty::Aggregate(index))
    }

    /// Keeps the latest type from being drawn, so that its one variable is never used whole.
    pub(crate) fn reserve_last(&mut self) {
        self.aggregates.last_mut().into_iter().for_each(|last| last.is_reserved = true);
    }

    /// Also hides its parts from all other builders.
    pub(crate) fn seal_last(&mut self) {
        self.reserve_last();
        self.aggregates.last_mut().into_iter().for_each(|last| last.parts.clear());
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

    /// A type, and those of all the elements and fields within it.
    fn parts(&self, ty: Ty) -> impl Iterator<Item = Ty> {
        let inner = match ty {
            Ty::Numeric(..) => &[][..],
            Ty::Aggregate(index) => &self.aggregates[usize::from(index)].parts,
        };
        std::iter::once(ty).chain(inner.iter().copied())
    }

    /// Whether a variable of type `ty` has a place of type `wanted`.
    pub(crate) fn holds(&self, ty: Ty, wanted: Ty) -> bool {
        self.parts(ty).any(|part| match (part, wanted) {
            (Ty::Numeric(own, width), Ty::Numeric(scalar, count)) => own == scalar && count <= width,
            _ => part == wanted,
        })
    }

    /// Whether any bits are a value that each of its components may hold.
    pub(crate) fn is_integral(&self, ty: Ty) -> bool {
        !self.parts(ty).any(|part| matches!(part, Ty::Numeric(it, _) if it.is_float() || it.is_minimum()))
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
        while let (None, None, Some((element, length))) =
            (self.given_name(ty), self.matrix(ty), self.array(ty))
        {
            declarator.dimensions.push(Some(tree::int(length as i32)));
            ty = element;
        }
        (self.name(ty), declarator)
    }

    /// The name of any type but an array without a typedef.
    pub(crate) fn name(&self, ty: Ty) -> TypeName {
        match (self.given_name(ty), self.matrix(ty)) {
            (Some(name), _) => TypeName::Named(name.clone()),
            (_, Some((scalar, matrix))) => TypeName::Matrix(scalar, matrix),
            _ => tree::numeric(ty.scalar(), ty.width()),
        }
    }

    pub(crate) fn given_name(&self, ty: Ty) -> Option<&Name> {
        self.names.iter().find(|(named, _)| *named == ty).map(|(_, name)| name)
    }
}
