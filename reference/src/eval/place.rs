//! Places: finding the components that an expression names, then reading or writing them.

use std::rc::Rc;

use hlslsmith_hlsl::typed::{Expr, ExprKind, Origin, Picks, Storage, VariableId};
use hlslsmith_hlsl::{Span, Type};
use smallvec::{SmallVec, smallvec};

use super::resource::{Element, Values};
use super::team::Shared;
use super::{Evaluator, Site};
use hlslsmith_machine::{Arithmetic, Domain, Update, Value};

enum Root<D: Domain> {
    Cells,
    /// A value that is not a variable, such as a call's result.
    Stack,
    Uniform(VariableId),
    Resource(Span, Rc<Element<D>>),
    Shared(Rc<Shared<D>>),
}

impl<D: Domain> Clone for Root<D> {
    fn clone(&self) -> Self {
        match self {
            Self::Cells => Self::Cells,
            Self::Stack => Self::Stack,
            Self::Uniform(variable) => Self::Uniform(*variable),
            Self::Shared(shared) => Self::Shared(shared.clone()),
            Self::Resource(span, element) => Self::Resource(*span, element.clone()),
        }
    }
}

pub(super) struct Place<D: Domain> {
    root: Root<D>,
    /// Where the components start, and for which lanes. Run-time indices give more than one.
    starts: SmallVec<[(usize, D::Mask); 2]>,
    swizzle: Option<Picks>,
    size: usize,
    /// The whole vector or matrix, if this is a part that is read by a dot product with it.
    vector: Option<Box<Self>>,
}

impl<D: Domain> Place<D> {
    fn new(root: Root<D>, start: usize, mask: D::Mask, size: usize) -> Self {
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

    /// Where a variable or a field starts, if it is in cells and has no index on the way.
    #[inline]
    fn first_cell(&self, mut expression: &Expr) -> Option<usize> {
        let mut start = 0;
        while let ExprKind::Member(base, offset) = &expression.kind {
            (expression, start) = (base, start + offset);
        }
        let ExprKind::Variable(variable) = expression.kind else { return None };
        self.is_in_cells(variable).then(|| self.context.homes[variable.0] + start)
    }

    /// The cell of each component. Most places have these, and need no [`Place`].
    #[inline]
    pub(super) fn cells_of<'e>(&self, place: &'e Expr) -> Option<impl Iterator<Item = usize> + use<'e, D>> {
        let (whole, picks) = match &place.kind {
            ExprKind::Swizzle(base, picks) => (&**base, Some(picks)),
            _ => (place, None),
        };
        let home = self.first_cell(whole)?;
        Some((0..place.ty.size()).map(move |k| home + picks.map_or(k, |picks| usize::from(picks[k]))))
    }

    /// Stores the components that lie on the stack from `first` up, and leaves them there.
    #[inline]
    pub(super) fn assign(&mut self, site: Site<D>, target: &Expr, first: usize) {
        let Some(cells) = self.cells_of(target) else {
            let place = self.place(target, site.mask);
            return self.write(site, &place, first);
        };
        self.context.effects += 1;
        for (cell, value) in cells.zip(&self.context.stack[first..]) {
            self.state.cells[cell].assign(self.domain, site.mask, value);
        }
    }

    /// Runs the indices of a place. Any other expression is pushed, and is a place on the stack.
    pub(super) fn place(&mut self, expression: &Expr, mask: D::Mask) -> Place<D> {
        let size = expression.ty.size();
        match &expression.kind {
            ExprKind::Variable(variable) => match self.context.program.variables[variable.0].storage {
                Storage::Uniform(_) => Place::new(Root::Uniform(*variable), 0, mask, size),
                Storage::Shared => Place::new(Root::Shared(self.shared(*variable).into()), 0, mask, size),
                _ => Place::new(Root::Cells, self.context.homes[variable.0], mask, size),
            },
            ExprKind::Member(base, offset) => {
                let mut place = self.place(base, mask);
                place.starts.iter_mut().for_each(|(start, _)| *start += offset);
                Place { size, ..place }
            }
            ExprKind::Swizzle(base, picks) => {
                let place = self.place(base, mask);
                let swizzle = picks.map(|pick| place.offset(usize::from(pick)) as u8);
                Place { size, swizzle: Some(swizzle), ..place }
            }
            ExprKind::Index(base, index) if base.ty.resource().is_some() => {
                let resource = base.ty.resource().expect("it has just been seen");
                let start = self.push(index, mask);
                self.push(base, mask);
                let (handle, index) = (self.pop(), self.context.stack.drain(start..).collect());
                let element =
                    Element { handle, index, shape: resource.kind.shape, ty: expression.ty.clone() };
                Place::new(Root::Resource(expression.span, element.into()), 0, mask, size)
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
        let length = match &base.ty {
            Type::Array(array) => array.length as u32,
            numbers => (numbers.size() / size) as u32,
        };
        let outside = self.domain.at_least(index, length);
        self.undefine(site, outside, "indexes out of range");
        let whole = self.place(base, site.mask);
        // Each thread may have an element of its own, so these are not told apart one by one.
        if let (Root::Shared(shared), Type::Array(_)) = (&whole.root, &base.ty) {
            let root = Root::Shared(shared.moved(self.domain, index, size).into());
            let starts =
                whole.starts.iter().map(|&(start, lanes)| (start, self.domain.without(lanes, outside)));
            return Place { root, starts: starts.collect(), swizzle: None, size, vector: None };
        }
        let mut starts = SmallVec::new();
        for &(start, lanes) in &whole.starts {
            let elements = self.domain.split(index, lanes, length).into_iter();
            starts.extend(
                elements.map(|(element, lanes)| (start + whole.offset(element as usize * size), lanes)),
            );
        }
        let is_dot =
            is_dot && base.ty.scalar().is_some_and(|scalar| scalar.is_float() && scalar.bytes() == 4);
        Place {
            root: whole.root.clone(),
            starts,
            swizzle: None,
            size,
            vector: is_dot.then(|| Box::new(whole)),
        }
    }

    /// Pushes the place's components, and returns where they start.
    pub(super) fn read(&mut self, place: &Place<D>) -> usize {
        let first = self.read_plainly(place);
        if let Some(vector) = &place.vector {
            // The other components are multiplied by zero, which leaves a NaN of a NaN or an infinity.
            let start = self.read_plainly(vector);
            for component in self.context.stack.split_off(start) {
                let unusual = self.domain.unusual(&component.bits);
                let doubtful = self.domain.or(unusual, component.unset);
                for read in &mut self.context.stack[first..] {
                    read.inexact = self.domain.or(read.inexact, doubtful);
                }
            }
        }
        first
    }

    fn read_plainly(&mut self, place: &Place<D>) -> usize {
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
                let value = self.fetch(&place.root, start + place.offset(component), lanes);
                match &mut result {
                    Some(result) => result.assign(self.domain, lanes, &value),
                    None => result = Some(value),
                }
            }
            self.context.stack.push(result.unwrap_or_else(|| Value::unset(self.domain)));
        }
        first
    }

    fn fetch(&mut self, root: &Root<D>, offset: usize, mask: D::Mask) -> Value<D> {
        match root {
            Root::Cells => self.state.cells[offset].clone(),
            Root::Stack => self.at(offset),
            Root::Shared(shared) => shared.load(self.domain, mask, offset),
            Root::Uniform(variable) => {
                let variable = &self.context.program.variables[variable.0];
                let Storage::Uniform(origins) = &variable.storage else {
                    unreachable!("the root is a uniform")
                };
                let scalar = variable.ty.component(offset);
                let bits = match origins[offset] {
                    Origin::Constant(view, start) => self.uniform(view, start, scalar.width()),
                    Origin::Handle(view) => self.domain.constant(view.0),
                    Origin::Nowhere => return Value::unset(self.domain),
                };
                self.loaded(Value::new(bits), scalar)
            }
            Root::Resource(span, element) => self.load(Site { span: *span, mask }, element, offset),
        }
    }

    /// As [`assign`](Self::assign), to a place whose indices have run.
    pub(super) fn write(&mut self, site: Site<D>, place: &Place<D>, first: usize) {
        self.context.effects += 1;
        for &(start, lanes) in &place.starts {
            let offset = |component| start + place.offset(component);
            match &place.root {
                Root::Cells => (0..place.size).for_each(|component| {
                    self.state.cells[offset(component)].assign(
                        self.domain,
                        lanes,
                        &self.context.stack[first + component],
                    );
                }),
                Root::Resource(_, element) => {
                    let parts: SmallVec<[_; 4]> =
                        (0..place.size).map(|k| (offset(k), self.at(first + k))).collect();
                    self.store(Site { mask: lanes, ..site }, element, &parts);
                }
                Root::Shared(shared) => (0..place.size).for_each(|component| {
                    shared.store(
                        self.domain,
                        lanes,
                        offset(component),
                        &self.context.stack[first + component],
                    );
                }),
                Root::Stack | Root::Uniform(_) => unreachable!("the checker allows only stores to variables"),
            }
        }
    }

    /// Performs an atomic operation on a place of one component, and gives the words that it held.
    pub(super) fn update(&mut self, site: Site<D>, place: &Place<D>, update: &Update<'_, D>) -> Values<D> {
        self.context.effects += 1;
        let mut result: Values<D> = smallvec![Value::unset(self.domain); update.value.len()];
        for &(start, mask) in &place.starts {
            let old = match &place.root {
                Root::Shared(shared) => shared.update(self.domain, mask, start + place.offset(0), update),
                Root::Resource(_, element) => {
                    self.update_element(Site { mask, ..site }, element, start + place.offset(0), update)
                }
                _ => unreachable!("the checker allows only these"),
            };
            result.iter_mut().zip(&old).for_each(|(word, old)| word.assign(self.domain, mask, old));
        }
        result
    }
}
