//! Whether compiled code fits the pipeline that its source fits. Right values in the wrong place are wrong.

use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::typed::{self, Program, Registers, Stage, Storage};
use hlslsmith_ir::{Kind, Module, Slot};

use crate::interp::{source_slot, source_stage};

/// The first difference between the interfaces of a pixel or compute shader and its code, in words.
///
/// Code may lack the outputs of a shader that never `draws` a pixel. SPIR-V's bindings are left to
/// [`wrong_binding`], because the compiler's flags decide how they follow from registers.
pub fn interface_mismatch(program: &Program, module: &Module, draws: bool) -> Option<String> {
    entry_point(program, module)
        .or_else(|| inputs(program, module))
        .or_else(|| outputs(program, module, draws))
        .or_else(|| registers(program, module))
        .or_else(|| elements(program, module))
}

/// For SPIR-V from a compiler that is told to keep `b` registers, and to add `shift` to `u` registers.
pub fn wrong_binding(program: &Program, module: &Module, shift: u32) -> Option<String> {
    let resources = [
        ("constant buffer", Some(0), module.linkage.constants_descriptor),
        (
            "buffer",
            buffer_register(program).and_then(|register| register.checked_add(shift)),
            module.linkage.buffer_descriptor,
        ),
    ];
    resources.into_iter().filter(|_| program.registers == Registers::Stated).find_map(
        |(name, expected, actual)| {
            let (expected, (binding, set)) = (expected?, actual?);
            ((binding, set) != (expected, 0)).then(|| {
                format!("the {name} is at binding {binding} of set {set}, not binding {expected} of set 0")
            })
        },
    )
}

/// How a step from SPIR-V to SPIR-V moved a resource, if it did. It may part two that shared a binding.
pub fn moved_binding(before: &Module, after: &Module) -> Option<String> {
    let (before, after) = (&before.linkage, &after.linkage);
    let resources = [
        ("constant buffer", before.constants_descriptor, after.constants_descriptor),
        ("buffer", before.buffer_descriptor, after.buffer_descriptor),
    ];
    let describe = |(binding, set)| format!("binding {binding} of set {set}");
    resources.into_iter().filter(|_| before.constants_descriptor != before.buffer_descriptor).find_map(
        |(name, from, to)| {
            (from? != to?).then_some(format!(
                "the step moves the {name} from {} to {}",
                describe(from?),
                describe(to?)
            ))
        },
    )
}

fn entry_point(program: &Program, module: &Module) -> Option<String> {
    let describe = |stage| match stage {
        Stage::Pixel => "a pixel shader".into(),
        Stage::Vertex => "a vertex shader".into(),
        Stage::Compute { threads: [x, y, z] } => format!("a compute shader with the group size {x}x{y}x{z}"),
    };
    let (expected, actual) = (program.entry.stage, source_stage(module.stage));
    if expected != actual {
        return Some(format!("the code is {}, not {}", describe(actual), describe(expected)));
    }
    if module.linkage.tests_early {
        return Some("the code asks for early depth tests, and the source does not".into());
    }
    let expected = program.functions[program.entry.function.0].name.as_str();
    let actual = module.linkage.entry.as_deref().filter(|&name| name != expected)?;
    Some(format!("the entry point is named {actual:?}, not {expected:?}"))
}

fn inputs(program: &Program, module: &Module) -> Option<String> {
    module.inputs.iter().find_map(|input| match input.slot {
        Slot::User(number) if program.entry.inputs.iter().all(|own| own.slot != source_slot(input.slot)) => {
            Some(format!("the code has an input {number} that the source lacks"))
        }
        _ => None,
    })
}

fn outputs(program: &Program, module: &Module, draws: bool) -> Option<String> {
    if let Some(target) = module.linkage.second_sources.first() {
        return Some(format!(
            "an output has Index 1, so it is the second blend source of render target {target}"
        ));
    }
    for actual in &module.outputs {
        let Slot::Target(target) = actual.slot else { continue };
        let Some(expected) = program.entry.outputs.iter().find(|own| own.slot == source_slot(actual.slot))
        else {
            return Some(format!("the code has an output to render target {target}, which the source lacks"));
        };
        let (width, kinds): (usize, &[Kind]) = (module.width(actual.register).into(), kinds(expected.scalar));
        if !kinds.contains(&actual.kind) || width < expected.width {
            let (actual, expected) = (type_name(actual.kind, width), type_name(kinds[0], expected.width));
            return Some(format!(
                "the output to render target {target} has the type {actual}, not {expected}"
            ));
        }
    }
    program.entry.outputs.iter().filter(|_| draws).find_map(|expected| match expected.slot {
        typed::Slot::Target(target) if module.outputs.iter().all(|own| own.slot != Slot::Target(target)) => {
            Some(format!("the code has no output to render target {target}"))
        }
        _ => None,
    })
}

/// What an output of this type may be declared as.
fn kinds(scalar: Scalar) -> &'static [Kind] {
    match scalar {
        Scalar::Bool => &[Kind::Uint, Kind::Int],
        Scalar::Uint => &[Kind::Uint],
        Scalar::Int => &[Kind::Int],
        Scalar::Half | Scalar::Float => &[Kind::Float],
    }
}

fn type_name(kind: Kind, width: usize) -> String {
    let scalar = match kind {
        Kind::Uint => "uint",
        Kind::Int => "int",
        Kind::Float => "float",
    };
    if width == 1 { scalar.into() } else { format!("{scalar}{width}") }
}

/// A translator from TPF shows every buffer as single words, so SPIR-V may too.
fn elements(program: &Program, module: &Module) -> Option<String> {
    let (expected, actual) = (program.buffer()?.1 as u8, module.buffer?.width);
    match (module.linkage.buffer, module.linkage.stride) {
        (Some(_), None) => Some("the buffer is not declared as structured".into()),
        (None, _) if actual == 1 => None,
        _ => (actual != expected)
            .then(|| format!("the buffer's elements have {} bytes, not {}", 4 * actual, 4 * expected)),
    }
}

fn buffer_register(program: &Program) -> Option<u32> {
    program.variables.iter().find_map(|variable| match variable.storage {
        Storage::Buffer(register) => Some(register),
        _ => None,
    })
}

fn registers(program: &Program, module: &Module) -> Option<String> {
    let resources = [
        ("buffer", 'u', buffer_register(program), module.linkage.buffer),
        ("constant buffer", 'b', Some(0), module.linkage.constants),
    ];
    resources.into_iter().filter(|_| program.registers != Registers::Open).find_map(
        |(name, class, expected, actual)| {
            let (expected, (register, space)) = (expected?, actual?);
            let place = if space == 0 { String::new() } else { format!(" of space {space}") };
            ((register, space) != (expected, 0)).then(|| {
                format!("the {name} is bound to register {class}{register}{place}, not {class}{expected}")
            })
        },
    )
}
