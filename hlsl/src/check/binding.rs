//! Makes the resources of the interface, gives each a register, and tells each uniform where it lies.
//!
//! Only what the entry point reaches is bound. A stated register is taken even so, as in fxc, and the others get the
//! first that are free, in order of declaration.

use std::ops::Range;

use hlslsmith_machine::{Binding, Class, Placing, Resource, Shape, View};

use super::graph::Reach;
use super::layout::Doubts;
use super::resource::Wishes;
use super::{Checker, layout};
use crate::error::Result;
use crate::syntax::Name;
use crate::typed::{Origin, Storage, VariableId};
use crate::{ResourceType, Scalar, Span, Type, Usage, limits};

#[derive(Default)]
pub(super) struct Bound {
    pub(super) resources: Vec<Resource>,
    pub(super) doubts: Doubts,
    /// What is declared and not bound.
    pub(super) idle: Vec<Name>,
    /// The stated registers of all that is declared, and then those given out.
    taken: Vec<(Class, u32, Range<u64>)>,
    /// How many are declared in each class.
    declared: [usize; 4],
    views: usize,
}

/// A resource, or an array of them, within a variable.
struct Leaf<'t> {
    name: String,
    ty: &'t ResourceType,
    /// Its components in the variable.
    range: Range<usize>,
}

fn leaves<'t>(ty: &'t Type, name: String, start: usize, out: &mut Vec<Leaf<'t>>) {
    match (ty, ty.innermost()) {
        _ if !ty.has_resources() => {}
        (_, Type::Resource(resource)) => {
            out.push(Leaf { name, ty: resource, range: start..start + ty.size() })
        }
        (Type::Array(array), _) => (0..array.length).for_each(|index| {
            leaves(&array.element, format!("{name}[{index}]"), start + index * array.element.size(), out)
        }),
        (Type::Struct(record), _) => (record.fields.iter()).for_each(|field| {
            let name = if field.name.is_empty() { name.clone() } else { format!("{name}.{}", field.name) };
            leaves(&field.ty, name, start + field.offset, out)
        }),
        _ => {}
    }
}

/// The classes of the resources in a type.
pub(super) fn classes(ty: &Type) -> Vec<Class> {
    let has =
        |class: &Class| (0..ty.size()).any(|k| ty.resource_at(k).is_some_and(|it| it.class() == *class));
    Class::ALL.into_iter().filter(|class| ty.has_resources() && has(class)).collect()
}

impl Bound {
    /// Notes a resource, and gives the view of its first element if it `is_bound`. `skipped` registers of its class
    /// lie before it in its variable.
    pub(super) fn declare(
        &mut self,
        resource: Resource,
        (wishes, skipped): (&Wishes, u32),
        is_bound: bool,
        span: Span,
    ) -> Result<Option<View>> {
        let class = resource.class();
        let stated =
            wishes.register(class).map(|it| Binding { number: it.number.saturating_add(skipped), ..it });
        self.declared[class as usize] += 1;
        self.taken.extend(stated.map(|it| (class, it.space, span_of(it.number, resource.count))));
        if !is_bound {
            self.idle.push(resource.name.into());
            return Ok(None);
        }
        let first = View(self.views as u32);
        self.views += resource.count as usize;
        limits::VIEWS.check(self.views, span)?;
        self.resources.push(Resource {
            register: stated.or(Some(Binding { space: wishes.space, number: 0 })),
            placing: if stated.is_some() { Placing::Stated } else { Placing::Open },
            descriptor: wishes.descriptor,
            ..resource
        });
        Ok(Some(first))
    }

    fn allocate(&mut self, first_writable: u32) {
        for resource in self.resources.iter_mut().filter(|resource| resource.placing == Placing::Open) {
            let (class, space) = (resource.class(), resource.register.map_or(0, |register| register.space));
            let rivals =
                || self.taken.iter().filter(|taken| (taken.0, taken.1) == (class, space)).map(|it| &it.2);
            let first = if class == Class::Write { first_writable } else { 0 };
            let starts = rivals().filter_map(|range| u32::try_from(range.end).ok()).chain([first]);
            let is_free = |&start: &u32| {
                let own = span_of(start, resource.count);
                start >= first && rivals().all(|range| range.end <= own.start || own.end <= range.start)
            };
            let number = starts.filter(is_free).min().unwrap_or(first);
            self.taken.push((class, space, span_of(number, resource.count)));
            resource.register = Some(Binding { space, number });
            if self.declared[class as usize] == 1 && first == 0 {
                resource.placing = Placing::Implied;
            }
        }
    }
}

fn span_of(number: u32, count: u32) -> Range<u64> {
    u64::from(number)..u64::from(number) + u64::from(count)
}

impl Checker<'_> {
    /// `targets` is how many registers the render targets span.
    pub(super) fn bind_all(&mut self, reach: &Reach, is_compute: bool, targets: u32) -> Result<Bound> {
        let mut bound = Bound::default();
        self.bind_constants(&reach.used, &mut bound)?;
        let holders = std::mem::take(&mut self.holders);
        // A compute shader that uses nothing still has its first buffer to show that.
        let is_idle = is_compute && !holders.iter().any(|(id, _)| reach.used[id.0]);
        for (index, (id, wishes)) in holders.iter().enumerate() {
            self.bind_holder(*id, wishes, reach.used[id.0] || is_idle && index == 0, reach, &mut bound)?;
        }
        for variable in &mut self.variables {
            if matches!(&variable.storage, Storage::Uniform(origins) if origins.is_empty()) {
                variable.storage = Storage::Local;
                bound.idle.push(variable.name.clone());
            }
        }
        bound.allocate(if self.binds_as_direct3d11() { targets } else { 0 });
        Ok(bound)
    }

    fn bind_holder(
        &mut self,
        id: VariableId,
        wishes: &Wishes,
        is_bound: bool,
        reach: &Reach,
        bound: &mut Bound,
    ) -> Result<()> {
        let variable = self.variables[id.0].clone();
        let (mut found, mut skipped) = (Vec::new(), [0; 4]);
        leaves(&variable.ty, variable.name.to_string(), 0, &mut found);
        for Leaf { name, ty, range } in found {
            let is_counted = |(root, own): &(Option<VariableId>, Type)| {
                root.is_none_or(|root| root == id) && matches!(own, Type::Resource(own) if **own == *ty)
            };
            if is_bound {
                self.fuss_over_sampler(ty.class(), wishes, variable.span);
            }
            let is_structured = ty.kind.shape == Shape::Structured;
            let channels = (0..ty.element.size()).map(|channel| ty.element.component(channel).kind());
            // A number of 64 bits takes two channels.
            let is_in_words = is_structured || ty.element.component(0).bytes() == 8;
            let element = if is_in_words { ty.element.words() } else { channels.collect() };
            let resource = Resource {
                name,
                has_counter: matches!(ty.kind.usage, Usage::Append | Usage::Consume)
                    || reach.counted.iter().any(is_counted),
                truths: (0..ty.element.size())
                    .filter(|&word| ty.element.component(word) == Scalar::Bool)
                    .collect(),
                count: range.len() as u32,
                ends_in_short: is_structured && ty.element.bytes() % 4 != 0,
                ..Resource::new(ty.kind.shape, ty.kind.is_writable(), element)
            };
            let before = skipped[ty.class() as usize];
            skipped[ty.class() as usize] += resource.count;
            let Some(View(first)) = bound.declare(resource, (wishes, before), is_bound, variable.span)?
            else {
                continue;
            };
            for (component, view) in range.zip(first..) {
                self.origins(id)[component] = Origin::Handle(View(view));
            }
            if !self.rules().direct3d_uniforms && !layout::is_packed_alike(ty) {
                bound.doubts.insert(id, "a buffer's elements are packed more tightly than Vulkan packs them");
            }
        }
        Ok(())
    }

    /// Where each component of a uniform lies, for the binding to fill in.
    pub(super) fn origins(&mut self, id: VariableId) -> &mut [Origin] {
        let variable = &mut self.variables[id.0];
        let Storage::Uniform(origins) = &mut variable.storage else { unreachable!("it is a uniform") };
        origins.resize(variable.ty.size(), Origin::Nowhere);
        origins
    }
}
