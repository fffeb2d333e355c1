//! The DXBC container: a header, a checksum and a table of tagged chunks.

use crate::Error;
use crate::checksum::checksum;
use crate::words::{Words, to_bytes};

const VERSION: u32 = 1;
/// The checksum lies between the magic number and this offset, and covers everything after it.
const CHECKSUM_END: usize = 20;
const HEADER_SIZE: usize = 32;
const CHUNK_HEADER_SIZE: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Container {
    pub chunks: Vec<Chunk>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk {
    pub tag: [u8; 4],
    pub payload: Vec<u8>,
}

impl Chunk {
    /// Asks a device for doubles, with the instructions that Direct3D 11.1 adds.
    pub fn needs_doubles() -> Self {
        Self { tag: *b"SFI0", payload: 0x21u64.to_le_bytes().into() }
    }
}

impl Container {
    /// What every container starts with.
    pub const MAGIC: &[u8; 4] = b"DXBC";
    /// The tag of a program of shader model 6.
    pub const DXIL: &[u8; 4] = b"DXIL";

    /// Whether the chunk table of `bytes` names DXIL, whatever else is wrong with them.
    pub fn holds_dxil(bytes: &[u8]) -> bool {
        let Ok(mut table) = Words::at(bytes, HEADER_SIZE as u32 - 4) else { return false };
        let count = table.next().unwrap_or_default() as usize;
        let is_dxil = |offset| bytes.get(offset as usize..).is_some_and(|rest| rest.starts_with(Self::DXIL));
        bytes.starts_with(Self::MAGIC) && table.take(count).any(is_dxil)
    }

    /// The payload of the first chunk with this tag.
    pub fn chunk(&self, tag: &[u8; 4]) -> Option<&[u8]> {
        self.chunks.iter().find(|chunk| &chunk.tag == tag).map(|chunk| &chunk.payload[..])
    }

    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        let Some(header) = bytes.strip_prefix(Self::MAGIC).filter(|_| bytes.len() >= HEADER_SIZE) else {
            return Err(Error::malformed("there is no DXBC header"));
        };
        let mut header = Words::new(header);
        let stored_checksum = header.split(4)?;
        let (version, size, count) = (header.word()?, header.word()?, header.word()?);
        if size as usize != bytes.len() {
            return Err(Error::malformed(format!(
                "the header says {size} bytes, but there are {}",
                bytes.len()
            )));
        }
        let offsets = header.split(count as usize).map_err(|error| error.within("the chunk table"))?;
        let container = Self { chunks: read_chunks(bytes, offsets)? };
        // DXIL that was not validated has one byte over and over in place of a checksum.
        let is_blank = (0..=2).any(|byte| bytes[Self::MAGIC.len()..CHECKSUM_END] == [byte; 16]);
        let is_exempt = is_blank && container.chunk(Self::DXIL).is_some();
        if !is_exempt && !stored_checksum.eq(checksum(&bytes[CHECKSUM_END..])) {
            return Err(Error::malformed("the checksum is wrong"));
        }
        if version != VERSION {
            return Err(Error::Unsupported(format!("container version {version}")));
        }
        Ok(container)
    }

    pub fn write(&self) -> Vec<u8> {
        let start = HEADER_SIZE + 4 * self.chunks.len();
        let (mut offsets, mut body) = (Vec::new(), Vec::new());
        for chunk in &self.chunks {
            offsets.push((start + body.len()) as u32);
            body.extend(chunk.tag);
            body.extend((chunk.payload.len() as u32).to_le_bytes());
            body.extend(&chunk.payload);
            body.resize(body.len().next_multiple_of(4), 0);
        }
        let header = [VERSION, (start + body.len()) as u32, self.chunks.len() as u32];
        let summed = [to_bytes(&header), to_bytes(&offsets), body].concat();
        [Self::MAGIC.as_slice(), &to_bytes(&checksum(&summed)), &summed].concat()
    }
}

fn read_chunks(bytes: &[u8], offsets: Words<'_>) -> Result<Vec<Chunk>, Error> {
    // Without this budget, a table that names one large chunk many times would fill the memory.
    let mut room = bytes.len();
    let mut read = |offset: u32| {
        let mut words = Words::at(bytes, offset)?;
        let (tag, size) = (words.word()?.to_le_bytes(), words.word()? as usize);
        let payload = words.bytes(size)?;
        room = room
            .checked_sub(CHUNK_HEADER_SIZE + size)
            .ok_or_else(|| Error::malformed("it overlaps another"))?;
        Ok::<_, Error>(Chunk { tag, payload: payload.to_vec() })
    };
    offsets
        .map(|offset| read(offset).map_err(|error| error.within(format!("the chunk at byte {offset}"))))
        .collect()
}
