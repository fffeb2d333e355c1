//! The instructions that use buffers and textures. Each is one [`Use`].

use hlslsmith_ir::{Argument, Dest, Handle, Mask, Op, Stmt, Swizzle, Use};
use hlslsmith_machine::{Access, Dimension, Role, Shape};
use hlslsmith_tpf::{self as tpf, Data, File, Instruction, Opcode};

use super::operands::swizzle;
use super::{Reader, Result, invalid, unsupported};
use crate::builder::{Scalar, Scalars};

/// A use whose arguments are being collected.
pub(super) struct Call {
    access: Access,
    resource: Handle,
    sampler: Option<Handle>,
    arguments: Vec<(Role, Scalars)>,
}

impl Call {
    pub(super) fn new(access: Access, resource: Handle) -> Self {
        Self { access, resource, sampler: None, arguments: Vec::new() }
    }

    pub(super) fn add(&mut self, role: Role, values: impl IntoIterator<Item = Scalar>) {
        self.arguments.push((role, values.into_iter().collect()));
    }
}

impl Reader<'_> {
    pub(super) fn load(&mut self, instruction: &Instruction) -> Result {
        let [destination, address @ .., resource] = &instruction.operands[..] else {
            return invalid("a load has too few operands");
        };
        let (handle, shape) = self.resource(instruction.opcode, resource)?;
        let is_typed = matches!(shape, Shape::Texels { .. });
        let mut call = Call::new(if is_typed { Access::Fetch } else { Access::Load }, handle);
        call.add(Role::Address, self.address(resource, shape, address)?);
        if instruction.opcode == Opcode::Ld && shape.is_texture() {
            call.add(Role::Level, self.source(&address[0], Mask::only(3), Data::Integer)?);
            add_offset(&mut call, instruction, shape);
        }
        self.perform_into(instruction, destination, call, swizzle(resource)?)
    }

    pub(super) fn store(&mut self, instruction: &Instruction) -> Result {
        let [resource, address @ .., value] = &instruction.operands[..] else {
            return invalid("a store has too few operands");
        };
        let (handle, shape) = self.resource(instruction.opcode, resource)?;
        let (access, mask) = match (shape, resource.components.mask()) {
            (Shape::Texels { .. }, 15) => (Access::Write, 15),
            (Shape::Texels { .. }, _) => return invalid("a typed store's mask must be xyzw"),
            (_, mask @ (1 | 3 | 7 | 15)) => (Access::Store, mask),
            _ => return invalid("a store's mask must be x, xy, xyz or xyzw"),
        };
        let mut call = Call::new(access, handle);
        call.add(Role::Address, self.address(resource, shape, address)?);
        call.add(Role::Value, self.source(value, Mask(mask), Data::Bits)?);
        self.perform(call, Mask::NONE, Swizzle::IDENTITY);
        Ok(())
    }

    /// `imm_atomic_alloc` and `imm_atomic_consume`.
    pub(super) fn count(&mut self, instruction: &Instruction) -> Result {
        let (handle, _) = self.resource(instruction.opcode, &instruction.operands[1])?;
        self.code.module.resources[handle.resource.0 as usize].has_counter = true;
        let access =
            if instruction.opcode == Opcode::ImmAtomicAlloc { Access::Increment } else { Access::Decrement };
        self.perform_into(instruction, &instruction.operands[0], Call::new(access, handle), Swizzle::splat(0))
    }

    /// `bufinfo` gives its one number in every component.
    pub(super) fn measure_buffer(&mut self, instruction: &Instruction) -> Result {
        let (handle, _) = self.resource(instruction.opcode, &instruction.operands[1])?;
        self.perform_into(
            instruction,
            &instruction.operands[0],
            Call::new(Access::Measure, handle),
            Swizzle::splat(0),
        )
    }

    /// `resinfo`.
    pub(super) fn measure_texture(&mut self, instruction: &Instruction) -> Result {
        let [destination, level, resource] = &instruction.operands[..] else {
            return invalid("it has too few operands");
        };
        let ((handle, shape), picks) = (self.resource(instruction.opcode, resource)?, swizzle(resource)?);
        let (place, mut call) = (self.place(destination)?, Call::new(Access::Measure, handle));
        call.add(Role::Level, [self.scalar(level)?]);
        let mut values = self.perform(call, place.mask, picks);
        let form = instruction.controls & Instruction::SIZE_FORM;
        if form != Instruction::SIZES_AS_UINTS {
            values = self.code.compute(Op::UToF, &[&values]);
        }
        if form == Instruction::SIZES_AS_RECIPROCALS {
            let sides = if is_cube(shape) { 2 } else { axes(shape) };
            for (value, _) in
                values.iter_mut().zip(place.mask.components()).filter(|(_, slot)| picks.0[*slot] < sides)
            {
                *value = self.code.compute_scalar(Op::FDiv, [Scalar::Constant(1f32.to_bits()), *value]);
            }
        }
        self.write(instruction, place, values)
    }

    /// Every form of `sample` and `gather4`.
    pub(super) fn sample(&mut self, instruction: &Instruction) -> Result {
        let (opcode, mut sources) = (instruction.opcode, instruction.sources());
        if instruction.destinations().get(1).is_some_and(|status| status.file != File::Null) {
            return unsupported("the status of tiled resources");
        }
        let has_offset = matches!(opcode, Opcode::Gather4Po | Opcode::Gather4PoC);
        let (Some([address, offset @ ..]), [resource, sampler, rest @ ..]) =
            (sources.split_off(..1 + usize::from(has_offset)), sources)
        else {
            return invalid("it has too few operands");
        };
        let (handle, shape) = self.resource(opcode, resource)?;
        if sampler.file != File::Sampler {
            return invalid(format!("{sampler} is no sampler"));
        }
        let is_gather = has_offset || matches!(opcode, Opcode::Gather4 | Opcode::Gather4C);
        let access = if is_gather { Access::Gather(sampler.components.swizzle()[0]) } else { Access::Sample };
        let mut call = Call { sampler: Some(self.handle(sampler)?.0), ..Call::new(access, handle) };
        call.add(Role::Address, self.source(address, Mask::first(shape.coordinates()), Data::Float)?);
        match offset {
            [offset] => call.add(Role::Offset, self.source(offset, Mask::first(2), Data::Integer)?),
            _ => add_offset(&mut call, instruction, shape),
        }
        let roles = last_roles(opcode);
        for (&role, source) in roles.iter().zip(rest) {
            let width = if matches!(role, Role::Across | Role::Down) { axes(shape) } else { 1 };
            call.add(role, self.source(source, Mask::first(width), Data::Float)?);
        }
        if opcode == Opcode::SampleCLz {
            call.add(Role::Level, [Scalar::Constant(0)]);
        }
        let is_scalar = !is_gather && roles.contains(&Role::Reference);
        let picks = if is_scalar { Swizzle::splat(0) } else { swizzle(resource)? };
        self.perform_into(instruction, &instruction.operands[0], call, picks)
    }

    /// The resource that an instruction names, which must be of a kind that it takes.
    pub(super) fn resource(&mut self, opcode: Opcode, operand: &tpf::Operand) -> Result<(Handle, Shape)> {
        use Opcode::*;
        if operand.file == File::GroupShared {
            let (memory, stride) = self.shared(operand)?;
            return match (opcode, stride) {
                (LdRaw | StoreRaw, None) | (LdStructured | StoreStructured, Some(_)) => {
                    Ok((memory.into(), Shape::Shared))
                }
                _ if opcode.is_atomic() => Ok((memory.into(), Shape::Shared)),
                _ => invalid(format!("{operand} is declared with another layout")),
            };
        }
        let (handle, _) = self.handle(operand)?;
        let resource = self.code.module.resource(handle.resource);
        let (shape, is_writable) = (resource.shape, resource.is_writable);
        let has_texels = matches!(shape, Shape::Texels { .. }) && !is_cube(shape);
        let fits = match opcode {
            LdRaw => shape == Shape::Raw,
            StoreRaw => shape == Shape::Raw && is_writable,
            LdStructured => shape == Shape::Structured,
            StoreStructured | ImmAtomicAlloc | ImmAtomicConsume => shape == Shape::Structured && is_writable,
            Ld => has_texels && !is_writable,
            LdUavTyped | StoreUavTyped => has_texels && is_writable,
            BufInfo => matches!(shape, Shape::Raw | Shape::Structured | Shape::TYPED_BUFFER),
            ResInfo => shape.is_texture(),
            _ if opcode.is_atomic() => is_writable && !is_cube(shape),
            _ => shape.is_texture() && !is_writable,
        };
        if fits { Ok((handle, shape)) } else { invalid(format!("{operand} is declared with another layout")) }
    }

    fn address(
        &mut self,
        resource: &tpf::Operand,
        shape: Shape,
        operands: &[tpf::Operand],
    ) -> Result<Scalars> {
        match operands {
            [index, byte] if shape == Shape::Shared => {
                let parts = [self.scalar(index)?, self.scalar(byte)?];
                self.shared_address(resource, parts)
            }
            [index, byte] => [byte, index].into_iter().map(|part| self.scalar(part)).collect(),
            _ => self.source(&operands[0], Mask::first(shape.coordinates()), Data::Integer),
        }
    }

    fn perform_into(
        &mut self,
        instruction: &Instruction,
        destination: &tpf::Operand,
        call: Call,
        picks: Swizzle,
    ) -> Result {
        let place = self.place(destination)?;
        let values = self.perform(call, place.mask, picks);
        self.write(instruction, place, values)
    }

    /// Gives what `picks` takes from the result for each of `slots`.
    pub(super) fn perform(&mut self, call: Call, slots: Mask, picks: Swizzle) -> Scalars {
        let Call { access, resource, sampler, arguments } = call;
        let argument = |(role, values): (Role, Scalars)| Argument {
            role,
            operand: self.code.gather(&values),
            width: values.len() as u8,
        };
        let arguments = arguments.into_iter().map(argument).collect();
        let dest = (!slots.is_empty()).then(|| Dest { register: self.code.register(4), mask: slots });
        self.code.push(Stmt::Access(Box::new(Use {
            access,
            resource,
            sampler,
            arguments,
            dest,
            swizzle: picks,
        })));
        let results =
            |dest: Dest| slots.components().map(move |slot| Scalar::Component(dest.register, slot as u8));
        dest.into_iter().flat_map(results).collect()
    }
}

/// The roles of the operands that follow the sampler.
fn last_roles(opcode: Opcode) -> &'static [Role] {
    use Opcode::*;
    match opcode {
        SampleB => &[Role::Bias],
        SampleL => &[Role::Level],
        SampleD => &[Role::Across, Role::Down],
        SampleC | SampleCLz | Gather4C | Gather4PoC => &[Role::Reference],
        SampleClamp => &[Role::Least],
        SampleBClamp => &[Role::Bias, Role::Least],
        SampleDClamp => &[Role::Across, Role::Down, Role::Least],
        SampleCClamp => &[Role::Reference, Role::Least],
        _ => &[],
    }
}

fn add_offset(call: &mut Call, instruction: &Instruction, shape: Shape) {
    if let Some(offset) = instruction.texel_offset().filter(|_| !is_cube(shape)) {
        let parts = offset.into_iter().take(axes(shape).into());
        call.add(Role::Offset, parts.map(|part| Scalar::Constant(part.cast_unsigned())));
    }
}

fn is_cube(shape: Shape) -> bool {
    matches!(shape, Shape::Texels { dimension: Dimension::Cube, .. })
}

fn axes(shape: Shape) -> u8 {
    if let Shape::Texels { dimension, .. } = shape { dimension.axes() } else { 1 }
}
