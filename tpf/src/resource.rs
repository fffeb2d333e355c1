//! What the declarations of textures and buffers, and the instructions that use them, say beside their operands.

use crate::Instruction;
use crate::words::{field, numbered};

/// The kind of extended opcode token that holds a texel offset.
const TEXEL_OFFSET: u32 = 1;
const FIRST_OFFSET_BIT: u32 = 9;

numbered! {
    /// The controls of `dcl_resource` and `dcl_uav_typed`.
    Dimension {
        Buffer 1 "buffer",
        Texture1D 2 "texture1d",
        Texture2D 3 "texture2d",
        Texture2DMs 4 "texture2dms",
        Texture3D 5 "texture3d",
        TextureCube 6 "texturecube",
        Texture1DArray 7 "texture1darray",
        Texture2DArray 8 "texture2darray",
        Texture2DMsArray 9 "texture2dmsarray",
        TextureCubeArray 10 "texturecubearray",
    }
}

numbered! {
    /// What a texel's channels are read as. The first word of a typed declaration has four bits for each.
    ReturnType {
        Unorm 1 "unorm",
        Snorm 2 "snorm",
        Int 3 "sint",
        Uint 4 "uint",
        Float 5 "float",
        Mixed 6 "mixed",
    }
}

impl Instruction {
    /// Of a typed declaration.
    pub fn dimension(&self) -> Dimension {
        field(self.controls, 0, 5).into()
    }

    /// Of a typed declaration's first channel.
    pub fn return_type(&self) -> ReturnType {
        field(self.words[0], 0, 4).into()
    }

    /// The constant offset of a load, sample or gather, if it has one.
    pub fn texel_offset(&self) -> Option<[i32; 3]> {
        let token = *self.extensions.iter().find(|&&token| field(token, 0, 6) == TEXEL_OFFSET)?;
        Some([0, 1, 2].map(|axis| field(token, FIRST_OFFSET_BIT + 4 * axis, 4).cast_signed() << 28 >> 28))
    }

    /// Each part of `offset` is from -8 to 7.
    pub fn with_texel_offset(mut self, offset: [i32; 3]) -> Self {
        let bits = offset.iter().rev().fold(0, |bits, part| bits << 4 | part.cast_unsigned() & 15);
        self.extensions.extend((bits != 0).then_some(TEXEL_OFFSET | bits << FIRST_OFFSET_BIT));
        self
    }
}
