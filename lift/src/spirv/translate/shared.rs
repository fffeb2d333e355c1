//! Workgroup memory, barriers and atomics.
//!
//! Each leaf of a workgroup variable is shared memory of its own, with a word for each component, or two for 64 bits.

use hlslsmith_ir::{Op, ResourceId, Stmt};
use hlslsmith_machine::{Barrier, Resource, Width};
use rspirv::spirv::{self, MemorySemantics, Scope};
use smallvec::smallvec;

use super::Translator;
use super::descriptors::Usage;
use super::memory::{Base, Leaf, Pointer};
use crate::builder::{Scalar, Scalars};
use crate::spirv::binary::{Id, Instruction};
use crate::spirv::types::Type;
use crate::spirv::{Result, team};
use crate::team::MAX_SHARED_WORDS;

/// A leaf in workgroup memory.
#[derive(Clone, Copy)]
pub(super) struct Shared {
    memory: ResourceId,
    rows: u32,
    components: u32,
    /// That of a component in memory, where a short one takes a whole word.
    width: Width,
}

impl Translator<'_> {
    pub(super) fn shared_variable(&mut self, variable: Instruction, ty: Id) -> Result<Pointer> {
        if variable.operands.len() > 1 {
            unsupported!("workgroup memory with a first value");
        }
        self.module.types.size(ty)?;
        let pointer = Pointer::new(ty, Base::Leaf(self.leaves.len()));
        self.add_shared_leaves(&self.module.name(variable.result), ty, 1)?;
        Ok(pointer)
    }

    fn add_shared_leaves(&mut self, name: &str, ty: Id, rows: u32) -> Result {
        let types = &self.module.types;
        match (types.get(ty)?, types.leaf_width(ty)) {
            (Type::Array { element, length }, _) => {
                self.add_shared_leaves(name, element, rows * length.unwrap_or(1))?
            }
            (Type::Struct { members }, _) => {
                members.iter().try_for_each(|&member| self.add_shared_leaves(name, member, rows))?
            }
            (_, Some(components)) => {
                let (components, width) = (u32::from(components), types.bits(ty).max(Width::Bits32));
                let words = (rows * components * width.bits() / 32) as usize;
                self.shared_words += words;
                if self.shared_words > MAX_SHARED_WORDS {
                    unsupported!("workgroup memory of more than {MAX_SHARED_WORDS} words");
                }
                let memory = self.builder.module.add_resource(Resource::shared(name, words));
                self.leaves.push(Leaf::Shared(Shared { memory, rows, components, width }));
            }
            (_, None) => {}
        }
        self.spend(1)
    }

    /// The byte of a `component` of the vector that `pointer` leads to.
    fn shared_address(&mut self, pointer: &Pointer, leaf: Shared, component: Scalar) -> [Scalar; 1] {
        let bytes = leaf.width.bits() / 8;
        self.builder.bound(component, leaf.components);
        let row = self.checked(pointer, pointer.row, leaf.rows);
        let row = self.builder.with(Op::UMin, row, leaf.rows);
        let (start, further) = (
            self.builder.with(Op::Mul, row, bytes * leaf.components),
            self.builder.with(Op::Mul, component, bytes),
        );
        [self.builder.compute_scalar(Op::Add, [start, further])]
    }

    pub(super) fn load_shared(
        &mut self,
        pointer: &Pointer,
        leaf: Shared,
        first: Scalar,
        count: usize,
    ) -> Scalars {
        let address = self.shared_address(pointer, leaf, first);
        self.builder.load_numbers(leaf.memory.into(), &address, leaf.width, count)
    }

    pub(super) fn store_shared(&mut self, pointer: &Pointer, leaf: Shared, first: u32, values: &[Scalar]) {
        let address = self.shared_address(pointer, leaf, Scalar::Constant(first));
        self.builder.store_numbers(leaf.memory.into(), &address, leaf.width, values);
    }

    pub(super) fn barrier(&mut self, Instruction { op, operands, .. }: Instruction) -> Result {
        let Some(constants) = operands.iter().map(|&id| self.module.constant(id)).collect::<Option<Vec<_>>>()
        else {
            unsupported!("a barrier whose scope or semantics is computed")
        };
        let waits = op == spirv::Op::ControlBarrier;
        let &[.., scope, semantics] = &constants[..] else { unreachable!("the grammar asks for both") };
        if waits && constants[0] != Scope::Workgroup as u32 {
            unsupported!("a barrier on another scope than a workgroup");
        }
        let is_narrow = [Scope::Subgroup as u32, Scope::Invocation as u32].contains(&scope);
        let orders = |memory: MemorySemantics| !is_narrow && semantics & memory.bits() != 0;
        self.builder.push(Stmt::Barrier(Barrier {
            waits,
            orders_shared: orders(MemorySemantics::WORKGROUP_MEMORY),
            orders_resources: orders(MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY),
        }));
        self.spend(1)
    }

    pub(super) fn texel_pointer(&mut self, Instruction { ty, operands, .. }: Instruction) -> Result<Pointer> {
        let (image, Type::Pointer { pointee, .. }) = (self.pointer(operands[0])?, self.module.types.get(ty)?)
        else {
            unreachable!("it has been validated")
        };
        let (handle, given) = (self.load(&image)?[0], self.values.data(operands[1])?);
        let address = std::array::from_fn(|axis| given.get(axis).copied().unwrap_or(Scalar::Constant(0)));
        Ok(Pointer::new(pointee, Base::Texel { handle, image: image.pointee, address }))
    }

    pub(super) fn atomic(&mut self, instruction: Instruction) -> Result<Scalars> {
        let (pointer, width) =
            (self.pointer(instruction.operands[0])?, self.module.types.bits(instruction.ty));
        let atomic = team::atomic(instruction.op).expect("it is an atomic instruction");
        let given = team::atomic_operands(instruction).iter().map(|&id| self.values.scalar(id));
        let mut given = given.collect::<Result<Scalars>>()?;
        if given.is_empty() {
            given.push(Scalar::Constant(1));
        }
        if matches!(instruction.op, spirv::Op::AtomicISub | spirv::Op::AtomicIDecrement) {
            given = match (given[0], width) {
                (Scalar::Constant(step), Width::Bits32) => smallvec![Scalar::Constant(step.wrapping_neg())],
                _ => self.builder.operate(Op::Neg, width, &[&given]),
            };
        }
        let (value, reference) = (
            self.builder.regroup(width, Width::Bits32, &given[..1]),
            self.builder.regroup(width, Width::Bits32, &given[1..]),
        );
        let operands = [&value[..], &reference[..]];
        let component = pointer.component.unwrap_or(Scalar::Constant(0));
        let words = match pointer.base {
            Base::Block(place) if self.is_counter(place)? => {
                return self.count(&pointer, place, atomic, &value);
            }
            Base::Block(place) => self.update_in_block(&pointer, place, atomic, operands)?,
            Base::Texel { handle, image, address } => {
                self.with_resource((handle, image), Usage::Plain, 1, &mut |this, image| {
                    let resource = this.builder.module.resource(image.resource);
                    require!(resource.is_writable, "a NonWritable buffer is stored to");
                    let axes = usize::from(resource.shape.coordinates()).min(3);
                    Ok(this.builder.atomic(atomic, image, &address[..axes], operands))
                })?
            }
            Base::Leaf(leaf) => {
                let Some(&Leaf::Shared(leaf)) = self.leaves.get(leaf) else {
                    invalid!("an atomic operation is on memory that is not shared")
                };
                let address = self.shared_address(&pointer, leaf, component);
                self.builder.atomic(atomic, leaf.memory.into(), &address, operands)
            }
            Base::Descriptors(..) | Base::Opaque(_) => invalid!("a uniform is stored to"),
        };
        Ok(self.builder.regroup(Width::Bits32, width, &words))
    }
}
