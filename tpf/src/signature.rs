//! Signatures: the tables that tie semantics to input and output registers.

use std::ffi::CStr;

use crate::words::{Words, field, numbered, to_bytes};
use crate::{Chunk, Error};

/// Elements may share a name, so a limit keeps a small file from filling the memory.
const MAX_NAME: usize = 1024;
const HEADER_SIZE: u32 = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Element {
    /// The semantic without its index. Letter case means nothing.
    pub name: String,
    pub index: u32,
    pub system_value: SystemValue,
    pub component_type: ComponentType,
    pub register: u32,
    /// The components that it occupies; bit 0 is x.
    pub mask: u8,
    /// Of an input, the components that are read. Of an output, those that are never written.
    pub usage: u8,
    pub stream: u32,
    pub precision: u32,
}

numbered! {
    /// Render targets and depth have none: they go by their names.
    SystemValue {
        None 0 "none",
        Position 1 "position",
        ClipDistance 2 "clip_distance",
        CullDistance 3 "cull_distance",
        TargetIndex 4 "rendertarget_array_index",
        ViewportIndex 5 "viewport_array_index",
        VertexId 6 "vertex_id",
        PrimitiveId 7 "primitive_id",
        InstanceId 8 "instance_id",
        IsFrontFace 9 "is_front_face",
        SampleIndex 10 "sample_index",
    }
}

numbered! {
    ComponentType {
        Uint 1 "uint",
        Int 2 "int",
        Float 3 "float",
    }
}

/// Whether a chunk with this tag is a signature.
pub(crate) fn is_signature(tag: &[u8; 4]) -> bool {
    matches!(tag, b"ISGN" | b"ISG1" | b"OSGN" | b"OSG5" | b"OSG1")
}

pub(crate) fn read(chunk: &Chunk) -> Result<Vec<Element>, Error> {
    let (has_stream, has_precision) = (chunk.tag[3] != b'N', chunk.tag[3] == b'1');
    let mut header = Words::new(&chunk.payload);
    let count = header.word()?;
    let mut words = Words::at(&chunk.payload, header.word()?)?;
    let mut element = || {
        let stream = if has_stream { words.word()? } else { 0 };
        let name = read_name(&chunk.payload, words.word()?)?;
        let (index, system_value, component_type) =
            (words.word()?, words.word()?.into(), words.word()?.into());
        let (register, masks) = (words.word()?, words.word()?);
        let (mask, usage) = (field(masks, 0, 4) as u8, field(masks, 8, 4) as u8);
        let precision = if has_precision { words.word()? } else { 0 };
        Ok(Element { name, index, system_value, component_type, register, mask, usage, stream, precision })
    };
    (0..count).map(|_| element()).collect()
}

pub(crate) fn read_name(payload: &[u8], offset: u32) -> Result<String, Error> {
    let name = payload.get(offset as usize..).and_then(|rest| CStr::from_bytes_until_nul(rest).ok());
    let name = name.ok_or_else(|| Error::malformed("a name runs past the end"))?;
    if name.count_bytes() > MAX_NAME {
        return Err(Error::Unsupported(format!("a name of more than {MAX_NAME} bytes")));
    }
    Ok(name.to_string_lossy().into_owned())
}

/// `direction` is the tag's first letter. The long layout is used only if an element needs it.
pub(crate) fn write(direction: u8, elements: &[Element]) -> Chunk {
    let long = elements.iter().any(|element| element.stream != 0 || element.precision != 0);
    let element_size = if long { 32 } else { 24 };
    let names_start = HEADER_SIZE + element_size * elements.len() as u32;
    let (mut words, mut names) = (vec![elements.len() as u32, HEADER_SIZE], Vec::new());
    for element in elements {
        words.extend(long.then_some(element.stream));
        words.extend([
            names_start + names.len() as u32,
            element.index,
            element.system_value.into(),
            element.component_type.into(),
            element.register,
            u32::from(element.mask) | u32::from(element.usage) << 8,
        ]);
        words.extend(long.then_some(element.precision));
        names.extend(element.name.bytes().chain([0]));
    }
    names.resize(names.len().next_multiple_of(4), 0xab);
    let tag = [direction, b'S', b'G', if long { b'1' } else { b'N' }];
    Chunk { tag, payload: [to_bytes(&words), names].concat() }
}
