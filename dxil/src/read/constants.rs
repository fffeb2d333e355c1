//! Blocks of constants. One may name another that comes later in its block.

use super::bitstream::{Item, Record};
use super::{Reader, records, signed};
use crate::{Definition, Flags, MAX_NESTING, Operation, Result, Type, TypeId, ValueId};

fn truncated(bits: u64, width: u32) -> u64 {
    bits & (u64::MAX >> (64 - width))
}

impl Reader {
    pub(super) fn constants(&mut self, items: &[Item]) -> Result {
        let (first, mut ty) = (self.module.values.len(), self.intern(Type::Int(32))?);
        // The plain ones come first, since the type of an address hangs on the value of an index.
        let mut compound = Vec::new();
        for record in records(items) {
            if let (1, &[number]) = (record.code, &record.fields[..]) {
                ty = self.types.get(number)?;
            } else if let Some(definition) = self.plain_constant(ty, record)? {
                self.define(ty, definition);
            } else {
                compound.push((self.define(ty, Definition::Undef), record));
            }
        }
        for (id, record) in compound {
            let definition = self.compound_constant(self.module[id].ty, record)?;
            self.module.values[id.0 as usize].definition = definition;
        }
        let mut depths = vec![0; self.module.values.len() - first];
        for id in first..self.module.values.len() {
            self.depth(ValueId(id as u32), first, &mut depths, 0)?;
        }
        Ok(())
    }

    fn plain_constant(&self, ty: TypeId, record: &Record) -> Result<Option<Definition>> {
        Ok(Some(match (record.code, &record.fields[..], &self.module[ty]) {
            (2, _, Type::Int(_) | Type::Float(_)) => Definition::Bits(0),
            (2, ..) => Definition::Zero,
            (3, ..) => Definition::Undef,
            (4, &[field], &Type::Int(width)) => Definition::Bits(truncated(signed(field) as u64, width)),
            (6, &[field], &Type::Float(width)) => Definition::Bits(truncated(field, width)),
            (8 | 9 | 22, fields, Type::Array { length, element } | Type::Vector { length, element }) => {
                let Some(width) = self.module[*element].bits() else { malformed!("data has no numbers") };
                let terminator = (record.code == 9).then_some(0);
                let data: Vec<_> =
                    fields.iter().map(|&bits| truncated(bits, width)).chain(terminator).collect();
                require!(data.len() == *length as usize, "data does not have the length of its type");
                Definition::Data(data)
            }
            _ => return Ok(None),
        }))
    }

    fn compound_constant(&mut self, ty: TypeId, record: &Record) -> Result<Definition> {
        let boolean = self.intern(Type::Int(1))?;
        let operation = match (record.code, &record.fields[..]) {
            (7, fields) if self.module[ty].parts() == Some(fields.len()) => {
                let types: Vec<_> = (0..).map_while(|index| self.module[ty].part(index)).collect();
                let parts = fields.iter().zip(types).map(|(&number, ty)| self.typed(number, ty));
                return parts.collect::<Result<_>>().map(Definition::Aggregate);
            }
            (10, &[op, a, b, ref flags @ ..]) => {
                let (op, flags) = self.binary(ty, op, flags.first().copied().unwrap_or(0))?;
                Operation::Binary(op, flags, [self.typed(a, ty)?, self.typed(b, ty)?])
            }
            (11, &[cast, from, value]) => {
                let from = self.types.get(from)?;
                Operation::Cast(self.cast(cast, from, ty)?, self.typed(value, from)?)
            }
            (12 | 20, fields @ [_, _, ..]) => {
                let mut operands = Vec::new();
                for &[ty, value] in fields.as_rchunks().1 {
                    let ty = self.types.get(ty)?;
                    operands.push((self.typed(value, ty)?, ty));
                }
                let (base, indices) = (operands[0], &operands[1..]);
                require!(self.address(base.1, indices)? == ty, "a constant address has the wrong type");
                let indices = indices.iter().map(|index| index.0).collect();
                Operation::Address { inbounds: record.code == 20, base: base.0, indices }
            }
            (13, &[condition, a, b]) => {
                Operation::Select([self.typed(condition, boolean)?, self.typed(a, ty)?, self.typed(b, ty)?])
            }
            (17, &[of, a, b, predicate]) if ty == boolean => {
                let of = self.types.get(of)?;
                let operands = [self.typed(a, of)?, self.typed(b, of)?];
                Operation::Compare(self.predicate(of, predicate)?, Flags::default(), operands)
            }
            (code, _) => malformed!("record {code} is not a constant of its type"),
        };
        Ok(Definition::Expression(operation))
    }

    /// How deep a constant nests within the block that starts at value `first`. A cycle has no end.
    fn depth(&self, id: ValueId, first: usize, depths: &mut [usize], above: usize) -> Result<usize> {
        let value = self.module.values.get(id.0 as usize).map(|value| &value.definition);
        let parts = match value {
            None | Some(Definition::Local) => malformed!("a constant has a part that is not constant"),
            Some(Definition::Aggregate(parts)) => parts,
            Some(Definition::Expression(operation)) => &operation.operands(),
            Some(_) => return Ok(0),
        };
        let Some(place) = (id.0 as usize).checked_sub(first) else { return Ok(0) };
        require!(above + depths[place] <= MAX_NESTING, "constants nest more than {MAX_NESTING} deep");
        if depths[place] == 0 {
            let mut deepest = 0;
            for &part in parts {
                deepest = deepest.max(self.depth(part, first, depths, above + 1)?);
            }
            depths[place] = 1 + deepest;
        }
        Ok(depths[place])
    }
}
