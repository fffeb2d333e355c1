//! From a checked program to IR, with no optimisation.
//!
//! Nothing recurses in HLSL, so each variable, parameter and function result has one home, and a call is copies
//! around a jump. Only the functions that the entry point can reach are lowered.

mod builder;
mod expr;
mod interface;
mod operators;
mod place;
mod resource;
mod scan;
mod stmt;
mod team;
mod zero;

use std::rc::Rc;

use hlslsmith_hlsl::typed::{self, Direction, Expr, Program, StmtKind, VariableId};
use hlslsmith_hlsl::{Span, Type};
use hlslsmith_ir::{Function, FunctionId, Label, Module, ResourceId, Stmt};
use rustc_hash::FxHashMap;

use self::builder::Builder;
use self::place::Place;
use self::stmt::Targets;
use crate::{Error, limits};

type Result<T = ()> = std::result::Result<T, Error>;

pub(crate) struct Lowered {
    pub(crate) module: Module,
    /// Where each loop of the source stands.
    pub(crate) loop_spans: FxHashMap<Label, Span>,
}

pub(crate) fn lower(program: &Program, zero_init: bool) -> Result<Lowered> {
    let mut lowering = Lowering {
        views_by_type: FxHashMap::default(),
        program,
        zero_init,
        builder: Builder::new(interface::empty_module(program)),
        indexed: scan::indexed_variables(program, zero_init),
        homes: vec![None; program.variables.len()],
        callees: vec![None; program.functions.len()],
        reached: Vec::new(),
        current: program.entry.function,
        loop_spans: FxHashMap::default(),
        spent: 0,
    };
    lowering.declare_varyings();
    lowering.callee(program.entry.function);
    while let Some(&next) = lowering.reached.get(lowering.builder.module.functions.len()) {
        let function = lowering.function(next)?;
        lowering.builder.module.functions.push(function);
    }
    Ok(Lowered { module: lowering.builder.module, loop_spans: lowering.loop_spans })
}

#[derive(Clone)]
struct Callee {
    id: FunctionId,
    result: Place,
}

struct Lowering<'a> {
    program: &'a Program,
    zero_init: bool,
    views_by_type: FxHashMap<Type, Rc<[ResourceId]>>,
    builder: Builder,
    indexed: Vec<bool>,
    homes: Vec<Option<Place>>,
    callees: Vec<Option<Callee>>,
    /// The source of each function of the module, including those still to be lowered.
    reached: Vec<typed::FunctionId>,
    current: typed::FunctionId,
    loop_spans: FxHashMap<Label, Span>,
    spent: usize,
}

impl Lowering<'_> {
    fn function(&mut self, id: typed::FunctionId) -> Result<Function> {
        let function = &self.program.functions[id.0];
        self.current = id;
        if id == self.program.entry.function {
            self.copy_scattered_uniforms(function.span)?;
            self.body(&self.program.statics, Targets::default())?;
            self.read_inputs();
        }
        for parameter in function.parameters.iter().filter(|parameter| parameter.direction == Direction::Out)
        {
            self.declare(parameter.variable, None, function.span)?;
        }
        let may_run_off_end =
            !matches!(function.body.last().map(|last| &last.kind), Some(StmtKind::Return(_)));
        if may_run_off_end {
            let result = self.callee(id).result;
            if self.zero_init {
                self.builder.zero(&result, &function.result)
            } else {
                self.builder.unset(&result)
            }
        }
        self.body(&function.body, Targets::default())?;
        if may_run_off_end {
            self.prepare_return(None, function.span)?;
        } else {
            self.builder.code.pop_if(|last| *last == Stmt::Return);
        }
        Ok(Function { name: function.name.to_string(), body: std::mem::take(&mut self.builder.code) })
    }

    /// Puts the result and the outputs where the caller expects them.
    fn prepare_return(&mut self, value: Option<&Expr>, span: Span) -> Result {
        if let Some(value) = value {
            let (value, result) = (self.value(value)?, self.callee(self.current).result);
            self.builder.write(&result, &value);
        }
        if self.current == self.program.entry.function {
            self.spend(4 * self.program.entry.outputs.len(), span)?;
            self.write_outputs();
        }
        Ok(())
    }

    fn callee(&mut self, function: typed::FunctionId) -> Callee {
        let callee = self.callees[function.0].get_or_insert_with(|| {
            let id = FunctionId(self.reached.len() as u32);
            self.reached.push(function);
            Callee { id, result: self.builder.allocate(&self.program.functions[function.0].result, false) }
        });
        callee.clone()
    }

    fn home(&mut self, variable: VariableId) -> Place {
        if let Some(home) = &self.homes[variable.0] {
            return home.clone();
        }
        let declared = &self.program.variables[variable.0];
        let home = match declared.storage {
            typed::Storage::Shared => self.builder.share(declared),
            _ => interface::place_in_constants(declared)
                .unwrap_or_else(|| self.builder.allocate(&declared.ty, self.indexed[variable.0])),
        };
        self.homes[variable.0].insert(home).clone()
    }

    /// The code that `emit` writes, as a list of its own.
    fn nested(&mut self, emit: impl FnOnce(&mut Self) -> Result) -> Result<Vec<Stmt>> {
        let outer = std::mem::take(&mut self.builder.code);
        emit(self)?;
        Ok(std::mem::replace(&mut self.builder.code, outer))
    }

    fn spend(&mut self, components: usize, span: Span) -> Result {
        self.spent += components;
        if self.spent > limits::COMPONENTS {
            return Err(Error::limit(limits::COMPONENTS, "components computed or copied", span));
        }
        Ok(())
    }
}
