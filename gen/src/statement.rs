//! Blocks, and the statements that neither branch nor loop.

use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::syntax::{BinaryOp, Expr, ExprKind, Stmt, StmtKind};

use crate::Feature;
use crate::generator::Generator;
use crate::scope::members;
use crate::tree;
use crate::types::{Ty, UINT};

/// Draws of a construct before settling for one that always applies.
pub(crate) const ATTEMPTS: usize = 4;

const DEEPEST_BLOCK: u32 = 7;

impl Generator<'_> {
    /// Appends a statement of one line.
    pub(crate) fn emit(&mut self, block: &mut Vec<Stmt>, statement: Stmt) {
        self.budget.lines += 1;
        block.push(statement);
    }

    /// Appends statements until the block's lines or the input run out.
    pub(crate) fn statements(&mut self, block: &mut Vec<Stmt>) {
        while self.lines_left() > 0 && self.choices.has_records() {
            self.in_record(|generator| generator.statement(block));
        }
    }

    fn statement(&mut self, block: &mut Vec<Stmt>) {
        if self.wants_loop() {
            return self.counted_loop(block);
        }
        for _ in 0..ATTEMPTS {
            match self.swarm.statements.draw(&mut self.choices) {
                Some(rule) if (rule.applies)(self) => return (rule.build)(self, block),
                _ => {}
            }
        }
        self.trace_statement(block);
    }

    /// A scope of about `lines` lines. `ending` appends what follows once its variables have been hashed.
    pub(crate) fn block(&mut self, lines: u32, ending: impl FnOnce(&mut Self, &mut Vec<Stmt>)) -> Vec<Stmt> {
        let first = self.scope.variables.len();
        let hidden = self.scope.hidden;
        let last_line = std::mem::replace(&mut self.frame.last_line, self.budget.lines + lines);
        let first_local = std::mem::replace(&mut self.frame.first_local, first);
        self.frame.blocks += 1;
        let mut block = Vec::new();
        self.statements(&mut block);
        self.hash_variables(first, &mut block);
        ending(self, &mut block);
        self.frame.blocks -= 1;
        self.frame.first_local = first_local;
        self.frame.last_line = last_line;
        self.scope.close(first);
        self.scope.hidden = hidden;
        block
    }

    /// Makes one statement of a block, without braces if it is short.
    pub(crate) fn enclose(&mut self, mut block: Vec<Stmt>) -> Stmt {
        use StmtKind::{Break, Continue, Discard, Expr, Return};
        if let [Stmt { kind: Expr(_) | Break | Continue | Discard | Return(_), .. }] = block[..] {
            return block.remove(0);
        }
        self.budget.lines += 1;
        StmtKind::Block(block).into()
    }

    pub(crate) fn can_nest(&self) -> bool {
        self.lines_left() >= 2 && self.frame.blocks < DEEPEST_BLOCK
    }

    /// A share of the lines that the current block has left.
    pub(crate) fn inner_lines(&mut self) -> u32 {
        let most = self.lines_left().saturating_sub(2).clamp(1, 12 + self.limits.lines / 10);
        let lines = self.choices.between(1, most);
        if self.uses(Feature::Block, 10) { 0 } else { lines }
    }

    pub(crate) fn bare_block(&mut self, block: &mut Vec<Stmt>) {
        if self.choices.chance(20) {
            return self.emit(block, StmtKind::Empty.into());
        }
        let lines = self.inner_lines();
        let inner = self.block(lines, |_, _| {});
        self.budget.lines += 2;
        block.push(StmtKind::Block(inner).into());
    }

    pub(crate) fn has_writable(&self) -> bool {
        self.scope.writable() != 0
    }

    pub(crate) fn store(&mut self, block: &mut Vec<Stmt>) {
        let store = self.full(4, Self::any_store);
        self.emit(block, tree::run(store));
    }

    /// `c ? a++ : b++;` or `c && f();`
    pub(crate) fn effect_statement(&mut self, block: &mut Vec<Stmt>) {
        let statement = self.full(4, |generator| {
            let ty = Ty::Numeric(generator.integer_scalar(), 1);
            let store = |generator: &mut Self| {
                let store =
                    if generator.can_store(ty) { generator.compound(ty) } else { generator.expression(ty) };
                generator.as_operand(store, ty)
            };
            match generator.choices.below(3) {
                0 => {
                    let (first, second) = generator.sequenced(Self::effect, Self::effect);
                    tree::comma(first, second)
                }
                1 => generator.choice_between(store, store),
                _ => {
                    let op = generator.choices.pick(&[BinaryOp::And, BinaryOp::Or]);
                    generator.combine(op, Self::condition, |generator| {
                        tree::binary(BinaryOp::NotEqual, store(generator), tree::number(ty.scalar(), 0))
                    })
                }
            }
        });
        let is_bare = self.has(Feature::BareEffects) || matches!(statement.kind, ExprKind::Comma(..));
        let statement =
            if is_bare { statement } else { tree::cast(tree::numeric(Scalar::Uint, 1), statement) };
        self.emit(block, tree::run(statement));
    }

    /// Changes some place. There must be a writable variable.
    fn any_store(&mut self) -> Expr {
        let ty = self.writable_type().unwrap_or(UINT);
        match self.choices.below(8) {
            0..4 if ty.is_integer() => self.compound(ty),
            4 if ty.is_integer() => self.increment(ty),
            0..5 if self.can_update_sized(ty) => self.sized_update(ty),
            _ => self.assignment(ty),
        }
    }

    /// The type of some place that may be written.
    pub(crate) fn writable_type(&mut self) -> Option<Ty> {
        let slot = self.choices.among(members(self.scope.writable()))?;
        let ty = self.part_of(self.scope.variables[slot].ty);
        // With no other value of its type, an aggregate could only be assigned to itself.
        let is_alone = self.holding(self.scope.readable(), ty).nth(1).is_none();
        Some(if is_alone { self.part_of(ty) } else { ty })
    }

    /// An expression that is there for its side effect, if one is allowed.
    pub(crate) fn effect(&mut self) -> Expr {
        if self.has(Feature::ResourceStore) && self.can_store_resource() && self.choices.chance(40) {
            self.resource_store()
        } else if self.uses(Feature::Call, 35) && self.can_call(UINT) {
            self.call_for_effect()
        } else if self.choices.chance(60) && self.has_writable() {
            self.any_store()
        } else if self.scope.can_write(self.frame.hash) {
            self.trace()
        } else {
            self.expression(UINT)
        }
    }
}
