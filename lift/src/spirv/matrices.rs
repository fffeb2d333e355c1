//! The instructions on matrices: their types and their meaning. As a value, a matrix goes column by column.

use hlslsmith_ir as ir;
use hlslsmith_machine::Width;
use rspirv::spirv::{GlslStd450Op, Op};

use super::Result;
use super::binary::{Id, Instruction};
use super::module::Module;
use super::types::{Kind, Matrix, Types};
use crate::builder::{Builder, Scalar, Scalars};

#[derive(Clone, Copy)]
pub(super) enum MatrixOp {
    Scale,
    /// Of operands with these forms, and giving the third.
    Product([Form; 3]),
    Transpose,
    Determinant,
}

/// How a value stands for a matrix.
#[derive(Clone, Copy)]
pub(super) enum Form {
    Whole,
    Row,
    Column,
    One,
}

impl Form {
    fn of(self, types: &Types, ty: Id) -> Option<Matrix> {
        if let Self::Whole = self {
            return types.matrix(ty);
        }
        let width = types.shape(ty).filter(|shape| shape.kind == Kind::Float)?.width.into();
        let (rows, columns) = match (self, width) {
            (Self::One, 1) => (1, 1),
            (Self::Row, 2..) => (1, width),
            (Self::Column, 2..) => (width, 1),
            _ => return None,
        };
        Some(Matrix { component: types.component(ty).ok()?, rows, columns })
    }
}

impl MatrixOp {
    /// With its operands, if the instruction is one.
    pub(super) fn decode<'a>(
        module: &Module<'a>,
        instruction: Instruction<'a>,
    ) -> Result<Option<(Self, &'a [Id])>> {
        use Form::{Column, Row, Whole};
        let op = match instruction.op {
            Op::MatrixTimesScalar => Self::Scale,
            Op::VectorTimesMatrix => Self::Product([Row, Whole, Row]),
            Op::MatrixTimesVector => Self::Product([Whole, Column, Column]),
            Op::MatrixTimesMatrix => Self::Product([Whole; 3]),
            Op::OuterProduct => Self::Product([Column, Row, Whole]),
            Op::Transpose => Self::Transpose,
            Op::ExtInst if module.extended(instruction)? == GlslStd450Op::Determinant => {
                return Ok(Some((Self::Determinant, &instruction.operands[2..])));
            }
            _ => return Ok(None),
        };
        Ok(Some((op, instruction.operands)))
    }

    /// The first operand as a matrix, if operands and a result of these types fit.
    pub(super) fn fit(self, types: &Types, operands: &[Id], result: Id) -> Option<Matrix> {
        let (first, form, expected) = match (self, operands) {
            (Self::Scale, &[a, b]) => {
                (types.matrix(a).filter(|it| it.component == b)?, Form::Whole, types.matrix(a)?)
            }
            (Self::Product([left, right, form]), &[a, b]) => {
                let (a, b) = (left.of(types, a)?, right.of(types, b)?);
                let b = Some(b).filter(|b| (b.component, b.rows) == (a.component, a.columns))?;
                (a, form, Matrix { columns: b.columns, ..a })
            }
            (Self::Transpose, &[a]) => {
                let a = types.matrix(a)?;
                (a, Form::Whole, Matrix { rows: a.columns, columns: a.rows, ..a })
            }
            (Self::Determinant, &[a]) => {
                let a = types.matrix(a).filter(|a| a.rows == a.columns)?;
                (a, Form::One, Matrix { rows: 1, columns: 1, ..a })
            }
            _ => return None,
        };
        (form.of(types, result)? == expected).then_some(first)
    }

    /// `first` is what [`Self::fit`] gave.
    pub(super) fn apply(
        self,
        builder: &mut Builder,
        first: Matrix,
        bits: Width,
        operands: &[&[Scalar]],
    ) -> Scalars {
        let (a, Matrix { rows, columns, .. }) = (operands[0], first);
        match self {
            Self::Scale => builder.operate(ir::Op::FMul, bits, operands),
            Self::Product(_) => {
                operands[1].chunks(columns).flat_map(|weights| weighted(builder, bits, a, weights)).collect()
            }
            Self::Transpose => (0..rows).flat_map(|row| a[row..].iter().step_by(rows).copied()).collect(),
            Self::Determinant => {
                [determinant(builder, bits, &a.chunks(rows).collect::<Vec<_>>(), &[0, 1, 2, 3][..rows])]
                    .into_iter()
                    .collect()
            }
        }
    }
}

/// The sum of a matrix's columns, each times its weight.
fn weighted(builder: &mut Builder, bits: Width, matrix: &[Scalar], weights: &[Scalar]) -> Scalars {
    let columns = matrix.chunks(matrix.len() / weights.len()).zip(weights);
    let terms: Vec<_> =
        columns.map(|(column, &weight)| builder.operate(ir::Op::FMul, bits, &[column, &[weight]])).collect();
    terms
        .into_iter()
        .reduce(|sum, term| builder.operate(ir::Op::FAdd, bits, &[&sum, &term]))
        .unwrap_or_default()
}

/// Expands along the first column. Compilers put HLSL's first row there, so this rounds only where the source does.
fn determinant(builder: &mut Builder, bits: Width, columns: &[&[Scalar]], rows: &[usize]) -> Scalar {
    if let [row] = *rows {
        return columns[0][row];
    }
    let term = |(index, &row): (usize, &usize)| {
        let minor = determinant(builder, bits, &columns[1..], &[&rows[..index], &rows[index + 1..]].concat());
        let product = builder.operate(ir::Op::FMul, bits, &[&[columns[0][row]], &[minor]])[0];
        if index % 2 == 0 { product } else { builder.operate(ir::Op::FNeg, bits, &[&[product]])[0] }
    };
    let terms: Scalars = rows.iter().enumerate().map(term).collect();
    builder.fold_at(ir::Op::FAdd, bits, &terms)
}
