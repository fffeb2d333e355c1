//! Whether compiled code fits the pipeline that its source fits. Right values in the wrong place are wrong.

use hlslsmith_ir::{Module, Stmt, contains};
use hlslsmith_machine::{
    Access, Binding, Class, Interface, Interpolation, Kind, Placing, Resource, Semantic, Shape, Slot, Stage,
    Varying,
};

use crate::Linked;
use crate::link::used;

/// The first difference between the interfaces of a shader and its code, in words.
///
/// Code may lack the outputs of a shader that never `draws` a pixel. SPIR-V's bindings are left to
/// [`wrong_binding`], because the compiler's flags decide how they follow from registers.
pub fn interface_mismatch(linked: &Linked<'_>, draws: bool) -> Option<String> {
    entry_point(linked.interface, linked.module)
        .or_else(|| inputs(linked))
        .or_else(|| outputs(linked, draws))
        .or_else(|| uncalled_for(linked))
        .or_else(|| each_resource(linked, register))
        .or_else(|| each_resource(linked, shape))
}

/// For Direct3D's formats, straight from the source. Its stages are linked by their semantics.
pub fn unknown_semantic(linked: &Linked<'_>) -> Option<String> {
    let (module, interface) = (linked.module, linked.interface);
    if module.linkage.joins_by_location {
        return None;
    }
    [(&module.inputs, &interface.inputs), (&module.outputs, &interface.outputs)].into_iter().find_map(
        |(ports, known)| {
            let is_known = |own: &Varying| {
                known.iter().any(|it| Semantic::new(&it.semantic) == Semantic::new(&own.semantic))
            };
            let mut named = ports.iter().map(|port| &port.varying).filter(|it| !it.semantic.is_empty());
            let unknown = named.find(|own| own.slot.location().is_some() && !is_known(own))?;
            Some(format!("the code has the semantic `{}`, which the source lacks", unknown.semantic))
        },
    )
}

/// For SPIR-V from a compiler that is told to keep `b` registers, and to add `shift` to `u` registers.
pub fn wrong_binding(linked: &Linked<'_>, shift: u32) -> Option<String> {
    let is_stated = linked.interface.resources.iter().all(|resource| resource.placing == Placing::Stated);
    each_resource(linked, |source, element, code| {
        let is_block = matches!(source.shape, Shape::Structured | Shape::Raw);
        let add = |binding: Binding| Some(Binding { number: binding.number.checked_add(shift)?, ..binding });
        // glslang shifts by what a resource is in SPIR-V, whatever its class, and even if its binding is stated.
        let shifted =
            source.register.filter(|register| is_stated && register.space == 0).and_then(|register| {
                match source.class() {
                    Class::Constants => Some(register),
                    Class::Write if is_block => add(register),
                    _ => None,
                }
            });
        let expected =
            source.descriptor.or(shifted).filter(|_| element == 0 && code.shape != Shape::Counter)?;
        let also = source.descriptor.filter(|_| is_block).and_then(add);
        let actual = code.descriptor.filter(|&actual| actual != expected && Some(actual) != also)?;
        Some(format!(" is at {}, not {}", descriptor(actual), descriptor(expected)))
    })
}

/// How a step from SPIR-V to SPIR-V moved a resource, if it did. It may part two that shared a binding.
pub fn moved_binding(before: &Linked<'_>, after: &Linked<'_>) -> Option<String> {
    let (old, new) = (&before.module.resources, &after.module.resources);
    new.iter().zip(&after.resources).find_map(|(resource, &place)| {
        let is_same = |&(other, &own): &(&Resource, _)| {
            own == place && (other.shape == Shape::Counter) == (resource.shape == Shape::Counter)
        };
        let (from, to) =
            (old.iter().zip(&before.resources).find(is_same)?.0.descriptor?, resource.descriptor?);
        let is_shared = old.iter().filter(|other| other.descriptor == Some(from)).count() > 1;
        let name = name(after.interface, &after.interface.resources[place?.0]);
        (from != to && !is_shared)
            .then(|| format!("the step moves {name} from {} to {}", descriptor(from), descriptor(to)))
    })
}

fn descriptor(Binding { space, number }: Binding) -> String {
    format!("binding {number} of set {space}")
}

/// Its own name is left out where there is no other of its sort.
fn name(interface: &Interface, resource: &Resource) -> String {
    let sort = |resource: &Resource| match resource.shape {
        Shape::Constants => "constant buffer",
        Shape::Sampler { .. } => "sampler",
        shape if shape.is_texture() => "texture",
        _ => "buffer",
    };
    match interface.resources.iter().filter(|other| sort(other) == sort(resource)).count() {
        1 => format!("the {}", sort(resource)),
        _ => format!("the {} `{}`", sort(resource), resource.name),
    }
}

/// `check` gets a resource of the source, the element at which one of the code's starts, and that one. What it says
/// follows the resource's name.
fn each_resource(
    linked: &Linked<'_>,
    check: impl Fn(&Resource, u32, &Resource) -> Option<String>,
) -> Option<String> {
    linked.module.resources.iter().zip(&linked.resources).rev().find_map(|(code, found)| {
        let (source, element) =
            found.map(|(index, element)| (&linked.interface.resources[index], element))?;
        check(source, element, code).map(|rest| name(linked.interface, source) + &rest)
    })
}

fn register(source: &Resource, element: u32, code: &Resource) -> Option<String> {
    let (expected, actual) = source
        .register
        .zip(code.register)
        .filter(|_| source.placing != Placing::Open && code.descriptor.is_none())?;
    let expected = Binding { number: expected.number.saturating_add(element), ..expected };
    let describe = |class: Class, Binding { space, number }| match space {
        0 => format!("{}{number}", class.letter()),
        _ => format!("{}{number} of space {space}", class.letter()),
    };
    ((code.class(), actual) != (source.class(), expected)).then(|| {
        format!(
            " is bound to register {}, not {}",
            describe(code.class(), actual),
            describe(source.class(), expected)
        )
    })
}

/// SPIR-V does not tell kinds of buffer apart, and a translator from TPF shows each as single words.
fn shape(source: &Resource, _: u32, code: &Resource) -> Option<String> {
    let is_direct3d = code.descriptor.is_none() && code.register.is_some();
    let (expected, actual) = (source.element.len(), code.element.len());
    match (source.shape, code.shape) {
        (Shape::Structured, Shape::Structured) => (actual != expected && (is_direct3d || actual > 1))
            .then(|| format!("'s elements have {} bytes, not {}", 4 * actual, 4 * expected)),
        (_, Shape::Counter) => None,
        (Shape::Structured, _) if is_direct3d => Some(" is not declared as structured".into()),
        (expected, actual) => (expected != actual && (is_direct3d || expected.is_texture()))
            .then(|| format!(" is declared as a {actual}, not a {expected}")),
    }
}

fn entry_point(interface: &Interface, module: &Module) -> Option<String> {
    let describe = |stage| match stage {
        Stage::Pixel => "a pixel shader".into(),
        Stage::Vertex => "a vertex shader".into(),
        Stage::Compute { threads: [x, y, z] } => format!("a compute shader with the group size {x}x{y}x{z}"),
    };
    if interface.stage != module.stage {
        return Some(format!("the code is {}, not {}", describe(module.stage), describe(interface.stage)));
    }
    match (module.linkage.tests_early, interface.tests_early) {
        (true, false) => return Some("the code asks for early depth tests, and the source does not".into()),
        (false, true) => return Some("the source asks for early depth tests, and the code does not".into()),
        _ => {}
    }
    let actual = module.linkage.entry.as_deref().filter(|&name| name != interface.entry)?;
    Some(format!("the entry point is named {actual:?}, not {:?}", interface.entry))
}

fn inputs(linked: &Linked<'_>) -> Option<String> {
    linked.module.inputs.iter().zip(&linked.inputs).find_map(|(port, &slot)| {
        let (Slot::User(number), actual) = (slot, &port.varying) else { return None };
        let Some(expected) = linked.interface.inputs.iter().find(|own| own.slot == slot) else {
            return Some(format!("the code has an input {number} that the source lacks"));
        };
        let describe = |interpolation| match interpolation {
            Interpolation::Perspective => "with perspective",
            Interpolation::NoPerspective => "without perspective",
            Interpolation::Flat => "flat",
        };
        let is_interpolated =
            linked.interface.stage == Stage::Pixel && [actual.kind, expected.kind] == [Kind::Float; 2];
        (is_interpolated && actual.interpolation != expected.interpolation).then(|| {
            let (actual, wanted) = (describe(actual.interpolation), describe(expected.interpolation));
            format!("the input `{}` is interpolated {actual}, not {wanted}", expected.semantic)
        })
    })
}

fn outputs(linked: &Linked<'_>, draws: bool) -> Option<String> {
    if let Some(target) = linked.module.linkage.second_sources.first() {
        return Some(format!(
            "an output has Index 1, so it is the second blend source of render target {target}"
        ));
    }
    for actual in linked.module.outputs.iter().map(|port| &port.varying) {
        let Slot::Target(target) = actual.slot else { continue };
        let Some(expected) = linked.interface.outputs.iter().find(|own| own.slot == actual.slot) else {
            return Some(format!("the code has an output to render target {target}, which the source lacks"));
        };
        if actual.kind != expected.kind || actual.width < expected.width {
            let (actual, expected) =
                (type_name(actual.kind, actual.width), type_name(expected.kind, expected.width));
            return Some(format!(
                "the output to render target {target} has the type {actual}, not {expected}"
            ));
        }
    }
    linked.interface.outputs.iter().filter(|_| draws).find_map(|expected| match expected.slot {
        Slot::Target(target) if !linked.outputs.contains(&expected.slot) => {
            Some(format!("the code has no output to render target {target}"))
        }
        _ => None,
    })
}

/// What the code does to the pipeline or to a resource, and the source never does.
fn uncalled_for(linked: &Linked<'_>) -> Option<String> {
    let (module, interface) = (linked.module, linked.interface);
    let has = |test: &dyn Fn(&Stmt) -> bool| module.functions.iter().any(|it| contains(&it.body, &test));
    let output = module.outputs.iter().zip(&linked.outputs).find_map(|(port, slot)| {
        let name = match slot {
            _ if interface.outputs.iter().any(|own| own.slot == *slot) => return None,
            Slot::Depth => "depth",
            Slot::Coverage => "coverage",
            Slot::StencilReference => "stencil reference",
            // SPIR-V may declare these in a block with the position, and never use them.
            Slot::ClipDistance(_) | Slot::CullDistance(_) if !port.varying.semantic.is_empty() => "distance",
            _ => return None,
        };
        has(&|stmt| stmt.dest().is_some_and(|dest| dest.register == port.register))
            .then(|| format!("the code writes a {name}, and the source does not"))
    });
    let resource = || {
        let mut all = module.resources.iter().zip(&linked.resources).zip(used(module)).enumerate();
        all.find_map(|(index, ((code, found), is_used))| {
            let (source, name) = (&interface.resources[found.filter(|_| is_used)?.0], code.name.split('[').next()?);
            let counts = |stmt: &Stmt| {
                matches!(stmt, Stmt::Access(it) if it.resource.resource.0 as usize == index && matches!(it.access, Access::Increment | Access::Decrement))
            };
            if !source.name.starts_with(name) && interface.idle.iter().any(|idle| idle == name) && code.shape == source.shape {
                Some(format!("the code uses `{name}`, and the source does not"))
            } else {
                (!source.has_counter && has(&counts)).then(|| format!("the code moves the counter of `{name}`, and the source does not"))
            }
        })
    };
    output.or_else(resource)
}

fn type_name(kind: Kind, width: u8) -> String {
    if width == 1 { kind.to_string() } else { format!("{kind}{width}") }
}
