//! Faults in the uses of resources, and in what enters and leaves a shader.

use hlslsmith_ir::{
    Dest, Discard, Mask, Module, Op, Operand, Port, Register, ResourceId, Stmt, Use, walk_mut,
};
use hlslsmith_machine::{Access, Role, Shape, Slot};

use super::data::remove;
use super::edit::{expand, holds, lists, main, statements};

fn as_use(stmt: &Stmt) -> Option<&Use> {
    if let Stmt::Access(it) = stmt { Some(it) } else { None }
}

fn stored(stmt: &Stmt) -> Option<ResourceId> {
    as_use(stmt)
        .filter(|it| matches!(it.access, Access::Store | Access::Write))
        .map(|it| it.resource.resource)
}

fn loaded(stmt: &Stmt) -> Option<ResourceId> {
    as_use(stmt).filter(|it| matches!(it.access, Access::Load | Access::Fetch)).map(|it| it.resource.resource)
}

fn uses(module: &mut Module, mut visit: impl FnMut(&mut Use)) {
    for function in &mut module.functions {
        walk_mut(&mut function.body, &mut |stmt| {
            if let Stmt::Access(it) = stmt {
                visit(it);
            }
        });
    }
}

fn set(flag: Register, word: u32) -> Stmt {
    Stmt::copy(Dest { register: flag, mask: Mask::X }, Operand::splat(word))
}

/// The lane runs on, and is discarded only as the shader ends.
pub(super) fn store_survives_discard(module: &mut Module) {
    let flag = module.add_register(1);
    let discard = || Stmt::branch(flag.into(), vec![Stmt::Discard(Discard::Kill)], Vec::new());
    expand(module, |_, stmt, code| match stmt {
        Stmt::Discard(_) => code.push(set(flag, u32::MAX)),
        Stmt::Return => code.extend([discard(), stmt]),
        _ => code.push(stmt),
    });
    main(module).insert(0, set(flag, 0));
    main(module).push(discard());
}

/// Moves a store to just after the next statement in its list that `overtakes` it.
fn delay_stores(module: &mut Module, overtakes: fn(ResourceId, &Stmt) -> bool) {
    let mut body = std::mem::take(main(module));
    lists(&mut body, |list, _| {
        for index in (0..list.len()).rev() {
            let Some(resource) = stored(&list[index]) else { continue };
            let next = list[index + 1..]
                .iter()
                .take_while(|next| !next.is_jump())
                .position(|next| overtakes(resource, next));
            let (Some(distance), Stmt::Access(store)) = (next, &mut list[index]) else { continue };
            let mut copies = Vec::new();
            for argument in &mut store.arguments {
                let register = module.add_register(argument.width);
                copies
                    .push(Stmt::copy(Dest { register, mask: Mask::first(argument.width) }, argument.operand));
                argument.operand = register.into();
            }
            list[index..=index + 1 + distance].rotate_left(1);
            list.splice(index..index, copies);
        }
    });
    *main(module) = body;
}

pub(super) fn load_passes_store(module: &mut Module) {
    delay_stores(module, |resource, next| loaded(next) == Some(resource));
}

pub(super) fn store_passes_continue(module: &mut Module) {
    delay_stores(module, |_, next| {
        !matches!(next, Stmt::Loop(_)) && holds(next, |inner| matches!(inner, Stmt::Continue(_)))
    });
}

pub(super) fn store_passes_discard(module: &mut Module) {
    delay_stores(module, |_, next| holds(next, |inner| matches!(inner, Stmt::Discard(_))));
}

/// A load in a loop keeps its first value, as if nothing could write its resource.
pub(super) fn load_leaves_loop(module: &mut Module) {
    let (mut body, mut start) = (std::mem::take(main(module)), Vec::new());
    statements(&mut body, |stmt, around| {
        let is_writable = loaded(stmt).is_some_and(|id| module.resource(id).is_writable);
        let in_loop = around.iter().any(|it| it.as_loop().is_some());
        let Some(dest) = stmt.dest().filter(|_| is_writable && in_loop) else { return };
        let (is_first, kept) = (module.add_register(1), module.add_register(module.width(dest.register)));
        start.push(set(is_first, u32::MAX));
        let first = vec![
            stmt.clone(),
            Stmt::copy(Dest { register: kept, ..dest }, dest.register.into()),
            set(is_first, 0),
        ];
        *stmt = Stmt::branch(is_first.into(), first, vec![Stmt::copy(dest, kept.into())]);
    });
    start.append(&mut body);
    *main(module) = start;
}

pub(super) fn store_kills_store(module: &mut Module) {
    remove(module, |stmt, rest| {
        let touches =
            |id, next: &Stmt| holds(next, |inner| as_use(inner).is_some_and(|it| it.resource.resource == id));
        stored(stmt).is_some_and(|id| rest.iter().find(|next| touches(id, next)).and_then(stored) == Some(id))
    });
}

/// The first two resources of one type trade places.
pub(super) fn swapped_resources(module: &mut Module) {
    let ids = || (0..module.resources.len() as u32).map(ResourceId);
    let ty = |id| {
        let it = module.resource(id);
        (it.shape, it.is_writable, it.has_counter, &it.element)
    };
    let mut pairs = ids().flat_map(|first| ids().map(move |second| [first, second]));
    let is_alike = |&[a, b]: &[ResourceId; 2]| a < b && ty(a) == ty(b) && ty(a).0 != Shape::Constants;
    let Some(pair) = pairs.find(is_alike) else { return };
    uses(module, |it| {
        for handle in it.sampler.iter_mut().chain([&mut it.resource]) {
            handle.resource =
                pair.iter().position(|&id| id == handle.resource).map_or(handle.resource, |k| pair[1 - k]);
        }
    });
}

/// Applies to each address in a buffer of this shape the operations that `steps` gives for the words of an element.
fn change_addresses(module: &mut Module, shape: Shape, steps: fn(u32) -> Vec<(Op, [u32; 2])>) {
    expand(module, |module, mut stmt, code| {
        if let Stmt::Access(it) = &mut stmt
            && module.resource(it.resource.resource).shape == shape
            && let Some(address) = it.arguments.iter_mut().find(|argument| argument.role == Role::Address)
        {
            for (op, [x, y]) in steps(module.resource(it.resource.resource).element.len() as u32) {
                let dest =
                    Dest { register: module.add_register(address.width), mask: Mask::first(address.width) };
                code.push(Stmt::compute(op, dest, &[address.operand, Operand::Constant([x, y, y, y])]));
                address.operand = dest.register.into();
            }
        }
        code.push(stmt);
    });
}

pub(super) fn padded_stride(module: &mut Module) {
    change_addresses(module, Shape::Structured, |words| {
        vec![(Op::Mul, [1, words.next_multiple_of(4)]), (Op::UDiv, [1, words])]
    });
}

pub(super) fn aligned_byte_address(module: &mut Module) {
    change_addresses(module, Shape::Raw, |_| vec![(Op::And, [!7, !0])]);
}

pub(super) fn counter_off_by_one(module: &mut Module) {
    expand(module, |_, stmt, code| {
        let taken = as_use(&stmt).filter(|it| it.access == Access::Decrement).and_then(|it| it.dest);
        code.push(stmt);
        code.extend(
            taken.map(|dest| Stmt::compute(Op::Add, dest, &[dest.register.into(), Operand::splat(1)])),
        );
    });
}

fn zero_argument(module: &mut Module, role: Role, is_hit: fn(Access) -> bool) {
    uses(module, |it| {
        for argument in it.arguments.iter_mut().filter(|argument| argument.role == role && is_hit(it.access))
        {
            argument.operand = Operand::splat(0);
        }
    });
}

pub(super) fn lost_sample_offset(module: &mut Module) {
    zero_argument(module, Role::Offset, Access::samples);
}

pub(super) fn lost_level(module: &mut Module) {
    zero_argument(module, Role::Level, |access| access == Access::Fetch);
}

pub(super) fn gathers_red(module: &mut Module) {
    uses(module, |it| {
        if let Access::Gather(channel) = &mut it.access {
            *channel = 0;
        }
    });
}

pub(super) fn swapped_targets(module: &mut Module) {
    let is_wide = |port: &&mut Port| matches!(port.varying.slot, Slot::Target(_)) && port.varying.width == 4;
    let mut targets = module.outputs.iter_mut().filter(is_wide);
    if let (Some(first), Some(second)) = (targets.next(), targets.next()) {
        std::mem::swap(&mut first.register, &mut second.register);
    }
}

pub(super) fn group_forgotten(module: &mut Module) {
    if module.inputs.iter().all(|port| port.varying.slot != Slot::GroupThreadId) {
        for port in module.inputs.iter_mut().filter(|port| port.varying.slot == Slot::DispatchThreadId) {
            port.varying.slot = Slot::GroupThreadId;
        }
    }
}
