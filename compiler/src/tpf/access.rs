//! Instruction selection for uses of buffers and textures.

use hlslsmith_hlsl::Span;
use hlslsmith_ir::{self as ir, Dest, Handle, Mask, Module, Stmt, Swizzle, Use};
use hlslsmith_machine::{Access, Role, Shape};
use hlslsmith_tpf::{Components, Instruction, Opcode, Operand};

use super::operands::{selected, swizzled, whole};
use super::resources::file;
use super::select::{Selector, components};
use crate::Error;

impl Selector<'_> {
    pub(super) fn access(&mut self, it: &Use) -> Result<(), Error> {
        match (it.access, it.dest) {
            (Access::Store | Access::Write, _) => self.push(self.store(it)),
            (Access::Increment | Access::Decrement, _) => self.count(it),
            (Access::LoadShorts | Access::StoreShorts, _) => {
                return Err(Error::unsupported(super::doubles::SHORTS));
            }
            (Access::Atomic(atomic), _) => self.atomic(it, atomic),
            (_, None) => {}
            (Access::Measure, Some(dest)) => self.measure(it, dest),
            (Access::Load | Access::Fetch, Some(dest)) => self.fetch(it, dest),
            (Access::Sample | Access::Gather(_), Some(dest)) => self.push(self.sample(it, dest)?),
        }
        Ok(())
    }

    pub(super) fn named(&self, handle: Handle, components: Components) -> Operand {
        Operand::new(file(self.module.resource(handle.resource)), &[handle.resource.0], components)
    }

    /// The slots past its width repeat the first, so that nothing else counts as read. One that is not given is zero.
    pub(super) fn vector(&self, it: &Use, role: Role) -> Operand {
        let Some(argument) = it.argument(role) else { return Operand::vector([0; 4]) };
        swizzled(
            self.source(argument.operand),
            [0, 1, 2, 3].map(|slot| if slot < argument.width { slot } else { 0 }),
        )
    }

    pub(super) fn word(&self, it: &Use, role: Role) -> Operand {
        selected(self.vector(it, role), 0)
    }

    /// The instructions that load and store, and the operands that say where.
    fn address(&self, it: &Use) -> ([Opcode; 2], Vec<Operand>) {
        use Opcode::*;
        let (resource, address) =
            (self.module.resource(it.resource.resource), self.vector(it, Role::Address));
        match resource.shape {
            Shape::Structured => {
                let has_index = it.argument(Role::Address).is_some_and(|address| address.width > 1);
                let index = if has_index { selected(address.clone(), 1) } else { Operand::scalar(0) };
                ([LdStructured, StoreStructured], vec![index, selected(address, 0)])
            }
            Shape::Texels { .. } => {
                ([if resource.is_writable { LdUavTyped } else { Ld }, StoreUavTyped], vec![address])
            }
            _ => ([LdRaw, StoreRaw], vec![selected(address, 0)]),
        }
    }

    fn store(&self, it: &Use) -> Instruction {
        let ([_, opcode], mut operands) = self.address(it);
        let width =
            it.argument(Role::Value).filter(|_| it.access == Access::Store).map_or(4, |value| value.width);
        operands.insert(0, self.named(it.resource, Components::Mask(Mask::first(width).0)));
        operands.push(if width == 1 { self.word(it, Role::Value) } else { self.vector(it, Role::Value) });
        Instruction::new(opcode, operands)
    }

    fn fetch(&mut self, it: &Use, dest: Dest) {
        let ([opcode, _], mut operands) = self.address(it);
        let (shape, offset) = (self.module.resource(it.resource.resource).shape, immediate_offset(it));
        if opcode == Opcode::Ld && shape.is_texture() {
            // The level goes in w, whatever the dimension.
            let place = self.fresh(Mask::first(shape.coordinates()));
            let part = |mask: Mask| Operand { components: Components::Mask(mask.0), ..place.clone() };
            let slots = [0, 1, 2].map(|slot| slot.min(shape.coordinates() - 1));
            let address = std::mem::replace(
                &mut operands[0],
                swizzled(whole(&place), [slots[0], slots[1], slots[2], 3]),
            );
            self.emit(Opcode::Mov, [place.clone(), address]);
            self.emit(Opcode::Mov, [part(Mask::only(3)), self.word(it, Role::Level)]);
            if let Some(moved) = it.argument(Role::Offset).filter(|_| offset.is_none()) {
                self.emit(
                    Opcode::IAdd,
                    [part(Mask::first(moved.width)), whole(&place), self.source(moved.operand)],
                );
            }
        }
        operands.insert(0, self.destination(dest));
        operands.push(self.named(it.resource, components(it.swizzle)));
        self.push(Instruction::new(opcode, operands).with_texel_offset(offset.unwrap_or_default()));
    }

    fn count(&mut self, it: &Use) {
        let opcode =
            if it.access == Access::Increment { Opcode::ImmAtomicAlloc } else { Opcode::ImmAtomicConsume };
        let count = self.fresh(Mask::X);
        self.emit(opcode, [count.clone(), self.named(it.resource, Components::None)]);
        if let Some(dest) = it.dest {
            self.emit(Opcode::Mov, [self.destination(dest), swizzled(whole(&count), [0; 4])]);
        }
    }

    fn measure(&mut self, it: &Use, dest: Dest) {
        let resource = self.module.resource(it.resource.resource);
        if resource.shape.is_texture() {
            let texture = self.named(it.resource, components(it.swizzle));
            let operands = [self.destination(dest), self.word(it, Role::Level), texture];
            return self.push(
                Instruction::new(Opcode::ResInfo, operands).with_controls(Instruction::SIZES_AS_UINTS),
            );
        }
        // `bufinfo` gives only the length.
        let stride = if resource.shape == Shape::Structured { 4 * resource.element.len() as u32 } else { 0 };
        let lengths: Mask = dest.mask.components().filter(|&slot| it.swizzle.0[slot] == 0).collect();
        let others = dest.mask.without(lengths);
        if !lengths.is_empty() {
            let buffer = self.named(it.resource, components(Swizzle::splat(0)));
            self.emit(Opcode::BufInfo, [self.destination(Dest { mask: lengths, ..dest }), buffer]);
        }
        if !others.is_empty() {
            let known = ir::Operand::Constant([0, stride, 0, 1]).swizzled(it.swizzle);
            self.emit(Opcode::Mov, [self.destination(Dest { mask: others, ..dest }), self.source(known)]);
        }
    }

    fn sample(&self, it: &Use, dest: Dest) -> Result<Instruction, Error> {
        let (offset, opcode) = (immediate_offset(it), sampling_opcode(it)?);
        let mut operands = vec![self.destination(dest)];
        operands.extend((opcode.form().destinations == 2).then(Operand::null));
        operands.push(self.vector(it, Role::Address));
        operands.extend(offset.is_none().then(|| self.vector(it, Role::Offset)));
        let (picks, channel) = match it.access {
            Access::Gather(channel) => (it.swizzle, Components::Select(channel)),
            _ if it.argument(Role::Reference).is_some() => (Swizzle::splat(0), Components::None),
            _ => (it.swizzle, Components::None),
        };
        operands.push(self.named(it.resource, components(picks)));
        operands.extend(it.sampler.map(|sampler| self.named(sampler, channel)));
        for role in [Role::Reference, Role::Level, Role::Bias, Role::Across, Role::Down, Role::Least] {
            match it.argument(role) {
                Some(_) if role == Role::Level && opcode == Opcode::SampleCLz => {}
                Some(argument) if argument.width > 1 => operands.push(self.vector(it, role)),
                Some(_) => operands.push(self.word(it, role)),
                None => {}
            }
        }
        Ok(Instruction::new(opcode, operands).with_texel_offset(offset.unwrap_or_default()))
    }
}

fn sampling_opcode(it: &Use) -> Result<Opcode, Error> {
    use Opcode::*;
    let has = |role| it.argument(role).is_some();
    let is_moved = immediate_offset(it).is_none();
    let refuse = |what: &str| Err(Error::refusal(&format!("TPF has no {what}"), Span::default()));
    let (plain, bounded) = match (it.access, it.argument(Role::Level).map(|level| level.operand)) {
        (Access::Gather(_), _) if has(Role::Reference) => {
            return Ok(if is_moved { Gather4PoC } else { Gather4C });
        }
        (Access::Gather(_), _) => return Ok(if is_moved { Gather4Po } else { Gather4 }),
        _ if is_moved => return refuse("sample whose offset is not a constant from -8 to 7"),
        (_, Some(_)) if !has(Role::Reference) => return Ok(SampleL),
        (_, Some(ir::Operand::Constant([0, ..]))) => return Ok(SampleCLz),
        (_, Some(_)) => return refuse("comparison at a level other than 0"),
        _ if has(Role::Reference) => (SampleC, SampleCClamp),
        _ if has(Role::Across) => (SampleD, SampleDClamp),
        _ if has(Role::Bias) => (SampleB, SampleBClamp),
        _ => (Sample, SampleClamp),
    };
    Ok(if has(Role::Least) { bounded } else { plain })
}

/// `None` if it has an offset that does not fit in the instruction.
fn immediate_offset(it: &Use) -> Option<[i32; 3]> {
    let Some(offset) = it.argument(Role::Offset) else { return Some([0; 3]) };
    let ir::Operand::Constant(words) = offset.operand else { return None };
    let parts =
        [0, 1, 2].map(|axis| if axis < offset.width { words[usize::from(axis)].cast_signed() } else { 0 });
    parts.iter().all(|part| (-8..8).contains(part)).then_some(parts)
}

/// Whether some sample's offset is not the constant that TPF needs.
pub(super) fn has_unfolded_offset(module: &Module) -> bool {
    let is_unfolded = |stmt: &Stmt| matches!(stmt, Stmt::Access(it) if it.access == Access::Sample && immediate_offset(it).is_none());
    ir::contains(&module.functions[0].body, &is_unfolded)
}
