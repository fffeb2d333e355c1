//! The shape of a matrix. As a value its components always go row by row; only a buffer may hold them otherwise.

use std::fmt;
use std::hash::{Hash, Hasher};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Major {
    Row,
    Column,
}

#[derive(Clone, Copy, Debug)]
pub struct Matrix {
    pub rows: u8,
    pub columns: u8,
    /// How a buffer holds it, once a declaration has settled that. It makes no other type of it.
    pub major: Option<Major>,
}

impl Matrix {
    pub fn new(rows: u8, columns: u8) -> Self {
        Self { rows, columns, major: None }
    }

    pub fn size(self) -> usize {
        usize::from(self.rows * self.columns)
    }

    /// How many vectors a buffer holds of it, and their width.
    pub fn vectors(self) -> (usize, usize) {
        let (rows, columns) = (self.rows.into(), self.columns.into());
        if self.major == Some(Major::Row) { (rows, columns) } else { (columns, rows) }
    }

    /// Which of those vectors holds component `index`, and where.
    pub fn stored_at(self, index: usize) -> (usize, usize) {
        let (row, column) = (index / usize::from(self.columns), index % usize::from(self.columns));
        if self.major == Some(Major::Row) { (row, column) } else { (column, row) }
    }
}

impl PartialEq for Matrix {
    fn eq(&self, other: &Self) -> bool {
        (self.rows, self.columns) == (other.rows, other.columns)
    }
}

impl Eq for Matrix {}

impl Hash for Matrix {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.rows, self.columns).hash(state);
    }
}

/// As in `float2x3`.
impl fmt::Display for Matrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.rows, self.columns)
    }
}
