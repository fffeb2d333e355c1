//! What is bound to each register, as one engine has it.

use std::collections::BTreeMap;

use hlslsmith_machine::{
    Binding, Class, Contents, Environment, Interface, Place, Resource, Sampler, Shape, Written,
};

use super::engine::{Doubt, Engine, Trouble};
use super::shader::Shader;

/// Of a buffer or a texture.
pub(super) const MOST_WORDS: usize = 1 << 22;
const MOST_THREADS: u64 = 1 << 20;

pub(super) type Register = (Class, Binding);

/// A buffer, a texture or a sampler.
#[derive(Clone)]
pub(super) struct Held {
    /// With no words.
    pub(super) layout: Contents,
    /// `None` where a shader stored an unset value.
    pub(super) words: Vec<Option<u32>>,
    pub(super) doubt: Option<Doubt>,
}

#[derive(Clone, Default)]
pub(super) struct Memory(pub(super) BTreeMap<Register, Result<Held, Trouble>>);

impl Held {
    /// Texels of so many channels, or else a buffer that is so many words long.
    pub(super) fn new(size: [u32; 3], channels: u32, words: impl IntoIterator<Item = u32>) -> Self {
        let sampler = Sampler::default();
        let layout =
            Contents { words: Vec::new(), size, is_volume: false, levels: 1, channels, counter: 0, sampler };
        Self { layout, words: words.into_iter().map(Some).collect(), doubt: None }
    }

    pub(super) fn sampler(sampler: Sampler) -> Self {
        let mut held = Self::new([0, 1, 1], 1, []);
        held.layout.sampler = sampler;
        held
    }

    /// As a shader sees it that declares `resource`.
    fn seen_as(&self, resource: &Resource) -> Contents {
        let words = self.words.iter().map(|word| word.unwrap_or(0));
        match resource.shape {
            Shape::Constants => Contents::blank(resource, [1; 3], 1).holding(words),
            Shape::Texels { .. } if self.layout.channels <= 4 && !self.words.is_empty() => {
                Contents { words: words.collect(), ..self.layout.clone() }
            }
            Shape::Texels { .. } => Contents::blank(resource, [1; 3], 1),
            _ => Contents {
                words: words.collect(),
                size: [self.words.len() as u32, 1, 1],
                channels: 1,
                ..self.layout.clone()
            },
        }
    }
}

fn register(resource: &Resource, element: u32) -> Register {
    let first = resource.register.unwrap_or_default();
    (resource.class(), Binding { number: first.number.saturating_add(element), ..first })
}

impl Memory {
    /// A register that holds nothing reads as zeros.
    pub(super) fn environment(
        &self,
        interface: &Interface,
        doubt: &mut Option<Doubt>,
    ) -> Result<Environment, Trouble> {
        let mut views = Vec::new();
        for (_, resource, element) in interface.views() {
            views.push(match self.0.get(&register(resource, element)) {
                Some(held) => {
                    let held = held.as_ref().map_err(Trouble::clone)?;
                    *doubt = doubt.or(held.doubt);
                    held.seen_as(resource)
                }
                None => Contents::blank(resource, [1; 3], 1),
            });
        }
        Ok(Environment { has_bounds: true, ..Environment::new(interface.stage, views) })
    }

    /// Takes in what a run wrote, or else why all that it could write is unknown.
    pub(super) fn update(
        &mut self,
        interface: &Interface,
        run: &Result<Written, Trouble>,
        doubt: Option<Doubt>,
    ) {
        for (view, resource, element) in interface.views().filter(|(_, resource, _)| resource.is_writable) {
            match (self.0.get_mut(&register(resource, element)), run) {
                (Some(Ok(held)), Ok(written)) => {
                    let words = written.words(Place::View(view)).into_iter().flatten();
                    held.words.iter_mut().zip(words).for_each(|(word, new)| *word = new);
                    let counter = written.words(Place::Counter(view)).and_then(|mut words| words.next()?);
                    held.layout.counter = counter.unwrap_or(held.layout.counter);
                    held.doubt = held.doubt.or(doubt);
                }
                (Some(held @ Ok(_)), Err(trouble)) => *held = Err(trouble.clone()),
                _ => {}
            }
        }
    }

    /// Something that we did not run may have changed all that can be written.
    pub(super) fn spoil(&mut self, trouble: &Trouble) {
        let writable = self.0.iter_mut().filter(|((class, _), _)| *class == Class::Write);
        writable.for_each(|(_, held)| *held = Err(trouble.clone()));
    }

    pub(super) fn dispatch(&mut self, shader: &Shader<'_>, engine: Engine, groups: [u32; 3]) {
        let (interface, mut doubt) = (shader.interface(), None);
        let run = self.environment(interface, &mut doubt).and_then(|environment| {
            let environment = Environment { extent: groups, ..environment };
            if environment.invocations(interface.stage) > MOST_THREADS {
                return Err(Trouble::Skip(format!("the dispatch has more than {MOST_THREADS} threads")));
            }
            shader.run(engine, environment, &mut doubt)
        });
        self.update(interface, &run, doubt);
    }
}
