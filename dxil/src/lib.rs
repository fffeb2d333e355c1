//! Reads and lists DXIL, the bytecode of shader model 6.
//!
//! DXIL is LLVM 3.7 bitcode inside a DXBC container. This crate knows its encoding and nothing of its meaning.
//! A [`Module`] is the bitcode: types, values and functions. Its [`Entry`] is what the metadata says of the shader.
//!
//! In a module that was read, every id is in range, every operand has the type that its instruction asks for, and
//! no type or constant contains itself. That definitions dominate their uses is left to whoever walks the graph.
//!
//! A private part of hlslsmith, which any release may change. The interface for users is the crate `hlslsmith`.

macro_rules! malformed {
    ($($message:tt)*) => { return Err($crate::Error::Malformed(format!($($message)*))) };
}

macro_rules! unsupported {
    ($($message:tt)*) => { return Err($crate::Error::Unsupported(format!($($message)*))) };
}

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            malformed!($($message)*)
        }
    };
}

/// Defines an enumeration from its numbers and its names in listings.
macro_rules! numbered {
    ($(#[$doc:meta])* $type:ident { $($(#[$variant_doc:meta])* $variant:ident $number:literal $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $type {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $type {
            pub fn from_number(number: u64) -> Option<Self> {
                match number {
                    $($number => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(match self {
                    $(Self::$variant => $name,)*
                })
            }
        }
    };
}

mod code;
mod entry;
mod intrinsic;
mod listing;
mod module;
mod read;

pub use code::{Binary, Block, Cast, Change, Flags, Instruction, Operation, Predicate, Terminator};
pub use entry::{Class, Component, Element, Entry, Interpolation, Resource, Shape, SystemValue};
use hlslsmith_tpf::Container;
pub use hlslsmith_tpf::Error;
pub use intrinsic::Intrinsic;
pub use module::{Definition, Function, Module, Type, TypeId, Value, ValueId};

type Result<T = ()> = std::result::Result<T, Error>;

/// The deepest that types, and constants, may nest.
pub const MAX_NESTING: usize = 64;

#[derive(Clone, Debug)]
pub struct Shader {
    pub module: Module,
    pub entry: Entry,
}

impl Shader {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let container = Container::read(bytes)?;
        let Some(program) = container.chunk(Container::DXIL) else { malformed!("there is no DXIL part") };
        let mut shader = Self::from_part(program)?;
        // Resources are named only in a second copy without code, which is for reflection and may be left out.
        if let Some(Ok(reflection)) = container.chunk(b"STAT").map(Self::from_part) {
            shader.entry.take_names(reflection.entry);
        }
        Ok(shader)
    }

    fn from_part(part: &[u8]) -> Result<Self> {
        let (module, metadata) = read::part(part)?;
        let entry = Entry::read(&module, &metadata).map_err(|error| error.within("the metadata"))?;
        Ok(Self { module, entry })
    }
}

/// The listing of a DXIL file, in the style of DXC.
pub fn disassemble(bytes: &[u8]) -> Result<String> {
    Ok(listing::listing(&Shader::read(bytes)?))
}
