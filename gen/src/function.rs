//! Functions. Each is written at its first call, so none is dead, and under that call's limits on effects.

use hlslsmith_hlsl::syntax::{BinaryOp, Function, Modifier, Name, Parameter, Stmt, TypeName};

use crate::generator::{Exit, Frame, Generator};
use crate::resource::ResourceId;
use crate::scope::{Effects, Set, Slot, bit};
use crate::spelling::Spelling;
use crate::types::{FIELDS, Ty, UINT};
use crate::{Feature, tree};

/// A function that has been written.
#[derive(Clone)]
pub(crate) struct Callee {
    pub(crate) name: Name,
    pub(crate) spelling: Spelling,
    pub(crate) signature: Signature,
    pub(crate) effects: Effects,
    /// Loop trips in one call, at worst.
    pub(crate) trips: u32,
    /// Its length with all calls inlined.
    pub(crate) lines: u32,
}

#[derive(Clone)]
pub(crate) struct Signature {
    pub(crate) result: Option<Ty>,
    pub(crate) parameters: Vec<(Role, Ty)>,
    /// A resource that it takes before those.
    pub(crate) resource: Option<ResourceId>,
    /// It may share its name, so arguments must have exactly their parameters' types.
    pub(crate) is_overloaded: bool,
}

impl Signature {
    pub(crate) fn twin(&self) -> Option<usize> {
        self.parameters.iter().position(|&(role, _)| role == Role::Twin)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// The caller's hash, as `inout`.
    Hash,
    /// The lane's number.
    Lane,
    In,
    /// An `in` parameter with a default argument.
    Optional,
    Out,
    InOut,
    /// An `inout` parameter that is given the same variable as the one before it.
    Twin,
    /// The object of a method.
    This,
}

/// The name that overloads share.
const OVERLOADED: &str = "f";

impl Generator<'_> {
    /// Writes a function, and returns its position among the callees.
    pub(crate) fn define_function(&mut self, signature: Signature) -> usize {
        let (function, mut callee) = self.write_function(signature, &[]);
        callee.spelling = self.add_function(function, &callee.signature);
        self.callees.push(callee);
        self.callees.len() - 1
    }

    /// A method also sees `fields`.
    pub(crate) fn write_function(&mut self, signature: Signature, fields: &[Ty]) -> (Function, Callee) {
        let lines = self.choices.between(4, self.budget.function_lines.clamp(4, 10 + self.limits.lines / 8));
        self.budget.function_lines = self.budget.function_lines.saturating_sub(lines);
        let inner = self.scope.for_callee();
        let scope = std::mem::replace(&mut self.scope, inner);
        let frame = Frame {
            exit: signature.result.map_or(Exit::Void, Exit::Value),
            last_line: lines,
            calls: self.frame.calls + 1,
            repeats: self.frame.repeats,
            passed: signature.resource,
            ..Frame::default()
        };
        let frame = std::mem::replace(&mut self.frame, frame);
        let (caller_lines, operators) = (std::mem::replace(&mut self.budget.lines, 3), self.budget.operators);
        let (trips, copied_lines) = (self.budget.trips, self.budget.copied_lines);

        let nest =
            std::mem::replace(&mut self.budget.nest, self.choices.pick(&[0, 0, 1, 1, 2]).min(lines / 5));

        let (parameters, body) = self.function_parts(&signature, fields);
        self.budget.nest = nest;

        let written = std::mem::replace(&mut self.budget.lines, caller_lines);
        self.budget.function_lines = self.budget.function_lines.saturating_sub(written.saturating_sub(lines));
        self.budget.operators = operators;
        self.budget.copied_lines += written;
        self.frame = frame;
        let total = std::mem::replace(&mut self.scope, scope).total;
        let shared = self.scope.shared();
        let name = self.function_name(&signature);
        let result = signature.result.map_or(TypeName::Void, |ty| self.types.name(ty));
        let function = tree::function(result, name.clone(), parameters, body);
        let callee = Callee {
            name,
            spelling: Spelling::Plain,
            signature,
            effects: Effects { reads: total.reads & shared, writes: total.writes & shared },
            trips: (trips - self.budget.trips).div_ceil(self.frame.repeats),
            lines: self.budget.copied_lines - copied_lines,
        };
        (function, callee)
    }

    fn function_name(&mut self, signature: &Signature) -> Name {
        let types =
            |signature: &Signature| signature.parameters.iter().map(|&(_, ty)| ty).collect::<Vec<Ty>>();
        let is_taken =
            |callee: &Callee| callee.name == OVERLOADED && types(&callee.signature) == types(signature);
        if signature.is_overloaded && !self.callees.iter().any(is_taken) {
            OVERLOADED.into()
        } else {
            self.fresh_name('f')
        }
    }

    fn function_parts(&mut self, signature: &Signature, fields: &[Ty]) -> (Vec<Parameter>, Vec<Stmt>) {
        let first = self.scope.variables.len();
        let mut parameters = Vec::from_iter(signature.resource.map(|id| self.resource_parameter(id)));
        parameters.extend(signature.parameters.iter().map(|&(role, ty)| self.parameter(role, ty)));
        FIELDS.iter().zip(fields).for_each(|(&name, &ty)| _ = self.declare(name, ty, true));
        let slots =
            |wanted: Role| (first..).zip(&signature.parameters).filter(move |(_, (role, _))| *role == wanted);
        self.frame.lane =
            slots(Role::Lane).map(|(slot, _)| slot).chain(self.globals.lane).next().expect("one is there");
        self.scope.variables[self.frame.lane].at_most = Some(self.globals.lanes - 1);
        let twin = signature.twin().filter(|_| !self.rules.copies_back_in_order);
        self.frame.twins = twin.map(|twin| [first + twin - 1, first + twin]);

        let mut body = Vec::new();
        self.frame.hash = match slots(Role::Hash).next() {
            Some((slot, _)) => slot,
            None => self.own_hash(signature.result, &mut body),
        };
        for (slot, &(_, ty)) in slots(Role::Out) {
            let value = self.full(2, |generator| generator.converted(ty));
            self.scope.hidden &= !bit(slot);
            self.emit(
                &mut body,
                tree::run(tree::assign(tree::name(self.scope.variables[slot].name.clone()), value)),
            );
        }
        self.frame.first_local = self.scope.variables.len();
        self.frame.last_line = self.frame.last_line.max(self.budget.lines + 1);
        self.statements(&mut body);
        self.hash_variables(first, &mut body);
        if signature.result.is_some() {
            self.last_statement(&mut body);
        } else {
            self.level_twins(&mut body);
        }
        (parameters, body)
    }

    /// Makes the twins equal, on a way out of the function.
    pub(crate) fn level_twins(&mut self, block: &mut Vec<Stmt>) {
        if let Some(twins) = self.frame.twins {
            let [first, second] = twins.map(|slot| tree::name(self.scope.variables[slot].name.clone()));
            self.emit(block, tree::run(tree::assign(second, first)));
        }
    }

    pub(crate) fn twins(&self) -> Set {
        self.frame.twins.map_or(0, |[first, second]| bit(first) | bit(second))
    }

    fn parameter(&mut self, role: Role, ty: Ty) -> Parameter {
        let name = match role {
            Role::Hash => "h".into(),
            Role::Lane => "p".into(),
            _ => self.fresh_name('a'),
        };
        let modifier = match role {
            Role::Hash | Role::InOut | Role::Twin => Some(Modifier::InOut),
            Role::Out => Some(Modifier::Out),
            Role::In if self.uses(Feature::Constants, 20) => Some(Modifier::Const),
            _ => self.choices.chance(10).then_some(Modifier::In),
        };
        let assignable = !matches!(role, Role::Hash | Role::Lane) && modifier != Some(Modifier::Const);
        let slot = self.declare(name.clone(), ty, assignable);
        if role == Role::Out {
            self.scope.hidden |= bit(slot);
        }
        let (base, mut declarator) = self.types.spell(ty, name);
        declarator.initializer = (role == Role::Optional).then(|| self.literal(ty));
        Parameter { modifiers: modifier.into_iter().collect(), ty: base, declarator }
    }

    /// The static hash, or else a local one that goes out with the result.
    fn own_hash(&mut self, result: Option<Ty>, body: &mut Vec<Stmt>) -> Slot {
        if let Some(hash) = self.globals.hash
            && self.scope.can_write(hash)
            && (self.choices.chance(40) || !result.is_some_and(Ty::is_integer))
        {
            return hash;
        }
        let seed = self.full(0, |generator| {
            let lane = tree::binary(BinaryOp::Multiply, generator.read(generator.frame.lane), tree::uint(5));
            tree::binary(BinaryOp::Add, lane, generator.variable(UINT))
        });
        self.emit(body, self.define("h", UINT, seed));
        self.declare("h", UINT, false)
    }
}
