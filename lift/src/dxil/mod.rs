//! Reads DXIL into the IR.
//!
//! The crate `hlslsmith-dxil` decodes it and checks its types. [`graph`] checks the rules of SSA form and finds the
//! loops, and [`crate::flow`] then asks for each block in turn.
//!
//! Every value is a list of words. A number has one or two, a struct those of its fields, a pointer names an object
//! and a word of it, and a handle names a resource and an element of its array. So `phi` and `select` take them all alike.

mod float;
mod graph;
mod integer;
mod interface;
mod memory;
mod operation;
mod resource;
mod sized;
mod team;
mod wide;

use hlslsmith_dxil::{
    self as dxil, Definition, Entry, Function, Module, Operation, Shader, Terminator, Type, TypeId, ValueId,
};
use hlslsmith_ir::{self as ir, Op, Stmt};
use rustc_hash::FxHashMap;

use crate::builder::{Builder, Scalar, Scalars};
use crate::flow::{self, BlockIndex, Code, Node};
use crate::{ReadError, Result};
use interface::Signatures;
use memory::Object;

/// The most statements and words of values and memory.
const MAX_WORK: usize = 1 << 22;

struct Translator<'a> {
    module: &'a Module,
    entry: &'a Entry,
    function: &'a Function,
    nodes: &'a [Node],
    builder: Builder,
    /// The words of each variable's address, and of each instruction's result so far.
    values: FxHashMap<ValueId, Scalars>,
    /// By edge: each phi of its target, with the value that it takes.
    phi_copies: FxHashMap<(BlockIndex, BlockIndex), Vec<(ValueId, ValueId)>>,
    /// The words in each type that has been asked about.
    sizes: FxHashMap<TypeId, u32>,
    objects: Vec<Object>,
    signatures: Signatures,
    /// Counts towards [`MAX_WORK`], along with the builder's statements.
    work: usize,
}

/// Translates a pixel, vertex or compute shader of model 6.
///
/// What breaks the rules of LLVM is `Invalid`. The further rules of DXIL are left to DXC's validator.
pub fn read_dxil(bytes: &[u8]) -> Result<ir::Module> {
    let Shader { module, entry } = &Shader::read(bytes).map_err(|error| match error {
        dxil::Error::Malformed(why) => ReadError::Invalid(why),
        dxil::Error::Unsupported(what) => ReadError::Unsupported(what),
    })?;
    let mut builder = Builder::new(interface::empty_module(entry)?);
    let Some(function) = module.functions.iter().find(|function| Some(function.value) == entry.function)
    else {
        invalid!("the entry point has no body")
    };
    require!(function.parameters.is_empty(), "the entry point has parameters");
    let (nodes, signatures) = (&graph::nodes(module, function)?, Signatures::declare(entry, &mut builder)?);
    let (values, phi_copies, sizes, objects, work) = Default::default();
    let mut translator = Translator {
        module,
        entry,
        function,
        nodes,
        builder,
        values,
        phi_copies,
        sizes,
        objects,
        signatures,
        work,
    };
    translator.declare_resources()?;
    translator.declare_objects()?;
    translator.declare_phis()?;
    flow::write_entry(&mut translator, nodes)?;
    let mut result = translator.builder.finish();
    crate::tidy::tidy(&mut result);
    Ok(result)
}

/// The words of a number of this width, the lowest first.
fn number(bits: u64, width: u32) -> Scalars {
    let words = [graph::word(bits, width), (bits >> 32) as u32];
    words.into_iter().take(width.div_ceil(32) as usize).map(Scalar::Constant).collect()
}

impl Translator<'_> {
    fn declare_phis(&mut self) -> Result {
        for (to, block) in self.function.blocks.iter().enumerate() {
            for instruction in &block.instructions {
                let (Operation::Phi(sources), Some(phi)) = (&instruction.operation, instruction.result)
                else {
                    continue;
                };
                let words = self.size(self.module[phi].ty)? as usize;
                self.spend(words)?;
                self.values.insert(phi, self.builder.fresh(words));
                for &(value, from) in sources {
                    let copies = self.phi_copies.entry((from, to)).or_default();
                    // A switch with several cases for one block is named once for each.
                    if copies.last().is_none_or(|last| last.0 != phi) {
                        copies.push((phi, value));
                    }
                }
            }
        }
        Ok(())
    }

    /// How many words a value has, in registers or in memory.
    fn size(&mut self, id: TypeId) -> Result<u32> {
        if let Some(&size) = self.sizes.get(&id) {
            return Ok(size);
        }
        let size = match &self.module[id] {
            Type::Int(1..=16 | 32) | Type::Float(16 | 32) => 1,
            Type::Int(64) | Type::Float(64) | Type::Pointer { .. } => 2,
            Type::Int(bits) => unsupported!("integers of {bits} bits"),
            Type::Float(bits) => unsupported!("floats of {bits} bits"),
            Type::Array { length, element } | Type::Vector { length, element } => {
                length.saturating_mul(self.size(*element)?)
            }
            Type::Struct { fields, .. } => self.total_size(fields)?,
            Type::Void | Type::Label | Type::Metadata | Type::Function { .. } => 0,
        };
        require!(size > 0 || self.module[id].parts().is_some(), "a value has a type that holds no data");
        if size as usize > MAX_WORK {
            unsupported!("a type of more than {MAX_WORK} words");
        }
        self.sizes.insert(id, size);
        Ok(size)
    }

    fn total_size(&mut self, types: &[TypeId]) -> Result<u32> {
        self.spend(types.len())?;
        types.iter().try_fold(0, |sum: u32, &ty| Ok(sum.saturating_add(self.size(ty)?)))
    }

    /// The word at which a part of an aggregate starts. It has such a part.
    fn offset(&mut self, aggregate: TypeId, part: u32) -> Result<u32> {
        self.size(aggregate)?;
        match &self.module[aggregate] {
            Type::Struct { fields, .. } => self.total_size(&fields[..part as usize]),
            Type::Array { element, .. } | Type::Vector { element, .. } => Ok(part * self.size(*element)?),
            _ => unreachable!("only an aggregate has parts"),
        }
    }

    /// A constant is spelt out at each use, since no one place comes before them all.
    fn words(&mut self, id: ValueId) -> Result<Scalars> {
        let (module, ty) = (self.module, self.module[id].ty);
        let size = self.size(ty)? as usize;
        self.spend(1 + size)?;
        if let Some(words) = self.values.get(&id) {
            return Ok(words.clone());
        }
        let width = |ty: TypeId| module[ty].bits().unwrap_or_default();
        Ok(match &module[id].definition {
            // Unlike a short integer, a half has zeros above it.
            Definition::Bits(bits) if module[ty] == Type::Float(16) => number(*bits & 0xffff, 32),
            Definition::Data(data)
                if module[ty].part(0).is_some_and(|part| module[part] == Type::Float(16)) =>
            {
                data.iter().flat_map(|&bits| number(bits & 0xffff, 32)).collect()
            }
            Definition::Undef => Scalars::from_elem(Scalar::Unset, size),
            Definition::Zero => Scalars::from_elem(integer::ZERO, size),
            Definition::Bits(bits) => number(*bits, width(ty)),
            Definition::Data(data) => {
                let width = module[ty].part(0).map_or(0, width);
                data.iter().flat_map(|&bits| number(bits, width)).collect()
            }
            Definition::Aggregate(parts) => self.all_words(parts)?,
            Definition::Expression(operation) => self.operation(operation, Some(ty))?,
            Definition::Global { .. } => {
                unsupported!("a variable that is defined elsewhere")
            }
            Definition::Function => invalid!("a function is used as data"),
            Definition::Local => invalid!("a definition does not dominate its use"),
        })
    }

    fn all_words(&mut self, ids: &[ValueId]) -> Result<Scalars> {
        let mut words = Scalars::new();
        for &id in ids {
            words.extend(self.words(id)?);
        }
        Ok(words)
    }

    fn exactly<const N: usize>(&mut self, id: ValueId) -> Result<[Scalar; N]> {
        let Ok(words) = self.words(id)?[..].try_into() else { unsupported!("an operand of this width") };
        Ok(words)
    }

    fn word(&mut self, id: ValueId) -> Result<Scalar> {
        Ok(self.exactly::<1>(id)?[0])
    }

    fn spend(&mut self, work: usize) -> Result {
        self.work += work;
        if self.work + self.builder.statements() > MAX_WORK {
            unsupported!("more than {MAX_WORK} statements and words of values");
        }
        Ok(())
    }
}

impl Code for Translator<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }

    fn body(&mut self, block: BlockIndex) -> Result {
        for instruction in &self.function.blocks[block].instructions {
            if !matches!(instruction.operation, Operation::Phi(_) | Operation::Alloca) {
                let ty = instruction.result.map(|result| self.module[result].ty);
                let words = self.operation(&instruction.operation, ty)?;
                self.values.extend(instruction.result.zip(Some(words)));
            }
        }
        Ok(())
    }

    fn edge(&mut self, from: BlockIndex, to: BlockIndex) -> Result {
        let copies = self.phi_copies.remove(&(from, to)).unwrap_or_default();
        let (phis, sources): (Vec<_>, Vec<_>) = copies.into_iter().unzip();
        let (places, mut values) = (self.all_words(&phis)?, self.all_words(&sources)?);
        // All phis change at once, and on a back edge they may take each other's values.
        if self.nodes[to].repeat.is_some() {
            values = self.builder.snapshot(&values);
        }
        self.builder.assign(&places, &values);
        Ok(())
    }

    fn choice(&mut self, block: BlockIndex) -> Result<Scalar> {
        match &self.function.blocks[block].terminator {
            Terminator::Switch { selector, cases, .. }
                if self.module.type_of(*selector) == &Type::Int(64) =>
            {
                let (selector, mut chosen) = (self.exactly(*selector)?, integer::ZERO);
                for (&(value, _), case) in cases.iter().zip(1..) {
                    let value = number(value, 64);
                    let holds =
                        self.builder.compare_wide(dxil::Predicate::Eq, selector, [value[0], value[1]]);
                    chosen = self.builder.compute_scalar(Op::Select, [holds, Scalar::Constant(case), chosen]);
                }
                Ok(chosen)
            }
            other => self.word(other.operand().expect("a choice has an operand")),
        }
    }

    fn end(&mut self, block: BlockIndex) -> Result<bool> {
        let is_return = matches!(self.function.blocks[block].terminator, Terminator::Return(_));
        if !is_return {
            self.builder.push(Stmt::Unreachable);
        }
        Ok(is_return)
    }
}
