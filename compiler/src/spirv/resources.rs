//! The variables of buffers, textures and samplers, and every access to them but loads of constants by row.
//!
//! Raw and structured buffers are left to Vulkan's robust buffer access. For texels, see [`bounds`](super::bounds).

use hlslsmith_ir::{Module, Stmt, Use, walk};
use hlslsmith_machine::{Access, Dimension, Resource, Role, Shape};
use rspirv::dr::Operand;
use rspirv::spirv::{
    Capability, Decoration, Dim, ImageFormat, ImageOperands, MemorySemantics, Op, Scope, StorageClass, Word,
};
use smallvec::smallvec;

use super::memory::Table;
use super::values::{Part, Parts};
use super::writer::{Scalar, Value, Writer, ids};

/// The arguments of an access.
pub(super) type Arguments<'a> = &'a [(Role, Parts)];

enum Variable {
    /// Constants by row, a structure of one, two or four words as a row, and anything else word by word. A buffer
    /// in which some access has 16 bits is made of such numbers instead.
    Buffer { table: Table, counter: Option<Word> },
    /// An image or a sampler.
    Opaque { variable: Word, ty: Word },
}

pub(super) struct Resources<'a> {
    declared: &'a [Resource],
    variables: Vec<Variable>,
}

impl<'a> Resources<'a> {
    /// Constant buffers have the bindings from 0 up. The others follow, from 1 at least, each before its counter.
    pub(super) fn declare(writer: &mut Writer, module: &'a Module) -> Self {
        let constants = module.resources.iter().filter(|it| it.shape == Shape::Constants).count() as u32;
        let mut next = [0, constants.max(1)];
        let mut has_shorts: Vec<bool> = module.resources.iter().map(|it| it.ends_in_short).collect();
        walk(&module.functions[0].body, &mut |stmt| {
            if let Stmt::Access(it) = stmt {
                has_shorts[it.resource.resource.0 as usize] |=
                    matches!(it.access, Access::LoadShorts | Access::StoreShorts);
            }
        });
        let declare = |(resource, has_shorts): (&Resource, bool)| {
            let next = &mut next[usize::from(resource.shape != Shape::Constants)];
            let mut bind = |writer: &mut Writer, variable, name: &str| {
                writer.name(variable, name);
                writer.decorate(variable, Decoration::DescriptorSet, Some(0u32.into()));
                writer.decorate(variable, Decoration::Binding, Some((*next).into()));
                *next += 1;
                variable
            };
            let ty = match resource.shape {
                Shape::Texels { dimension, is_layered } => {
                    image_type(writer, resource, dimension, is_layered)
                }
                Shape::Sampler { .. } => writer.share(Op::TypeSampler, None, Vec::new()),
                Shape::Shared => {
                    let table = Table::unbound(
                        writer,
                        StorageClass::Workgroup,
                        resource.element.len() as u32,
                        Scalar::Uint.vector(1),
                    );
                    writer.name(table.variable, &resource.name);
                    return Variable::Buffer { table, counter: None };
                }
                _ => {
                    let table = table(writer, resource, has_shorts);
                    bind(writer, table.variable, &resource.name);
                    let counter = resource.has_counter.then(|| {
                        let word = writer.type_id(Scalar::Uint.vector(1));
                        let variable = writer.block(word, Decoration::BufferBlock, true);
                        bind(writer, variable, &format!("counter.var.{}", resource.name))
                    });
                    return Variable::Buffer { table, counter };
                }
            };
            let variable = writer.variable(StorageClass::UniformConstant, ty);
            Variable::Opaque { variable: bind(writer, variable, &resource.name), ty }
        };
        Self {
            declared: &module.resources,
            variables: module.resources.iter().zip(has_shorts).map(declare).collect(),
        }
    }

    pub(super) fn table(&self, resource: usize) -> Option<Table> {
        if let Variable::Buffer { table, .. } = self.variables[resource] { Some(table) } else { None }
    }

    /// The components of the result that `it` takes, and any before them.
    pub(super) fn access(&self, writer: &mut Writer, it: &Use, arguments: Arguments) -> Parts {
        let index = it.resource.resource.0 as usize;
        let resource = &self.declared[index];
        match (&self.variables[index], it.access) {
            (&Variable::Buffer { counter, .. }, Access::Increment | Access::Decrement) => {
                count(writer, counter.expect("a buffer that counts has a counter"), it.access).parts()
            }
            (variable, Access::Atomic(atomic)) => {
                let operands = [Role::Value, Role::Reference].map(|role| padded(arguments, role, 1)[0]);
                let scope = if resource.shape == Shape::Shared { Scope::Workgroup } else { Scope::Device };
                let pointer = atomic_pointer(writer, resource, variable, arguments);
                writer.atomic(atomic, pointer, scope, operands).parts()
            }
            (&Variable::Buffer { table, .. }, Access::Measure) => measure_buffer(writer, resource, table),
            (&Variable::Buffer { table, .. }, Access::Load | Access::Store)
                if table.scalar == Scalar::Uint16 =>
            {
                words_of_shorts(writer, resource, table, arguments, it.width())
            }
            (&Variable::Buffer { table, .. }, _) => numbers(writer, resource, table, arguments, it.width()),
            (&Variable::Opaque { variable, ty }, _) => {
                let mut image = writer.result(Op::Load, ty, ids([variable]));
                if let Some(&Variable::Opaque { variable, ty: own }) =
                    it.sampler.map(|sampler| &self.variables[sampler.resource.0 as usize])
                {
                    let sampler = writer.result(Op::Load, own, ids([variable]));
                    let pair = writer.share(Op::TypeSampledImage, None, ids([ty]));
                    image = writer.result(Op::SampledImage, pair, ids([image, sampler]));
                }
                match it.access {
                    Access::Measure => measure_image(writer, resource, image, arguments, it),
                    access => texels(writer, resource, image, access, arguments),
                }
            }
        }
    }
}

fn given<'a>(arguments: Arguments<'a>, role: Role) -> Option<&'a [Part]> {
    arguments.iter().find(|argument| argument.0 == role).map(|argument| &argument.1[..])
}

/// Exactly `width` parts: what is not given is zero.
fn padded(arguments: Arguments, role: Role, width: u8) -> Parts {
    let mut parts = Parts::from_slice(given(arguments, role).unwrap_or_default());
    parts.resize(width.into(), Part::Constant(0));
    parts
}

fn table(writer: &mut Writer, resource: &Resource, has_shorts: bool) -> Table {
    if resource.shape == Shape::Constants {
        return Table::bound(writer, Some(resource.stride().div_ceil(16)), 4, Scalar::Uint, true);
    }
    let (scalar, bytes) = if has_shorts { (Scalar::Uint16, 2) } else { (Scalar::Uint, 4) };
    if has_shorts {
        writer.require(Capability::StorageBuffer16BitAccess, Some("SPV_KHR_16bit_storage"));
    }
    let width = if resource.shape == Shape::Structured { resource.stride() / bytes } else { 1 };
    Table::bound(writer, None, width, scalar, resource.is_writable)
}

/// As [`numbers`], for words in a table of 16-bit numbers.
fn words_of_shorts(
    writer: &mut Writer,
    resource: &Resource,
    table: Table,
    arguments: Arguments,
    width: usize,
) -> Parts {
    let (word, pair) = (Scalar::Uint.vector(1), Scalar::Uint16.vector(2));
    let mut arguments = arguments.to_vec();
    for (_, parts) in arguments.iter_mut().filter(|argument| argument.0 == Role::Value) {
        let split = |&part: &Part| {
            let whole = writer.gather(&[part], Scalar::Uint);
            writer.value(Op::Bitcast, pair, ids([whole.id])).parts()
        };
        *parts = parts.iter().flat_map(split).collect();
    }
    let shorts = numbers(writer, resource, table, &arguments, 2 * width);
    let join = |halves: &[Part]| {
        let halves = writer.gather(halves, Scalar::Uint16);
        Part::Of(writer.value(Op::Bitcast, word, ids([halves.id])), 0)
    };
    shorts.chunks(2).map(join).collect()
}

/// Loads `width` of the table's numbers, or stores the value.
fn numbers(
    writer: &mut Writer,
    resource: &Resource,
    table: Table,
    arguments: Arguments,
    width: usize,
) -> Parts {
    let (address, value) = (padded(arguments, Role::Address, 2), given(arguments, Role::Value));
    let count = value.map_or(width, <[Part]>::len) as u32;
    let structure = (resource.shape == Shape::Structured).then(|| writer.gather(&address[1..], Scalar::Uint));
    if let (Some(row), Part::Constant(0), true) = (structure, address[0], table.is_vector(count)) {
        return table.transfer(writer, row, None, value);
    }
    let transfer = |k: u32| {
        let (row, word) = locate(writer, resource, table, (address[0], structure), k);
        table.transfer(writer, row, Some(word), value.map(|value| &value[k as usize..=k as usize]))
    };
    (0..count).flat_map(transfer).collect()
}

/// The row and the component of the table's number `k` from a byte on, in a structure if there is one.
fn locate(
    writer: &mut Writer,
    resource: &Resource,
    table: Table,
    (byte, structure): (Part, Option<Value>),
    k: u32,
) -> (Value, Value) {
    let unit = (table.scalar.bits().bits() / 8).ilog2();
    let word = match byte {
        Part::Constant(bytes) => writer.uint((bytes >> unit) + k),
        bytes => {
            let (bytes, unit, k) = (writer.gather(&[bytes], Scalar::Uint), writer.uint(unit), writer.uint(k));
            let first = writer.apply(Op::ShiftRightLogical, &[bytes, unit]);
            writer.apply(Op::IAdd, &[first, k])
        }
    };
    match (structure, resource.shape) {
        (Some(row), _) => (row, word),
        (None, Shape::Constants) => {
            let four = writer.uint(4);
            (writer.apply(Op::UDiv, &[word, four]), writer.apply(Op::UMod, &[word, four]))
        }
        (None, _) => (word, word),
    }
}

/// With what it leads to.
fn atomic_pointer(
    writer: &mut Writer,
    resource: &Resource,
    variable: &Variable,
    arguments: Arguments,
) -> (Word, Scalar) {
    match *variable {
        Variable::Buffer { table, .. } => {
            let address = padded(arguments, Role::Address, 2);
            let structure =
                (resource.shape == Shape::Structured).then(|| writer.gather(&address[1..], Scalar::Uint));
            let (row, word) = locate(writer, resource, table, (address[0], structure), 0);
            (table.pointer(writer, row, Some(word)).0, table.scalar)
        }
        Variable::Opaque { variable, .. } => {
            let (scalar, address) = (
                Scalar::from(resource.element[0]),
                padded(arguments, Role::Address, resource.shape.coordinates()),
            );
            let (texel, address, sample) =
                (writer.type_id(scalar.vector(1)), writer.gather(&address, Scalar::Int), writer.uint(0));
            let pointer = writer.pointer_type(StorageClass::Image, texel);
            (writer.result(Op::ImageTexelPointer, pointer, ids([variable, address.id, sample.id])), scalar)
        }
    }
}

fn measure_buffer(writer: &mut Writer, resource: &Resource, table: Table) -> Parts {
    let operands = vec![Operand::IdRef(table.variable), 0u32.into()];
    let (mut length, mut stride) = (writer.value(Op::ArrayLength, Scalar::Uint.vector(1), operands), 0);
    if resource.shape == Shape::Structured {
        stride = resource.stride();
    } else {
        let bytes = writer.uint(table.scalar.bits().bits() / 8);
        length = writer.apply(Op::IMul, &[length, bytes]);
    }
    smallvec![Part::Of(length, 0), Part::Constant(stride), Part::Constant(0), Part::Constant(1)]
}

fn count(writer: &mut Writer, counter: Word, access: Access) -> Value {
    let [zero, one, scope, relaxed] =
        [0, 1, Scope::Device as u32, MemorySemantics::RELAXED.bits()].map(|word| writer.uint(word));
    let pointer = writer.access(StorageClass::Uniform, one.ty, smallvec![counter, zero.id]);
    let op = if access == Access::Increment { Op::AtomicIAdd } else { Op::AtomicISub };
    let before = writer.value(op, one.ty, ids([pointer, scope.id, relaxed.id, one.id]));
    if access == Access::Increment { before } else { writer.apply(Op::ISub, &[before, one]) }
}

fn image_type(writer: &mut Writer, resource: &Resource, dimension: Dimension, is_layered: bool) -> Word {
    use ImageFormat::{R32f, R32i, R32ui, Rg32f, Rg32i, Rg32ui, Rgba32f, Rgba32i, Rgba32ui};
    let pick = |sampled, storage| Some(if resource.is_writable { storage } else { sampled });
    let (dim, capability) = match dimension {
        Dimension::Buffer => (Dim::DimBuffer, pick(Capability::SampledBuffer, Capability::ImageBuffer)),
        Dimension::Line => (Dim::Dim1D, pick(Capability::Sampled1D, Capability::Image1D)),
        Dimension::Plane => (Dim::Dim2D, None),
        Dimension::Volume => (Dim::Dim3D, None),
        Dimension::Cube => (Dim::DimCube, is_layered.then_some(Capability::SampledCubeArray)),
    };
    capability.into_iter().for_each(|capability| writer.require(capability, None));
    let formats = match resource.element.len() {
        _ if !resource.is_writable => [ImageFormat::Unknown; 3],
        1 => [R32ui, R32i, R32f],
        2 => {
            writer.require(Capability::StorageImageExtendedFormats, None);
            [Rg32ui, Rg32i, Rg32f]
        }
        _ => [Rgba32ui, Rgba32i, Rgba32f],
    };
    let texel = writer.type_id(Scalar::from(resource.element[0]).vector(1));
    let mut operands = vec![Operand::IdRef(texel), dim.into()];
    operands
        .extend([0, is_layered.into(), 0, 1 + u32::from(resource.is_writable)].map(Operand::LiteralBit32));
    operands.push(formats[resource.element[0] as usize].into());
    writer.share(Op::TypeImage, None, operands)
}

fn has_levels(resource: &Resource) -> bool {
    resource.shape.is_texture() && !resource.is_writable
}

fn measure_image(
    writer: &mut Writer,
    resource: &Resource,
    image: Word,
    arguments: Arguments,
    it: &Use,
) -> Parts {
    writer.require(Capability::ImageQuery, None);
    let is_cube = matches!(resource.shape, Shape::Texels { dimension: Dimension::Cube, .. });
    let ty = Scalar::Uint.vector(resource.shape.coordinates() - u8::from(is_cube));
    let mut parts = if has_levels(resource) {
        let level = writer.gather(&padded(arguments, Role::Level, 1), Scalar::Uint);
        writer.value(Op::ImageQuerySizeLod, ty, ids([image, level.id])).parts()
    } else {
        writer.value(Op::ImageQuerySize, ty, ids([image])).parts()
    };
    parts.resize(3, Part::Constant(0));
    parts.push(if has_levels(resource) && it.width() == 4 {
        Part::Of(writer.value(Op::ImageQueryLevels, Scalar::Uint.vector(1), ids([image])), 0)
    } else {
        Part::Constant(1)
    });
    parts
}

/// Fetches, writes, samples or gathers. `image` has its sampler, if it needs one.
fn texels(
    writer: &mut Writer,
    resource: &Resource,
    image: Word,
    access: Access,
    arguments: Arguments,
) -> Parts {
    let Shape::Texels { dimension, .. } = resource.shape else { unreachable!("the module is verified") };
    let (texel, has) = (Scalar::from(resource.element[0]), |role| given(arguments, role).is_some());
    let number = if access.samples() { Scalar::Float } else { Scalar::Int };
    let operand = |writer: &mut Writer, role, width, scalar| {
        Operand::IdRef(writer.gather(&padded(arguments, role, width), scalar).id)
    };
    let mut operands =
        vec![Operand::IdRef(image), operand(writer, Role::Address, resource.shape.coordinates(), number)];
    match access {
        Access::Write => operands.push(operand(writer, Role::Value, 4, texel)),
        _ if has(Role::Reference) => operands.push(operand(writer, Role::Reference, 1, number)),
        Access::Gather(channel) => operands.push(Operand::IdRef(writer.uint(channel.into()).id)),
        _ => {}
    }
    let is_constant = given(arguments, Role::Offset)
        .is_none_or(|parts| parts.iter().all(|it| matches!(it, Part::Constant(_))));
    let offset = if is_constant { ImageOperands::CONST_OFFSET } else { ImageOperands::OFFSET };
    let (mut flags, mut extras) = (ImageOperands::NONE, Vec::new());
    for (role, flag, width, scalar) in [
        (Role::Bias, ImageOperands::BIAS, 1, number),
        (Role::Level, ImageOperands::LOD, 1, number),
        (Role::Across, ImageOperands::GRAD, dimension.axes(), number),
        (Role::Down, ImageOperands::GRAD, dimension.axes(), number),
        (Role::Offset, offset, dimension.axes(), Scalar::Int),
        (Role::Least, ImageOperands::MIN_LOD, 1, number),
    ] {
        if has(role) || role == Role::Level && access == Access::Fetch && has_levels(resource) {
            flags |= flag;
            extras.push(operand(writer, role, width, scalar));
        }
    }
    for (flag, capability) in [
        (ImageOperands::OFFSET, Capability::ImageGatherExtended),
        (ImageOperands::MIN_LOD, Capability::MinLod),
    ] {
        if flags.contains(flag) {
            writer.require(capability, None);
        }
    }
    operands.extend((!flags.is_empty()).then(|| flags.into()).into_iter().chain(extras));
    let (op, width) = match (access, has(Role::Reference), has(Role::Level) || has(Role::Across)) {
        (Access::Write, ..) => {
            writer.effect(Op::ImageWrite, operands);
            return Parts::new();
        }
        (Access::Sample, false, false) => (Op::ImageSampleImplicitLod, 4),
        (Access::Sample, false, true) => (Op::ImageSampleExplicitLod, 4),
        (Access::Sample, true, false) => (Op::ImageSampleDrefImplicitLod, 1),
        (Access::Sample, true, true) => (Op::ImageSampleDrefExplicitLod, 1),
        (Access::Gather(_), false, _) => (Op::ImageGather, 4),
        (Access::Gather(_), true, _) => (Op::ImageDrefGather, 4),
        _ => (if resource.is_writable { Op::ImageRead } else { Op::ImageFetch }, 4),
    };
    writer.value(op, texel.vector(width), operands).parts().into_iter().cycle().take(4).collect()
}
