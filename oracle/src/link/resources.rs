//! Which of a source's resources each of a module's stands for.

use hlslsmith_machine::{Interface, Placing, Resource, Shape};

/// A resource of the source, and an element of its array.
type Found = Option<(usize, u32)>;

/// For each of `own`. What neither a name nor a place identifies is the one candidate that is left, if there is one.
pub(crate) fn counterparts(own: &[Resource], is_used: &[bool], others: &[Resource]) -> Vec<Found> {
    let mut found: Vec<Found> = own.iter().map(|it| identify(it, own, others)).collect();
    let mut order: Vec<usize> = (0..own.len()).filter(|&index| found[index].is_none()).collect();
    order.sort_by_key(|&index| !is_used[index]);
    for index in order {
        let it = &own[index];
        let is_taken = |other| {
            let mut rivals = own.iter().zip(&found).filter(|(rival, _)| is_counter(rival) == is_counter(it));
            rivals.any(|(_, found)| found.is_some_and(|found| found.0 == other))
        };
        let among = |test: &dyn Fn(&Resource) -> bool| {
            only(it, others, |index, other| (!is_taken(index) && test(other)).then_some(0))
        };
        let left = among(&|_| true)
            .or_else(|| {
                among(&|other| {
                    it.shape.is_texture() && it.shape == other.shape && it.class() == other.class()
                })
            })
            .or_else(|| among(&|other| it.class() == other.class()));
        // One element of an array could be any.
        found[index] = left.filter(|&(other, _)| others[other].count <= it.count);
    }
    found
}

/// The one candidate for which `test` gives an element.
fn only(own: &Resource, others: &[Resource], test: impl Fn(usize, &Resource) -> Option<u32>) -> Found {
    let candidates = others.iter().enumerate().filter(|(_, other)| could_be(own, other));
    let mut found = candidates.filter_map(|(index, other)| Some((index, test(index, other)?)));
    found.next().filter(|_| found.next().is_none())
}

fn identify(own: &Resource, all: &[Resource], others: &[Resource]) -> Found {
    let by_name = |other: &Resource| {
        let index = own.name.strip_prefix(&other.name)?;
        let element =
            if index.is_empty() { 0 } else { index.strip_prefix('[')?.strip_suffix(']')?.parse().ok()? };
        (!other.name.is_empty() && element < other.count).then_some(element)
    };
    let views = |resources: &[Resource]| -> u64 {
        let alike = resources.iter().filter(|it| it.class() == own.class() && !is_counter(it));
        alike.map(|it| u64::from(it.count)).sum()
    };
    let by_register = |other: &Resource| {
        let (ours, theirs) = own.register.zip(other.register).filter(|_| own.class() == other.class())?;
        let element = ours.number.checked_sub(theirs.number)?;
        // A resource that is optimised away leaves its register to the next.
        let is_sure = || other.placing != Placing::Open || views(all) == views(others);
        (ours.space == theirs.space && element < other.count && is_sure()).then_some(element)
    };
    let only = |test: &dyn Fn(&Resource) -> Option<u32>| only(own, others, |_, other| test(other));
    only(&|other| (own == other).then_some(0))
        .or_else(|| only(&|other| by_name(other).and_then(|_| by_register(other))))
        .or_else(|| only(&by_name))
        .or_else(|| {
            only(&|other| by_name(other).filter(|_| own.register.is_some() && own.register == other.register))
        })
        .or_else(|| {
            only(&by_register).filter(|_| own.descriptor.is_none() || !may_count_ranges(own, all, others))
        })
        .or_else(|| {
            let is_stated = own.descriptor.is_some() && own.register.is_none();
            only(&|other| (is_stated && own.descriptor == other.descriptor).then_some(0))
        })
}

/// From model 5.1 on, a translator's names count ranges from 0, and are no registers. Its code does not give the model.
fn may_count_ranges(own: &Resource, all: &[Resource], others: &[Resource]) -> bool {
    let numbers = |resources: &[Resource]| -> Vec<u32> {
        let alike = resources.iter().filter(|it| it.class() == own.class() && !is_counter(it));
        alike.filter_map(|it| Some(it.register?.number)).collect()
    };
    let (ours, theirs) = (numbers(all), numbers(others));
    let could_count = ours.len() <= theirs.len() && ours.iter().all(|&it| (it as usize) < ours.len());
    let is_the_same = theirs.into_iter().eq(0..ours.len() as u32);
    // The name of a constant buffer has its register too.
    could_count && !is_the_same && own.shape != Shape::Constants
        || others.iter().any(|it| it.register.is_some_and(|register| register.space != 0))
}

fn is_counter(resource: &Resource) -> bool {
    resource.shape == Shape::Counter
}

/// A translator may show any buffer as one of another kind.
pub(crate) fn could_be(own: &Resource, other: &Resource) -> bool {
    let family = |shape: Shape| match shape {
        Shape::Constants => 0,
        Shape::Sampler { .. } => 1,
        Shape::Shared => 4,
        _ => 2 + u8::from(shape.is_texture()),
    };
    family(own.shape) == family(other.shape)
        && (other.is_writable || !own.is_writable || own.register.is_none())
        && (other.has_counter || is_counter(other) || !is_counter(own))
}

/// Whether SPIR-V has the resource with this index where a compiler for Vulkan may mean to, and Direct3D has not.
pub(super) fn is_laid_out_otherwise(own: &Resource, index: usize, interface: &Interface) -> bool {
    let other = &interface.resources[index];
    match (own.shape, other.shape) {
        // A vector of four is never padded.
        (Shape::Structured, Shape::Structured) => {
            own.register.is_none()
                && own.stride() > other.stride()
                && interface.result_buffer() != Some(interface.first_view(index))
        }
        // The uniform parameters have been put among the loose uniforms.
        (Shape::Constants, _) => {
            let has_parameters = || interface.resources.iter().any(|it| it.name == "$Params");
            other.name == "$Globals" && own.register.is_none() && has_parameters()
        }
        _ => false,
    }
}
