//! The walk that writes each block at its place.

use hlslsmith_ir::{Case, Label, Loop, Stmt};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{BlockIndex, Code, Node, Repeat};
use crate::Result;
use crate::builder::Scalar;

/// The block that runs next if the code being written falls off its end.
type Follower = Option<BlockIndex>;

/// How to get to a block that has a place of its own.
#[derive(Clone, Copy)]
enum Route {
    /// With no label yet, this would leave a [`Stmt::Block`] that has not been needed so far.
    Break(Option<Label>),
    Continue(Label),
    Return,
}

struct Writer<'a> {
    code: &'a mut dyn Code,
    nodes: &'a [Node],
    /// By block. One more stands for the end of the function.
    routes: Vec<Option<Route>>,
}

/// Writes the function that the shader starts in.
pub(crate) fn write_entry(code: &mut dyn Code, nodes: &[Node]) -> Result {
    let (mut writer, end) = (Writer::new(code, nodes), nodes.len());
    writer.routes[end] = Some(Route::Return);
    writer.sequence(Some(0), Some(end))
}

/// Writes a function in place of a call.
pub(crate) fn write_inline(code: &mut dyn Code, nodes: &[Node]) -> Result {
    Writer::new(code, nodes).deeper(1, |writer| writer.leading_to(nodes.len(), 0))
}

impl<'a> Writer<'a> {
    fn new(code: &'a mut dyn Code, nodes: &'a [Node]) -> Self {
        Self { code, nodes, routes: vec![None; nodes.len() + 1] }
    }

    fn deeper<T>(&mut self, levels: usize, write: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.code.builder().descend(levels)?;
        let result = write(self);
        self.code.builder().depth -= levels;
        result
    }

    /// The statements that `write` adds, as a list of their own.
    fn nested(&mut self, write: impl FnOnce(&mut Self) -> Result) -> Result<Vec<Stmt>> {
        let outer = self.code.builder().open()?;
        write(self)?;
        Ok(self.code.builder().close(outer))
    }

    /// Writes `next` and all that comes after it at the same depth.
    fn sequence(&mut self, mut next: Option<BlockIndex>, follower: Follower) -> Result {
        while let Some(block) = next {
            next = match &self.nodes[block].repeat {
                Some(repeat) => self.before(&repeat.exits, follower, |this, _| this.repeat(block, repeat))?,
                None => self.block(block, follower)?,
            };
        }
        Ok(())
    }

    /// Writes the sequence from `first`, whose end is the place of `target`.
    fn leading_to(&mut self, target: BlockIndex, first: BlockIndex) -> Result {
        let start = self.code.builder().code.len();
        self.routes[target] = Some(Route::Break(None));
        self.sequence(Some(first), Some(target))?;
        self.arrive(target, start);
        Ok(())
    }

    /// Makes this the place of `target`. If anything breaks to there, the code from `start` on becomes a block.
    fn arrive(&mut self, target: BlockIndex, start: usize) {
        if let Some(Route::Break(Some(label))) = self.routes[target].take() {
            let body = self.code.builder().code.split_off(start);
            self.code.builder().push(Stmt::Block { label, body });
        }
    }

    /// Writes a statement, and then all of `places` but the last. Returns the block to write after that.
    fn before(
        &mut self,
        places: &[BlockIndex],
        follower: Follower,
        write: impl FnOnce(&mut Self, Follower) -> Result<Option<BlockIndex>>,
    ) -> Result<Option<BlockIndex>> {
        let Some(&first) = places.first() else { return write(self, follower) };
        places.iter().for_each(|&place| self.routes[place] = Some(Route::Break(None)));
        let start = self.code.builder().code.len();
        self.deeper(places.len() - 1, |this| {
            let mut next = write(this, Some(first))?;
            for &place in places {
                this.sequence(next, Some(place))?;
                this.arrive(place, start);
                next = Some(place);
            }
            Ok(next)
        })
    }

    /// Writes a loop or a switch, whose `break` leads to `place`.
    fn construct(
        &mut self,
        place: Option<BlockIndex>,
        write: impl FnOnce(&mut Self, Label) -> Result<Stmt>,
    ) -> Result<Option<BlockIndex>> {
        let label = self.code.builder().module.add_label();
        place.into_iter().for_each(|place| self.routes[place] = Some(Route::Break(Some(label))));
        let statement = write(self, label)?;
        place.into_iter().for_each(|place| self.routes[place] = Some(Route::Break(None)));
        self.code.builder().push(statement);
        Ok(None)
    }

    fn repeat(&mut self, header: BlockIndex, repeat: &Repeat) -> Result<Option<BlockIndex>> {
        self.construct(repeat.exits.first().copied(), |this, label| {
            let end = repeat.continuing.unwrap_or(header);
            this.routes[end] = Some(Route::Continue(label));
            let builder = this.code.builder();
            let outer_start = builder.loop_start.replace(builder.statements());
            let body = this.nested(|this| {
                let next = this.block(header, Some(end))?;
                this.sequence(next, Some(end))
            })?;
            let continuing = match repeat.continuing {
                Some(first) => this.nested(|this| this.leading_to(header, first))?,
                None => Vec::new(),
            };
            this.code.builder().loop_start = outer_start;
            Ok(Stmt::Loop(Loop { label, body, continuing, hint: None, dependency: None }))
        })
    }

    /// Writes a block and all that is between it and its last join. Returns the block to write after that.
    fn block(&mut self, block: BlockIndex, follower: Follower) -> Result<Option<BlockIndex>> {
        self.code.body(block)?;
        let node = &self.nodes[block];
        self.before(&node.joins, follower, |this, follower| match (&node.switch, &node.targets[..]) {
            (Some(switch), _) => this
                .construct(switch.merge, |this, label| this.switch(block, &switch.values, label, follower)),
            (_, &[then, otherwise]) if then != otherwise => this.choose(block, follower),
            (_, &[to, ..]) => this.branch(block, to, follower),
            (_, []) if this.code.end(block)? => Ok(this.jump(this.nodes.len(), follower)),
            (_, []) => Ok(None),
        })
    }

    /// Takes an edge. Returns its target if that is to be written here.
    fn branch(&mut self, from: BlockIndex, to: BlockIndex, follower: Follower) -> Result<Option<BlockIndex>> {
        self.code.edge(from, to)?;
        Ok(self.jump(to, follower))
    }

    /// As [`Self::branch`], once the phis are set.
    fn jump(&mut self, to: BlockIndex, follower: Follower) -> Option<BlockIndex> {
        let builder = self.code.builder();
        let stmt = match &mut self.routes[to] {
            None => return Some(to),
            Some(_) if follower == Some(to) => return None,
            Some(Route::Break(label)) => {
                Stmt::Break(*label.get_or_insert_with(|| builder.module.add_label()))
            }
            Some(Route::Continue(label)) => Stmt::Continue(*label),
            Some(Route::Return) => Stmt::Return,
        };
        builder.push(stmt);
        None
    }

    fn choose(&mut self, from: BlockIndex, follower: Follower) -> Result<Option<BlockIndex>> {
        let (node, condition) = (&self.nodes[from], self.code.choice(from)?);
        let condition = self.code.builder().operand(condition);
        let onward = node.onward.iter().copied().find(|&to| self.routes[to].is_none());
        let arm_follower = follower.filter(|_| onward.is_none());
        let mut arm = |to| {
            self.nested(|this| {
                let next = if onward == Some(to) { None } else { this.branch(from, to, arm_follower)? };
                this.sequence(next, arm_follower)
            })
        };
        let (then, otherwise) = (arm(node.targets[0])?, arm(node.targets[1])?);
        self.code.builder().push(Stmt::branch(condition, then, otherwise));
        onward.map_or(Ok(None), |to| self.branch(from, to, follower))
    }

    fn switch(&mut self, from: BlockIndex, listed: &[u32], label: Label, follower: Follower) -> Result<Stmt> {
        let nodes = self.nodes;
        let mut values = FxHashMap::<BlockIndex, Vec<u32>>::default();
        for (&value, &target) in listed.iter().zip(&nodes[from].targets[1..]) {
            values.entry(target).or_default().push(value);
        }
        let targets = case_order(nodes, &nodes[from].targets);
        // Setting phis out here keeps those copies out of the way of a fall-through. A loop's own may still be read.
        let goes_back =
            |target: &BlockIndex| nodes[*target].repeat.is_some() && self.routes[*target].is_some();
        let late: FxHashSet<_> = targets.iter().copied().filter(goes_back).collect();
        for &target in targets.iter().filter(|target| !late.contains(target)) {
            self.code.edge(from, target)?;
        }
        // A switch with only a default stands for a block that `break` can leave. It never reads its selector.
        let selector = if targets.len() > 1 { self.code.choice(from)? } else { Scalar::Constant(0) };
        let selector = self.code.builder().operand(selector);

        let mut cases = Vec::new();
        for &target in &targets {
            let follower = follower.filter(|_| Some(&target) == targets.last());
            let body = self.nested(|this| {
                if late.contains(&target) {
                    this.code.edge(from, target)?;
                }
                match (this.jump(target, follower), nodes[target].falls_into) {
                    (Some(first), Some(next)) => this.leading_to(next, first),
                    (first, _) => this.sequence(first, follower),
                }
            })?;
            let values = values.remove(&target).unwrap_or_default();
            cases.push(Case { values, is_default: target == nodes[from].targets[0], body });
        }
        Ok(Stmt::Switch { label, selector, cases, hint: None })
    }
}

/// The distinct targets of a switch, each just before the one that it falls into.
fn case_order(nodes: &[Node], targets: &[BlockIndex]) -> Vec<BlockIndex> {
    let mut skipped: FxHashSet<_> = targets.iter().filter_map(|&target| nodes[target].falls_into).collect();
    let chain_starts = targets[1..].iter().chain(&targets[..1]).filter(|&&target| skipped.insert(target));
    chain_starts
        .flat_map(|&first| std::iter::successors(Some(first), |&case| nodes[case].falls_into))
        .collect()
}
