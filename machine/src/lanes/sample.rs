//! Samples and gathers, lane by lane.

use super::{LANES, Lanes, each_lane};
use crate::sampling::{Level, Lookup};
use crate::{
    Access, Dimension, Domain, Exchange, Kind, Meeting, Promise, Request, Role, Shape, Value, Width,
};

/// Samples with the gradients of each quad, if the level comes from those and matters.
pub(super) fn with_gradients<D: Domain>(domain: &mut D, request: &Request<'_, D>) -> Option<[Value<D>; 4]> {
    let is_given = |role| !request.operand(role).is_empty();
    if request.access != Access::Sample || is_given(Role::Level) || is_given(Role::Across) {
        return None;
    }
    let Shape::Texels { dimension, .. } = request.resource.shape else { return None };
    if !request.depends_on_level(domain.environment()) {
        return None;
    }
    let [across, down] = [false, true].map(|is_down| {
        let axes = request.operand(Role::Address).chunks(1).take(dimension.axes().into());
        let derivative = |operands| {
            domain.exchange(&Meeting {
                // Source and code make the same choice, so this need not be left open.
                exchange: Exchange::Derivative { is_down, is_fine: true },
                format: Width::Bits32.of(Kind::Float),
                operands,
                mask: request.mask,
                helpers: D::NONE,
                // A device only estimates the level.
                promise: Promise::Nothing,
                helpers_may_join: false,
                is_aside: true,
            })
        };
        axes.flat_map(derivative).collect::<Vec<_>>()
    });
    let operands = [request.operands, &[(Role::Across, &across[..]), (Role::Down, &down[..])]].concat();
    let texel = domain.sample(&Request { operands: &operands, ..*request });
    Some(
        texel
            .map(|channel| across.iter().chain(&down).fold(channel, |it, slope| it.marked_as(domain, slope))),
    )
}

impl Lanes {
    pub(super) fn sample_each(&mut self, request: &Request<'_, Self>) -> [Value<Self>; 4] {
        let (dimension, coordinates) = match request.resource.shape {
            shape @ Shape::Texels { dimension, .. } => (dimension, shape.coordinates().into()),
            _ => (Dimension::Buffer, 1),
        };
        let mut rows = [[0; LANES]; 4];
        let has = |role| !request.operand(role).is_empty();
        for lane in each_lane(request.mask & self.awake) {
            let words = |role, count: usize| -> [u32; 4] {
                let given = request.operand(role);
                std::array::from_fn(|k| given.get(k).filter(|_| k < count).map_or(0, |it| it.bits.lane(lane)))
            };
            let floats = |role| words(role, coordinates).map(f32::from_bits);
            let [x, y, z, _] = words(Role::Offset, dimension.axes().into()).map(u32::cast_signed);
            let mut lookup = Lookup {
                texture: self.environment.contents(request.view),
                dimension,
                sampler: request
                    .sampler
                    .map(|view| self.environment.contents(view).sampler)
                    .unwrap_or_default(),
                point: floats(Role::Address),
                offset: [x, y, z],
                reference: has(Role::Reference).then(|| floats(Role::Reference)[0]),
                one: if request.resource.element[0] == Kind::Float { 1f32.to_bits() } else { 1 },
                is_approximate: false,
                has_blended: false,
                snap: self.shaker.as_ref().filter(|it| it.filters).map_or(0.0, |it| it.noise(lane as u64)),
            };
            let level = match () {
                () if has(Role::Level) => Level::Given(floats(Role::Level)[0]),
                () if has(Role::Across) => {
                    Level::Gradients([floats(Role::Across), floats(Role::Down)], floats(Role::Bias)[0])
                }
                // It does not matter.
                () => Level::Given(0.0),
            };
            let texel = match request.access {
                Access::Gather(channel) => lookup.gather(usize::from(channel & 3)),
                _ => lookup.sample(level, floats(Role::Least)[0]),
            };
            self.approximated |= u64::from(lookup.is_approximate) << lane;
            self.has_blended |= lookup.has_blended;
            rows.iter_mut().zip(texel).for_each(|(row, word)| row[lane] = word);
        }
        rows.map(|row| Value::new(row.into()))
    }
}
