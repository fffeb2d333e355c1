//! The constant buffer, and the sets of words that a case fills it with.

use hlslsmith_hlsl::syntax::{ConstantBuffer, Expr, Item};
use hlslsmith_hlsl::{Inputs, Scalar, Span};
use hlslsmith_machine::Fill;

use crate::expression::EDGE_VALUES;
use crate::generator::Generator;
use crate::types::Ty;
use crate::{Feature, float, tree};

const SETS: usize = 4;

/// The length of the `uint4` array that opens the buffer.
pub(crate) const ROWS: u32 = 2;

impl Generator<'_> {
    /// Declares the buffer, which opens with `rows`, and returns its input sets.
    pub(crate) fn constant_buffer(&mut self, rows: Ty) -> Vec<Vec<u32>> {
        let mut members = vec![("u", rows)];
        let mut words = vec![Scalar::Uint; 4 * ROWS as usize];
        for (feature, name, scalar) in
            [(Feature::Signed, "s", Scalar::Int), (Feature::Floats, "r", Scalar::Float)]
        {
            if self.uses(feature, 40) {
                members.push((name, Ty::Numeric(scalar, 4)));
                words.extend([scalar; 4]);
            }
        }
        if self.has(Feature::PackedConstants) {
            for name in ["k1", "k2", "k3"] {
                // Only Direct3D's packing is sure of what follows an array or a struct.
                let ty = if self.rules.direct3d_uniforms { self.any_type() } else { self.numeric_type() };
                members.extend(self.types.is_integral(ty).then_some((name, ty)));
            }
            // Any words will do for these, and so will the zeros after them.
            words.extend([Scalar::Uint; 12]);
        }
        self.globals.uniforms = self.scope.variables.len();
        self.budget.lines += 1;
        let members = members
            .into_iter()
            .map(|(name, ty)| {
                self.declare(name, ty, false);
                let (ty, declarator) = self.types.spell(ty, name);
                tree::declaration(&[], ty, [declarator])
            })
            .collect();
        let buffer = ConstantBuffer {
            name: "Inputs".into(),
            attributes: Vec::new(),
            registers: vec!["b0".into()],
            members,
            span: Span::default(),
        };
        self.items.push(Item::ConstantBuffer(buffer));

        let mut sets = vec![Vec::new(); SETS];
        for row in words.chunks(8) {
            self.choices.next_record();
            for &scalar in row {
                let turn = self.choices.byte();
                for (number, set) in sets.iter_mut().enumerate() {
                    set.push(self.input_word(scalar, number, turn));
                }
            }
        }
        sets
    }

    /// Gives each set a fill for all else that the shader reads. The floats of the last fill are too large to store.
    pub(crate) fn with_fills(&self, sets: Vec<Vec<u32>>) -> Vec<Inputs> {
        let fills = [0, 3, 4, if self.has(Feature::Floats) { 2 } else { 5 }];
        let set = |(constants, fill): (Vec<u32>, u32)| Inputs {
            fill: self.has(Feature::Interfaces).then_some(Fill(fill)),
            ..constants.into()
        };
        sets.into_iter().zip(fills).map(set).collect()
    }

    /// A `uint` that is the same in all lanes, and that no compiler knows.
    pub(crate) fn uniform_word(&mut self) -> Expr {
        let row = tree::index(self.read(self.globals.uniforms), tree::int(self.choices.below(ROWS) as i32));
        tree::swizzle(row, [self.choices.below(4) as u8])
    }

    /// The first sets are small, the third has edge values and the last is noise. Outside the third, the low
    /// bits of a word take turns, so that a test or a trip count made from them varies between the sets.
    fn input_word(&mut self, scalar: Scalar, set: usize, turn: u32) -> u32 {
        let low = (turn + set as u32) % 4;
        match (scalar, set) {
            (Scalar::Float, _) => float::storable(&mut self.choices).to_bits(),
            (Scalar::Int, 0 | 1) => (self.choices.below(4) * 4 + low).wrapping_sub(8),
            (_, 0 | 1) => self.choices.below(2 + 6 * set as u32) * 4 + low,
            (_, 2) => self.choices.pick(EDGE_VALUES),
            _ => self.choices.word() & !3 | low,
        }
    }
}
