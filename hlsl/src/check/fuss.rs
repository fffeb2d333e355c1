//! Declarations that fxc alone refuses or takes in its own way. Some depend on the shader model, and then only a stated
//! profile counts.

use hlslsmith_machine::{Class, Placing, Resource, Shape};

use super::Checker;
use super::resource::Wishes;
use crate::syntax::{self, Declarator, TypeName};
use crate::typed::{Expr, ExprKind, StmtKind};
use crate::{Model, Scalar, Span, Type};

/// The first that has Direct3D 12's way of binding.
const SPACES: Model = Model::new(5, 1);

pub(super) fn is_constant_buffer(name: &TypeName) -> bool {
    matches!(name, TypeName::Resource(it) if it.kind.shape == Shape::Constants)
}

/// To fxc, a resource's register counts as a `packoffset`, even on a number.
pub(super) fn is_placed(member: &Declarator) -> bool {
    let mut names = member.registers.iter().filter_map(|register| register.name.as_ref());
    member.pack_offset.is_some() || names.any(|name| !name.starts_with(['c', 'C']))
}

impl Checker<'_> {
    fn fuss(&mut self, is_wrong: bool, what: &str, span: Span) {
        if is_wrong && !self.rules().allows_loose_declarations {
            self.refuse(what, span);
        }
    }

    pub(super) fn binds_as_direct3d11(&self) -> bool {
        self.rules().direct3d11_registers && self.model.is_none_or(|model| model < SPACES)
    }

    pub(super) fn fuss_over_uniform(&mut self, ty: &Type, source: &Declarator, is_loose: bool) {
        let is_half = is_loose && ty.innermost().scalar() == Some(Scalar::Half);
        self.fuss(is_half && self.model.is_some(), "a global `half`", source.span);
        let is_keyword = source.name == "ConstantBuffer" && self.model.is_some_and(|model| model >= SPACES);
        self.fuss(is_keyword, "`ConstantBuffer` as a name", source.span);
    }

    pub(super) fn fuss_over_members(&mut self, source: &syntax::ConstantBuffer) {
        let placed = || source.members.iter().flat_map(|member| &member.declarators).map(is_placed);
        let is_mixed = placed().any(|it| it) && !placed().all(|it| it);
        self.fuss(is_mixed, "a `cbuffer` in which only some members are placed", source.span);
    }

    pub(super) fn fuss_over_function(&mut self, source: &syntax::Function) {
        self.fuss(is_constant_buffer(&source.result), "a `ConstantBuffer` as a result", source.span);
        let is_misspelt =
            |it: &syntax::Attribute| it.name != "numthreads" && it.name.eq_ignore_ascii_case("numthreads");
        self.fuss(source.attributes.iter().any(is_misspelt), "capitals in `numthreads`", source.span);
    }

    /// `targets` is how many registers the render targets span.
    pub(super) fn fuss_over_registers(&mut self, resources: &[Resource], targets: u32, span: Span) {
        let overlaps = |it: &Resource| {
            it.class() == Class::Write
                && it.placing == Placing::Stated
                && it.register.is_some_and(|it| it.number < targets)
        };
        let is_wrong = self.model.is_some() && self.binds_as_direct3d11() && resources.iter().any(overlaps);
        self.fuss(is_wrong, "a `u` register that a render target has", span);
    }

    /// For a resource that is used.
    pub(super) fn fuss_over_sampler(&mut self, class: Class, wishes: &Wishes, span: Span) {
        let is_wrong = class == Class::Sampler && wishes.has_pack_offset && wishes.register(class).is_none();
        self.fuss(is_wrong, "a sampler with `packoffset` and no register", span);
    }

    pub(super) fn fuss_over_store(&mut self, place: &Expr) {
        let (ExprKind::Swizzle(whole, _) | ExprKind::Index(whole, _)) = &place.kind else { return };
        let ExprKind::Index(base, _) = &whole.kind else { return };
        let is_texel = base.ty.resource().is_some_and(|it| matches!(it.kind.shape, Shape::Texels { .. }));
        self.fuss(is_texel && place.ty.size() < whole.ty.size(), "a store to a part of a texel", place.span);
    }

    /// Runs `check` with each static variable as the constant that it starts as, which is how fxc reads an attribute.
    pub(super) fn at_start<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let mut thawed = Vec::new();
        for statement in self.statics.iter().filter(|_| self.context.rules.declares_as_fxc) {
            if let StmtKind::Declare(id, Some(value)) = &statement.kind
                && self.facts[id.0].value.is_none()
            {
                thawed.push((*id, self.fold(value)));
            }
        }
        thawed.iter().for_each(|(id, value)| self.facts[id.0].value.clone_from(value));
        let result = check(self);
        thawed.iter().for_each(|(id, _)| self.facts[id.0].value = None);
        result
    }
}
