//! Choosing among a shader's own functions of one name.

use super::Checker;
use super::call::fits;
use super::sized::any_sized;
use crate::error::{Result, invalid, unsupported};
use crate::syntax;
use crate::typed::{Expr, FunctionId, Parameter};
use crate::{Scalar, Span, Type};

/// The conversions that a call needs, counted by kind from the worst to the mildest. Less is a better match.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    truncations: usize,
    /// Among `bool`, the integers and the floats.
    changes_of_kind: usize,
    narrowings: usize,
    other_changes: usize,
    broadcasts: usize,
}

impl Cost {
    /// As vkd3d counts, which has no types for literals.
    fn plain(from: &Type, to: &Type) -> Self {
        let kind = |scalar: Scalar| (scalar == Scalar::Bool, scalar.is_float());
        let (a, b) = (from.component(0), to.component(0));
        Self {
            truncations: usize::from(from.size() > to.size()),
            changes_of_kind: usize::from(kind(a) != kind(b)),
            narrowings: usize::from(
                b == Scalar::Half && a != b || b.width() < a.width() || b.is_minimum() && a != b,
            ),
            other_changes: usize::from(a != b || (from.scalar().is_none() && from != to)),
            broadcasts: usize::from(from.size() < to.size()),
        }
    }

    /// As fxc and DXC count.
    fn microsoft(from: &Type, to: &Type, is_literal: bool) -> Self {
        use Scalar::{Bool, Float, Half, Int, Uint};
        let plain = Self::plain(from, to);
        match (from.component(0), to.component(0)) {
            (Int | Uint, Bool) => Self { changes_of_kind: 0, narrowings: 1, ..plain },
            _ if is_literal => Self { narrowings: 0, other_changes: plain.changes_of_kind, ..plain },
            (Float, Half) => Self { changes_of_kind: 1, narrowings: 0, ..plain },
            _ => plain,
        }
    }

    fn plus(self, other: &Self) -> Self {
        Self {
            truncations: self.truncations + other.truncations,
            changes_of_kind: self.changes_of_kind + other.changes_of_kind,
            narrowings: self.narrowings + other.narrowings,
            other_changes: self.other_changes + other.other_changes,
            broadcasts: self.broadcasts + other.broadcasts,
        }
    }
}

fn total(costs: &[Cost]) -> Cost {
    costs.iter().fold(Cost::default(), Cost::plus)
}

/// A function that fits a call, with the cost of each argument.
struct Candidate {
    id: FunctionId,
    plain: Vec<Cost>,
    microsoft: Vec<Cost>,
}

impl Checker<'_> {
    /// The shader's own function that fits best, if any fits. `has_open_half` is set if an argument may be a
    /// `half` to one compiler and a `float` to another.
    pub(super) fn overload(
        &mut self,
        name: &str,
        declared: Vec<FunctionId>,
        (sources, arguments): (&[syntax::Expr], &[Expr]),
        has_open_half: bool,
        span: Span,
    ) -> Result<Option<FunctionId>> {
        let fitting: Vec<FunctionId> = declared.into_iter().filter(|&id| self.takes(id, arguments)).collect();
        if fitting.len() < 2 {
            return Ok(fitting.first().copied());
        }
        let is_microsoft = self.context.typing.literals_adapt == Some(true);
        let costs = |one: &Candidate| if is_microsoft { one.microsoft.clone() } else { one.plain.clone() };
        // What only fxc and DXC find ambiguous still has a plain meaning.
        let rank =
            |one: &Candidate| (total(&costs(one)), total(&one.plain), self.signatures[one.id.0].generality);
        let mut ranked: Vec<_> = fitting.iter().map(|&id| self.candidate(id, sources, arguments)).collect();
        ranked.sort_by_cached_key(rank);
        let (best, others) = (&ranked[0], &ranked[1..]);
        let types =
            fitting.iter().flat_map(|&id| self.parameter_types(id)).chain(arguments.iter().map(|it| &it.ty));
        let kind = |one: &Candidate| (total(&one.plain).truncations, total(&one.plain).changes_of_kind);
        // Only the widths tell two apart, and how compilers rank those is not known here.
        let hangs_on_widths = any_sized(types) && others.iter().any(|other| kind(other) == kind(best));
        if hangs_on_widths && rank(best) == rank(&others[0]) {
            return unsupported("a choice between overloads that differ in width", span);
        } else if rank(best) == rank(&others[0]) && self.signatures[best.id.0].generality > 0 {
            return unsupported("a choice between templates that are as general", span);
        } else if rank(best) == rank(&others[0]) {
            return invalid(format!("this call fits several overloads of `{name}` equally well"), span);
        }
        if !self.rules().allows_literal_of_either_sign
            && !hangs_on_widths
            && others.iter().any(|other| {
                self.signatures[other.id.0].generality == 0
                    && total(&other.microsoft) == total(&best.microsoft)
            })
        {
            self.refuse("a call that fits several overloads equally well", span);
        }
        let is_better_somewhere = |other| costs(other).iter().zip(costs(best)).any(|(a, b)| *a < b);
        let is_exact = total(&best.plain) == Cost::default();
        let is_half = |ty: &Type| ty.scalar() == Some(Scalar::Half);
        if !is_exact && !self.rules().ranks_overloads {
            self.doubt("several overloads fit, and none exactly");
        } else if hangs_on_widths && (!is_exact || sources.iter().any(|it| self.literal_type(it).is_some())) {
            self.doubt("the choice of an overload depends on how widths are ranked");
        } else if others.iter().filter(|other| kind(other).0 <= kind(best).0).any(is_better_somewhere) {
            // Every compiler puts one that truncates more behind.
            self.doubt("one overload fits some arguments best, and another the rest");
        } else if fitting.iter().any(|&id| {
            (has_open_half && self.parameter_types(id).any(is_half))
                || (!is_exact && self.is_ranked_oddly(id, arguments))
        }) {
            self.doubt("the choice of an overload depends on how `half` is treated");
        }
        arguments.iter().for_each(|argument| self.use_type(argument));
        Ok(Some(best.id))
    }

    /// Without `this`.
    fn written_parameters(&self, id: FunctionId) -> &[Parameter] {
        &self.functions[id.0].parameters[usize::from(self.functions[id.0].is_method)..]
    }

    pub(super) fn parameter_types(&self, id: FunctionId) -> impl Iterator<Item = &Type> {
        self.written_parameters(id).iter().map(|parameter| &self.variables[parameter.variable.0].ty)
    }

    fn takes(&self, id: FunctionId, arguments: &[Expr]) -> bool {
        let parameters = self.written_parameters(id);
        let left_out = parameters.len().checked_sub(arguments.len());
        left_out.is_some_and(|count| count <= self.signatures[id.0].defaults.len())
            && (parameters.iter().zip(self.parameter_types(id)).zip(arguments))
                .all(|((parameter, ty), argument)| fits(&argument.ty, ty, parameter.direction))
    }

    fn candidate(&self, id: FunctionId, sources: &[syntax::Expr], arguments: &[Expr]) -> Candidate {
        let costs = |((ty, argument), source): ((_, &Expr), _)| {
            let is_literal = self.literal_type(source).is_some();
            (Cost::plain(&argument.ty, ty), Cost::microsoft(&argument.ty, ty, is_literal))
        };
        let (plain, microsoft) = self.parameter_types(id).zip(arguments).zip(sources).map(costs).unzip();
        Candidate { id, plain, microsoft }
    }

    /// DXC ranks conversions between `bool` and `half` unlike fxc, and unlike those between `bool` and `float`.
    fn is_ranked_oddly(&self, id: FunctionId, arguments: &[Expr]) -> bool {
        use Scalar::{Bool, Half};
        let mut pairs =
            self.parameter_types(id).zip(arguments).map(|(ty, given)| (ty.scalar(), given.ty.scalar()));
        !self.context.typing.keeps_half
            && pairs.any(|pair| matches!(pair, (Some(Bool), Some(Half)) | (Some(Half), Some(Bool))))
    }
}
