//! From an input set to the environment of a checked shader, and back.

use std::sync::Arc;

use hlslsmith_machine::{
    Contents, Dimension, Environment, FILLS, Fill, Interface, Kind, LANES, Resource, Sampler, Semantic,
    Shape, Stage, View,
};

use super::{Given, Inputs, Number};
use crate::error::{Result, invalid};
use crate::typed::{Origin, Program, Storage, Variable};
use crate::{Error, Span, limits};

/// All that an input set can name.
#[derive(Clone, Copy)]
pub struct Signature<'a> {
    pub interface: &'a Interface,
    variables: &'a [Variable],
}

/// That of compiled code, which has no uniforms.
impl<'a> From<&'a Interface> for Signature<'a> {
    fn from(interface: &'a Interface) -> Self {
        Self { interface, variables: &[] }
    }
}

impl Program {
    pub fn signature(&self) -> Signature<'_> {
        Signature { interface: &self.interface, variables: &self.variables }
    }

    pub fn environment(&self, inputs: &Inputs) -> std::result::Result<Arc<Environment>, Error> {
        self.signature().environment(inputs)
    }
}

impl Signature<'_> {
    /// One for each way to fill, or just one if there is nothing to fill. Each also has what `shared` has.
    pub fn default_inputs(&self, shared: &Inputs) -> Vec<Inputs> {
        let interface = self.interface;
        let stated =
            usize::from(!interface.constants().is_empty()) + usize::from(interface.result_buffer().is_some());
        let needs_fill =
            interface.resources.len() > stated || interface.inputs.iter().any(|it| it.slot.is_filled());
        let set = |fill: Fill| {
            let own =
                Inputs { fill: needs_fill.then_some(fill), ..fill.constants(interface.constants()).into() };
            own.over(shared)
        };
        let mut sets: Vec<Inputs> =
            shared.fill.map_or((0..FILLS).map(Fill).map(set).collect(), |it| vec![set(it)]);
        let is_all_given = || {
            let first = self.environment(&sets[0]).ok();
            sets[1..].iter().all(|set| self.environment(set).ok() == first)
        };
        if !needs_fill && interface.constants().is_empty() || !shared.contents.is_empty() && is_all_given() {
            sets.truncate(1);
            return self.at_wave_sizes(sets);
        }
        if shared.fill.is_some() {
            return self.at_wave_sizes(sets);
        }
        // Each fill gets another size of wave.
        for (set, size) in sets.iter_mut().zip(interface.teamwork.allowed_sizes().cycle()) {
            set.wave = set.wave.or(interface.teamwork.has_waves.then_some(size));
        }
        sets
    }

    /// Repeats each set that states no size of wave, for each size at which the shader may do something else.
    pub(crate) fn at_wave_sizes(&self, sets: Vec<Inputs>) -> Vec<Inputs> {
        let teamwork = self.interface.teamwork;
        if !teamwork.has_waves {
            return sets;
        }
        let threads = match self.interface.stage {
            Stage::Compute { threads } => threads.iter().product(),
            _ => LANES as u32,
        };
        let roomy = teamwork.allowed_sizes().find(|&size| size >= threads);
        let sizes = teamwork
            .allowed_sizes()
            .filter(|&size| teamwork.counts_lanes || size < threads || Some(size) == roomy);
        let repeat = |set: Inputs| match set.wave {
            Some(_) => vec![set],
            None => sizes.clone().map(|size| Inputs { wave: Some(size), ..set.clone() }).collect(),
        };
        sets.into_iter().flat_map(repeat).collect()
    }

    pub fn environment(&self, inputs: &Inputs) -> std::result::Result<Arc<Environment>, Error> {
        let (stage, fill) = (self.interface.stage, inputs.fill.unwrap_or_default());
        if let Some(extent) = inputs.groups {
            if !matches!(stage, Stage::Compute { .. }) {
                return invalid("only a compute shader has `// groups:`", Span::default());
            }
            let threads = Environment { extent, ..Environment::new(stage, Vec::new()) }.invocations(stage);
            limits::THREADS.check(threads.try_into().unwrap_or(usize::MAX), Span::default())?;
        }
        let mut environment = fill.environment(self.interface, &inputs.constants, inputs.groups);
        environment.wave = inputs.wave.unwrap_or(environment.wave);
        if self.interface.teamwork.allowed_sizes().all(|size| size != environment.wave) {
            return invalid(
                format!("the shader cannot have waves of {} lanes", environment.wave),
                Span::default(),
            );
        }
        for given in &inputs.contents {
            self.give(&mut environment, given, fill)?;
            let words = environment.views.iter().map(|contents| contents.words.len()).sum();
            limits::CONTENTS.check(words, given.span)?;
        }
        Ok(Arc::new(environment))
    }

    fn give(&self, environment: &mut Environment, given: &Given, fill: Fill) -> Result<()> {
        let mut is_known = false;
        for (view, resource, element) in self.interface.views() {
            if given.name == resource.name || given.name == format!("{}[{element}]", resource.name) {
                let contents = &mut environment.views[view.0 as usize];
                (*contents, is_known) = (given_contents(given, resource, contents, fill, element)?, true);
            }
        }
        let values = given.values.as_deref().unwrap_or_default();
        let uniform = self.variables.iter().find_map(|variable| match &variable.storage {
            Storage::Uniform(origins) if variable.name == given.name => Some((&variable.ty, origins)),
            _ => None,
        });
        let input =
            self.interface.inputs.iter().find(|it| Semantic::new(&it.semantic) == Semantic::new(&given.name));
        let is_idle =
            |name: &str| given.name.strip_prefix(name).is_some_and(|it| it.is_empty() || it.starts_with('['));
        if is_known {
        } else if let Some((ty, origins)) = uniform {
            fits(given, origins.len())?;
            for (component, origin) in origins.iter().enumerate() {
                let Origin::Constant(view, start) = *origin else { continue };
                let scalar = ty.component(component);
                let bits = values.get(component).map_or(0, |value| value.bits(scalar));
                for (byte, value) in (start as usize..).zip(&bits.to_le_bytes()[..scalar.bytes()]) {
                    let (word, shift) =
                        (&mut environment.views[view.0 as usize].words[byte / 4], 8 * (byte % 4));
                    *word = *word & !(0xff << shift) | u32::from(*value) << shift;
                }
            }
        } else if let Some(input) = input {
            let words =
                |chunk: &[Number]| std::array::from_fn(|k| chunk.get(k).map_or(0, |it| it.word(input.kind)));
            environment.varyings.retain(|(slot, _)| *slot != input.slot);
            environment.varyings.push((input.slot, values.chunks(input.width.into()).map(words).collect()));
        } else if !self.interface.idle.iter().any(|name| is_idle(name)) {
            return invalid(
                format!("the shader has no resource, uniform or input `{}`", given.name),
                given.span,
            );
        }
        Ok(())
    }

    /// An input set that spells out all of `environment`, in which a case could have put anything.
    pub fn spell_out(&self, environment: &Environment) -> Inputs {
        let mut inputs = Inputs::default();
        let plain = Fill::default().environment(self.interface, &[], Some(environment.extent));
        inputs.wave = self.interface.teamwork.has_waves.then_some(environment.wave);
        let is_dispatch = matches!(self.interface.stage, Stage::Compute { .. });
        inputs.groups = Some(environment.extent).filter(|extent| is_dispatch && *extent != [1; 3]);
        for (view, resource, element) in self.interface.views() {
            let contents = environment.contents(view);
            if view == View(0) && resource.shape == Shape::Constants {
                inputs.constants = contents.words[..resource.element.len()].to_vec();
            } else if Some(view) != self.interface.result_buffer() || contents != plain.contents(view) {
                inputs.contents.push(spelled_out(resource, element, contents));
            }
        }
        for input in &self.interface.inputs {
            let Some((_, values)) = environment.varyings.iter().find(|(slot, _)| *slot == input.slot) else {
                continue;
            };
            let words = values.iter().flat_map(|words| &words[..input.width.into()]);
            let values = Some(words.map(|&word| Number::of(word, input.kind)).collect());
            inputs.contents.push(Given { name: input.semantic.clone(), values, ..Given::default() });
        }
        inputs
    }
}

fn fits(given: &Given, room: usize) -> Result<()> {
    match given.values.as_ref().map_or(0, Vec::len) {
        count if count > room => {
            invalid(format!("`{}` has room for {room} words, not {count}", given.name), given.span)
        }
        _ => Ok(()),
    }
}

/// For each number of a `size`, the axis of the contents that it gives and the layers that one of it takes.
fn axes(shape: Shape) -> &'static [(usize, u32)] {
    match shape {
        Shape::Texels { dimension: Dimension::Line, is_layered: true } => &[(0, 1), (2, 1)],
        Shape::Texels { dimension: Dimension::Cube, is_layered: false } => &[(0, 1), (1, 1)],
        Shape::Texels { dimension: Dimension::Cube, .. } => &[(0, 1), (1, 1), (2, 6)],
        Shape::Constants | Shape::Sampler { .. } => &[],
        _ => &[(0, 1), (1, 1), (2, 1)][..shape.coordinates().into()],
    }
}

/// In the units that [`Contents::blank`] takes.
fn size_of(resource: &Resource, contents: &Contents) -> [u32; 3] {
    let [x, y, z] = contents.size;
    [if resource.shape == Shape::Structured { x / resource.element.len() as u32 } else { x }, y, z]
}

fn given_contents(
    given: &Given,
    resource: &Resource,
    old: &Contents,
    fill: Fill,
    element: u32,
) -> Result<Contents> {
    let (axes, is_cube) =
        (axes(resource.shape), matches!(resource.shape, Shape::Texels { dimension: Dimension::Cube, .. }));
    let wrong = |why: &str| invalid(format!("`{}` {why}", given.name), given.span);
    let mut size = [1, 1, if is_cube { 6 } else { 1 }];
    if given.size.len() > axes.len() || given.size.contains(&0) {
        return wrong(&format!("takes at most {} sides as its size, and none of them 0", axes.len()));
    } else if !given.size.is_empty() {
        given
            .size
            .iter()
            .zip(axes)
            .for_each(|(&side, &(axis, layers))| size[axis] = side.saturating_mul(layers));
    } else if let Some(values) = given.values.as_ref().filter(|_| !axes.is_empty() && !is_cube) {
        size[0] = values.len().div_ceil(resource.element.len()).max(1) as u32;
    } else {
        size = size_of(resource, old);
    }
    let words = size.iter().fold(resource.element.len(), |words, &side| words.saturating_mul(side as usize));
    limits::CONTENTS.check(words, given.span)?;
    let longest = size[0].max(size[1]).max(if old.is_volume { size[2] } else { 1 });
    let most = if resource.shape.is_texture() && !resource.is_writable { longest.ilog2() + 1 } else { 1 };
    let levels =
        given.levels.unwrap_or(if given.size.is_empty() && given.values.is_none() { old.levels } else { 1 });
    if !(1..=most).contains(&levels) {
        return wrong(&format!("can have from 1 to {most} levels"));
    } else if is_cube && size[0] != size[1] {
        return wrong("is a cube, whose faces are square");
    }
    let mut contents = match &given.values {
        None if resource.shape == Shape::Constants => old.clone(),
        None => fill.contents(resource, element, size, levels),
        Some(values) => {
            let words =
                values.iter().zip(resource.element.iter().cycle()).map(|(value, &kind)| value.word(kind));
            Contents::blank(resource, size, levels).holding(words)
        }
    };
    fits(given, contents.words.len())?;
    contents.counter = given.counter.unwrap_or(contents.counter);
    contents.sampler = Sampler {
        filters: [given.filter.unwrap_or_default(); 3],
        addressing: [given.addressing.unwrap_or_default(); 3],
        comparison: given.comparison.unwrap_or_default(),
    };
    Ok(contents)
}

fn spelled_out(resource: &Resource, element: u32, contents: &Contents) -> Given {
    let name = resource.element_name(element);
    if let Shape::Sampler { compares } = resource.shape {
        let Sampler { filters: [filter, ..], addressing: [addressing, ..], comparison } = contents.sampler;
        let comparison = compares.then_some(comparison);
        return Given {
            name,
            filter: Some(filter),
            addressing: Some(addressing),
            comparison,
            ..Given::default()
        };
    }
    let used = contents.words.iter().rposition(|&word| word != 0).map_or(1, |last| last + 1);
    let number = |(&word, &kind): (&u32, &Kind)| Number::of(word, kind);
    let size = size_of(resource, contents);
    Given {
        name,
        size: axes(resource.shape).iter().map(|&(axis, layers)| size[axis] / layers).collect(),
        levels: Some(contents.levels).filter(|&levels| levels > 1),
        counter: Some(contents.counter).filter(|&counter| counter > 0),
        values: Some(
            contents.words[..used].iter().zip(resource.element.iter().cycle()).map(number).collect(),
        ),
        ..Given::default()
    }
}
