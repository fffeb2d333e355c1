//! The entry point: its stage, and the semantics of what goes in and out.

use rustc_hash::FxHashMap;

use super::Checker;
use super::function::is_static;
use crate::error::{Result, invalid, unsupported};
use crate::syntax::{self, Modifier, Name};
use crate::typed::{
    Direction, Entry, Expr, ExprKind, FunctionId, Parameter, Slot, Stage, Stmt, StmtKind, VariableId, Varying,
};
use crate::{Scalar, Span, Type, limits};

/// A [`Stage`] without its details.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StageKind {
    Pixel,
    Vertex,
    Compute,
}

/// `TEXCOORD1` is the base `TEXCOORD` with index 1. No index means 0, and case means nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Semantic {
    /// In capitals.
    pub base: Name,
    pub index: u32,
}

impl Semantic {
    pub fn new(text: &str) -> Self {
        let base = text.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let digits = &text[base.len()..];
        let index = if digits.is_empty() { 0 } else { digits.parse().unwrap_or(u32::MAX) };
        Self { base: Name::from(base).to_ascii_uppercase(), index }
    }
}

/// A scalar or vector within a parameter or the result.
struct Leaf {
    text: Name,
    ty: Type,
    parameter: Option<VariableId>,
    offset: usize,
    span: Span,
}

/// Splits one parameter, or the result, into leaves.
struct Splitter<'a> {
    leaves: &'a mut Vec<Leaf>,
    parameter: Option<VariableId>,
    span: Span,
}

impl Splitter<'_> {
    /// A semantic on an array or a struct numbers everything within it. `next` is the next one to give out.
    fn split(&mut self, ty: &Type, offset: usize, next: &mut Option<Name>) -> Result<()> {
        match ty {
            Type::Void => Ok(()),
            Type::Array(array) => (0..array.length).try_for_each(|index| {
                self.split(&array.element, offset + index * array.element.size(), next)
            }),
            Type::Struct(record) => record.fields.iter().try_for_each(|field| {
                let own = &mut field.semantic.clone();
                self.split(&field.ty, offset + field.offset, if next.is_some() { next } else { own })
            }),
            _ => {
                let Some(text) = next.take() else {
                    return invalid("every input and output of the entry point needs a semantic", self.span);
                };
                let Semantic { base, index } = Semantic::new(&text);
                *next =
                    Some(compact_str::format_compact!("{}{}", &text[..base.len()], index.saturating_add(1)));
                self.leaves.push(Leaf {
                    text,
                    ty: ty.clone(),
                    parameter: self.parameter,
                    offset,
                    span: self.span,
                });
                limits::VARYINGS.check(self.leaves.len(), self.span)
            }
        }
    }
}

impl Checker<'_> {
    pub(super) fn entry(&mut self, stage: Option<StageKind>) -> Result<Entry> {
        let function = self.main()?;
        let source = self.signatures[function.0].source;
        let may_be_compute = matches!(stage, None | Some(StageKind::Compute));
        let threads = if may_be_compute { self.threads(source)? } else { None };
        let (inputs, outputs) = self.leaves(function, source)?;
        let writes_position = outputs.iter().any(|leaf| Semantic::new(&leaf.text).base == "SV_POSITION");
        let stage = match (stage, threads) {
            (None | Some(StageKind::Compute), Some(threads)) => Stage::Compute { threads },
            (Some(StageKind::Compute), None) => {
                return invalid("a compute shader needs `[numthreads]`", source.span);
            }
            (Some(StageKind::Vertex), _) => Stage::Vertex,
            (None, None) if writes_position => Stage::Vertex,
            (None | Some(StageKind::Pixel), _) => Stage::Pixel,
        };
        Ok(Entry {
            stage,
            function,
            inputs: varyings(inputs, stage, false)?,
            outputs: varyings(outputs, stage, true)?,
        })
    }

    fn main(&self) -> Result<FunctionId> {
        let overloads = self.context.overloads.get("main").into_iter().flatten().copied();
        let mut defined = overloads.filter(|id| {
            let source = self.signatures[id.0].source;
            source.body.is_some() && !is_static(source)
        });
        match (defined.next(), defined.next()) {
            (Some(main), None) => Ok(main),
            (Some(_), Some(second)) => invalid("`main` cannot be overloaded", self.functions[second.0].span),
            (None, _) => invalid("there is no function `main`", Span::default()),
        }
    }

    /// The inputs and the outputs.
    fn leaves(&mut self, main: FunctionId, source: &syntax::Function) -> Result<(Vec<Leaf>, Vec<Leaf>)> {
        let (mut inputs, mut outputs, mut uniforms) = (Vec::new(), Vec::new(), None);
        let parameters = std::mem::take(&mut self.functions[main.0].parameters);
        for (parameter, written) in parameters.into_iter().zip(&source.parameters) {
            let declarator = &written.declarator;
            if written.modifiers.contains(&Modifier::Uniform) {
                let buffer = *uniforms.get_or_insert_with(|| self.new_constant_buffer(None));
                self.copy_from_uniform(main, parameter, declarator, buffer)?;
                continue;
            }
            for (leaves, unless) in [(&mut inputs, Direction::Out), (&mut outputs, Direction::In)] {
                if parameter.direction != unless {
                    let mut splitter =
                        Splitter { leaves, parameter: Some(parameter.variable), span: declarator.span };
                    splitter.split(
                        &self.variables[parameter.variable.0].ty,
                        0,
                        &mut declarator.semantic.clone(),
                    )?;
                }
            }
            self.functions[main.0].parameters.push(parameter);
        }
        let mut splitter = Splitter { leaves: &mut outputs, parameter: None, span: source.span };
        splitter.split(&self.functions[main.0].result, 0, &mut source.semantic.clone())?;
        Ok((inputs, outputs))
    }

    /// Turns a `uniform` parameter into a local variable that starts as a copy of a uniform.
    fn copy_from_uniform(
        &mut self,
        main: FunctionId,
        parameter: Parameter,
        source: &syntax::Declarator,
        buffer: usize,
    ) -> Result<()> {
        let (ty, span) = (self.variables[parameter.variable.0].ty.clone(), source.span);
        let uniform = self.new_variable(&source.name, ty.clone(), span)?;
        self.make_uniform(uniform, source, Some(buffer))?;
        let value = Expr { kind: ExprKind::Variable(uniform), ty, span };
        let copy = Stmt { kind: StmtKind::Declare(parameter.variable, Some(value)), span };
        self.functions[main.0].body.insert(0, copy);
        Ok(())
    }
}

fn varyings(leaves: Vec<Leaf>, stage: Stage, is_output: bool) -> Result<Vec<Varying>> {
    let (mut slots, mut users) = (FxHashMap::default(), 0);
    let varying = |leaf: Leaf| {
        let semantic = Semantic::new(&leaf.text);
        if is_output && slots.contains_key(&semantic) {
            return invalid(format!("the output `{}` is declared twice", leaf.text), leaf.span);
        }
        let system = system_slot(&leaf, &semantic, stage, is_output)?;
        let layout = (leaf.ty.size(), leaf.ty.component(0).is_float());
        let (slot, first_layout) = *slots.entry(semantic).or_insert_with(|| {
            users += u32::from(system.is_none());
            (system.unwrap_or_else(|| Slot::User(users - 1)), layout)
        });
        if layout != first_layout {
            return invalid(format!("the input `{}` is declared with two types", leaf.text), leaf.span);
        }
        let Leaf { text, ty, parameter, offset, .. } = leaf;
        Ok(Varying { slot, semantic: text, scalar: ty.component(0), width: ty.size(), parameter, offset })
    };
    leaves.into_iter().map(varying).collect()
}

/// `None` for a semantic of the user's own.
fn system_slot(leaf: &Leaf, semantic: &Semantic, stage: Stage, is_output: bool) -> Result<Option<Slot>> {
    let (slot, widest) = match (stage, is_output, semantic.base.as_str(), semantic.index) {
        (Stage::Pixel, false, "SV_POSITION", 0) | (Stage::Vertex, true, "SV_POSITION", 0) => {
            (Slot::Position, 4)
        }
        (Stage::Pixel, true, "SV_TARGET", index @ 0..8) => (Slot::Target(index), 4),
        (Stage::Vertex, false, "SV_VERTEXID", 0) => (Slot::VertexId, 1),
        (Stage::Vertex, false, "SV_POSITION", _) => return Ok(None),
        (Stage::Compute { .. }, false, "SV_DISPATCHTHREADID", 0) => (Slot::DispatchThreadId, 3),
        (Stage::Compute { .. }, false, "SV_GROUPTHREADID", 0) => (Slot::GroupThreadId, 3),
        (Stage::Compute { .. }, false, "SV_GROUPID", 0) => (Slot::GroupId, 3),
        (Stage::Compute { .. }, false, "SV_GROUPINDEX", 0) => (Slot::GroupIndex, 1),
        (Stage::Pixel | Stage::Vertex, _, base, _) if UNSUPPORTED.contains(&base) => {
            return unsupported(&format!("the semantic `{}`", leaf.text), leaf.span);
        }
        (Stage::Pixel, false, base, _) | (Stage::Vertex, _, base, _) if !base.starts_with("SV_") => {
            return Ok(None);
        }
        _ => {
            let side = if is_output { "output" } else { "input" };
            return invalid(format!("`{}` cannot be an {side} of this kind of shader", leaf.text), leaf.span);
        }
    };
    if is_output && leaf.ty.component(0) == Scalar::Bool {
        return unsupported("outputs of type `bool`", leaf.span);
    }
    if leaf.ty.size() > widest {
        return invalid(format!("`{}` cannot be a `{}`", leaf.text, leaf.ty), leaf.span);
    }
    Ok(Some(slot))
}

const UNSUPPORTED: &[&str] = &[
    "SV_BARYCENTRICS",
    "SV_CLIPDISTANCE",
    "SV_COVERAGE",
    "SV_CULLDISTANCE",
    "SV_DEPTH",
    "SV_DEPTHGREATEREQUAL",
    "SV_DEPTHLESSEQUAL",
    "SV_INNERCOVERAGE",
    "SV_INSTANCEID",
    "SV_ISFRONTFACE",
    "SV_PRIMITIVEID",
    "SV_RENDERTARGETARRAYINDEX",
    "SV_SAMPLEINDEX",
    "SV_SHADINGRATE",
    "SV_STENCILREF",
    "SV_VIEWID",
    "SV_VIEWPORTARRAYINDEX",
];
