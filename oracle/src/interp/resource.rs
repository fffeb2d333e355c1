//! Uses of resources, whose elements may differ from lane to lane.

use hlslsmith_ir::{Handle, Use};
use hlslsmith_machine::{Arithmetic, Domain, Request, Role, Shape, Value, View};
use smallvec::{SmallVec, smallvec};

use super::{DISCARDED, Hazard, Interpreter, NOT_VULKAN};

type Values<D> = SmallVec<[Value<D>; 4]>;

impl<D: Domain> Interpreter<'_, '_, D> {
    pub(super) fn access(&mut self, it: &Use, mask: D::Mask) {
        let (access, width) = (it.access, it.width());
        let running =
            if access.writes() { self.domain.without(mask, self.state.flags[DISCARDED]) } else { mask };
        let mut arguments: SmallVec<[(Role, Values<D>); 2]> = SmallVec::new();
        for argument in &it.arguments {
            let values: Values<D> =
                (0..argument.width.into()).map(|slot| self.operand(&argument.operand, slot)).collect();
            for value in values.iter().filter(|_| {
                argument.role != Role::Value && !(access.writes() && argument.role == Role::Reference)
            }) {
                if access.writes() {
                    self.undefine(Hazard::UnsetAddress, value.unset, running);
                }
                self.flag(NOT_VULKAN, value.unset, running);
            }
            arguments.push((argument.role, values));
        }
        let operands: SmallVec<[_; 2]> =
            arguments.iter().map(|(role, values)| (*role, &values[..])).collect();
        let resource = self.context.module.resource(it.resource.resource);
        let mut result: Values<D> = smallvec![Value::new(self.domain.constant(0)); width];
        for (view, lanes) in self.views(it.resource, running) {
            let samplers: SmallVec<[_; 1]> = match it.sampler {
                Some(handle) => {
                    self.views(handle, lanes).into_iter().map(|(view, lanes)| (Some(view), lanes)).collect()
                }
                None => smallvec![(None, lanes)],
            };
            for (sampler, mask) in samplers {
                let request = Request { access, resource, view, sampler, operands: &operands, width, mask };
                let accessed = request.perform(self.domain);
                self.flag(NOT_VULKAN, accessed.outside, mask);
                if resource.shape == Shape::Shared && access.writes() {
                    self.undefine(Hazard::Index, accessed.outside, mask);
                }
                result
                    .iter_mut()
                    .zip(&accessed.values)
                    .for_each(|(old, new)| old.assign(self.domain, mask, new));
            }
        }
        if let Some(dest) = it.dest {
            // Only the source's marks say what is compared.
            self.write(dest, mask, |_, slot| Value {
                inexact: D::NONE,
                ..result[usize::from(it.swizzle.0[slot])].clone()
            });
        }
    }

    fn views(&mut self, handle: Handle, mask: D::Mask) -> SmallVec<[(View, D::Mask); 1]> {
        let views = self.context.linked.views[handle.resource.0 as usize].clone();
        let element = self.decide(&handle.element, Hazard::UnsetResource, mask);
        let outside = self.domain.at_least(&element, views.len() as u32);
        self.undefine(Hazard::Index, outside, mask);
        let chosen = self.domain.split(&element, mask, views.len() as u32);
        // Vulkan asks for a decoration where lanes choose different elements, and the IR does not keep it.
        if chosen.len() > 1 {
            self.flag(NOT_VULKAN, mask, mask);
        }
        chosen.into_iter().map(|(element, lanes)| (View(views.start + element), lanes)).collect()
    }
}
