//! The `RDEF` chunk, as far as it says which resource has which registers.

use crate::signature::read_name;
use crate::words::{Words, field, numbered, to_bytes};
use crate::{Chunk, Error, File, Program, ReturnType, Stage};

pub(crate) const TAG: &[u8; 4] = b"RDEF";
const HEADER_SIZE: u32 = 60;
const BUFFER_SIZE: u32 = 24;
const CREATOR: &str = "hlslsmith";

/// A resource, or an array of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    pub name: String,
    pub kind: BindingKind,
    pub return_type: ReturnType,
    /// As `D3D_SRV_DIMENSION` numbers them, which is not as declarations do.
    pub dimension: u32,
    /// The bytes of a constant buffer or of a structure. A constant buffer's are written, but not read.
    pub size: u32,
    pub register: u32,
    /// Zero if the array has no bound.
    pub count: u32,
    pub flags: u32,
    pub space: u32,
    /// What the code calls its range. Before model 5.1 that is its register.
    pub id: u32,
}

numbered! {
    BindingKind {
        Constants 0 "cbuffer",
        TextureBuffer 1 "tbuffer",
        Typed 2 "texture",
        Sampler 3 "sampler",
        RwTyped 4 "rwtyped",
        Structured 5 "structured",
        RwStructured 6 "rwstructured",
        Raw 7 "byteaddress",
        RwRaw 8 "rwbyteaddress",
        Append 9 "append",
        Consume 10 "consume",
        Counted 11 "rwstructured_with_counter",
    }
}

impl BindingKind {
    /// The registers that it takes.
    pub fn file(self) -> File {
        match self {
            Self::Constants => File::ConstantBuffer,
            Self::Sampler => File::Sampler,
            Self::TextureBuffer | Self::Typed | Self::Structured | Self::Raw => File::Resource,
            _ => File::Uav,
        }
    }
}

impl Binding {
    /// The flag of a sampler that compares.
    pub const COMPARES: u32 = 2;
    /// The flags hold the channels of a texel, less one, from this bit up.
    pub const FIRST_CHANNELS_BIT: u32 = 2;
}

pub(crate) fn read(payload: &[u8]) -> Result<Vec<Binding>, Error> {
    let mut header = Words::at(payload, 8)?;
    let (count, offset, version) = (header.word()?, header.word()?, header.word()?);
    let has_ranges = field(version, 0, 16) >= 0x501;
    let binding = |words: &mut Words<'_>| {
        let (name, kind) = (read_name(payload, words.word()?)?, words.word()?.into());
        let (return_type, dimension, size) = (words.word()?.into(), words.word()?, words.word()?);
        let (register, count, flags) = (words.word()?, words.word()?, words.word()?);
        let (space, id) = if has_ranges { (words.word()?, words.word()?) } else { (0, register) };
        Ok(Binding { name, kind, return_type, dimension, size, register, count, flags, space, id })
    };
    let mut words = Words::at(payload, offset)?;
    (0..count).map(|_| binding(&mut words)).collect()
}

impl Chunk {
    /// The reflection of a program of model 5. Its constant buffers have sizes, but no variables.
    pub fn reflection(program: &Program, bindings: &[Binding]) -> Self {
        let has_ranges = program.has_ranges();
        let binding_size = if has_ranges { 40 } else { 32 };
        let buffer_count = bindings.iter().filter(|it| it.kind == BindingKind::Constants).count() as u32;
        let buffers_start = HEADER_SIZE + binding_size * bindings.len() as u32;
        let names_start = buffers_start + BUFFER_SIZE * buffer_count;
        let mut names = Vec::new();
        let mut add_name = |name: &str| {
            let offset = names_start + names.len() as u32;
            names.extend(name.bytes().chain([0]));
            offset
        };
        let stage = match program.stage {
            Stage::Pixel => 0xffff,
            Stage::Vertex => 0xfffe,
            _ => u32::from(u16::from_be_bytes(*b"CS")),
        };
        let version = stage << 16 | u32::from(u16::from_be_bytes(program.model.into()));
        let mut words = vec![buffer_count, buffers_start, bindings.len() as u32, HEADER_SIZE, version, 0];
        words.extend([
            add_name(CREATOR),
            u32::from_le_bytes(if has_ranges { *b"\x13\x13D%" } else { *b"RD11" }),
        ]);
        // The sizes of its records; the last three are those of variables, types and members.
        words.extend([HEADER_SIZE, BUFFER_SIZE, binding_size, 40, 36, 12, 0]);
        let mut buffers = Vec::new();
        for it in bindings {
            let name = add_name(&it.name);
            let is_constants = it.kind == BindingKind::Constants;
            let stride = if is_constants { 0 } else { it.size };
            words.extend([name, it.kind.into(), it.return_type.into(), it.dimension, stride]);
            words.extend([it.register, it.count, it.flags]);
            words.extend(has_ranges.then_some([it.space, it.id]).into_iter().flatten());
            buffers.extend(is_constants.then_some([name, 0, 0, it.size, 0, 0]).into_iter().flatten());
        }
        Self { tag: *TAG, payload: [to_bytes(&words), to_bytes(&buffers), names].concat() }
    }
}
