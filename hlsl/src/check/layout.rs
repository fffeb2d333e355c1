//! Uniforms, and where Direct3D's packing puts them. Offsets count 32-bit words, four to a register.
//!
//! Uniforms outside any `cbuffer` form a buffer of their own. A member keeps its place whether or not it is used,
//! but only a buffer that is used gets a slot, so the one buffer that the shader reads is buffer 0.

use rustc_hash::FxHashMap;

use super::resource::register_number;
use super::{Checker, Facts};
use crate::error::{Result, invalid, unsupported};
use crate::syntax::{self, Declarator};
use crate::typed::{Registers, Storage, VariableId};
use crate::{Span, Type, limits};

const REGISTER: usize = 4;

/// Why compilers disagree on the values of some uniforms.
pub(super) type Doubts = FxHashMap<VariableId, &'static str>;

#[derive(Default)]
pub(super) struct ConstantBuffer {
    slot: Option<u32>,
    /// False for the buffer of loose uniforms.
    is_declared: bool,
    members: Vec<Member>,
}

struct Member {
    variable: VariableId,
    /// From `packoffset` or `register`.
    offset: Option<usize>,
    has_default: bool,
}

impl Checker<'_> {
    pub(super) fn constant_buffer(&mut self, source: &syntax::ConstantBuffer) -> Result<()> {
        let slot =
            source.register.as_ref().map(|name| register_number(name, 'b', source.span)).transpose()?;
        let index = self.new_constant_buffer(slot);
        source.members.iter().try_for_each(|member| self.global_declaration(member, Some(index)))?;
        let buffer = &self.constant_buffers[index];
        let placed = buffer.members.iter().filter(|member| member.offset.is_some()).count();
        if placed != 0 && placed != buffer.members.len() {
            return invalid("either all members have a `packoffset` or none has", source.span);
        }
        Ok(())
    }

    pub(super) fn new_constant_buffer(&mut self, slot: Option<u32>) -> usize {
        self.constant_buffers.push(ConstantBuffer { slot, is_declared: true, members: Vec::new() });
        self.constant_buffers.len() - 1
    }

    /// `buffer` is `None` outside any `cbuffer`.
    pub(super) fn make_uniform(
        &mut self,
        id: VariableId,
        source: &Declarator,
        buffer: Option<usize>,
    ) -> Result<()> {
        let span = source.span;
        let offset = match (buffer, &source.pack_offset, &source.register) {
            (None, Some(_), _) => return invalid("`packoffset` is allowed only in a `cbuffer`", span),
            (Some(_), Some(text), _) => Some(pack_offset(text, &self.variables[id.0].ty, span)?),
            (None, None, Some(name)) if name.starts_with(['c', 'C']) => {
                Some(register_number(name, 'c', span)? as usize * REGISTER)
            }
            _ => None,
        };
        self.variables[id.0].storage = Storage::Uniform(Vec::new());
        self.facts[id.0] = Facts { is_read_only: true, is_run_time: true, ..Facts::default() };
        let member = Member { variable: id, offset, has_default: source.initializer.is_some() };
        self.constant_buffers[buffer.unwrap_or(0)].members.push(member);
        Ok(())
    }

    pub(super) fn registers(&self) -> Registers {
        let buffers =
            self.constant_buffers.iter().filter(|buffer| buffer.is_declared || !buffer.members.is_empty());
        let numbered: Vec<bool> = buffers.map(|buffer| buffer.slot.is_some()).collect();
        let open = [&numbered, &self.numbered_buffers].into_iter().filter(|class| class.contains(&false));
        match open.map(Vec::len).max() {
            None => Registers::Stated,
            Some(1) => Registers::Implied,
            Some(_) => Registers::Open,
        }
    }

    /// Lays out buffer 0 and gives its size. The members of other buffers, never read, become plain variables.
    pub(super) fn bind_constants(&mut self, used: &[bool]) -> Result<(usize, Doubts)> {
        let mut buffers = std::mem::take(&mut self.constant_buffers);
        buffers.retain(|buffer| !buffer.members.is_empty());
        let first_used =
            |buffer: &ConstantBuffer| buffer.members.iter().map(|each| each.variable).find(|id| used[id.0]);
        buffers.sort_by_key(|buffer| (first_used(buffer).is_none(), buffer.slot.unwrap_or(0)));
        let mut bound = (0, Doubts::default());
        for (index, buffer) in buffers.iter().enumerate() {
            // The members of a buffer that is not used may overlap.
            let packed = self.pack(buffer, Packer::TIGHT);
            if index == 0 && buffer.slot.unwrap_or(0) == 0 && (packed.is_ok() || first_used(buffer).is_some())
            {
                let words = packed?;
                bound = (
                    words.iter().flatten().max().map_or(0, |&last| last as usize + 1),
                    self.doubts(buffer, &words)?,
                );
                for (member, words) in buffer.members.iter().zip(words) {
                    self.variables[member.variable.0].storage = Storage::Uniform(words);
                }
            } else if let Some(id) = first_used(buffer) {
                return unsupported("constant buffers other than buffer 0", self.variables[id.0].span);
            } else {
                buffer
                    .members
                    .iter()
                    .for_each(|each| self.variables[each.variable.0].storage = Storage::Local);
            }
        }
        Ok(bound)
    }

    /// The words of each member. Those with an offset are placed first, and the others follow them all.
    fn pack(&self, buffer: &ConstantBuffer, mut packer: Packer) -> Result<Vec<Vec<u32>>> {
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
            packer.place(&variable.ty, &mut words[index]);
            limits::CONSTANT_WORDS.check(packer.end * usize::from(!packer.pads_aggregates), variable.span)?;
        }
        Ok(words)
    }

    fn doubts(&self, buffer: &ConstantBuffer, words: &[Vec<u32>]) -> Result<Doubts> {
        let mut doubts = Doubts::default();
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

/// The word that `c2` or `c2.y` names.
fn pack_offset(text: &str, ty: &Type, span: Span) -> Result<usize> {
    let (register, letter) = text.split_once('.').unwrap_or((text, "x"));
    let component = ["x", "y", "z", "w", "r", "g", "b", "a"].iter().position(|each| *each == letter);
    match component.map(|component| component % REGISTER) {
        Some(component) if component == 0 || (ty.scalar().is_some() && component + ty.size() <= REGISTER) => {
            Ok(register_number(register, 'c', span)? as usize * REGISTER + component)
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
}

impl Packer {
    const TIGHT: Self = Self { end: 0, pads_aggregates: false, aligns_vectors: false };
    const PADDED: Self = Self { end: 0, pads_aggregates: true, aligns_vectors: false };

    fn place(&mut self, ty: &Type, words: &mut Vec<u32>) {
        match ty {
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
            _ => {
                if self.aligns_vectors {
                    self.end = self.end.next_multiple_of(ty.size().next_power_of_two());
                }
                if self.end % REGISTER + ty.size() > REGISTER {
                    self.align();
                }
                words.extend((self.end..self.end + ty.size()).map(|word| word as u32));
                self.end += ty.size();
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
