//! The variables that stand for resources, and the handles by which code chooses among them.
//!
//! An image, a sampler or a pointer to a block is one word of data, its *handle*: the number of a descriptor in the
//! upper half, and an element of that one's array in the lower. So it can be passed, stored and selected like any
//! number. A descriptor becomes a resource of the IR when it is first accessed.

use hlslsmith_ir::{Case, Handle, Op, ResourceId, Stmt};
use hlslsmith_machine::{Binding, Class, Kind, Resource, Shape};
use rspirv::spirv::{self, Decoration, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

use super::memory::{Base, Pointer};
use super::{Translator, Value};
use crate::builder::{Scalar, Scalars};
use crate::spirv::binary::Id;
use crate::spirv::module::Module;
use crate::spirv::types::Type;
use crate::spirv::{Result, names};

/// The bits of a handle that hold the element.
const ELEMENT_BITS: u32 = 16;
pub(super) const MAX_ELEMENTS: u32 = 1 << ELEMENT_BITS;

#[derive(Default)]
pub(super) struct Descriptors {
    /// The first has the number 1, so that no handle is zero.
    all: Vec<Descriptor>,
    /// The descriptor and the element behind handles that were computed.
    origins: FxHashMap<Scalar, (usize, Scalar)>,
    /// The ids that functions have as operands. Found when first needed.
    mentioned: Option<FxHashSet<Id>>,
}

#[derive(Clone, Copy)]
struct Descriptor {
    variable: Id,
    class: StorageClass,
    /// Of one element.
    ty: Id,
    count: u32,
    resource: Option<ResourceId>,
}

/// What an access takes a descriptor for, where its type does not say.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    Plain,
    Counting,
    Comparing,
}

impl Translator<'_> {
    /// A pointer to a variable that is a resource or an array of them.
    pub(super) fn descriptor(&mut self, variable: Id, class: StorageClass, pointee: Id) -> Result<Value> {
        let (mut ty, mut count) = (pointee, 1u32);
        while let Type::Array { element, length } = self.module.types.get(ty)? {
            (ty, count) = (element, count.saturating_mul(length.unwrap_or(u32::MAX)));
        }
        if let Type::SampledImage { image } = self.module.types.get(ty)? {
            // GLSL's `samplerBuffer` is never sampled, so only its image matters.
            let is_buffer =
                matches!(self.module.types.get(image)?, Type::Image(it) if !it.shape.is_texture());
            if !is_buffer || ty != pointee {
                unsupported!("combined image samplers");
            }
            return self.descriptor(variable, class, image);
        }
        let index = self.descriptors.all.len();
        if !self.module.types.is_descriptor(class, ty) || index as u32 >= MAX_ELEMENTS - 1 {
            unsupported!("this kind of {class:?} variable");
        }
        self.descriptors.all.push(Descriptor { variable, class, ty, count, resource: None });
        Ok(if ty == pointee {
            Value::Data([self.handle(index, Scalar::Constant(0))].into_iter().collect())
        } else {
            Value::Pointer(Pointer::new(pointee, Base::Descriptors(index, class)))
        })
    }

    /// `element` is all ones if it is out of range, and then so is the handle.
    pub(super) fn handle(&mut self, descriptor: usize, element: Scalar) -> Scalar {
        let first = Scalar::Constant((descriptor as u32 + 1) << ELEMENT_BITS);
        let handle = self.builder.compute_scalar(Op::Or, [first, element]);
        self.descriptors.origins.insert(handle, (descriptor, element));
        handle
    }

    /// Has `access` give `width` scalars for what `handle` stands for, which has the type `ty`. If only a run can tell
    /// which resource that is, there is a case for each.
    pub(super) fn with_resource(
        &mut self,
        (handle, ty): (Scalar, Id),
        usage: Usage,
        width: usize,
        access: &mut dyn FnMut(&mut Self, Handle) -> Result<Scalars>,
    ) -> Result<Scalars> {
        let mut with = |this: &mut Self, descriptor, element| {
            let resource = this.resource(descriptor, usage)?;
            this.spend(1)?;
            access(this, Handle { resource, element: this.builder.operand(element) })
        };
        if let Some(&(descriptor, element)) = self.descriptors.origins.get(&handle) {
            return with(self, descriptor, element);
        }
        let number = self.builder.compute_scalar(Op::UShr, [handle, Scalar::Constant(ELEMENT_BITS)]);
        let element = self.builder.compute_scalar(Op::And, [handle, Scalar::Constant(MAX_ELEMENTS - 1)]);
        let (label, selector) = (self.builder.module.add_label(), self.builder.operand(number));
        let (results, mut cases) = (self.builder.fresh(width), Vec::new());
        for descriptor in self.candidates(ty, usage)? {
            let element =
                if self.descriptors.all[descriptor].count == 1 { Scalar::Constant(0) } else { element };
            let mut body = self.nested(|this| {
                let own = with(this, descriptor, element)?;
                this.builder.assign(&results, &own);
                Ok(())
            })?;
            body.push(Stmt::Break(label));
            cases.push(Case { values: vec![descriptor as u32 + 1], is_default: false, body });
        }
        cases.push(Case { values: Vec::new(), is_default: true, body: vec![Stmt::Unreachable] });
        self.builder.push(Stmt::Switch { label, selector, cases, hint: None });
        Ok(results)
    }

    /// Whether a handle of this type may stand for a descriptor with the name of a counter.
    pub(super) fn is_named_counter(&mut self, handle: Scalar, ty: Id) -> Result<bool> {
        let Some(&(descriptor, _)) = self.descriptors.origins.get(&handle) else {
            return Ok(!self.candidates(ty, Usage::Counting)?.is_empty());
        };
        Ok(names::counted(
            &self.module.name(self.descriptors.all[descriptor].variable),
            self.module.generator,
        )
        .is_some())
    }

    /// The descriptors that a handle of this type may stand for.
    fn candidates(&mut self, ty: Id, usage: Usage) -> Result<Vec<usize>> {
        self.spend(self.descriptors.all.len())?;
        let (Descriptors { all, mentioned, .. }, module) = (&mut self.descriptors, self.module);
        let mentioned = mentioned.get_or_insert_with(|| mentions(module));
        let fits = |it: &Descriptor| {
            let is_alike = match (module.types.get(it.ty), module.types.get(ty)) {
                (Ok(Type::Image(a)), Ok(Type::Image(b))) => a == b,
                _ => it.ty == ty,
            };
            let is_counter = names::counted(&module.name(it.variable), module.generator).is_some();
            is_alike && mentioned.contains(&it.variable) && (is_counter || usage != Usage::Counting)
        };
        Ok((0..all.len()).filter(|&index| fits(&all[index])).collect())
    }

    fn resource(&mut self, index: usize, usage: Usage) -> Result<ResourceId> {
        let descriptor = self.descriptors.all[index];
        let id = match descriptor.resource {
            Some(id) => id,
            None => {
                let resource = self.describe(descriptor, usage)?;
                self.builder.module.add_resource(resource)
            }
        };
        self.descriptors.all[index].resource = Some(id);
        if (self.builder.module.resource(id).shape == Shape::Counter) != (usage == Usage::Counting) {
            unsupported!("a counter that is also used in another way");
        }
        Ok(id)
    }

    fn describe(
        &self,
        Descriptor { variable, class, ty, count, .. }: Descriptor,
        usage: Usage,
    ) -> Result<Resource> {
        let module = self.module;
        // The block of a `cbuffer` may have a name where its variable has none.
        let name =
            Some(module.name(variable)).filter(|name| !name.is_empty()).unwrap_or_else(|| module.name(ty));
        let mut resource = match module.types.get(ty)? {
            Type::Image(image) => {
                Resource::new(image.shape, image.is_storage, vec![image.kind; image.channels.into()])
            }
            Type::Sampler => {
                Resource::new(Shape::Sampler { compares: usage == Usage::Comparing }, false, vec![Kind::Uint])
            }
            _ => self.block(variable, class, ty)?,
        };
        resource.name = names::resource(&name).into();
        if usage == Usage::Counting && resource.is_writable {
            let buffer = names::counted(&name, module.generator);
            if buffer.is_some() || resource.shape == Shape::Raw && self.extent(ty)? == 4 {
                (resource.shape, resource.name) = (Shape::Counter, buffer.unwrap_or_default().into());
            }
        }
        if module.generator == names::VKD3D {
            resource.name.clear();
            if let Some((class, register)) = names::register(&name) {
                resource.is_writable &= class == Class::Write;
                resource.register = Some(register);
            }
        }
        let [number, space] =
            [Decoration::Binding, Decoration::DescriptorSet].map(|it| module.decoration(variable, None, it));
        let descriptor = number.zip(space).map(|(number, space)| Binding { space, number });
        Ok(Resource { count, descriptor, ..resource })
    }
}

/// It leaves out instructions with literals that could be taken for ids.
fn mentions(module: &Module) -> FxHashSet<Id> {
    use spirv::Op::{CompositeExtract, CompositeInsert, ExtInst, Switch, Variable, VectorShuffle};
    let blocks = module.functions.iter().flat_map(|function| &function.blocks);
    let code = blocks.flat_map(|block| block.phis.iter().chain(block.body).chain([&block.terminator]));
    code.filter(|it| {
        !matches!(it.op, CompositeExtract | CompositeInsert | ExtInst | Switch | Variable | VectorShuffle)
    })
    .flat_map(|it| it.operands.iter().copied())
    .collect()
}
