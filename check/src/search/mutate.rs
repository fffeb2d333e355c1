//! Makes one input set of another.

use hlslsmith_hlsl::typed::{ExprKind, Program, StmtKind};
use hlslsmith_hlsl::{Given, Inputs, Number};
use hlslsmith_ir::{self as ir, Module, Operand};
use hlslsmith_machine::{FILLS, Fill, Kind, MOST_FILLS, View};

use super::Search;
use crate::Run;

const INTEGERS: [u32; 12] = [0, 0, 1, 1, 2, 3, 4, 8, 16, 64, 256, u32::MAX];
/// With the sizes of the textures, and their reciprocals.
const FLOATS: [f32; 14] =
    [0.0, 1.0, 1.0, -1.0, 0.5, 0.125, 0.0625, 0.0625, 0.01, 0.001, 8.0, 16.0, 100.0, 1000.0];
/// Factors for a literal, which may be a threshold.
const BESIDE: [f32; 5] = [1.0, 0.9, 1.1, 0.997, 1.003];

/// The numbers that a shader names, and so may compare its inputs with.
#[derive(Default)]
pub(crate) struct Literals {
    integers: Vec<u32>,
    floats: Vec<f32>,
}

impl Literals {
    pub(crate) fn of(program: &Program) -> Self {
        let mut literals = Self::default();
        for statement in program
            .functions
            .iter()
            .filter(|it| !it.is_intrinsic)
            .flat_map(|it| &it.body)
            .chain(&program.statics)
        {
            statement.walk(&mut |statement| {
                if let StmtKind::Switch { arms, .. } = &statement.kind {
                    literals.integers.extend(arms.iter().flat_map(|arm| &arm.values));
                }
                for expression in statement.expressions() {
                    expression.walk(&mut |it| match (&it.kind, it.ty.scalar()) {
                        (&ExprKind::Literal(bits), Some(scalar)) if scalar.is_float() => {
                            literals.floats.push(scalar.width().float(bits) as f32)
                        }
                        (&ExprKind::Literal(bits), _) => literals.integers.push(bits as u32),
                        _ => {}
                    });
                }
            });
        }
        literals.floats.extend(literals.integers.iter().map(|&it| it as f32));
        literals.sorted()
    }

    /// Code does not say which are floats, but few integers are as large as a normal one.
    pub(crate) fn of_code(module: &Module) -> Self {
        let mut literals = Self::default();
        let mut note = |statement: &ir::Stmt| match statement {
            ir::Stmt::Compute { args, .. } => {
                let words = args
                    .iter()
                    .filter_map(|it| if let Operand::Constant(words) = it { Some(words) } else { None });
                literals.integers.extend(words.flatten());
            }
            ir::Stmt::Switch { cases, .. } => {
                literals.integers.extend(cases.iter().flat_map(|case| &case.values))
            }
            _ => {}
        };
        module.functions.iter().for_each(|function| ir::walk(&function.body, &mut note));
        let floats = literals.integers.extract_if(.., |word| f32::from_bits(*word).is_normal());
        literals.floats = floats.map(f32::from_bits).collect();
        literals.sorted()
    }

    fn sorted(mut self) -> Self {
        self.floats.retain(|it| it.is_normal());
        self.floats.sort_by(f32::total_cmp);
        self.floats.dedup();
        self.integers.sort_unstable();
        self.integers.dedup();
        self
    }

    fn draw(&self, kind: Kind, rng: &mut fastrand::Rng) -> u32 {
        let is_own = rng.u8(..3) == 0;
        if kind == Kind::Float {
            let own =
                rng.choice(&self.floats).filter(|_| is_own).map(|it| it * BESIDE[rng.usize(..BESIDE.len())]);
            own.unwrap_or(FLOATS[rng.usize(..FLOATS.len())]).to_bits()
        } else {
            let own =
                rng.choice(&self.integers).filter(|_| is_own).map(|it| it.wrapping_add(rng.u32(..4) / 3));
            own.unwrap_or(INTEGERS[rng.usize(..INTEGERS.len())])
        }
    }
}

impl<S> Search<'_, S> {
    pub(super) fn filled(&self, inputs: &Inputs, fill: Fill) -> Inputs {
        let constants = fill.constants(self.signature.interface.constants());
        Inputs { constants, fill: inputs.fill.map(|_| fill), ..inputs.clone() }
    }

    /// Changes the fill, or some of the uniforms that `run` read.
    pub(super) fn mutated(&self, run: &Run, rng: &mut fastrand::Rng) -> Inputs {
        let (interface, mut inputs) = (self.signature.interface, run.inputs.clone());
        let kind = |(view, word): (View, u32)| interface.resource(view).0.element.get(word as usize).copied();
        let read = run.expected.trail.iter().flat_map(|trail| &trail.uniforms);
        let mut read: Vec<_> = read.filter_map(|&place| Some((place, kind(place)?))).collect();
        read.sort_unstable_by_key(|(place, _)| *place);
        let fill = Fill(rng.u32(FILLS..MOST_FILLS));
        match rng.u8(..8) {
            0 => return self.filled(&inputs, fill),
            choice if choice == 1 || read.is_empty() => {
                return Inputs { fill: inputs.fill.map(|_| fill), ..inputs };
            }
            _ => {}
        }
        let (first, changes) = (rng.usize(..read.len()), rng.u8(..4));
        let value = self.literals.draw(read[first].1, rng);
        for (index, &(place, kind)) in read.iter().enumerate() {
            // Sizes and counts go together: the words of a vector, or all of a kind.
            let is_alike = kind == read[first].1;
            let word = match changes {
                _ if index == first => value,
                0 if is_alike && index == first + 1 => value,
                1 if is_alike && kind != Kind::Float => value,
                2 if rng.usize(..read.len()) < 2 => self.literals.draw(kind, rng),
                _ => continue,
            };
            self.put(&mut inputs, run, place, word);
        }
        inputs
    }

    fn put(&self, inputs: &mut Inputs, run: &Run, (view, index): (View, u32), word: u32) {
        let (resource, element) = self.signature.interface.resource(view);
        if view == View(0) {
            return inputs.constants.get_mut(index as usize).into_iter().for_each(|own| *own = word);
        }
        let name = resource.element_name(element);
        // It goes first, so that what the header gives goes over it.
        let place = inputs.contents.iter().position(|given| given.name == name).unwrap_or_else(|| {
            let words = run.environment.contents(view).words.iter().zip(&resource.element);
            let values = Some(words.map(|(&word, &kind)| Number::of(word, kind)).collect());
            inputs.contents.insert(0, Given { name, values, ..Given::default() });
            0
        });
        let given = &mut inputs.contents[place];
        if let Some(own) = given
            .values
            .as_mut()
            .filter(|_| given.span == Default::default())
            .and_then(|it| it.get_mut(index as usize))
        {
            *own = Number::of(word, resource.element[index as usize]);
        }
    }
}
