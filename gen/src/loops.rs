//! Loops that end by themselves.
//!
//! A loop is a [`Count`] laid out in one of the three statements. Its test stands in the condition or guards a
//! `break`, and its step stands wherever no `continue` can skip it. Nothing else writes the counter, except to
//! hurry it. The worst-case trips of each loop, times those around it, come out of one budget.

use hlslsmith_hlsl::syntax::{BinaryOp, Expr, Stmt, StmtKind, UnaryOp};

use crate::Feature;
use crate::attribute::Unrolling;
use crate::counter::{Count, Trips};
use crate::generator::Generator;
use crate::scope::{Effects, Slot, bit};
use crate::tree::{self, binary};
use crate::types::Ty;

#[derive(Clone, Copy, PartialEq)]
enum Keyword {
    For,
    While,
    Do,
}

/// Where the counter steps.
#[derive(Clone, Copy, PartialEq)]
enum StepAt {
    Iterator,
    BodyStart,
    BodyEnd,
    /// `i++ < n`
    AfterTest,
    /// `++i < n`
    BeforeTest,
}

#[derive(Clone, Copy)]
struct Layout {
    keyword: Keyword,
    step_at: StepAt,
    /// The test guards a `break` at the start of the body.
    is_endless: bool,
    /// That test guards a `return` instead, and nothing breaks.
    returns: bool,
    /// It must be one that the dialect can unroll.
    is_plain: bool,
    unrolls: bool,
}

/// A loop's parts, before they are put in a statement.
struct Parts {
    init: Option<Stmt>,
    condition: Option<Expr>,
    iterator: Option<Expr>,
    body: Vec<Stmt>,
    /// The counter moves by its step alone.
    is_regular: bool,
}

struct Counter {
    slot: Slot,
    place: Expr,
    /// All that the loop's test does.
    effects: Effects,
}

impl Generator<'_> {
    /// The most trips that a loop here can have, with enough left over for the loops in and after it.
    fn affordable_trips(&self) -> u32 {
        (self.budget.trips / self.frame.repeats / 3).saturating_sub(1)
    }

    pub(crate) fn can_loop(&self) -> bool {
        self.can_nest() && self.scope.has_room() && self.affordable_trips() >= 2
    }

    /// Whether to go on towards the deep nest that the function has drawn.
    pub(crate) fn wants_loop(&mut self) -> bool {
        let missing = self.budget.nest.saturating_sub(self.frame.loops);
        let is_urgent = self.lines_left() <= 5 * missing + 2;
        let on_spine = self.frame.blocks == self.frame.loops;
        missing > 0
            && on_spine
            && self.has(Feature::Loop)
            && self.can_loop()
            && (self.choices.chance(30) || is_urgent)
    }

    fn keyword(&mut self) -> Keyword {
        let all = [
            (Keyword::For, Feature::For),
            (Keyword::For, Feature::For),
            (Keyword::While, Feature::While),
            (Keyword::Do, Feature::Do),
        ];
        let enabled = all.iter().filter(|(_, feature)| self.swarm.has(*feature));
        self.choices.among(enabled).map_or(Keyword::For, |&(keyword, _)| keyword)
    }

    fn layout(&mut self) -> Layout {
        use StepAt::{AfterTest, BeforeTest, BodyEnd, BodyStart, Iterator};
        let keyword = self.keyword();
        let unrolls = self.uses(Feature::LoopAttributes, 30);
        let is_plain = unrolls && !self.rules.allows_run_time_unroll;
        if is_plain && keyword == Keyword::For {
            return Layout {
                keyword,
                step_at: Iterator,
                is_endless: false,
                returns: false,
                is_plain,
                unrolls,
            };
        }
        let step_at = match keyword {
            Keyword::For => {
                self.choices.pick(&[Iterator, Iterator, Iterator, Iterator, Iterator, AfterTest, BodyStart])
            }
            _ => self.choices.pick(&[AfterTest, AfterTest, BeforeTest, BodyStart, BodyEnd]),
        };
        let is_endless = self.uses(Feature::EndlessLoops, 30);
        Layout {
            keyword,
            step_at,
            is_endless,
            returns: false,
            is_plain: false,
            unrolls: unrolls && !is_plain,
        }
    }

    pub(crate) fn counted_loop(&mut self, block: &mut Vec<Stmt>) {
        let layout = self.layout();
        self.lay_out(layout, block);
    }

    /// A loop that only `return` leaves.
    pub(crate) fn returning_loop(&mut self, block: &mut Vec<Stmt>) {
        let layout =
            Layout { is_endless: true, returns: true, is_plain: false, unrolls: false, ..self.layout() };
        self.lay_out(layout, block);
    }

    fn lay_out(&mut self, layout: Layout, block: &mut Vec<Stmt>) {
        let steps_first = layout.step_at == StepAt::BeforeTest
            || (layout.keyword == Keyword::Do && !layout.is_endless && layout.step_at != StepAt::AfterTest);
        let wanted = self.choices.pick(&[2, 3, 3, 3, 4, 4, 2, 3, 4, 5, 2, 3, 4, 6, 8, 1]);
        let wanted = if self.uses(Feature::ConstantConditions, 8) { 0 } else { wanted };
        let least = u32::from(steps_first);
        let most = (wanted + u32::from(layout.step_at == StepAt::BeforeTest))
            .min(self.affordable_trips())
            .max(least);
        let must_be_constant = layout.is_plain || (layout.unrolls && self.choices.chance(70));

        let (outer, start) = (self.frame.clone(), self.budget.lines + self.budget.copied_lines);
        self.enter_loop(most + 1);
        let trips = Trips { most, least, must_be_constant };
        let (count, effects) = self.full(2, |generator| (generator.count(trips), generator.scope.pending));
        let in_header = layout.keyword == Keyword::For && (layout.is_plain || self.choices.chance(70));
        let hidden = self.scope.hidden;
        let may_shadow = !in_header || self.rules.for_variable_leaks.is_some();
        let (counter, init) = self.counter(&count, effects, layout.is_plain, may_shadow);
        let (slot, declares) = (counter.slot, matches!(init.kind, StmtKind::Declaration(_)));
        self.scope.frozen |= bit(slot);
        let mut parts = self.counted_parts(layout, &count, counter);
        self.scope.frozen &= !bit(slot);
        self.scope.assignable |= bit(slot);
        self.frame = outer;

        if in_header {
            parts.init = Some(init);
            // Where the variable outlives the loop, it is read like any other.
            if declares && self.rules.for_variable_leaks != Some(true) {
                self.scope.close(slot);
                self.scope.hidden = hidden;
            }
        } else {
            self.emit(block, init);
        }
        let lines = self.budget.lines + self.budget.copied_lines - start;
        let shape = Unrolling {
            is_wanted: layout.unrolls,
            is_possible: parts.is_regular && count.is_constant,
            may_end_early: !layout.returns && self.may_cut(parts.condition.as_ref()),
            passes: most + 1,
            lines,
        };
        let attributes = self.loop_attribute(shape).into_iter().collect();
        block.push(Stmt { attributes, ..self.assemble(layout.keyword, parts) });
    }

    /// Whether it is defined what `[unroll(n)]` does to a loop with this test once n trips have run.
    fn may_cut(&self, test: Option<&Expr>) -> bool {
        match self.rules.unroll_count_truncates {
            Some(true) => self.rules.unroll_count_skips_test || !test.is_some_and(tree::may_store),
            other => other.is_some(),
        }
    }

    /// Pays for a loop whose head is reached `passes` times, and moves the frame into it.
    fn enter_loop(&mut self, passes: u32) {
        self.frame.repeats *= passes;
        self.frame.loops += 1;
        self.frame.can_break = true;
        self.frame.raisable = None;
        self.budget.trips = self.budget.trips.saturating_sub(self.frame.repeats);
        self.budget.lines += 1;
        self.budget.unflattenable += 1;
    }

    /// Finds or declares a counter that the count's own `effects` leave alone, and starts it.
    fn counter(
        &mut self,
        count: &Count,
        effects: Effects,
        is_plain: bool,
        may_shadow: bool,
    ) -> (Counter, Stmt) {
        let (ty, start) = (Ty::Numeric(count.scalar, 1), count.start.clone());
        let free = self.scope.writable() & !effects.touched() & !self.scope.resources;
        let shares = self.uses(Feature::SharedCounters, 40) && !is_plain;
        let (slot, place, init) = match self.holder(free, ty).filter(|_| shares) {
            Some(slot) => {
                let place = self.fixed_place(slot, ty);
                (slot, place.clone(), tree::run(tree::assign(place, start)))
            }
            None => {
                let name = self.local_name('i', if may_shadow { free } else { 0 });
                (
                    self.declare(name.clone(), ty, false),
                    tree::name(name.clone()),
                    self.define(&name, ty, start),
                )
            }
        };
        (Counter { slot, place, effects: Effects { writes: effects.writes | bit(slot), ..effects } }, init)
    }

    fn counted_parts(&mut self, layout: Layout, count: &Count, counter: Counter) -> Parts {
        let Counter { slot, place: counter, effects } = counter;
        let has_extras = !layout.is_plain && self.has(Feature::HeaderEffects);

        let test = self.loop_test(layout.step_at, count, counter.clone(), has_extras, effects);
        // At the end of the body, its own declarations might hide what the step names.
        let has_extras = has_extras && layout.step_at != StepAt::BodyEnd;
        let varies = has_extras && count.is_raisable() && self.choices.chance(25);
        let step = matches!(layout.step_at, StepAt::Iterator | StepAt::BodyStart | StepAt::BodyEnd)
            .then(|| self.loop_step(count, counter.clone(), varies, has_extras));

        self.frame.can_break = !layout.returns;
        let exit = if layout.returns { self.block(0, Self::leave) } else { vec![StmtKind::Break.into()] };

        let raisable = !layout.is_plain && count.is_raisable() && self.uses(Feature::CounterChange, 60);
        let is_regular = !raisable && !varies;
        let is_whole = self.scope.variables[slot].ty == Ty::Numeric(count.scalar, 1);
        let has_stepped = matches!(layout.step_at, StepAt::BodyStart | StepAt::AfterTest);
        let at_most = count.at_most.map(|most| most + u32::from(has_stepped));
        self.scope.variables[slot].at_most = at_most.filter(|_| is_regular && is_whole);
        self.frame.raisable = raisable.then_some(counter);
        self.frame.can_continue = layout.step_at != StepAt::BodyEnd;
        let breaks = self.can_continue()
            && self.can_break()
            && self.has(Feature::Continue)
            && self.uses(Feature::OneTripLoop, 15);
        let mut body = self.loop_body(|generator, body| {
            // Only `continue` goes round.
            if breaks {
                generator.in_record(|generator| generator.guarded_continue(body));
                generator.jump(StmtKind::Break, body);
            }
        });
        self.scope.variables[slot].at_most = None;

        let mut iterator = None;
        match (layout.step_at, step) {
            (StepAt::BodyStart, Some(step)) => body.insert(0, tree::run(step)),
            (StepAt::BodyEnd, Some(step)) => body.push(tree::run(step)),
            (_, step) => iterator = step,
        }
        self.budget.lines += u32::from(matches!(layout.step_at, StepAt::BodyStart | StepAt::BodyEnd));
        if layout.is_endless {
            self.budget.lines += 2;
            body.insert(0, tree::when(tree::unary(UnaryOp::Not, test), self.enclose(exit)));
            return Parts { init: None, condition: None, iterator, body, is_regular };
        }
        Parts { init: None, condition: Some(test), iterator, body, is_regular }
    }

    /// `effects` covers what the test itself does.
    fn loop_test(
        &mut self,
        step_at: StepAt,
        count: &Count,
        counter: Expr,
        has_extras: bool,
        effects: Effects,
    ) -> Expr {
        let is_bare = count.ends_at_zero() && self.uses(Feature::ImplicitConversions, 60);
        let compare =
            |value| if is_bare { value } else { binary(count.comparison, value, count.limit.clone()) };
        let test = match step_at {
            StepAt::AfterTest | StepAt::BeforeTest if count.is_unit_step() => {
                compare(count.unit_step(counter, step_at == StepAt::AfterTest))
            }
            StepAt::AfterTest | StepAt::BeforeTest => {
                tree::comma(self.step(count, counter.clone(), false), compare(counter))
            }
            _ => compare(counter),
        };
        match self.choices.below(10) {
            8 | 9 if has_extras => tree::comma(self.full(2, Self::effect), test),
            7 if has_extras && self.has(Feature::Logic) => self.full(2, |generator| {
                let left = |generator: &mut Self| {
                    generator.scope.pending = effects;
                    test
                };
                generator.combine(BinaryOp::And, left, Self::likely_condition)
            }),
            _ => test,
        }
    }

    fn loop_step(&mut self, count: &Count, counter: Expr, varies: bool, has_extras: bool) -> Expr {
        let step = self.full(2, |generator| generator.step(count, counter, varies));
        if !has_extras || !self.choices.chance(30) {
            return step;
        }
        let effect = self.full(2, Self::effect);
        if self.choices.chance(50) { tree::comma(effect, step) } else { tree::comma(step, effect) }
    }

    fn loop_body(&mut self, ending: impl FnOnce(&mut Self, &mut Vec<Stmt>)) -> Vec<Stmt> {
        let mut lines = self.inner_lines();
        if self.budget.nest > 0 {
            let missing = self.budget.nest.saturating_sub(self.frame.loops);
            lines = lines.max(5 * missing + 2);
            if missing == 0 {
                self.budget.nest = 0;
            }
        }
        self.block(lines, ending)
    }

    /// A loop that never goes round: `do ... while (false)`, or one whose body ends in `break`.
    pub(crate) fn one_trip_loop(&mut self, block: &mut Vec<Stmt>) {
        let (outer, start) = (self.frame.clone(), self.budget.lines + self.budget.copied_lines);
        self.enter_loop(1);
        let keyword = if self.uses(Feature::Do, 35) { Keyword::Do } else { self.keyword() };
        let breaks = keyword != Keyword::Do || self.choices.chance(20);
        let condition = if breaks {
            self.choices.chance(60).then(|| self.full(2, Self::condition))
        } else {
            Some(tree::boolean(false))
        };
        self.frame.can_continue = !breaks;
        let body = self.loop_body(|generator, body| {
            if breaks {
                generator.jump(StmtKind::Break, body);
                generator.dead_code(body);
            }
        });
        self.frame = outer;
        let lines = self.budget.lines + self.budget.copied_lines - start;
        let attributes = self
            .loop_attribute(Unrolling {
                is_wanted: false,
                is_possible: true,
                may_end_early: false,
                passes: 1,
                lines,
            })
            .into_iter()
            .collect();
        let parts = Parts { init: None, condition, iterator: None, body, is_regular: true };
        block.push(Stmt { attributes, ..self.assemble(keyword, parts) });
    }

    /// For a place that no lane reaches.
    pub(crate) fn loop_without_exit(&mut self) -> Stmt {
        let outer = self.frame.clone();
        self.enter_loop(1);
        (self.frame.can_break, self.frame.can_continue) = (false, true);
        let (keyword, lines) = (self.keyword(), self.choices.below(3));
        let body = self.block(lines, |_, _| {});
        self.frame = outer;
        let parts = Parts { init: None, condition: None, iterator: None, body, is_regular: true };
        let attributes = (!self.has(Feature::UnmarkedLoops)).then(|| tree::attribute("loop", None));
        Stmt { attributes: attributes.into_iter().collect(), ..self.assemble(keyword, parts) }
    }

    fn assemble(&mut self, keyword: Keyword, parts: Parts) -> Stmt {
        let Parts { init, condition, iterator, body, .. } = parts;
        let body = Box::new(self.enclose(body));
        let always = || tree::boolean(true);
        Stmt::from(match keyword {
            Keyword::For => StmtKind::For { init: init.map(Box::new), condition, iterator, body },
            Keyword::While => StmtKind::While { condition: condition.unwrap_or_else(always), body },
            Keyword::Do => StmtKind::Do { body, condition: condition.unwrap_or_else(always) },
        })
    }

    pub(crate) fn can_raise_counter(&self) -> bool {
        self.frame.raisable.is_some()
    }

    pub(crate) fn raise_counter(&mut self, block: &mut Vec<Stmt>) {
        let Some(counter) = self.frame.raisable.clone() else { return };
        let condition = self.full(2, Self::condition);

        self.budget.lines += 1;
        self.emit(
            block,
            tree::when(condition, tree::run(tree::compound(BinaryOp::Add, counter, tree::int(1)))),
        );
    }
}
