//! Inputs and outputs. Each scalar or vector in such a variable is a port of the IR.

use hlslsmith_ir::{self as ir, Register, Stmt};
use hlslsmith_machine::{self as machine, Interpolation, Semantic, Slot, Stage, Varying, Width};
use rspirv::spirv::{BuiltIn, Decoration};

use super::Translator;
use super::memory::{Base, Leaf, Pointer};
use crate::builder::{Scalar, Scalars, components};
use crate::spirv::binary::{Id, enumerant};
use crate::spirv::types::{Kind, Type};
use crate::spirv::{Result, names};

/// More than any device has.
const MAX_PARTS: usize = 1024;

/// A scalar or vector of an input or output variable.
#[derive(Clone, Copy)]
struct Part {
    ty: Id,
    variable: Id,
    /// The innermost struct around it, and which member of that it is in.
    member: Option<(Id, u32)>,
    /// Its place in the innermost array around it.
    element: u32,
    /// How many come before it in the variable.
    number: u32,
    location: Option<u32>,
}

impl Translator<'_> {
    /// Whether a variable of this type has leaves that cannot be ports: arrays, or numbers that are no words.
    pub(super) fn needs_copy(&self, ty: Id) -> bool {
        match self.module.types.get(ty) {
            Ok(Type::Struct { members }) => members.iter().any(|&member| self.needs_copy(member)),
            other => matches!(other, Ok(Type::Array { .. })) || self.module.types.bits(ty) != Width::Bits32,
        }
    }

    fn parts(&self, variable: Id, ty: Id) -> Result<Vec<Part>> {
        if self.module.types.size(ty)?.scalars > MAX_PARTS {
            unsupported!("an input or output of more than {MAX_PARTS} words");
        }
        let mut location = self.module.decoration(variable, None, Decoration::Location);
        let (whole, mut parts) =
            (Part { ty, variable, member: None, element: 0, number: 0, location }, Vec::new());
        self.split(whole, &mut location, &mut parts)?;
        Ok(parts)
    }

    /// `next` is the location of whatever states none.
    fn split(&self, part: Part, next: &mut Option<u32>, parts: &mut Vec<Part>) -> Result {
        match self.module.types.get(part.ty)? {
            Type::Array { element: ty, length } => (0..length.unwrap_or(0))
                .try_for_each(|element| self.split(Part { ty, element, ..part }, next, parts)),
            Type::Struct { members } => members.iter().zip(0..).try_for_each(|(&ty, index)| {
                *next = self.module.decoration(part.ty, Some(index), Decoration::Location).or(*next);
                self.split(Part { ty, member: Some((part.ty, index)), ..part }, next, parts)
            }),
            Type::Scalar { .. } | Type::Vector { .. } => {
                if self.module.types.bits(part.ty) == Width::Bits64 {
                    unsupported!("an input or output of 64 bits");
                }
                parts.push(Part { number: parts.len() as u32, location: *next, ..part });
                *next = next.and_then(|location| location.checked_add(1));
                Ok(())
            }
            _ => unsupported!("an input or output that holds no numbers"),
        }
    }

    fn decoration(&self, part: Part, decoration: Decoration) -> Option<u32> {
        let own = part.member.and_then(|(ty, index)| self.module.decoration(ty, Some(index), decoration));
        own.or_else(|| self.module.decoration(part.variable, None, decoration))
    }

    fn builtin(&self, part: Part) -> Result<Option<BuiltIn>> {
        let word = self.decoration(part, Decoration::BuiltIn);
        word.map(|word| enumerant(word, BuiltIn::from_u32, "builtin")).transpose()
    }

    /// Connects an input variable. One with arrays is copied and one with 16 bits converted, so those must come before
    /// all other code.
    pub(super) fn input(&mut self, variable: Id, ty: Id) -> Result<Pointer> {
        let builtin = self.module.decoration(variable, None, Decoration::BuiltIn).and_then(BuiltIn::from_u32);
        if let Some((builtin, width)) = builtin.zip(builtin.and_then(super::subgroups::width_of_seat)) {
            let fits = self.module.types.shape(ty).is_some_and(|it| usize::from(it.width) == width)
                && !self.needs_copy(ty);
            require!(fits, "the built-in {builtin:?} has the wrong type");
            self.leaves.push(Leaf::Seat(builtin));
            return Ok(Pointer::new(ty, Base::Leaf(self.leaves.len() - 1)));
        }
        let parts = self.parts(variable, ty)?.into_iter();
        let values = parts.map(|part| self.input_part(part)).collect::<Result<Vec<_>>>()?;
        if self.needs_copy(ty) {
            let pointer = self.allocate(ty, None)?;
            self.store(&pointer, &values.iter().flatten().copied().collect::<Scalars>())?;
            return Ok(pointer);
        }
        let base = Base::Leaf(self.leaves.len());
        self.leaves.extend(values.into_iter().map(Leaf::Input));
        Ok(Pointer::new(ty, base))
    }

    fn input_part(&mut self, part: Part) -> Result<Scalars> {
        let width = self.module.types.size(part.ty)?.scalars;
        let slot = match self.builtin(part)? {
            // There is one instance, which starts at the first vertex.
            Some(BuiltIn::BaseVertex | BuiltIn::BaseInstance) => {
                return Ok(Scalars::from_elem(Scalar::Constant(0), width));
            }
            Some(BuiltIn::Position | BuiltIn::FragDepth) => unsupported!("an output's built-in as an input"),
            _ => self.slot(part, "input")?,
        };
        let register = self.builder.register(width);
        let port = self.port(part, slot, register)?;
        self.builder.module.inputs.push(port);
        let (words, op) = (components(register, width).collect::<Scalars>(), self.resizing(part.ty)?);
        Ok(self.builder.resize(op, Width::Bits32, self.module.types.bits(part.ty), &words))
    }

    /// Between a type and the words of a port.
    fn resizing(&self, ty: Id) -> Result<ir::Op> {
        Ok(match self.module.types.number_kind(ty)? {
            machine::Kind::Uint => ir::Op::UResize,
            machine::Kind::Int => ir::Op::SResize,
            machine::Kind::Float => ir::Op::FResize,
        })
    }

    /// Connects an output variable, whose first leaf is this.
    pub(super) fn output(&mut self, variable: Id, pointer: &Pointer, first_leaf: usize) -> Result {
        let (parts, mut registers) = (self.parts(variable, pointer.pointee)?, Vec::new());
        if self.needs_copy(pointer.pointee) {
            let mut places = Vec::new();
            for part in &parts {
                let width = self.module.types.size(part.ty)?.scalars;
                registers.push(self.builder.register(width));
                places.push((part.ty, components(registers[registers.len() - 1], width).collect()));
            }
            self.late_outputs.push((pointer.clone(), places));
        } else {
            let leaves = self.leaves[first_leaf..].iter();
            registers.extend(
                leaves.filter_map(|leaf| if let Leaf::Register(it) = leaf { Some(*it) } else { None }),
            );
        }
        parts.into_iter().zip(registers).try_for_each(|(part, register)| self.output_part(part, register))
    }

    fn output_part(&mut self, part: Part, register: Register) -> Result {
        let slot = match (self.builtin(part)?, part.location, self.builder.module.stage) {
            (None, Some(location), Stage::Pixel) if self.decoration(part, Decoration::Index) > Some(0) => {
                self.builder.module.linkage.second_sources.push(location);
                return Ok(());
            }
            (None, Some(_), Stage::Pixel) if self.decoration(part, Decoration::Component) > Some(0) => {
                unsupported!("an output to part of a render target")
            }
            (None, Some(location), Stage::Pixel) => Slot::Target(location),
            // Nothing is drawn as points.
            (Some(BuiltIn::PointSize), ..) => return Ok(()),
            _ => self.slot(part, "output")?,
        };
        let port = self.port(part, slot, register)?;
        self.builder.module.outputs.push(port);
        Ok(())
    }

    /// Copies the outputs that need it to their registers wherever the entry point ends.
    pub(super) fn finish_outputs(&mut self) -> Result {
        let outputs = std::mem::take(&mut self.late_outputs);
        if outputs.is_empty() {
            return Ok(());
        }
        let start = self.builder.code.len();
        for (pointer, places) in outputs {
            let values = self.load(&pointer)?;
            let mut rest = &values[..];
            for (ty, places) in places {
                let (own, op) = (rest.split_off(..places.len()).unwrap_or_default(), self.resizing(ty)?);
                let words = self.builder.resize(op, self.module.types.bits(ty), Width::Bits32, own);
                self.builder.assign(&places, &words);
            }
        }
        let (copies, mut added) = (self.builder.code[start..].to_vec(), 0);
        ir::walk(&self.builder.code, &mut |stmt| added += copies.len() * usize::from(*stmt == Stmt::Return));
        self.spend(added)?;
        ir::walk_bodies_mut(&mut self.builder.code, &mut |body| {
            if let Some(end) = body.iter().position(|stmt| *stmt == Stmt::Return) {
                body.splice(end..end, copies.iter().cloned());
            }
        });
        Ok(())
    }

    fn slot(&self, part: Part, side: &str) -> Result<Slot> {
        let Some(builtin) = self.builtin(part)? else {
            let component = self.decoration(part, Decoration::Component).unwrap_or(0);
            let Some(slot) = part.location.and_then(|location| Slot::at(location, component)) else {
                unsupported!("an {side} with no location that a device has")
            };
            return Ok(slot);
        };
        let (slot, width) = match builtin {
            BuiltIn::FragCoord | BuiltIn::Position => (Slot::Position, 4),
            BuiltIn::VertexIndex | BuiltIn::VertexId => (Slot::VertexId, 1),
            BuiltIn::InstanceIndex | BuiltIn::InstanceId => (Slot::InstanceId, 1),
            BuiltIn::PrimitiveId => (Slot::PrimitiveId, 1),
            BuiltIn::FrontFacing => (Slot::FrontFace, 1),
            BuiltIn::SampleMask if part.element == 0 => (Slot::Coverage, 1),
            BuiltIn::FragDepth => (Slot::Depth, 1),
            BuiltIn::FragStencilRefEXT => (Slot::StencilReference, 1),
            BuiltIn::ClipDistance => (Slot::ClipDistance(part.element), 1),
            BuiltIn::CullDistance => (Slot::CullDistance(part.element), 1),
            BuiltIn::Layer => (Slot::TargetIndex, 1),
            BuiltIn::ViewportIndex => (Slot::ViewportIndex, 1),
            BuiltIn::GlobalInvocationId => (Slot::DispatchThreadId, 3),
            BuiltIn::LocalInvocationId => (Slot::GroupThreadId, 3),
            BuiltIn::WorkgroupId => (Slot::GroupId, 3),
            BuiltIn::NumWorkgroups => (Slot::GroupCount, 3),
            BuiltIn::LocalInvocationIndex => (Slot::GroupIndex, 1),
            _ => unsupported!("the {builtin:?} {side}"),
        };
        let is_float = slot.kind() == Some(machine::Kind::Float);
        let shape = self.module.types.shape(part.ty);
        if !shape.is_some_and(|shape| shape.width == width && (shape.kind == Kind::Float) == is_float) {
            unsupported!("a {builtin:?} {side} of this type");
        }
        Ok(slot)
    }

    fn port(&self, part: Part, slot: Slot, register: Register) -> Result<ir::Port> {
        let kind = self.module.types.number_kind(part.ty)?;
        let mut varying = Varying::new(slot, kind, self.builder.module.width(register));
        if self.decoration(part, Decoration::Flat).is_some() {
            varying.interpolation = Interpolation::Flat;
        } else if self.decoration(part, Decoration::NoPerspective).is_some() {
            varying.interpolation = Interpolation::NoPerspective;
        }
        if let (Slot::User(_), Some(first)) = (slot, names::semantic(&self.module.name(part.variable))) {
            let Semantic { base, index } = Semantic::new(first);
            varying.semantic = format!("{base}{}", index.saturating_add(part.number));
        }
        Ok(ir::Port { varying, register })
    }
}
