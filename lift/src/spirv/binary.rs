//! Splits a module's words into instructions, and drops those that mean nothing to a run.
//!
//! This uses rspirv's grammar but not its parser, which panics on some malformed modules and refuses a source
//! language that is newer than it is.

use std::fmt;
use std::sync::LazyLock;

use rspirv::grammar::{self, OperandKind, OperandQuantifier};
use rspirv::spirv::{MAGIC_NUMBER, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Result;
use super::bytes::Repacking;

pub(super) type Id = u32;

/// Stands for a missing result or type. No instruction may define it.
pub(super) const NO_ID: Id = 0;

const NEWEST_VERSION: u32 = 0x0001_0600;

#[derive(Clone, Copy)]
pub(super) struct Instruction<'a> {
    pub(super) op: Op,
    pub(super) ty: Id,
    pub(super) result: Id,
    /// The words after the result. There is at least one for each operand that the grammar requires.
    pub(super) operands: &'a [u32],
    /// Where it starts in the module, in words.
    pub(super) position: usize,
}

pub(super) struct Binary<'a> {
    /// Without debug and non-semantic instructions.
    pub(super) code: Vec<Instruction<'a>>,
    pub(super) definitions: FxHashMap<Id, Instruction<'a>>,
    /// The words of the string that `OpName` gives each id.
    pub(super) names: FxHashMap<Id, &'a [u32]>,
    /// What each instruction does that [`fuse`](super::bytes::fuse) has made.
    pub(super) repackings: FxHashMap<Id, Repacking>,
    /// The number of the tool that wrote it.
    pub(super) generator: u32,
}

/// What the grammar says about an opcode's words.
struct Layout {
    op: Op,
    has_type: bool,
    has_result: bool,
    /// With the type and the result.
    least_words: usize,
    may_have_more: bool,
}

static LAYOUTS: LazyLock<FxHashMap<u32, Layout>> = LazyLock::new(|| {
    grammar::INSTRUCTION_TABLE.iter().map(|grammar| (grammar.opcode as u32, Layout::new(grammar))).collect()
});

/// The words of a module in either byte order.
pub(super) fn words(bytes: &[u8]) -> Result<Vec<u32>> {
    let (words, rest) = bytes.as_chunks();
    require!(rest.is_empty(), "the module is not a whole number of words");
    let swapped = words.first() == Some(&MAGIC_NUMBER.to_be_bytes());
    Ok(words.iter().copied().map(if swapped { u32::from_be_bytes } else { u32::from_le_bytes }).collect())
}

/// The literal string at the start of `words`.
pub(super) fn string(words: &[u32]) -> String {
    let bytes = words.iter().flat_map(|word| word.to_le_bytes());
    bytes.take_while(|&byte| byte != 0).map(char::from).collect()
}

/// Decodes `word` with the `from_u32` of one of rspirv's enumerations.
pub(super) fn enumerant<T>(word: u32, from_u32: fn(u32) -> Option<T>, kind: &str) -> Result<T> {
    let Some(known) = from_u32(word) else { unsupported!("{kind} {word}") };
    Ok(known)
}

impl<'a> Binary<'a> {
    pub(super) fn decode(words: &'a [u32]) -> Result<Self> {
        let &[MAGIC_NUMBER, version, generator, bound, _schema, ref rest @ ..] = words else {
            invalid!("the module has no SPIR-V header")
        };
        if version > NEWEST_VERSION {
            unsupported!("SPIR-V version {version:#x}");
        }
        let mut binary = Self {
            code: Vec::new(),
            definitions: FxHashMap::default(),
            names: FxHashMap::default(),
            repackings: FxHashMap::default(),
            generator: generator >> 16,
        };
        let mut ignored_sets = FxHashSet::default();
        let mut position = words.len() - rest.len();
        while let Some(first) = words.get(position) {
            let end = position + (first >> 16) as usize;
            let Some(operands) = words.get(position + 1..end) else {
                invalid!("the instruction at word {position} has an impossible length")
            };
            let instruction = Instruction::decode(first & 0xffff, operands, position)?;
            binary.define(instruction, bound)?;
            if instruction.op == Op::Name {
                binary.names.insert(operands[0], &operands[1..]);
            } else if matters(instruction, &mut ignored_sets) {
                binary.code.push(instruction);
            }
            position = end;
        }
        Ok(binary)
    }

    fn define(&mut self, instruction: Instruction<'a>, bound: Id) -> Result {
        let id = instruction.result;
        if id != NO_ID {
            require!(id < bound, "%{id} is not below the module's bound");
            require!(self.definitions.insert(id, instruction).is_none(), "%{id} is defined twice");
        }
        Ok(())
    }
}

/// `ignored_sets` gathers the imported instruction sets that only describe the code.
fn matters(instruction: Instruction, ignored_sets: &mut FxHashSet<Id>) -> bool {
    match instruction.op {
        Op::ExtInstImport => {
            let name = string(instruction.operands);
            if name.starts_with("NonSemantic.") || name.contains("DebugInfo") {
                ignored_sets.insert(instruction.result);
            }
            false
        }
        Op::ExtInst | Op::ExtInstWithForwardRefsKHR => !ignored_sets.contains(&instruction.operands[0]),
        op => op != Op::Nop && !op.is_debug(),
    }
}

impl<'a> Instruction<'a> {
    fn decode(opcode: u32, words: &'a [u32], position: usize) -> Result<Self> {
        let layout = Layout::of(opcode, words.len())?;
        let (ty, words) = if layout.has_type { (words[0], &words[1..]) } else { (NO_ID, words) };
        let (result, operands) = if layout.has_result { (words[0], &words[1..]) } else { (NO_ID, words) };
        require!(!layout.has_result || result != NO_ID, "an instruction defines the id zero");
        Ok(Self { op: layout.op, ty, result, operands, position })
    }

    /// The instruction that this `OpSpecConstantOp` stands for.
    pub(super) fn unwrapped(self) -> Result<Self> {
        let (opcode, operands) = (self.operands[0], &self.operands[1..]);
        let layout = Layout::of(opcode, operands.len() + 2)?;
        require!(layout.has_type, "{self} wraps an opcode that gives no value");
        Ok(Self { op: layout.op, operands, ..self })
    }
}

impl fmt::Display for Instruction<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.result {
            NO_ID => write!(formatter, "Op{:?} at word {}", self.op, self.position),
            id => write!(formatter, "Op{:?} %{id}", self.op),
        }
    }
}

impl Layout {
    fn new(grammar: &grammar::Instruction) -> Self {
        use OperandKind::{IdRef, IdResult, IdResultType, LiteralInteger};
        let has = |kind| grammar.operands.iter().any(|operand| operand.kind == kind);
        let required = grammar.operands.iter().filter(|operand| operand.quantifier == OperandQuantifier::One);
        let single_words = required
            .clone()
            .filter(|operand| matches!(operand.kind, IdResultType | IdResult | IdRef | LiteralInteger));
        Self {
            op: grammar.opcode,
            has_type: has(IdResultType),
            has_result: has(IdResult),
            least_words: required.count(),
            may_have_more: single_words.count() < grammar.operands.len(),
        }
    }

    /// The layout of `opcode`, if it may be followed by that many words.
    fn of(opcode: u32, words: usize) -> Result<&'static Self> {
        let Some(layout) = LAYOUTS.get(&opcode) else { unsupported!("opcode {opcode}") };
        let fits = words == layout.least_words || (layout.may_have_more && words > layout.least_words);
        require!(fits, "Op{:?} has the wrong number of operands", layout.op);
        Ok(layout)
    }
}
