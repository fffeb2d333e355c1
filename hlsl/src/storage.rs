//! Where a structured or raw buffer holds the components of a value. As in C, each is aligned to its own size, and a
//! struct to that of its widest.

use hlslsmith_machine::{Kind, Width};

use crate::{Scalar, StructType, Type};

/// The layout of a struct.
#[derive(Debug)]
pub(crate) struct Packing {
    /// Of each field, in bytes.
    starts: Vec<usize>,
    bytes: usize,
    alignment: usize,
    is_plain: bool,
}

impl StructType {
    fn packing(&self) -> &Packing {
        self.packing.get_or_init(|| {
            let mut packing = Packing { starts: Vec::new(), bytes: 0, alignment: 2, is_plain: true };
            for field in &self.fields {
                let start = packing.bytes.next_multiple_of(field.ty.alignment());
                packing.starts.push(start);
                packing.bytes = start + field.ty.bytes();
                packing.alignment = packing.alignment.max(field.ty.alignment());
                packing.is_plain &= field.ty.is_plain();
            }
            Packing { bytes: packing.bytes.next_multiple_of(packing.alignment), ..packing }
        })
    }
}

impl Type {
    /// Whether [each component is](Scalar::is_plain).
    pub fn is_plain(&self) -> bool {
        match self.innermost() {
            Self::Struct(record) => record.packing().is_plain,
            other => other.scalar().is_none_or(Scalar::is_plain),
        }
    }

    /// Whether some component passes `test`, which no plain one may.
    pub fn has_sized(&self, test: fn(Scalar) -> bool) -> bool {
        !self.is_plain() && (0..self.size()).any(|index| test(self.component(index)))
    }

    /// With any padding at its end.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Array(array) => array.length * array.element.bytes(),
            Self::Struct(record) => record.packing().bytes,
            _ => self.size() * self.alignment(),
        }
    }

    /// In bytes.
    pub fn alignment(&self) -> usize {
        match self.innermost() {
            Self::Struct(record) => record.packing().alignment,
            other => other.scalar().map_or(4, Scalar::bytes),
        }
    }

    /// The byte at which a buffer holds the component that [comes](Self::stored_at) at this `position` there.
    pub fn byte_at(&self, position: usize) -> usize {
        match self {
            Self::Array(array) => {
                let size = array.element.size();
                position / size * array.element.bytes() + array.element.byte_at(position % size)
            }
            Self::Struct(record) => {
                let index = record.fields.partition_point(|field| field.offset <= position) - 1;
                let field = &record.fields[index];
                record.packing().starts[index] + field.ty.byte_at(position - field.offset)
            }
            _ => position * self.alignment(),
        }
    }

    /// The words from one component to the next in shared memory, whose layout no one can see.
    pub fn shared_stride(&self) -> usize {
        1 + usize::from(self.has_sized(|scalar| scalar.width() == Width::Bits64))
    }

    /// How to read each word that a buffer has of it.
    pub(crate) fn words(&self) -> Vec<Kind> {
        let mut words = vec![Kind::Uint; self.bytes().div_ceil(4)];
        (0..self.size())
            .for_each(|index| words[self.byte_at(index) / 4] = self.component(index).kind_of_word());
        words
    }
}

impl Scalar {
    /// How to read a word that holds one, or a part of one.
    pub(crate) fn kind_of_word(self) -> Kind {
        if self.width() == Width::Bits32 { self.kind() } else { Kind::Uint }
    }
}
