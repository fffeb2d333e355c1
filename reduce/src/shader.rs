//! The best shader so far, with what running it on the reference has shown.

use hlslsmith_hlsl::NodeId;
use hlslsmith_hlsl::syntax::{Expr, ExprKind, Function, Literal, Name, TypeName, UnaryOp, Unit};
use hlslsmith_hlsl::walk::{Node, exprs, ids, nodes, walk};
use hlslsmith_hlsl::{Case, Given, Number, Scalar, Type, typed};
use hlslsmith_machine::{Lanes, Value};
use hlslsmith_reference::Observer;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cost::Cost;
use crate::health::Examiner;
use crate::tidy::Tidy;

pub(crate) struct Shader {
    pub case: Case,
    pub cost: Cost,
    pub tidy: Tidy,
    /// How many input words the shader declares.
    pub input_words: usize,
    /// What the only input set puts in each resource. Empty if there are more sets.
    contents: Vec<Given>,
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
    /// Which of the typed nodes that share the id this is about. The outermost is the last to run.
    node: *const typed::Expr,
}

#[derive(Default)]
struct History {
    lanes: FxHashMap<NodeId, u64>,
    samples: FxHashMap<NodeId, Sample>,
    seen: FxHashSet<*const typed::Expr>,
}

impl Shader {
    pub(crate) fn observe(case: Case, examiner: &mut Examiner) -> Self {
        let mut history = History::default();
        let program = examiner.observe(&case, &mut history);
        let contents = match (&program, &case.inputs[..]) {
            (Some(program), [set]) if !set.contents.is_empty() => {
                program.environment(set).map_or(Vec::new(), |it| program.signature().spell_out(&it).contents)
            }
            _ => Vec::new(),
        };
        let mut shader = Self {
            contents,
            cost: Cost::of(&case, &case.to_string()),
            tidy: Tidy::sparing(&case.unit, case.options.entry_point().name),
            input_words: program.map_or(0, |program| program.interface.constants().len()),
            history,
            call_weights: FxHashMap::default(),
            case,
        };
        for function in all_functions(&shader.case.unit) {
            let share = shader.weight(function) / calls(&shader.case.unit, &function.name).count().max(1);
            shader.call_weights.insert(function.name.clone(), share);
        }
        shader
    }

    /// The name of the entry point.
    pub(crate) fn entry(&self) -> &str {
        self.case.options.entry_point().name
    }

    /// The words of the resource that `given` names, or of the first in its array.
    pub(crate) fn words_of(&self, given: &Given) -> Option<&[Number]> {
        let is_named = |own: &&Given| matches!(own.name.strip_prefix(&given.name), Some("" | "[0]"));
        self.contents.iter().find(is_named)?.values.as_deref()
    }

    pub(crate) fn unit(&self) -> &Unit {
        &self.case.unit
    }

    /// Roughly the tokens that would go with `root`, counting the functions that it keeps alive.
    pub(crate) fn weight<'a>(&self, root: impl Into<Node<'a>>) -> usize {
        let weight = |node| match node {
            Node::Expr(expr) => {
                expr.call().map_or(1, |(name, _)| 2 + self.call_weights.get(name).unwrap_or(&0))
            }
            _ => 1,
        };
        let mut total = 0;
        walk(root, &mut |node| total += weight(node));
        total
    }

    /// The lanes that ran some of `root`, in any input set.
    pub(crate) fn lanes<'a>(&self, root: impl Into<Node<'a>>) -> u64 {
        ids(root).filter_map(|id| self.history.lanes.get(&id)).fold(0, |all, lanes| all | lanes)
    }

    pub(crate) fn sample(&self, expr: &Expr) -> Option<&Sample> {
        self.history.samples.get(&expr.id())
    }

    /// A constant to stand for `expr`: the first value that it had, or zero.
    pub(crate) fn constant(&self, expr: &Expr) -> Expr {
        let kind = match (&expr.kind, self.sample(expr)) {
            (ExprKind::List(items), _) => {
                ExprKind::List(items.iter().map(|item| self.constant(item)).collect())
            }
            (ExprKind::Literal(_), _) | (_, Some(Sample { ty: Type::Resource(_), .. })) => {
                return expr.clone();
            }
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

/// Also methods, templates and those in namespaces.
pub(crate) fn all_functions(unit: &Unit) -> impl Iterator<Item = &Function> {
    nodes(unit).filter_map(|node| if let Node::Function(function) = node { Some(function) } else { None })
}

pub(crate) fn calls<'a>(unit: &'a Unit, name: &'a Name) -> impl Iterator<Item = &'a Expr> {
    exprs(unit).filter(move |expr| expr.call().is_some_and(|(callee, _)| callee == name))
}

pub(crate) fn integer(value: u32) -> Expr {
    // Dialects disagree on the type of a large literal without a suffix.
    let is_small = i32::try_from(value).is_ok();
    ExprKind::Literal(if is_small { Literal::Int { value, hex: false } } else { Literal::Uint(value) }).into()
}

fn scalar_constant(scalar: Scalar, bits: u32) -> Expr {
    let float = f32::from_bits(bits);
    let magnitude = match scalar {
        Scalar::Int | Scalar::Min16Int | Scalar::Min12Int => integer(bits.cast_signed().unsigned_abs()),
        _ if !scalar.is_float() => return integer(bits),
        _ if scalar.bytes() == 4 && float.is_finite() => {
            ExprKind::Literal(Literal::float(float.abs())).into()
        }
        _ => return integer(0),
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
        Type::Matrix(scalar, matrix) => TypeName::Matrix(*scalar, *matrix),
        Type::Array(array) => {
            TypeName::Array(Box::new(type_name(&array.element)), Box::new(integer(array.length as u32)))
        }
        Type::Struct(record) => TypeName::Named(record.name.clone()),
        Type::Resource(it) => {
            TypeName::resource(it.kind, it.kind.has_element().then(|| type_name(&it.element)))
        }
    }
}

impl Observer<Lanes> for History {
    fn statement(&mut self, stmt: &typed::Stmt, lanes: u64) {
        *self.lanes.entry(stmt.id()).or_default() |= lanes;
    }

    fn value(&mut self, expr: &typed::Expr, value: &[Value<Lanes>], lanes: u64) {
        if lanes == 0 {
            return;
        }
        *self.lanes.entry(expr.id()).or_default() |= lanes;
        let node = std::ptr::from_ref(expr);
        if self.seen.insert(node) {
            let first = lanes.trailing_zeros() as usize;
            let bits = value.iter().map(|component| component.bits.lane(first)).collect();
            self.samples.insert(expr.id(), Sample { ty: expr.ty.clone(), bits, varies: false, node });
        }
        if let Some(sample) =
            self.samples.get_mut(&expr.id()).filter(|each| each.node == node && !each.varies)
        {
            let mut active = (0..u64::BITS as usize).filter(|lane| lanes >> lane & 1 == 1);
            sample.varies = active
                .any(|lane| value.iter().zip(&sample.bits).any(|(now, &first)| now.bits.lane(lane) != first));
        }
    }
}
