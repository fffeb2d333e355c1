//! Variables that are not in SSA form: globals and `alloca`s. A pointer is an object's number and a word of it.

use hlslsmith_dxil::{Change, Definition, Operation, Type, ValueId};
use hlslsmith_ir::{Array, ArrayId, Edges, Fallout, Memory, Op, ResourceId, Stmt};
use hlslsmith_machine::{Access, Atomic, Resource, Role};
use smallvec::smallvec;

use super::Translator;
use super::integer::{BROKEN, ZERO};
use crate::Result;
use crate::builder::{Builder, Scalar, Scalars};
use crate::team::MAX_SHARED_WORDS;

/// The address space of `groupshared` memory.
const SHARED: u32 = 3;
/// The most words in all objects.
const MAX_WORDS: usize = 1 << 18;

#[derive(Clone, Copy)]
pub(super) enum Object {
    Word(Scalar),
    /// With a row for each word.
    Words(ArrayId, u32),
    Shared(ResourceId, u32),
}

impl Object {
    fn size(self) -> u32 {
        if let Self::Words(_, size) | Self::Shared(_, size) = self { size } else { 1 }
    }

    /// A word that is out of range must not wrap round into it.
    fn byte(self, builder: &mut Builder, offset: Scalar) -> [Scalar; 1] {
        let word = builder.with(Op::UMin, offset, self.size());
        [builder.with(Op::Mul, word, 4)]
    }

    /// Outside the object it is unset, and not a fault, since DXIL is to run on hardware where no load traps.
    fn load(self, builder: &mut Builder, offset: Scalar) -> Scalar {
        match self {
            Self::Word(word) => {
                let value = builder.snapshot(&[word])[0];
                builder.compute_scalar(Op::Select, [offset, Scalar::Unset, value])
            }
            Self::Words(array, _) => builder.load(Memory::Array(array), offset, 0, 1)[0],
            Self::Shared(memory, _) => {
                let address = self.byte(builder, offset);
                builder.access(Access::Load, memory.into(), None, &[(Role::Address, &address)], 1)[0]
            }
        }
    }

    fn store(self, builder: &mut Builder, offset: Scalar, value: Scalar) {
        match self {
            Self::Word(word) => {
                builder.bound(offset, 1);
                builder.assign(&[word], &[value]);
            }
            Self::Words(array, _) => builder.store(Memory::Array(array), offset, 0, &[value]),
            Self::Shared(memory, _) => {
                let address = self.byte(builder, offset);
                builder.access(
                    Access::Store,
                    memory.into(),
                    None,
                    &[(Role::Address, &address), (Role::Value, &[value])],
                    0,
                );
            }
        }
    }
}

/// From a name such as `\x01?tile@@3PAIA`, or `tile.1dim`.
fn source_name(mangled: &str) -> &str {
    mangled.trim_start_matches(['\u{1}', '?']).split(['@', '.']).next().unwrap_or_default()
}

impl Translator<'_> {
    pub(super) fn declare_objects(&mut self) -> Result {
        let globals = self.module.values.iter().zip(0..).filter_map(|(value, id)| match value.definition {
            // No device gives shared memory a first value.
            Definition::Global { .. }
                if matches!(self.module[value.ty], Type::Pointer { space: SHARED, .. }) =>
            {
                Some((ValueId(id), None))
            }
            Definition::Global { initialiser: initialiser @ Some(_), .. } => Some((ValueId(id), initialiser)),
            _ => None,
        });
        let instructions = self.function.blocks.iter().flat_map(|block| &block.instructions);
        let allocas = instructions.filter(|instruction| matches!(instruction.operation, Operation::Alloca));
        let mut total = 0;
        for (id, initialiser) in globals.chain(allocas.filter_map(|alloca| Some((alloca.result?, None)))) {
            let &Type::Pointer { to, space: space @ (0 | SHARED) } = self.module.type_of(id) else {
                continue;
            };
            let size = self.size(to)?;
            total += size as usize;
            if total > MAX_WORDS {
                unsupported!("variables of more than {MAX_WORDS} words");
            }
            let object = match size {
                _ if space == SHARED && size as usize > MAX_SHARED_WORDS => {
                    unsupported!("shared memory of more than {MAX_SHARED_WORDS} words")
                }
                _ if space == SHARED => {
                    let memory = Resource::shared(source_name(&self.module[id].name), size as usize);
                    Object::Shared(self.builder.module.add_resource(memory), size)
                }
                0 | 1 => Object::Word(self.builder.fresh(1)[0]),
                rows => Object::Words(self.builder.module.add_array(Array { rows, width: 1 }), rows),
            };
            for (word, offset) in self.all_words(initialiser.as_slice())?.into_iter().zip(0..) {
                object.store(&mut self.builder, Scalar::Constant(offset), word);
            }
            // None has the number of the null pointer.
            self.objects.push(object);
            self.values.insert(id, smallvec![Scalar::Constant(self.objects.len() as u32), ZERO]);
        }
        Ok(())
    }

    fn known_object(&self, number: Scalar) -> Option<Object> {
        let Scalar::Constant(number) = number else { return None };
        self.objects.get((number as usize).checked_sub(1)?).copied()
    }

    pub(super) fn address(&mut self, inbounds: bool, base: ValueId, indices: &[ValueId]) -> Result<Scalars> {
        let ([object, mut offset], mut ty) = (self.exactly(base)?, self.module[base].ty);
        for &index in indices {
            let step;
            (ty, step) = match self.module[ty] {
                Type::Pointer { to: element, .. }
                | Type::Array { element, .. }
                | Type::Vector { element, .. } => {
                    // Pointers have 32 bits, so the rest of an index is dropped.
                    let (index, stride) = (self.words(index)?[0], self.size(element)?);
                    let can_wrap = inbounds && stride > 1 && !matches!(index, Scalar::Constant(_));
                    let edges =
                        if can_wrap { Edges { signed_wrap: BROKEN, ..Edges::TOTAL } } else { Edges::TOTAL };
                    (
                        element,
                        self.builder.compute_with(Op::Mul, edges, &[&[index], &[Scalar::Constant(stride)]])
                            [0],
                    )
                }
                ref record => {
                    let field = self.module.bits(index).expect("a field is named by a constant");
                    let start = self.offset(ty, field as u32)?;
                    (record.part(field).expect("the field exists"), Scalar::Constant(start))
                }
            };
            offset = self.builder.compute_scalar(Op::Add, [offset, step]);
        }
        if let Some(end) = self.known_object(object).filter(|_| inbounds).map(Object::size)
            && !matches!(offset, Scalar::Constant(offset) if offset <= end)
        {
            offset = self.builder.edged(Op::UMin, BROKEN, [offset, Scalar::Constant(end)]);
        }
        Ok(smallvec![object, offset])
    }

    pub(super) fn load(&mut self, pointer: ValueId, size: usize) -> Result<Scalars> {
        let results = self.builder.fresh(size);
        self.through(pointer, size, |builder, object, offset, word| {
            let value = object.load(builder, offset);
            builder.assign(&results[word..=word], &[value]);
        })?;
        Ok(results)
    }

    pub(super) fn store(&mut self, pointer: ValueId, value: ValueId) -> Result<Scalars> {
        let words = self.words(value)?;
        self.through(pointer, words.len(), |builder, object, offset, word| {
            object.store(builder, offset, words[word]);
        })?;
        Ok(Scalars::new())
    }

    pub(super) fn change(&mut self, change: Change, pointer: ValueId, value: ValueId) -> Result<Scalars> {
        let atomic = match change {
            Change::Exchange => Atomic::Exchange,
            Change::Add => Atomic::Add,
            Change::And => Atomic::And,
            Change::Or => Atomic::Or,
            Change::Xor => Atomic::Xor,
            Change::SMax => Atomic::SMax,
            Change::SMin => Atomic::SMin,
            Change::UMax => Atomic::UMax,
            Change::UMin => Atomic::UMin,
            Change::Sub | Change::Nand => unsupported!("`atomicrmw {change}`"),
        };
        let value = self.atomic_operand(value)?;
        self.update_through(atomic, pointer, [&value, &[]])
    }

    pub(super) fn compare_exchange(&mut self, [pointer, reference, value]: [ValueId; 3]) -> Result<Scalars> {
        let (reference, value) = (self.atomic_operand(reference)?, self.atomic_operand(value)?);
        let mut words = self.update_through(Atomic::CompareExchange, pointer, [&value, &reference])?;
        let are_equal = self.builder.compute(Op::Eq, &[&words, &reference]);
        words.push(self.builder.fold(Op::And, &are_equal));
        Ok(words)
    }

    pub(super) fn atomic_operand(&mut self, value: ValueId) -> Result<Scalars> {
        if !matches!(self.module.type_of(value).bits(), Some(32 | 64)) {
            unsupported!("an atomic operation of this width");
        }
        self.words(value)
    }

    fn update_through(
        &mut self,
        atomic: Atomic,
        pointer: ValueId,
        operands: [&[Scalar]; 2],
    ) -> Result<Scalars> {
        let results = self.builder.fresh(operands[0].len());
        self.through(pointer, 1, |builder, object, offset, _| {
            let Object::Shared(memory, _) = object else {
                builder.cause(Fallout::Undefined);
                return;
            };
            let address = object.byte(builder, offset);
            let old = builder.atomic(atomic, memory.into(), &address, operands);
            builder.assign(&results, &old);
        })?;
        Ok(results)
    }

    /// Writes `access` for each of `size` words from a pointer on, under a test for each object that it may name.
    fn through(
        &mut self,
        pointer: ValueId,
        size: usize,
        access: impl Fn(&mut Builder, Object, Scalar, usize),
    ) -> Result {
        let [number, start] = self.exactly(pointer)?;
        let each_word = |builder: &mut Builder, object| {
            for word in 0..size {
                let offset = builder.with(Op::Add, start, word as u32);
                access(builder, object, offset, word);
            }
        };
        if let Some(object) = self.known_object(number) {
            self.spend(size)?;
            each_word(&mut self.builder, object);
            return Ok(());
        }
        self.spend(self.objects.len().saturating_mul(size))?;
        let index = self.builder.with(Op::Add, number, u32::MAX);
        self.builder.bound(index, self.objects.len() as u32);
        for (&object, own) in self.objects.iter().zip(0..) {
            let (is_named, outer) = (self.builder.with(Op::Eq, index, own), self.builder.open()?);
            each_word(&mut self.builder, object);
            let body = self.builder.close(outer);
            self.builder.push(Stmt::branch(self.builder.operand(is_named), body, Vec::new()));
        }
        Ok(())
    }
}
