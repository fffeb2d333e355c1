//! Finds the loops and joins of a graph that declares none.
//!
//! A loop is a header with all that leads back to it. What is not in a loop is never written inside it, so it runs once
//! and not once for each trip on which some lane leaves.

use super::{BlockIndex, Blocks, Dominators, MAX_DEPTH, Node, Repeat};
use crate::Result;

/// An arm with a longer chain of choices than this is not nested, so that an unrolled loop stays shallow.
const TALL: usize = 16;

struct Loops {
    /// By block, the header of its innermost loop. A header has its own.
    innermost: Vec<Option<BlockIndex>>,
    /// By header, that of the loop around it.
    outer: Vec<Option<BlockIndex>>,
    /// By header, the blocks that branch back to it.
    latches: Vec<Blocks>,
}

/// Fills in `nodes`, which have only their targets and the values of their switches.
pub(crate) fn plan(nodes: &mut [Node], tree: &Dominators) -> Result {
    let loops = Loops::find(nodes, tree)?;
    for &header in tree.order.iter().filter(|&&block| !loops.latches[block].is_empty()) {
        nodes[header].repeat =
            Some(Repeat { continuing: loops.continuing(header, tree), exits: Blocks::new() });
    }
    for &block in &tree.order[1..] {
        let parent = tree.parent[block];
        let left = loops.around(parent).take_while(|&header| !loops.holds(header, block)).last();
        let own = loops.innermost[block].and_then(|header| nodes[header].repeat.as_ref());
        let is_continuing = own.is_some_and(|repeat| repeat.continuing == Some(block));
        if let Some(repeat) = left.and_then(|header| nodes[header].repeat.as_mut()) {
            repeat.exits.push(block);
        } else if tree.predecessors[block].len() > 1 && !is_continuing {
            nodes[parent].joins.push(block);
        }
    }
    // How many choices would nest in each block's code.
    let mut heights = vec![0; nodes.len()];
    for &block in tree.order.iter().rev() {
        let node = &mut nodes[block];
        let is_inline = |&to: &BlockIndex| tree.parent[to] == block && tree.predecessors[to].len() == 1;
        let tallest = node.targets.iter().copied().filter(is_inline).max_by_key(|&to| heights[to]);
        if loops.innermost[block]
            .is_some_and(|header| node.targets.iter().any(|&to| !loops.holds(header, to)))
        {
            node.onward = node.targets.clone();
        } else {
            node.onward.extend(tallest.filter(|&to| heights[to] > TALL));
        }
        if let Some(switch) = &mut node.switch {
            switch.merge = node.joins.first().copied();
        }
        let parent = tree.parent[block];
        heights[parent] =
            heights[parent].max(heights[block] + usize::from(tree.predecessors[block].len() == 1));
    }
    Ok(())
}

impl Loops {
    fn find(nodes: &[Node], tree: &Dominators) -> Result<Self> {
        let count = nodes.len();
        let mut loops = Self {
            innermost: vec![None; count],
            outer: vec![None; count],
            latches: vec![Blocks::new(); count],
        };
        for &block in &tree.order {
            for &header in nodes[block].targets.iter().filter(|&&to| !tree.is_forward(block, to)) {
                require!(tree.dominates(header, block), "the control flow is not reducible");
                if loops.latches[header].last() != Some(&block) {
                    loops.latches[header].push(block);
                }
            }
        }
        // Inner loops come first, and each then stands for all its blocks.
        let mut depths = vec![0; count];
        for &header in tree.order.iter().rev() {
            let mut pending = loops.latches[header].to_vec();
            loops.innermost[header] = (!pending.is_empty()).then_some(header);
            while let Some(block) = pending.pop() {
                let entry = match loops.around(block).last() {
                    Some(outermost) if outermost == header => continue,
                    Some(inner) => {
                        loops.outer[inner] = Some(header);
                        depths[header] = depths[header].max(depths[inner] + 1);
                        inner
                    }
                    None => {
                        loops.innermost[block] = Some(header);
                        block
                    }
                };
                pending.extend(&tree.predecessors[entry]);
            }
            if depths[header] > MAX_DEPTH {
                unsupported!("loops nested more than {MAX_DEPTH} deep");
            }
        }
        Ok(loops)
    }

    /// The headers of the loops that hold `block`, from the inside out.
    fn around(&self, block: BlockIndex) -> impl Iterator<Item = BlockIndex> {
        std::iter::successors(self.innermost[block], |&header| self.outer[header])
    }

    fn holds(&self, header: BlockIndex, block: BlockIndex) -> bool {
        self.around(block).any(|own| own == header)
    }

    /// A loop's one latch, if several paths meet there and it does not simply follow an inner loop.
    fn continuing(&self, header: BlockIndex, tree: &Dominators) -> Option<BlockIndex> {
        let &[latch] = &self.latches[header][..] else { return None };
        let is_own = [latch, tree.parent[latch]].iter().all(|&block| self.innermost[block] == Some(header));
        (is_own && latch != header && tree.predecessors[latch].len() > 1).then_some(latch)
    }
}
