//! From bitcode to a [`Module`]. The numbers of blocks and records are those of LLVM 3.7's `LLVMBitCodes.h`.

mod bitstream;
mod constants;
mod function;
mod metadata;
mod types;
mod typing;

use std::collections::VecDeque;

use bitstream::{Item, Record};
pub(crate) use metadata::{Metadata, Node};
use types::Types;

use crate::{Definition, Module, Result, Type, TypeId, Value, ValueId};

const MODULE: u64 = 8;
const CONSTANTS: u64 = 11;
const FUNCTION: u64 = 12;
const SYMBOLS: u64 = 14;
const METADATA: u64 = 15;
const TYPES: u64 = 17;

#[derive(Default)]
struct Reader {
    module: Module,
    types: Types,
    metadata: Metadata,
    /// The functions whose bodies are still to come.
    bodies: VecDeque<ValueId>,
    /// How many values are global, once a body has begun.
    globals: Option<u32>,
    /// How many values earlier bodies have. Bitcode numbers each body's own from the end of the global ones.
    skipped: u32,
    /// The types of values that were used before they were defined.
    promised: Vec<(ValueId, TypeId)>,
}

/// Reads a part of a container that holds a program.
pub(crate) fn part(part: &[u8]) -> Result<(Module, Metadata)> {
    let words: Vec<_> = part.as_chunks().0.iter().take(6).map(|&word| u32::from_le_bytes(word)).collect();
    let &[_, _, magic, _, offset, size] = &words[..] else { malformed!("the program header ends too soon") };
    require!(&magic.to_le_bytes() == b"DXIL", "there is no program header");
    let bitcode = part[8..].get(offset as usize..).and_then(|rest| rest.get(..size as usize));
    let Some(bitcode) = bitcode else { malformed!("the bitcode runs past the end of its part") };
    let (MODULE, items) = bitstream::read(bitcode)? else { malformed!("the bitcode is not a module") };

    let mut reader = Reader::default();
    items.iter().try_for_each(|item| reader.item(item))?;
    reader.end_globals()?;
    require!(reader.bodies.is_empty(), "a function has no body");
    Ok((reader.module, reader.metadata))
}

fn records(items: &[Item]) -> impl Iterator<Item = &Record> {
    items.iter().filter_map(|item| if let Item::Record(record) = item { Some(record) } else { None })
}

fn text(fields: &[u64]) -> String {
    String::from_utf8_lossy(&fields.iter().map(|&byte| byte as u8).collect::<Vec<_>>()).into_owned()
}

fn small(field: u64) -> Result<u32> {
    let Ok(number) = u32::try_from(field) else { malformed!("{field} does not fit 32 bits") };
    Ok(number)
}

/// Bitcode keeps a sign in the lowest bit.
fn signed(field: u64) -> i64 {
    match (field >> 1) as i64 {
        magnitude if field & 1 == 0 => magnitude,
        0 => i64::MIN,
        magnitude => -magnitude,
    }
}

impl Reader {
    fn item(&mut self, item: &Item) -> Result {
        match item {
            Item::Block(TYPES, items) => self.type_table(items).map_err(|error| error.within("the types")),
            Item::Block(METADATA, items) => self.metadata.read(items),
            Item::Block(SYMBOLS, items) => self.symbols(items),
            Item::Block(FUNCTION, items) => {
                self.end_globals()?;
                self.function(items)
            }
            Item::Block(CONSTANTS, _) | Item::Record(Record { code: 7 | 8, .. })
                if self.globals.is_some() =>
            {
                malformed!("a global value follows a function's body")
            }
            Item::Block(CONSTANTS, items) => self.constants(items),
            Item::Block(..) => Ok(()),
            Item::Record(record) => self.declaration(record),
        }
    }

    fn declaration(&mut self, record: &Record) -> Result {
        match (record.code, &record.fields[..]) {
            (1, [1]) => {}
            (1, _) => unsupported!("bitcode of another version than 1"),
            (7, &[ty, flags, initialiser, _, _, _, ..]) => {
                let (is_constant, is_pointee) = (flags & 1 != 0, flags & 2 != 0);
                let mut ty = self.types.get(ty)?;
                if is_pointee {
                    ty = self.intern(Type::Pointer { to: ty, space: small(flags >> 2)? })?;
                }
                let pointee = self.pointee(ty)?;
                let initialiser = initialiser.checked_sub(1).map(|id| self.typed(id, pointee)).transpose()?;
                self.define(ty, Definition::Global { is_constant, initialiser });
            }
            (8, &[ty, _, is_declaration, _, _, _, _, _, ..]) => {
                let ty = self.types.get(ty)?;
                let to = self.pointee(ty).unwrap_or(ty);
                require!(matches!(self.module[to], Type::Function { .. }), "a function has the type of data");
                let ty = self.intern(Type::Pointer { to, space: 0 })?;
                let function = self.define(ty, Definition::Function);
                self.bodies.extend((is_declaration == 0).then_some(function));
            }
            (7 | 8, _) => malformed!("a declaration ends too soon"),
            (9, _) => unsupported!("an alias"),
            _ => {}
        }
        Ok(())
    }

    fn symbols(&mut self, items: &[Item]) -> Result {
        for record in records(items).filter(|record| record.code == 1) {
            let [number, name @ ..] = &record.fields[..] else { malformed!("a symbol is empty") };
            let id = self.id(*number)?;
            let Some(value) = self.module.values.get_mut(id.0 as usize) else {
                malformed!("a symbol names value {number}, which is not defined")
            };
            value.name = text(name);
        }
        Ok(())
    }

    fn end_globals(&mut self) -> Result {
        if self.globals.is_none() {
            self.globals = Some(self.module.values.len() as u32);
            self.keep_promises()?;
        }
        Ok(())
    }

    fn define(&mut self, ty: TypeId, definition: Definition) -> ValueId {
        self.module.values.push(Value { ty, name: String::new(), definition });
        ValueId(self.module.values.len() as u32 - 1)
    }

    /// The value that has this number here. It need not be defined yet.
    fn id(&self, number: u64) -> Result<ValueId> {
        let is_local = self.globals.is_some_and(|globals| number >= globals.into());
        small(number.saturating_add(if is_local { self.skipped.into() } else { 0 })).map(ValueId)
    }

    /// As [`Self::id`], for a value that must have this type.
    fn typed(&mut self, number: u64, ty: TypeId) -> Result<ValueId> {
        let id = self.id(number)?;
        match self.module.values.get(id.0 as usize) {
            Some(value) => require!(value.ty == ty, "value {number} has the wrong type"),
            None => self.promised.push((id, ty)),
        }
        Ok(id)
    }

    fn keep_promises(&mut self) -> Result {
        for (id, ty) in self.promised.drain(..) {
            let Some(value) = self.module.values.get(id.0 as usize) else {
                malformed!("a value is used and never defined")
            };
            require!(value.ty == ty, "a value is used as another type before it is defined");
        }
        Ok(())
    }
}
