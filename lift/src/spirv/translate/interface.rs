//! The entry point, and the variables that it shares with its surroundings.

use hlslsmith_ir as ir;
use hlslsmith_machine::Stage;
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};

use super::{Translator, Value};
use crate::spirv::binary::{Id, Instruction, enumerant, string};
use crate::spirv::module::Module;
use crate::spirv::types::Type;
use crate::spirv::{Result, names};

/// A module with no code yet, and the function to run.
pub(super) fn entry_point(module: &Module) -> Result<(ir::Module, Id)> {
    let main = module.entry_points.iter().find(|entry| string(&entry.operands[2..]) == "main");
    let Some(entry) = main.or(module.entry_points.first()) else {
        unsupported!("a module with no entry point")
    };
    let function = entry.operands[1];
    let stage = match enumerant(entry.operands[0], ExecutionModel::from_u32, "execution model")? {
        ExecutionModel::Fragment => Stage::Pixel,
        ExecutionModel::Vertex => Stage::Vertex,
        ExecutionModel::GLCompute => Stage::Compute { threads: threads(module, function)? },
        model => unsupported!("{model:?} shaders"),
    };
    for mode in module.execution_modes.iter().filter(|mode| mode.operands[0] == function) {
        if let Some(name @ (ExecutionMode::DenormPreserve | ExecutionMode::RoundingModeRTZ)) =
            ExecutionMode::from_u32(mode.operands[1])
            && mode.operands[2..] == [32]
        {
            unsupported!("the execution mode {name:?}");
        }
    }
    let early = [function, ExecutionMode::EarlyFragmentTests as u32];
    let tests_early = module.execution_modes.iter().any(|mode| mode.operands == early);
    let maximal = [function, ExecutionMode::MaximallyReconvergesKHR as u32];
    let linkage = ir::Linkage {
        reconverges: module.execution_modes.iter().any(|mode| mode.operands == maximal),
        joins_by_location: true,
        entry: Some(string(&entry.operands[2..])),
        tests_early,
        leading_results: leading_results(module),
        is_translated: module.generator == names::VKD3D,
        ..Default::default()
    };
    Ok((ir::Module { linkage, starts_as_poison: true, ..ir::Module::new(stage) }, function))
}

/// glslang gives the first locations to the result, which it names so.
fn leading_results(module: &Module) -> u32 {
    let outputs = module
        .globals
        .iter()
        .filter(|it| it.op == Op::Variable && it.operands[0] == StorageClass::Output as u32);
    let located =
        outputs.filter_map(|it| Some((it.result, module.decoration(it.result, None, Decoration::Location)?)));
    let (results, others): (Vec<_>, Vec<_>) =
        located.partition(|&(id, _)| module.name(id).contains("@entryPointOutput"));
    others.iter().map(|&(_, location)| location).min().filter(|_| !results.is_empty()).unwrap_or(0)
}

/// The size of a group. A constant decorated as that overrides the execution mode.
fn threads(module: &Module, function: Id) -> Result<[u32; 3]> {
    let constants = |ids: &[Id]| ids.iter().map(|&id| module.constant(id)).collect::<Option<Vec<u32>>>();
    let builtin = module.globals.iter().find(|global| {
        let builtin = module.decoration(global.result, None, Decoration::BuiltIn);
        global.op != Op::Variable && builtin == Some(BuiltIn::WorkgroupSize as u32)
    });
    let mut modes = module.execution_modes.iter().filter(|mode| mode.operands[0] == function);
    let sizes = match builtin {
        Some(constant) => constants(constant.operands),
        None => modes.find_map(|mode| match ExecutionMode::from_u32(mode.operands[1])? {
            ExecutionMode::LocalSize => Some(mode.operands[2..].to_vec()),
            ExecutionMode::LocalSizeId => constants(&mode.operands[2..]),
            _ => None,
        }),
    };
    match sizes.as_deref() {
        Some(&[x @ 1..=1024, y @ 1..=1024, z @ 1..=1024]) => Ok([x, y, z]),
        _ => unsupported!("a compute shader without a plain group size"),
    }
}

impl Translator<'_> {
    /// Sets up a variable, unless it can wait for [`Self::bind`].
    pub(super) fn variable(&mut self, variable: Instruction) -> Result {
        let (class, pointee) = self.variable_type(variable)?;
        let value = match class {
            StorageClass::Function | StorageClass::Private | StorageClass::Output => {
                let first_leaf = self.leaves.len();
                let pointer = self.allocate(pointee, variable.operands.get(1).copied())?;
                if class == StorageClass::Output {
                    self.output(variable.result, &pointer, first_leaf)?;
                }
                Value::Pointer(pointer)
            }
            StorageClass::Input if self.needs_copy(pointee) => self.bind(variable)?,
            StorageClass::Input | StorageClass::Workgroup => return Ok(()),
            // One that is beyond us matters only if it is used.
            _ => match self.bind(variable) {
                Ok(value) => value,
                Err(_) => return Ok(()),
            },
        };
        self.define(variable.result, value)
    }

    /// Connects an input, workgroup memory or a resource.
    pub(super) fn bind(&mut self, variable: Instruction) -> Result<Value> {
        match self.variable_type(variable)? {
            (StorageClass::Input, pointee) => self.input(variable.result, pointee).map(Value::Pointer),
            (StorageClass::Workgroup, pointee) => self.shared_variable(variable, pointee).map(Value::Pointer),
            (class, pointee) => self.descriptor(variable.result, class, pointee),
        }
    }

    fn variable_type(&self, variable: Instruction) -> Result<(StorageClass, Id)> {
        match self.module.types.get(variable.ty)? {
            Type::Pointer { class, pointee } if variable.op == Op::Variable => Ok((class, pointee)),
            _ => unsupported!("{variable} as a variable"),
        }
    }
}
