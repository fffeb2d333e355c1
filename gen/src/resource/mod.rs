//! Buffers and textures: which ones a shader has, and how they are declared.
//!
//! Each has a slot in the scope, so that its loads and stores are ordered like those of a variable. A lane touches
//! only its own share of what can be written, so nothing races. `element` has the resources whose elements are used as
//! variables, `access` the loads and stores of the others, `sample` filtering, and `counter` appending and consuming.

mod access;
mod constants;
mod counter;
mod element;
mod sample;

use compact_str::format_compact;
use hlslsmith_hlsl::syntax::{Declarator, Expr, Name, Parameter, Register, TypeName};
use hlslsmith_hlsl::{Given, Model, ResourceKind, Scalar, Usage};
use hlslsmith_machine::{Addressing, Class, Comparison, Dimension, Shape};

use crate::generator::Generator;
use crate::scope::{Slot, bit};
use crate::tree::method;
use crate::types::{self, FIELDS, Ty, UINT};
use crate::{Feature, sized, tree};

pub(crate) use self::element::own_result;

/// A position in [`Generator::resources`].
pub(crate) type ResourceId = usize;

#[derive(Clone)]
pub(crate) struct Resource {
    name: Name,
    kind: ResourceKind,
    element: Ty,
    job: Job,
    slot: Slot,
    /// Of the array of such resources, if it is one.
    length: Option<u32>,
    /// As a `// contents:` line has it. Empty for the usual size.
    size: Vec<u32>,
    levels: u32,
    /// The elements that each lane owns, if it can be written.
    share: u32,
}

#[derive(Clone, PartialEq)]
enum Job {
    /// An element stands wherever a variable can.
    Variable,
    /// It is loaded and stored whole, and perhaps sampled with this sampler.
    Access(Option<Name>),
    /// It is only compared, with this sampler.
    Shadow(Name),
    /// Only this lane counts, so that the order is fixed. It does so at most `steps` times.
    Counter { lane: u32, steps: u32 },
}

/// The first model of Direct3D's compilers that has spaces, `ConstantBuffer<T>` and indexed resources.
const WITH_SPACES: Model = Model::new(5, 1);

/// Above the registers of the render targets.
const FIRST_WRITABLE: u32 = 3;

/// The features that each bring a kind of resource, as often as it is to be drawn.
const KINDS: &[Feature] = &[
    Feature::StructuredBuffers,
    Feature::StructuredBuffers,
    Feature::StructuredBuffers,
    Feature::ByteAddressBuffers,
    Feature::TypedBuffers,
    Feature::Textures,
    Feature::Textures,
    Feature::Sampling,
    Feature::Sampling,
    Feature::Comparisons,
    Feature::Counters,
];

impl Resource {
    fn new(name: Name, shape: Shape, usage: Usage, element: Ty, job: Job) -> Self {
        let kind = ResourceKind { shape, usage };
        Self { name, kind, element, job, slot: 0, length: None, size: Vec::new(), levels: 1, share: 1 }
    }

    pub(crate) fn is_writable(&self) -> bool {
        self.kind.is_writable()
    }

    fn dimension(&self) -> Option<Dimension> {
        if let Shape::Texels { dimension, .. } = self.kind.shape { Some(dimension) } else { None }
    }
}

impl Generator<'_> {
    /// `may_write` is false for a stage whose invocations may run more than once.
    pub(crate) fn define_resources(&mut self, may_write: bool) {
        self.in_record(Self::more_constants);
        for _ in 0..self.choices.between(self.limits.globals.min(2), self.limits.globals + 2) {
            self.in_record(|generator| generator.any_resource(may_write));
        }
    }

    fn any_resource(&mut self, may_write: bool) {
        let kinds = KINDS.iter().filter(|&&it| self.swarm.has(it) && (may_write || it != Feature::Counters));
        let Some(&kind) = self.choices.among(kinds) else { return };
        let writes = self.uses(Feature::WritableResources, 60) && may_write;
        let usage = if writes { Usage::ReadWrite } else { Usage::Read };
        let mut resource = match kind {
            Feature::StructuredBuffers => {
                Resource::new(self.fresh_name('b'), Shape::Structured, usage, self.structure(), Job::Variable)
            }
            Feature::ByteAddressBuffers => {
                Resource::new(self.fresh_name('b'), Shape::Raw, usage, UINT, Job::Access(None))
            }
            Feature::TypedBuffers => self.texels(Shape::TYPED_BUFFER, usage),
            Feature::Textures => {
                let shape = self.texture_shape(&[Dimension::Plane, Dimension::Line, Dimension::Volume]);
                self.texels(shape, usage)
            }
            Feature::Counters => self.counter_buffer(),
            _ => self.sampled_texture(kind == Feature::Comparisons),
        };
        if !matches!(resource.job, Job::Counter { .. }) {
            self.measure_out(&mut resource);
            resource.length =
                (self.uses(Feature::ResourceArrays, 40) && self.may_be_array(&resource)).then_some(2);
        }
        self.add_resource(resource, None);
    }

    fn may_be_array(&self, resource: &Resource) -> bool {
        let has_spaces = self.model.is_some() || self.has(Feature::RegisterSpaces);
        (resource.dimension().is_some() || self.has(Feature::BufferArrays))
            && (!has_spaces || self.has(Feature::IndexedResources))
    }

    /// The element of a structured buffer. Only Direct3D's packing is sure of parts with several widths.
    fn structure(&mut self) -> Ty {
        let width = self.dense_width();
        let part = |generator: &mut Self| {
            if !generator.rules.direct3d_uniforms {
                return Ty::Numeric(generator.stored_scalar(), width);
            }
            // Any bits are a value of these.
            let sized = generator.sized_scalar(40).filter(|&it| sized::wraps(it));
            Ty::Numeric(sized.unwrap_or_else(|| generator.stored_scalar()), generator.any_width())
        };
        if !self.uses(Feature::Structs, 70) {
            return part(self);
        }
        let mut fields = [0; FIELDS.len()].map(|_| part(self));
        let count = self.choices.between(1, FIELDS.len() as u32) as usize;
        if self.uses(Feature::Arrays, 50) && fields[count - 1].width() <= 2 {
            fields[count - 1] = self.types.add(types::Shape::Array { element: fields[count - 1], length: 2 });
        }
        if let Some(matrix) = self.stored_matrix()
            && (self.rules.direct3d_uniforms
                || self.types.matrix(matrix).is_some_and(|(_, it)| [it.rows, it.columns] == [width; 2]))
        {
            fields[0] = matrix;
        }
        self.define_struct(fields, count)
    }

    /// One that leaves no gap in any layout, and that formats of texels have.
    fn dense_width(&mut self) -> u8 {
        self.any_width().next_power_of_two()
    }

    /// Compilers differ on the bits of a `bool` in memory.
    fn stored_scalar(&mut self) -> Scalar {
        if self.uses(Feature::Floats, 30) { Scalar::Float } else { self.integer_scalar() }
    }

    fn texture_shape(&mut self, dimensions: &[Dimension]) -> Shape {
        let dimension =
            if self.choices.chance(50) { self.choices.pick(dimensions) } else { Dimension::Plane };
        let is_layered = self.uses(Feature::LayeredTextures, 50) && dimension != Dimension::Volume;
        Shape::Texels { dimension, is_layered }
    }

    fn texels(&mut self, shape: Shape, usage: Usage) -> Resource {
        let element = Ty::Numeric(self.stored_scalar(), self.dense_width());
        let (element, job) = if usage == Usage::ReadWrite && self.uses(Feature::TexelPlaces, 60) {
            (Ty::Numeric(self.integer_scalar(), 1), Job::Variable)
        } else {
            (element, Job::Access(None))
        };
        Resource::new(self.fresh_name(if shape.is_texture() { 'x' } else { 'b' }), shape, usage, element, job)
    }

    fn sampled_texture(&mut self, compares: bool) -> Resource {
        use Dimension::{Cube, Line, Plane, Volume};
        let shape = self.texture_shape(if compares { &[Plane, Cube] } else { &[Cube, Line, Volume] });
        let (name, sampler) = (self.fresh_name('x'), self.define_sampler(compares));
        let (width, job) = if compares {
            (1, Job::Shadow(sampler))
        } else {
            (self.choices.pick(&[4, 4, 2, 1]), Job::Access(Some(sampler)))
        };
        Resource::new(name, shape, Usage::Read, Ty::Numeric(Scalar::Float, width), job)
    }

    /// It takes the nearest texel, since devices blend differently.
    fn define_sampler(&mut self, compares: bool) -> Name {
        use Comparison::{Greater, GreaterEqual, Less, LessEqual};
        let (name, shape) = (self.fresh_name('m'), Shape::Sampler { compares });
        let registers = vec![self.register(Class::Sampler, 1)];
        let ty = TypeName::resource(ResourceKind { shape, usage: Usage::Read }, None);
        self.add_global(&[], ty, vec![Declarator { registers, ..tree::declarator(name.clone()) }]);
        self.header.contents.push(Given {
            name: name.to_string(),
            addressing: Some(self.choices.pick(&[Addressing::Clamp, Addressing::Wrap, Addressing::Mirror])),
            comparison: compares.then(|| self.choices.pick(&[LessEqual, Less, Greater, GreaterEqual])),
            ..Given::default()
        });
        name
    }

    /// Gives it a size: a share for each lane if it can be written, and otherwise a small one.
    fn measure_out(&mut self, resource: &mut Resource) {
        let (shape, lanes) = (resource.kind.shape, self.globals.lanes);
        if resource.is_writable() {
            let share = if shape == Shape::Raw { 6 } else { self.choices.pick(&[1, 2, 2, 3, 4]) };
            resource.share = share;
            resource.size = match shape.coordinates() {
                1 => vec![lanes * share],
                2 => vec![8 * share, lanes.div_ceil(8)],
                _ => vec![8 * share, 2, lanes.div_ceil(16)],
            };
        } else if let Shape::Texels { dimension, is_layered } = shape
            && shape.is_texture()
        {
            let sides: &[u32] =
                if dimension == Dimension::Cube { &[8, 8] } else { &[8, 4, 4][..dimension.axes().into()] };
            resource.size = sides.iter().copied().chain(is_layered.then_some(2)).collect();
            // Not every device has levels in one dimension.
            resource.levels = 1 + u32::from(dimension != Dimension::Line && self.choices.chance(60));
        } else {
            resource.size = vec![self.choices.pick(&[8, 16, 5, 12])];
        }
    }

    fn add_resource(&mut self, mut resource: Resource, register: Option<Register>) {
        let class = resource.kind.shape.class(resource.is_writable());
        let register = register.unwrap_or_else(|| self.register(class, resource.length.unwrap_or(1)));
        let declarator = Declarator {
            dimensions: resource.length.iter().map(|&length| Some(tree::int(length as i32))).collect(),
            registers: vec![register],
            ..tree::declarator(resource.name.clone())
        };
        self.add_global(&[], self.type_of(&resource), vec![declarator]);
        let is_variable = resource.job == Job::Variable;
        resource.slot =
            self.declare(resource.name.clone(), resource.element, is_variable && resource.is_writable());
        self.scope.resources |= bit(resource.slot);
        self.scope.opaque |= if is_variable { 0 } else { bit(resource.slot) };
        self.scope.stored |= if resource.is_writable() { bit(resource.slot) } else { 0 };
        self.resources.push(resource);
    }

    fn type_of(&self, resource: &Resource) -> TypeName {
        let element = resource.kind.has_element().then(|| self.types.name(resource.element));
        TypeName::resource(resource.kind, element)
    }

    /// The first of `count` free registers. Compilers for Vulkan may make a binding of the number alone, and some
    /// move the writable ones up by one, so for those the classes do not share numbers.
    pub(crate) fn register(&mut self, class: Class, count: u32) -> Register {
        let is_low = matches!(class, Class::Constants | Class::Sampler);
        let gap = if self.uses(Feature::AnyRegisters, 50) && !is_low { self.choices.below(3) } else { 0 };
        let (counter, least, spare) = match class {
            Class::Write if self.rules.direct3d11_registers => (class as usize, FIRST_WRITABLE, 0),
            _ if self.rules.direct3d11_registers => (class as usize, u32::from(class == Class::Constants), 0),
            _ if is_low => (0, 2, 0),
            _ => (1, 12, 1),
        };
        let number = self.next_registers[counter].max(least) + gap;
        self.next_registers[counter] = number + count + spare;
        let space = self.uses(Feature::RegisterSpaces, 50).then(|| {
            self.need(WITH_SPACES);
            format_compact!("space{}", self.choices.between(1, 3))
        });
        Register { name: Some(format_compact!("{}{number}", class.letter())), space }
    }

    /// What the case's header says of their sizes, once all their uses are known.
    pub(crate) fn state_sizes(&mut self) {
        for Resource { name, job, size, levels, .. } in &self.resources {
            // The counter starts in the middle.
            let size = if let Job::Counter { steps, .. } = job { vec![2 * steps + 2] } else { size.clone() };
            let levels = Some(*levels).filter(|&levels| levels > 1);
            let given = Given { name: name.to_string(), size, levels, ..Given::default() };
            self.header.contents.extend((!given.size.is_empty()).then_some(given));
        }
    }

    /// The resources in scope that are of use.
    fn fitting(&self, fits: fn(&Self, &Resource) -> bool) -> impl Iterator<Item = &Resource> {
        self.resources.iter().filter(move |it| self.scope.resources & bit(it.slot) != 0 && fits(self, it))
    }

    fn has_resource(&self, fits: fn(&Self, &Resource) -> bool) -> bool {
        self.fitting(fits).next().is_some()
    }

    fn pick_resource(&mut self, fits: fn(&Self, &Resource) -> bool) -> Resource {
        let count = self.fitting(fits).count();
        let position = self.choices.below(count as u32);
        self.fitting(fits).nth(position as usize).expect("the precondition found one").clone()
    }

    /// Names a resource, and keeps the rest of the expression from changing it.
    fn handle(&mut self, resource: &Resource) -> Expr {
        self.scope.note_read(resource.slot);
        self.budget.unflattenable += u32::from(resource.is_writable());
        if self.frame.passed.is_some_and(|id| self.resources[id].slot == resource.slot) {
            return tree::name(PARAMETER);
        }
        let name = tree::name(resource.name.clone());
        let Some(length) = resource.length else { return name };
        if !self.uses(Feature::IndexedResources, 50) || !self.is_run_time() {
            return tree::index(name, tree::int(self.choices.below(length) as i32));
        }
        // An index that differs between lanes would need `NonUniformResourceIndex`.
        self.need(WITH_SPACES);
        let word = self.uniform_word();
        tree::index(name, self.confine(word, Scalar::Uint, length - 1))
    }

    /// A resource for a new function to take as a parameter.
    pub(crate) fn plan_resource_parameter(&mut self) -> Option<ResourceId> {
        let is_plain = |&id: &ResourceId| {
            let resource = &self.resources[id];
            resource.slot < self.scope.globals && !matches!(resource.job, Job::Counter { .. })
        };
        let plain: Vec<ResourceId> = (0..self.resources.len()).filter(is_plain).collect();
        if !self.has(Feature::ResourceParameters) || !self.choices.chance(70) {
            return None;
        }
        self.choices.among(plain.into_iter())
    }

    pub(crate) fn resource_parameter(&self, id: ResourceId) -> Parameter {
        let ty = self.type_of(&self.resources[id]);
        Parameter { modifiers: Vec::new(), ty, declarator: tree::declarator(PARAMETER) }
    }

    /// Passing it on reads nothing that it holds.
    pub(crate) fn resource_argument(&mut self, id: ResourceId) -> Expr {
        let (effects, resource) = ((self.scope.pending, self.scope.total), self.resources[id].clone());
        let handle = self.handle(&resource);
        (self.scope.pending, self.scope.total) = effects;
        handle
    }
}

/// The name of a parameter that is a resource.
const PARAMETER: &str = "q";

/// A scalar, or a vector of several.
fn vector(scalar: Scalar, mut components: Vec<Expr>) -> Expr {
    match components.len() {
        1 => components.remove(0),
        width => tree::construct(scalar, width as u8, components),
    }
}
