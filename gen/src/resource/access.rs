//! Loads and stores of byte-address buffers, typed buffers and textures, and the sizes of all resources.
//!
//! Texels that are floats are always sixteenths, as a fill makes them, so they go to integers and back exactly.

use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::syntax::BinaryOp::{Add, BitXor, Divide, Multiply};
use hlslsmith_hlsl::syntax::{Expr, Stmt, StmtKind};
use hlslsmith_machine::{Dimension, Shape};

use super::{Job, Resource, method, vector};
use crate::Feature;
use crate::generator::Generator;
use crate::place::Access;
use crate::tree::{self, binary, float, name, uint};
use crate::types::{Ty, UINT};

/// `Load`, `Load2` and so on.
fn sized(verb: &str, width: u8) -> String {
    if width == 1 { verb.into() } else { format!("{verb}{width}") }
}

impl Generator<'_> {
    fn is_loadable(&self, resource: &Resource) -> bool {
        let is_cube = resource.dimension() == Some(Dimension::Cube);
        let is_whole = resource.job == Job::Variable && self.scope.readable() >> resource.slot & 1 != 0;
        (matches!(resource.job, Job::Access(_)) && !is_cube || is_whole && resource.element.is_integer())
            && self.scope.can_read(resource.slot)
            && (resource.kind.shape != Shape::Raw || self.has_load_method(resource))
    }

    fn has_load_method(&self, resource: &Resource) -> bool {
        self.has(Feature::LoadMethods) || !resource.is_writable() && resource.kind.shape != Shape::Structured
    }

    pub(crate) fn can_load(&self, _: Ty) -> bool {
        self.has_resource(Self::is_loadable)
    }

    pub(crate) fn load(&mut self, ty: Ty) -> Expr {
        let resource = self.pick_resource(Self::is_loadable);
        let (handle, mut loaded) = (self.handle(&resource), resource.element);
        let value = if resource.kind.shape == Shape::Raw {
            loaded = UINT.with_width(self.choices.between(ty.width().into(), 4) as u8);
            method(handle, &sized("Load", loaded.width()), [self.byte_address(&resource, loaded.width())])
        } else if resource.kind.shape.is_texture() && !resource.is_writable() {
            self.fetch(handle, &resource)
        } else {
            let place = if resource.is_writable() {
                self.own_place(&resource)
            } else {
                self.axis(&resource, resource.size[0])
            };
            if self.choices.chance(50) && self.has_load_method(&resource) {
                method(handle, "Load", [place])
            } else {
                tree::index(handle, place)
            }
        };
        self.as_integers(value, loaded, ty)
    }

    /// Some components of what was loaded, as `ty`.
    pub(super) fn as_integers(&mut self, value: Expr, loaded: Ty, ty: Ty) -> Expr {
        let value = self.select(value, loaded, ty.with_scalar(loaded.scalar()), Access::Read);
        match loaded.scalar() {
            Scalar::Float => tree::cast(self.types.name(ty), binary(Multiply, value, float(16.0))),
            scalar if scalar == ty.scalar() => value,
            _ => tree::cast(self.types.name(ty), value),
        }
    }

    fn byte_address(&mut self, resource: &Resource, width: u8) -> Expr {
        let words = if resource.is_writable() { resource.share } else { resource.size[0] };
        let offset = binary(Multiply, self.below(words + 1 - u32::from(width)), uint(4));
        if resource.is_writable() {
            binary(Add, binary(Multiply, name("p"), uint(4 * words)), offset)
        } else {
            offset
        }
    }

    /// One coordinate of a load. It may lie outside where the dialect says what that gives.
    fn axis(&mut self, resource: &Resource, side: u32) -> Expr {
        let is_bounded = self.rules.bounds_texels && resource.dimension().is_some();
        let strays = self.uses(Feature::OutOfRange, 40) && is_bounded;
        self.below(side << u32::from(strays))
    }

    /// A texel of a texture that cannot be written.
    fn fetch(&mut self, handle: Expr, resource: &Resource) -> Expr {
        let axes = resource.dimension().map_or(1, Dimension::axes).into();
        let form = self.choices.pick(&[0, 1, if self.has(Feature::Mips) { 2 } else { 0 }, 0]);
        let levels = if form == 1 { 1 } else { self.choices.between(1, resource.levels) };
        let offsets = (form == 0).then(|| self.texel_offsets(axes)).flatten();
        let coordinate = |(axis, &side): (usize, &u32)| {
            let side = if axis < axes { side >> (levels - 1) } else { side };
            let offset = offsets.as_ref().and_then(|offsets| offsets.get(axis)).map_or(0, |&it| it);
            let place = self.axis(resource, side - offset.unsigned_abs());
            if offset < 0 { binary(Add, place, uint(offset.unsigned_abs())) } else { place }
        };
        let mut place: Vec<Expr> = resource.size.iter().enumerate().map(coordinate).collect();
        match form {
            1 => tree::index(handle, vector(Scalar::Uint, place)),
            2 => {
                let level = tree::index(tree::member(handle, "mips"), self.below(levels));
                tree::index(level, vector(Scalar::Uint, place))
            }
            _ => {
                place.push(self.below(levels));
                let offsets = offsets.map(offset_vector);
                method(
                    handle,
                    "Load",
                    [vector(Scalar::Int, place)].into_iter().chain(offsets).collect::<Vec<_>>(),
                )
            }
        }
    }

    /// Each is small enough for the smallest level.
    pub(super) fn texel_offsets(&mut self, axes: usize) -> Option<Vec<i32>> {
        self.uses(Feature::TexelOffsets, 60)
            .then(|| (0..axes).map(|_| self.choices.pick(&[1, -1, 1, 0])).collect())
    }

    fn is_storable(&self, resource: &Resource) -> bool {
        let is_open =
            matches!(resource.job, Job::Access(_)) || self.scope.writable() >> resource.slot & 1 != 0;
        resource.is_writable() && is_open && self.scope.can_write(resource.slot)
    }

    pub(crate) fn can_store_resource(&self) -> bool {
        self.has_resource(Self::is_storable)
    }

    pub(crate) fn resource_store_statement(&mut self, block: &mut Vec<Stmt>) {
        let store = self.full(3, Self::resource_store);
        self.emit(block, tree::run(store));
    }

    /// It may have no value.
    pub(crate) fn resource_store(&mut self) -> Expr {
        let resource = self.pick_resource(Self::is_storable);
        if resource.job == Job::Variable {
            let ty = self.part_of(resource.element);
            let ty = if self.types.array(ty).is_some() { self.part_of(ty) } else { ty };
            if !ty.is_integer() || self.choices.chance(30) {
                return self.assign_within(resource.slot, ty);
            }
            return self.store_within(resource.slot, ty, |generator, place| {
                let (op, value) = (generator.choices.pick(&[Add, BitXor]), generator.telling_value(ty));
                generator.update(op, place, value, ty)
            });
        }
        let handle = self.handle(&resource);
        let store = if resource.kind.shape == Shape::Raw {
            let width = self.choices.pick(&[1, 1, 2, 3, 4]);
            let address = self.byte_address(&resource, width);
            method(handle, &sized("Store", width), [address, self.telling_value(UINT.with_width(width))])
        } else {
            let place = tree::index(handle, self.own_place(&resource));
            tree::assign(place, self.texel_value(resource.element))
        };
        self.scope.note_write(resource.slot);
        store
    }

    /// An integer that seldom equals what it overwrites.
    pub(super) fn telling_value(&mut self, ty: Ty) -> Expr {
        let value = tree::typed(self.expression(ty));
        if !self.choices.chance(60) {
            return value;
        }
        let word = self.varying_word();
        binary(
            BitXor,
            value,
            if ty.scalar() == Scalar::Uint { word } else { tree::cast(self.types.name(ty), word) },
        )
    }

    fn texel_value(&mut self, ty: Ty) -> Expr {
        if ty.is_integer() {
            return self.telling_value(ty);
        }
        let steps = self.bounded(ty.with_scalar(Scalar::Uint), 255);
        binary(Divide, tree::cast(self.types.name(ty), steps), float(16.0))
    }

    fn is_measurable(&self, resource: &Resource) -> bool {
        !resource.size.is_empty()
            && (resource.kind.shape.is_texture() && !resource.is_writable()
                || self.has(Feature::BufferDimensions))
            && self.scope.can_read(resource.slot)
    }

    pub(crate) fn can_measure(&self) -> bool {
        self.has_room() && self.has_resource(Self::is_measurable)
    }

    /// `uint a, b; r.GetDimensions(a, b);`
    pub(crate) fn measure(&mut self, block: &mut Vec<Stmt>) {
        let resource = self.pick_resource(Self::is_measurable);
        let takes_level =
            self.choices.chance(60) && resource.kind.shape.is_texture() && !resource.is_writable();
        let count =
            resource.size.len() + usize::from(takes_level || resource.kind.shape == Shape::Structured);
        let names: Vec<_> = (0..count).map(|_| self.fresh_name('v')).collect();
        let call = self.full(1, |generator| {
            let handle = generator.handle(&resource);
            let level = takes_level.then(|| generator.below(resource.levels));
            method(
                handle,
                "GetDimensions",
                level.into_iter().chain(names.iter().cloned().map(name)).collect::<Vec<_>>(),
            )
        });
        let declarators: Vec<_> = names.iter().cloned().map(tree::declarator).collect();
        self.emit(
            block,
            StmtKind::Declaration(tree::declaration(&[], self.types.name(UINT), declarators)).into(),
        );
        self.emit(block, tree::run(call));
        names.into_iter().for_each(|name| _ = self.declare(name, UINT, true));
    }
}

pub(super) fn offset_vector(offsets: Vec<i32>) -> Expr {
    vector(Scalar::Int, offsets.into_iter().map(tree::int).collect())
}
