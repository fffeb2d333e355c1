//! Types, values and functions.

use std::ops::Index;

use crate::{Block, Operation};

/// Two types are the same if their ids are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(pub(crate) u32);

/// Indexes [`Module::values`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ValueId(pub u32);

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub(crate) types: Vec<Type>,
    /// The global ones, and then those of each function.
    pub values: Vec<Value>,
    /// Those that have a body.
    pub functions: Vec<Function>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Label,
    Metadata,
    /// Of 1 to 64 bits.
    Int(u32),
    /// Of 16, 32 or 64 bits.
    Float(u32),
    Pointer {
        to: TypeId,
        space: u32,
    },
    Array {
        length: u32,
        element: TypeId,
    },
    Vector {
        length: u32,
        element: TypeId,
    },
    /// A literal struct has an empty name.
    Struct {
        name: String,
        fields: Vec<TypeId>,
    },
    Function {
        result: TypeId,
        parameters: Vec<TypeId>,
    },
}

#[derive(Clone, Debug)]
pub struct Value {
    pub ty: TypeId,
    /// Often empty.
    pub name: String,
    pub definition: Definition,
}

#[derive(Clone, Debug)]
pub enum Definition {
    /// The value is its address.
    Global {
        is_constant: bool,
        initialiser: Option<ValueId>,
    },
    Function,
    /// A parameter, or the result of an instruction.
    Local,
    Undef,
    /// Of a type that is not a number.
    Zero,
    /// An integer or a float. The bits above its width are clear.
    Bits(u64),
    /// An array or vector of numbers, each as in [`Self::Bits`].
    Data(Vec<u64>),
    Aggregate(Vec<ValueId>),
    /// An operation on constants.
    Expression(Operation),
}

#[derive(Clone, Debug)]
pub struct Function {
    pub value: ValueId,
    pub parameters: Vec<ValueId>,
    /// It starts in the first.
    pub blocks: Vec<Block>,
}

impl Module {
    pub fn type_of(&self, value: ValueId) -> &Type {
        &self[self[value].ty]
    }

    /// The bits of a constant number.
    pub fn bits(&self, value: ValueId) -> Option<u64> {
        if let Definition::Bits(bits) = self[value].definition { Some(bits) } else { None }
    }
}

impl Type {
    /// The type of part `index` of an aggregate.
    pub fn part(&self, index: u64) -> Option<TypeId> {
        match self {
            Self::Array { length, element } | Self::Vector { length, element } => {
                (index < u64::from(*length)).then_some(*element)
            }
            Self::Struct { fields, .. } => fields.get(usize::try_from(index).ok()?).copied(),
            _ => None,
        }
    }

    /// How many parts an aggregate has.
    pub fn parts(&self) -> Option<usize> {
        match self {
            Self::Array { length, .. } | Self::Vector { length, .. } => Some(*length as usize),
            Self::Struct { fields, .. } => Some(fields.len()),
            _ => None,
        }
    }

    /// The width of a number.
    pub fn bits(&self) -> Option<u32> {
        if let Self::Int(bits) | Self::Float(bits) = *self { Some(bits) } else { None }
    }
}

impl Index<TypeId> for Module {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.types[id.0 as usize]
    }
}

impl Index<ValueId> for Module {
    type Output = Value;

    fn index(&self, id: ValueId) -> &Value {
        &self.values[id.0 as usize]
    }
}
