//! Variables, pointers, loads and stores.
//!
//! A variable is split into its leaves. A leaf outside all arrays is a register; one inside is an IR array with a
//! row for each element, so `struct { uint a; int2 b[3]; } s[2]` becomes arrays of two and of six rows. Blocks are
//! not split: see [`buffers`](super::buffers).
//!
//! Each run-time index is checked against its own dimension, so that one out of range never lands on a neighbour.

use hlslsmith_ir::{self as ir, Case, Fallout, Memory, Op, Register, Stmt};
use rspirv::spirv::{BuiltIn, StorageClass};
use smallvec::{SmallVec, smallvec};

use super::buffers::Place;
use super::descriptors::MAX_ELEMENTS;
use super::shared::Shared;
use super::{Translator, Value};
use crate::builder::{Scalar, Scalars, components};
use crate::spirv::Result;
use crate::spirv::binary::Id;
use crate::spirv::types::Type;

/// The most words in all arrays together.
const MAX_ARRAY_WORDS: usize = 1 << 18;

#[derive(Clone)]
pub(super) enum Leaf {
    Register(Register),
    Array(ir::ArrayId),
    Input(Scalars),
    /// An input that says where the lane is among the others. It is asked for at each load, since a lane may become a helper.
    Seat(BuiltIn),
    Shared(Shared),
}

#[derive(Clone)]
pub(super) struct Pointer {
    pub(super) pointee: Id,
    pub(super) base: Base,
    /// What the indices into arrays come to.
    pub(super) row: Scalar,
    /// The indices that may be out of range, each with the length of its array.
    pub(super) bounds: SmallVec<[(Scalar, u32); 1]>,
    /// If set, this points at that component of the pointee.
    pub(super) component: Option<Scalar>,
}

#[derive(Clone, Copy)]
pub(super) enum Base {
    /// The pointee's first leaf.
    Leaf(usize),
    /// The pointee is an array within this descriptor.
    Descriptors(usize, StorageClass),
    /// The pointee is the image or sampler with this handle.
    Opaque(Scalar),
    Block(Place),
    /// The pointee is a texel of the image with this handle and type. Only atomics may use it.
    Texel {
        handle: Scalar,
        image: Id,
        address: [Scalar; 3],
    },
}

impl Pointer {
    pub(super) fn new(pointee: Id, base: Base) -> Self {
        Self { pointee, base, row: Scalar::Constant(0), bounds: SmallVec::new(), component: None }
    }
}

impl Translator<'_> {
    /// A new variable that holds `initializer`.
    pub(super) fn allocate(&mut self, ty: Id, initializer: Option<Id>) -> Result<Pointer> {
        let count = self.module.types.size(ty)?.scalars;
        let pointer = Pointer::new(ty, Base::Leaf(self.leaves.len()));
        self.add_leaves(ty, None)?;
        if let Some(initializer) = initializer {
            self.store(&pointer, &Scalars::from(self.values.data(initializer)?))?;
        } else if self.builder.loop_start.is_some() {
            // The last trip's call must leave nothing behind.
            let poison = self.builder.cause(Fallout::Poison);
            self.store(&pointer, &vec![poison; count])?;
        }
        Ok(pointer)
    }

    fn add_leaves(&mut self, ty: Id, rows: Option<u32>) -> Result {
        let types = &self.module.types;
        match (types.get(ty)?, types.leaf_width(ty), rows) {
            (Type::Array { element, length }, ..) => {
                self.add_leaves(element, length.map(|n| n * rows.unwrap_or(1)))?
            }
            (Type::Struct { members }, ..) => {
                members.iter().try_for_each(|&member| self.add_leaves(member, rows))?
            }
            (_, Some(width), None) => self.leaves.push(Leaf::Register(self.builder.register(width.into()))),
            (_, Some(width), Some(rows)) => {
                self.array_words += rows as usize * usize::from(width);
                if self.array_words > MAX_ARRAY_WORDS {
                    unsupported!("more than {MAX_ARRAY_WORDS} words in arrays");
                }
                let array = self.builder.module.add_array(ir::Array { rows, width });
                self.leaves.push(Leaf::Array(array));
            }
            (_, None, _) => {}
        }
        self.spend(1)
    }

    /// A pointer to the whole of what a handle stands for.
    pub(super) fn enter(&mut self, handle: Scalar, class: StorageClass, pointee: Id) -> Result<Pointer> {
        let is_opaque = class == StorageClass::UniformConstant;
        let base =
            if is_opaque { Base::Opaque(handle) } else { Base::Block(self.place(handle, class, pointee)?) };
        Ok(Pointer::new(pointee, base))
    }

    pub(super) fn access_chain(&mut self, base: Id, indices: &[Id]) -> Result<Value> {
        let base = self.pointer(base)?;
        let pointer = indices.iter().try_fold(base, |pointer, &index| {
            self.index(index).and_then(|index| self.step(pointer, index))
        })?;
        Ok(match pointer.base {
            Base::Opaque(handle) => Value::Data(smallvec![handle]),
            Base::Block(place) if place.block == pointer.pointee => Value::Data(smallvec![place.handle]),
            _ => Value::Pointer(pointer),
        })
    }

    /// A pointer to a member, element or component.
    fn step(&mut self, pointer: Pointer, index: Scalar) -> Result<Pointer> {
        self.spend(1)?;
        match (self.module.types.get(pointer.pointee)?, index) {
            (Type::Struct { .. }, Scalar::Constant(member)) => self.member(pointer, member),
            (Type::Array { element, length }, _) => self.element(pointer, element, length, index),
            _ => Ok(Pointer { component: Some(index), ..pointer }),
        }
    }

    pub(super) fn member(&mut self, pointer: Pointer, member: u32) -> Result<Pointer> {
        let (pointee, start) = self.module.types.part(pointer.pointee, member)?;
        let base = match pointer.base {
            Base::Leaf(first) => Base::Leaf(first + start.leaves),
            Base::Block(place) => Base::Block(self.block_member(place, pointer.pointee, member)?),
            Base::Descriptors(..) | Base::Opaque(_) | Base::Texel { .. } => {
                unreachable!("these lead to no struct")
            }
        };
        Ok(Pointer { pointee, base, ..pointer })
    }

    fn element(
        &mut self,
        mut pointer: Pointer,
        element: Id,
        length: Option<u32>,
        index: Scalar,
    ) -> Result<Pointer> {
        if let Base::Block(place) = pointer.base {
            return Ok(Pointer { pointee: element, ..self.block_element(pointer, place, length, index)? });
        }
        let length = length.unwrap_or(MAX_ELEMENTS);
        let earlier = self.builder.compute_scalar(Op::Mul, [pointer.row, Scalar::Constant(length)]);
        pointer.row = self.builder.compute_scalar(Op::Add, [earlier, index]);
        pointer.bounds.push((index, length));
        match pointer.base {
            Base::Descriptors(descriptor, class) if self.module.types.is_descriptor(class, element) => {
                // An element out of range is no fault until it is used.
                let row = self.checked(&pointer, pointer.row, u32::MAX);
                let handle = self.handle(descriptor, row);
                self.enter(handle, class, element)
            }
            _ => Ok(Pointer { pointee: element, ..pointer }),
        }
    }

    /// `address`, or all ones if any index is out of range. The access itself checks that it is below `end`.
    pub(super) fn checked(&mut self, pointer: &Pointer, address: Scalar, end: u32) -> Scalar {
        let unchecked = pointer.bounds.iter().filter(|&&(index, length)| index != address || length < end);
        unchecked.fold(address, |address, &(index, length)| {
            let is_outside = self.builder.compute_scalar(Op::UGe, [index, Scalar::Constant(length)]);
            self.builder.compute_scalar(Op::Or, [address, is_outside])
        })
    }

    fn row(&mut self, pointer: &Pointer, array: ir::ArrayId) -> Scalar {
        self.checked(pointer, pointer.row, self.builder.module.arrays[array.0 as usize].rows)
    }

    /// Calls `visit` with a pointer to each scalar, vector or handle in the pointee, in order, and with its width.
    fn for_each_vector(
        &mut self,
        pointer: &Pointer,
        visit: &mut impl FnMut(&mut Self, &Pointer, usize) -> Result,
    ) -> Result {
        if let Some(width) = self.module.types.leaf_width(pointer.pointee) {
            return visit(self, pointer, width.into());
        }
        self.module.types.size(pointer.pointee)?;
        for index in 0..self.module.types.count(pointer.pointee)?.unwrap_or(0) {
            let part = self.step(pointer.clone(), Scalar::Constant(index))?;
            self.for_each_vector(&part, visit)?;
        }
        Ok(())
    }

    pub(super) fn load_through(&mut self, pointer: Id) -> Result<Scalars> {
        let pointer = self.pointer(pointer)?;
        self.load(&pointer)
    }

    pub(super) fn load(&mut self, pointer: &Pointer) -> Result<Scalars> {
        if let Base::Leaf(_) = pointer.base {
            // No robustness feature covers a shader's own arrays.
            pointer.bounds.iter().for_each(|&(index, length)| self.builder.bound(index, length));
        }
        if let (Base::Block(place), Some(Scalar::Constant(index))) = (pointer.base, pointer.component)
            && self.module.types.count(pointer.pointee)? > Some(index)
        {
            return self.load_numbers(pointer, self.component_of(pointer, place, index), 1);
        }
        // The other components may be another thread's.
        if let (Base::Leaf(leaf), Some(index)) = (pointer.base, pointer.component)
            && let Some(&Leaf::Shared(leaf)) = self.leaves.get(leaf)
        {
            return Ok(self.load_shared(pointer, leaf, index, 1));
        }
        let mut scalars = Scalars::new();
        self.for_each_vector(pointer, &mut |this, vector, width| {
            scalars.extend(this.load_vector(vector, width)?);
            Ok(())
        })?;
        Ok(match pointer.component {
            Some(index) => smallvec![self.builder.pick(&scalars, index)],
            None => scalars,
        })
    }

    fn load_vector(&mut self, pointer: &Pointer, width: usize) -> Result<Scalars> {
        Ok(match pointer.base {
            Base::Block(place) => self.load_numbers(pointer, place, width)?,
            Base::Opaque(handle) => smallvec![handle],
            Base::Descriptors(..) => unreachable!("an array is no leaf"),
            Base::Texel { .. } => invalid!("a pointer to a texel is loaded from"),
            Base::Leaf(leaf) => match self.leaves[leaf] {
                Leaf::Input(ref scalars) => scalars.clone(),
                Leaf::Seat(builtin) => self.builder.seat(builtin),
                Leaf::Shared(leaf) => self.load_shared(pointer, leaf, Scalar::Constant(0), width),
                Leaf::Register(register) => {
                    self.builder.snapshot(&components(register, width).collect::<Scalars>())
                }
                Leaf::Array(array) => {
                    let row = self.row(pointer, array);
                    self.builder.load(Memory::Array(array), row, 0, width)
                }
            },
        })
    }

    pub(super) fn store_through(&mut self, pointer: Id, values: &[Scalar]) -> Result {
        let pointer = self.pointer(pointer)?;
        self.store(&pointer, values)
    }

    pub(super) fn store(&mut self, pointer: &Pointer, mut values: &[Scalar]) -> Result {
        self.for_each_vector(pointer, &mut |this, vector, width| match vector.component {
            Some(Scalar::Constant(index)) if (index as usize) < width => {
                this.store_vector(vector, index, values)
            }
            Some(index) => this.store_component(vector, width, index, values),
            None => this.store_vector(vector, 0, values.split_off(..width).unwrap_or_default()),
        })
    }

    /// Stores to a component that is chosen at run time, and touches no other.
    fn store_component(
        &mut self,
        pointer: &Pointer,
        width: usize,
        index: Scalar,
        value: &[Scalar],
    ) -> Result {
        let (label, selector) = (self.builder.module.add_label(), self.builder.operand(index));
        let mut cases = Vec::new();
        for component in 0..width as u32 {
            let mut body = self.nested(|this| this.store_vector(pointer, component, value))?;
            body.push(Stmt::Break(label));
            cases.push(Case { values: vec![component], is_default: false, body });
        }
        cases.push(Case { values: Vec::new(), is_default: true, body: vec![Stmt::Unreachable] });
        self.builder.push(Stmt::Switch { label, selector, cases, hint: None });
        Ok(())
    }

    /// Stores to the components from `first` up.
    fn store_vector(&mut self, pointer: &Pointer, first: u32, values: &[Scalar]) -> Result {
        let leaf = match pointer.base {
            Base::Block(place) => {
                return self.store_numbers(pointer, self.component_of(pointer, place, first), values);
            }
            Base::Descriptors(..) | Base::Opaque(_) => invalid!("a uniform is stored to"),
            Base::Texel { .. } => invalid!("a pointer to a texel is stored to"),
            Base::Leaf(leaf) => leaf,
        };
        match self.leaves[leaf] {
            Leaf::Input(_) | Leaf::Seat(_) => invalid!("an input is stored to"),
            Leaf::Shared(leaf) => self.store_shared(pointer, leaf, first, values),
            Leaf::Register(register) => {
                let places = components(register, 4).skip(first as usize).take(values.len());
                self.builder.assign(&places.collect::<Scalars>(), values);
            }
            Leaf::Array(array) => {
                let row = self.row(pointer, array);
                self.builder.store(Memory::Array(array), row, first as usize, values);
            }
        }
        Ok(())
    }
}
