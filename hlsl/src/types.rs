//! Resolved types. Every value is a flat row of 32-bit components, in declaration order.

use std::sync::Arc;

use crate::syntax::Name;

/// Ordered by rank: the usual arithmetic conversions pick the greater. `half` is stored as a `float`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scalar {
    Bool,
    Int,
    Uint,
    Half,
    Float,
}

impl Scalar {
    pub fn is_float(self) -> bool {
        matches!(self, Self::Half | Self::Float)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Scalar(Scalar),
    /// One to four components.
    Vector(Scalar, u8),
    Array(Arc<ArrayType>),
    Struct(Arc<StructType>),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct ArrayType {
    pub element: Type,
    pub length: usize,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct StructType {
    pub name: Name,
    pub fields: Vec<Field>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: Name,
    pub ty: Type,
    pub semantic: Option<Name>,
    /// The field's first component within the struct.
    pub offset: usize,
}

impl Type {
    /// The number of components.
    #[inline]
    pub fn size(&self) -> usize {
        match self {
            Self::Scalar(_) => 1,
            Self::Vector(_, width) => usize::from(*width),
            _ => self.aggregate_size(),
        }
    }

    /// Apart, so that the common cases inline.
    #[inline(never)]
    fn aggregate_size(&self) -> usize {
        match self {
            Self::Array(array) => array.length * array.element.size(),
            Self::Struct(record) => record.fields.last().map_or(0, |last| last.offset + last.ty.size()),
            _ => 0,
        }
    }

    /// The component type of a scalar or vector.
    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Self::Scalar(scalar) | Self::Vector(scalar, _) => Some(*scalar),
            _ => None,
        }
    }

    /// A scalar or vector of the same shape, with other components.
    pub fn with_scalar(&self, scalar: Scalar) -> Self {
        match self {
            Self::Vector(_, width) => Self::Vector(scalar, *width),
            _ => Self::Scalar(scalar),
        }
    }

    /// The type of component `index`, which must be below [`size`](Self::size).
    #[inline]
    pub fn component(&self, index: usize) -> Scalar {
        self.scalar().unwrap_or_else(|| self.aggregate_component(index))
    }

    #[inline(never)]
    fn aggregate_component(&self, index: usize) -> Scalar {
        match self {
            Self::Array(array) => array.element.component(index % array.element.size()),
            Self::Struct(record) => {
                let field = &record.fields[record.fields.partition_point(|field| field.offset <= index) - 1];
                field.ty.component(index - field.offset)
            }
            _ => unreachable!("void has no components"),
        }
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (mut element, mut lengths) = (self, Vec::new());
        loop {
            match element {
                Self::Array(array) => {
                    lengths.push(array.length);
                    element = &array.element;
                    continue;
                }
                Self::Void => f.write_str("void")?,
                Self::Scalar(scalar) => f.write_str(scalar.spelling())?,
                Self::Vector(scalar, width) => write!(f, "{}{width}", scalar.spelling())?,
                Self::Struct(record) => f.write_str(&record.name)?,
            }
            return lengths.iter().try_for_each(|length| write!(f, "[{length}]"));
        }
    }
}
