//! Recovers a function's constructs, and checks the rules of structured control flow (section 2.11).
//!
//! The rules speak of the *structural* graph, in which a header also has edges to its merge block and its continue
//! target. There a header is the immediate dominator of both, so one walk down the dominator tree tells which
//! constructs each block is in. Every branch must then stay in its construct or take one of the few legal exits.

use rspirv::spirv::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::flow::{BlockIndex, Blocks, Dominators, Node, Repeat, Switch};
use crate::spirv::Result;
use crate::spirv::module::{Block, Function};

pub(in crate::spirv) struct Structure {
    /// Over branches alone.
    pub(super) dominators: Dominators,
    pub(in crate::spirv) nodes: Vec<Node>,
}

/// Each names its header.
#[derive(Clone, Copy, Default, PartialEq)]
enum Construct {
    #[default]
    Function,
    Selection(BlockIndex),
    Case {
        header: BlockIndex,
        first: BlockIndex,
    },
    Loop(BlockIndex),
    Continue(BlockIndex),
}

/// The constructs around a point.
#[derive(Clone, Copy, Default, PartialEq)]
struct Nest {
    innermost: Construct,
    /// The header of the innermost switch, unless a loop is nearer.
    switch: Option<BlockIndex>,
    /// The header of the innermost loop, unless this is in its continue construct.
    loop_body: Option<BlockIndex>,
    /// Whether any of the constructs is a continue construct.
    continuing: bool,
}

struct Analysis<'a> {
    function: &'a Function<'a>,
    tree: Dominators,
    /// Around each block's label, which is outside the construct that the block itself may head.
    nests: Vec<Nest>,
    /// How many reachable blocks have a choice of branching forward to each block.
    choosers: Vec<usize>,
    /// By loop header.
    back_edge_blocks: FxHashMap<BlockIndex, BlockIndex>,
    falls_into: FxHashMap<BlockIndex, BlockIndex>,
}

impl Structure {
    pub(super) fn new(function: &Function) -> Result<Self> {
        let mut analysis = Analysis::new(function);
        analysis.check()?;

        let branches: Vec<Blocks> = function.blocks.iter().map(|block| block.targets[..].into()).collect();
        let dominators = Dominators::new(&branches);
        let reachable = |block: &BlockIndex| dominators.reaches(*block);
        let mut nodes =
            function.blocks.iter().map(|block| node(block, reachable)).collect::<Result<Vec<_>>>()?;
        for block in analysis.tree.order[1..].iter().copied().filter(reachable) {
            let label = function.label(block);
            require!(dominators.parent[block] < block, "block %{label} comes before its dominator");
            if analysis.is_join(block) {
                nodes[analysis.tree.parent[block]].joins.push(block);
            }
        }
        for (index, node) in nodes.iter_mut().enumerate() {
            node.falls_into = analysis.falls_into.get(&index).copied();
            if let Some(repeat) = &mut node.repeat {
                repeat.continuing.take_if(|first| *first == index);
            }
        }
        Ok(Self { dominators, nodes })
    }

    /// Whether branches lead to `block` from the start of the function.
    pub(in crate::spirv) fn reaches(&self, block: BlockIndex) -> bool {
        self.dominators.reaches(block)
    }
}

/// What the block itself declares.
fn node(block: &Block, reachable: impl Fn(&BlockIndex) -> bool + Copy) -> Result<Node> {
    let (targets, merge) = (Blocks::from(&block.targets[..]), block.merge().filter(reachable));
    let switch = block.is_switch().then(|| Switch { values: block.case_values().collect(), merge });
    let mut seen = FxHashSet::default();
    let is_distinct = switch.is_none() || block.literals().all(|value| seen.insert(value));
    require!(is_distinct, "switch %{} has two cases for one value", block.label.result);
    let repeat = block.continue_target().map(|first| Repeat {
        continuing: Some(first).filter(reachable),
        exits: merge.into_iter().collect(),
    });
    // With no merge block, an exit is taken on the side.
    let onward = if block.header.is_some() && repeat.is_none() { Blocks::new() } else { targets.clone() };
    Ok(Node { targets, switch, repeat, onward, ..Node::default() })
}

fn structural_edges(block: &Block) -> Blocks {
    block.targets.iter().copied().chain(block.continue_target()).chain(block.merge()).collect()
}

impl<'a> Analysis<'a> {
    fn new(function: &'a Function<'a>) -> Self {
        let edges: Vec<Blocks> = function.blocks.iter().map(structural_edges).collect();
        let mut analysis = Self {
            function,
            tree: Dominators::new(&edges),
            nests: vec![Nest::default(); edges.len()],
            choosers: vec![0; edges.len()],
            back_edge_blocks: FxHashMap::default(),
            falls_into: FxHashMap::default(),
        };
        for &block in &analysis.tree.order[1..] {
            analysis.nests[block] = analysis.nest_around(block);
        }
        for &block in analysis.tree.order.iter().filter(|&&block| function.blocks[block].targets.len() > 1) {
            let onward =
                function.blocks[block].targets.iter().filter(|&&to| analysis.tree.is_forward(block, to));
            onward.for_each(|&target| analysis.choosers[target] += 1);
        }
        analysis
    }

    fn nest_around(&self, block: BlockIndex) -> Nest {
        let header = self.tree.parent[block];
        let inside = self.nest_inside(header);
        if self.is_merge(block) {
            self.nests[header]
        } else if self.is_continue_target(block) {
            Nest { innermost: Construct::Continue(header), loop_body: None, continuing: true, ..inside }
        } else if self.is_case(block) {
            Nest { innermost: Construct::Case { header, first: block }, ..inside }
        } else {
            inside
        }
    }

    /// The constructs around the terminator of `block`.
    fn nest_inside(&self, block: BlockIndex) -> Nest {
        let (code, around) = (&self.function.blocks[block], self.nests[block]);
        match code.continue_target() {
            Some(target) if target == block => Nest {
                innermost: Construct::Continue(block),
                switch: None,
                loop_body: None,
                continuing: true,
            },
            Some(_) => {
                Nest { innermost: Construct::Loop(block), switch: None, loop_body: Some(block), ..around }
            }
            None if code.header.is_some() => {
                let switch = if code.is_switch() { Some(block) } else { around.switch };
                Nest { innermost: Construct::Selection(block), switch, ..around }
            }
            None => around,
        }
    }

    fn parent(&self, block: BlockIndex) -> &Block<'a> {
        &self.function.blocks[self.tree.parent[block]]
    }

    fn is_merge(&self, block: BlockIndex) -> bool {
        self.parent(block).merge() == Some(block)
    }

    fn is_continue_target(&self, block: BlockIndex) -> bool {
        self.parent(block).continue_target() == Some(block)
    }

    fn is_case(&self, block: BlockIndex) -> bool {
        let is_target = self.tree.predecessors[block].first() == Some(&self.tree.parent[block]);
        self.parent(block).is_switch() && is_target && !self.is_merge(block)
    }

    fn is_join(&self, block: BlockIndex) -> bool {
        if self.is_merge(block) {
            return self.parent(block).continue_target().is_none();
        }
        self.tree.predecessors[block].len() > 1 && !self.is_continue_target(block) && !self.is_case(block)
    }

    /// Rule by rule, so that a fault is named by its cause and not by what follows from it.
    fn check(&mut self) -> Result {
        let first_is_target = self.function.blocks.iter().any(|block| block.targets.contains(&0));
        require!(!first_is_target, "the first block of a function is the target of a branch");
        self.check_merges_are_unique()?;
        let rules: [fn(&mut Self, BlockIndex) -> Result; 6] = [
            |analysis, block| analysis.check_header(block),
            Self::check_back_edges,
            |analysis, block| analysis.check_continue_construct(block),
            |analysis, block| analysis.check_choice_has_merge(block),
            Self::check_exits,
            |analysis, block| analysis.check_case_order(block),
        ];
        let order = self.tree.order.clone();
        rules.iter().try_for_each(|rule| order.iter().try_for_each(|&block| rule(self, block)))
    }

    fn check_merges_are_unique(&self) -> Result {
        let mut is_taken = vec![false; self.nests.len()];
        for merge in self.tree.order.iter().filter_map(|&block| self.function.blocks[block].merge()) {
            require!(!is_taken[merge], "block %{} is the merge of two headers", self.function.label(merge));
            is_taken[merge] = true;
        }
        Ok(())
    }

    fn check_header(&self, block: BlockIndex) -> Result {
        let Some(header) = self.function.blocks[block].header else { return Ok(()) };
        let label = self.function.label(block);
        let dominates_merge = header.merge != block && self.tree.dominates(block, header.merge);
        require!(dominates_merge, "header %{label} does not strictly dominate its merge block");
        if let Some(target) = header.continue_target {
            require!(target != header.merge, "loop %{label} has one block as merge and continue target");
            require!(
                self.tree.dominates(block, target),
                "loop %{label} does not dominate its continue target"
            );
        }
        Ok(())
    }

    fn check_back_edges(&mut self, block: BlockIndex) -> Result {
        for &header in &self.function.blocks[block].targets {
            if self.tree.is_forward(block, header) {
                continue;
            }
            let label = self.function.label(header);
            let is_loop = self.function.blocks[header].continue_target().is_some();
            require!(is_loop, "a back edge leads to %{label}, which is not a loop header");
            require!(self.tree.dominates(header, block), "loop %{label} does not dominate its back edge");
            let is_only = *self.back_edge_blocks.entry(header).or_insert(block) == block;
            require!(is_only, "loop %{label} has more than one back edge");
        }
        Ok(())
    }

    fn check_continue_construct(&self, block: BlockIndex) -> Result {
        let (code, label) = (&self.function.blocks[block], self.function.label(block));
        let is_dead_end = code.targets.is_empty() && self.nests[block].continuing;
        require!(!is_dead_end, "a continue construct ends at %{label} without reaching its back edge");
        let Some(target) = code.continue_target() else { return Ok(()) };
        let Some(&last) = self.back_edge_blocks.get(&block) else {
            invalid!("loop %{label} has no back edge")
        };
        let ends_construct = self.nest_inside(last).innermost == Construct::Continue(block)
            && (target != block || last == block)
            && self.function.blocks[last].targets.iter().all(|&to| to == block || Some(to) == code.merge());
        require!(ends_construct, "the back edge of loop %{label} does not end its continue construct");
        Ok(())
    }

    /// Only an exit may be chosen without a merge. Like spirv-val, this also lets a block rejoin another's choice,
    /// and like its older versions it lets a loop header choose freely.
    fn check_choice_has_merge(&self, block: BlockIndex) -> Result {
        let code = &self.function.blocks[block];
        let is_fresh = |target| {
            self.tree.is_forward(block, target)
                && !self.is_merge(target)
                && !self.is_continue_target(target)
                && self.choosers[target] == 1
        };
        let needs_merge = match code.terminator.op {
            Op::BranchConditional => code.targets.iter().copied().all(is_fresh),
            op => op == Op::Switch,
        };
        require!(
            code.header.is_some() || !needs_merge,
            "selection %{} has no merge block",
            code.label.result
        );
        Ok(())
    }

    fn check_exits(&mut self, from: BlockIndex) -> Result {
        let (nest, label) = (self.nest_inside(from), self.function.label(from));
        for &to in &self.function.blocks[from].targets {
            let header = self.tree.parent[to];
            let is_legal = if !self.tree.is_forward(from, to) {
                true
            } else if self.is_merge(to) {
                nest.innermost == Construct::Selection(header)
                    || nest.switch == Some(header)
                    || nest.loop_body == Some(header)
                    || self.back_edge_blocks.get(&header) == Some(&from)
            } else if self.is_continue_target(to) {
                nest.loop_body == Some(header)
            } else if let Construct::Case { header: switch, first } = nest.innermost
                && switch == header
                && self.is_case(to)
            {
                let is_only = *self.falls_into.entry(first).or_insert(to) == to;
                require!(is_only, "case %{} falls into two cases", self.function.label(first));
                true
            } else {
                header == from || self.nests[to] == nest
            };
            require!(is_legal, "block %{label} leaves its construct by no legal exit");
        }
        Ok(())
    }

    /// A case must be listed just before the one that it falls into. A default with no literal is not listed.
    fn check_case_order(&self, block: BlockIndex) -> Result {
        let code = &self.function.blocks[block];
        if !code.is_switch() {
            return Ok(());
        }
        let (default, listed) = (code.targets[0], &code.targets[1..]);
        let falls_into =
            |case| self.falls_into.get(&case).copied().filter(|_| self.tree.parent[case] == block);
        let unlisted = Some(default).filter(|default| !listed.contains(default));
        let mut sources = FxHashMap::default();
        for (index, &case) in code.targets.iter().enumerate() {
            let Some(next) = falls_into(case) else { continue };
            let is_only = *sources.entry(next).or_insert(case) == case;
            require!(is_only, "two cases fall into case %{}", self.function.label(next));

            let next_listed = if Some(next) == unlisted { falls_into(next) } else { Some(next) };
            let follower = listed.get(index).copied();
            let is_in_order =
                index == 0 || next_listed.is_none() || [Some(case), next_listed].contains(&follower);
            let label = self.function.label(case);
            require!(is_in_order, "case %{label} is not listed just before the case that it falls into");
        }
        Ok(())
    }
}
