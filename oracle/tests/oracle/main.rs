//! The oracle's tests, in one binary.

mod interp;
mod spirv;
mod widths;
