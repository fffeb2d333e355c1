//! Uniforms, and where Direct3D's packing puts them. Offsets count bytes, 16 to a register.
//!
//! Uniforms outside any `cbuffer` form a buffer of their own. A member keeps its place whether or not it is used,
//! but only a buffer that is used is bound. A resource among the members takes no room.

use hlslsmith_machine::{Class, Kind, Resource, Shape, View};
use rustc_hash::FxHashMap;

use super::binding::{Bound, classes};
use super::fuss::is_placed;
use super::resource::{Wishes, register_number};
use super::{Checker, Facts};
use crate::error::{Result, invalid};
use crate::syntax::{self, Attribute, Declarator, Name};
use crate::typed::{Origin, Storage, VariableId};
use crate::{ResourceType, Scalar, Span, Type, limits};

const REGISTER: usize = 16;

/// The first byte of each component that is not a resource.
type Offsets = Vec<Option<u32>>;

/// Why compilers disagree on the values of some uniforms.
pub(super) type Doubts = FxHashMap<VariableId, &'static str>;

#[derive(Default)]
pub(super) struct ConstantBuffer {
    name: Name,
    wishes: Wishes,
    /// False for the buffer of loose uniforms.
    is_declared: bool,
    /// For a `ConstantBuffer<T>`, the `T`. Its one member may be an array of those, with a buffer for each.
    element: Option<Type>,
    members: Vec<Member>,
    span: Span,
}

impl ConstantBuffer {
    pub(super) fn loose() -> Self {
        Self { name: "$Globals".into(), ..Self::default() }
    }
}

struct Member {
    variable: VariableId,
    /// From `packoffset` or `register`.
    offset: Option<usize>,
    is_placed: bool,
    has_default: bool,
}

impl<'a> Checker<'a> {
    pub(super) fn constant_buffer(&mut self, source: &'a syntax::ConstantBuffer) -> Result<()> {
        let wishes = self.wishes(&source.registers, &source.attributes, &[Class::Constants], source.span)?;
        let index = self.new_constant_buffer(&source.name, wishes, source.span);
        source.members.iter().try_for_each(|member| self.global_declaration(member, Some(index)))?;
        self.fuss_over_members(source);
        let members = &self.constant_buffers[index].members;
        if members.iter().any(|member| member.offset.is_some())
            && !members.iter().all(|member| member.is_placed)
        {
            return invalid("either all members have a `packoffset` or none has", source.span);
        }
        Ok(())
    }

    pub(super) fn new_constant_buffer(&mut self, name: &str, wishes: Wishes, span: Span) -> usize {
        let buffer =
            ConstantBuffer { name: name.into(), wishes, is_declared: true, span, ..Default::default() };
        self.constant_buffers.push(buffer);
        self.constant_buffers.len() - 1
    }

    pub(super) fn typed_constant_buffer(
        &mut self,
        id: VariableId,
        source: &'a Declarator,
        attributes: &'a [Attribute],
    ) -> Result<()> {
        let wishes = self.wishes(&source.registers, attributes, &[Class::Constants], source.span)?;
        let index = self.new_constant_buffer(&source.name, wishes, source.span);
        self.constant_buffers[index].element = Some(self.variables[id.0].ty.innermost().clone());
        self.make_uniform(id, source, &[], Some(index))
    }

    /// `buffer` is `None` outside any `cbuffer`.
    pub(super) fn make_uniform(
        &mut self,
        id: VariableId,
        source: &'a Declarator,
        attributes: &'a [Attribute],
        buffer: Option<usize>,
    ) -> Result<()> {
        let span = source.span;
        let ty = self.variables[id.0].ty.clone();
        self.require_room(&ty, span)?;
        self.fuss_over_uniform(&ty, source, buffer.is_none());
        let (classes, mut registers) = (classes(&ty), source.registers.clone());
        if buffer.is_some() && self.binds_as_direct3d11() {
            let fits = |name: &Name| {
                classes.iter().any(|class| name.to_ascii_lowercase().starts_with(class.letter()))
            };
            registers.retain(|register| register.name.as_ref().is_none_or(fits));
        }
        let mut wishes = self.wishes(&registers, attributes, &classes, span)?;
        wishes.has_pack_offset = source.pack_offset.is_some();
        self.holders.extend(ty.has_resources().then_some((id, wishes)));
        let register = source.registers.iter().find_map(|register| register.name.as_ref());
        let offset = match (buffer, &source.pack_offset, register) {
            (None, Some(_), _) => return invalid("`packoffset` is allowed only in a `cbuffer`", span),
            (Some(_), Some(text), _) if !has_numbers(&ty) && self.rules().direct3d11_registers => {
                pack_offset(text, &ty, span).map(|_| None)?
            }
            (Some(_), Some(text), _) => Some(pack_offset(text, &self.variables[id.0].ty, span)?),
            (None, None, Some(name)) if name.starts_with(['c', 'C']) => {
                Some(register_number(name, "c", span)? as usize * REGISTER)
            }
            _ => None,
        };
        self.variables[id.0].storage = Storage::Uniform(Vec::new());
        self.facts[id.0] = Facts { is_read_only: true, is_run_time: true, ..Facts::default() };
        let member = Member {
            variable: id,
            offset,
            is_placed: is_placed(source),
            has_default: source.initializer.is_some(),
        };
        self.constant_buffers[buffer.unwrap_or(0)].members.extend(has_numbers(&ty).then_some(member));
        Ok(())
    }

    /// Binds the buffers that are used, the lowest register first. If none is, buffer 0 still takes the inputs.
    pub(super) fn bind_constants(&mut self, used: &[bool], bound: &mut Bound) -> Result<()> {
        let mut buffers = std::mem::take(&mut self.constant_buffers);
        buffers.retain(|buffer| buffer.is_declared || !buffer.members.is_empty());
        let is_used = |buffer: &ConstantBuffer| buffer.members.iter().any(|each| used[each.variable.0]);
        let register = |buffer: &ConstantBuffer| buffer.wishes.register(Class::Constants).unwrap_or_default();
        buffers.sort_by_key(|buffer| (buffer.members.is_empty(), !is_used(buffer), register(buffer)));
        for (index, buffer) in buffers.iter().enumerate() {
            // The members of a buffer that is not used may overlap.
            let packed = self.pack(buffer, Packer::TIGHT);
            let takes_inputs =
                index == 0 && register(buffer) == Default::default() && !buffer.members.is_empty();
            let is_bound = is_used(buffer) || takes_inputs && packed.is_ok();
            let words = if is_bound { packed? } else { Vec::new() };
            let mut element = Vec::new();
            let whole =
                buffer.members.first().map_or(1, |member| self.variables[member.variable.0].ty.size());
            let count = buffer.element.as_ref().map_or(1, |element| whole / element.size()) as u32;
            for (member, words) in buffer.members.iter().zip(&words) {
                for (component, word) in words.iter().enumerate() {
                    let Some(start) = word.map(|start| start as usize) else { continue };
                    let scalar = self.variables[member.variable.0].ty.component(component);
                    element.resize(element.len().max((start + scalar.bytes()).div_ceil(4)), Kind::Uint);
                    element[start / 4] = scalar.kind_of_word();
                }
            }
            let resource = Resource {
                name: buffer.name.to_string(),
                count,
                ..Resource::new(Shape::Constants, false, element)
            };
            let Some(View(first)) = bound.declare(resource, (&buffer.wishes, 0), is_bound, buffer.span)?
            else {
                continue;
            };
            bound.doubts.extend(self.doubts(buffer, &words)?);
            for (member, words) in buffer.members.iter().zip(words) {
                for (component, origin) in self.origins(member.variable).iter_mut().enumerate() {
                    let view = View(first + (component / words.len()) as u32);
                    *origin =
                        words[component % words.len()].map_or(*origin, |start| Origin::Constant(view, start));
                }
            }
        }
        Ok(())
    }

    /// The offsets of each member. Those with an offset are placed first, and the others follow them all.
    fn pack(&self, buffer: &ConstantBuffer, mut packer: Packer) -> Result<Vec<Offsets>> {
        let mut words = vec![Vec::new(); buffer.members.len()];
        let mut order: Vec<usize> = (0..words.len()).collect();
        order.sort_by_key(|&index| buffer.members[index].offset.unwrap_or(usize::MAX));
        for index in order {
            let member = &buffer.members[index];
            let variable = &self.variables[member.variable.0];
            if let Some(offset) = member.offset {
                if offset < packer.end && !packer.pads_aggregates {
                    return invalid(format!("`{}` overlaps another uniform", variable.name), variable.span);
                }
                packer.end = offset;
            }
            packer.place(buffer.element.as_ref().unwrap_or(&variable.ty), &mut words[index]);
            limits::CONSTANT_WORDS
                .check(packer.end.div_ceil(4) * usize::from(!packer.pads_aggregates), variable.span)?;
        }
        Ok(words)
    }

    fn doubts(&self, buffer: &ConstantBuffer, words: &[Offsets]) -> Result<Doubts> {
        let mut doubts = Doubts::default();
        let type_of = |member: &Member| &self.variables[member.variable.0].ty;
        if buffer.members.iter().any(|member| !type_of(member).is_plain()) {
            let loose =
                self.pack(buffer, Packer { widens_matrices: true, ..Packer::TIGHT }).unwrap_or_default();
            for (index, member) in buffer.members.iter().enumerate() {
                if !self.rules().direct3d_uniforms || loose.get(index) != words.get(index) {
                    doubts.insert(
                        member.variable,
                        "compilers differ on where a uniform lies among other widths",
                    );
                } else if !self.context.typing.widens_minimum_uniforms
                    && type_of(member).has_sized(Scalar::is_minimum)
                {
                    doubts.insert(
                        member.variable,
                        "devices differ on how to read a uniform of minimum precision",
                    );
                }
            }
        }
        if !self.rules().direct3d_uniforms {
            let vulkan = Packer { aligns_vectors: !buffer.is_declared, ..Packer::PADDED };
            for ((member, tight), padded) in buffer.members.iter().zip(words).zip(self.pack(buffer, vulkan)?)
            {
                if *tight != padded {
                    doubts.insert(
                        member.variable,
                        "a uniform is packed more tightly than compilers for Vulkan may pack it",
                    );
                } else if member.has_default {
                    doubts.insert(member.variable, "a uniform has an initialiser");
                }
            }
        }
        Ok(doubts)
    }
}

fn has_numbers(ty: &Type) -> bool {
    !ty.has_resources() || (0..ty.size()).any(|component| ty.resource_at(component).is_none())
}

/// Whether Vulkan's rules for storage buffers leave no gaps in the elements, as Direct3D's never do.
pub(super) fn is_packed_alike(resource: &ResourceType) -> bool {
    /// The alignment in components, unless there is a gap.
    fn alignment(ty: &Type) -> Option<usize> {
        let whole = |ty: &Type| alignment(ty).filter(|alignment| ty.size().is_multiple_of(*alignment));
        match ty {
            Type::Array(array) => whole(&array.element),
            Type::Struct(record) => {
                let aligned =
                    |field: &crate::Field| alignment(&field.ty).filter(|it| field.offset.is_multiple_of(*it));
                let most = record.fields.iter().try_fold(1, |most, field| Some(aligned(field)?.max(most)));
                most.filter(|most| ty.size().is_multiple_of(*most))
            }
            Type::Matrix(_, matrix) => Some(matrix.vectors().1).filter(|width| width.is_power_of_two()),
            _ => Some(ty.size().next_power_of_two()),
        }
    }
    let element = &resource.element;
    let is_uniform = || {
        let is_alike = |index| {
            element.component(index) == element.component(0) && !element.component(index).is_minimum()
        };
        element.is_plain() || (0..element.size()).all(is_alike)
    };
    resource.kind.shape != Shape::Structured
        || is_uniform() && alignment(element).is_some_and(|it| element.size().is_multiple_of(it))
}

/// The byte that `c2` or `c2.y` names.
fn pack_offset(text: &str, ty: &Type, span: Span) -> Result<usize> {
    let (register, letter) = text.split_once('.').unwrap_or((text, "x"));
    let component = ["x", "y", "z", "w", "r", "g", "b", "a"].iter().position(|each| *each == letter);
    match component.map(|component| component % 4 * 4) {
        Some(component)
            if component == 0
                || (ty.scalar().is_some() && ty.matrix().is_none() && component + ty.bytes() <= REGISTER) =>
        {
            Ok(register_number(register, "c", span)? as usize * REGISTER + component)
        }
        _ => invalid(format!("a `{ty}` cannot start at `{text}`"), span),
    }
}

struct Packer {
    end: usize,
    /// Nothing shares the last register of an array or a struct, as in some compilers for Vulkan.
    pads_aggregates: bool,
    /// A vector starts at a multiple of its size, as glslang has it for loose uniforms.
    aligns_vectors: bool,
    /// The last vector of a matrix of 16-bit numbers takes the room of 32-bit ones, as in DXC's DXIL alone.
    widens_matrices: bool,
}

impl Packer {
    const TIGHT: Self =
        Self { end: 0, pads_aggregates: false, aligns_vectors: false, widens_matrices: false };
    const PADDED: Self = Self { pads_aggregates: true, ..Self::TIGHT };

    fn place(&mut self, ty: &Type, words: &mut Offsets) {
        match ty {
            _ if !has_numbers(ty) => return words.resize(words.len() + ty.size(), None),
            Type::Array(array) => {
                for _ in 0..array.length {
                    self.align();
                    self.place(&array.element, words);
                }
            }
            Type::Struct(record) => {
                self.align();
                record.fields.iter().for_each(|field| self.place(&field.ty, words));
            }
            Type::Matrix(scalar, matrix) if matrix.vectors().0 > 1 || self.pads_aggregates => {
                self.align();
                let ((count, width), bytes) = (matrix.vectors(), scalar.bytes());
                let stride = (width * bytes).next_multiple_of(REGISTER);
                let start = |(vector, component)| self.end + stride * vector + bytes * component;
                words.extend((0..ty.size()).map(|index| Some(start(matrix.stored_at(index)) as u32)));
                self.end +=
                    stride * (count - 1) + width * if self.widens_matrices { bytes.max(4) } else { bytes };
            }
            _ => {
                let bytes = ty.component(0).bytes();
                let alignment = if self.aligns_vectors { ty.bytes().next_power_of_two() } else { bytes };
                self.end = self.end.next_multiple_of(alignment);
                if self.end % REGISTER + ty.bytes() > REGISTER {
                    self.align();
                }
                words.extend((0..ty.size()).map(|index| Some((self.end + bytes * index) as u32)));
                self.end += if self.widens_matrices && ty.matrix().is_some() {
                    ty.size() * bytes.max(4)
                } else {
                    ty.bytes()
                };
                return;
            }
        }
        if self.pads_aggregates {
            self.align();
        }
    }

    fn align(&mut self) {
        self.end = self.end.next_multiple_of(REGISTER);
    }
}
