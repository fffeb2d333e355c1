//! Calls. Unless the dialect says that `inout` arguments are copied, no variable goes out through two arguments,
//! or while the function can reach it.

use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::syntax::{BinaryOp, Expr, Item, Name, Parameter, Stmt, StmtKind};

use crate::Feature;
use crate::function::{Callee, Role, Signature};
use crate::generator::{Exit, Generator};
use crate::place::Access;
use crate::scope::{Effects, Slot, UNNAMED_STATE, bit, members};
use crate::tree;
use crate::types::{Ty, UINT};

const DEEPEST_CALL: u32 = 3;

/// For each parameter, the variable that its argument must be a place in and that place's type, if it must be one.
type Homes = Vec<Option<(Slot, Ty)>>;

impl Generator<'_> {
    pub(crate) fn can_define(&self) -> bool {
        self.budget.function_lines >= 4 && self.frame.calls < DEEPEST_CALL && self.choices.has_records()
    }

    pub(crate) fn can_call(&self, ty: Ty) -> bool {
        self.is_run_time() && (self.can_define() || self.callable(Some(ty)).next().is_some())
    }

    pub(crate) fn can_call_void(&self) -> bool {
        self.can_define() || self.callable(None).next().is_some()
    }

    pub(crate) fn call(&mut self, ty: Ty) -> Expr {
        self.any_call(Some(ty), ty.is_integer())
    }

    /// A call whose result is dropped.
    pub(crate) fn call_for_effect(&mut self) -> Expr {
        self.any_call(Some(UINT), false)
    }

    pub(crate) fn call_statement(&mut self, block: &mut Vec<Stmt>) {
        let call = self.full(3, |generator| generator.any_call(None, false));
        self.emit(block, tree::run(call));
    }

    pub(crate) fn can_repeat_call(&self, ty: Ty) -> bool {
        ty == UINT && self.can_call(ty)
    }

    /// Each call must keep its result while the next one runs.
    pub(crate) fn repeated_calls(&mut self, ty: Ty) -> Expr {
        let first = self.pure(|generator| generator.call(ty));
        let is_same = |generator: &Self, index: usize| {
            first.call().is_some_and(|(name, _)| *name == generator.callees[index].name)
        };
        let [second, third] = [0, 1].map(|turn| {
            self.pure(|generator| {
                let again = generator.callable(Some(ty)).find(|&index| is_same(generator, index));
                again.map_or_else(|| tree::uint(turn as u32), |index| generator.later_call(index, turn))
            })
        });
        tree::call(self.mixer(), [first, second, third])
    }

    fn mixer(&mut self) -> Name {
        if let Some(name) = &self.globals.mixer {
            return name.clone();
        }
        let (name, words) = (self.fresh_name('f'), ["a", "b", "c"]);
        let parameter = |name| Parameter {
            modifiers: Vec::new(),
            ty: self.types.name(UINT),
            declarator: tree::declarator(name),
        };
        let mix = |all, next| {
            tree::binary(BinaryOp::Add, tree::binary(BinaryOp::Multiply, all, tree::uint(31)), next)
        };
        let result = words.map(tree::name).into_iter().reduce(mix);
        let function = tree::function(
            self.types.name(UINT),
            name.clone(),
            words.map(parameter).into(),
            vec![StmtKind::Return(result).into()],
        );
        self.items.push(Item::Function(function));
        self.globals.mixer.insert(name).clone()
    }

    pub(crate) fn can_return_call(&self) -> bool {
        self.rules.allows_void_return
            && self.frame.exit == Exit::Void
            && self.frame.twins.is_none()
            && self.can_define()
    }

    pub(crate) fn void_return(&mut self, block: &mut Vec<Stmt>) {
        self.budget.unflattenable += 1;
        let condition = self.full(1, Self::condition);
        let call = self.full(2, |generator| generator.first_call(None, false));
        self.emit(block, tree::when(condition, StmtKind::Return(Some(call)).into()));
    }

    /// The known functions that can be called here. Any result will do if none is wanted.
    pub(crate) fn callable(&self, result: Option<Ty>) -> impl Iterator<Item = usize> + use<'_> {
        (0..self.callees.len()).filter(move |&index| {
            let callee = &self.callees[index];
            (result.is_none() || callee.signature.result == result)
                && callee.trips * self.frame.repeats <= self.budget.trips / 2
                && self.can_copy_lines(callee.lines)
                && self.scope.allows(callee.effects)
                && self.homes(callee, 0).is_some()
        })
    }

    fn aliases(&self) -> bool {
        self.rules.copies_arguments && self.has(Feature::AliasedArguments)
    }

    /// Finds a variable of its own for each argument that needs one. `turn` varies the choice.
    fn homes(&self, callee: &Callee, turn: usize) -> Option<Homes> {
        // What is stored by reference before a `discard` stays, and what is copied back after it does not.
        let at_risk = if callee.effects.writes & bit(UNNAMED_STATE) != 0 { self.scope.stored } else { 0 };
        let mut taken =
            if self.aliases() { 0 } else { self.scope.with_aliases(callee.effects.touched()) | at_risk };
        let mut last = None;
        let home = |&(role, ty): &(Role, Ty)| {
            let candidates = match role {
                Role::Twin => return Some(last),
                Role::Hash => u128::from(self.scope.can_write(self.frame.hash)) << self.frame.hash,
                Role::Out | Role::InOut | Role::This => self.scope.writable(),
                _ if self.types.array(ty).is_some() => self.scope.readable(),
                _ => return Some(None),
            };
            let holders = self.holding(candidates & !taken, ty);
            let slot = holders.clone().nth(turn.checked_rem(holders.count())?)?;
            taken |= self.scope.with_aliases(bit(slot));
            last = Some((slot, ty));
            Some(last)
        };
        callee.signature.parameters.iter().map(home).collect()
    }

    /// A new function mostly takes the caller's hash, unless `result_shows` its path.
    fn any_call(&mut self, result: Option<Ty>, result_shows: bool) -> Expr {
        self.budget.unflattenable += 1;
        let known: Vec<usize> = self.callable(result).collect();
        let (known, turn) = (self.choices.among(known.into_iter()), self.choices.byte() as usize);
        let Some(index) = known.filter(|_| !self.can_define() || self.choices.chance(55)) else {
            return self.first_call(result, result_shows);
        };
        self.later_call(index, turn)
    }

    pub(crate) fn later_call(&mut self, index: usize, turn: usize) -> Expr {
        let callee = &self.callees[index];
        let homes = self.homes(callee, turn).or_else(|| self.homes(callee, 0)).expect("it is callable");
        self.budget.trips -= callee.trips * self.frame.repeats;
        self.budget.copied_lines += callee.lines;
        for (&(role, _), &home) in self.callees[index].signature.parameters.clone().iter().zip(&homes) {
            self.reserve(role, home);
        }
        self.arguments(index, &homes)
    }

    /// Keeps the function and the other arguments away from an argument's variable.
    fn reserve(&mut self, role: Role, home: Option<(Slot, Ty)>) {
        let Some((slot, _)) = home else { return };
        let writes = if role == Role::In { 0 } else { bit(slot) };
        self.scope.note(Effects { reads: bit(slot), writes });
    }

    fn first_call(&mut self, result: Option<Ty>, result_shows: bool) -> Expr {
        // Compilers rank conversions between widths differently.
        let is_overloaded = self.uses(Feature::Overloads, 70) && self.sized.is_empty();
        let (mut plan, beside) = (Vec::new(), self.scope.pending);
        let hash_odds = if result_shows { 25 } else { 85 };
        if self.scope.can_write(self.frame.hash)
            && (self.uses(Feature::OutParameters, hash_odds)
                || (result.is_none() && self.globals.hash.is_none()))
        {
            plan.push((Role::Hash, UINT, Some((self.frame.hash, UINT))));
            self.reserve(Role::Hash, Some((self.frame.hash, UINT)));
        }
        if self.globals.lane.is_none() {
            plan.push((Role::Lane, UINT, None));
        }
        for _ in 0..self.choices.below(4) {
            let (role, ty, home) = self.plan_parameter(!is_overloaded);
            self.reserve(role, home);
            plan.push((role, ty, home));
            let has_twin = plan.iter().any(|&(role, ..)| role == Role::Twin);
            if role == Role::InOut && !has_twin && self.aliases() && self.choices.chance(50) {
                plan.push((Role::Twin, ty, home));
            }
        }
        if !is_overloaded && self.uses(Feature::DefaultArguments, 70) {
            plan.push((Role::Optional, self.numeric_type(), None));
        }
        let (parameters, homes): (Vec<(Role, Ty)>, Homes) =
            plan.into_iter().map(|(role, ty, home)| ((role, ty), home)).unzip();
        let resource = if is_overloaded { None } else { self.plan_resource_parameter() };
        let signature = Signature { result, parameters, resource, is_overloaded };
        let reserved = self.scope.pending;
        if self.aliases() {
            self.scope.pending = beside;
        }
        let index = self.in_record(|generator| generator.define_function(signature));
        self.scope.pending = reserved;
        self.arguments(index, &homes)
    }

    fn plan_parameter(&mut self, may_convert: bool) -> (Role, Ty, Option<(Slot, Ty)>) {
        if self.uses(Feature::OutParameters, 55)
            && let Some(slot) = self.choices.among(members(self.scope.writable()))
        {
            let place = self.part_of(self.scope.variables[slot].ty);
            let is_out = self.choices.chance(35) && self.types.array(place).is_none();
            let converts =
                may_convert && matches!(place, Ty::Numeric(..)) && self.uses(Feature::OutConversions, 80);
            let ty = if converts { self.stand_in(place, is_out) } else { place };
            return (if is_out { Role::Out } else { Role::InOut }, ty, Some((slot, place)));
        }
        let ty = self.any_type();
        if self.types.array(ty).is_none() {
            return (Role::In, ty, None);
        }
        self.holder(self.scope.readable(), ty)
            .map_or((Role::In, UINT, None), |slot| (Role::In, ty, Some((slot, ty))))
    }

    /// A type for the parameter that a place is passed to, such that the conversions are defined and exact.
    fn stand_in(&mut self, place: Ty, is_out: bool) -> Ty {
        let takes_bools = self.dialect.repertoire().converts_out_bools;
        match (place.scalar(), self.choices.below(4)) {
            (Scalar::Int, 2) if is_out && self.has(Feature::Floats) => place.with_scalar(Scalar::Float),
            (Scalar::Bool, _) if takes_bools => place.with_scalar(self.any_scalar()),
            (Scalar::Float, _) | (_, 3) if takes_bools => place.with_scalar(Scalar::Bool),
            (Scalar::Int | Scalar::Uint, _) => place.other_sign(),
            _ => place,
        }
    }

    fn arguments(&mut self, index: usize, homes: &Homes) -> Expr {
        let Callee { name, spelling, signature, effects, .. } = self.callees[index].clone();
        self.scope.note(effects);
        let (mut arguments, before) = (Vec::<Expr>::with_capacity(homes.len()), self.scope.pending);
        // Twins that end equal must also be the same place, which is then named twice.
        let twin = signature.twin().filter(|_| !self.rules.copies_back_in_order);
        for (position, (&(role, ty), &home)) in signature.parameters.iter().zip(homes).enumerate() {
            let build = |generator: &mut Self| generator.argument(role, ty, home, signature.is_overloaded);
            arguments.push(match twin {
                Some(twin) if position == twin => arguments[position - 1].clone(),
                Some(twin) if position + 1 == twin => self.pure(build),
                _ if role == Role::Optional && self.choices.chance(60) => break,
                _ => self.in_turn(self.rules.orders_arguments, before, build),
            });
        }
        arguments.splice(..0, signature.resource.map(|id| self.resource_argument(id)));
        spelling.call(name, arguments)
    }

    fn argument(&mut self, role: Role, ty: Ty, home: Option<(Slot, Ty)>, is_overloaded: bool) -> Expr {
        match (role, home) {
            (Role::Hash, _) => self.hash_word(),
            (Role::Lane, _) => self.read(self.frame.lane),
            (Role::In, Some((slot, place))) => self.place(slot, place, Access::Read),
            (_, Some((slot, place))) => self.place(slot, place, Access::Write),
            _ if is_overloaded => tree::typed(self.expression(ty)),
            _ => self.converted_under(ty, Feature::TruncatedArguments),
        }
    }
}
