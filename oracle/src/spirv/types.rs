//! A module's types, and how each flattens.
//!
//! A value is a flat list of scalars. A variable is a list of *leaves*, one for each scalar or vector in its type
//! however many array elements repeat that.

use rspirv::spirv::{Dim, ImageFormat, Op, StorageClass};
use rustc_hash::FxHashMap;

use super::Result;
use super::binary::{Id, Instruction, enumerant};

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
    },
    Vector {
        component: Id,
        width: u8,
    },
    /// A run-time array has no length.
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
    /// With the number of words in a texel.
    TexelBuffer {
        width: u8,
    },
}

/// How much a type holds, or how much comes before one of its parts.
#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    pub(super) scalars: usize,
    pub(super) leaves: usize,
}

#[derive(Default)]
pub(super) struct Types<'a>(FxHashMap<Id, Entry<'a>>);

struct Entry<'a> {
    ty: Type<'a>,
    /// Missing for what has no flat form: pointers, functions and whatever holds a run-time array.
    size: Option<Size>,
    /// Where each member of a struct starts.
    starts: Vec<Size>,
    depth: u32,
    parts: u64,
}

impl<'a> Types<'a> {
    /// `length` is the value of the second operand, if that is a constant.
    pub(super) fn declare(&mut self, instruction: Instruction<'a>, length: Option<u32>) -> Result {
        let entry = self.measure(self.decode(instruction, length)?)?;
        if entry.depth > MAX_DEPTH || entry.parts > MAX_PARTS {
            unsupported!("a type more than {MAX_DEPTH} deep or of more than {MAX_PARTS} parts");
        }
        self.0.insert(instruction.result, entry);
        Ok(())
    }

    fn decode(&self, instruction: Instruction<'a>, length: Option<u32>) -> Result<Type<'a>> {
        const BUFFER: u32 = Dim::DimBuffer as u32;
        Ok(match (instruction.op, instruction.operands) {
            (Op::TypeVoid, _) => Type::Void,
            (Op::TypeBool, _) => Type::Scalar { kind: Kind::Bool, is_signed: false },
            (Op::TypeInt, &[32, sign]) => Type::Scalar { kind: Kind::Int, is_signed: sign != 0 },
            (Op::TypeFloat, &[32]) => Type::Scalar { kind: Kind::Float, is_signed: true },
            (Op::TypeInt | Op::TypeFloat, _) => unsupported!("numbers that are not 32 bits wide"),
            (Op::TypeVector, &[component, width @ 2..=4]) => {
                let is_scalar = matches!(self.get(component)?, Type::Scalar { .. });
                require!(is_scalar, "the components of {instruction} are not scalars");
                Type::Vector { component, width: width as u8 }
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
            (Op::TypeImage, &[_, BUFFER, _, _, _, _, format, ..]) => texel_buffer(format)?,
            (op, _) => unsupported!("this Op{op:?}"),
        })
    }

    fn measure(&self, ty: Type<'a>) -> Result<Entry<'a>> {
        let simple = |size| Entry { ty, size, starts: Vec::new(), depth: 0, parts: 1 };
        Ok(match ty {
            Type::Void | Type::TexelBuffer { .. } => simple(Some(Size::default())),
            Type::Scalar { .. } => simple(Some(Size { scalars: 1, leaves: 1 })),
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
        let Some(entry) = self.0.get(&id) else { invalid!("%{id} is used as a type but is not one") };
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
        match self.0.get(&id)?.ty {
            Type::Scalar { kind, .. } => Some(Shape { kind, width: 1 }),
            Type::Vector { component, width } => Some(Shape { width, ..self.shape(component)? }),
            _ => None,
        }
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

fn texel_buffer<'a>(format: u32) -> Result<Type<'a>> {
    use ImageFormat::{R32f, R32i, R32ui, Rgba32f, Rgba32i, Rgba32ui, Unknown};
    match enumerant(format, ImageFormat::from_u32, "image format")? {
        R32ui | R32i | R32f => Ok(Type::TexelBuffer { width: 1 }),
        Rgba32ui | Rgba32i | Rgba32f | Unknown => Ok(Type::TexelBuffer { width: 4 }),
        format => unsupported!("the image format {format:?}"),
    }
}
