//! LLVM's bitstream: nested blocks of records, which abbreviations may shorten.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::Result;

const MAGIC: &[u8; 4] = b"BC\xc0\xde";
const BLOCK_INFO: u64 = 0;
/// A module holds functions, which hold constants.
const MAX_DEPTH: usize = 8;
const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

pub(super) enum Item {
    Block(u64, Vec<Item>),
    Record(Record),
}

pub(super) struct Record {
    pub(super) code: u64,
    pub(super) fields: Vec<u64>,
}

#[derive(Clone, Copy)]
enum Encoding {
    Literal(u64),
    Fixed(u32),
    Variable(u32),
    Char6,
    /// Of the encoding that follows.
    Array,
    Blob,
}

type Abbreviation = Rc<[Encoding]>;

struct Stream<'a> {
    bytes: &'a [u8],
    /// In bits.
    at: usize,
    /// How many more fields may be made. A literal takes no bits, so a short stream could fill the memory.
    room: usize,
    /// By block id, the abbreviations that each such block starts with.
    shared: FxHashMap<u64, Vec<Abbreviation>>,
}

/// The id and the contents of the outermost block.
pub(super) fn read(bytes: &[u8]) -> Result<(u64, Vec<Item>)> {
    require!(bytes.starts_with(MAGIC), "there is no bitcode header");
    let mut stream = Stream { bytes, at: 32, room: bytes.len() * 8, shared: FxHashMap::default() };
    require!(stream.fixed(2)? == 1, "the bitcode does not start with a block");
    stream.block(0).map_err(|error| error.within(format!("bit {}", stream.at)))
}

impl Stream<'_> {
    /// Takes at most 32 bits.
    fn fixed(&mut self, width: u32) -> Result<u64> {
        let end = self.at + width as usize;
        let Some(bytes) = self.bytes.get(self.at / 8..end.div_ceil(8)) else {
            malformed!("it ends too soon")
        };
        let window = bytes.iter().rev().fold(0, |window, &byte| window << 8 | u64::from(byte));
        let value = window >> (self.at % 8) & ((1 << width) - 1);
        self.at = end;
        Ok(value)
    }

    /// Takes chunks whose top bit says that another follows.
    fn variable(&mut self, width: u32) -> Result<u64> {
        let (mut value, more) = (0, 1 << (width - 1));
        for shift in (0..64).step_by(width as usize - 1) {
            let chunk = self.fixed(width)?;
            value |= (chunk & !more) << shift;
            if chunk & more == 0 {
                return Ok(value);
            }
        }
        malformed!("a number has more than 64 bits")
    }

    fn align(&mut self) {
        self.at = self.at.next_multiple_of(32);
    }

    fn spend(&mut self, fields: u64) -> Result {
        require!(fields <= self.room as u64, "there are more fields than bits");
        self.room -= fields as usize;
        Ok(())
    }

    fn block(&mut self, depth: usize) -> Result<(u64, Vec<Item>)> {
        require!(depth < MAX_DEPTH, "blocks nest more than {MAX_DEPTH} deep");
        let (id, width) = (self.variable(8)?, self.variable(4)?);
        require!((2..=32).contains(&width), "a block's abbreviations have {width} bits");
        self.align();
        let words = self.fixed(32)?;
        let end = self.at as u64 + 32 * words;
        let mut abbreviations = self.shared.get(&id).cloned().unwrap_or_default();
        self.spend(abbreviations.len() as u64)?;
        let (mut items, mut described) = (Vec::new(), None);
        loop {
            let item = match self.fixed(width as u32)? {
                0 => break,
                1 => self.block(depth + 1).map(|(id, items)| Item::Block(id, items))?,
                2 => {
                    let abbreviation = self.abbreviation()?;
                    match described {
                        Some(other) => self.shared.entry(other).or_default().push(abbreviation),
                        None => abbreviations.push(abbreviation),
                    }
                    continue;
                }
                3 => Item::Record(self.plain_record()?),
                number => match abbreviations.get(number as usize - 4) {
                    Some(abbreviation) => Item::Record(self.record(abbreviation)?),
                    None => malformed!("abbreviation {number} is not defined"),
                },
            };
            if let (BLOCK_INFO, Item::Record(Record { code: 1, fields })) = (id, &item) {
                described = fields.first().copied();
            }
            items.push(item);
        }
        self.align();
        require!(self.at as u64 == end, "block {id} does not have the length that it states");
        Ok((id, items))
    }

    fn abbreviation(&mut self) -> Result<Abbreviation> {
        (0..self.variable(5)?).map(|_| self.encoding()).collect()
    }

    fn encoding(&mut self) -> Result<Encoding> {
        if self.fixed(1)? == 1 {
            return self.variable(8).map(Encoding::Literal);
        }
        Ok(match self.fixed(3)? {
            kind @ (1 | 2) => match (kind, self.variable(5)?) {
                (_, 0) => Encoding::Literal(0),
                (1, width @ 1..=32) => Encoding::Fixed(width as u32),
                (_, width @ 2..=32) => Encoding::Variable(width as u32),
                (_, width) => malformed!("a field has chunks of {width} bits"),
            },
            3 => Encoding::Array,
            4 => Encoding::Char6,
            5 => Encoding::Blob,
            kind => malformed!("there is no encoding {kind}"),
        })
    }

    fn plain_record(&mut self) -> Result<Record> {
        let code = self.variable(6)?;
        let mut fields = Vec::new();
        let count = self.variable(6)?;
        self.fields(Encoding::Variable(6), count, &mut fields)?;
        Ok(Record { code, fields })
    }

    fn record(&mut self, mut encodings: &[Encoding]) -> Result<Record> {
        let mut fields = Vec::new();
        while let Some(&encoding) = encodings.split_off_first() {
            match (encoding, encodings) {
                (Encoding::Array, &[element]) => {
                    let count = self.variable(6)?;
                    self.fields(element, count, &mut fields)?;
                    break;
                }
                (Encoding::Blob, []) => {
                    let count = self.variable(6)?;
                    self.align();
                    self.fields(Encoding::Fixed(8), count, &mut fields)?;
                    self.align();
                }
                _ => self.fields(encoding, 1, &mut fields)?,
            }
        }
        require!(!fields.is_empty(), "a record has no code");
        Ok(Record { code: fields.remove(0), fields })
    }

    fn fields(&mut self, encoding: Encoding, count: u64, fields: &mut Vec<u64>) -> Result {
        self.spend(count)?;
        for _ in 0..count {
            fields.push(match encoding {
                Encoding::Literal(value) => value,
                Encoding::Fixed(width) => self.fixed(width)?,
                Encoding::Variable(width) => self.variable(width)?,
                Encoding::Char6 => CHAR6[self.fixed(6)? as usize].into(),
                Encoding::Array | Encoding::Blob => malformed!("an array does not end its abbreviation"),
            });
        }
        Ok(())
    }
}
