//! Calls, with arguments copied in and copied back, and the call of the entry point.

use hlslsmith_hlsl::typed::{Direction, Expr, FunctionId, Port, VariableId};
use hlslsmith_hlsl::{Span, Type};
use hlslsmith_machine::{Arithmetic, Domain, Slot, Value, Width};

use super::operator::less_than;
use super::place::Place;
use super::{DISCARDED, Evaluator, RETURNED, Site};
use hlslsmith_machine::ops::Compare;

/// An `out` or `inout` parameter, and the place that it goes back to.
struct Output<'p, D: Domain> {
    home: usize,
    ty: &'p Type,
    place: Place<D>,
    argument: &'p Expr,
}

/// The lanes where one value cannot stand for the other.
fn differing<D: Domain>(domain: &mut D, width: Width, a: &Value<D>, b: &Value<D>) -> D::Mask {
    let equal = domain.at(width).compare(Compare::Eq, &a.bits, &b.bits);
    let alike = domain.or(equal, b.unset);
    let unlike = domain.not(alike);
    [(a.unset, b.unset), (a.inexact, b.inexact)].into_iter().fold(unlike, |lanes, (a, b)| {
        let only_first = domain.without(a, b);
        domain.or(lanes, only_first)
    })
}

impl<D: Domain> Evaluator<'_, '_, '_, D> {
    pub(super) fn call(&mut self, site: Site<D>, id: FunctionId, arguments: &[Expr]) {
        let program = self.context.program;
        let function = &program.functions[id.0];
        // Parameters are set only after all arguments have run, since one may call this function too.
        let (mut copied_in, mut copied_back) = (Vec::new(), Vec::new());
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            let (home, ty) =
                (self.context.homes[parameter.variable.0], &program.variables[parameter.variable.0].ty);
            if parameter.direction == Direction::In {
                copied_in.push((home, self.push(argument, site.mask)));
                continue;
            }
            let place = self.place(argument, site.mask);
            if parameter.direction == Direction::InOut {
                let start = self.read(&place);
                if let Some(observer) = &mut self.context.observer {
                    observer.value(argument, &self.context.stack[start..], site.mask);
                }
                copied_in.push((home, start));
                self.convert_top(site, &argument.ty, ty);
            }
            copied_back.push(Output { home, ty, place, argument });
        }
        for (home, start) in copied_in.into_iter().rev() {
            self.pop_into(home, start, D::ALL);
        }
        if function.is_intrinsic
            && function.name == "clamp"
            && !self.holds(self.context.rules.total_clamp, arguments)
        {
            self.require_ordered(site, function.parameters[1].variable, function.parameters[2].variable);
        }
        if site.span != Span::default() {
            self.context.call = site.span;
        }
        self.invoke(id, site.mask);
        self.copy_back(site, &copied_back);
        self.push_cells(self.context.results[id.0], function.result.size());
    }

    fn copy_back(&mut self, site: Site<D>, outputs: &[Output<'_, D>]) {
        let first = self.context.stack.len();
        for output in outputs {
            let start = self.push_cells(output.home, output.ty.size());
            self.convert_top(site, output.ty, &output.argument.ty);
            self.write(site, &output.place, start);
        }
        // Any order gives the same if no copy was overwritten by a different one.
        let mut copy = first;
        for (index, Output { place, argument, .. }) in outputs.iter().enumerate() {
            let is_shared =
                || outputs[index + 1..].iter().any(|later| later.argument.root() == argument.root());
            if !self.context.rules.copies_back_in_order && is_shared() {
                let kept = self.read(place);
                for k in 0..argument.ty.size() {
                    let width = argument.ty.component(k).width();
                    let lost = differing(
                        self.domain,
                        width,
                        &self.context.stack[copy + k],
                        &self.context.stack[kept + k],
                    );
                    self.undefine(
                        site,
                        lost,
                        "copies two values back to one place, in an order that is left open",
                    );
                }
            }
            copy += argument.ty.size();
        }
        self.context.stack.truncate(first);
    }

    fn require_ordered(&mut self, site: Site<D>, low: VariableId, high: VariableId) {
        let ty = &self.context.program.variables[low.0].ty;
        for component in 0..ty.size() {
            let [low, high] =
                [low, high].map(|id| &self.state.cells[self.context.homes[id.0] + component].bits);
            let crossed =
                self.domain.at(ty.component(0).width()).compare(less_than(ty.component(0)), high, low);
            self.undefine(site, crossed, "clamps to a lower bound that is above the upper one");
        }
    }

    #[inline]
    pub(super) fn push_cells(&mut self, home: usize, size: usize) -> usize {
        self.context.stack.extend_from_slice(&self.state.cells[home..home + size]);
        self.context.stack.len() - size
    }

    /// Runs a function whose `in` and `inout` parameters are set.
    fn invoke(&mut self, id: FunctionId, mask: D::Mask) {
        let program = self.context.program;
        let function = &program.functions[id.0];
        for parameter in function.parameters.iter().filter(|parameter| parameter.direction == Direction::Out)
        {
            let size = program.variables[parameter.variable.0].ty.size();
            self.reset(self.context.homes[parameter.variable.0], size, self.context.zero_init);
        }
        self.reset(self.context.results[id.0], function.result.size(), false);
        let caller = std::mem::replace(&mut self.context.function, id.0);
        let is_precise = std::mem::take(&mut self.context.is_precise);
        self.block(&function.body, mask);
        self.context.is_precise = is_precise;
        self.domain.focus(mask);
        self.state.take(RETURNED + id.0);
        self.context.function = caller;
    }

    pub(super) fn entry_point(&mut self) -> Vec<(Slot, Vec<Value<D>>)> {
        let program = self.context.program;
        let site = Site { span: program.functions[program.entry.function.0].span, mask: D::ALL };
        self.block(&program.statics, D::ALL);
        self.domain.focus(D::ALL);
        for input in &program.entry.inputs {
            let home = self.home_of(input);
            for (component, offset) in input.offsets().enumerate() {
                let supplied = Value::new(self.domain.input(input.slot, component));
                let scalar = input.external();
                self.state.cells[home + offset] = self.convert(site, scalar, input.scalar, supplied);
            }
        }
        self.invoke(program.entry.function, D::ALL);
        let site = Site { mask: self.domain.not(self.state.flags[DISCARDED]), ..site };
        program.entry.outputs.iter().map(|output| (output.slot, self.output(site, output))).collect()
    }

    fn output(&mut self, site: Site<D>, output: &Port) -> Vec<Value<D>> {
        let home = self.home_of(output);
        let scalar = output.external();
        let component = |cell: usize| {
            let mut value = self.convert(site, output.scalar, scalar, self.state.cells[cell].clone());
            self.undefine(site, value.unset, "leaves an output unset");
            if scalar.is_float() {
                let unusual = self.domain.unusual(&value.bits);
                value.inexact = self.domain.or(value.inexact, unusual);
            }
            value
        };
        output.offsets().map(|offset| home + offset).map(component).collect()
    }

    fn home_of(&self, port: &Port) -> usize {
        let result = self.context.results[self.context.program.entry.function.0];
        port.parameter.map_or(result, |parameter| self.context.homes[parameter.0])
    }
}
