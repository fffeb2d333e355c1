//! Tells the rows of an output or a resource as the source has them: by name, element and type.

use std::sync::Arc;

use hlslsmith_machine::{
    Dimension, Environment, Interface, Kind, Lane, Observation, Place, Shape, Stage, Surface,
};

use crate::{Difference, Shader, show_lane};

/// The reference's run on one input set.
pub struct Scene<'a> {
    pub interface: &'a Interface,
    pub environment: Arc<Environment>,
    pub expected: Observation,
    /// The number of the surface that differs, or 0.
    focus: usize,
}

/// One surface of a scene.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    interface: &'a Interface,
    environment: &'a Environment,
    pub surface: &'a Surface,
}

impl Shader {
    /// On the input set of `difference`, or else the first. There is none if a stored difference does not fit the shader.
    pub fn scene(&self, difference: Option<&Difference>) -> Option<Scene<'_>> {
        let interface = &self.program.interface;
        let inputs = difference.map(|it| &it.inputs).or(self.runs.first().map(|run| &run.inputs))?;
        let (environment, expected) = match self.runs.iter().find(|run| run.inputs == *inputs) {
            Some(run) => (Arc::clone(&run.environment), run.expected.clone()),
            None => {
                let environment = self.program.environment(inputs).ok()?;
                (Arc::clone(&environment), self.source().run_with_bounds(&environment, None))
            }
        };
        Scene::new(interface, environment, expected, difference)
    }
}

impl<'a> Scene<'a> {
    pub(crate) fn new(
        interface: &'a Interface,
        environment: Arc<Environment>,
        expected: Observation,
        difference: Option<&Difference>,
    ) -> Option<Self> {
        let name = difference.and_then(|it| it.output.as_ref());
        let focus = expected
            .surfaces
            .iter()
            .position(|it| name.is_none_or(|name| it.place.name(interface) == *name))?;
        let rows = expected.surfaces[focus].rows.len();
        let fits = difference.is_none_or(|it| {
            [it.expected.len(), it.actual.len()] == [rows; 2]
                && it.lanes.iter().chain([&it.lane]).all(|&row| row < rows)
        });
        fits.then_some(Scene { interface, environment, expected, focus })
    }

    /// Where the difference lies, or else the first surface.
    pub fn site(&self) -> Site<'_> {
        self.site_of(&self.expected.surfaces[self.focus])
    }

    /// That one, and then the rest.
    pub fn sites(&self) -> impl Iterator<Item = Site<'_>> {
        let others = self.expected.surfaces.iter().enumerate().filter(|(number, _)| *number != self.focus);
        [self.site()].into_iter().chain(others.map(|(_, surface)| self.site_of(surface)))
    }

    fn site_of<'s>(&'s self, surface: &'s Surface) -> Site<'s> {
        Site { interface: self.interface, environment: &self.environment, surface }
    }

    /// Whether all that the shader writes is one render target or a result buffer, which then needs no name.
    pub fn has_one_result(&self) -> bool {
        self.expected.surfaces.len() == 1 && self.interface.stage != Stage::Vertex
    }
}

impl Site<'_> {
    pub fn name(&self) -> String {
        self.surface.place.name(self.interface)
    }

    pub fn kinds(&self, row: usize) -> [Kind; 4] {
        self.surface.place.kinds(self.interface, row)
    }

    /// Such as `float2`, or `uint, float` for the words of a structure.
    pub fn type_name(&self, row: usize) -> String {
        match &self.kinds(row)[..self.surface.width] {
            [] => "void".into(),
            kinds @ [first, rest @ ..] if !rest.is_empty() && rest.iter().all(|kind| kind == first) => {
                format!("{first}{}", kinds.len())
            }
            kinds => kinds.iter().map(Kind::to_string).collect::<Vec<_>>().join(", "),
        }
    }

    /// What its rows are, in the plural.
    pub fn noun(&self) -> &'static str {
        match (self.surface.place, self.interface.stage) {
            (Place::Output(_), Stage::Vertex) => "vertices",
            (Place::Output(_), _) => "pixels",
            (Place::Threads, _) => "threads",
            (Place::Counter(_), _) => "counters",
            (Place::View(view), _) => match self.interface.resource(view).0 {
                it if it.shape.is_texture() => "texels",
                it if it.shape == Shape::Raw => "words",
                it if it.element.len() > 4 => "groups of four words",
                _ => "elements",
            },
        }
    }

    /// Such as `Pixel (1, 0)`, `Element 3, byte 16` or `Texel (0, 2, 1)`.
    pub fn row_name(&self, row: usize) -> String {
        let width = self.environment.extent[0] as usize;
        let view = match (self.surface.place, self.interface.stage) {
            (Place::Output(_), Stage::Vertex) => return format!("Vertex {row}"),
            (Place::Output(_), _) => return format!("Pixel ({}, {})", row % width, row / width),
            (Place::Threads, _) => return format!("Thread {row}"),
            (Place::Counter(_), _) => return "Counter".into(),
            (Place::View(view), _) => view,
        };
        let (resource, word) = (self.interface.resource(view).0, row * self.surface.width);
        match (resource.shape, resource.element.len()) {
            (Shape::Texels { dimension, .. }, _) if dimension != Dimension::Buffer => {
                let [width, height, _] = self.environment.contents(view).size.map(|side| side as usize);
                let [x, y, z] = [row % width, row / width % height, row / width / height];
                let all = if dimension == Dimension::Line { [x, z, 0] } else { [x, y, z] };
                let coordinates =
                    all[..usize::from(resource.shape.coordinates()).min(3)].iter().map(usize::to_string);
                format!("Texel ({})", coordinates.collect::<Vec<_>>().join(", "))
            }
            (Shape::Raw, _) => format!("Byte {}", 4 * word),
            (_, words @ 5..) => format!("Element {}, byte {}", word / words, word % words * 4),
            _ => format!("Element {row}"),
        }
    }

    /// A row as text, with only the components that it has.
    pub fn show(&self, row: usize, lane: &Lane) -> String {
        let text = show_lane(lane, self.kinds(row));
        match (lane, self.surface.width) {
            (Lane::Value(_), 0) => "kept".into(),
            (Lane::Value(_), width) => text.split(' ').take(width).collect::<Vec<_>>().join(" "),
            _ => text,
        }
    }
}
