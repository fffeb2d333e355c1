//! Guesses which words of a module's buffers are floats, from what it does with them. No format that we read says.
//!
//! A wrong guess gives poorer inputs or a narrower choice of words to compare, and never a difference.

use hlslsmith_ir::{Dest, Memory, Module, Op, Operand, Stmt, Use};
use hlslsmith_machine::{Access, Kind, Role, Shape};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

/// The words of a resource that are `first` plus some multiple of `step`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Words {
    resource: usize,
    first: u32,
    step: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Loaded(Words),
    Constant(u32),
    Float,
}

type Origins = SmallVec<[Origin; 2]>;

/// A value that may come from more places tells little of any.
const MOST_ORIGINS: usize = 64;

struct Scan<'a> {
    module: &'a Module,
    /// By register or array, and component.
    cells: FxHashMap<(bool, u32, usize), Origins>,
    /// Uses as a float, less those as an integer.
    votes: FxHashMap<Words, i32>,
}

/// For each resource, how much speaks for each of its words being a float.
pub(super) fn votes(module: &Module) -> Vec<Vec<i32>> {
    let mut scan = Scan { module, cells: FxHashMap::default(), votes: FxHashMap::default() };
    // The second time, what loops and calls pass back is known.
    for function in module.functions.iter().chain(&module.functions) {
        scan.block(&function.body, false);
    }
    for port in module.outputs.iter().filter(|port| port.varying.kind == Kind::Float) {
        scan.vote(&Operand::Register(port.register, hlslsmith_ir::Swizzle([0, 1, 2, 3])), 0..4, true);
    }
    let mut votes: Vec<_> = module.resources.iter().map(|it| vec![0; it.element.len()]).collect();
    for (Words { resource, first, step }, count) in scan.votes {
        // A word that is named counts for more than one among many.
        let weight = if step == u32::MAX { 1000 } else { 1 };
        let words = votes[resource].iter_mut().skip(first as usize).step_by(step as usize);
        words.for_each(|votes: &mut i32| *votes = votes.saturating_add(count.signum() * weight));
    }
    votes
}

fn takes_floats(op: Op) -> bool {
    use Op::*;
    gives_float(op) && !matches!(op, SToF | UToF) || matches!(op, FToS | FToU | FEq | FNe | FLt | FGe)
}

fn gives_float(op: Op) -> bool {
    use Op::*;
    matches!(op, SToF | UToF | FNeg | FAbs | FAdd | FMul | FDiv | FMin | FMax | FResize)
        || matches!(op, Floor | Ceil | Trunc | Round | Frac | Sqrt | Exp2 | Log2 | Sin | Cos)
}

impl Scan<'_> {
    fn origins(&self, operand: &Operand, slot: usize) -> Origins {
        match operand {
            Operand::Register(register, swizzle) => {
                self.cells.get(&(false, register.0, swizzle.0[slot].into())).cloned().unwrap_or_default()
            }
            Operand::Constant(words) => smallvec![Origin::Constant(words[slot])],
            Operand::Unset => Origins::new(),
        }
    }

    fn constant(&self, operand: &Operand) -> Option<u32> {
        if let [Origin::Constant(word)] = self.origins(operand, 0)[..] { Some(word) } else { None }
    }

    fn vote(&mut self, operand: &Operand, slots: impl Iterator<Item = usize>, is_float: bool) {
        for origin in slots.flat_map(|slot| self.origins(operand, slot)).collect::<Vec<_>>() {
            if let Origin::Loaded(words) = origin {
                *self.votes.entry(words).or_default() += if is_float { 3 } else { -2 };
            }
        }
    }

    fn set(&mut self, cell: (bool, u32, usize), new: Origins, keeps_old: bool) {
        let old = self.cells.entry(cell).or_default();
        if !keeps_old {
            old.clear();
        }
        for origin in new {
            old.extend((old.len() < MOST_ORIGINS && !old.contains(&origin)).then_some(origin));
        }
    }

    fn write(&mut self, dest: Dest, keeps_old: bool, origins: impl Fn(&Self, usize) -> Origins) {
        let all: Vec<_> = dest.mask.components().map(|k| (k, origins(self, k))).collect();
        all.into_iter().for_each(|(k, origins)| self.set((false, dest.register.0, k), origins, keeps_old));
    }

    fn block(&mut self, statements: &[Stmt], is_nested: bool) {
        for statement in statements {
            match statement {
                Stmt::Compute { op, dest, args, .. } => {
                    self.compute(*op, *dest, &args[..op.arity()], is_nested)
                }
                Stmt::Load { dest, memory, row, swizzle } => {
                    self.vote(row, 0..1, false);
                    let (first, step) =
                        self.constant(row).map_or((0, 4), |row| (row.saturating_mul(4), u32::MAX));
                    self.write(*dest, false, |this, k| match (*memory, swizzle.0[k]) {
                        (Memory::Array(id), k) => {
                            this.cells.get(&(true, id.0, k.into())).cloned().unwrap_or_default()
                        }
                        (Memory::Constants(id), k) => {
                            smallvec![Origin::Loaded(Words {
                                resource: id.0 as usize,
                                first: first | u32::from(k),
                                step
                            })]
                        }
                    });
                }
                Stmt::Store { memory: Memory::Array(id), mask, value, .. } => {
                    mask.components().for_each(|k| self.set((true, id.0, k), self.origins(value, k), true));
                }
                Stmt::Access(it) => self.access(it),
                Stmt::If { condition: choice, .. } | Stmt::Switch { selector: choice, .. } => {
                    self.vote(choice, 0..1, false)
                }
                _ => {}
            }
            statement.bodies().for_each(|block| self.block(block, true));
        }
    }

    fn compute(&mut self, op: Op, dest: Dest, args: &[Operand], is_nested: bool) {
        // TPF selects with `and`.
        let (used, passed) = args.split_at(match op {
            Op::Copy | Op::And | Op::Or => 0,
            Op::Select => 1,
            _ => args.len(),
        });
        used.iter().for_each(|operand| self.vote(operand, dest.mask.components(), takes_floats(op)));
        self.write(dest, op == Op::Copy && is_nested, |this, k| {
            let passed = passed.iter().flat_map(|operand| this.origins(operand, k));
            let kept = passed.filter(|origin| op == Op::Copy || !matches!(origin, Origin::Constant(_)));
            kept.chain(gives_float(op).then_some(Origin::Float)).collect()
        });
    }

    fn access(&mut self, it: &Use) {
        let (resource, declared) =
            (it.resource.resource.0 as usize, self.module.resource(it.resource.resource));
        let has_floats = matches!(declared.shape, Shape::Texels { .. }) && declared.element[0] == Kind::Float;
        let offset = it.argument(Role::Address).and_then(|address| self.constant(&address.operand));
        let words = |k: usize| match offset.filter(|_| declared.shape != Shape::Raw) {
            Some(bytes) => Words { resource, first: bytes / 4 + k as u32, step: u32::MAX },
            None => Words { resource, first: 0, step: 1 },
        };
        for argument in &it.arguments {
            let slots = 0..usize::from(argument.width);
            if it.access == Access::Store && argument.role == Role::Value {
                for k in slots
                    .filter(|&k| self.origins(&argument.operand, k).contains(&Origin::Float))
                    .collect::<Vec<_>>()
                {
                    *self.votes.entry(words(k)).or_default() += 3;
                }
            } else {
                let is_float = it.access.samples() && argument.role != Role::Offset;
                self.vote(&argument.operand, slots, is_float || argument.role == Role::Value && has_floats);
            }
        }
        let Some(dest) = it.dest else { return };
        self.write(dest, false, |_, k| match it.access {
            Access::Load => smallvec![Origin::Loaded(words(it.swizzle.0[k].into()))],
            Access::Fetch | Access::Sample | Access::Gather(_) if has_floats => smallvec![Origin::Float],
            _ => Origins::new(),
        });
    }
}
