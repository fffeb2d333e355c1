//! Uses of resources.
//!
//! Each view of the source is a resource of the module, and a handle is the number of its view. A use of a handle
//! that is not yet a constant is a switch over the views of its type, which the passes usually remove.

use std::rc::Rc;

use hlslsmith_hlsl::typed::{Expr, ExprKind, Origin, Storage};
use hlslsmith_hlsl::{Scalar, Type};
use hlslsmith_ir::{Argument, Case, Dest, Mask, Op, ResourceId, Stmt, Swizzle, Use};
use hlslsmith_machine::{Access, Role, View, Width};

use super::builder::{Builder, Value, components, constant};
use super::{Lowering, Result};
use crate::component::Component;

#[derive(Clone)]
pub(super) struct Handle {
    view: Component,
    /// What it may be.
    candidates: Rc<[ResourceId]>,
}

impl Handle {
    pub(super) fn of(resource: ResourceId) -> Self {
        Self { view: Component::Constant(resource.0), candidates: [resource].into() }
    }

    pub(super) fn choices(&self) -> usize {
        self.candidates.len()
    }
}

impl Lowering<'_> {
    /// The view that `expr` names, if it is a global resource.
    pub(super) fn fixed_view(&self, expr: &Expr) -> Option<View> {
        let (ExprKind::Variable(variable), Type::Resource(_)) = (&expr.kind, &expr.ty) else { return None };
        let Storage::Uniform(origins) = &self.program.variables[variable.0].storage else { return None };
        if let [Origin::Handle(view)] = origins[..] { Some(view) } else { None }
    }

    /// `view` is a value of the resource type `ty`.
    pub(super) fn handle(&mut self, view: Component, ty: &Type) -> Handle {
        if let Some(view) = view.constant() {
            return Handle::of(ResourceId(view));
        }
        let variables = &self.program.variables;
        let candidates = self.views_by_type.entry(ty.clone()).or_insert_with(|| {
            let mut views = Vec::new();
            for variable in variables.iter().filter(|variable| variable.ty.has_resources()) {
                let Storage::Uniform(origins) = &variable.storage else { continue };
                views.extend(origins.iter().enumerate().filter_map(|(index, origin)| match origin {
                    Origin::Handle(view) if variable.ty.resource_at(index) == ty.resource() => {
                        Some(ResourceId(view.0))
                    }
                    _ => None,
                }));
            }
            views.into()
        });
        Handle { view, candidates: candidates.clone() }
    }

    pub(super) fn access(
        &mut self,
        access: Access,
        roles: &[(Role, u8)],
        arguments: &[Expr],
        whole: &Expr,
    ) -> Result<Value> {
        let values = self.values(arguments.iter())?;
        let mut given = values.iter().zip(arguments);
        let named = given.by_ref().take(1 + usize::from(access.samples()));
        let handles: Vec<_> = named.map(|(value, argument)| self.handle(value[0], &argument.ty)).collect();
        self.spend(handles.iter().map(Handle::choices).product(), whole.span)?;
        let parts: Vec<_> = given
            .flat_map(|(value, argument)| {
                value.iter().enumerate().map(|(index, &part)| (part, argument.ty.component(index)))
            })
            .collect();
        let external = if matches!(access, Access::Load | Access::Store) { as_stored } else { as_channel };
        let mut words = Value::new();
        for (part, scalar) in parts {
            words.extend(self.builder.convert_run(&[part], scalar, external(scalar)));
        }
        let mut rest = &words[..];
        let operand =
            |&(role, width): &(Role, u8)| (role, rest.split_off(..width.into()).expect("the roles fit"));
        let (operands, size): (Vec<_>, _) = (roles.iter().map(operand).collect(), whole.ty.size());
        let result = match access {
            Access::Load => self.builder.load_value(&handles[0], operands[0].1, &whole.ty),
            Access::Store => {
                self.builder.store_value(&handles[0], operands[0].1, &arguments[2].ty, operands[1].1);
                Value::new()
            }
            Access::Fetch => self.builder.fetch(&handles[0], &operands, whole.ty.component(0).width(), size),
            _ => self.builder.access(access, &handles, &operands, size),
        };
        Ok(self.builder.convert_each(&whole.ty, |index| (result[index], external(whole.ty.component(index)))))
    }
}

/// Outside the shader, a `bool` is 0 or 1 and not a mask.
pub(super) fn as_stored(scalar: Scalar) -> Scalar {
    if scalar == Scalar::Bool { Scalar::Uint } else { scalar }
}

/// The channels of a texel have 32 bits, and a longer number takes two.
pub(super) fn as_channel(scalar: Scalar) -> Scalar {
    if scalar.width() == Width::Bits64 { scalar } else { scalar.kind().into() }
}

pub(super) fn is_in_words(ty: &Type) -> bool {
    !ty.has_sized(|scalar| scalar.width() != Width::Bits32)
}

/// The components of `ty` that lie side by side in a buffer and have one width: the first byte, the width and how many.
fn runs(ty: &Type) -> Vec<(usize, Width, usize)> {
    let parts: Vec<_> = (0..ty.size()).map(|index| (ty.byte_at(index), ty.component(index))).collect();
    let runs = parts.chunk_by(|a, b| a.1.width() == b.1.width() && a.0 + a.1.bytes() == b.0);
    runs.map(|run| (run[0].0, run[0].1.width(), run.len())).collect()
}

impl Builder {
    fn load_value(&mut self, handle: &Handle, address: &[Component], ty: &Type) -> Value {
        let load = |(start, width, count)| {
            let address = self.advance(address, start);
            self.load_numbers(handle, &address, width, count)
        };
        runs(ty).into_iter().flat_map(load).collect()
    }

    fn store_value(&mut self, handle: &Handle, address: &[Component], ty: &Type, mut value: &[Component]) {
        for (start, width, count) in runs(ty) {
            let address = self.advance(address, start);
            self.store_numbers(
                handle,
                &address,
                width,
                value.split_off(..count).expect("the value has this type"),
            );
        }
    }

    /// The address is a byte offset, and then the index of a structure if there is one.
    pub(super) fn load_numbers(
        &mut self,
        handle: &Handle,
        address: &[Component],
        width: Width,
        count: usize,
    ) -> Value {
        let (access, bytes) = match width {
            Width::Bits16 => (Access::LoadShorts, 2),
            Width::Bits32 => (Access::Load, 4),
            Width::Bits64 => {
                let words = self.load_numbers(handle, address, Width::Bits32, 2 * count);
                return self.join_pairs(&words);
            }
        };
        let mut numbers = Value::new();
        for start in (0..count).step_by(4) {
            let (address, width) = (self.advance(address, bytes * start), (count - start).min(4));
            numbers.extend(self.access(
                access,
                std::slice::from_ref(handle),
                &[(Role::Address, &address)],
                width,
            ));
        }
        numbers
    }

    pub(super) fn store_numbers(
        &mut self,
        handle: &Handle,
        address: &[Component],
        width: Width,
        numbers: &[Component],
    ) {
        let (access, bytes) = match width {
            Width::Bits16 => (Access::StoreShorts, 2),
            Width::Bits32 => (Access::Store, 4),
            Width::Bits64 => {
                let words = self.split_in_pairs(numbers);
                return self.store_numbers(handle, address, Width::Bits32, &words);
            }
        };
        for (index, run) in numbers.chunks(4).enumerate() {
            let address = self.advance(address, 4 * bytes * index);
            self.access(
                access,
                std::slice::from_ref(handle),
                &[(Role::Address, &address), (Role::Value, run)],
                0,
            );
        }
    }

    fn join_pairs(&mut self, words: &[Component]) -> Value {
        let (low, high): (Value, Value) = words.chunks(2).map(|pair| (pair[0], pair[1])).unzip();
        self.join(&low, &high)
    }

    pub(super) fn split_in_pairs(&mut self, numbers: &[Component]) -> Value {
        let [low, high] = self.halves(numbers);
        low.into_iter().zip(high).flat_map(<[_; 2]>::from).collect()
    }

    /// The first `count` numbers of a texel.
    pub(super) fn fetch(
        &mut self,
        handle: &Handle,
        operands: &[(Role, &[Component])],
        width: Width,
        count: usize,
    ) -> Value {
        let is_long = width == Width::Bits64;
        let channels =
            self.access(Access::Fetch, std::slice::from_ref(handle), operands, count << usize::from(is_long));
        if is_long { self.join_pairs(&channels) } else { channels }
    }

    /// The address of a later byte.
    pub(super) fn advance(&mut self, address: &[Component], bytes: usize) -> Value {
        let (mut moved, bytes) = (Value::from_slice(address), bytes as u32);
        moved[0] = match moved[0] {
            offset if bytes == 0 => offset,
            Component::Constant(offset) => Component::Constant(offset.wrapping_add(bytes)),
            offset => self.apply(Op::Add, &[&[offset], &constant(bytes)])[0],
        };
        moved
    }

    /// `handles` are the resource and any sampler. Gives the first `width` components of the result.
    pub(super) fn access(
        &mut self,
        access: Access,
        handles: &[Handle],
        operands: &[(Role, &[Component])],
        width: usize,
    ) -> Value {
        let argument = |&(role, parts): &(Role, &[Component])| Argument {
            role,
            operand: self.operand(parts.iter().copied().enumerate()),
            width: parts.len() as u8,
        };
        let arguments: Vec<_> = operands.iter().map(argument).collect();
        let dest =
            (width > 0).then(|| Dest { register: self.temporary(width), mask: Mask::first(width as u8) });
        let used = |resource: ResourceId, sampler: Option<ResourceId>| {
            let (resource, sampler, arguments) =
                (resource.into(), sampler.map(Into::into), arguments.clone());
            vec![Stmt::Access(Box::new(Use {
                access,
                resource,
                sampler,
                arguments,
                dest,
                swizzle: Swizzle([0, 1, 2, 3]),
            }))]
        };
        let code = self.for_each_view(&handles[0], |this, resource| match handles.get(1) {
            Some(sampler) => this.for_each_view(sampler, |_, sampler| used(resource, Some(sampler))),
            None => used(resource, None),
        });
        self.code.extend(code);
        dest.map_or_else(Value::new, |dest| components(dest.register, width).collect())
    }

    fn for_each_view(
        &mut self,
        handle: &Handle,
        mut code: impl FnMut(&mut Self, ResourceId) -> Vec<Stmt>,
    ) -> Vec<Stmt> {
        let (last, others) = match &handle.candidates[..] {
            // Only an unset handle has no view of its type, and its use is undefined.
            [] => return Vec::new(),
            [only] => return code(self, *only),
            [others @ .., last] => (last, others),
        };
        let label = self.module.add_label();
        let mut case = |view: &ResourceId| {
            let (is_default, mut body) = (view == last, code(self, *view));
            body.push(Stmt::Break(label));
            Case { values: if is_default { Vec::new() } else { vec![view.0] }, is_default, body }
        };
        let cases = others.iter().chain([last]).map(&mut case).collect();
        vec![Stmt::Switch { label, selector: handle.view.splat(), cases, hint: None }]
    }
}
