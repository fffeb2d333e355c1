//! The resources that a module uses: what kind of descriptor each needs, and which views go in it.

use std::collections::BTreeSet;
use std::ops::Range;

use hlslsmith_machine::{Binding, Dimension, Interface, Kind, Resource, Shape, View};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Dim, ImageFormat, Op, StorageClass, Word};
use serde::{Deserialize, Serialize};

use super::declarations::{Declarations, Global, kind, literal};
use super::layout;
use crate::gpu::{GpuError, unsupported};
use crate::{Linked, link};

/// Some drivers take memory for every number below the greatest.
const LAST_BINDING: u32 = 255;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Descriptor {
    /// In set 0.
    pub binding: u32,
    pub form: Form,
    /// One for each element of its array.
    pub views: Vec<View>,
    /// It holds the counters of those views, and not their words.
    pub is_counter: bool,
    pub is_writable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    Uniform,
    Storage,
    Texels(Texels),
    Sampler { compares: bool },
}

/// An image or a texel buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Texels {
    pub dimension: Dimension,
    pub is_layered: bool,
    pub is_storage: bool,
    pub kind: Kind,
    /// If the code names a format.
    pub channels: Option<u32>,
    /// Vulkan compares only with formats for depth.
    pub is_compared: bool,
}

pub(super) struct Variable {
    pub(super) id: Word,
    pub(super) descriptor: Descriptor,
    pub(super) needs_scalar_layout: bool,
}

/// In the order of their views. They keep their bindings if those fit in one set.
pub(super) fn find(
    declarations: &Declarations<'_>,
    interface: &Interface,
    linked: Option<&Linked<'_>>,
) -> Result<Vec<Variable>, GpuError> {
    let mut variables = Vec::new();
    for global in declarations.globals().filter(|global| global.is_used) {
        use StorageClass::*;
        match global.class {
            Input | Output | Private | Workgroup => {}
            Uniform | UniformConstant | StorageBuffer => {
                variables.push(variable(declarations, &global, interface, linked)?)
            }
            class => return unsupported(format!("a {class:?} variable")),
        }
    }
    let place = |it: &Variable| (it.descriptor.views[0], it.descriptor.is_counter);
    variables.sort_by_key(place);
    let is_shared = |pair: &[Variable]| place(&pair[0]) == place(&pair[1]) && pair[0].descriptor.is_writable;
    if variables.windows(2).any(is_shared) {
        return unsupported("two variables that may stand for one writable resource");
    }
    let taken: BTreeSet<u32> = variables.iter().map(|it| it.descriptor.binding).collect();
    if taken.len() < variables.len() || taken.last().is_some_and(|&last| last > LAST_BINDING) {
        variables.iter_mut().zip(0..).for_each(|(it, binding)| it.descriptor.binding = binding);
    }
    Ok(variables)
}

fn variable(
    declarations: &Declarations<'_>,
    global: &Global<'_>,
    interface: &Interface,
    linked: Option<&Linked<'_>>,
) -> Result<Variable, GpuError> {
    let (mut ty, mut count) = (global.ty, Some(1));
    if matches!(ty.class.opcode, Op::TypeArray | Op::TypeRuntimeArray) {
        (count, ty) = (declarations.length(ty), declarations.operand(ty, 0).unwrap_or(ty));
    }
    let type_id = ty.result_id.unwrap_or_default();
    let is_storage = global.class == StorageClass::StorageBuffer
        || declarations.decoration(type_id, None, Decoration::BufferBlock).is_some();
    let (form, shape) = match ty.class.opcode {
        Op::TypeStruct if is_storage => (Form::Storage, Shape::Structured),
        Op::TypeStruct => (Form::Uniform, Shape::Constants),
        Op::TypeSampler => (Form::Sampler { compares: false }, Shape::Sampler { compares: false }),
        Op::TypeImage => {
            let it = texels(declarations, global.id, ty)?;
            (Form::Texels(it), Shape::Texels { dimension: it.dimension, is_layered: it.is_layered })
        }
        op => return unsupported(format!("a resource that is an Op{op:?}")),
    };
    let number = |decoration| declarations.number(global.id, decoration).unwrap_or(0);
    let own = Resource {
        name: declarations.name(global.id).or(declarations.name(type_id)).unwrap_or_default().into(),
        count: count.unwrap_or(u32::MAX),
        descriptor: Some(Binding {
            space: number(Decoration::DescriptorSet),
            number: number(Decoration::Binding),
        }),
        ..Resource::new(shape, false, vec![Kind::Uint])
    };
    let found =
        linked.and_then(|linked| as_interpreted(&own, linked)).or_else(|| as_declared(&own, interface));
    let Some((views, is_counter)) = found.filter(|(views, _)| !views.is_empty()) else {
        return unsupported(format!("the resource `{}`, which matches none of the source's", own.name));
    };
    let source = interface.resource(View(views.start)).0;
    if count.is_some_and(|count| count as usize > views.len()) {
        return unsupported(format!("the array `{}`, which is longer than the source's", own.name));
    }
    let form = if let Shape::Sampler { compares } = source.shape { Form::Sampler { compares } } else { form };
    let needs_scalar_layout = matches!(form, Form::Uniform | Form::Storage)
        && !layout::is_standard(declarations.module, type_id, form == Form::Uniform);
    let views = views.take(own.count as usize).map(View).collect();
    let descriptor = Descriptor {
        binding: number(Decoration::Binding),
        form,
        views,
        is_counter,
        is_writable: source.is_writable,
    };
    Ok(Variable { id: global.id, descriptor, needs_scalar_layout })
}

/// The views that the interpreter gives it, and whether it is their counter. Both must run the same thing.
fn as_interpreted(own: &Resource, linked: &Linked<'_>) -> Option<(Range<u32>, bool)> {
    let resources = linked.module.resources.iter().zip(&linked.views);
    let mut found: Vec<_> =
        resources.filter(|(it, _)| it.descriptor == own.descriptor && link::could_be(own, it)).collect();
    if found.len() > 1 {
        // A reader takes a compiler's additions off a name.
        found.retain(|(it, _)| own.name.contains(&it.name));
        found.sort_by_key(|(it, _)| (it.name.len(), (it.shape == Shape::Counter) != (it.name == own.name)));
    }
    found.pop().map(|(it, views)| (views.clone(), it.shape == Shape::Counter))
}

/// For code that could not be read, where nothing tells a counter from its buffer.
fn as_declared(own: &Resource, interface: &Interface) -> Option<(Range<u32>, bool)> {
    let (index, element) = link::counterparts(std::slice::from_ref(own), &[true], &interface.resources)[0]?;
    let (first, source) = (interface.first_view(index).0, &interface.resources[index]);
    (!source.has_counter).then_some((first + element..first + source.count, false))
}

fn texels(declarations: &Declarations<'_>, variable: Word, image: &Instruction) -> Result<Texels, GpuError> {
    let flag = |index: usize| image.operands.get(index).and_then(literal);
    let dimension = match image.operands.get(1) {
        _ if flag(4) == Some(1) => return unsupported("a multisampled image"),
        Some(Operand::Dim(Dim::DimBuffer)) => Dimension::Buffer,
        Some(Operand::Dim(Dim::Dim1D)) => Dimension::Line,
        Some(Operand::Dim(Dim::Dim2D)) => Dimension::Plane,
        Some(Operand::Dim(Dim::Dim3D)) => Dimension::Volume,
        Some(Operand::Dim(Dim::DimCube)) => Dimension::Cube,
        _ => return unsupported("an image that is neither a texture nor a buffer"),
    };
    let Some(kind) = declarations.operand(image, 0).and_then(kind) else {
        return unsupported("an image whose channels do not have 32 bits");
    };
    use ImageFormat::*;
    let channels = match image.operands.get(6) {
        Some(Operand::ImageFormat(R32f | R32i | R32ui)) => Some(1),
        Some(Operand::ImageFormat(Rg32f | Rg32i | Rg32ui)) => Some(2),
        Some(Operand::ImageFormat(Rgba32f | Rgba32i | Rgba32ui)) => Some(4),
        Some(Operand::ImageFormat(format)) if *format != Unknown => {
            return unsupported(format!("an image of the format {format:?}"));
        }
        _ => None,
    };
    let is_storage = flag(5) == Some(2);
    let may_be_compared = kind == Kind::Float && dimension != Dimension::Buffer && !is_storage;
    let is_compared = may_be_compared && is_compared(declarations, variable);
    Ok(Texels { dimension, is_layered: flag(3) == Some(1), is_storage, kind, channels, is_compared })
}

/// An image that comes through a parameter or a local variable may be any.
fn is_compared(declarations: &Declarations<'_>, variable: Word) -> bool {
    declarations.code().filter(|line| line.class.opname.contains("Dref")).any(|comparison| {
        let passes_on = |line: &Instruction| {
            matches!(line.class.opcode, Op::SampledImage | Op::Load | Op::AccessChain | Op::CopyObject)
        };
        let origin = std::iter::successors(declarations.operand(comparison, 0), |line| {
            declarations.operand(line, 0).filter(|_| passes_on(line))
        });
        let origin = origin.last().and_then(|line| line.result_id);
        origin == Some(variable)
            || !declarations
                .globals()
                .any(|it| Some(it.id) == origin && it.class == StorageClass::UniformConstant)
    })
}
