//! The SPIR-V that a draw needs besides the shader under test.

use hlslsmith_machine::Kind;
use rspirv::binary::Assemble;
use rspirv::dr::{self, Builder, Operand};
use rspirv::spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionModel, FunctionControl, MemoryModel,
    StorageClass, Word,
};

use super::declarations::Declarations;
use super::{Shader, Wire};

fn scalar_type(b: &mut Builder, kind: Kind) -> Word {
    if kind == Kind::Float { b.type_float(32, None) } else { b.type_int(32, (kind == Kind::Int).into()) }
}

fn vector_type(b: &mut Builder, kind: Kind, width: u8) -> Word {
    let scalar = scalar_type(b, kind);
    if width == 1 { scalar } else { b.type_vector(scalar, width.into()) }
}

fn global(b: &mut Builder, class: StorageClass, ty: Word, decoration: Decoration, argument: Operand) -> Word {
    let pointer = b.type_pointer(None, class, ty);
    let variable = b.variable(pointer, None, class, None);
    b.decorate(variable, decoration, [argument]);
    variable
}

fn begin_main(b: &mut Builder) -> Result<Word, dr::Error> {
    let void = b.type_void();
    let signature = b.type_function(void, []);
    let main = b.begin_function(void, None, FunctionControl::NONE, signature)?;
    b.begin_block(None)?;
    Ok(main)
}

/// A vertex shader `main` that takes its position from attribute 0, and passes the others on to these inputs.
pub(in crate::gpu) fn feeder(inputs: &[Wire]) -> Result<Vec<u32>, dr::Error> {
    let mut builder = Builder::new();
    let b = &mut builder;
    b.set_version(1, 0);
    b.capability(Capability::Shader);
    b.memory_model(AddressingModel::Logical, MemoryModel::GLSL450);
    let position = (Kind::Float, 4, Decoration::BuiltIn, BuiltIn::Position.into());
    let others = inputs.iter().map(|it| (it.kind, it.width, Decoration::Location, it.location.into()));
    let mut copies = Vec::new();
    for ((kind, width, decoration, argument), attribute) in [position].into_iter().chain(others).zip(0u32..) {
        let ty = vector_type(b, kind, width);
        let from = global(b, StorageClass::Input, ty, Decoration::Location, attribute.into());
        copies.push((ty, from, global(b, StorageClass::Output, ty, decoration, argument)));
    }
    let float = scalar_type(b, Kind::Float);
    let size = global(b, StorageClass::Output, float, Decoration::BuiltIn, BuiltIn::PointSize.into());
    let one = b.constant_bit32(float, 1f32.to_bits());

    let main = begin_main(b)?;
    for &(ty, from, to) in &copies {
        let value = b.load(ty, None, from, None, [])?;
        b.store(to, value, None, [])?;
    }
    b.store(size, one, None, [])?;
    b.ret()?;
    b.end_function()?;
    let variables: Vec<_> = copies.iter().flat_map(|&(_, from, to)| [from, to]).chain([size]).collect();
    b.entry_point(ExecutionModel::Vertex, main, "main", variables);
    Ok(builder.module().assemble())
}

/// A vertex shader with a new entry point, which calls the old one and then copies the outputs to a buffer at its
/// spare binding: for each vertex, four words for each output. Nothing else lets every device show them.
pub(in crate::gpu) fn recorded(shader: &Shader, module: &dr::Module) -> Result<Vec<u32>, dr::Error> {
    let declarations = Declarations::new(module);
    let type_of = |id: Word| declarations.globals().find(|it| it.id == id).and_then(|it| it.ty.result_id);
    let version = module.header.as_ref().map_or((1, 0), dr::ModuleHeader::version);
    let mut builder = Builder::new_from_module(module.clone());
    let b = &mut builder;
    let (void, uint) = (b.type_void(), scalar_type(b, Kind::Uint));

    let (class, block) = match version {
        (1, ..3) => (StorageClass::Uniform, Decoration::BufferBlock),
        _ => (StorageClass::StorageBuffer, Decoration::Block),
    };
    let [words, record] = [b.id(), b.id()];
    b.type_runtime_array_id(Some(words), uint);
    b.type_struct_id(Some(record), [words]);
    b.decorate(words, Decoration::ArrayStride, [4u32.into()]);
    b.decorate(record, block, []);
    b.member_decorate(record, 0, Decoration::Offset, [0u32.into()]);
    let buffer = global(b, class, record, Decoration::Binding, shader.spare_binding().into());
    b.decorate(buffer, Decoration::DescriptorSet, [0u32.into()]);
    let word_pointer = b.type_pointer(None, class, uint);

    let wanted = [Operand::from(BuiltIn::VertexIndex)];
    let own = declarations
        .globals()
        .find(|it| declarations.decoration(it.id, None, Decoration::BuiltIn) == Some(&wanted));
    let index = match own {
        Some(own) => own.id,
        None => global(b, StorageClass::Input, uint, Decoration::BuiltIn, wanted[0].clone()),
    };
    let stride = 4 * shader.outputs.len() as u32;
    let numbers: Vec<Word> = (0..=stride).map(|number| b.constant_bit32(uint, number)).collect();

    let is_tested = |entry: &dr::Instruction| entry.operands[0] == ExecutionModel::Vertex.into();
    let entry = module.entry_points.iter().position(is_tested).ok_or(dr::Error::FunctionNotFound)?;
    let old = module.entry_points[entry].operands[1].unwrap_id_ref();
    let main = begin_main(b)?;
    b.function_call(void, None, old, [])?;
    let vertex = b.load(type_of(index).unwrap_or(uint), None, index, None, [])?;
    let start = b.i_mul(uint, None, vertex, numbers[stride as usize])?;
    for (wire, offsets) in shader.outputs.iter().zip(numbers.chunks(4)) {
        let whole = b.load(type_of(wire.variable).unwrap_or(uint), None, wire.variable, None, [])?;
        let scalar = scalar_type(b, wire.kind);
        for (component, &offset) in (0..u32::from(wire.width)).zip(offsets) {
            let path: Vec<u32> =
                wire.path.iter().copied().chain((wire.width > 1).then_some(component)).collect();
            let value = if path.is_empty() { whole } else { b.composite_extract(scalar, None, whole, path)? };
            let word = if scalar == uint { value } else { b.bitcast(uint, None, value)? };
            let address = b.i_add(uint, None, start, offset)?;
            let pointer = b.access_chain(word_pointer, None, buffer, [numbers[0], address])?;
            b.store(pointer, word, None, [])?;
        }
    }
    b.ret()?;
    b.end_function()?;

    let mut module = builder.module();
    let operands = &mut module.entry_points[entry].operands;
    operands[1] = Operand::IdRef(main);
    let listed =
        [Some(index), (version >= (1, 4)).then_some(buffer)].into_iter().flatten().map(Operand::IdRef);
    let missing: Vec<_> = listed.filter(|variable| !operands.contains(variable)).collect();
    operands.extend(missing);
    for mode in module.execution_modes.iter_mut().filter(|mode| mode.operands[0] == Operand::IdRef(old)) {
        mode.operands[0] = Operand::IdRef(main);
    }
    Ok(module.assemble())
}
