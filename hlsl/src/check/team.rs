//! What lets invocations see each other: wave and quad intrinsics, derivatives, barriers and `groupshared` variables.

use hlslsmith_machine::{Atomic, Barrier, Combine, Exchange, Interface, Stage, Teamwork, WAVE_SIZES, Width};

use super::Checker;
use super::attribute::find;
use super::call::no_match;
use super::conversion::bare;
use super::graph::Reach;
use crate::error::{Result, invalid, unsupported};
use crate::syntax::Attribute;
use crate::typed::{Expr, ExprKind, Storage, Variable, VariableId};
use crate::{Model, Scalar, Span, Type};

/// What an intrinsic makes of its first argument.
#[derive(Clone, Copy, PartialEq)]
enum Operand {
    Any,
    Number,
    Integer,
    Real,
    /// One `bool`.
    Truth,
    /// One `bool`, as a `uint`.
    Count,
}

fn exchange(name: &str) -> Option<(Exchange, Operand)> {
    use Operand::*;
    let derivative = |is_down, is_fine| (Exchange::Derivative { is_down, is_fine }, Real);
    Some(match name {
        "ddx" | "ddx_coarse" => derivative(false, false),
        "ddy" | "ddy_coarse" => derivative(true, false),
        "ddx_fine" => derivative(false, true),
        "ddy_fine" => derivative(true, true),
        "IsHelperLane" => (Exchange::IsHelper, Any),
        "QuadReadLaneAt" => (Exchange::QuadAt, Any),
        "QuadReadAcrossX" => (Exchange::QuadSwap(1), Any),
        "QuadReadAcrossY" => (Exchange::QuadSwap(2), Any),
        "QuadReadAcrossDiagonal" => (Exchange::QuadSwap(3), Any),
        _ => match name.strip_prefix("Wave")? {
            "GetLaneIndex" => (Exchange::LaneIndex, Any),
            "GetLaneCount" => (Exchange::LaneCount, Any),
            "IsFirstLane" => (Exchange::IsFirst, Any),
            "ReadLaneFirst" => (Exchange::ReadFirst, Any),
            "ReadLaneAt" => (Exchange::ReadAt, Any),
            "Match" => (Exchange::Match, Any),
            "ActiveAllEqual" => (Exchange::AllEqual, Any),
            "ActiveBallot" => (Exchange::Ballot, Truth),
            "ActiveAnyTrue" => (Exchange::Reduce(Combine::Or), Truth),
            "ActiveAllTrue" => (Exchange::Reduce(Combine::And), Truth),
            "ActiveMin" => (Exchange::Reduce(Combine::Min), Number),
            "ActiveMax" => (Exchange::Reduce(Combine::Max), Number),
            rest => {
                let scopes: [(_, fn(_) -> _); 3] = [
                    ("Active", Exchange::Reduce),
                    ("Prefix", Exchange::Prefix),
                    ("MultiPrefix", Exchange::MultiPrefix),
                ];
                let (verb, scope) =
                    scopes.into_iter().find_map(|(start, scope)| Some((rest.strip_prefix(start)?, scope)))?;
                let (combine, operand) = match verb {
                    "Sum" => (Combine::Add, Number),
                    "Product" => (Combine::Mul, Number),
                    "CountBits" => (Combine::Add, Count),
                    _ if rest.starts_with("Prefix") => return None,
                    "BitAnd" => (Combine::And, Integer),
                    "BitOr" => (Combine::Or, Integer),
                    "BitXor" => (Combine::Xor, Integer),
                    _ => return None,
                };
                (scope(combine), operand)
            }
        },
    })
}

fn barrier(name: &str) -> Option<Barrier> {
    let plain = name.strip_suffix("WithGroupSync");
    let (orders_shared, orders_resources) = match plain.unwrap_or(name) {
        "GroupMemoryBarrier" => (true, false),
        "DeviceMemoryBarrier" => (false, true),
        "AllMemoryBarrier" => (true, true),
        _ => return None,
    };
    Some(Barrier { waits: plain.is_some(), orders_shared, orders_resources })
}

pub(super) fn is_intrinsic(name: &str) -> bool {
    exchange(name).is_some() || barrier(name).is_some()
}

/// What the code that can run asks of other invocations, and where it first does.
#[derive(Clone, Copy, Default)]
pub(super) struct Team {
    teamwork: Teamwork,
    of_group: Option<Span>,
    of_quad: Option<Span>,
    derivative: Option<Span>,
    /// A store to an element of shared memory that is the same for all threads.
    fixed_store: Option<Span>,
    /// The newest model that something needs.
    model: Option<(Model, Span)>,
}

impl Team {
    fn need(&mut self, major: u8, minor: u8, span: Span) {
        if self.model.is_none_or(|(model, _)| model < Model::new(major, minor)) {
            self.model = Some((Model::new(major, minor), span));
        }
    }

    #[inline]
    pub(super) fn note(&mut self, expr: &Expr, variables: &[Variable]) {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Variable(id) if matches!(variables[id.0].storage, Storage::Shared) => {
                self.teamwork.shares = true;
                self.of_group.get_or_insert(span);
            }
            ExprKind::Assign(target, _) => {
                if let ExprKind::Index(base, index) = &target.kind
                    && let (ExprKind::Variable(id), ExprKind::Literal(_)) = (&base.kind, &index.kind)
                    && matches!(variables[id.0].storage, Storage::Shared)
                {
                    self.fixed_store.get_or_insert(span);
                }
            }
            ExprKind::Barrier(barrier) => {
                self.teamwork.shares = true;
                self.of_group = self.of_group.or((barrier.waits || barrier.orders_shared).then_some(span));
            }
            ExprKind::Atomic(atomic, arguments) => {
                self.teamwork.has_atomics = true;
                let scalar = arguments[0].ty.component(0);
                let is_new =
                    scalar.width() == Width::Bits64 || scalar.is_float() && *atomic != Atomic::Exchange;
                if is_new { self.need(6, 6, span) } else { self.need(5, 0, span) }
            }
            &ExprKind::Exchange(exchange, _) => {
                self.teamwork.note(exchange);
                match exchange {
                    Exchange::Derivative { .. } => self.derivative = self.derivative.or(Some(span)),

                    Exchange::Match | Exchange::MultiPrefix(_) => self.need(6, 5, span),
                    _ => self.need(6, 0, span),
                }
                self.of_quad = self.of_quad.or((exchange.looks() && !exchange.is_of_wave()).then_some(span));
            }
            _ => {}
        }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn team_intrinsic(
        &mut self,
        name: &str,
        mut arguments: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let (Some((exchange, operand)), true) =
            (exchange(name), arguments.iter().all(|it| it.ty.scalar().is_some()))
        else {
            return match barrier(name).filter(|_| arguments.is_empty()) {
                Some(barrier) => Ok(Expr { kind: ExprKind::Barrier(barrier), ty: Type::Void, span }),
                None => no_match(name, &arguments, span),
            };
        };
        if arguments.len() != exchange.operands().min(2) {
            return no_match(name, &arguments, span);
        }
        let (truth, word) = (Type::Scalar(Scalar::Bool), Type::Scalar(Scalar::Uint));
        if arguments.is_empty() {
            let ty = if exchange.is_test() { truth } else { word };
            return Ok(Expr { kind: ExprKind::Exchange(exchange, arguments), ty, span });
        }
        arguments.iter().for_each(|argument| self.use_type(argument));
        let (given, set) = (arguments.remove(0), Type::Vector(Scalar::Uint, 4));
        let (ty, scalar) = (given.ty.clone(), given.ty.component(0));
        // DXC gives the operation on such a literal 64 bits, which shows where 32 would wrap.
        if let Some(literal) = bare(&given).filter(|_| {
            exchange.keeps_format() && matches!(operand, Operand::Any | Operand::Number | Operand::Integer)
        }) {
            let is_small = |limit: i64| literal.least.abs().max(literal.most.abs()) <= limit;
            let fits = match exchange.combination() {
                Some(Combine::Mul) => is_small(1),
                Some(Combine::Add) => is_small(1 << 23),
                _ => !literal.is_wide,
            };
            if !fits {
                self.doubt("a wave operation on a literal may be worked out on 64 bits");
            }
            self.ask(None, span);
        }
        let value = match operand {
            Operand::Truth => self.implicit(given, &truth)?,
            Operand::Count => self.implicit(given, &truth).map(|truth| self.convert(truth, &word))?,
            Operand::Real if scalar == Scalar::Double || !scalar.is_float() => {
                self.convert(given, &ty.with_scalar(Scalar::Float))
            }
            Operand::Number | Operand::Integer if scalar == Scalar::Bool => {
                return unsupported(&format!("`{name}` of a `bool`"), span);
            }
            Operand::Integer if scalar.is_float() => {
                return unsupported(&format!("`{name}` of a float"), span);
            }
            _ => given,
        };
        if operand == Operand::Integer && scalar.is_signed() {
            // Some compilers have it only for unsigned types.
            self.ask(None, span);
        }
        let ty = match exchange {
            Exchange::Ballot | Exchange::Match => set.clone(),
            Exchange::AllEqual => ty.with_scalar(Scalar::Bool),
            _ => value.ty.clone(),
        };
        let second = if exchange.operands() == 2 { &word } else { &set };
        let second = arguments.pop().map(|argument| self.implicit(argument, second)).transpose()?;
        Ok(Expr { kind: ExprKind::Exchange(exchange, [value].into_iter().chain(second).collect()), ty, span })
    }

    pub(super) fn make_shared(&mut self, id: VariableId, has_initializer: bool) -> Result<()> {
        let variable = &mut self.variables[id.0];
        if has_initializer {
            return unsupported("an initialiser of `groupshared` memory", variable.span);
        } else if variable.ty.has_resources() {
            return invalid("`groupshared` memory cannot hold a resource", variable.span);
        }
        variable.storage = Storage::Shared;
        Ok(())
    }

    /// From `[WaveSize]`, whose third argument is only a wish.
    pub(super) fn wave_sizes(&mut self, attributes: &'a [Attribute]) -> Result<Option<[u32; 2]>> {
        let Some(attribute) = find(attributes, "WaveSize") else { return Ok(None) };
        let sizes = match attribute.arguments.len() {
            1 => self.counts(attribute).map(|[size]| [size; 2]),
            2 => self.counts(attribute),
            _ => self.counts(attribute).map(|[least, most, _]| [least, most]),
        }?;
        if !sizes.iter().all(|size| WAVE_SIZES.contains(size)) || !sizes.is_sorted() {
            return invalid(
                "the size of a wave is a power of two from 4 to 128, and the least comes first",
                attribute.span,
            );
        }
        Ok(Some(sizes))
    }

    /// Holds what the entry point reaches to its stage and its model, and gives the oldest model that would do.
    pub(super) fn teamwork(&mut self, reach: &Reach, interface: &Interface) -> Result<(Teamwork, Model)> {
        let mut team = reach.team;
        team.teamwork.wave_sizes = interface.teamwork.wave_sizes;
        if let Some([least, most]) = team.teamwork.wave_sizes {
            team.need(6, if least == most { 6 } else { 8 }, Span::default());
        }
        match (interface.stage, team.of_group, team.of_quad, team.derivative) {
            (Stage::Pixel | Stage::Vertex, Some(span), ..) => {
                return invalid(
                    "only a compute shader has a group to share memory with or to wait for",
                    span,
                );
            }
            (Stage::Vertex, _, Some(span), _) => return invalid("a vertex shader has no quads", span),
            (Stage::Compute { threads: [x, y, z] }, _, _, Some(span)) => {
                if !(x % 4 == 0 && [y, z] == [1; 2] || x % 2 == 0 && y % 2 == 0) {
                    return invalid(
                        "derivatives need a group that is a row of whole quads, or even along x and y",
                        span,
                    );
                }
                team.need(6, 6, span);
            }
            _ => {}
        }
        for (variable, &is_used) in self.variables.iter_mut().zip(&reach.used) {
            if matches!(variable.storage, Storage::Shared) && !is_used {
                variable.storage = Storage::Local;
            }
        }
        if let (Stage::Compute { threads }, Some(Model { major: 4, .. })) = (interface.stage, self.model) {
            let fits = |ty: &Type| matches!(ty, Type::Array(array) if array.length as u32 == threads.iter().product::<u32>());
            let misfit =
                self.variables.iter().find(|it| matches!(it.storage, Storage::Shared) && !fits(&it.ty));
            if let Some(span) = misfit.map(|variable| variable.span) {
                self.refuse("shared memory without one element for each thread in shader model 4", span);
            }
            if let Some(span) = team.fixed_store.filter(|_| threads != [1; 3]) {
                self.refuse("a store to another thread's shared memory in shader model 4", span);
            }
        }
        let (least, span) = team.model.unwrap_or((Model::OLDEST, Span::default()));
        if self.model.is_some_and(|model| model < least) {
            self.refuse(&format!("this before shader model {}.{}", least.major, least.minor), span);
        }
        Ok((team.teamwork, least))
    }
}
