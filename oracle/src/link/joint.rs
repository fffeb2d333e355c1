//! One interface for two modules that have no source.

use hlslsmith_ir::{self as ir, Module, Port, Stmt};
use hlslsmith_machine::{Interface, Kind, Precision, Semantic, Slot, Stage, Teamwork, Varying};

use super::pairing::pair_resources;
use super::{LinkError, Linked};

/// Each resource and varying of the two has the name that it has in the interface.
pub struct Joint {
    modules: [Module; 2],
    pub interface: Interface,
    /// What only one of the two has, and what was matched by a guess.
    pub remarks: Vec<String>,
    /// How they differ whatever they compute.
    pub conflict: Option<String>,
}

pub(super) const ORDINALS: [&str; 2] = ["first", "second"];

impl Joint {
    /// Fails with what cannot be matched.
    pub fn new(mut modules: [Module; 2]) -> Result<Self, String> {
        let [first, second] = modules.each_ref().map(Module::interface);
        let mut remarks = Vec::new();
        let resources = pair_resources(&mut modules, &mut remarks)?;
        let mut conflict = match (first.stage, second.stage) {
            (Stage::Compute { threads: [x, y, z] }, Stage::Compute { threads: other @ [u, v, w] }) => {
                ([x, y, z] != other).then(|| format!("the groups have {x}x{y}x{z} and {u}x{v}x{w} threads"))
            }
            (own, other) if own != other => return Err("the two are shaders of different stages".into()),
            _ => (first.tests_early != second.tests_early)
                .then(|| "only one asks for early depth tests".into()),
        };
        let inputs = pair_varyings(&mut modules, false, &mut remarks, &mut conflict);
        let outputs = pair_varyings(&mut modules, true, &mut remarks, &mut conflict);
        let (a, b) = (first.teamwork, second.teamwork);
        let teamwork = Teamwork {
            shares: a.shares || b.shares,
            has_atomics: a.has_atomics || b.has_atomics,
            has_waves: a.has_waves || b.has_waves,
            has_quads: a.has_quads || b.has_quads,
            counts_lanes: a.counts_lanes || b.counts_lanes,
            ..a
        };
        let interface = Interface {
            inputs,
            outputs,
            resources,
            teamwork,
            takes_derivatives: first.takes_derivatives || second.takes_derivatives,
            precision: if first.precision == second.precision { first.precision } else { Precision::Short },
            ..first
        };
        Ok(Self { modules, interface, remarks, conflict })
    }

    pub fn link(&self) -> Result<[Linked<'_>; 2], LinkError> {
        Ok([Linked::new(&self.modules[0], &self.interface)?, Linked::new(&self.modules[1], &self.interface)?])
    }
}

fn ports(module: &mut Module, are_outputs: bool) -> &mut Vec<Port> {
    if are_outputs { &mut module.outputs } else { &mut module.inputs }
}

/// SPIR-V may declare an output and never write it.
fn drop_idle_outputs(module: &mut Module) {
    let mut written = Vec::new();
    let mut note = |stmt: &Stmt| written.extend(stmt.dest().map(|dest| dest.register));
    module.functions.iter().for_each(|function| ir::walk(&function.body, &mut note));
    module.outputs.retain(|port| written.contains(&port.register));
}

/// The user's own go by semantic where both formats keep that, and else by number.
fn pair_varyings(
    modules: &mut [Module; 2],
    are_outputs: bool,
    remarks: &mut Vec<String>,
    conflict: &mut Option<String>,
) -> Vec<Varying> {
    if are_outputs {
        modules.iter_mut().for_each(drop_idle_outputs);
    }
    let is_user = |varying: &Varying| matches!(varying.slot, Slot::User(_));
    let is_named = |module: &mut Module| {
        ports(module, are_outputs)
            .iter()
            .all(|port| !is_user(&port.varying) || !port.varying.semantic.is_empty())
    };
    let (by_name, is_pixel) = (modules.iter_mut().all(is_named), modules[0].stage == Stage::Pixel);
    let leader = usize::from(modules[0].linkage.joins_by_location && !modules[1].linkage.joins_by_location);
    let is_mixed = modules[0].linkage.joins_by_location != modules[1].linkage.joins_by_location;
    // Each with the slot that it had, and the modules that have it.
    let mut joint: Vec<(Varying, Slot, [bool; 2])> = Vec::new();
    for side in [leader, 1 - leader] {
        for Port { varying: own, .. } in ports(&mut modules[side], are_outputs) {
            let is_distance = |slot| matches!(slot, Slot::ClipDistance(_) | Slot::CullDistance(_));
            // SPIR-V has one array for them all, which linking takes apart.
            if is_mixed && side != leader && is_distance(own.slot) {
                joint.iter_mut().filter(|it| is_distance(it.1)).for_each(|it| it.2[side] = true);
                continue;
            }
            let is_same = |(other, slot, _): &(Varying, Slot, _)| match by_name && is_user(own) {
                true => is_user(other) && Semantic::new(&other.semantic) == Semantic::new(&own.semantic),
                false => *slot == own.slot,
            };
            let place = joint.iter().position(is_same).unwrap_or_else(|| {
                let slot = if is_user(own) { Slot::User(joint.len() as u32) } else { own.slot };
                joint.push((Varying { slot, semantic: name_of(own), ..own.clone() }, own.slot, [false; 2]));
                joint.len() - 1
            });
            let (both, _, owners) = &mut joint[place];
            let are_floats = [both.kind, own.kind].map(|kind| kind == Kind::Float);
            if is_user(own) && is_pixel && are_floats == [true; 2] && both.interpolation != own.interpolation
            {
                conflict.get_or_insert(format!("the two interpolate `{}` in different ways", both.semantic));
            } else if matches!(own.slot, Slot::Target(_)) && are_floats[0] != are_floats[1] {
                conflict.get_or_insert(format!("the two give `{}` different types", both.semantic));
            }
            (both.width, owners[side]) = (both.width.max(own.width), true);
            if is_user(own) {
                (own.slot, own.semantic) = (both.slot, both.semantic.clone());
            }
        }
    }
    for (varying, _, owners) in
        joint.iter().filter(|it| it.2 != [true; 2] && (are_outputs || it.0.slot.is_filled()))
    {
        let (owner, role) = (ORDINALS[usize::from(owners[1])], if are_outputs { "output" } else { "input" });
        remarks.push(format!("only the {owner} has the {role} `{}`", varying.semantic));
    }
    joint.into_iter().map(|(varying, ..)| varying).collect()
}

fn name_of(varying: &Varying) -> String {
    match varying.slot {
        _ if !varying.semantic.is_empty() => varying.semantic.clone(),
        Slot::User(number) => format!("LOCATION{number}"),
        Slot::Target(number) => format!("SV_Target{number}"),
        Slot::ClipDistance(number) => format!("SV_ClipDistance{number}"),
        Slot::CullDistance(number) => format!("SV_CullDistance{number}"),
        slot => format!("SV_{slot:?}"),
    }
}
