//! One walk over a checked shader that reports each trait, with the statement that has it.

use hlslsmith_hlsl::syntax::{BinaryOp, UnaryOp};
use hlslsmith_hlsl::typed::{
    Direction, Expr, ExprKind, FunctionId, Intrinsic, Loop, Program, Stmt, StmtKind, Storage, SwitchArm,
    VariableId,
};
use hlslsmith_hlsl::{Scalar, Type};
use hlslsmith_machine::{BranchHint, Exchange, LoopHint};

use super::{Trait, resources};

/// The statement that has a trait, or `None` for the shader as a whole.
type Node<'a> = Option<&'a Stmt>;

pub(crate) fn survey<'a>(program: &'a Program, report: &mut dyn FnMut(Trait, Node<'a>)) {
    let mut survey = Survey { program, report };
    survey.note(None, resources::of_interface(&program.interface));
    survey.block(&program.statics, Around::default());
    for (index, function) in
        program.functions.iter().enumerate().filter(|(_, function)| !function.is_intrinsic)
    {
        let in_callee = FunctionId(index) != program.entry.function;
        survey.block(&function.body, Around { in_callee, ..Around::default() });
    }
}

struct Survey<'a, 'r> {
    program: &'a Program,
    report: &'r mut dyn FnMut(Trait, Node<'a>),
}

/// What encloses a node, within its function.
#[derive(Clone, Copy, Default)]
struct Around<'a> {
    node: Node<'a>,
    in_callee: bool,
    loops: u32,
    innermost: Option<&'a Loop>,
    in_switch: bool,
    /// A `break` here leaves a `switch`.
    in_case: bool,
    /// There is an `if` inside the innermost loop or `switch`.
    in_if: bool,
    in_condition: bool,
    in_iterator: bool,
    in_argument: bool,
    in_index: bool,
    is_skippable: bool,
}

/// What becomes of an expression.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Dropped,
    Read,
    Written,
}

impl<'a> Survey<'a, '_> {
    fn note<const N: usize>(&mut self, node: Node<'a>, traits: [(bool, Trait); N]) {
        traits.into_iter().filter(|&(holds, _)| holds).for_each(|(_, found)| (self.report)(found, node));
    }

    fn block(&mut self, block: &'a [Stmt], around: Around<'a>) {
        for (position, statement) in block.iter().enumerate() {
            let is_dead = position > 0 && is_jump(&block[position - 1]);
            self.note(Some(statement), [(is_dead, Trait::DeadCode)]);
            self.statement(statement, around);
        }
    }

    fn statement(&mut self, statement: &'a Stmt, around: Around<'a>) {
        let node = Some(statement);
        let around = Around { node, ..around };
        let in_loop = around.loops > 0;
        match &statement.kind {
            StmtKind::Expr(effect) => return self.expression(effect, Use::Dropped, around),
            StmtKind::Loop(repeat) => return self.repeat(node, repeat, around),
            StmtKind::Declare(_, value) => self.note(node, [(value.is_none(), Trait::Unset)]),
            StmtKind::If { condition, then, otherwise, hint } => {
                let constant = (constant(condition).is_some(), Trait::ConstantCondition);
                self.note(node, [(true, Trait::If), (!otherwise.is_empty(), Trait::Else), constant]);
                self.hint(node, *hint);
                self.block(then, Around { in_if: true, ..around });
                self.block(otherwise, Around { in_if: true, ..around });
            }
            StmtKind::Switch { arms, hint, .. } => {
                self.hint(node, *hint);
                self.switch(node, arms, around);
            }
            StmtKind::Break => {
                self.note(
                    node,
                    [(!around.in_case, Trait::Break), (around.in_case && around.in_if, Trait::BreakInCase)],
                );
            }
            StmtKind::Continue => self.note(
                node,
                [
                    (true, Trait::Continue),
                    (around.in_case, Trait::ContinueInSwitch),
                    (around.innermost.is_some_and(|repeat| !repeat.tests_first), Trait::ContinueInDo),
                    (
                        around.innermost.is_some_and(|repeat| repeat.iterator.is_some()),
                        Trait::ContinueWithIterator,
                    ),
                ],
            ),
            StmtKind::Discard => self.note(
                node,
                [
                    (true, Trait::Discard),
                    (in_loop, Trait::DiscardInLoop),
                    (around.in_callee, Trait::DiscardInCall),
                ],
            ),
            StmtKind::Return(_) => self.note(
                node,
                [
                    (around.in_if || around.in_switch || in_loop, Trait::EarlyReturn),
                    (in_loop, Trait::ReturnInLoop),
                    (around.in_switch, Trait::ReturnInSwitch),
                ],
            ),
        }
        statement.expressions().into_iter().for_each(|value| self.expression(value, Use::Read, around));
    }

    fn hint(&mut self, node: Node<'a>, hint: Option<BranchHint>) {
        let is = |wanted| hint == Some(wanted);
        self.note(node, [(is(BranchHint::Flatten), Trait::Flatten), (is(BranchHint::Branch), Trait::Branch)]);
    }

    fn switch(&mut self, node: Node<'a>, arms: &'a [SwitchArm], around: Around<'a>) {
        let early = &arms[..arms.len().saturating_sub(1)];
        self.note(
            node,
            [
                (true, Trait::Switch),
                (around.loops > 0, Trait::SwitchInLoop),
                (around.in_switch, Trait::NestedSwitch),
                (early.iter().any(|arm| !arm.body.iter().any(is_jump)), Trait::FallThrough),
                (early.iter().any(|arm| arm.is_default), Trait::EarlyDefault),
                (
                    arms.iter().any(|arm| arm.values.len() + usize::from(arm.is_default) > 1),
                    Trait::StackedLabels,
                ),
            ],
        );
        let inside = Around { in_switch: true, in_case: true, in_if: false, ..around };
        arms.iter().for_each(|arm| self.block(&arm.body, inside));
    }

    fn repeat(&mut self, node: Node<'a>, repeat: &'a Loop, around: Around<'a>) {
        let condition = repeat.condition.as_ref().map_or(Some(true), constant);
        let leaves = |statement: &Stmt| matches!(statement.kind, StmtKind::Break | StmtKind::Return(_));
        self.note(
            node,
            [
                (true, Trait::Loop),
                (!repeat.tests_first, Trait::DoWhile),
                (repeat.iterator.is_some(), Trait::Iterator),
                (condition == Some(true), Trait::Endless),
                (condition == Some(false), Trait::NeverRepeats),
                (repeat.body.iter().any(leaves), Trait::AlwaysLeaves),
                (around.loops > 0, Trait::NestedLoop),
                (around.loops > 1, Trait::DeepLoop),
                (around.in_switch, Trait::LoopInSwitch),
                (around.in_callee, Trait::LoopInCall),
                (repeat.hint == Some(LoopHint::Unroll(None)), Trait::Unroll),
                (matches!(repeat.hint, Some(LoopHint::Unroll(Some(_)))), Trait::UnrollCount),
                (repeat.hint == Some(LoopHint::Keep), Trait::Keep),
                (repeat.dependency.is_some(), Trait::Dependency),
            ],
        );
        let inside = Around {
            loops: around.loops + 1,
            innermost: Some(repeat),
            in_case: false,
            in_if: false,
            ..around
        };
        if let Some(condition) = &repeat.condition {
            self.expression(condition, Use::Read, Around { in_condition: true, ..inside });
        }
        if let Some(iterator) = &repeat.iterator {
            self.expression(iterator, Use::Dropped, Around { in_iterator: true, ..inside });
        }
        self.block(&repeat.body, inside);
    }

    fn expression(&mut self, expression: &'a Expr, usage: Use, around: Around<'a>) {
        if let ExprKind::Call(id, arguments) = &expression.kind
            && self.program.functions[id.0].is_intrinsic
        {
            arguments.iter().for_each(|argument| self.expression(argument, Use::Read, around));
            let inside = Around { in_callee: around.in_callee, ..Around::default() };
            return self.block(&self.program.functions[id.0].body, inside);
        }
        let node = around.node;
        self.form(node, expression, usage);
        if let Some(stores) = resources::stores(expression, usage == Use::Written) {
            self.note(
                node,
                [
                    (stores && around.loops > 0, Trait::ResourceStoreInLoop),
                    (stores && (around.in_condition || around.in_iterator), Trait::ResourceStoreInHeader),
                    (!stores && around.in_condition, Trait::ResourceLoadInCondition),
                ],
            );
        }
        let is_call = matches!(expression.kind, ExprKind::Call(..));
        let is_store =
            matches!(expression.kind, ExprKind::Assign(..) | ExprKind::Compound(..) | ExprKind::Step(..));
        if is_call || is_store {
            self.note(
                node,
                [
                    (is_call && around.loops > 0, Trait::CallInLoop),
                    (is_call && around.in_condition, Trait::CallInCondition),
                    (is_call && around.in_iterator, Trait::CallInIterator),
                    (is_call && around.in_argument, Trait::CallInArgument),
                    (is_store && around.in_condition, Trait::StoreInCondition),
                    (is_store && usage != Use::Dropped, Trait::StoreAsValue),
                    (around.in_index, Trait::EffectInIndex),
                    (around.is_skippable, Trait::SkippableEffect),
                ],
            );
        }
        for (position, operand) in expression.children().into_iter().enumerate() {
            let (usage, around) = match (&expression.kind, position) {
                (_, 0) if is_store => (Use::Written, around),
                (ExprKind::Member(..) | ExprKind::Swizzle(..) | ExprKind::Index(..), 0) => (usage, around),
                (ExprKind::Index(..), _) => (Use::Read, Around { in_index: true, ..around }),
                (ExprKind::Comma(..), 0) => (Use::Dropped, around),
                (ExprKind::Comma(..) | ExprKind::Open(..), _) => (usage, around),
                (ExprKind::Call(function, arguments), _) => (
                    self.argument(node, *function, position, arguments),
                    Around { in_argument: true, ..around },
                ),
                (
                    ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..)
                    | ExprKind::ShortCircuit(..)
                    | ExprKind::Select(..)
                    | ExprKind::Conditional(..),
                    1..,
                ) => (Use::Read, Around { is_skippable: true, ..around }),
                _ => (Use::Read, around),
            };
            self.expression(operand, usage, around);
        }
    }

    fn argument(&mut self, call: Node<'a>, function: FunctionId, position: usize, arguments: &[Expr]) -> Use {
        let parameters = &self.program.functions[function.0].parameters;
        let (parameter, argument) = (parameters[position], &arguments[position]);
        let output = |at: usize| arguments[at].root().filter(|_| parameters[at].direction != Direction::In);
        let goes_out = parameter.direction != Direction::In;
        let is_static = |id: VariableId| matches!(self.program.variables[id.0].storage, Storage::Static);
        self.note(
            call,
            [
                (parameter.direction == Direction::Out, Trait::Out),
                (parameter.direction == Direction::InOut, Trait::InOut),
                (
                    goes_out && argument.ty != self.program.variables[parameter.variable.0].ty,
                    Trait::OutConversion,
                ),
                (goes_out && !matches!(argument.kind, ExprKind::Variable(_)), Trait::OutPart),
                (
                    goes_out && (0..position).any(|earlier| output(earlier) == output(position)),
                    Trait::OutTwice,
                ),
                (output(position).is_some_and(is_static), Trait::OutStatic),
                (is_aggregate(&argument.ty), Trait::AggregateArgument),
                (argument.ty.has_resources(), Trait::ResourceArgument),
                (
                    output(position).is_some_and(|id| self.program.variables[id.0].ty.has_resources()),
                    Trait::OutResource,
                ),
            ],
        );
        if goes_out { Use::Written } else { Use::Read }
    }

    /// The traits that do not depend on what encloses the expression.
    fn form(&mut self, node: Node<'a>, expression: &'a Expr, usage: Use) {
        let (ty, is_written) = (&expression.ty, usage == Use::Written);
        let is = |fits: fn(Scalar) -> bool| ty.scalar().is_some_and(fits);
        let is_stored = |id: VariableId| matches!(self.program.variables[id.0].storage, Storage::Uniform(_));
        self.note(
            node,
            [
                (ty.matrix().is_some(), Trait::Matrix),
                (ty.matrix().is_some() && expression.root().is_some_and(is_stored), Trait::StoredMatrix),
                (is(|it| matches!(it, Scalar::Int64 | Scalar::Uint64)), Trait::Long),
                (is(|it| it.bytes() == 2), Trait::Short),
                (is(|it| it == Scalar::Double), Trait::Double),
                (is(Scalar::is_minimum), Trait::Minimum),
            ],
        );
        match &expression.kind {
            ExprKind::Literal(_) | ExprKind::Open(..) => {}
            ExprKind::Access(access, roles, _) => self.note(node, resources::of_access(*access, roles)),
            ExprKind::Exchange(Exchange::Derivative { .. }, _) => {
                self.note(node, [(true, Trait::Derivative)])
            }
            ExprKind::Exchange(exchange, _) => {
                self.note(node, [(exchange.is_of_wave(), Trait::Wave), (!exchange.is_of_wave(), Trait::Quad)])
            }
            ExprKind::Atomic(..) => self.note(node, [(true, Trait::Atomic)]),
            ExprKind::Barrier(_) => self.note(node, [(true, Trait::Barrier)]),
            ExprKind::Variable(id) => {
                self.note(node, resources::of_type(ty));
                let storage = &self.program.variables[id.0].storage;
                let is_uniform = matches!(storage, Storage::Uniform(_)) && !ty.has_resources();
                self.note(
                    node,
                    [
                        (is_uniform, Trait::Uniform),
                        (matches!(storage, Storage::Static), Trait::Static),
                        (matches!(storage, Storage::Shared), Trait::Shared),
                        (ty.has_resources() && !is_written, Trait::BufferRead),
                        (matches!(ty, Type::Array(_)) && !is_uniform, Trait::Array),
                        (matches!(ty, Type::Struct(_)), Trait::Struct),
                    ],
                );
            }
            ExprKind::Member(base, _) => self.note(node, [(base.root().is_none(), Trait::PartOfValue)]),
            ExprKind::Index(base, _) if self.is_buffer(base) => {}
            ExprKind::Index(base, index) => self.note(
                node,
                [
                    (
                        constant(index).is_none(),
                        if is_written { Trait::IndexStore } else { Trait::IndexLoad },
                    ),
                    (matches!(base.ty, Type::Vector(..)), Trait::VectorIndex),
                    (base.root().is_none(), Trait::PartOfValue),
                ],
            ),
            ExprKind::Swizzle(base, _) => self.note(
                node,
                [
                    (true, Trait::Swizzle),
                    (is_written && ty.size() > 1, Trait::SwizzleStore),
                    (matches!(base.kind, ExprKind::Swizzle(..)), Trait::SwizzleChain),
                    (base.root().is_none(), Trait::PartOfValue),
                ],
            ),
            ExprKind::Convert(operand) => self.conversion(node, &operand.ty, ty),
            ExprKind::Construct(_) => self.note(
                node,
                [
                    (true, Trait::Constructor),
                    (matches!(ty, Type::Array(_)), Trait::Array),
                    (matches!(ty, Type::Struct(_)), Trait::Struct),
                ],
            ),
            ExprKind::Unary(op, _) => self.operation(node, unary(*op), ty),
            ExprKind::Binary(op, left, _) | ExprKind::ShortCircuit(op, left, _) => {
                self.operation(node, binary(*op), &left.ty);
            }
            ExprKind::Select(condition, ..) | ExprKind::Conditional(condition, ..) => self.note(
                node,
                [
                    (true, Trait::Conditional),
                    (condition.ty.size() > 1, Trait::VectorConditional),
                    (is_aggregate(ty), Trait::AggregateConditional),
                ],
            ),
            ExprKind::Assign(..) => {
                self.note(node, [(true, Trait::Assign), (is_aggregate(ty), Trait::AggregateStore)])
            }
            ExprKind::Compound(op, place, value) => {
                self.note(node, [(true, Trait::Compound), (place.ty != value.ty, Trait::MixedCompound)]);
                self.operation(node, binary(*op), &value.ty);
            }
            ExprKind::Step(..) => self.operation(node, Trait::Step, ty),
            ExprKind::Comma(..) => self.note(node, [(true, Trait::Comma)]),
            ExprKind::Call(id, _) => {
                let is_method = self.program.functions[id.0].is_method;
                self.note(
                    node,
                    [
                        (true, Trait::Call),
                        (is_aggregate(ty), Trait::AggregateResult),
                        (is_method, Trait::Method),
                    ],
                )
            }
            ExprKind::Intrinsic(function, _) => self.operation(node, intrinsic(*function), ty),
        }
    }

    fn operation(&mut self, node: Node<'a>, operator: Trait, ty: &Type) {
        self.note(
            node,
            [
                (true, operator),
                (ty.size() > 1, Trait::Vector),
                (ty.scalar() == Some(Scalar::Int), Trait::Signed),
                (ty.scalar().is_some_and(Scalar::is_float), Trait::Float),
            ],
        );
    }

    fn conversion(&mut self, node: Node<'a>, from: &Type, to: &Type) {
        let (Some(source), Some(result)) = (from.scalar(), to.scalar()) else {
            return self.note(node, [(true, Trait::AggregateCast)]);
        };
        let kind = match (source, result) {
            (_, Scalar::Bool) => Trait::ToBool,
            (Scalar::Bool, _) => Trait::FromBool,
            _ if result.is_float() => Trait::ToFloat,
            _ if source.is_float() => Trait::FloatToInteger,
            _ => Trait::SignConversion,
        };
        self.note(
            node,
            [
                (source != result, kind),
                (from.size() < to.size(), Trait::Broadcast),
                (from.size() > to.size(), Trait::Truncation),
            ],
        );
    }

    fn is_buffer(&self, base: &Expr) -> bool {
        base.ty.resource().is_some()
    }
}

fn is_jump(statement: &Stmt) -> bool {
    matches!(statement.kind, StmtKind::Break | StmtKind::Continue | StmtKind::Return(_))
}

fn is_aggregate(ty: &Type) -> bool {
    matches!(ty, Type::Array(_) | Type::Struct(_))
}

/// Whether a literal, perhaps converted, is true.
fn constant(expression: &Expr) -> Option<bool> {
    match &expression.kind {
        ExprKind::Literal(bits) => Some(*bits != 0),
        ExprKind::Convert(operand) => constant(operand),
        _ => None,
    }
}

fn unary(op: UnaryOp) -> Trait {
    match op {
        UnaryOp::Plus | UnaryOp::Negate => Trait::Negate,
        UnaryOp::Not => Trait::Not,
        UnaryOp::Complement => Trait::Complement,
    }
}

fn binary(op: BinaryOp) -> Trait {
    match op {
        BinaryOp::Add => Trait::Add,
        BinaryOp::Subtract => Trait::Subtract,
        BinaryOp::Multiply => Trait::Multiply,
        BinaryOp::Divide => Trait::Divide,
        BinaryOp::Remainder => Trait::Remainder,
        BinaryOp::ShiftLeft => Trait::ShiftLeft,
        BinaryOp::ShiftRight => Trait::ShiftRight,
        BinaryOp::BitAnd => Trait::BitAnd,
        BinaryOp::BitOr => Trait::BitOr,
        BinaryOp::BitXor => Trait::BitXor,
        BinaryOp::Less | BinaryOp::LessEqual | BinaryOp::Greater | BinaryOp::GreaterEqual => Trait::Ordering,
        BinaryOp::Equal | BinaryOp::NotEqual => Trait::Equality,
        BinaryOp::And => Trait::And,
        BinaryOp::Or => Trait::Or,
    }
}

fn intrinsic(function: Intrinsic) -> Trait {
    macro_rules! by_name {
        ($($name:ident)*) => { match function { $(Intrinsic::$name => Trait::$name,)* _ => Trait::Reinterpret } };
    }
    by_name! {
        All Any Reinterpret Abs Min Max Dot Saturate Floor Ceil Trunc Round Frac Sqrt Exp2 Log2 Sin Cos
        CountBits ReverseBits FirstBitHigh FirstBitLow
    }
}
