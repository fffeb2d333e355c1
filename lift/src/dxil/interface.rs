//! The stage, and what goes in and out. Each row of a signature's element is a varying of its own.

use hlslsmith_dxil::{self as dxil, Component, Element, Entry, Intrinsic, SystemValue};
use hlslsmith_ir::{self as ir, Op, Port, Register};
use hlslsmith_machine::{Interpolation, Kind, Slot, Stage, Varying};
use smallvec::smallvec;

use super::Translator;
use super::operation::Call;
use crate::Result;
use crate::builder::{Builder, Scalar, Scalars};

/// The most threads in a group.
const MAX_THREADS: u64 = 1024;

/// By element, the register of each row.
pub(super) struct Signatures {
    inputs: Vec<Vec<Register>>,
    outputs: Vec<Vec<Register>>,
}

pub(super) fn empty_module(entry: &Entry) -> Result<ir::Module> {
    let mut module = ir::Module::new(match (entry.stage.as_str(), entry.threads) {
        ("ps", _) => Stage::Pixel,
        ("vs", _) => Stage::Vertex,
        ("cs", Some(threads)) => {
            let count = threads.iter().fold(1, |count: u64, &side| count.saturating_mul(side.into()));
            require!((1..=MAX_THREADS).contains(&count), "a group has {count} threads");
            Stage::Compute { threads }
        }
        ("cs", None) => invalid!("a compute shader has no group size"),
        (other, _) => unsupported!("shaders of the kind `{other}`"),
    });
    module.linkage.entry = Some(entry.name.clone());
    module.linkage.tests_early = entry.tests_early;
    Ok(module)
}

pub(super) fn kind(component: Component) -> Result<Kind> {
    Ok(match component {
        Component::Bool | Component::Uint | Component::Uint16 => Kind::Uint,
        Component::Int | Component::Int16 => Kind::Int,
        Component::Float | Component::Snorm | Component::Unorm => Kind::Float,
        Component::Half | Component::SnormHalf | Component::UnormHalf => Kind::Float,
        other => unsupported!("varyings and texels of the type `{other}`"),
    })
}

/// `None` for a semantic of the user's own.
fn system_slot(element: &Element, index: u32, is_vertex_input: bool) -> Result<Option<Slot>> {
    use SystemValue::*;
    Ok(Some(match element.system_value {
        Some(VertexId) if is_vertex_input => Slot::VertexId,
        Some(InstanceId) if is_vertex_input => Slot::InstanceId,
        _ if is_vertex_input => return Ok(Option::None),
        Some(None | VertexId | InstanceId) => return Ok(Option::None),
        Some(Position) => Slot::Position,
        Some(RenderTargetArrayIndex) => Slot::TargetIndex,
        Some(ViewportArrayIndex) => Slot::ViewportIndex,
        Some(ClipDistance) => Slot::ClipDistance(index),
        Some(CullDistance) => Slot::CullDistance(index),
        Some(PrimitiveId) => Slot::PrimitiveId,
        Some(IsFrontFace) => Slot::FrontFace,
        Some(Coverage) => Slot::Coverage,
        Some(Target) => Slot::Target(index),
        Some(Depth | DepthLessEqual | DepthGreaterEqual) => Slot::Depth,
        Some(StencilRef) => Slot::StencilReference,
        Some(SampleIndex) | Option::None => unsupported!("the semantic `{}`", element.name),
    }))
}

fn interpolation(element: &Element) -> Option<Interpolation> {
    use dxil::Interpolation::*;
    match element.interpolation {
        Undefined => None,
        Constant => Some(Interpolation::Flat),
        Linear | Centroid | Sample => Some(Interpolation::Perspective),
        NoPerspective | NoPerspectiveCentroid | NoPerspectiveSample => Some(Interpolation::NoPerspective),
    }
}

impl Signatures {
    pub(super) fn declare(entry: &Entry, builder: &mut Builder) -> Result<Self> {
        let (inputs, outputs);
        (builder.module.inputs, inputs) =
            ports(&entry.inputs, builder.module.stage == Stage::Vertex, builder)?;
        (builder.module.outputs, outputs) = ports(&entry.outputs, false, builder)?;
        Ok(Self { inputs, outputs })
    }
}

fn ports(
    elements: &[Element],
    is_vertex_input: bool,
    builder: &mut Builder,
) -> Result<(Vec<Port>, Vec<Vec<Register>>)> {
    let (mut ports, mut registers, mut users) = (Vec::<Port>::new(), Vec::new(), 0);
    for element in elements {
        let first = ports.len();
        for &index in &element.indices {
            let system = system_slot(element, index, is_vertex_input)?;
            users += u32::from(system.is_none());
            let slot = system.unwrap_or_else(|| Slot::User(users - 1));
            let semantic = format!("{}{index}", element.name);
            let is_new = system.is_none() || ports.iter().all(|port| port.varying.slot != slot);
            require!(is_new, "a signature has {semantic} twice");
            let usual = Varying::new(slot, kind(element.component)?, element.columns as u8);
            let interpolation = interpolation(element).unwrap_or(usual.interpolation);
            let register = builder.register(element.columns as usize);
            ports.push(Port { varying: Varying { semantic, interpolation, ..usual }, register });
        }
        registers.push(ports[first..].iter().map(|port| port.register).collect());
    }
    Ok((ports, registers))
}

impl Translator<'_> {
    /// The result of a call, if it reads an input or writes an output.
    pub(super) fn varying(&mut self, call: Call) -> Result<Option<Scalars>> {
        let word = match call.intrinsic {
            Intrinsic::LoadInput => match self.column(call)? {
                (Scalar::Constant(row), column) if (row as usize) < column.len() => column[row as usize],
                (row, column) => self.builder.pick(&column, row),
            },
            Intrinsic::StoreOutput => {
                let ((row, column), value) = (self.column(call)?, self.word(call.at(3)?)?);
                let is_unsigned = self.builder.module.outputs.iter().any(|port| {
                    port.varying.kind == Kind::Uint
                        && matches!(column[0], Scalar::Component(own, _) if own == port.register)
                });
                let value = self.builder.lengthened(value, self.module.type_of(call.at(3)?), is_unsigned);
                self.builder.bound(row, column.len() as u32);
                for (&place, own) in column.iter().zip(0..) {
                    let is_chosen = self.builder.with(Op::Eq, row, own);
                    let new = self.builder.compute_scalar(Op::Select, [is_chosen, value, place]);
                    if new != place {
                        self.builder.assign(&[place], &[new]);
                    }
                }
                return Ok(Some(Scalars::new()));
            }
            Intrinsic::Coverage => self.system_value(call, Slot::Coverage, 1)?,
            Intrinsic::ThreadId => self.system_value(call, Slot::DispatchThreadId, 3)?,
            Intrinsic::GroupId => self.system_value(call, Slot::GroupId, 3)?,
            Intrinsic::ThreadIdInGroup => self.system_value(call, Slot::GroupThreadId, 3)?,
            Intrinsic::FlattenedThreadIdInGroup => self.system_value(call, Slot::GroupIndex, 1)?,
            _ => return Ok(None),
        };
        Ok(Some(smallvec![call.result.map_or(word, |ty| self.builder.shortened(word, &self.module[ty]))]))
    }

    /// The row that a call names, and its column in each row of its element.
    fn column(&mut self, call: Call) -> Result<(Scalar, Scalars)> {
        let (element, row, column) =
            (self.literal(call, 0)?, self.word(call.at(1)?)?, self.literal(call, 2)?);
        let Signatures { inputs, outputs } = &self.signatures;
        let rows =
            if call.intrinsic == Intrinsic::LoadInput { inputs } else { outputs }.get(element as usize);
        let has_column = |rows: &&Vec<Register>| {
            rows.first().is_some_and(|&first| column < self.builder.module.width(first).into())
        };
        let Some(rows) = rows.filter(has_column) else {
            invalid!("{} names a part that its signature lacks", call.intrinsic)
        };
        Ok((row, rows.iter().map(|&register| Scalar::Component(register, column as u8)).collect()))
    }

    /// An input that no signature lists.
    fn system_value(&mut self, call: Call, slot: Slot, width: u8) -> Result<Scalar> {
        let fits = match self.builder.module.stage {
            Stage::Pixel => slot == Slot::Coverage,
            Stage::Vertex => false,
            Stage::Compute { .. } => slot != Slot::Coverage,
        };
        require!(fits, "this stage has no {}", call.intrinsic);
        let known = self.builder.module.inputs.iter().find(|port| port.varying.slot == slot);
        let register = known.map(|port| port.register).unwrap_or_else(|| {
            let register = self.builder.register(width.into());
            self.builder
                .module
                .inputs
                .push(Port { varying: Varying::new(slot, Kind::Uint, width), register });
            register
        });
        let component = if width > 1 { self.literal(call, 0)? } else { 0 };
        require!(component < width.into(), "{} has no component {component}", call.intrinsic);
        Ok(Scalar::Component(register, component as u8))
    }
}
