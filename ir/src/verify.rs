//! Checks a module against the rules at the top of this crate.
//!
//! It sees structure only: a module that reads an unset register, or never ends, is valid.

use hlslsmith_machine::{Access, Role, Shape};

use crate::{
    Case, Dest, FunctionId, Label, Loop, Mask, Memory, Module, Operand, Register, ResourceId, Stmt, Use,
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct VerifyError(String);

type Verdict<T = ()> = Result<T, VerifyError>;

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(VerifyError(format!($($message)*)));
        }
    };
}

pub fn verify(module: &Module) -> Result<(), VerifyError> {
    let mut verifier = Verifier {
        module,
        is_input: vec![false; module.registers.len()],
        labels: vec![LabelState::Unseen; module.labels as usize],
        callees: Vec::new(),
    };
    verifier.declarations()?;
    let mut call_graph = Vec::new();
    for function in &module.functions {
        verifier
            .body(&function.body)
            .map_err(|error| VerifyError(format!("in function {}: {error}", function.name)))?;
        call_graph.push(std::mem::take(&mut verifier.callees));
    }
    require!(is_acyclic(&call_graph), "a function calls itself");
    Ok(())
}

/// Where the verifier stands in relation to a label's construct.
#[derive(Clone, Copy, PartialEq)]
enum LabelState {
    Unseen,
    InLoopBody,
    Inside,
    Past,
}

struct Verifier<'a> {
    module: &'a Module,
    is_input: Vec<bool>,
    labels: Vec<LabelState>,
    callees: Vec<FunctionId>,
}

impl Verifier<'_> {
    fn declarations(&mut self) -> Verdict {
        let module = self.module;
        require!(!module.functions.is_empty(), "there is no entry point");
        let arrays = module.arrays.iter().map(|array| array.width);
        for width in module.registers.iter().copied().chain(arrays) {
            require!((1..=4).contains(&width), "a width of {width} is not one to four");
        }
        require!(module.arrays.iter().all(|array| array.rows > 0), "an array has no rows");
        for varying in module.inputs.iter().chain(&module.outputs) {
            self.register(varying.register, Mask::X)?;
        }
        for input in &module.inputs {
            self.is_input[input.register.0 as usize] = true;
        }
        Ok(())
    }

    fn body(&mut self, body: &[Stmt]) -> Verdict {
        for stmt in body {
            self.statement(stmt).map_err(|error| VerifyError(format!("`{stmt}`: {error}")))?;
            self.inside(stmt)?;
        }
        Ok(())
    }

    fn inside(&mut self, stmt: &Stmt) -> Verdict {
        let Some(Label(label)) = stmt.label() else {
            return stmt.bodies().try_for_each(|body| self.body(body));
        };
        for (index, body) in stmt.bodies().enumerate() {
            let in_loop_body = index == 0 && matches!(stmt, Stmt::Loop(_));
            self.labels[label as usize] =
                if in_loop_body { LabelState::InLoopBody } else { LabelState::Inside };
            self.body(body)?;
        }
        self.labels[label as usize] = LabelState::Past;
        Ok(())
    }

    fn statement(&mut self, stmt: &Stmt) -> Verdict {
        self.data(stmt)?;
        if let Some(label) = stmt.label() {
            require!(self.label(label)? == LabelState::Unseen, "the label is defined twice");
        }
        match stmt {
            Stmt::Compute { op, args, widths, .. } => {
                require!(op.takes(*widths), "the operation does not take these widths");
                require!(args[op.arity()..].iter().all(|arg| *arg == Operand::Unset), "too many operands");
            }
            Stmt::Load { dest, memory, swizzle, .. } => self.memory(*memory, swizzle.reads(dest.mask))?,
            Stmt::Store { memory, mask, .. } => {
                require!(!matches!(memory, Memory::Constants(_)), "constants are never stored to");
                self.memory(*memory, *mask)?;
            }
            Stmt::Access(it) => self.access(it)?,
            Stmt::Switch { cases, .. } => verify_cases(cases)?,
            Stmt::Break(label) => require!(
                matches!(self.label(*label)?, LabelState::InLoopBody | LabelState::Inside),
                "it is outside the construct that it leaves"
            ),
            Stmt::Continue(label) => {
                require!(self.label(*label)? == LabelState::InLoopBody, "it is outside that loop's body");
            }
            Stmt::Call(callee) => {
                require!((callee.0 as usize) < self.module.functions.len(), "there is no such function");
                self.callees.push(*callee);
            }
            _ => {}
        }
        Ok(())
    }

    /// The registers that `stmt` reads and writes.
    fn data(&self, stmt: &Stmt) -> Verdict {
        if let Some(Dest { register, mask }) = stmt.dest() {
            self.register(register, mask)?;
            require!(!self.is_input[register.0 as usize], "inputs are never written");
        }
        stmt.reads().try_for_each(|(register, components)| self.register(register, components))
    }

    fn register(&self, register: Register, components: Mask) -> Verdict {
        let width = self.module.registers.get(register.0 as usize).copied();
        require!(fits(components, width), "{register} is missing, or lacks the components used");
        Ok(())
    }

    fn memory(&self, memory: Memory, components: Mask) -> Verdict {
        let width = match memory {
            Memory::Array(array) => self.module.arrays.get(array.0 as usize).map(|array| array.width),
            Memory::Constants(id) => (self.shape(id)? == Shape::Constants).then_some(4),
        };
        require!(fits(components, width), "{memory} is missing, or lacks the components used");
        Ok(())
    }

    fn shape(&self, id: ResourceId) -> Verdict<Shape> {
        let resource = self.module.resources.get(id.0 as usize).filter(|it| !it.element.is_empty());
        resource.map(|resource| resource.shape).ok_or_else(|| VerifyError("there is no such resource".into()))
    }

    fn access(&self, it: &Use) -> Verdict {
        let shape = self.shape(it.resource.resource)?;
        require!(
            it.access.fits(self.module.resource(it.resource.resource)),
            "this {shape} has no such access"
        );
        let sampler = it.sampler.map(|sampler| self.shape(sampler.resource)).transpose()?;
        require!(
            matches!(sampler, Some(Shape::Sampler { .. })) == it.access.samples(),
            "the sampler does not fit"
        );
        require!(
            it.arguments.iter().all(|it| (1..=4).contains(&it.width)),
            "an argument's width is not one to four"
        );
        let most = match it.access {
            Access::Store | Access::StoreShorts | Access::Write => 0,
            Access::Increment | Access::Decrement => 1,
            Access::Atomic(_) => {
                let words = it.argument(Role::Value).map_or(0, |value| value.width);
                require!(matches!(words, 1 | 2), "an atomic operation takes one word or two");
                words
            }
            _ => 4,
        };
        require!(
            it.dest.is_none_or(|dest| it.swizzle.reads(dest.mask).0 >> most == 0),
            "it has no such result"
        );
        Ok(())
    }

    fn label(&self, label: Label) -> Verdict<LabelState> {
        require!(label.0 < self.module.labels, "there is no such label");
        Ok(self.labels[label.0 as usize])
    }
}

fn fits(components: Mask, width: Option<u8>) -> bool {
    !components.is_empty() && width.is_some_and(|width| components.0 >> width == 0)
}

fn verify_cases(cases: &[Case]) -> Verdict {
    require!(cases.iter().filter(|case| case.is_default).count() <= 1, "it has two defaults");
    let mut values: Vec<u32> = cases.iter().flat_map(|case| case.values.iter().copied()).collect();
    values.sort_unstable();
    require!(values.windows(2).all(|pair| pair[0] != pair[1]), "two cases have one value");
    Ok(())
}

/// Removes functions that nothing calls until none is left. Only a cycle can stop that.
fn is_acyclic(call_graph: &[Vec<FunctionId>]) -> bool {
    let mut callers = vec![0usize; call_graph.len()];
    call_graph.iter().flatten().for_each(|callee| callers[callee.0 as usize] += 1);
    let mut uncalled: Vec<usize> = (0..callers.len()).filter(|&function| callers[function] == 0).collect();
    while let Some(function) = uncalled.pop() {
        for callee in call_graph[function].iter().map(|callee| callee.0 as usize) {
            callers[callee] -= 1;
            if callers[callee] == 0 {
                uncalled.push(callee);
            }
        }
    }
    callers.iter().all(|&count| count == 0)
}

impl Module {
    /// Whether back ends take this module: see the top of this crate.
    pub fn is_simple(&self) -> bool {
        matches!(&self.functions[..], [entry] if is_simple(&entry.body, Innermost::default()))
    }
}

#[derive(Clone, Copy, Default)]
struct Innermost {
    breakable: Option<Label>,
    repeated: Option<Label>,
    in_continuing: bool,
}

fn is_simple(body: &[Stmt], around: Innermost) -> bool {
    body.iter().all(|stmt| match stmt {
        Stmt::Block { .. } | Stmt::Call(_) => false,
        Stmt::Break(label) => around.breakable == Some(*label),
        Stmt::Continue(label) => around.repeated == Some(*label),
        Stmt::Return => !around.in_continuing,
        Stmt::Loop(Loop { label, body, continuing, .. }) => {
            let inside = Innermost { breakable: Some(*label), repeated: Some(*label), ..around };
            is_simple(body, inside) && is_simple(continuing, Innermost { in_continuing: true, ..inside })
        }
        _ => {
            let inside = Innermost { breakable: stmt.label().or(around.breakable), ..around };
            stmt.bodies().all(|body| is_simple(body, inside))
        }
    })
}
