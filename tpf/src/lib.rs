//! Reads, writes and disassembles DXBC containers and shader model 4 and 5 bytecode.
//!
//! The bytecode is known as TPF, the tokenized program format. This crate knows its encoding and nothing of
//! its meaning. A [`Container`] is a list of tagged chunks, and a [`Shader`] is one whose signatures and
//! [`Program`] have been decoded. Chunks and opcodes that the crate does not know are kept as they are.
//!
//! A private part of hlslsmith, which any release may change. The interface for users is the crate `hlslsmith`.

mod checksum;
mod container;
mod disassemble;
mod opcode;
mod operand;
mod program;
mod reflection;
mod resource;
mod shader;
mod signature;
mod words;

pub use container::{Chunk, Container};
pub use opcode::{Data, Form, Opcode};
pub use operand::{Components, File, Index, Operand};
pub use program::{Instruction, Interpolation, Program, Stage};
pub use reflection::{Binding, BindingKind};
pub use resource::{Dimension, ReturnType};
pub use shader::Shader;
pub use signature::{ComponentType, Element, SystemValue};

/// The deepest that `if`, `loop` and `switch` may nest.
pub const MAX_NESTING: usize = 64;
/// The most `r` registers and elements of `x` registers that a program may have together.
pub const MAX_TEMPS: u32 = 4096;
/// The most elements that a constant buffer may have.
pub const MAX_CONSTANT_ROWS: u32 = 4096;
/// The most bytes that a structure in a buffer may have.
pub const MAX_STRIDE: u32 = 2048;
/// The most `v` registers that a program may have, and the most `o` registers.
pub const MAX_VARYINGS: u32 = 32;

/// Why bytes could not be decoded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// They break the format.
    #[error("{0}")]
    Malformed(String),
    /// They may be valid, but hold something that this crate cannot decode.
    #[error("unsupported: {0}")]
    Unsupported(String),
}

impl Error {
    fn malformed(message: impl Into<String>) -> Self {
        Self::Malformed(message.into())
    }

    /// Puts a place in front of the message.
    pub fn within(mut self, place: impl std::fmt::Display) -> Self {
        let (Self::Malformed(message) | Self::Unsupported(message)) = &mut self;
        *message = format!("{place}: {message}");
        self
    }
}

/// The listing of a DXBC file, in the style of fxc.
pub fn disassemble(bytes: &[u8]) -> Result<String, Error> {
    Ok(Shader::read(bytes)?.to_string())
}
