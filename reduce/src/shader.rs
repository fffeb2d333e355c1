//! The best shader so far, with what running it on the reference has shown.

use hlslsmith_hlsl::syntax::{Expr, ExprKind, Literal, Name, TypeName, UnaryOp, Unit};
use hlslsmith_hlsl::{Case, Scalar, Type, typed};
use hlslsmith_reference::{Lanes, Observer, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cost::Cost;
use crate::health::Examiner;
use crate::tidy::Tidy;
use crate::tree::{Label, Node, exprs, functions, labels, walk};

pub(crate) struct Shader {
    pub case: Case,
    pub cost: Cost,
    pub tidy: Tidy,
    /// How many input words the shader declares.
    pub input_words: usize,
    history: History,
    /// Each call's share of its function's weight.
    call_weights: FxHashMap<Name, usize>,
}

/// What an expression gave the first time, after the conversions that its context applies.
pub(crate) struct Sample {
    pub ty: Type,
    pub bits: Vec<u32>,
    /// Some lane, trip or input set gave something else.
    pub varies: bool,
    /// Which of the typed nodes that share the label this is about. The outermost is the last to run.
    node: *const typed::Expr,
}

#[derive(Default)]
struct History {
    lanes: FxHashMap<Label, u64>,
    samples: FxHashMap<Label, Sample>,
    seen: FxHashSet<*const typed::Expr>,
}

impl Shader {
    pub(crate) fn observe(case: Case, examiner: &mut Examiner) -> Self {
        let mut history = History::default();
        let program = examiner.observe(&case, &mut history);
        let mut shader = Self {
            cost: Cost::of(&case, &case.to_string()),
            tidy: Tidy::sparing(&case.unit),
            input_words: program.map_or(0, |program| program.constant_words),
            history,
            call_weights: FxHashMap::default(),
            case,
        };
        for function in functions(&shader.case.unit) {
            let share = shader.weight(function) / calls(&shader.case.unit, &function.name).count().max(1);
            shader.call_weights.insert(function.name.clone(), share);
        }
        shader
    }

    pub(crate) fn unit(&self) -> &Unit {
        &self.case.unit
    }

    /// Roughly the tokens that would go with `root`, counting the functions that it keeps alive.
    pub(crate) fn weight<'a>(&self, root: impl Into<Node<'a>>) -> usize {
        let weight = |node| match node {
            Node::Expr(Expr { kind: ExprKind::Call(name, _), .. }) => {
                2 + self.call_weights.get(name).unwrap_or(&0)
            }
            _ => 1,
        };
        let mut total = 0;
        walk(root, &mut |node| total += weight(node));
        total
    }

    /// The lanes that ran some of `root`, in any input set.
    pub(crate) fn lanes<'a>(&self, root: impl Into<Node<'a>>) -> u64 {
        labels(root).filter_map(|label| self.history.lanes.get(&label)).fold(0, |all, lanes| all | lanes)
    }

    pub(crate) fn sample(&self, expr: &Expr) -> Option<&Sample> {
        self.history.samples.get(&expr.span)
    }

    /// A constant to stand for `expr`: the first value that it had, or zero.
    pub(crate) fn constant(&self, expr: &Expr) -> Expr {
        let kind = match (&expr.kind, self.sample(expr)) {
            (ExprKind::List(items), _) => {
                ExprKind::List(items.iter().map(|item| self.constant(item)).collect())
            }
            (ExprKind::Literal(_), _) => return expr.clone(),
            (_, Some(Sample { ty: ty @ (Type::Array(_) | Type::Struct(_)), .. })) => {
                ExprKind::Cast(type_name(ty), Box::new(integer(0)))
            }
            (_, Some(Sample { ty: Type::Vector(scalar, width), bits, .. }))
                if bits.iter().any(|&other| other != bits[0]) =>
            {
                let components = bits.iter().map(|&bits| scalar_constant(*scalar, bits));
                ExprKind::Construct(TypeName::Vector(*scalar, *width), components.collect())
            }
            (_, Some(Sample { ty: Type::Scalar(scalar) | Type::Vector(scalar, _), bits, .. })) => {
                return scalar_constant(*scalar, bits[0]);
            }
            _ => return integer(0),
        };
        kind.into()
    }
}

pub(crate) fn calls<'a>(unit: &'a Unit, name: &'a Name) -> impl Iterator<Item = &'a Expr> {
    exprs(unit).filter(move |expr| matches!(&expr.kind, ExprKind::Call(callee, _) if callee == name))
}

pub(crate) fn integer(value: u32) -> Expr {
    // Dialects disagree on the type of a large literal without a suffix.
    let is_small = i32::try_from(value).is_ok();
    ExprKind::Literal(if is_small { Literal::Int { value, hex: false } } else { Literal::Uint(value) }).into()
}

fn scalar_constant(scalar: Scalar, bits: u32) -> Expr {
    let float = f32::from_bits(bits);
    let magnitude = match scalar {
        Scalar::Bool | Scalar::Uint => return integer(bits),
        Scalar::Int => integer(bits.cast_signed().unsigned_abs()),
        Scalar::Half | Scalar::Float if float.is_finite() => {
            ExprKind::Literal(Literal::Float(float.abs())).into()
        }
        Scalar::Half | Scalar::Float => return integer(0),
    };
    if bits.cast_signed() < 0 {
        ExprKind::Unary(UnaryOp::Negate, Box::new(magnitude)).into()
    } else {
        magnitude
    }
}

fn type_name(ty: &Type) -> TypeName {
    match ty {
        Type::Void => TypeName::Void,
        Type::Scalar(scalar) => TypeName::Scalar(*scalar),
        Type::Vector(scalar, width) => TypeName::Vector(*scalar, *width),
        Type::Array(array) => {
            TypeName::Array(Box::new(type_name(&array.element)), Box::new(integer(array.length as u32)))
        }
        Type::Struct(record) => TypeName::Named(record.name.clone()),
    }
}

impl Observer<Lanes> for History {
    fn statement(&mut self, stmt: &typed::Stmt, lanes: u64) {
        *self.lanes.entry(stmt.span).or_default() |= lanes;
    }

    fn value(&mut self, expr: &typed::Expr, value: &[Value<Lanes>], lanes: u64) {
        if lanes == 0 {
            return;
        }
        *self.lanes.entry(expr.span).or_default() |= lanes;
        let node = std::ptr::from_ref(expr);
        if self.seen.insert(node) {
            let first = lanes.trailing_zeros() as usize;
            let bits = value.iter().map(|component| component.bits.lane(first)).collect();
            self.samples.insert(expr.span, Sample { ty: expr.ty.clone(), bits, varies: false, node });
        }
        if let Some(sample) =
            self.samples.get_mut(&expr.span).filter(|each| each.node == node && !each.varies)
        {
            let mut active = (0..u64::BITS as usize).filter(|lane| lanes >> lane & 1 == 1);
            sample.varies = active
                .any(|lane| value.iter().zip(&sample.bits).any(|(now, &first)| now.bits.lane(lane) != first));
        }
    }
}
