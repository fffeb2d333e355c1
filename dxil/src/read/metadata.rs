//! The module's metadata: lists of strings, values and other lists.

use rustc_hash::FxHashMap;

use super::bitstream::Item;
use super::{records, small, text};
use crate::{Module, Result, ValueId};

#[derive(Default)]
pub(crate) struct Metadata {
    items: Vec<Datum>,
    /// The index of each named list.
    names: FxHashMap<String, usize>,
}

enum Datum {
    String(String),
    Value(ValueId),
    /// One more than the index of each item, or 0 for none.
    List(Vec<u64>),
    DebugInformation,
}

/// A place in the metadata, which may be empty.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    module: &'a Module,
    metadata: &'a Metadata,
    datum: Option<&'a Datum>,
}

impl Metadata {
    pub(super) fn read(&mut self, items: &[Item]) -> Result {
        let (mut name, mut named) = (String::new(), Vec::new());
        for record in records(items) {
            match (record.code, &record.fields[..]) {
                (1, fields) => self.items.push(Datum::String(text(fields))),
                (2, &[_, value]) => self.items.push(Datum::Value(ValueId(small(value)?))),
                (3 | 5, fields) => self.items.push(Datum::List(fields.to_vec())),
                (4, fields) => name = text(fields),
                (6, _) => {}
                (10, fields) => named.push((std::mem::take(&mut name), fields)),
                (7 | 12..=32, _) => self.items.push(Datum::DebugInformation),
                (code, _) => malformed!("record {code} is not metadata"),
            }
        }
        // Named lists have no numbers, so they go after all that do.
        for (name, fields) in named {
            self.names.insert(name, self.items.len());
            self.items.push(Datum::List(fields.iter().map(|index| index.saturating_add(1)).collect()));
        }
        Ok(())
    }

    pub(crate) fn named<'a>(&'a self, module: &'a Module, name: &str) -> Node<'a> {
        Node { module, metadata: self, datum: self.names.get(name).map(|&index| &self.items[index]) }
    }
}

impl<'a> Node<'a> {
    /// The items of a list. Anything else has none.
    pub(crate) fn items(self) -> impl ExactSizeIterator<Item = Self> {
        let numbers = if let Some(Datum::List(numbers)) = self.datum { &numbers[..] } else { &[] };
        numbers.iter().map(move |number| {
            let datum = number.checked_sub(1).and_then(|index| self.metadata.items.get(index as usize));
            Self { datum, ..self }
        })
    }

    pub(crate) fn at(self, index: usize) -> Self {
        self.items().nth(index).unwrap_or(Self { datum: None, ..self })
    }

    /// In a list of tags and values, the value after `tag`. Such a list is short.
    pub(crate) fn tagged(self, tag: u64) -> Option<Self> {
        let place = self.items().step_by(2).take(64).position(|item| item.number().ok() == Some(tag))?;
        Some(self.at(2 * place + 1))
    }

    pub(crate) fn value(self) -> Option<ValueId> {
        let Some(&Datum::Value(value)) = self.datum else { return None };
        ((value.0 as usize) < self.module.values.len()).then_some(value)
    }

    pub(crate) fn number(self) -> Result<u64> {
        let Some(bits) = self.value().and_then(|value| self.module.bits(value)) else {
            malformed!("a number is missing")
        };
        Ok(bits)
    }

    pub(crate) fn word(self) -> Result<u32> {
        small(self.number()?)
    }

    /// Many nodes may share a name, so a limit keeps a small file from filling the memory.
    pub(crate) fn name(self) -> Result<String> {
        const MAX_NAME: usize = 1024;
        let Some(Datum::String(name)) = self.datum else { malformed!("a name is missing") };
        if name.len() > MAX_NAME {
            unsupported!("a name of more than {MAX_NAME} bytes");
        }
        Ok(name.clone())
    }
}
