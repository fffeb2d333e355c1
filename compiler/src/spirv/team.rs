//! Operations on waves and quads, derivatives, barriers and atomics, and what a module with those must ask for.

use hlslsmith_ir::{Module, Stmt, contains, walk};
use hlslsmith_machine::{Access, Atomic, Barrier, Combine, Exchange, Format, Kind, Role, Shape, Stage};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{
    BuiltIn, Capability, Decoration, ExecutionMode, GroupOperation, MemorySemantics, Op, Scope, StorageClass,
    Word,
};

use super::values::Part;
use super::writer::{Scalar, Type, Value, Writer, ids};
use crate::Error;

const PARTITIONED: Option<&str> = Some("SPV_NV_shader_subgroup_partitioned");

/// Also gives one channel to the texels that atomics change, since Direct3D's bytecode does not keep that.
pub(super) fn prepare_atomics(module: &mut Module) -> Result<(), Error> {
    let (mut lacking, mut texels) = (None, Vec::new());
    walk(&module.functions[0].body, &mut |stmt| {
        let Stmt::Access(it) = stmt else { return };
        let (Access::Atomic(atomic), resource) = (it.access, module.resource(it.resource.resource)) else {
            return;
        };
        let is_texel = matches!(resource.shape, Shape::Texels { .. });
        texels.extend(is_texel.then_some(it.resource.resource));
        let is_short = |other: &Stmt| matches!(other, Stmt::Access(other) if other.resource.resource == it.resource.resource && matches!(other.access, Access::LoadShorts | Access::StoreShorts));
        lacking = lacking.or(match () {
            () if it.argument(Role::Value).is_some_and(|value| value.width > 1) => {
                Some("atomic operations on 64 bits")
            }

            () if is_texel && resource.element[0] == Kind::Float && atomic != Atomic::Exchange => {
                Some("atomic comparisons of float texels")
            }
            () if resource.ends_in_short || module.has(&is_short) => {
                Some("atomic operations on a buffer with 16-bit numbers")
            }
            () => None,
        });
    });
    texels.into_iter().for_each(|id| module.resources[id.0 as usize].element.truncate(1));
    lacking.map_or(Ok(()), |feature| Err(Error::unsupported(feature)))
}

fn looks_at_quad(stmt: &Stmt) -> bool {
    match stmt {
        Stmt::Exchange { exchange, .. } => !exchange.is_of_wave(),
        Stmt::Access(it) => it.takes_derivatives(),
        _ => false,
    }
}

/// Whether a lane that was discarded may be looked at, so that it must not be killed.
pub(super) fn needs_helpers(body: &[Stmt], has_discarded: &mut bool) -> bool {
    body.iter().any(|stmt| {
        let discards = |inner: &Stmt| matches!(inner, Stmt::Discard(_));
        *has_discarded |= discards(stmt)
            || matches!(stmt, Stmt::Loop(_)) && contains(std::slice::from_ref(stmt), &discards);
        *has_discarded && looks_at_quad(stmt)
            || stmt.bodies().any(|inner| needs_helpers(inner, has_discarded))
    })
}

/// Whether lanes may have parted at an operation on a wave or a quad. Few devices promise what happens then, so a
/// module that can do without does not ask.
pub(super) fn needs_reconvergence(body: &[Stmt]) -> bool {
    let meets = |stmt: &Stmt| matches!(stmt, Stmt::Exchange { exchange, .. } if exchange.looks() && !matches!(exchange, Exchange::Derivative { .. }));
    let holds = |stmt: &Stmt, test: &dyn Fn(&Stmt) -> bool| stmt.bodies().any(|inner| contains(inner, &test));
    let first_exit =
        body.iter().position(|stmt| holds(stmt, &|inner| *inner == Stmt::Return)).unwrap_or(body.len());
    body.iter().any(|stmt| holds(stmt, &meets)) || body[first_exit..].iter().any(meets)
}

impl Writer {
    /// Adds the execution modes of a module whose entry point has been declared.
    pub(super) fn declare_teamwork(&mut self, module: &Module, main: Word) {
        let mut modes = Vec::new();
        if module.linkage.reconverges {
            self.module.extensions.push(Instruction::new(
                Op::Extension,
                None,
                None,
                vec!["SPV_KHR_maximal_reconvergence".into()],
            ));
            modes.push(ExecutionMode::MaximallyReconvergesKHR);
        }
        let derives = |stmt: &Stmt| match stmt {
            Stmt::Exchange { exchange, .. } => matches!(exchange, Exchange::Derivative { .. }),
            other => looks_at_quad(other),
        };
        if let Stage::Compute { threads: [x, y, _] } = module.stage
            && module.has(&derives)
        {
            let (capability, mode) = if x % 2 == 0 && y % 2 == 0 {
                (Capability::ComputeDerivativeGroupQuadsKHR, ExecutionMode::DerivativeGroupQuadsKHR)
            } else {
                (Capability::ComputeDerivativeGroupLinearKHR, ExecutionMode::DerivativeGroupLinearKHR)
            };
            self.require(capability, Some("SPV_NV_compute_shader_derivatives"));
            modes.push(mode);
        }
        let declare = |mode: ExecutionMode| {
            Instruction::new(Op::ExecutionMode, None, None, vec![Operand::IdRef(main), mode.into()])
        };
        self.module.execution_modes.extend(modes.into_iter().map(declare));
    }

    /// `rest` are the lane to read, or the set of lanes.
    pub(super) fn exchange(
        &mut self,
        exchange: Exchange,
        format: Format,
        value: Part,
        rest: &[Part],
    ) -> Value {
        use Capability::*;
        let (truth, ballot) = (Scalar::Bool.vector(1), Scalar::Uint.vector(4));
        let scalar = match (exchange, format.kind) {
            (Exchange::Ballot, _) => Scalar::Bool,
            (_, Kind::Float) => Scalar::Float.at(format.width),
            _ => Scalar::Uint.at(format.width),
        };
        let value = self.gather(&[value], scalar);
        let (own, ty) = (Operand::IdRef(value.id), value.ty);
        let combined = |combine, operation: GroupOperation| {
            (arithmetic(combine, format.kind), ty, vec![operation.into(), own.clone()])
        };
        let (capability, (op, ty, operands)) = match exchange {
            Exchange::LaneIndex => return self.seat(BuiltIn::SubgroupLocalInvocationId),
            Exchange::LaneCount => return self.seat(BuiltIn::SubgroupSize),
            Exchange::IsHelper => {
                self.require(DemoteToHelperInvocation, Some("SPV_EXT_demote_to_helper_invocation"));
                return self.value(Op::IsHelperInvocationEXT, truth, Vec::new());
            }
            Exchange::Derivative { is_down, is_fine } => {
                self.require(DerivativeControl, None);
                let op = [[Op::DPdxCoarse, Op::DPdxFine], [Op::DPdyCoarse, Op::DPdyFine]]
                    [usize::from(is_down)][usize::from(is_fine)];
                return self.apply(op, &[value]);
            }
            Exchange::QuadAt => return self.quad_at(value, rest[0]),
            Exchange::Match => {
                self.use_subgroups(GroupNonUniformPartitionedEXT, PARTITIONED);
                return self.value(Op::GroupNonUniformPartitionEXT, ballot, vec![own]);
            }
            Exchange::MultiPrefix(combine) => {
                self.use_subgroups(GroupNonUniformPartitionedEXT, PARTITIONED);
                let (op, ty, mut operands) = combined(combine, GroupOperation::PartitionedExclusiveScanEXT);
                operands.push(Operand::IdRef(self.gather(rest, Scalar::Uint).id));
                (GroupNonUniformArithmetic, (op, ty, operands))
            }
            Exchange::IsFirst => (GroupNonUniform, (Op::GroupNonUniformElect, truth, Vec::new())),
            Exchange::Ballot => (GroupNonUniformBallot, (Op::GroupNonUniformBallot, ballot, vec![own])),
            Exchange::AllEqual => (GroupNonUniformVote, (Op::GroupNonUniformAllEqual, truth, vec![own])),
            Exchange::Reduce(combine) => {
                (GroupNonUniformArithmetic, combined(combine, GroupOperation::Reduce))
            }
            Exchange::Prefix(combine) => {
                (GroupNonUniformArithmetic, combined(combine, GroupOperation::ExclusiveScan))
            }
            Exchange::ReadFirst => {
                (GroupNonUniformBallot, (Op::GroupNonUniformBroadcastFirst, ty, vec![own]))
            }
            Exchange::ReadAt => (
                GroupNonUniformShuffle,
                (Op::GroupNonUniformShuffle, ty, ids([value.id, self.gather(rest, Scalar::Uint).id])),
            ),
            Exchange::QuadSwap(bits) => (
                GroupNonUniformQuad,
                (Op::GroupNonUniformQuadSwap, ty, ids([value.id, self.uint(u32::from(bits) - 1).id])),
            ),
        };
        self.on_subgroup(capability, op, ty, operands)
    }

    fn use_subgroups(&mut self, capability: Capability, extension: Option<&str>) {
        self.minor_version = self.minor_version.max(3);
        self.require(Capability::GroupNonUniform, None);
        self.require(capability, extension);
    }

    fn on_subgroup(&mut self, capability: Capability, op: Op, ty: Type, mut operands: Vec<Operand>) -> Value {
        self.use_subgroups(capability, None);
        operands.insert(0, Operand::IdScope(self.uint(Scope::Subgroup as u32).id));
        self.value(op, ty, operands)
    }

    /// Before SPIR-V 1.5 the lane must be a constant.
    fn quad_at(&mut self, value: Value, lane: Part) -> Value {
        let read = |this: &mut Self, lane: u32| {
            let operands = ids([value.id, this.uint(lane).id]);
            this.on_subgroup(
                Capability::GroupNonUniformQuad,
                Op::GroupNonUniformQuadBroadcast,
                value.ty,
                operands,
            )
        };
        if let Part::Constant(lane) = lane {
            return read(self, lane & 3);
        }
        let (lane, first) = (self.gather(&[lane], Scalar::Uint), read(self, 0));
        (1..4).fold(first, |otherwise, own| {
            let (is_chosen, then) = (self.compare(Op::IEqual, lane, own.into()), read(self, own));
            self.apply(Op::Select, &[is_chosen, then, otherwise])
        })
    }

    fn seat(&mut self, builtin: BuiltIn) -> Value {
        self.use_subgroups(Capability::GroupNonUniform, None);
        let (ty, mark) = (Scalar::Uint.vector(1), [Decoration::BuiltIn.into(), builtin.into()]);
        let known = self.module.annotations.iter().find(|line| line.operands[1..] == mark);
        let variable = known.map(|line| line.operands[0].unwrap_id_ref()).unwrap_or_else(|| {
            let pointee = self.type_id(ty);
            let variable = self.variable(StorageClass::Input, pointee);
            self.decorate(variable, Decoration::BuiltIn, Some(builtin.into()));
            if self.module.entry_points[0].operands[0] == rspirv::spirv::ExecutionModel::Fragment.into() {
                self.decorate(variable, Decoration::Flat, None);
            }
            self.module.entry_points[0].operands.push(Operand::IdRef(variable));
            variable
        });
        self.load(ty, variable)
    }

    pub(super) fn barrier(&mut self, Barrier { waits, orders_shared, orders_resources }: Barrier) {
        let mut semantics = MemorySemantics::empty();
        semantics.set(MemorySemantics::WORKGROUP_MEMORY, orders_shared);
        semantics.set(MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY, orders_resources);
        semantics.set(MemorySemantics::ACQUIRE_RELEASE, orders_shared || orders_resources);
        let scope = if orders_resources { Scope::Device } else { Scope::Workgroup };
        let words = [Scope::Workgroup as u32, scope as u32, semantics.bits()].map(|word| self.uint(word).id);
        if waits {
            self.effect(Op::ControlBarrier, ids(words));
        } else if !semantics.is_empty() {
            self.effect(Op::MemoryBarrier, ids([words[1], words[2]]));
        }
    }

    /// `pointer` leads to a `scalar`.
    pub(super) fn atomic(
        &mut self,
        atomic: Atomic,
        (pointer, scalar): (Word, Scalar),
        scope: Scope,
        [value, reference]: [Part; 2],
    ) -> Value {
        let op = match atomic {
            Atomic::Add => Op::AtomicIAdd,
            Atomic::And => Op::AtomicAnd,
            Atomic::Or => Op::AtomicOr,
            Atomic::Xor => Op::AtomicXor,
            Atomic::SMin => Op::AtomicSMin,
            Atomic::SMax => Op::AtomicSMax,
            Atomic::UMin => Op::AtomicUMin,
            Atomic::UMax => Op::AtomicUMax,
            Atomic::Exchange => Op::AtomicExchange,
            Atomic::CompareExchange => Op::AtomicCompareExchange,
        };
        let (scope, relaxed, value) =
            (self.uint(scope as u32).id, self.uint(0).id, self.gather(&[value], scalar));
        let operands = match atomic {
            Atomic::CompareExchange => {
                ids([pointer, scope, relaxed, relaxed, value.id, self.gather(&[reference], scalar).id])
            }
            _ => ids([pointer, scope, relaxed, value.id]),
        };
        self.value(op, value.ty, operands)
    }
}

fn arithmetic(combine: Combine, kind: Kind) -> Op {
    match (combine, kind) {
        (Combine::Add, Kind::Float) => Op::GroupNonUniformFAdd,
        (Combine::Add, _) => Op::GroupNonUniformIAdd,
        (Combine::Mul, Kind::Float) => Op::GroupNonUniformFMul,
        (Combine::Mul, _) => Op::GroupNonUniformIMul,
        (Combine::Min, Kind::Float) => Op::GroupNonUniformFMin,
        (Combine::Min, Kind::Int) => Op::GroupNonUniformSMin,
        (Combine::Min, Kind::Uint) => Op::GroupNonUniformUMin,
        (Combine::Max, Kind::Float) => Op::GroupNonUniformFMax,
        (Combine::Max, Kind::Int) => Op::GroupNonUniformSMax,
        (Combine::Max, Kind::Uint) => Op::GroupNonUniformUMax,
        (Combine::And, _) => Op::GroupNonUniformBitwiseAnd,
        (Combine::Or, _) => Op::GroupNonUniformBitwiseOr,
        (Combine::Xor, _) => Op::GroupNonUniformBitwiseXor,
    }
}
