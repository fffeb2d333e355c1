//! Places: finding the components that an expression names, then reading or writing them.

use hlslsmith_hlsl::typed::{Expr, ExprKind, Storage, VariableId};
use hlslsmith_hlsl::{Scalar, Type};
use smallvec::{SmallVec, smallvec};

use super::{DISCARDED, Evaluator, Site};
use crate::ops::Binary;
use crate::{Arithmetic, Domain, Value};

#[derive(Clone)]
enum Root<W> {
    Cells,
    /// A value that is not a variable, such as a call's result.
    Stack,
    Uniform(VariableId),
    /// The word address of an element.
    Buffer(W),
}

pub(super) struct Place<D: Domain> {
    root: Root<D::Word>,
    /// Where the components start, and for which lanes. Run-time indices give more than one.
    starts: SmallVec<[(usize, D::Mask); 2]>,
    swizzle: Option<[u8; 4]>,
    size: usize,
    /// The whole vector, if this is a component that is read by a dot product with it.
    vector: Option<Box<Self>>,
}

impl<D: Domain> Place<D> {
    fn new(root: Root<D::Word>, start: usize, mask: D::Mask, size: usize) -> Self {
        Self { root, starts: smallvec![(start, mask)], swizzle: None, size, vector: None }
    }

    fn offset(&self, component: usize) -> usize {
        self.swizzle.map_or(component, |swizzle| usize::from(swizzle[component]))
    }
}

fn is_literal(expression: &Expr) -> bool {
    match &expression.kind {
        ExprKind::Convert(operand) => is_literal(operand),
        kind => matches!(kind, ExprKind::Literal(_)),
    }
}

impl<D: Domain> Evaluator<'_, '_, '_, D> {
    pub(super) fn is_in_cells(&self, variable: VariableId) -> bool {
        matches!(self.context.program.variables[variable.0].storage, Storage::Local | Storage::Static)
    }

    /// Runs the indices of a place. Any other expression is pushed, and is a place on the stack.
    pub(super) fn place(&mut self, expression: &Expr, mask: D::Mask) -> Place<D> {
        let size = expression.ty.size();
        match &expression.kind {
            ExprKind::Variable(variable) => match self.context.program.variables[variable.0].storage {
                Storage::Uniform(_) => Place::new(Root::Uniform(*variable), 0, mask, size),
                _ => Place::new(Root::Cells, self.context.homes[variable.0], mask, size),
            },
            ExprKind::Member(base, offset) => {
                let mut place = self.place(base, mask);
                place.starts.iter_mut().for_each(|(start, _)| *start += offset);
                Place { size, ..place }
            }
            ExprKind::Swizzle(base, picks) => {
                let place = self.place(base, mask);
                let swizzle = picks.map(|pick| place.offset(usize::from(pick & 3)) as u8);
                Place { size, swizzle: Some(swizzle), ..place }
            }
            ExprKind::Index(base, index) => {
                let is_dot = self.context.rules.indexes_by_dot_product && !is_literal(index);
                let index = self.choice(index, mask);
                self.element(Site { span: expression.span, mask }, base, &index, size, is_dot)
            }
            ExprKind::Open(reason, operand) => {
                self.undefine(Site { span: expression.span, mask }, D::ALL, reason);
                self.place(operand, mask)
            }
            _ => Place::new(Root::Stack, self.push(expression, mask), mask, size),
        }
    }

    fn element(
        &mut self,
        site: Site<D>,
        base: &Expr,
        index: &D::Word,
        size: usize,
        is_dot: bool,
    ) -> Place<D> {
        let is_buffer = matches!(base.kind, ExprKind::Variable(variable)
            if matches!(self.context.program.variables[variable.0].storage, Storage::Buffer(_)));
        let length = match &base.ty {
            // The domain knows where the buffer ends. This only keeps the address from wrapping.
            _ if is_buffer => u32::MAX / 4,
            Type::Array(array) => array.length as u32,
            vector => vector.size() as u32,
        };
        let outside = self.domain.at_least(index, length);
        self.undefine(site, outside, "indexes out of range");
        if is_buffer {
            let address = self.domain.with_constant(Binary::Mul, index, size as u32);
            return Place::new(Root::Buffer(address), 0, site.mask, size);
        }
        let whole = self.place(base, site.mask);
        let mut starts = SmallVec::new();
        for &(start, lanes) in &whole.starts {
            let elements = self.domain.split(index, lanes, length).into_iter();
            starts.extend(
                elements.map(|(element, lanes)| (start + whole.offset(element as usize * size), lanes)),
            );
        }
        let is_dot = is_dot && base.ty.scalar().is_some_and(Scalar::is_float);
        Place {
            root: whole.root.clone(),
            starts,
            swizzle: None,
            size,
            vector: is_dot.then(|| Box::new(whole)),
        }
    }

    /// Pushes the place's components, and returns where they start.
    pub(super) fn read(&mut self, place: &Place<D>, mask: D::Mask) -> usize {
        let first = self.read_plainly(place, mask);
        if let Some(vector) = &place.vector {
            // The other components are multiplied by zero, which leaves a NaN of a NaN or an infinity.
            let start = self.read_plainly(vector, mask);
            for component in self.context.stack.split_off(start) {
                let unusual = self.domain.unusual(&component.bits);
                let doubtful = self.domain.or(unusual, component.unset);
                self.context.stack[first].inexact =
                    self.domain.or(self.context.stack[first].inexact, doubtful);
            }
        }
        first
    }

    fn read_plainly(&mut self, place: &Place<D>, mask: D::Mask) -> usize {
        let first = self.context.stack.len();
        if let (Root::Cells, &[(start, _)]) = (&place.root, &place.starts[..]) {
            let cells =
                (0..place.size).map(|component| self.state.cells[start + place.offset(component)].clone());
            self.context.stack.extend(cells);
            return first;
        }
        for component in 0..place.size {
            let mut result: Option<Value<D>> = None;
            for &(start, lanes) in &place.starts {
                let value = self.fetch(&place.root, start + place.offset(component), mask);
                match &mut result {
                    Some(result) => result.assign(self.domain, lanes, &value),
                    None => result = Some(value),
                }
            }
            self.context.stack.push(result.unwrap_or_else(|| Value::unset(self.domain)));
        }
        first
    }

    fn fetch(&mut self, root: &Root<D::Word>, offset: usize, mask: D::Mask) -> Value<D> {
        match root {
            Root::Cells => self.state.cells[offset].clone(),
            Root::Stack => self.at(offset),
            Root::Uniform(variable) => {
                let variable = &self.context.program.variables[variable.0];
                let Storage::Uniform(words) = &variable.storage else {
                    unreachable!("the root is a uniform")
                };
                let bits = self.domain.uniform(words[offset]);
                Value::new(if variable.ty.component(offset) == Scalar::Bool {
                    self.truth(&bits)
                } else {
                    bits
                })
            }
            Root::Buffer(element) => {
                let address = self.domain.with_constant(Binary::Add, element, offset as u32);
                self.domain.load(mask, &address)
            }
        }
    }

    /// Stores the components that lie on the stack from `first` up, and leaves them there.
    pub(super) fn write(&mut self, site: Site<D>, place: &Place<D>, first: usize) {
        self.context.effects += 1;
        for &(start, lanes) in &place.starts {
            for component in 0..place.size {
                let offset = start + place.offset(component);
                match &place.root {
                    Root::Cells => {
                        self.state.cells[offset].assign(
                            self.domain,
                            lanes,
                            &self.context.stack[first + component],
                        );
                    }
                    Root::Buffer(element) => {
                        let value = self.at(first + component);
                        self.require_set(site, &value);
                        let address = self.domain.with_constant(Binary::Add, element, offset as u32);
                        let alive = self.domain.without(lanes, self.state.flags[DISCARDED]);
                        self.domain.store(alive, &address, &value);
                    }
                    Root::Stack | Root::Uniform(_) => {
                        unreachable!("the checker allows only stores to variables")
                    }
                }
            }
        }
    }
}
