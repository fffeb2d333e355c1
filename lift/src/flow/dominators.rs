//! The dominator tree of a function's blocks.
//!
//! It is Cooper, Harvey and Kennedy's algorithm, run once over the forward edges. That is exact if the target of
//! every other edge turns out to dominate its source, as it does in any reducible graph.

use std::ops::Range;

use smallvec::SmallVec;

use super::BlockIndex;

pub(crate) type Blocks = SmallVec<[BlockIndex; 4]>;

pub(crate) struct Dominators {
    /// The reachable blocks in reverse postorder.
    pub(crate) order: Vec<BlockIndex>,
    /// For each block, the distinct blocks with a forward edge to it, in that order.
    pub(crate) predecessors: Vec<Blocks>,
    /// Each block's immediate dominator. The first block is its own.
    pub(crate) parent: Vec<BlockIndex>,
    /// Each block's place in `order`.
    rank: Vec<usize>,
    /// The preorder numbers of each block's subtree. Empty if it is unreachable.
    subtree: Vec<Range<usize>>,
}

impl Dominators {
    pub(crate) fn new(successors: &[Blocks]) -> Self {
        let count = successors.len();
        let mut tree = Self {
            order: reverse_postorder(successors),
            predecessors: vec![Blocks::new(); count],
            parent: vec![0; count],
            rank: vec![usize::MAX; count],
            subtree: vec![0..0; count],
        };
        for (rank, &block) in tree.order.iter().enumerate() {
            tree.rank[block] = rank;
        }
        for &block in &tree.order {
            // Latest first, so that a chain of blocks that all lead here is climbed only once.
            let predecessors = tree.predecessors[block].iter().rev().copied();
            tree.parent[block] = predecessors.reduce(|a, b| tree.common_dominator(a, b)).unwrap_or(block);
            for &next in &successors[block] {
                if tree.is_forward(block, next) && tree.predecessors[next].last() != Some(&block) {
                    tree.predecessors[next].push(block);
                }
            }
        }
        tree.number_subtrees();
        tree
    }

    pub(crate) fn reaches(&self, block: BlockIndex) -> bool {
        !self.subtree[block].is_empty()
    }

    pub(crate) fn is_forward(&self, from: BlockIndex, to: BlockIndex) -> bool {
        self.rank[from] < self.rank[to]
    }

    /// False if either is unreachable.
    pub(crate) fn dominates(&self, dominator: BlockIndex, block: BlockIndex) -> bool {
        self.reaches(block) && self.subtree[dominator].contains(&self.subtree[block].start)
    }

    fn common_dominator(&self, mut a: BlockIndex, mut b: BlockIndex) -> BlockIndex {
        while a != b {
            let later = if self.is_forward(a, b) { &mut b } else { &mut a };
            *later = self.parent[*later];
        }
        a
    }

    fn number_subtrees(&mut self) {
        let mut sizes = vec![1; self.parent.len()];
        for &block in self.order[1..].iter().rev() {
            sizes[self.parent[block]] += sizes[block];
        }
        // A subtree starts as its root alone, and grows by each child's as that is reached.
        self.subtree[0] = 0..1;
        for &block in &self.order[1..] {
            let start = self.subtree[self.parent[block]].end;
            self.subtree[self.parent[block]].end += sizes[block];
            self.subtree[block] = start..start + 1;
        }
    }
}

fn reverse_postorder(successors: &[Blocks]) -> Vec<BlockIndex> {
    let mut order = Vec::new();
    let mut seen = vec![false; successors.len()];
    seen[0] = true;
    let mut path = vec![(0, successors[0].iter())];
    while let Some((block, unvisited)) = path.last_mut() {
        if let Some(&next) = unvisited.rfind(|&&next| !seen[next]) {
            seen[next] = true;
            path.push((next, successors[next].iter()));
        } else {
            order.push(*block);
            path.pop();
        }
    }
    order.reverse();
    order
}
