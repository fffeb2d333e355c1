//! The entry point: its stage, and the semantics of what goes in and out.

use hlslsmith_machine::{Interface, Interpolation, Semantic, Slot, Stage, Varying};
use rustc_hash::FxHashMap;

use super::Checker;
use super::attribute::find;
use super::function::is_static;
use super::modifier::{Modifiers, Site};
use crate::error::{Result, invalid, unsupported};
use crate::syntax::{self, Modifier, Name};
use crate::typed::{
    Direction, Entry, Expr, ExprKind, FunctionId, Parameter, Port, Stmt, StmtKind, VariableId,
};
use crate::{Major, Matrix, Scalar, Span, StageKind, Type, limits};

/// A scalar or vector within a parameter or the result.
struct Leaf {
    text: Name,
    ty: Type,
    parameter: Option<VariableId>,
    offset: usize,
    stride: usize,
    location: Option<u32>,
    interpolation: Option<Interpolation>,
    span: Span,
}

/// Splits one parameter, or the result, into leaves.
struct Splitter<'a> {
    leaves: &'a mut Vec<Leaf>,
    parameter: Option<VariableId>,
    /// The outermost that is stated.
    interpolation: Option<Interpolation>,
    /// Of the next leaf, if that is stated.
    location: Option<u32>,
    /// Of a matrix that states none.
    usual_order: Major,
    orders_varyings: Option<bool>,
    span: Span,
}

impl Splitter<'_> {
    /// A semantic on an array or a struct numbers everything within it. `next` is the next one to give out.
    fn split(&mut self, ty: &Type, offset: usize, next: &mut Option<Name>) -> Result<()> {
        match ty {
            Type::Void => Ok(()),
            Type::Matrix(scalar, matrix) => self.matrix(*scalar, *matrix, offset, next),
            Type::Resource(_) => {
                invalid("a resource can enter the entry point only as a `uniform`", self.span)
            }
            Type::Array(array) => (0..array.length).try_for_each(|index| {
                self.split(&array.element, offset + index * array.element.size(), next)
            }),
            Type::Struct(record) => record.fields.iter().try_for_each(|field| {
                let own = &mut field.semantic.clone();
                let interpolation = self.interpolation.or(field.interpolation);
                let location = field.location.or(self.location);
                let mut inner = Splitter { leaves: self.leaves, interpolation, location, ..*self };
                inner.split(&field.ty, offset + field.offset, if next.is_some() { next } else { own })?;
                self.location = self.location.and(inner.location);
                Ok(())
            }),
            _ => self.leaf(ty.clone(), offset, 1, next),
        }
    }

    fn matrix(
        &mut self,
        scalar: Scalar,
        matrix: Matrix,
        offset: usize,
        next: &mut Option<Name>,
    ) -> Result<()> {
        let by_columns = match (matrix.major.unwrap_or(self.usual_order), self.orders_varyings) {
            // SPIR-V has no matrix of one column, so it becomes a vector.
            (_, Some(false)) => matrix.columns == 1,
            (Major::Row, Some(true)) => false,
            (Major::Column, Some(true)) => true,
            (Major::Row, None) if matrix.columns > 1 => false,
            (_, None) => {
                return unsupported(
                    "a matrix as an input or output that compilers split differently",
                    self.span,
                );
            }
        };
        let Matrix { rows, columns, .. } = matrix;
        let (count, step, width, stride) =
            if by_columns { (columns, 1, rows, columns) } else { (rows, columns, columns, 1) };
        (0..count).try_for_each(|index| {
            self.leaf(Type::Vector(scalar, width), offset + usize::from(index * step), stride.into(), next)
        })
    }

    fn leaf(&mut self, ty: Type, offset: usize, stride: usize, next: &mut Option<Name>) -> Result<()> {
        let Self { parameter, location, interpolation, span, .. } = *self;
        self.location = location.map(|location| location + 1);
        let Some(text) = next.take() else {
            return invalid("every input and output of the entry point needs a semantic", span);
        };
        let Semantic { base, index } = Semantic::new(&text);
        *next = Some(compact_str::format_compact!("{}{}", &text[..base.len()], index.saturating_add(1)));
        self.leaves.push(Leaf { text, ty, parameter, offset, stride, location, interpolation, span });
        limits::VARYINGS.check(self.leaves.len(), span)
    }
}

impl<'a> Checker<'a> {
    pub(super) fn entry(&mut self, stage: Option<StageKind>) -> Result<(Entry, Interface)> {
        let function = self.main()?;
        self.signatures[function.0].obstacle.clone().map_or(Ok(()), Err)?;
        let source = self.signatures[function.0].source;
        if let Some((stage, attribute)) =
            OTHER_STAGES.iter().find_map(|(name, stage)| Some((stage, find(&source.attributes, name)?)))
        {
            return unsupported(stage, attribute.span);
        }
        let may_be_compute = matches!(stage, None | Some(StageKind::Compute));
        let first = self.signatures[function.0].first;
        let has_own = !self.rules().declares_as_fxc && !source.attributes.is_empty();
        let attributed = if has_own { source } else { first };
        let threads = if may_be_compute { self.threads(attributed)? } else { None };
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
        let mut interface = Interface::new(stage);
        interface.entry = source.name.to_string();
        interface.tests_early =
            stage == Stage::Pixel && find(&attributed.attributes, "earlydepthstencil").is_some();
        if let Some(attribute) = find(&attributed.attributes, "WaveOpsIncludeHelperLanes") {
            return unsupported("`WaveOpsIncludeHelperLanes`", attribute.span);
        }
        interface.teamwork.wave_sizes = self.wave_sizes(&attributed.attributes)?;
        let inputs = ports(inputs, stage, false, &mut interface.inputs)?;
        Ok((
            Entry { function, inputs, outputs: ports(outputs, stage, true, &mut interface.outputs)? },
            interface,
        ))
    }

    fn main(&self) -> Result<FunctionId> {
        let name = self.entry_name;
        let overloads = self.global_functions(name);
        let mut defined = overloads.filter(|id| {
            let source = self.signatures[id.0].source;
            source.body.is_some() && !is_static(source)
        });
        match (defined.next(), defined.next()) {
            (Some(main), None) => Ok(main),
            (Some(_), Some(second)) => {
                invalid(format!("`{name}` cannot be overloaded"), self.functions[second.0].span)
            }
            (None, _) => {
                invalid(format!("there is no function `{name}`; `-E` names the entry point"), Span::default())
            }
        }
    }

    /// The inputs and the outputs.
    fn leaves(&mut self, main: FunctionId, source: &'a syntax::Function) -> Result<(Vec<Leaf>, Vec<Leaf>)> {
        let (mut inputs, mut outputs, mut uniforms) = (Vec::new(), Vec::new(), None);
        let (usual_order, orders_varyings) = (self.usual_order(), self.context.typing.orders_varyings);
        let parameters = std::mem::take(&mut self.functions[main.0].parameters);
        for (parameter, written) in parameters.into_iter().zip(&source.parameters) {
            let declarator = &written.declarator;
            let is_resource = self.variables[parameter.variable.0].ty.innermost().resource().is_some();
            if written.modifiers.contains(&Modifier::Uniform) || is_resource {
                let buffer = *uniforms.get_or_insert_with(|| {
                    self.new_constant_buffer("$Params", Default::default(), source.span)
                });
                self.copy_from_uniform(main, parameter, declarator, buffer)?;
                continue;
            }
            let interpolation =
                Modifiers::new(&written.modifiers, Site::Parameter, declarator.span)?.interpolation();
            let location = self.location(&declarator.attributes)?;
            for (leaves, unless) in [(&mut inputs, Direction::Out), (&mut outputs, Direction::In)] {
                if parameter.direction != unless {
                    let mut splitter = Splitter {
                        leaves,
                        parameter: Some(parameter.variable),
                        interpolation,
                        location,
                        usual_order,
                        orders_varyings,
                        span: declarator.span,
                    };
                    splitter.split(
                        &self.variables[parameter.variable.0].ty,
                        0,
                        &mut declarator.semantic.clone(),
                    )?;
                }
            }
            self.functions[main.0].parameters.push(parameter);
        }
        let mut splitter = Splitter {
            leaves: &mut outputs,
            parameter: None,
            interpolation: None,
            location: self.location(&source.attributes)?,
            usual_order,
            orders_varyings,
            span: source.span,
        };
        splitter.split(&self.functions[main.0].result, 0, &mut source.semantic.clone())?;
        Ok((inputs, outputs))
    }

    /// Turns a `uniform` parameter into a local variable that starts as a copy of a uniform.
    fn copy_from_uniform(
        &mut self,
        main: FunctionId,
        parameter: Parameter,
        source: &'a syntax::Declarator,
        buffer: usize,
    ) -> Result<()> {
        let (ty, span) = (self.variables[parameter.variable.0].ty.clone(), source.span);
        let uniform = self.new_variable(&source.name, ty.clone(), span)?;
        self.make_uniform(uniform, source, &[], Some(buffer))?;
        let value = Expr { kind: ExprKind::Variable(uniform), ty, span };
        let copy = Stmt { kind: StmtKind::Declare(parameter.variable, Some(value)), span };
        self.functions[main.0].body.insert(0, copy);
        Ok(())
    }
}

/// Also adds each to `varyings`, unless it is an input that is there already.
fn ports(leaves: Vec<Leaf>, stage: Stage, is_output: bool, varyings: &mut Vec<Varying>) -> Result<Vec<Port>> {
    let (mut slots, mut users) = (FxHashMap::default(), 0);
    let port = |leaf: Leaf| {
        let semantic = Semantic::new(&leaf.text);
        if is_output && slots.contains_key(&semantic) {
            return invalid(format!("the output `{}` is declared twice", leaf.text), leaf.span);
        }
        if leaf.ty.component(0).bytes() == 8 {
            return unsupported("inputs and outputs of 64 bits", leaf.span);
        }
        let system = system_slot(&leaf, &semantic, stage, is_output)?;
        let layout = (leaf.ty.size(), leaf.ty.component(0).is_float());
        let (slot, first_layout) = *slots.entry(semantic).or_insert_with(|| {
            users += u32::from(system.is_none());
            (system.unwrap_or_else(|| Slot::User(leaf.location.unwrap_or(users - 1))), layout)
        });
        if matches!((slot, leaf.location), (Slot::Target(target), Some(location)) if location != target) {
            return unsupported("a render target at another location than its own", leaf.span);
        }
        if slots.values().filter(|(other, _)| *other == slot).count() > 1 && system.is_none() {
            return invalid(format!("`{}` has the location of another", leaf.text), leaf.span);
        }
        if layout != first_layout {
            return invalid(format!("the input `{}` is declared with two types", leaf.text), leaf.span);
        }
        let Leaf { text, ty, parameter, offset, stride, interpolation, .. } = leaf;
        let port = Port { slot, scalar: ty.component(0), width: ty.size(), parameter, offset, stride };
        if varyings.iter().all(|earlier| earlier.slot != slot) {
            let usual = Varying::new(slot, port.external().kind(), port.width as u8);
            let interpolation =
                interpolation.filter(|_| port.scalar.is_float()).unwrap_or(usual.interpolation);
            varyings.push(Varying { semantic: text.into(), interpolation, ..usual });
        }
        Ok(port)
    };
    leaves.into_iter().map(port).collect()
}

/// `None` for a semantic of the user's own.
fn system_slot(leaf: &Leaf, semantic: &Semantic, stage: Stage, is_output: bool) -> Result<Option<Slot>> {
    let is_between = matches!((stage, is_output), (Stage::Vertex, true) | (Stage::Pixel, false));
    let (slot, widest) = match (stage, is_output, semantic.base.as_str(), semantic.index) {
        (Stage::Pixel, false, "SV_POSITION", 0) | (Stage::Vertex, true, "SV_POSITION", 0) => {
            (Slot::Position, 4)
        }
        (Stage::Pixel, true, "SV_TARGET", index @ 0..8) => (Slot::Target(index), 4),
        (Stage::Vertex, false, "SV_VERTEXID", 0) => (Slot::VertexId, 1),
        (Stage::Vertex, false, "SV_INSTANCEID", 0) => (Slot::InstanceId, 1),
        (Stage::Pixel, false, "SV_PRIMITIVEID", 0) => (Slot::PrimitiveId, 1),
        // As an integer, it is all ones to some compilers and 1 to others.
        (Stage::Pixel, false, "SV_ISFRONTFACE", 0) if leaf.ty.component(0) == Scalar::Bool => {
            (Slot::FrontFace, 1)
        }
        (Stage::Pixel, _, "SV_COVERAGE", 0) => (Slot::Coverage, 1),
        (Stage::Pixel, true, "SV_DEPTH" | "SV_DEPTHGREATEREQUAL" | "SV_DEPTHLESSEQUAL", 0) => {
            (Slot::Depth, 1)
        }
        (Stage::Pixel, true, "SV_STENCILREF", 0) => (Slot::StencilReference, 1),
        (_, _, "SV_CLIPDISTANCE", index @ 0..2) if is_between => (Slot::ClipDistance(index), 4),
        (_, _, "SV_CULLDISTANCE", index @ 0..2) if is_between => (Slot::CullDistance(index), 4),
        (_, _, "SV_RENDERTARGETARRAYINDEX", 0) if is_between => (Slot::TargetIndex, 1),
        (_, _, "SV_VIEWPORTARRAYINDEX", 0) if is_between => (Slot::ViewportIndex, 1),
        (Stage::Pixel, false, "SV_SAMPLEINDEX", _) => return unsupported("multisampling", leaf.span),
        (Stage::Vertex, false, "SV_POSITION", _) => return Ok(None),
        (Stage::Compute { .. }, false, "SV_DISPATCHTHREADID", 0) => (Slot::DispatchThreadId, 3),
        (Stage::Compute { .. }, false, "SV_GROUPTHREADID", 0) => (Slot::GroupThreadId, 3),
        (Stage::Compute { .. }, false, "SV_GROUPID", 0) => (Slot::GroupId, 3),
        (Stage::Compute { .. }, false, "SV_GROUPINDEX", 0) => (Slot::GroupIndex, 1),
        (Stage::Pixel | Stage::Vertex, _, base, _) if UNSUPPORTED.contains(&base) => {
            return unsupported(&format!("the semantic `{}`", leaf.text), leaf.span);
        }
        // Other stages define it, and a pixel shader takes it as any other.
        (Stage::Pixel, false, "SV_INSTANCEID", 0) | (Stage::Vertex, true, "SV_INSTANCEID", 0) => {
            return Ok(None);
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
    "SV_CULLDISTANCE",
    "SV_INNERCOVERAGE",
    "SV_ISFRONTFACE",
    "SV_SHADINGRATE",
    "SV_VIEWID",
];

/// Attributes that only the entry points of other stages have.
const OTHER_STAGES: &[(&str, &str)] =
    &[("maxvertexcount", "geometry shaders"), ("domain", "tessellation"), ("outputtopology", "mesh shaders")];
