//! Uses of resources: which view each lane means, and what the dialect makes of going out of range.

use hlslsmith_hlsl::typed::Expr;
use hlslsmith_hlsl::{Scalar, Type};
use hlslsmith_machine::ops::Binary;
use hlslsmith_machine::{
    Access, Arithmetic, Domain, Operands, Request, Role, Shape, Update, Value, View, Width,
};
use smallvec::{SmallVec, smallvec};

use super::{DISCARDED, Evaluator, NOT_VULKAN, Site, exact};

pub(super) type Values<D> = SmallVec<[Value<D>; 4]>;

/// An element of a structured buffer, or a texel.
pub(super) struct Element<D: Domain> {
    pub(super) handle: Value<D>,
    pub(super) index: Values<D>,
    pub(super) shape: Shape,
    pub(super) ty: Type,
}

fn channels_of(scalar: Scalar) -> usize {
    scalar.bytes().div_ceil(4)
}

/// One word, or two for 64 bits.
pub(super) fn words_of<D: Domain>(domain: &mut D, value: Value<D>, width: Width) -> Values<D> {
    match width {
        Width::Bits64 => {
            domain.halves(&value.bits).map(|bits| Value { bits, ..value.clone() }).into_iter().collect()
        }
        _ => smallvec![value],
    }
}

/// The reverse.
pub(super) fn number_of<D: Domain>(domain: &mut D, mut words: Values<D>) -> Value<D> {
    match &words[..] {
        [low, high] => Value { bits: domain.join(&low.bits, &high.bits), ..low.marked_as(domain, high) },
        _ => words.remove(0),
    }
}

impl<D: Domain> Evaluator<'_, '_, '_, D> {
    pub(super) fn access(
        &mut self,
        site: Site<D>,
        access: Access,
        roles: &[(Role, u8)],
        arguments: &[Expr],
        ty: &Type,
    ) {
        let start = self.context.stack.len();
        arguments.iter().for_each(|argument| _ = self.push(argument, site.mask));
        let values = self.context.stack.split_off(start);
        if matches!(access, Access::Load | Access::Store) {
            return self.transfer(site, values, arguments.get(2).map_or(ty, |stored| &stored.ty));
        }
        let (handles, mut rest) = values.split_at(1 + usize::from(access.samples()));
        let operand =
            |&(role, width): &(Role, u8)| (role, rest.split_off(..width.into()).expect("it was pushed"));
        let operands: SmallVec<[_; 4]> = roles.iter().map(operand).collect();
        let each = if ty.size() == 0 { 1 } else { channels_of(ty.component(0)) };
        let channels = self.perform(site, access, handles, &operands, each * ty.size());
        for (component, channels) in channels.chunks(each).enumerate() {
            let value = self.of_channels(site, channels, ty.component(component));
            self.context.stack.push(value);
        }
    }

    /// `Load` or `Store` of a `ty` in a raw buffer. `values` are the handle, the address, and any components to store.
    fn transfer(&mut self, site: Site<D>, values: Vec<Value<D>>, ty: &Type) {
        let [handle, address, stored @ ..] = &values[..] else {
            unreachable!("it has a handle and an address")
        };
        let alignment = ty.alignment() as u32;
        let low = self.domain.with_constant(Binary::And, &address.bits, alignment - 1);
        let is_unaligned = self.domain.nonzero(&low);
        let reason = if alignment == 4 {
            "uses a byte address that is no multiple of 4"
        } else {
            "uses a byte address that is not aligned"
        };
        self.undefine(site, is_unaligned, reason);
        let (handle, first) = (std::slice::from_ref(handle), std::slice::from_ref(address));
        if ty.is_plain() && stored.is_empty() {
            for (index, value) in self
                .perform(site, Access::Load, handle, &[(Role::Address, first)], ty.size())
                .into_iter()
                .enumerate()
            {
                let value = self.loaded(value, ty.component(index));
                self.context.stack.push(value);
            }
        } else if ty.is_plain() {
            self.perform(site, Access::Store, handle, &[(Role::Address, first), (Role::Value, stored)], 0);
        } else {
            // An address that wraps round is out of range, and compilers differ on what it reaches.
            let wraps = self.domain.at_least(&address.bits, (ty.bytes() as u32).wrapping_neg());
            self.undefine(site, wraps, "indexes out of range");
            for index in 0..ty.size() {
                let bits = self.domain.with_constant(Binary::Add, &address.bits, ty.byte_at(index) as u32);
                let (own, scalar) = ([Value { bits, ..address.clone() }], ty.component(index));
                if let Some(value) = stored.get(index) {
                    self.store_number(site, handle, &own, scalar, value);
                } else {
                    let value = self.load_number(site, handle, &own, scalar);
                    self.context.stack.push(value);
                }
            }
        }
    }

    /// From a raw or structured buffer.
    fn load_number(
        &mut self,
        site: Site<D>,
        handle: &[Value<D>],
        address: &[Value<D>],
        scalar: Scalar,
    ) -> Value<D> {
        let access = if scalar.width() == Width::Bits16 { Access::LoadShorts } else { Access::Load };
        let words =
            self.perform(site, access, handle, &[(Role::Address, address)], scalar.bytes().div_ceil(4));
        let value = number_of(self.domain, words);
        self.loaded(value, scalar)
    }

    fn store_number(
        &mut self,
        site: Site<D>,
        handle: &[Value<D>],
        address: &[Value<D>],
        scalar: Scalar,
        value: &Value<D>,
    ) {
        let words = self.as_words(value, scalar);
        let access = if scalar.width() == Width::Bits16 { Access::StoreShorts } else { Access::Store };
        self.perform(site, access, handle, &[(Role::Address, address), (Role::Value, &words)], 0);
    }

    fn as_words(&mut self, value: &Value<D>, scalar: Scalar) -> Values<D> {
        let (mut value, width) = (value.clone(), scalar.width());
        // Words are compared, and only a `float` is known to be one there.
        if scalar.is_float() && width != Width::Bits32 {
            let open = exact::has_open_bits(&mut self.domain.at(width), &value.bits);
            value.inexact = self.domain.or(value.inexact, open);
        }
        // DXIL does not say with which sign an integer of minimum precision is stored.
        if scalar.is_minimum() && !scalar.is_float() {
            let open = self.domain.at_least(&value.bits, 1 << 15);
            value.inexact = self.domain.or(value.inexact, open);
        }
        words_of(self.domain, value, width)
    }

    /// A number of a constant buffer, from the byte `start` on.
    pub(super) fn uniform(&mut self, view: View, start: u32, width: Width) -> D::Word {
        let word = self.domain.uniform(view, start / 4);
        match width {
            Width::Bits16 => {
                let lowered = self.domain.with_constant(Binary::UShr, &word, 8 * (start % 4));
                self.domain.with_constant(Binary::And, &lowered, 0xffff)
            }
            Width::Bits32 => word,
            Width::Bits64 => {
                let high = self.domain.uniform(view, start / 4 + 1);
                self.domain.join(&word, &high)
            }
        }
    }

    /// Reads one component of an element.
    pub(super) fn load(&mut self, site: Site<D>, element: &Element<D>, component: usize) -> Value<D> {
        let handle = std::slice::from_ref(&element.handle);
        let scalar = element.ty.component(component);
        if element.shape == Shape::Structured {
            let address = self.address_of(element, component);
            return self.load_number(site, handle, &address, scalar);
        }
        let (each, address) = (channels_of(scalar), [(Role::Address, &element.index[..])]);
        let texel = self.perform(site, Access::Fetch, handle, &address, each * (component + 1));
        self.of_channels(site, &texel[each * component..], scalar)
    }

    fn address_of(&mut self, element: &Element<D>, component: usize) -> [Value<D>; 2] {
        let start = element.ty.byte_at(element.ty.stored_at(component));
        [Value::new(self.domain.constant(start as u32)), element.index[0].clone()]
    }

    /// Writes some components of an element. The rest of a texel is read and written back.
    pub(super) fn store(&mut self, site: Site<D>, element: &Element<D>, parts: &[(usize, Value<D>)]) {
        let handle = std::slice::from_ref(&element.handle);
        if element.shape != Shape::Structured {
            let mut texel = Values::<D>::new();
            for component in 0..element.ty.size() {
                let given = parts.iter().find(|(own, _)| *own == component).map(|(_, value)| value.clone());
                let value = given.unwrap_or_else(|| self.load(site, element, component));
                texel.extend(self.as_channels(site, value, element.ty.component(0)));
            }
            self.perform(
                site,
                Access::Write,
                handle,
                &[(Role::Address, &element.index), (Role::Value, &texel)],
                0,
            );
            return;
        }
        for (component, value) in parts {
            let address = self.address_of(element, *component);
            self.store_number(site, handle, &address, element.ty.component(*component), value);
        }
    }

    pub(super) fn update_element(
        &mut self,
        site: Site<D>,
        element: &Element<D>,
        component: usize,
        update: &Update<'_, D>,
    ) -> Values<D> {
        let words = update.value.len();
        let address: Values<D> = match element.shape {
            Shape::Structured => self.address_of(element, component).into_iter().collect(),
            _ => element.index.clone(),
        };
        if element.shape == Shape::Raw {
            let low = self.domain.with_constant(Binary::And, &address[0].bits, 4 * words as u32 - 1);
            let is_unaligned = self.domain.nonzero(&low);
            self.undefine(site, is_unaligned, "uses a byte address that is not aligned");
        }
        let operands =
            [(Role::Address, &address[..]), (Role::Value, update.value), (Role::Reference, update.reference)];
        let (access, handle) = (Access::Atomic(update.atomic), std::slice::from_ref(&element.handle));
        self.perform(site, access, handle, &operands, if update.is_wanted { words } else { 0 })
    }

    pub(super) fn loaded(&mut self, value: Value<D>, scalar: Scalar) -> Value<D> {
        if scalar == Scalar::Bool {
            Value { bits: self.truth(&value.bits), ..value }
        } else {
            self.bounded(scalar, value)
        }
    }

    /// The channels of a texel have 32 bits.
    fn of_channels(&mut self, site: Site<D>, channels: &[Value<D>], scalar: Scalar) -> Value<D> {
        let value = number_of(self.domain, channels.iter().cloned().collect());
        if scalar.width() != Width::Bits16 {
            return self.loaded(value, scalar);
        }
        let converted =
            self.convert(site, scalar.kind().into(), scalar, Value { unset: D::NONE, ..value.clone() });
        Value { unset: value.unset, ..converted }
    }

    fn as_channels(&mut self, site: Site<D>, value: Value<D>, scalar: Scalar) -> Values<D> {
        match scalar.width() {
            Width::Bits64 => self.as_words(&value, scalar),
            _ => smallvec![self.convert(site, scalar, scalar.kind().into(), value)],
        }
    }

    /// `handles` are the resource and any sampler.
    fn perform(
        &mut self,
        mut site: Site<D>,
        access: Access,
        handles: &[Value<D>],
        operands: Operands<'_, D>,
        width: usize,
    ) -> Values<D> {
        for (role, values) in operands {
            for value in *values {
                // Another rounding of where to sample gives another value, but no other path.
                if matches!(role, Role::Value | Role::Reference) || access.samples() {
                    self.require_set(site, value);
                } else {
                    self.decide(site, value.clone());
                }
            }
        }
        if access.writes() {
            self.context.effects += 1;
            site.mask = self.domain.without(site.mask, self.state.flags[DISCARDED]);
        }
        let mut result: Values<D> = smallvec![Value::new(self.domain.constant(0)); width];
        for (view, lanes) in self.views(site, &handles[0]) {
            let resource = self.context.program.interface.resource(view).0;
            let samplers = match handles.get(1) {
                Some(handle) => self
                    .views(Site { mask: lanes, ..site }, handle)
                    .into_iter()
                    .map(|(view, lanes)| (Some(view), lanes))
                    .collect(),
                None => SmallVec::<[_; 1]>::from_buf([(None, lanes)]),
            };
            for (sampler, mask) in samplers {
                let accessed =
                    Request { access, resource, view, sampler, operands, width, mask }.perform(self.domain);
                let (site, is_bounded) = (Site { mask, ..site }, self.context.rules.bounds_texels);
                let open = if is_bounded { accessed.unbounded } else { accessed.outside };
                self.undefine(site, if access.writes() { open } else { D::NONE }, "indexes out of range");
                self.flag(NOT_VULKAN, site, accessed.outside);
                for (result, mut value) in result.iter_mut().zip(accessed.values) {
                    value.unset = self.domain.or(value.unset, open);
                    // A helper's stores are dropped, but a compiler may still hand their values on to its loads.
                    if resource.is_writable && self.context.program.interface.needs_quads() {
                        value.inexact = self.domain.or(value.inexact, self.state.flags[DISCARDED]);
                    }
                    result.assign(self.domain, mask, &value);
                }
            }
        }
        result
    }

    fn views(&mut self, site: Site<D>, handle: &Value<D>) -> SmallVec<[(View, D::Mask); 1]> {
        let number = self.decide(site, handle.clone());
        let lanes = self.domain.without(site.mask, handle.unset);
        let count = self.domain.environment().views.len() as u32;
        let views = self.domain.split(&number, lanes, count);
        views.into_iter().map(|(view, lanes)| (View(view), lanes)).collect()
    }
}
