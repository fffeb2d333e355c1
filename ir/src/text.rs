//! The text form, for people. An operand shows only the slots that are used, and a scalar shows no component.

use std::fmt::{self, Display, Formatter};

use crate::{
    Case, Dest, Discard, Edges, Fallout, Label, Loop, Mask, Memory, Module, Op, Operand, Port, Register,
    Stmt, Swizzle, Use,
};
use hlslsmith_machine::{BranchHint, Dependency, LoopHint, Varying};

impl Display for Register {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "r{}", self.0)
    }
}

impl Display for Label {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "L{}", self.0)
    }
}

impl Display for Memory {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Array(array) => write!(f, "a{}", array.0),
            Self::Constants(id) => write!(f, "m{}", id.0),
        }
    }
}

/// Only the statement's first line, without what it holds.
impl Display for Stmt {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Printer { f, widths: &[] }.head(self)
    }
}

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut printer = Printer { f, widths: &self.registers };
        printer.declarations(self)?;
        for (index, function) in self.functions.iter().enumerate() {
            writeln!(printer.f, "\nfunction f{index} {} {{", function.name)?;
            printer.body(&function.body, 1)?;
            writeln!(printer.f, "}}")?;
        }
        Ok(())
    }
}

struct Printer<'a, 'f> {
    f: &'a mut Formatter<'f>,
    widths: &'a [u8],
}

impl Printer<'_, '_> {
    fn declarations(&mut self, module: &Module) -> fmt::Result {
        writeln!(self.f, "stage {:?}", module.stage)?;
        for (direction, varyings) in [("input", &module.inputs), ("output", &module.outputs)] {
            for Port { varying: Varying { slot, kind, .. }, register } in varyings {
                let width = self.widths.get(register.0 as usize).unwrap_or(&0);
                writeln!(self.f, "{direction} {register}: {kind:?} x{width} = {slot:?}")?;
            }
        }
        for (index, resource) in module.resources.iter().enumerate() {
            let (usage, words) = (if resource.is_writable { "RW" } else { "" }, resource.element.len());
            write!(self.f, "resource m{index}[{}]: {usage}{} x{words}", resource.count, resource.shape)?;
            writeln!(self.f, "{}{}", if resource.name.is_empty() { "" } else { " = " }, resource.name)?;
        }
        for (index, array) in module.arrays.iter().enumerate() {
            writeln!(self.f, "array a{index}[{}] x{}", array.rows, array.width)?;
        }
        Ok(())
    }

    fn indent(&mut self, depth: usize) -> fmt::Result {
        (0..depth).try_for_each(|_| self.f.write_str("    "))
    }

    fn line(&mut self, depth: usize, text: impl Display) -> fmt::Result {
        self.indent(depth)?;
        writeln!(self.f, "{text}")
    }

    fn body(&mut self, body: &[Stmt], depth: usize) -> fmt::Result {
        body.iter().try_for_each(|stmt| self.statement(stmt, depth))
    }

    fn statement(&mut self, stmt: &Stmt, depth: usize) -> fmt::Result {
        self.indent(depth)?;
        self.head(stmt)?;
        match stmt {
            Stmt::If { then, otherwise, .. } => self.parts(depth, then, "else", otherwise),
            Stmt::Loop(Loop { body, continuing, .. }) => self.parts(depth, body, "continuing", continuing),
            Stmt::Block { body, .. } => self.parts(depth, body, "", &[]),
            Stmt::Switch { cases, .. } => {
                writeln!(self.f, " {{")?;
                cases.iter().try_for_each(|case| self.case(case, depth))?;
                self.line(depth, "}")
            }
            _ => writeln!(self.f),
        }
    }

    fn parts(&mut self, depth: usize, first: &[Stmt], keyword: &str, second: &[Stmt]) -> fmt::Result {
        writeln!(self.f, " {{")?;
        self.body(first, depth + 1)?;
        if !second.is_empty() {
            self.line(depth, format_args!("}} {keyword} {{"))?;
            self.body(second, depth + 1)?;
        }
        self.line(depth, "}")
    }

    fn case(&mut self, case: &Case, depth: usize) -> fmt::Result {
        let values = case.values.iter().map(|&value| Word(value).to_string());
        let labels: Vec<String> = values.chain(case.is_default.then(|| "default".into())).collect();
        self.line(depth, format_args!("case {}:", labels.join(", ")))?;
        self.body(&case.body, depth + 1)
    }

    fn head(&mut self, stmt: &Stmt) -> fmt::Result {
        if let Some(Dest { register, mask }) = stmt.dest() {
            self.operand(&register.into(), mask)?;
            self.f.write_str(" = ")?;
        }
        if let Some(label) = stmt.label() {
            write!(self.f, "{label}: ")?;
        }
        match stmt {
            Stmt::Compute { op: Op::Copy, dest, args, .. } => self.operand(&args[0], dest.mask),
            Stmt::Compute { op, edges, widths, .. } => {
                let name = match (widths.from.bits(), widths.to.bits()) {
                    (32, 32) => op.name().into(),
                    (from, to) if from == to => format!("{}.{from}", op.name()),
                    (from, to) => format!("{}.{from}.{to}", op.name()),
                };
                self.applied(&name, stmt).and_then(|()| self.edges(*edges))
            }
            Stmt::Load { dest, memory, row, swizzle } => self.row(*memory, row, *swizzle, dest.mask),
            Stmt::Store { memory, row, mask, value } => {
                self.row(*memory, row, Swizzle::IDENTITY, *mask)?;
                self.f.write_str(" = ")?;
                self.operand(value, *mask)
            }
            Stmt::If { hint, .. } => self.applied("if", stmt).and_then(|()| self.branch_hint(*hint)),
            Stmt::Switch { hint, .. } => self.applied("switch", stmt).and_then(|()| self.branch_hint(*hint)),
            Stmt::Loop(looped) => self.loop_head(looped),
            Stmt::Block { .. } => self.f.write_str("block"),
            Stmt::Break(label) => write!(self.f, "break {label}"),
            Stmt::Continue(label) => write!(self.f, "continue {label}"),
            Stmt::Call(function) => write!(self.f, "call f{}", function.0),
            Stmt::Return => self.f.write_str("return"),
            Stmt::Access(it) => self.access(it),
            Stmt::Exchange { exchange, format, .. } => self.applied(
                &format!("{exchange:?}.{}{}", format.kind, format.width.bits()).to_lowercase(),
                stmt,
            ),
            Stmt::Barrier(barrier) => {
                let flags = [
                    (barrier.waits, " wait"),
                    (barrier.orders_shared, " shared"),
                    (barrier.orders_resources, " resources"),
                ];
                self.f.write_str("barrier")?;
                flags.into_iter().filter(|flag| flag.0).try_for_each(|(_, word)| self.f.write_str(word))
            }
            Stmt::Discard(Discard::Kill) => self.f.write_str("kill"),
            Stmt::Discard(Discard::Demote) => self.f.write_str("demote"),
            Stmt::Unreachable => self.f.write_str("unreachable"),
        }
    }

    /// `name` and the statement's operands.
    fn applied(&mut self, name: &str, stmt: &Stmt) -> fmt::Result {
        self.f.write_str(name)?;
        for (index, (operand, slots)) in stmt.operands().enumerate() {
            self.f.write_str(if index == 0 { " " } else { ", " })?;
            self.operand(operand, slots)?;
        }
        Ok(())
    }

    fn edges(&mut self, Edges { operands, signed_wrap, unsigned_wrap }: Edges) -> fmt::Result {
        let all = [("edge", operands), ("signed wrap", signed_wrap), ("unsigned wrap", unsigned_wrap)];
        let mut open = all.into_iter().filter(|&(_, fallout)| fallout != Fallout::Defined);
        open.try_for_each(|(case, fallout)| write!(self.f, " [{case}: {fallout:?}]"))
    }

    fn branch_hint(&mut self, hint: Option<BranchHint>) -> fmt::Result {
        self.f.write_str(match hint {
            Some(BranchHint::Flatten) => " [flatten]",
            Some(BranchHint::Branch) => " [branch]",
            None => "",
        })
    }

    fn loop_head(&mut self, looped: &Loop) -> fmt::Result {
        self.f.write_str("loop")?;
        match looped.hint {
            Some(LoopHint::Unroll(Some(trips))) => write!(self.f, " [unroll {trips}]")?,
            Some(LoopHint::Unroll(None)) => self.f.write_str(" [unroll]")?,
            Some(LoopHint::Keep) => self.f.write_str(" [keep]")?,
            None => {}
        }
        match looped.dependency {
            Some(Dependency::Infinite) => self.f.write_str(" [dependency infinite]"),
            Some(Dependency::Length(length)) => write!(self.f, " [dependency {length}]"),
            None => Ok(()),
        }
    }

    fn access(&mut self, it: &Use) -> fmt::Result {
        self.f.write_str(&format!("{:?}", it.access).to_lowercase())?;
        for handle in [it.resource].iter().chain(&it.sampler) {
            write!(self.f, " m{}[", handle.resource.0)?;
            self.operand(&handle.element, Mask::X)?;
            self.f.write_str("]")?;
        }
        for argument in &it.arguments {
            write!(self.f, ", {} ", format!("{:?}", argument.role).to_lowercase())?;
            self.operand(&argument.operand, Mask::first(argument.width))?;
        }
        it.dest.map_or(Ok(()), |dest| {
            self.f.write_str(" -> ").and_then(|()| self.components(it.swizzle, dest.mask))
        })
    }

    fn row(&mut self, memory: Memory, row: &Operand, swizzle: Swizzle, slots: Mask) -> fmt::Result {
        write!(self.f, "{memory}[")?;
        self.operand(row, Mask::X)?;
        self.f.write_str("]")?;
        self.components(swizzle, slots)
    }

    fn operand(&mut self, operand: &Operand, slots: Mask) -> fmt::Result {
        match operand {
            Operand::Register(register, swizzle) => {
                write!(self.f, "{register}")?;
                let is_scalar = self.widths.get(register.0 as usize) == Some(&1);
                if is_scalar && swizzle.reads(slots) == Mask::X {
                    Ok(())
                } else {
                    self.components(*swizzle, slots)
                }
            }
            Operand::Constant(words) => {
                let words: Vec<String> =
                    slots.components().map(|slot| Word(words[slot]).to_string()).collect();
                match &words[..] {
                    [first, rest @ ..] if rest.iter().all(|word| word == first) => self.f.write_str(first),
                    _ => write!(self.f, "({})", words.join(", ")),
                }
            }
            Operand::Unset => self.f.write_str("unset"),
        }
    }

    fn components(&mut self, swizzle: Swizzle, slots: Mask) -> fmt::Result {
        self.f.write_str(".")?;
        slots.components().try_for_each(|slot| {
            write!(self.f, "{}", ['x', 'y', 'z', 'w'].get(usize::from(swizzle.0[slot])).unwrap_or(&'?'))
        })
    }
}

/// Words have no type, so each is shown in its shortest likely reading: a small integer, a short float, or bits.
struct Word(u32);

impl Display for Word {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (integer, float) = (self.0 as i32, f32::from_bits(self.0));
        if integer.unsigned_abs() <= 0xffff {
            write!(f, "{integer}")
        } else if self.0.trailing_zeros() >= 16 && (0.001..1e6).contains(&float.abs()) {
            write!(f, "{float:?}")
        } else {
            write!(f, "{:#x}", self.0)
        }
    }
}
