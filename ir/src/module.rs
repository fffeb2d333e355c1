//! A whole shader: its storage, its interface and its functions.

use crate::{Label, Stmt};

/// Indexes [`Module::registers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Register(pub u32);

/// Indexes [`Module::arrays`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ArrayId(pub u32);

/// Indexes [`Module::functions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctionId(pub u32);

#[derive(Clone, Debug, PartialEq)]
pub struct Module {
    pub stage: Stage,
    pub linkage: Linkage,
    /// Registers and arrays start as poison, not merely unset.
    pub starts_as_poison: bool,
    /// The width of each register.
    pub registers: Vec<u8>,
    pub arrays: Vec<Array>,
    /// The declared size of constant buffer 0, in rows of four words.
    pub constant_rows: u32,
    pub buffer: Option<Buffer>,
    /// Registers that are set before the entry point starts. They are never written.
    pub inputs: Vec<Varying>,
    /// Registers that are read when it ends.
    pub outputs: Vec<Varying>,
    /// The first is the entry point.
    pub functions: Vec<Function>,
    /// Every [`Label`] is below this.
    pub labels: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Pixel,
    Vertex,
    Compute { threads: [u32; 3] },
}

/// What compiled code tells the pipeline, beyond what running it needs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Linkage {
    /// The entry point's name, in a format that keeps it.
    pub entry: Option<String>,
    /// The `b` register and space of the constants, in a format that keeps them.
    pub constants: Option<(u32, u32)>,
    /// The `u` register and space of the buffer, in a format that keeps them.
    pub buffer: Option<(u32, u32)>,
    /// The binding and descriptor set of the constants, in a format that has those instead.
    pub constants_descriptor: Option<(u32, u32)>,
    /// The same for the buffer.
    pub buffer_descriptor: Option<(u32, u32)>,
    /// The words in an element of the buffer, if the code declares it as structured.
    pub stride: Option<u8>,
    /// Depth and stencil are tested before the shader runs.
    pub tests_early: bool,
    /// The render targets that get a second source for blending. Those are not among the outputs.
    pub second_sources: Vec<u32>,
}

/// Rows that can be chosen at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Array {
    pub rows: u32,
    pub width: u8,
}

/// The one read-write buffer. Component k of row r is its word `r * width + k`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Buffer {
    /// Its `u` register.
    pub slot: u32,
    pub width: u8,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Varying {
    pub slot: Slot,
    /// For TPF signatures, such as `TEXCOORD1`. Empty if unknown.
    pub semantic: String,
    pub kind: Kind,
    /// As wide as the varying.
    pub register: Register,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Position,
    Target(u32),
    /// A SPIR-V location, or a TPF `v` or `o` register.
    User(u32),
    VertexId,
    DispatchThreadId,
    GroupThreadId,
    GroupId,
    GroupIndex,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Uint,
    Int,
    Float,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Function {
    pub name: String,
    pub body: Vec<Stmt>,
}

impl Module {
    /// A module whose entry point does nothing.
    pub fn new(stage: Stage) -> Self {
        Self {
            stage,
            linkage: Linkage::default(),
            starts_as_poison: false,
            registers: Vec::new(),
            arrays: Vec::new(),
            constant_rows: 0,
            buffer: None,
            inputs: Vec::new(),
            outputs: Vec::new(),
            functions: vec![Function { name: "main".into(), body: Vec::new() }],
            labels: 0,
        }
    }

    pub fn add_register(&mut self, width: u8) -> Register {
        self.registers.push(width);
        Register(self.registers.len() as u32 - 1)
    }

    pub fn add_array(&mut self, array: Array) -> ArrayId {
        self.arrays.push(array);
        ArrayId(self.arrays.len() as u32 - 1)
    }

    pub fn add_label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    pub fn width(&self, register: Register) -> u8 {
        self.registers[register.0 as usize]
    }
}
