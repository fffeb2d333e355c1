//! A module's types, and how each flattens.
//!
//! A value is a flat list of scalars. A variable is a list of *leaves*, one for each scalar or vector in its type
//! however many array elements repeat that. An image, a sampler or a pointer to a descriptor counts as a scalar.

use hlslsmith_machine::{self as machine, Dimension, Width};
use rspirv::spirv::{Dim, ImageFormat, Op, StorageClass};
use rustc_hash::FxHashMap;

use super::Result;
use super::binary::{Id, Instruction, enumerant};
use crate::widths::width_of;

/// The deepest nesting of arrays and structs.
const MAX_DEPTH: u32 = 64;
/// The most parts that a type may have, counting every element and member at every depth.
const MAX_PARTS: u64 = 1 << 18;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Bool,
    Int,
    Float,
}

/// A scalar or a vector.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Shape {
    pub(super) kind: Kind,
    pub(super) width: u8,
}

#[derive(Clone, Copy)]
pub(super) enum Type<'a> {
    Void,
    Scalar {
        kind: Kind,
        is_signed: bool,
        bits: Width,
    },
    Vector {
        component: Id,
        width: u8,
    },
    /// A run-time array has no length. A matrix is an array of its columns, which [`Types::matrix`] tells apart.
    Array {
        element: Id,
        length: Option<u32>,
    },
    Struct {
        members: &'a [Id],
    },
    Pointer {
        class: StorageClass,
        pointee: Id,
    },
    Function {
        result: Id,
        parameters: &'a [Id],
    },
    Image(Image),
    Sampler,
    /// As data, the image and then the sampler.
    SampledImage {
        image: Id,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Matrix {
    pub(super) component: Id,
    pub(super) rows: usize,
    pub(super) columns: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Image {
    pub(super) shape: machine::Shape,
    pub(super) kind: machine::Kind,
    /// Four, unless its format has fewer.
    pub(super) channels: u8,
    pub(super) is_storage: bool,
}

/// How much a type holds, or how much comes before one of its parts.
#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    pub(super) scalars: usize,
    pub(super) leaves: usize,
}

#[derive(Default)]
pub(super) struct Types<'a> {
    entries: FxHashMap<Id, Entry<'a>>,
    sampler: Id,
}

struct Entry<'a> {
    ty: Type<'a>,
    /// Missing for what has no flat form: most pointers, functions and whatever holds a run-time array.
    size: Option<Size>,
    /// Where each member of a struct starts.
    starts: Vec<Size>,
    depth: u32,
    parts: u64,
    is_block: bool,
    is_matrix: bool,
}

impl<'a> Types<'a> {
    /// `length` is the value of the second operand, if that is a constant.
    pub(super) fn declare(
        &mut self,
        instruction: Instruction<'a>,
        length: Option<u32>,
        is_block: bool,
    ) -> Result {
        let entry = self.measure(self.decode(instruction, length)?)?;
        if entry.depth > MAX_DEPTH || entry.parts > MAX_PARTS {
            unsupported!("a type more than {MAX_DEPTH} deep or of more than {MAX_PARTS} parts");
        }
        if instruction.op == Op::TypeSampler {
            self.sampler = instruction.result;
        }
        let is_matrix = instruction.op == Op::TypeMatrix;
        self.entries.insert(instruction.result, Entry { is_block, is_matrix, ..entry });
        Ok(())
    }

    fn decode(&self, instruction: Instruction<'a>, length: Option<u32>) -> Result<Type<'a>> {
        Ok(match (instruction.op, instruction.operands) {
            (Op::TypeVoid, _) => Type::Void,
            (Op::TypeBool, _) => Type::Scalar { kind: Kind::Bool, is_signed: false, bits: Width::Bits32 },
            (Op::TypeInt, &[bits, sign]) => {
                Type::Scalar { kind: Kind::Int, is_signed: sign != 0, bits: number_width(bits)? }
            }
            (Op::TypeFloat, &[bits]) => {
                Type::Scalar { kind: Kind::Float, is_signed: true, bits: number_width(bits)? }
            }
            (Op::TypeVector, &[component, width @ 2..=4]) => {
                let is_scalar = matches!(self.get(component)?, Type::Scalar { .. });
                require!(is_scalar, "the components of {instruction} are not scalars");
                Type::Vector { component, width: width as u8 }
            }
            (Op::TypeMatrix, &[element, columns @ 2..=4]) => {
                let is_column = self.shape(element).is_some_and(|it| it.kind == Kind::Float && it.width > 1);
                require!(is_column, "the columns of {instruction} are not vectors of floats");
                Type::Array { element, length: Some(columns) }
            }
            (Op::TypeArray, &[element, _]) if length.is_some() => {
                require!(length != Some(0), "{instruction} has no elements");
                Type::Array { element, length }
            }
            (Op::TypeRuntimeArray, &[element]) => Type::Array { element, length: None },
            (Op::TypeStruct, members) => Type::Struct { members },
            (Op::TypePointer, &[class, pointee, ..]) => {
                self.get(pointee)?;
                Type::Pointer { class: enumerant(class, StorageClass::from_u32, "storage class")?, pointee }
            }
            (Op::TypeFunction, &[result, ref parameters @ ..]) => Type::Function { result, parameters },
            (Op::TypeImage, &[texel, ..]) if self.bits(texel) != Width::Bits32 => {
                unsupported!("texels that are not 32 bits wide")
            }
            (Op::TypeImage, &[texel, dim, _, arrayed, 0, sampled, format, ..]) => Type::Image(Image {
                shape: machine::Shape::Texels { dimension: dimension(dim)?, is_layered: arrayed != 0 },
                kind: self.number_kind(texel)?,
                channels: channels(format)?,
                is_storage: sampled == 2,
            }),
            (Op::TypeImage, _) => unsupported!("multisampling"),
            (Op::TypeSampler, _) => Type::Sampler,
            (Op::TypeSampledImage, &[image]) => {
                require!(matches!(self.get(image)?, Type::Image(_)), "{instruction} needs an image");
                Type::SampledImage { image }
            }
            (op, _) => unsupported!("this Op{op:?}"),
        })
    }

    fn measure(&self, ty: Type<'a>) -> Result<Entry<'a>> {
        let simple = |size| Entry {
            ty,
            size,
            starts: Vec::new(),
            depth: 0,
            parts: 1,
            is_block: false,
            is_matrix: false,
        };
        Ok(match ty {
            Type::Void => simple(Some(Size::default())),
            Type::Scalar { .. } | Type::Image(_) | Type::Sampler => {
                simple(Some(Size { scalars: 1, leaves: 1 }))
            }
            Type::Pointer { class, pointee } if self.is_descriptor(class, pointee) => {
                simple(Some(Size { scalars: 1, leaves: 1 }))
            }
            Type::SampledImage { .. } => simple(Some(Size { scalars: 2, leaves: 1 })),
            Type::Vector { width, .. } => simple(Some(Size { scalars: width.into(), leaves: 1 })),
            Type::Pointer { .. } | Type::Function { .. } => simple(None),
            Type::Array { element, length } => {
                let element = self.entry(element)?;
                let repeat = |(size, length): (Size, u32)| Size {
                    scalars: size.scalars.saturating_mul(length as usize),
                    ..size
                };
                let parts = 1 + element.parts * u64::from(length.unwrap_or(1));
                Entry { depth: element.depth + 1, parts, ..simple(element.size.zip(length).map(repeat)) }
            }
            Type::Struct { members } => {
                let mut entry = simple(Some(Size::default()));
                for &member in members {
                    entry.append(self.entry(member)?);
                }
                entry
            }
        })
    }

    fn entry(&self, id: Id) -> Result<&Entry<'a>> {
        let Some(entry) = self.entries.get(&id) else { invalid!("%{id} is used as a type but is not one") };
        Ok(entry)
    }

    pub(super) fn get(&self, id: Id) -> Result<Type<'a>> {
        Ok(self.entry(id)?.ty)
    }

    pub(super) fn size(&self, id: Id) -> Result<Size> {
        let Some(size) = self.entry(id)?.size else { unsupported!("a pointer or a run-time array as data") };
        Ok(size)
    }

    pub(super) fn shape(&self, id: Id) -> Option<Shape> {
        match self.entries.get(&id)?.ty {
            Type::Scalar { kind, .. } => Some(Shape { kind, width: 1 }),
            Type::Vector { component, width } => Some(Shape { width, ..self.shape(component)? }),
            _ => None,
        }
    }

    pub(super) fn matrix(&self, id: Id) -> Option<Matrix> {
        match self.entries.get(&id).filter(|entry| entry.is_matrix)?.ty {
            Type::Array { element, length } => Some(Matrix {
                component: self.component(element).ok()?,
                rows: self.shape(element)?.width.into(),
                columns: length? as usize,
            }),
            _ => None,
        }
    }

    /// Of the components of a scalar, a vector or a matrix, or of the first member of a struct. All else has words.
    pub(super) fn bits(&self, id: Id) -> Width {
        match self.entries.get(&id).map(|entry| entry.ty) {
            Some(Type::Scalar { bits, .. }) => bits,
            Some(
                Type::Vector { component: part, .. }
                | Type::Array { element: part, .. }
                | Type::Struct { members: &[part, ..] },
            ) => self.bits(part),
            _ => Width::Bits32,
        }
    }

    pub(super) fn has_shorts(&self) -> bool {
        self.entries.values().any(|entry| matches!(entry.ty, Type::Scalar { bits: Width::Bits16, .. }))
    }

    /// Whether a pointer to this stands for one resource.
    pub(super) fn is_descriptor(&self, class: StorageClass, pointee: Id) -> bool {
        self.entries.get(&pointee).is_some_and(|entry| match class {
            StorageClass::UniformConstant => matches!(entry.ty, Type::Image(_) | Type::Sampler),
            StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PushConstant => {
                entry.is_block && matches!(entry.ty, Type::Struct { .. })
            }
            _ => false,
        })
    }

    /// The type of samplers, of which a module has one.
    pub(super) fn sampler(&self) -> Id {
        self.sampler
    }

    /// The scalars of a type that is one leaf.
    pub(super) fn leaf_width(&self, id: Id) -> Option<u8> {
        let entry = self
            .entries
            .get(&id)
            .filter(|entry| !matches!(entry.ty, Type::Array { .. } | Type::Struct { .. }))?;
        entry.size.filter(|size| size.leaves == 1).map(|size| size.scalars as u8)
    }

    /// How the words of a scalar or a vector are to be read.
    pub(super) fn number_kind(&self, id: Id) -> Result<machine::Kind> {
        Ok(match self.get(self.component(id)?)? {
            Type::Scalar { kind: Kind::Float, .. } => machine::Kind::Float,
            Type::Scalar { is_signed: true, .. } => machine::Kind::Int,
            _ => machine::Kind::Uint,
        })
    }

    /// The type of a vector's components. Any other type is its own.
    pub(super) fn component(&self, id: Id) -> Result<Id> {
        Ok(if let Type::Vector { component, .. } = self.get(id)? { component } else { id })
    }

    /// How many components, elements or members a type has, if it is a composite of known size.
    pub(super) fn count(&self, id: Id) -> Result<Option<u32>> {
        Ok(match self.get(id)? {
            Type::Vector { width, .. } => Some(width.into()),
            Type::Array { length, .. } => length,
            Type::Struct { members } => Some(members.len() as u32),
            _ => None,
        })
    }

    /// The type of a composite's component, element or member, and where that starts.
    pub(super) fn part(&self, id: Id, index: u32) -> Result<(Id, Size)> {
        let in_range = self.count(id)?.is_some_and(|count| index < count);
        let (entry, index) = (self.entry(id)?, index as usize);
        match entry.ty {
            Type::Vector { component: element, .. } | Type::Array { element, .. } if in_range => {
                Ok((element, Size { scalars: index * self.size(element)?.scalars, leaves: 0 }))
            }
            Type::Struct { members } if in_range => Ok((members[index], entry.starts[index])),
            _ => invalid!("type %{id} has no part with the index {index}"),
        }
    }

    /// The type that `path` leads to inside a value, and the first of its scalars.
    pub(super) fn descend(&self, id: Id, path: &[u32]) -> Result<(Id, usize)> {
        path.iter().try_fold((id, 0), |(id, first), &index| {
            let (part, start) = self.part(id, index)?;
            Ok((part, first + start.scalars))
        })
    }
}

impl Entry<'_> {
    fn append(&mut self, member: &Self) {
        self.starts.push(self.size.unwrap_or_default());
        self.size = self.size.zip(member.size).map(|(before, size)| Size {
            scalars: before.scalars.saturating_add(size.scalars),
            leaves: before.leaves.saturating_add(size.leaves),
        });
        self.depth = self.depth.max(member.depth + 1);
        self.parts += member.parts;
    }
}

fn number_width(bits: u32) -> Result<Width> {
    let Some(width) = width_of(bits) else { unsupported!("numbers of {bits} bits") };
    Ok(width)
}

fn dimension(dim: u32) -> Result<Dimension> {
    Ok(match enumerant(dim, Dim::from_u32, "image dimension")? {
        Dim::DimBuffer => Dimension::Buffer,
        Dim::Dim1D => Dimension::Line,
        Dim::Dim2D => Dimension::Plane,
        Dim::Dim3D => Dimension::Volume,
        Dim::DimCube => Dimension::Cube,
        dim => unsupported!("images of {dim:?}"),
    })
}

fn channels(format: u32) -> Result<u8> {
    use ImageFormat::{R32f, R32i, R32ui, Rg32f, Rg32i, Rg32ui, Rgba32f, Rgba32i, Rgba32ui, Unknown};
    match enumerant(format, ImageFormat::from_u32, "image format")? {
        R32ui | R32i | R32f => Ok(1),
        Rg32ui | Rg32i | Rg32f => Ok(2),
        Rgba32ui | Rgba32i | Rgba32f | Unknown => Ok(4),
        format => unsupported!("the image format {format:?}"),
    }
}
