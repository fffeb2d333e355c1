//! Finds what each resource and varying of compiled code stands for in an interface.
//!
//! Compilers number what the source leaves open as they like, so a name counts for more than a place. Whether the
//! place is right is for [`interface_mismatch`](crate::interface_mismatch) to say.

mod joint;
mod kinds;
mod pairing;
mod resources;
mod varyings;

use std::ops::Range;

use hlslsmith_ir::{self as ir, Memory, Module, Stmt};
use hlslsmith_machine::{Interface, Precision, Resource, Shape, Slot, Teamwork};

pub use self::joint::Joint;
pub(crate) use self::resources::{could_be, counterparts};

/// Compiled code that can run in the environments of an interface.
pub struct Linked<'a> {
    pub module: &'a Module,
    pub interface: &'a Interface,
    /// For each of the module's resources, the one that it stands for and the element at which it starts.
    pub(crate) resources: Vec<Option<(usize, u32)>>,
    pub(crate) views: Vec<Range<u32>>,
    /// The resources that are shared memory and are used. Their views follow those of the interface.
    pub(crate) shared: Vec<usize>,
    pub(crate) teamwork: Teamwork,
    pub(crate) inputs: Vec<Slot>,
    pub(crate) outputs: Vec<Slot>,
    /// For each input, and for each output, the component of its slot at which it starts.
    pub(crate) starts: [Vec<usize>; 2],
    /// The registers whose writes need no mask on concrete lanes.
    pub(crate) temporaries: std::cell::OnceCell<Vec<bool>>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    #[error("unsupported: cannot tell which of the source's resources the code means by {0}")]
    Resource(String),
    #[error("unsupported: cannot tell which of the source's varyings the code means by location {0}")]
    Varying(u32),
    #[error("unsupported: the code lays `{0}` out by other rules than Direct3D's")]
    Layout(String),
    #[error(
        "unsupported: the code has 16-bit numbers, and the source was read without `-enable-16bit-types`"
    )]
    Shorts,
    #[error("unsupported: the code has {0}, and the source has not")]
    Teamwork(&'static str),
}

impl<'a> Linked<'a> {
    /// `module` must pass the verifier.
    pub fn new(module: &'a Module, interface: &'a Interface) -> Result<Self, LinkError> {
        if module.linkage.has_shorts && matches!(interface.precision, Precision::Half | Precision::Minimum) {
            return Err(LinkError::Shorts);
        }
        let (teamwork, allowed) = (module.teamwork(), interface.teamwork);
        // A compiler may make an operation on quads of those on waves, and the reverse.
        let has_neighbours = allowed.has_waves || interface.needs_quads();
        let added = Teamwork {
            shares: teamwork.shares && !allowed.shares,
            has_atomics: teamwork.has_atomics && !allowed.has_atomics,
            has_waves: teamwork.has_waves && !has_neighbours,
            has_quads: teamwork.has_quads && !has_neighbours,
            ..teamwork
        };
        added.feature().map_or(Ok(()), |feature| Err(LinkError::Teamwork(feature)))?;
        let own = &module.resources;
        let is_used = used(module);
        let is_shared = |index: usize| own[index].shape == Shape::Shared;
        let shared: Vec<usize> = (0..own.len()).filter(|&index| is_shared(index) && is_used[index]).collect();
        let resources = counterparts(own, &is_used, &interface.resources);
        for (index, resource) in
            own.iter().enumerate().filter(|&(index, _)| is_used[index] && !is_shared(index))
        {
            let Some((other, _)) = resources[index] else {
                return Err(LinkError::Resource(describe(resource)));
            };
            if resources::is_laid_out_otherwise(resource, other, interface) {
                return Err(LinkError::Layout(interface.resources[other].name.clone()));
            }
        }
        let views = own.iter().zip(&resources).map(|(resource, found)| {
            found.map_or(0..0, |(index, element)| {
                let first = interface.first_view(index).0;
                first + element
                    ..first + interface.resources[index].count.min(element.saturating_add(resource.count))
            })
        });
        let mut views: Vec<_> = views.collect();
        for (&resource, view) in shared.iter().zip(interface.first_view(interface.resources.len()).0..) {
            views[resource] = view..view + 1;
        }
        let (inputs, input_starts) = varyings::places(module, &module.inputs, &interface.inputs, true)?;
        let (outputs, output_starts) = varyings::places(module, &module.outputs, &interface.outputs, false)?;
        Ok(Self {
            module,
            interface,
            views,
            shared,
            teamwork,
            resources,
            inputs,
            outputs,
            starts: [input_starts, output_starts],
            temporaries: Default::default(),
        })
    }

    /// The interface's resource that one of the module's stands for, and the element at which it starts.
    pub fn counterpart(&self, resource: usize) -> Option<(usize, u32)> {
        self.resources[resource]
    }

    /// The interface's slot for each of the module's inputs.
    pub fn input_slots(&self) -> &[Slot] {
        &self.inputs
    }

    /// The same for its outputs.
    pub fn output_slots(&self) -> &[Slot] {
        &self.outputs
    }
}

fn describe(resource: &Resource) -> String {
    match (resource.name.as_str(), resource.register, resource.descriptor) {
        ("", Some(register), _) => format!("its {}{}", resource.class().letter(), register.number),
        ("", _, Some(descriptor)) => format!("its binding {}", descriptor.number),
        (name, ..) => format!("its {} `{name}`", resource.shape),
    }
}

/// For each of the module's resources.
pub(crate) fn used(module: &Module) -> Vec<bool> {
    let mut is_used = vec![false; module.resources.len()];
    let mut visit = |stmt: &Stmt| match stmt {
        Stmt::Load { memory: Memory::Constants(id), .. } => is_used[id.0 as usize] = true,
        Stmt::Access(it) => {
            [it.resource].into_iter().chain(it.sampler).for_each(|it| is_used[it.resource.0 as usize] = true)
        }
        _ => {}
    };
    module.functions.iter().for_each(|function| ir::walk(&function.body, &mut visit));
    is_used
}
