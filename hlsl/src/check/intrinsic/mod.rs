//! Calls of intrinsics: the type that the arguments have in common, and the row of the [`table`] for it.

mod sized;
mod table;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::table::Domain::{self, Any, Bits, Double, Fixed, Integer, Number, Pairs, Real};
use self::table::{TABLE, TYPES, UNSUPPORTED};
use super::call::no_match;
use super::conversion::{common_shape, numeric};
use super::matrix::covers;
use super::{Checker, Context, Symbol};
use crate::error::{Result, invalid, unsupported};
use crate::syntax::{self, BinaryOp, Name, TypeName};
use crate::typed::{Expr, ExprKind, FunctionId, Intrinsic};
use crate::{Dialect, Scalar, Span, Type};

struct Row {
    domain: Domain,
    function: syntax::Function,
    primitive: Option<Intrinsic>,
    /// It takes its operands for directions or points, so no matrix will do.
    is_geometric: bool,
    /// Its formula reads the bits of a `float`, or would lose too much in a shorter one.
    needs_full_floats: bool,
}

static ROWS: LazyLock<FxHashMap<Name, Row>> = LazyLock::new(|| {
    let row = |&(domain, text, primitive): &(_, &str, _)| {
        let function = crate::parse::built_in_function(text, &TYPES);
        let needs_full_floats =
            ["asuint(", "exp", "log", "sin(", "cos(", "tan", "sqrt(", "degrees", "radians"]
                .iter()
                .any(|it| text.contains(it));
        (
            function.name.clone(),
            Row {
                domain,
                function,
                primitive,
                needs_full_floats,
                is_geometric: text.contains('S') || text.contains("dot("),
            },
        )
    };
    TABLE.iter().map(row).collect()
});

/// The rows of the table, in no order, for tests that hold them to real compilers. Each needs only its own lane.
pub fn intrinsics() -> impl Iterator<Item = &'static syntax::Function> {
    ROWS.values()
        .filter(|row| !row.is_private())
        .filter(|row| row.function.name != "fwidth")
        .map(|row| &row.function)
}

/// Whether `name` is an intrinsic, be it supported or not.
pub(crate) fn is_intrinsic(name: &str) -> bool {
    matches!(name, "mul" | "transpose" | "determinant")
        || sized::NAMES.contains(&name)
        || ROWS.contains_key(name)
        || super::team::is_intrinsic(name)
        || super::atomic::is_intrinsic(name)
        || unsupported_feature(name).is_some()
}

fn unsupported_feature(name: &str) -> Option<&'static str> {
    UNSUPPORTED
        .iter()
        .find(|(_, names)| names.iter().any(|start| name.starts_with(start)))
        .map(|(feature, _)| *feature)
}

/// Whether the intrinsic `name` gives components of the type that all its arguments have.
pub(super) fn keeps_type(name: &str, scalar: Scalar) -> bool {
    let common = Type::Scalar(scalar);
    ROWS.get(if name == "mul" { "dot" } else { name }).is_some_and(|row| {
        row.gives_operand_type() && row.domain.promote(common.clone(), false) == Some(common)
    })
}

impl<'a> Checker<'a> {
    pub(super) fn call_intrinsic(
        &mut self,
        name: &str,
        sources: &'a [syntax::Expr],
        mut arguments: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        if let Some(call) = self.matrix_intrinsic(name, &mut arguments, span) {
            return call;
        }
        if super::team::is_intrinsic(name) {
            return self.team_intrinsic(name, arguments, span);
        }
        if super::atomic::is_intrinsic(name) {
            return self.atomic(name, arguments, span);
        }
        if Self::is_sized_intrinsic(name, &arguments) {
            return self.sized_intrinsic(name, arguments, span);
        }
        let is_product = name == "mul" && arguments.len() == 2;
        let Some(row) = self.row(if is_product { "dot" } else { name }, span) else {
            return self.unknown_function(name, &arguments, span);
        };
        arguments.iter().for_each(|argument| self.use_type(argument));
        let operands = sources.iter().zip(&mut arguments).zip(&row.function.parameters);
        let operands = operands.filter(|(_, parameter)| parameter.modifiers.is_empty() && has_say(parameter));
        self.meet_half(&mut operands.map(|(operand, _)| operand).collect::<SmallVec<[_; 3]>>());
        let Some(given) = row.common_type(&arguments)? else { return no_match(name, &arguments, span) };
        let has_only_bools =
            matches!(row.domain, Number) && given.scalar() == Some(Scalar::Bool) && row.gives_operand_type();
        let as_floats = has_only_bools && self.ask(self.context.typing.bools_become_floats, span);
        let Some(common) = row.domain.promote(given, as_floats) else {
            return match row.domain {
                Integer => unsupported(&format!("`{name}` of a float"), span),
                _ => no_match(name, &arguments, span),
            };
        };
        if is_product && arguments.iter().any(|argument| matches!(argument.ty, Type::Scalar(_))) {
            let (right, left) = (arguments.remove(1), arguments.remove(0));
            let left = if as_floats { self.promote(left, &common) } else { left };
            return self.operate(BinaryOp::Multiply, left, right, span);
        }
        let fits = |argument: &Expr| {
            argument.ty.matrix().or(common.matrix()).is_none() || covers(&argument.ty, &common)
        };
        if common.matrix().is_some() && row.is_geometric || !arguments.iter().all(fits) {
            return no_match(name, &arguments, span);
        }
        let Some(primitive) = row.primitive else {
            let own = common.component(0);
            let is_short = row.needs_full_floats && own.is_float() && own < Scalar::Half;
            let common = if is_short { common.with_scalar(Scalar::Float) } else { common };
            let types =
                TYPES.into_iter().map(|name| (name, instantiate(&TypeName::Named(name.into()), &common)));
            let function = self.instance(&row.function, common.clone(), types)?;
            let call = self.call_function(function, arguments, span)?;
            let ty =
                if is_short && row.gives_operand_type() { call.ty.with_scalar(own) } else { call.ty.clone() };
            return Ok(self.convert(call, &ty));
        };
        if primitive == Intrinsic::ReverseBits && common.component(0).is_minimum() {
            return unsupported("`reversebits` of a minimum-precision type", span);
        }
        let has_own_bits = matches!(row.domain, Integer) && !common.component(0).is_plain();
        let operand =
            if has_own_bits { common.clone() } else { instantiate(&row.function.parameters[0].ty, &common) };
        let arguments = arguments.into_iter().map(|argument| self.promote(argument, &operand)).collect();
        let keeps_sign = match primitive {
            Intrinsic::ReverseBits if has_own_bits => true,
            _ if common.scalar() != Some(Scalar::Int) => false,
            Intrinsic::ReverseBits => self.ask(self.context.typing.reversal_keeps_sign, span),
            Intrinsic::FirstBitHigh | Intrinsic::FirstBitLow => {
                self.ask(self.context.typing.search_keeps_sign, span)
            }
            _ => false,
        };
        let ty = if keeps_sign { common } else { instantiate(&row.function.result, &common) };
        Ok(Expr { kind: ExprKind::Intrinsic(primitive, arguments), ty, span })
    }

    fn row(&self, name: &str, span: Span) -> Option<&'static Row> {
        let is_in_table = span == Span::default();
        match name {
            "asin" if self.context.typing.has_rough_angles => ROWS.get("__rough_asin"),
            "acos" if self.context.typing.has_rough_angles => ROWS.get("__rough_acos"),
            _ => ROWS.get(name).filter(|row| is_in_table || !row.is_private()),
        }
    }

    /// The dialect's answer to a question about the type of the call at `span`.
    pub(super) fn ask(&mut self, rule: Option<bool>, span: Span) -> bool {
        if rule.is_none() {
            self.context.open_types.push(span);
        }
        rule == Some(true)
    }

    fn unknown_function(&self, name: &str, arguments: &[Expr], span: Span) -> Result<Expr> {
        if !self.overloads(None, name).is_empty() {
            return no_match(name, arguments, span);
        }
        match unsupported_feature(name) {
            Some(feature) => unsupported(&format!("{feature} (`{name}`)"), span),
            None => invalid(format!("the function `{name}` is not declared"), span),
        }
    }

    /// The table is written in vkd3d's dialect, and sees none of the shader's names.
    pub(super) fn instance(
        &mut self,
        source: &'static syntax::Function,
        key: Type,
        types: impl Iterator<Item = (&'static str, Type)>,
    ) -> Result<FunctionId> {
        let key = (source.name.as_str(), key);
        if let Some(&function) = self.instances.get(&key) {
            return Ok(function);
        }
        let space = self.new_space(None);
        self.space_mut(space).symbols =
            types.map(|(name, ty)| (name.into(), Symbol::Type { ty, is_const: false })).collect();
        let caller = std::mem::replace(&mut self.context, Context::new(Dialect::Vkd3d, space));
        let function = self.signature(source, None).map(|declared| self.add_function(declared));
        let function = function.and_then(|id| self.define(id).map(|()| id));
        self.context = caller;
        let function = function?;
        self.functions[function.0].is_intrinsic = true;
        self.instances.insert(key, function);
        Ok(function)
    }
}

impl Row {
    fn is_private(&self) -> bool {
        self.function.name.starts_with("__")
    }

    fn gives_operand_type(&self) -> bool {
        matches!(&self.function.result, TypeName::Named(result) if result.starts_with(['T', 'S']))
    }

    /// The type that the arguments have in common, unless they do not fit.
    fn common_type(&self, arguments: &[Expr]) -> Result<Option<Type>> {
        if arguments.len() != self.function.parameters.len() {
            return Ok(None);
        }
        let mut common = Type::Scalar(Scalar::Bool);
        let pairs = self.function.parameters.iter().zip(arguments);
        for (parameter, argument) in pairs.filter(|_| !matches!(self.domain, Fixed)) {
            let (so_far, given) = (common.component(0), numeric(argument)?);
            let scalar = if has_say(parameter) { so_far.common(given) } else { so_far };
            common = match name_of(&parameter.ty) {
                "S1" if argument.ty.size() > 1 => return Ok(None),
                name if name.starts_with('S') || !parameter.modifiers.is_empty() => {
                    common.with_scalar(scalar)
                }
                _ => common_shape(&common, &argument.ty, scalar),
            };
        }
        Ok(Some(common))
    }
}

impl Domain {
    /// `T`, for arguments that have `common` in common.
    fn promote(self, common: Type, as_floats: bool) -> Option<Type> {
        let scalar = common.component(0);
        match self {
            Integer if scalar.is_float() => None,
            Bits if scalar == Scalar::Bool || scalar.bytes() != 4 => None,
            Bits if scalar.is_minimum() => Some(common.with_scalar(scalar.kind().into())),
            Number if as_floats => Some(common.with_scalar(Scalar::Float)),
            Number | Integer => Some(common.with_scalar(scalar.promoted())),
            Real if scalar == Scalar::Double => Some(common.with_scalar(Scalar::Float)),
            Real | Double if !scalar.is_float() => Some(common.with_scalar(Scalar::Float)),
            Pairs if !matches!(common, Type::Vector(_, 2 | 4)) => None,
            Real | Double | Bits | Pairs | Any | Fixed => Some(common),
        }
    }
}

/// Whether the argument has a say in the components of `T`.
fn has_say(parameter: &syntax::Parameter) -> bool {
    matches!(&parameter.ty, TypeName::Named(name) if name != "B")
}

fn name_of(ty: &TypeName) -> &str {
    match ty {
        TypeName::Named(name) => name,
        _ => unreachable!("only a fixed row has other types"),
    }
}

/// What a type in a prototype stands for when `T` is `common`.
fn instantiate(name: &TypeName, common: &Type) -> Type {
    if let TypeName::Scalar(scalar) = name {
        return Type::Scalar(*scalar);
    }
    match name_of(name) {
        "B" => common.with_scalar(Scalar::Bool),
        "I" => common.with_scalar(Scalar::Int),
        "U" => common.with_scalar(Scalar::Uint),
        "F" => common.with_scalar(Scalar::Float),
        "S" | "S1" => Type::Scalar(common.component(0)),
        "S3" => Type::Vector(common.component(0), 3),
        "S4" => Type::Vector(common.component(0), 4),
        _ => common.clone(),
    }
}
