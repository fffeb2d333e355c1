//! `repro.contents`: every word that a run starts with, as lines that a case's header takes.

use hlslsmith_check::Scene;
use hlslsmith_hlsl::{Given, Number};
use hlslsmith_machine::{Contents, Dimension, Resource, Shape, View};

/// Empty if the report's own words say it all: there is only the first constant buffer and a buffer of zeros.
pub(super) fn lines(scene: &Scene<'_>) -> String {
    let Scene { interface, environment, .. } = scene;
    let views = interface.views().filter(|&(view, resource, _)| {
        let is_blank = || environment.contents(view).words.iter().all(|&word| word == 0);
        !(view == View(0) && resource.shape == Shape::Constants
            || interface.result_buffer() == Some(view) && is_blank())
    });
    let resources = views.map(|(view, it, element)| Given {
        name: it.element_name(element),
        ..given(it, environment.contents(view))
    });
    let inputs = environment.varyings.iter().filter_map(|(slot, values)| {
        let input = interface.inputs.iter().find(|input| input.slot == *slot)?;
        let words = values.iter().flat_map(|words| &words[..usize::from(input.width)]);
        let values = Some(words.map(|&word| Number::of(word, input.kind)).collect());
        Some(Given { name: input.semantic.clone(), values, ..Given::default() })
    });
    resources.chain(inputs).map(|given| format!("// contents: {given}\n")).collect()
}

fn given(resource: &Resource, contents: &Contents) -> Given {
    let (sampler, [x, y, z]) = (contents.sampler, contents.size);
    let size = match resource.shape {
        Shape::Sampler { compares } => {
            return Given {
                filter: Some(sampler.filters[0]),
                addressing: Some(sampler.addressing[0]),
                comparison: compares.then_some(sampler.comparison),
                ..Given::default()
            };
        }
        Shape::Constants | Shape::Counter | Shape::Shared => Vec::new(),
        Shape::Structured | Shape::Raw => vec![x / resource.element.len() as u32],
        Shape::Texels { dimension, is_layered } => {
            let (mut sides, layers) = match dimension {
                Dimension::Buffer | Dimension::Line => (vec![x], z),
                Dimension::Plane => (vec![x, y], z),
                Dimension::Cube => (vec![x, y], z / 6),
                Dimension::Volume => (vec![x, y, z], 1),
            };
            sides.extend(is_layered.then_some(layers));
            sides
        }
    };
    let words =
        if resource.shape == Shape::Constants { resource.element.len() } else { contents.words.len() };
    let values = contents.words.iter().take(words).zip(resource.element.iter().cycle());
    Given {
        size,
        levels: (resource.shape.is_texture() && !resource.is_writable).then_some(contents.levels),
        counter: resource.has_counter.then_some(contents.counter),
        values: Some(values.map(|(&word, &kind)| Number::of(word, kind)).collect()),
        ..Given::default()
    }
}
