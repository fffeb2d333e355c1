//! Declares and reflects the resources that the code uses, and puts their registers in its operands.
//!
//! Until then, an operand's first index is the number of its resource in the module.

use hlslsmith_ir::Module;
use hlslsmith_machine::{Class, Dimension, Kind, Resource, Shape};
use hlslsmith_tpf::{
    self as tpf, Binding, BindingKind, Components, File, Instruction, MAX_CONSTANT_ROWS, MAX_STRIDE, Opcode,
    Operand, ReturnType,
};

use super::within;
use crate::Error;

/// The registers of each [`Class`] in Direct3D 11.1. Higher ones, like spaces, need model 5.1.
const SLOTS: [u32; 4] = [14, 128, 64, 16];

#[derive(Default)]
pub(super) struct Bound {
    pub(super) has_ranges: bool,
    pub(super) declarations: Vec<Instruction>,
    pub(super) bindings: Vec<Binding>,
}

pub(super) fn file(resource: &Resource) -> File {
    match resource.class() {
        Class::Constants => File::ConstantBuffer,
        Class::Read => File::Resource,
        Class::Write if resource.shape == Shape::Shared => File::GroupShared,
        Class::Write => File::Uav,
        Class::Sampler => File::Sampler,
    }
}

fn operands(code: &mut [Instruction]) -> impl Iterator<Item = &mut Operand> {
    let all = code.iter_mut().flat_map(|instruction| &mut instruction.operands);
    all.filter(|operand| {
        matches!(operand.file, File::ConstantBuffer | File::Resource | File::Uav | File::Sampler)
    })
}

pub(super) fn bind(module: &Module, code: &mut [Instruction]) -> Result<Bound, Error> {
    // For each that is used, whether it has a row that is chosen at run time.
    let mut uses = vec![None; module.resources.len()];
    for operand in operands(code) {
        let is_dynamic = operand.indices.get(1).is_some_and(|row| row.relative.is_some());
        *uses[operand.indices[0].offset as usize].get_or_insert(false) |= is_dynamic;
    }
    let register = |resource: &Resource| resource.register.unwrap_or_default();
    let mut used: Vec<_> =
        module.resources.iter().enumerate().filter(|(index, _)| uses[*index].is_some()).collect();
    used.sort_by_key(|(_, resource)| (resource.class(), register(resource)));
    let is_far = |it: &Resource| register(it).space != 0 || register(it).number >= SLOTS[it.class() as usize];
    let has_ranges = used.iter().any(|(_, resource)| is_far(resource));

    let (mut bound, mut ranges) = (Bound { has_ranges, ..Bound::default() }, [0; 4]);
    let mut ids = vec![0; module.resources.len()];
    for (index, resource) in used {
        ids[index] = if has_ranges { ranges[resource.class() as usize] } else { register(resource).number };
        ranges[resource.class() as usize] += 1;
        let binding = reflect(resource, ids[index])?;
        bound.declarations.push(declare(resource, &binding, has_ranges, uses[index] == Some(true)));
        bound.bindings.push(binding);
    }
    for operand in operands(code) {
        let index = operand.indices[0].offset as usize;
        operand.indices[0].offset = ids[index];
        if has_ranges {
            operand.indices.insert(1, register(&module.resources[index]).number.into());
        }
    }
    Ok(bound)
}

fn reflect(resource: &Resource, id: u32) -> Result<Binding, Error> {
    use BindingKind::*;
    let (words, register) = (resource.element.len() as u32, resource.register.unwrap_or_default());
    let either = |read, written| if resource.is_writable { written } else { read };
    let plain = Binding {
        name: resource.name.clone(),
        kind: Constants,
        return_type: 0.into(),
        dimension: 0,
        size: 0,
        register: register.number,
        count: 1,
        flags: 0,
        space: register.space,
        id,
    };
    let buffer = Binding { return_type: ReturnType::Mixed, dimension: 1, ..plain.clone() };
    Ok(match resource.shape {
        Shape::Constants => {
            within(words.div_ceil(4).into(), MAX_CONSTANT_ROWS, "elements of a constant buffer")?;
            Binding { size: 16 * words.div_ceil(4), ..plain }
        }
        Shape::Sampler { compares } => {
            Binding { kind: Sampler, flags: Binding::COMPARES * u32::from(compares), ..plain }
        }
        Shape::Raw | Shape::Shared => Binding { kind: either(Raw, RwRaw), ..buffer },
        Shape::Structured | Shape::Counter => {
            within(4 * u64::from(words), MAX_STRIDE, "bytes in a buffer's structure")?;
            let kind = if resource.has_counter { Counted } else { either(Structured, RwStructured) };
            Binding { kind, size: 4 * words, ..buffer }
        }
        Shape::Texels { dimension, is_layered } => Binding {
            kind: either(Typed, RwTyped),
            return_type: match resource.element[0] {
                Kind::Uint => ReturnType::Uint,
                Kind::Int => ReturnType::Int,
                Kind::Float => ReturnType::Float,
            },
            dimension: dimensions(dimension, is_layered).1,
            size: u32::MAX,
            flags: (words - 1) << Binding::FIRST_CHANNELS_BIT,
            ..plain
        },
    })
}

/// As a declaration numbers it, and as the reflection does.
fn dimensions(dimension: Dimension, is_layered: bool) -> (tpf::Dimension, u32) {
    use tpf::Dimension::*;
    match (dimension, is_layered) {
        (Dimension::Buffer, _) => (Buffer, 1),
        (Dimension::Line, false) => (Texture1D, 2),
        (Dimension::Line, true) => (Texture1DArray, 3),
        (Dimension::Plane, false) => (Texture2D, 4),
        (Dimension::Plane, true) => (Texture2DArray, 5),
        (Dimension::Volume, _) => (Texture3D, 8),
        (Dimension::Cube, false) => (TextureCube, 9),
        (Dimension::Cube, true) => (TextureCubeArray, 10),
    }
}

fn declare(resource: &Resource, binding: &Binding, has_ranges: bool, is_dynamic: bool) -> Instruction {
    use Opcode::*;
    let either = |read, written| if resource.is_writable { written } else { read };
    let (opcode, controls, mut word) = match resource.shape {
        Shape::Constants => (
            DclConstantBuffer,
            Instruction::DYNAMICALLY_INDEXED * u32::from(is_dynamic),
            Some(binding.size / 16),
        ),
        Shape::Sampler { compares } => (DclSampler, Instruction::COMPARES * u32::from(compares), None),
        Shape::Raw | Shape::Shared => (either(DclResourceRaw, DclUavRaw), 0, None),
        Shape::Structured | Shape::Counter => {
            let controls = Instruction::HAS_COUNTER * u32::from(resource.has_counter);
            (either(DclResourceStructured, DclUavStructured), controls, Some(binding.size))
        }
        Shape::Texels { dimension, is_layered } => {
            let channels = u32::from(binding.return_type) * 0x1111;
            (either(DclResource, DclUavTyped), dimensions(dimension, is_layered).0.into(), Some(channels))
        }
    };
    let whole = Components::Swizzle([0, 1, 2, 3]);
    let operand = match word.take_if(|_| opcode == DclConstantBuffer && !has_ranges) {
        Some(rows) => Operand::new(File::ConstantBuffer, &[binding.id, rows], whole),
        None if has_ranges => {
            Operand::new(file(resource), &[binding.id, binding.register, binding.register], whole)
        }
        None => Operand::new(file(resource), &[binding.id], Components::None),
    };
    let words: Vec<_> = word.into_iter().chain(has_ranges.then_some(binding.space)).collect();
    Instruction::new(opcode, [operand]).with_controls(controls).with_words(words)
}
