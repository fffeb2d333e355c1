//! The table of types.

use std::mem;

use rustc_hash::FxHashMap;

use super::bitstream::Item;
use super::{Reader, records, small, text};
use crate::{MAX_NESTING, Result, Type, TypeId};

#[derive(Default)]
pub(super) struct Types {
    /// By their numbers in the bitcode.
    numbered: Vec<TypeId>,
    ids: FxHashMap<Type, TypeId>,
    /// By id.
    depths: Vec<usize>,
}

impl Types {
    pub(super) fn get(&self, number: u64) -> Result<TypeId> {
        let Some(&id) = self.numbered.get(small(number)? as usize) else {
            malformed!("type {number} is not defined")
        };
        Ok(id)
    }

    fn all(&self, numbers: &[u64]) -> Result<Vec<TypeId>> {
        numbers.iter().map(|&number| self.get(number)).collect()
    }
}

impl Reader {
    pub(super) fn type_table(&mut self, items: &[Item]) -> Result {
        let mut name = String::new();
        for record in records(items) {
            let types = &self.types;
            let ty = match (record.code, &record.fields[..]) {
                (1, _) => continue,
                (19, fields) => {
                    name = text(fields);
                    continue;
                }
                (2, _) => Type::Void,
                (3, _) => Type::Float(32),
                (4, _) => Type::Float(64),
                (5, _) => Type::Label,
                (6, _) => Type::Struct { name: mem::take(&mut name), fields: Vec::new() },
                (7, &[bits @ 1..=64]) => Type::Int(bits as u32),
                (7, &[bits @ (65..)]) => unsupported!("integers of {bits} bits"),
                (8, &[to, space]) => Type::Pointer { to: types.get(to)?, space: small(space)? },
                (10, _) => Type::Float(16),
                (11, &[length, of]) => Type::Array { length: small(length)?, element: types.get(of)? },
                (12, &[length, of]) => Type::Vector { length: small(length)?, element: types.get(of)? },
                (16, _) => Type::Metadata,
                (18 | 20, [_, fields @ ..]) => {
                    Type::Struct { name: mem::take(&mut name), fields: types.all(fields)? }
                }
                (21, [0, result, parameters @ ..]) => {
                    Type::Function { result: types.get(*result)?, parameters: types.all(parameters)? }
                }
                (code, _) => malformed!("record {code} is not a type of DXIL"),
            };
            let id = self.intern(ty)?;
            self.types.numbered.push(id);
        }
        Ok(())
    }

    pub(super) fn intern(&mut self, ty: Type) -> Result<TypeId> {
        if let Some(&id) = self.types.ids.get(&ty) {
            return Ok(id);
        }
        let depth_of = |id: &TypeId| self.types.depths[id.0 as usize];
        let depth = 1 + match &ty {
            Type::Pointer { to: inner, .. }
            | Type::Array { element: inner, .. }
            | Type::Vector { element: inner, .. } => depth_of(inner),
            Type::Struct { fields, .. } => fields.iter().map(depth_of).max().unwrap_or(0),
            Type::Function { result, parameters } => {
                parameters.iter().map(depth_of).fold(depth_of(result), usize::max)
            }
            _ => 0,
        };
        if depth > MAX_NESTING {
            unsupported!("types nested more than {MAX_NESTING} deep");
        }
        let id = TypeId(self.module.types.len() as u32);
        self.module.types.push(ty.clone());
        self.types.depths.push(depth);
        self.types.ids.insert(ty, id);
        Ok(id)
    }

    pub(super) fn pointee(&self, pointer: TypeId) -> Result<TypeId> {
        let Type::Pointer { to, .. } = self.module[pointer] else { malformed!("data is used as a pointer") };
        Ok(to)
    }
}
