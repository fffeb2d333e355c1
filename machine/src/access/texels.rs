//! Single texels of typed buffers and textures, and the sizes of all resources.

use smallvec::SmallVec;

use super::{Access, Accessed, Request, Role};
use crate::ops::Binary;
use crate::{Arithmetic, Dimension, Domain, Kind, Shape, Value};

/// Where each level starts, its size, and the lanes that choose it.
type Levels<Mask> = SmallVec<[(usize, [u32; 3], Mask); 2]>;

impl<D: Domain> Request<'_, D> {
    /// For each component of a coordinate, the axis of the contents that it runs along.
    fn axes(&self) -> &'static [usize] {
        match self.resource.shape {
            Shape::Texels { dimension: Dimension::Line, is_layered: true } => &[0, 2],
            Shape::Texels { dimension: Dimension::Cube, is_layered: false } => &[0, 1],
            shape => &[0, 1, 2][..usize::from(shape.coordinates()).min(3)],
        }
    }

    /// Each level that some lanes choose. Then the lanes with none.
    fn levels(&self, domain: &mut D) -> (Levels<D::Mask>, D::Mask) {
        let (level, count) =
            (self.word(domain, Role::Level, 0), domain.environment().contents(self.view).levels);
        let chosen = domain.split(&level, self.mask, count);
        let outside = domain.at_least(&level, count);
        let contents = domain.environment().contents(self.view);
        let describe = |(level, lanes)| (contents.level(level).0, contents.level(level).1, lanes);
        (chosen.into_iter().map(describe).collect(), outside)
    }

    pub(super) fn on_texels(&self, domain: &mut D) -> Accessed<D> {
        let channels = domain.environment().contents(self.view).channels;
        let (levels, mut outside) = self.levels(domain);
        let mut address = domain.constant(0);
        for (start, size, lanes) in levels {
            let mut own = domain.constant(start as u32);
            for (component, &axis) in self.axes().iter().enumerate() {
                let (place, offset) =
                    (self.word(domain, Role::Address, component), self.word(domain, Role::Offset, component));
                let place = domain.binary(Binary::Add, &place, &offset);
                let too_far = domain.at_least(&place, size[axis]);
                let too_far = domain.and(too_far, lanes);
                outside = domain.or(outside, too_far);
                let words = domain.with_constant(
                    Binary::Mul,
                    &place,
                    size[..axis].iter().product::<u32>() * channels,
                );
                own = domain.binary(Binary::Add, &own, &words);
            }
            address = domain.select(lanes, &own, &address);
        }
        if let Access::Atomic(atomic) = self.access {
            return Accessed {
                values: self.update(domain, atomic, &address, outside),
                outside,
                unbounded: D::NONE,
            };
        }
        let inside = domain.without(self.mask, outside);
        let mut values = SmallVec::new();
        for channel in 0..if self.access == Access::Write { channels } else { self.width as u32 } {
            let address = domain.with_constant(Binary::Add, &address, channel);
            if self.access == Access::Write {
                let value = self.operand(Role::Value).get(channel as usize).cloned();
                let value = value.unwrap_or_else(|| Value::unset(domain));
                domain.store(inside, self.view, &address, &value);
            } else if channel < channels {
                values.push(self.load_within(domain, inside, outside, &address));
            } else {
                let one = if self.resource.element[0] == Kind::Float { 1f32.to_bits() } else { 1 };
                values.push(Value::new(domain.constant(if channel == 3 { one } else { 0 })));
            }
        }
        Accessed { values, outside, unbounded: D::NONE }
    }

    pub(super) fn measure(&self, domain: &mut D) -> Accessed<D> {
        let contents = domain.environment().contents(self.view);
        let (words, stride, count) = (contents.words.len() as u32, self.resource.stride(), contents.levels);
        let (levels, outside) = self.levels(domain);
        let mut values: SmallVec<_> = [0, 0, 0, count].map(|word| Value::new(domain.constant(word))).into();
        for (_, size, lanes) in levels {
            let sides = match self.resource.shape {
                Shape::Structured => [4 * words / stride, stride, 0],
                Shape::Texels { dimension: Dimension::Cube, is_layered: true } => {
                    [size[0], size[1], size[2] / 6]
                }
                Shape::Texels { .. } => [0, 1, 2].map(|k| self.axes().get(k).map_or(0, |&axis| size[axis])),
                _ => [4 * words, 0, 0],
            };
            for (value, side) in values.iter_mut().zip(sides) {
                let side = domain.constant(side);
                value.bits = domain.select(lanes, &side, &value.bits);
            }
        }
        Accessed { values, outside, unbounded: D::NONE }
    }
}
