//! Keeps track of resources and varyings through text.
//!
//! A translator makes up names and semantics, turns structured buffers into raw ones, and keeps only numbers: a
//! binding becomes a register, and a location becomes the index of a semantic. So the numbers are noted before the
//! text, and the code that comes back is given the source's names again, by which it links like any other.

use hlslsmith_ir::{Module, Port};
use hlslsmith_machine::{Binding, Class, Interface, Resource, Semantic, Shape, Slot, Varying, View};
use hlslsmith_oracle::Linked;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Aliases {
    resources: Vec<ResourceAlias>,
    inputs: Vec<VaryingAlias>,
    outputs: Vec<VaryingAlias>,
    /// The source has distances under several semantics, which SPIR-V has put into one array.
    merges_distances: bool,
    /// Set if the text was HLSL: what its compiler adds to a `u` register to give a binding.
    hlsl_shift: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct ResourceAlias {
    /// As the translator was given it.
    given: Resource,
    /// Its name and its view in the source, unless the source has none such.
    source: Option<(String, View)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct VaryingAlias {
    location: u32,
    /// Its number in code that has no semantics, if that is known.
    number: Option<u32>,
    source: Varying,
}

/// Which of a source's resources could have become this.
fn family(resource: &Resource) -> (bool, bool, bool) {
    let class = resource.class();
    (class == Class::Constants, class == Class::Sampler, resource.shape.is_texture())
}

fn only<T>(mut all: impl Iterator<Item = T>) -> Option<T> {
    all.next().filter(|_| all.next().is_none())
}

impl Aliases {
    /// For what is made of the code `before`.
    pub(super) fn new(before: &Linked<'_>) -> Self {
        let Linked { module, interface, .. } = before;
        let resource = |(index, given): (usize, &Resource)| {
            let source = before.counterpart(index).map(|(index, element)| {
                (
                    interface.resources[index].element_name(element),
                    View(interface.first_view(index).0 + element),
                )
            });
            ResourceAlias { given: given.clone(), source }
        };
        let is_later_distance =
            |it: &Varying| matches!(it.slot, Slot::ClipDistance(1..) | Slot::CullDistance(1..));
        Self {
            resources: module.resources.iter().enumerate().map(resource).collect(),
            inputs: varyings(&module.inputs, before.input_slots(), &interface.inputs),
            outputs: varyings(&module.outputs, before.output_slots(), &interface.outputs),
            merges_distances: interface.inputs.iter().chain(&interface.outputs).any(is_later_distance),
            hlsl_shift: None,
        }
    }

    pub(super) fn has_varyings(&self) -> bool {
        !self.inputs.is_empty() || !self.outputs.is_empty()
    }

    /// A compiler of HLSL numbers varyings in their order in the `text`, whose interface may not be known.
    pub(super) fn through_hlsl(&mut self, shift: u32, text: Option<&Interface>) {
        self.hlsl_shift = Some(shift);
        let renumber = |aliases: &mut [VaryingAlias], declared: &[Varying]| {
            for alias in aliases {
                alias.number = declared.iter().find_map(|varying| match varying.slot {
                    Slot::User(number) if Semantic::new(&varying.semantic).index == alias.location => {
                        Some(number)
                    }
                    _ => None,
                });
            }
        };
        renumber(&mut self.inputs, text.map_or(&[], |text| &text.inputs));
        renumber(&mut self.outputs, text.map_or(&[], |text| &text.outputs));
    }

    /// Gives the code's resources and varyings the source's names, or says which has none.
    pub(super) fn restore(&self, module: &mut Module) -> Result<(), String> {
        let lost = |what: String| format!("cannot tell what {what} stands for after the translation");
        module.linkage.entry = None;
        // Its locations are registers, which the compiler before it chose.
        let is_repacked = std::mem::take(&mut module.linkage.is_translated);
        let all = module.resources.clone();
        for resource in &mut module.resources {
            let found = self.resource(resource, &all).and_then(|alias| Some((alias, alias.source.as_ref()?)));
            let (alias, (name, _)) =
                found.ok_or_else(|| lost(format!("the {} `{}`", resource.shape, resource.name)))?;
            (resource.name, resource.register) = (name.clone(), None);
            if alias.given.shape == Shape::Counter {
                resource.shape = Shape::Counter;
            }
        }
        for (ports, aliases) in [(&mut module.inputs, &self.inputs), (&mut module.outputs, &self.outputs)] {
            for Port { varying, .. } in ports {
                if matches!(varying.slot, Slot::ClipDistance(_) | Slot::CullDistance(_))
                    && !varying.semantic.is_empty()
                    && self.merges_distances
                {
                    return Err(lost("a clip or cull distance".into()));
                }
                let Slot::User(number) = varying.slot else { continue };
                let source = source_of(varying, aliases)
                    .filter(|_| !is_repacked)
                    .ok_or_else(|| lost(format!("varying {number}")))?;
                (varying.slot, varying.semantic) = (source.slot, source.semantic.clone());
            }
        }
        Ok(())
    }

    /// The source's view that one of `all` the resources of a translation starts at.
    pub(super) fn view(&self, resource: &Resource, all: &[Resource]) -> Option<View> {
        let alias = self.resource(resource, all).filter(|alias| alias.given.shape != Shape::Counter)?;
        alias.source.as_ref().map(|(_, view)| *view)
    }

    /// The source's slot for an input of a translation.
    pub(super) fn input(&self, varying: &Varying) -> Option<Slot> {
        match varying.slot {
            Slot::User(_) => source_of(varying, &self.inputs).map(|source| source.slot),
            slot => Some(slot),
        }
    }

    fn resource(&self, own: &Resource, all: &[Resource]) -> Option<&ResourceAlias> {
        let place = match self.hlsl_shift {
            Some(shift) => own.register.or_else(|| {
                let Binding { space, number } = own.descriptor?;
                let shift = if own.is_writable && space == 0 { shift } else { 0 };
                Some(Binding { space, number: number.checked_sub(shift)? })
            }),
            None => own.descriptor.or(own.register),
        };
        let kin = || self.resources.iter().filter(|alias| family(&alias.given) == family(own));
        let placed = || kin().filter(|alias| alias.given.descriptor.or(alias.given.register) == place);
        let is_alone = only(all.iter().filter(|other| family(other) == family(own))).is_some();
        only(placed())
            .or_else(|| only(placed().filter(|alias| alias.given.is_writable == own.is_writable)))
            .or_else(|| only(kin()).filter(|_| is_alone))
            // An array of another length is a heap, such as naga's of samplers.
            .filter(|alias| alias.given.count == own.count)
    }
}

fn varyings(ports: &[Port], slots: &[Slot], sources: &[Varying]) -> Vec<VaryingAlias> {
    let alias = |(port, &slot): (&Port, &Slot)| {
        let Slot::User(location) = port.varying.slot else { return None };
        let source = sources.iter().find(|source| source.slot == slot)?.clone();
        Some(VaryingAlias { location, number: Some(location), source })
    };
    ports.iter().zip(slots).filter_map(alias).collect()
}

fn source_of<'a>(varying: &Varying, aliases: &'a [VaryingAlias]) -> Option<&'a Varying> {
    let is_it = |alias: &&VaryingAlias| match varying.semantic.as_str() {
        "" => alias.number.map(Slot::User) == Some(varying.slot),
        semantic => Semantic::new(semantic).index == alias.location,
    };
    aliases.iter().find(is_it).map(|alias| &alias.source)
}
