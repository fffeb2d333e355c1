//! A program: its version, then a flat list of instructions, declarations first.

use crate::words::{EXTENDED, Words, field, numbered, to_bytes};
use crate::{Error, Opcode, Operand};

const OPCODE_BITS: u32 = 11;
const FIRST_LENGTH_BIT: u32 = 24;
const LENGTH_BITS: u32 = 7;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    pub stage: Stage,
    /// The shader model: major, then minor.
    pub model: (u8, u8),
    pub instructions: Vec<Instruction>,
}

numbered! {
    Stage {
        Pixel 0 "ps",
        Vertex 1 "vs",
        Geometry 2 "gs",
        Hull 3 "hs",
        Domain 4 "ds",
        Compute 5 "cs",
    }
}

numbered! {
    /// The controls of a pixel shader's input.
    Interpolation {
        Constant 1 "constant",
        Linear 2 "linear",
        Centroid 3 "linear centroid",
        NoPerspective 4 "noperspective",
        NoPerspectiveCentroid 5 "noperspective centroid",
        Sample 6 "linear sample",
        NoPerspectiveSample 7 "noperspective sample",
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub opcode: Opcode,
    /// The bits of the opcode token that depend on the opcode, shifted down to bit 0.
    pub controls: u32,
    /// The extended opcode tokens, without the bit that chains them.
    pub extensions: Vec<u32>,
    /// As many as the opcode's [`Form`](crate::Form) says, destinations first.
    pub operands: Vec<Operand>,
    /// Whatever follows the operands.
    pub words: Vec<u32>,
}

impl Program {
    /// Whether `cb`, `t`, `u` and `s` operands name a declared range first, and then a register within it.
    pub fn has_ranges(&self) -> bool {
        self.model >= (5, 1)
    }

    /// Decodes the payload of an `SHDR` or `SHEX` chunk.
    pub fn read(payload: &[u8]) -> Result<Self, Error> {
        let mut words = Words::new(payload);
        let version = words.word()?;
        let length = words.word()? as usize;
        let mut words = words.split(without_header(length, 2)?)?;
        let mut instructions = Vec::new();
        while let Some(token) = words.next() {
            let position = length - words.len() - 1;
            let place = || format!("{} at word {position}", opcode_of(token));
            instructions.push(Instruction::read(token, &mut words).map_err(|error| error.within(place()))?);
        }
        let model = (field(version, 4, 4) as u8, field(version, 0, 4) as u8);
        Ok(Self { stage: (version >> 16).into(), model, instructions })
    }

    /// # Panics
    /// If an instruction other than custom data takes more than 127 words, which the format cannot express.
    pub fn write(&self) -> Vec<u8> {
        let (major, minor) = self.model;
        let mut words = vec![u32::from(self.stage) << 16 | u32::from(major << 4 | minor), 0];
        for instruction in &self.instructions {
            instruction.write(&mut words);
        }
        words[1] = words.len() as u32;
        to_bytes(&words)
    }
}

impl Instruction {
    /// A control of arithmetic: the result is clamped to between 0 and 1.
    pub const SATURATE: u32 = 1 << 2;
    /// A control of conditional instructions: `_nz` instead of `_z`.
    pub const NONZERO: u32 = 1 << 7;
    /// The controls of `sync`: it waits for the group, orders `g` registers, and orders `u` registers within the group or for all.
    pub const SYNC_THREADS: u32 = 1;
    pub const SYNC_SHARED: u32 = 1 << 1;
    pub const SYNC_GROUP_UAVS: u32 = 1 << 2;
    pub const SYNC_ALL_UAVS: u32 = 1 << 3;
    /// A control of `dcl_constantBuffer`.
    pub const DYNAMICALLY_INDEXED: u32 = 1;
    /// A control of `dcl_globalFlags`.
    pub const REFACTORING_ALLOWED: u32 = 1;
    /// A control of `dcl_globalFlags`.
    pub const TESTS_EARLY: u32 = 1 << 2;
    /// For `dcl_globalFlags`: doubles, with the instructions that Direct3D 11.1 adds.
    pub const HAS_DOUBLES: u32 = 1 << 1 | 1 << 6;
    /// A control of `dcl_uav_structured`.
    pub const HAS_COUNTER: u32 = 1 << 12;
    /// The controls of a `dcl_sampler` that compares.
    pub const COMPARES: u32 = 1;
    /// The controls of `resinfo` that say how it gives sizes. With neither set, they are floats.
    pub const SIZE_FORM: u32 = 3;
    pub const SIZES_AS_RECIPROCALS: u32 = 1;
    pub const SIZES_AS_UINTS: u32 = 2;
    /// The controls of the custom data that is the immediate constant buffer.
    pub const IMMEDIATE_CONSTANT_BUFFER: u32 = 3;

    pub fn new(opcode: Opcode, operands: impl Into<Vec<Operand>>) -> Self {
        Self { opcode, controls: 0, extensions: Vec::new(), operands: operands.into(), words: Vec::new() }
    }

    pub fn with_controls(self, controls: u32) -> Self {
        Self { controls, ..self }
    }

    pub fn with_words(self, words: impl Into<Vec<u32>>) -> Self {
        Self { words: words.into(), ..self }
    }

    pub fn destinations(&self) -> &[Operand] {
        &self.operands[..self.opcode.form().destinations]
    }

    pub fn sources(&self) -> &[Operand] {
        &self.operands[self.opcode.form().destinations..]
    }

    pub fn saturates(&self) -> bool {
        self.controls & Self::SATURATE != 0
            && !self.opcode.is_declaration()
            && self.opcode.form().destinations > 0
    }

    /// Whether a conditional instruction acts when its condition has any bit set, or else when it has none.
    pub fn tests_nonzero(&self) -> bool {
        self.controls & Self::NONZERO != 0
    }

    /// If it declares a pixel shader's input.
    pub fn interpolation(&self) -> Option<Interpolation> {
        let has_one =
            matches!(self.opcode, Opcode::DclInputPs | Opcode::DclInputPsSgv | Opcode::DclInputPsSiv);
        has_one.then(|| field(self.controls, 0, 4).into())
    }

    fn read(token: u32, words: &mut Words<'_>) -> Result<Self, Error> {
        let opcode = opcode_of(token);
        let form = opcode.form();
        let mut instruction = Self::new(opcode, Vec::with_capacity(form.destinations + form.sources));
        if opcode == Opcode::CustomData {
            let length = without_header(words.word()? as usize, 2)?;
            instruction.words.extend(words.split(length)?);
            return Ok(instruction.with_controls(token >> OPCODE_BITS));
        }
        let mut words =
            words.split(without_header(field(token, FIRST_LENGTH_BIT, LENGTH_BITS) as usize, 1)?)?;
        let mut last = token;
        while last & EXTENDED != 0 {
            last = words.word()?;
            instruction.extensions.push(last & !EXTENDED);
        }
        for _ in 0..form.destinations + form.sources {
            instruction.operands.push(Operand::read(&mut words)?);
        }
        instruction.words.extend(words.split(form.words)?.chain(words));
        Ok(instruction.with_controls(field(token, OPCODE_BITS, FIRST_LENGTH_BIT - OPCODE_BITS)))
    }

    fn write(&self, words: &mut Vec<u32>) {
        let start = words.len();
        words.push(u32::from(self.opcode) | self.controls << OPCODE_BITS);
        if self.opcode == Opcode::CustomData {
            words.push(self.words.len() as u32 + 2);
            words.extend(&self.words);
            return;
        }
        for (position, &extension) in self.extensions.iter().enumerate() {
            words[start + position] |= EXTENDED;
            words.push(extension);
        }
        for operand in &self.operands {
            operand.write(words);
        }
        words.extend(&self.words);
        let length = (words.len() - start) as u32;
        assert!(length < 1 << LENGTH_BITS, "{} takes {length} words", self.opcode);
        words[start] |= length << FIRST_LENGTH_BIT;
    }
}

fn opcode_of(token: u32) -> Opcode {
    field(token, 0, OPCODE_BITS).into()
}

/// Lengths count the words that hold them.
fn without_header(length: usize, header: usize) -> Result<usize, Error> {
    length.checked_sub(header).ok_or_else(|| Error::malformed(format!("its length is {length}")))
}
