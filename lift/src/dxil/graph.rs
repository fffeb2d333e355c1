//! The entry point's graph, and the rules of SSA form.

use hlslsmith_dxil::{Definition, Function, Module, Operation, Terminator, ValueId};
use rustc_hash::FxHashSet;

use crate::Result;
use crate::flow::{BlockIndex, Blocks, Dominators, Node, Switch, plan};

/// The word that stands for the low `width` of `bits`.
pub(super) fn word(bits: u64, width: u32) -> u32 {
    let spare = 32 - width.min(32);
    ((bits as i32) << spare >> spare) as u32
}

pub(super) fn nodes(module: &Module, function: &Function) -> Result<Vec<Node>> {
    let targets: Vec<Blocks> =
        function.blocks.iter().map(|block| block.terminator.targets().into()).collect();
    require!(!targets.iter().flatten().any(|&to| to == 0), "the first block is the target of a branch");
    let tree = Dominators::new(&targets);
    check_phis(function, &targets)?;
    let mut nodes = Vec::new();
    for (block, targets) in function.blocks.iter().zip(targets) {
        nodes.push(Node { targets, switch: switch(module, &block.terminator)?, ..Node::default() });
    }
    // The tree is right only if the graph turns out to be reducible.
    plan(&mut nodes, &tree)?;
    check_dominance(module, function, &tree)?;
    Ok(nodes)
}

fn switch(module: &Module, terminator: &Terminator) -> Result<Option<Switch>> {
    let Terminator::Switch { selector, cases, .. } = terminator else { return Ok(None) };
    let mut seen = FxHashSet::default();
    require!(cases.iter().all(|case| seen.insert(case.0)), "a switch has two cases for one value");
    let values = match module.type_of(*selector).bits() {
        Some(width @ ..=32) => cases.iter().map(|case| word(case.0, width)).collect(),
        // A wider selector is turned into the number of its case.
        _ => (1..=cases.len() as u32).collect(),
    };
    Ok(Some(Switch { values, merge: None }))
}

fn check_phis(function: &Function, targets: &[Blocks]) -> Result {
    let mut parents = vec![FxHashSet::<BlockIndex>::default(); targets.len()];
    for (from, targets) in targets.iter().enumerate() {
        targets.iter().for_each(|&to| _ = parents[to].insert(from));
    }
    for (block, parents) in function.blocks.iter().zip(parents) {
        let mut is_at_top = true;
        for instruction in &block.instructions {
            let Operation::Phi(sources) = &instruction.operation else {
                is_at_top = false;
                continue;
            };
            require!(is_at_top, "a phi follows another kind of instruction");
            let named: FxHashSet<_> = sources.iter().map(|source| source.1).collect();
            require!(named == parents, "a phi does not name just the blocks that branch to its own");
        }
    }
    Ok(())
}

fn check_dominance(module: &Module, function: &Function, tree: &Dominators) -> Result {
    // By value, its block and its place there.
    let mut places = vec![None; module.values.len()];
    for (index, block) in function.blocks.iter().enumerate() {
        for (place, instruction) in block.instructions.iter().enumerate() {
            instruction
                .result
                .into_iter()
                .for_each(|result| places[result.0 as usize] = Some((index, place)));
        }
    }
    let check = |value: ValueId, block: BlockIndex, place: usize| {
        let dominates = match places[value.0 as usize] {
            Some((own, defined)) if own == block => defined < place,
            Some((own, _)) => tree.dominates(own, block),
            None => !matches!(module[value].definition, Definition::Local),
        };
        require!(dominates || !tree.reaches(block), "a definition does not dominate its use");
        Ok(())
    };
    for (index, block) in function.blocks.iter().enumerate() {
        for (place, instruction) in block.instructions.iter().enumerate() {
            match &instruction.operation {
                Operation::Phi(sources) => {
                    sources.iter().try_for_each(|&(value, from)| check(value, from, usize::MAX))?;
                }
                other => other.operands().into_iter().try_for_each(|value| check(value, index, place))?,
            }
        }
        block.terminator.operand().into_iter().try_for_each(|value| check(value, index, usize::MAX))?;
    }
    Ok(())
}
