//! Operands and their encoding: a token, its extensions, then indices or immediate values.

use smallvec::SmallVec;

use crate::Error;
use crate::words::{EXTENDED, Words, field, numbered};

/// The kind of extended token that holds modifiers.
const MODIFIERS: u32 = 1;
const NEGATE: u32 = 1 << 6;
const ABSOLUTE: u32 = 1 << 7;
const FIRST_HINT_BIT: u32 = 14;

const IMMEDIATE_INDEX: u32 = 0;
const RELATIVE_INDEX: u32 = 2;
const SUMMED_INDEX: u32 = 3;

/// An instruction has at most 127 words, which bounds the nesting of relative indices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operand {
    pub file: File,
    pub components: Components,
    /// At most three, such as the slot and the element of `cb0[2]`.
    pub indices: SmallVec<[Index; 2]>,
    /// The words of an immediate.
    pub values: SmallVec<[u32; 4]>,
    /// Applied before `negate`.
    pub absolute: bool,
    pub negate: bool,
    /// The least precision that will do in bits 0 to 2, and in bit 3 whether an index is non-uniform.
    pub hints: u8,
}

numbered! {
    /// A kind of register.
    File {
        Temp 0 "r",
        Input 1 "v",
        Output 2 "o",
        IndexableTemp 3 "x",
        Immediate 4 "l",
        Immediate64 5 "d",
        Sampler 6 "s",
        Resource 7 "t",
        ConstantBuffer 8 "cb",
        ImmediateConstantBuffer 9 "icb",
        Label 10 "label",
        PrimitiveId 11 "vPrim",
        Depth 12 "oDepth",
        Null 13 "null",
        CoverageOut 15 "oMask",
        Uav 30 "u",
        GroupShared 31 "g",
        ThreadId 32 "vThreadID",
        GroupId 33 "vThreadGroupID",
        ThreadIdInGroup 34 "vThreadIDInGroup",
        CoverageIn 35 "vCoverage",
        ThreadIndexInGroup 36 "vThreadIDInGroupFlattened",
        DepthGreaterEqual 38 "oDepthGE",
        DepthLessEqual 39 "oDepthLE",
        StencilReference 41 "oStencilRef",
    }
}

/// Components are numbered from x, which is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Components {
    /// The operand has none.
    None,
    /// It has only one.
    One,
    /// Some of its four; bit 0 is x. An immediate with four values has an empty mask.
    Mask(u8),
    Swizzle([u8; 4]),
    /// One of its four.
    Select(u8),
}

/// A constant, plus a register's component if it is relative.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Index {
    pub offset: u32,
    pub relative: Option<Box<Operand>>,
}

impl From<u32> for Index {
    fn from(offset: u32) -> Self {
        Self { offset, relative: None }
    }
}

impl Components {
    /// The component that a source gives to each of the four slots.
    pub fn swizzle(self) -> [u8; 4] {
        match self {
            Self::None | Self::One => [0; 4],
            Self::Mask(_) => [0, 1, 2, 3],
            Self::Swizzle(swizzle) => swizzle,
            Self::Select(component) => [component; 4],
        }
    }

    /// The set of components that it names; bit 0 is x.
    pub fn mask(self) -> u8 {
        match self {
            Self::None => 0,
            Self::Mask(mask) => mask,
            _ => self.swizzle().iter().fold(0, |mask, component| mask | 1 << component),
        }
    }

    fn decode(token: u32) -> Result<Self, Error> {
        let slot = |slot: usize| field(token, 4 + 2 * slot as u32, 2) as u8;
        match (field(token, 0, 2), field(token, 2, 2)) {
            (0, _) => Ok(Self::None),
            (1, _) => Ok(Self::One),
            (2, 0) => Ok(Self::Mask(field(token, 4, 4) as u8)),
            (2, 1) => Ok(Self::Swizzle(std::array::from_fn(slot))),
            (2, 2) => Ok(Self::Select(slot(0))),
            _ => Err(Error::malformed(format!("the operand token {token:#010x} selects no components"))),
        }
    }

    fn encode(self) -> u32 {
        let (mode, bits) = match self {
            Self::None => return 0,
            Self::One => return 1,
            Self::Mask(mask) => (0, mask),
            Self::Swizzle([x, y, z, w]) => (1, x | y << 2 | z << 4 | w << 6),
            Self::Select(component) => (2, component),
        };
        2 | mode << 2 | u32::from(bits) << 4
    }
}

impl Operand {
    /// A register with constant indices.
    pub fn new(file: File, indices: &[u32], components: Components) -> Self {
        Self {
            file,
            components,
            indices: indices.iter().copied().map(Index::from).collect(),
            values: SmallVec::new(),
            absolute: false,
            negate: false,
            hints: 0,
        }
    }

    /// The destination of a result that is not wanted.
    pub fn null() -> Self {
        Self::new(File::Null, &[], Components::None)
    }

    /// An immediate that gives every slot the same word.
    pub fn scalar(word: u32) -> Self {
        Self { values: SmallVec::from_slice(&[word]), ..Self::new(File::Immediate, &[], Components::One) }
    }

    /// An immediate with a word for each slot.
    pub fn vector(words: [u32; 4]) -> Self {
        Self { values: words.into(), ..Self::new(File::Immediate, &[], Components::Mask(0)) }
    }

    pub(crate) fn read(words: &mut Words<'_>) -> Result<Self, Error> {
        let token = words.word()?;
        let mut operand = Self::new(field(token, 12, 8).into(), &[], Components::decode(token)?);
        let mut last = token;
        while last & EXTENDED != 0 {
            last = words.word()?;
            operand.extend(last)?;
        }
        for position in 0..field(token, 20, 2) {
            operand.indices.push(Index::read(words, field(token, 22 + 3 * position, 3))?);
        }
        let values = match (operand.file, operand.components) {
            (File::Immediate | File::Immediate64, Components::None) => {
                return Err(Error::malformed("an immediate has no value"));
            }
            (File::Immediate, Components::One) => 1,
            (File::Immediate64, Components::One) => 2,
            (File::Immediate | File::Immediate64, _) => 4,
            _ => 0,
        };
        operand.values.extend(words.split(values)?);
        Ok(operand)
    }

    fn extend(&mut self, token: u32) -> Result<(), Error> {
        match field(token, 0, 6) {
            0 => {}
            MODIFIERS if field(token, 8, 6) == 0 => {
                self.negate = token & NEGATE != 0;
                self.absolute = token & ABSOLUTE != 0;
                self.hints = field(token, FIRST_HINT_BIT, 4) as u8;
            }
            _ => return Err(Error::Unsupported(format!("the extended operand token {token:#010x}"))),
        }
        Ok(())
    }

    pub(crate) fn write(&self, words: &mut Vec<u32>) {
        let mut token =
            self.components.encode() | u32::from(self.file) << 12 | (self.indices.len() as u32) << 20;
        for (position, index) in self.indices.iter().enumerate() {
            token |= index.representation() << (22 + 3 * position);
        }
        let modifiers = (NEGATE * u32::from(self.negate))
            | (ABSOLUTE * u32::from(self.absolute))
            | u32::from(self.hints) << FIRST_HINT_BIT;
        match modifiers {
            0 => words.push(token),
            _ => words.extend([token | EXTENDED, MODIFIERS | modifiers]),
        }
        for index in &self.indices {
            words.extend((index.representation() != RELATIVE_INDEX).then_some(index.offset));
            if let Some(relative) = &index.relative {
                relative.write(words);
            }
        }
        words.extend_from_slice(&self.values);
    }
}

impl Index {
    fn read(words: &mut Words<'_>, representation: u32) -> Result<Self, Error> {
        let offset = match representation {
            IMMEDIATE_INDEX => return words.word().map(Self::from),
            RELATIVE_INDEX => 0,
            SUMMED_INDEX => words.word()?,
            1 | 4 => return Err(Error::Unsupported("a 64-bit index".into())),
            _ => return Err(Error::malformed(format!("there is no index representation {representation}"))),
        };
        Ok(Self { offset, relative: Some(Box::new(Operand::read(words)?)) })
    }

    fn representation(&self) -> u32 {
        match (&self.relative, self.offset) {
            (None, _) => IMMEDIATE_INDEX,
            (Some(_), 0) => RELATIVE_INDEX,
            (Some(_), _) => SUMMED_INDEX,
        }
    }
}
