//! A function's body. An operand is named by how far back it was defined.

use std::mem;

use super::bitstream::{Item, Record};
use super::{CONSTANTS, Reader, SYMBOLS, signed, small};
use crate::{
    Block, Change, Definition, Flags, Function, Instruction, Operation, Result, Terminator, Type, TypeId,
    ValueId,
};

/// Takes the fields of one instruction.
struct Fields<'a> {
    reader: &'a mut Reader,
    rest: &'a [u64],
    /// How many blocks the function has.
    blocks: u64,
}

impl Reader {
    pub(super) fn function(&mut self, items: &[Item]) -> Result {
        let Some(value) = self.bodies.pop_front() else { malformed!("a body belongs to no function") };
        self.skipped = self.module.values.len() as u32 - self.globals.unwrap_or_default();
        let (_, types) = self.signature(self.module[value].ty)?;
        if self.module.functions.len() >= MAX_FUNCTIONS {
            unsupported!("more than {MAX_FUNCTIONS} functions");
        }
        let parameters = types.into_iter().map(|ty| self.define(ty, Definition::Local)).collect();
        let (mut blocks, mut instructions, mut count) = (Vec::new(), Vec::new(), 0);
        let mut has_constants = false;
        for item in items {
            match item {
                Item::Block(CONSTANTS, items) => {
                    require!(
                        !mem::replace(&mut has_constants, true),
                        "a function has two blocks of constants"
                    );
                    self.constants(items)?;
                }
                Item::Block(SYMBOLS, items) => self.symbols(items)?,
                // Those two records are places in the source.
                Item::Block(..) | Item::Record(Record { code: 33 | 35, .. }) => {}
                Item::Record(Record { code: 1, fields }) if count == 0 => {
                    count = fields.first().copied().unwrap_or(0);
                }
                Item::Record(Record { code, fields }) => {
                    let mut fields = Fields { reader: self, rest: fields, blocks: count };
                    let (block, index) = (blocks.len(), instructions.len());
                    let place =
                        |error: crate::Error| error.within(format!("instruction {index} of block {block}"));
                    match fields.terminator(*code).map_err(place)? {
                        Some(terminator) => {
                            blocks.push(Block { instructions: mem::take(&mut instructions), terminator });
                        }
                        None => instructions.push(fields.instruction(*code).map_err(place)?),
                    }
                }
            }
        }
        let is_whole = count > 0 && blocks.len() as u64 == count && instructions.is_empty();
        require!(is_whole, "a function does not have the {count} blocks that it declares");
        self.module.functions.push(Function { value, parameters, blocks });
        self.keep_promises()
    }

    /// The result and parameters of the function that a pointer of this type leads to.
    fn signature(&self, pointer: TypeId) -> Result<(TypeId, Vec<TypeId>)> {
        let Type::Function { result, parameters } = &self.module[self.pointee(pointer)?] else {
            malformed!("data is called")
        };
        Ok((*result, parameters.clone()))
    }
}

/// A shader has one, since DXC inlines every call. Each takes room for its parameters, but no bits.
const MAX_FUNCTIONS: usize = 64;

impl Fields<'_> {
    fn next(&mut self) -> Result<u64> {
        let Some(&field) = self.rest.split_off_first() else { malformed!("it ends too soon") };
        Ok(field)
    }

    fn ty(&mut self) -> Result<TypeId> {
        let number = self.next()?;
        self.reader.types.get(number)
    }

    fn block(&mut self) -> Result<usize> {
        let block = self.next()?;
        require!(block < self.blocks, "there is no block {block}");
        Ok(block as usize)
    }

    /// The number of the value that is this far back. The distance to a later one wraps round.
    fn back(&self, distance: u64) -> u64 {
        let next = self.reader.module.values.len() as u32 - self.reader.skipped;
        next.wrapping_sub(distance as u32).into()
    }

    fn value_of(&mut self, ty: TypeId) -> Result<ValueId> {
        let distance = self.next()?;
        self.reader.typed(self.back(distance), ty)
    }

    /// A value of any type. One that comes later has its type after it.
    fn value(&mut self) -> Result<(ValueId, TypeId)> {
        let distance = self.next()?;
        let number = self.back(distance);
        let ty = match self.reader.module.values.get(self.reader.id(number)?.0 as usize) {
            Some(value) => value.ty,
            None => self.ty()?,
        };
        Ok((self.reader.typed(number, ty)?, ty))
    }

    fn until_end<T>(&mut self, mut take: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        std::iter::from_fn(|| (!self.rest.is_empty()).then(|| take(self))).collect()
    }

    fn terminator(&mut self, code: u64) -> Result<Option<Terminator>> {
        Ok(Some(match (code, self.rest.len()) {
            (10, 0) => Terminator::Return(None),
            (10, _) => Terminator::Return(Some(self.value()?.0)),
            (11, 1) => Terminator::Jump(self.block()?),
            (11, _) => {
                let (then, otherwise, boolean) =
                    (self.block()?, self.block()?, self.reader.intern(Type::Int(1))?);
                Terminator::Branch { condition: self.value_of(boolean)?, then, otherwise }
            }
            (12, _) => {
                let ty = self.ty()?;
                require!(matches!(self.reader.module[ty], Type::Int(_)), "a selector is not an integer");
                let (selector, default) = (self.value_of(ty)?, self.block()?);
                let cases = self.until_end(|this| {
                    let number = this.next()?;
                    let value = this.reader.typed(number, ty)?;
                    let Some(bits) = this.reader.defined_bits(value) else {
                        malformed!("a case is not constant")
                    };
                    Ok((bits, this.block()?))
                })?;
                Terminator::Switch { selector, default, cases }
            }
            (15, _) => Terminator::Unreachable,
            _ => return Ok(None),
        }))
    }

    fn instruction(&mut self, code: u64) -> Result<Instruction> {
        let (operation, ty) = match code {
            2 | 3 | 26 | 28 | 29 => self.computation(code)?,
            19 | 20 | 43 | 44 => self.memory(code)?,
            16 => {
                let ty = self.ty()?;
                let sources = self.until_end(|this| {
                    let distance = signed(this.next()?) as u64;
                    Ok((this.reader.typed(this.back(distance), ty)?, this.block()?))
                })?;
                (Operation::Phi(sources), ty)
            }
            34 => self.call()?,
            6..=8 => unsupported!("operations on vectors"),
            27 => unsupported!("`insertvalue`"),
            38 | 46 => self.atomic(code)?,
            _ => malformed!("record {code} is not an instruction of DXIL"),
        };
        let has_result = self.reader.module[ty] != Type::Void;
        Ok(Instruction { result: has_result.then(|| self.reader.define(ty, Definition::Local)), operation })
    }

    fn computation(&mut self, code: u64) -> Result<(Operation, TypeId)> {
        let ((a, ty), boolean) = (self.value()?, self.reader.intern(Type::Int(1))?);
        Ok(match code {
            2 => {
                let (b, op, flags) = (self.value_of(ty)?, self.next()?, self.next().unwrap_or(0));
                let (op, flags) = self.reader.binary(ty, op, flags)?;
                (Operation::Binary(op, flags, [a, b]), ty)
            }
            3 => {
                let (to, cast) = (self.ty()?, self.next()?);
                (Operation::Cast(self.reader.cast(cast, ty, to)?, a), to)
            }
            26 => {
                let index = self.next()?;
                let Some(part) = self.reader.module[ty].part(index) else {
                    malformed!("there is no part {index}")
                };
                if !self.rest.is_empty() {
                    unsupported!("nested aggregates as values");
                }
                (Operation::Extract { aggregate: a, index: small(index)? }, part)
            }
            28 => {
                let (b, predicate) = (self.value_of(ty)?, self.next()?);
                let flags = Flags { fast: self.next().is_ok_and(|bits| bits != 0), ..Flags::default() };
                (Operation::Compare(self.reader.predicate(ty, predicate)?, flags, [a, b]), boolean)
            }
            _ => {
                let (b, (condition, condition_type)) = (self.value_of(ty)?, self.value()?);
                require!(condition_type == boolean, "a condition is not an `i1`");
                (Operation::Select([condition, a, b]), ty)
            }
        })
    }

    fn memory(&mut self, code: u64) -> Result<(Operation, TypeId)> {
        Ok(match code {
            19 => {
                let (ty, count_type, count) = (self.ty()?, self.ty()?, self.next()?);
                let count = self.reader.typed(count, count_type)?;
                if self.reader.defined_bits(count) != Some(1) {
                    unsupported!("an `alloca` with a count");
                }
                let is_pointee = self.next()? & 64 != 0;
                let to = if is_pointee { ty } else { self.reader.pointee(ty)? };
                (Operation::Alloca, self.reader.intern(Type::Pointer { to, space: 0 })?)
            }
            20 => {
                let (pointer, ty) = self.value()?;
                (Operation::Load(pointer), self.reader.pointee(ty)?)
            }
            43 => {
                let (inbounds, _, (base, ty)) = (self.next()? != 0, self.ty()?, self.value()?);
                let indices = self.until_end(Self::value)?;
                let ty = self.reader.address(ty, &indices)?;
                let indices = indices.into_iter().map(|index| index.0).collect();
                (Operation::Address { inbounds, base, indices }, ty)
            }
            _ => {
                let ((pointer, pointer_type), (value, ty)) = (self.value()?, self.value()?);
                require!(self.reader.pointee(pointer_type)? == ty, "a store has a value of the wrong type");
                (Operation::Store { pointer, value }, self.reader.intern(Type::Void)?)
            }
        })
    }

    /// The orderings that follow the operands are the same in all DXIL.
    fn atomic(&mut self, code: u64) -> Result<(Operation, TypeId)> {
        let (pointer, pointer_type) = self.value()?;
        let ty = self.reader.pointee(pointer_type)?;
        require!(matches!(self.reader.module[ty], Type::Int(_)), "an atomic operation is not on an integer");
        if code == 38 {
            let (value, number) = (self.value_of(ty)?, self.next()?);
            let Some(change) = Change::from_number(number) else {
                malformed!("there is no atomic operation {number}")
            };
            return Ok((Operation::Change { change, pointer, value }, ty));
        }
        let ((reference, reference_type), value) = (self.value()?, self.value_of(ty)?);
        require!(reference_type == ty, "an atomic operation has a value of the wrong type");
        let fields = vec![ty, self.reader.intern(Type::Int(1))?];
        let pair = self.reader.intern(Type::Struct { name: String::new(), fields })?;
        Ok((Operation::CompareExchange([pointer, reference, value]), pair))
    }

    fn call(&mut self) -> Result<(Operation, TypeId)> {
        let (_attributes, convention) = (self.next()?, self.next()?);
        if convention >> 15 & 1 != 0 {
            self.ty()?;
        }
        let (callee, ty) = self.value()?;
        let (result, parameters) = self.reader.signature(ty)?;
        require!(parameters.len() == self.rest.len(), "a call has the wrong number of arguments");
        if parameters.iter().any(|&ty| self.reader.module[ty] == Type::Metadata) {
            unsupported!("debug information among the code");
        }
        let arguments = parameters.into_iter().map(|ty| self.value_of(ty)).collect::<Result<_>>()?;
        Ok((Operation::Call { callee, arguments }, result))
    }
}
