//! Resolved types. Every value is a flat row of components, in declaration order.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use hlslsmith_machine::{Class, Interpolation};
use rustc_hash::FxHashSet;

use crate::storage::Packing;
use crate::syntax::Name;
use crate::{Matrix, ResourceKind, Scalar};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Scalar(Scalar),
    /// One to four components.
    Vector(Scalar, u8),
    Matrix(Scalar, Matrix),
    Array(Arc<ArrayType>),
    Struct(Arc<StructType>),
    /// One `uint` component: the number of a view.
    Resource(Arc<ResourceType>),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct ResourceType {
    pub kind: ResourceKind,
    /// A `uint` for those that have none.
    pub element: Type,
}

impl ResourceType {
    pub fn class(&self) -> Class {
        self.kind.shape.class(self.kind.is_writable())
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct ArrayType {
    pub element: Type,
    pub length: usize,
    size: usize,
}

#[derive(Debug)]
pub struct StructType {
    /// Its place among the shader's definitions, which alone tells it from the others.
    pub(crate) number: usize,
    pub name: Name,
    /// A base is the first, and has no name. Nor have the words that hold bit-fields, nor the one word of a struct
    /// that declares no field.
    pub fields: Vec<Field>,
    pub has_resources: bool,
    pub(crate) packing: OnceLock<Packing>,
}

impl PartialEq for StructType {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl Eq for StructType {}

impl Hash for StructType {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.number.hash(state);
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Field {
    pub name: Name,
    pub ty: Type,
    pub semantic: Option<Name>,
    pub interpolation: Option<Interpolation>,
    /// From `[[vk::location]]`.
    pub location: Option<u32>,
    /// The field's first component within the struct.
    pub offset: usize,
}

/// Gives one allocation to each type, so that comparing equal ones looks no further than their addresses.
#[derive(Default)]
pub(crate) struct Interner(FxHashSet<Type>);

impl Interner {
    pub(crate) fn array(&mut self, element: Type, length: usize) -> Type {
        let size = length.saturating_mul(element.size());
        self.intern(Type::Array(Arc::new(ArrayType { element, length, size })))
    }

    pub(crate) fn resource(&mut self, kind: ResourceKind, element: Type) -> Type {
        self.intern(Type::Resource(Arc::new(ResourceType { kind, element })))
    }

    fn intern(&mut self, ty: Type) -> Type {
        // Matrices that are stored differently are equal.
        if ty.resource().map_or(&ty, |resource| &resource.element).innermost().matrix().is_some() {
            return ty;
        }
        self.0.get(&ty).cloned().unwrap_or_else(|| {
            self.0.insert(ty.clone());
            ty
        })
    }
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
            Self::Matrix(_, matrix) => matrix.size(),
            Self::Array(array) => array.size,
            Self::Struct(record) => record.fields.last().map_or(0, |last| last.offset + last.ty.size()),
            Self::Resource(_) => 1,
            _ => 0,
        }
    }

    /// The component type of a scalar, vector or matrix.
    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Self::Scalar(scalar) | Self::Vector(scalar, _) | Self::Matrix(scalar, _) => Some(*scalar),
            _ => None,
        }
    }

    pub fn matrix(&self) -> Option<Matrix> {
        if let Self::Matrix(_, matrix) = self { Some(*matrix) } else { None }
    }

    /// How many components come before component `index` in a structured or raw buffer.
    pub fn stored_at(&self, index: usize) -> usize {
        let (start, part) = match self {
            Self::Matrix(_, matrix) => {
                let (vector, component) = matrix.stored_at(index);
                return vector * matrix.vectors().1 + component;
            }
            Self::Array(array) => (index - index % array.element.size(), &array.element),
            Self::Struct(record) => {
                let field = &record.fields[record.fields.partition_point(|field| field.offset <= index) - 1];
                (field.offset, &field.ty)
            }
            _ => return index,
        };
        start + part.stored_at(index - start)
    }

    pub fn resource(&self) -> Option<&ResourceType> {
        if let Self::Resource(resource) = self { Some(resource) } else { None }
    }

    /// The struct that this one inherits its first components from.
    pub fn base(&self) -> Option<&Self> {
        let Self::Struct(record) = self else { return None };
        record
            .fields
            .first()
            .filter(|first| first.name.is_empty() && matches!(first.ty, Self::Struct(_)))
            .map(|first| &first.ty)
    }

    /// What is left without the dimensions of arrays.
    pub fn innermost(&self) -> &Self {
        if let Self::Array(array) = self { array.element.innermost() } else { self }
    }

    pub fn has_resources(&self) -> bool {
        match self.innermost() {
            Self::Struct(record) => record.has_resources,
            other => other.resource().is_some(),
        }
    }

    /// The resource that component `index` stands for, if it is one.
    pub fn resource_at(&self, index: usize) -> Option<&ResourceType> {
        match self {
            Self::Array(array) => array.element.resource_at(index % array.element.size()),
            Self::Struct(record) if record.has_resources => {
                let field = &record.fields[record.fields.partition_point(|field| field.offset <= index) - 1];
                field.ty.resource_at(index - field.offset)
            }
            other => other.resource(),
        }
    }

    /// A scalar, vector or matrix of the same shape, with other components.
    pub fn with_scalar(&self, scalar: Scalar) -> Self {
        match self {
            Self::Vector(_, width) => Self::Vector(scalar, *width),
            Self::Matrix(_, matrix) => Self::Matrix(scalar, *matrix),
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
            Self::Resource(_) => Scalar::Uint,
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
                Self::Matrix(scalar, matrix) => write!(f, "{}{matrix}", scalar.spelling())?,
                Self::Struct(record) => f.write_str(&record.name)?,
                Self::Resource(it) if it.kind.has_element() => write!(f, "{}<{}>", it.kind, it.element)?,
                Self::Resource(it) => it.kind.fmt(f)?,
            }
            return lengths.iter().try_for_each(|length| write!(f, "[{length}]"));
        }
    }
}
