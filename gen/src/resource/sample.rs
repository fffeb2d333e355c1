//! Samples, gathers and comparisons on which all devices agree.
//!
//! Each point lies a quarter of the way into a texel, which is far from an edge in the next level too, and far from
//! the centres between which a gather chooses.

use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::syntax::BinaryOp::{Add, Divide, Subtract};
use hlslsmith_hlsl::syntax::Expr;
use hlslsmith_machine::Dimension;

use super::access::offset_vector;
use super::{Job, Resource, method, vector};
use crate::Feature;
use crate::generator::Generator;
use crate::tree::{self, binary, float};
use crate::types::{Ty, UINT};

const GATHERS: [&str; 5] = ["Gather", "GatherRed", "GatherGreen", "GatherBlue", "GatherAlpha"];

impl Generator<'_> {
    fn is_sampled(&self, resource: &Resource) -> bool {
        matches!(resource.job, Job::Access(Some(_)) | Job::Shadow(_)) && self.scope.can_read(resource.slot)
    }

    pub(crate) fn can_sample(&self, _: Ty) -> bool {
        self.has_resource(Self::is_sampled)
    }

    pub(crate) fn sample(&mut self, ty: Ty) -> Expr {
        let texture = self.pick_resource(Self::is_sampled);
        let (Job::Access(Some(sampler)) | Job::Shadow(sampler), Some(dimension)) =
            (&texture.job, texture.dimension())
        else {
            unreachable!("it is sampled")
        };
        let handle = self.handle(&texture);
        let mut arguments = vec![tree::name(sampler.clone()), self.point(&texture, dimension)];
        let gathers =
            self.uses(Feature::Gather, 40) && matches!(dimension, Dimension::Plane | Dimension::Cube);
        let is_layered = texture.kind.shape.coordinates() > dimension.axes();
        let name = if matches!(texture.job, Job::Shadow(_)) {
            // No texel equals it.
            arguments.push(self.fraction(16, 0.5, 16));
            if gathers { "GatherCmp" } else { "SampleCmpLevelZero" }
        } else if gathers {
            self.choices.pick(&GATHERS[..=texture.element.width().into()])
        } else if self.uses(Feature::SampleGradients, 45)
            && (!is_layered || self.has(Feature::LayeredGradients))
        {
            arguments.extend([(); 2].map(|()| self.gradient(dimension, texture.levels)));
            "SampleGrad"
        } else {
            arguments.push(self.whole(texture.levels));
            "SampleLevel"
        };
        if dimension != Dimension::Cube && (!name.contains("Cmp") || self.has(Feature::ComparedOffsets)) {
            arguments.extend(self.texel_offsets(dimension.axes().into()).map(offset_vector));
        }
        let loaded = if gathers { texture.element.with_width(4) } else { texture.element };
        self.as_integers(method(handle, name, arguments), loaded, ty)
    }

    fn is_filtered(&self, resource: &Resource) -> bool {
        self.is_sampled(resource)
            && matches!(resource.job, Job::Access(_))
            && resource.dimension() != Some(Dimension::Cube)
    }

    pub(crate) fn can_sample_by_quad(&self) -> bool {
        self.has_resource(Self::is_filtered)
    }

    /// `Sample`, whose level comes from the other pixels of the quad. Devices only estimate that.
    pub(crate) fn sample_by_quad(&mut self) -> Expr {
        let texture = self.pick_resource(Self::is_filtered);
        let (Job::Access(Some(sampler)), Some(dimension)) = (&texture.job, texture.dimension()) else {
            unreachable!("it is filtered")
        };
        let (handle, point) =
            self.pure(|generator| (generator.handle(&texture), generator.point(&texture, dimension)));
        self.as_integers(
            method(handle, "Sample", [tree::name(sampler.clone()), point]),
            texture.element,
            UINT,
        )
    }

    /// A whole number below `count`, as a float.
    fn whole(&mut self, count: u32) -> Expr {
        tree::cast(tree::numeric(Scalar::Float, 1), self.below(count))
    }

    /// `(n + part) / unit`, for some `n` below `count`.
    fn fraction(&mut self, count: u32, part: f32, unit: u32) -> Expr {
        binary(Divide, binary(Add, self.whole(count), float(part)), float(unit as f32))
    }

    fn point(&mut self, texture: &Resource, dimension: Dimension) -> Expr {
        let sides = if dimension == Dimension::Cube { 2 } else { dimension.axes().into() };
        let (sides, layers) = texture.size.split_at(sides);
        let mut point: Vec<Expr> = Vec::new();
        if dimension == Dimension::Cube {
            // The middle of a face, since devices differ at its edges.
            point.extend(
                sides
                    .iter()
                    .map(|side| binary(Subtract, self.fraction(side / 2, 0.25, side / 2), float(0.5))),
            );
            point.insert(self.choices.below(3) as usize, float(self.choices.pick(&[1.0, -1.0])));
        } else {
            // Half of these lie outside, where the sampler decides.
            point.extend(sides.iter().map(|&side| self.fraction(2 * side, 0.25, side)));
        }
        point.extend(layers.iter().map(|&layers| self.whole(layers)));
        vector(Scalar::Float, point)
    }

    /// Devices only estimate its length, so where there are several levels it is well within a texel of the first.
    fn gradient(&mut self, dimension: Dimension, levels: u32) -> Expr {
        let unit = if levels > 1 { 256 } else { 4 };
        let components =
            (0..dimension.axes()).map(|_| float(self.choices.between(1, 4) as f32 / unit as f32));
        vector(Scalar::Float, components.collect())
    }
}
