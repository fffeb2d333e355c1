//! A container whose signatures and program are decoded.

use crate::{Binding, Chunk, Container, Element, Error, Program, reflection, signature};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shader {
    pub inputs: Vec<Element>,
    pub outputs: Vec<Element>,
    pub program: Program,
    /// Reflection data, statistics and whatever else the container holds.
    pub other_chunks: Vec<Chunk>,
}

impl Shader {
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        let (mut inputs, mut outputs, mut program, mut other_chunks) = (None, None, None, Vec::new());
        for chunk in Container::read(bytes)?.chunks {
            let tag = chunk.tag;
            let in_chunk = |error: Error| error.within(tag.escape_ascii());
            let repeated = if matches!(&tag, b"SHDR" | b"SHEX") {
                program.replace(Program::read(&chunk.payload).map_err(in_chunk)?).is_some()
            } else if signature::is_signature(&tag) {
                let elements = if tag[0] == b'I' { &mut inputs } else { &mut outputs };
                elements.replace(signature::read(&chunk).map_err(in_chunk)?).is_some()
            } else if &tag == Container::DXIL {
                return Err(Error::Unsupported("DXIL in place of TPF".into()));
            } else {
                other_chunks.push(chunk);
                false
            };
            if repeated {
                return Err(in_chunk(Error::Unsupported("a second chunk of this kind".into())));
            }
        }
        Ok(Self {
            inputs: inputs.unwrap_or_default(),
            outputs: outputs.unwrap_or_default(),
            program: program.ok_or_else(|| Error::Unsupported("a container with no program".into()))?,
            other_chunks,
        })
    }

    /// The resources that its reflection names. There are none if that has been stripped.
    pub fn bindings(&self) -> Result<Vec<Binding>, Error> {
        let chunk = self.other_chunks.iter().find(|chunk| &chunk.tag == reflection::TAG);
        chunk.map_or(Ok(Vec::new()), |chunk| {
            reflection::read(&chunk.payload).map_err(|error| error.within("RDEF"))
        })
    }

    /// # Panics
    /// If an instruction is too long to encode: see [`Program::write`].
    pub fn write(&self) -> Vec<u8> {
        let tag = if self.program.model < (5, 0) { *b"SHDR" } else { *b"SHEX" };
        let mut chunks = vec![
            signature::write(b'I', &self.inputs),
            signature::write(b'O', &self.outputs),
            Chunk { tag, payload: self.program.write() },
        ];
        chunks.extend_from_slice(&self.other_chunks);
        Container { chunks }.write()
    }
}
