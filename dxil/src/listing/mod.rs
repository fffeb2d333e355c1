//! A shader as text: its interface in comments, and then its code as LLVM prints it, without metadata.

mod values;

use std::fmt::{self, Write};

use rustc_hash::FxHashMap;

use crate::{
    Definition, Entry, Flags, Function, Instruction, Intrinsic, Module, Operation, Shader, Terminator, Type,
    ValueId,
};

/// Types and constants share their parts, so a small file may stand for any amount of text.
const MAX_BYTES: usize = 1 << 24;

struct Printer<'a> {
    module: &'a Module,
    text: String,
    /// Of the values with no name.
    numbers: FxHashMap<ValueId, usize>,
    /// Of the blocks of the function in hand.
    labels: Vec<usize>,
}

pub(crate) fn listing(shader: &Shader) -> String {
    let mut printer = Printer {
        module: &shader.module,
        text: String::new(),
        numbers: FxHashMap::default(),
        labels: Vec::new(),
    };
    if printer.interface(&shader.entry).and_then(|()| printer.code()).is_err() {
        printer.text += "\n; The rest is too long to list.\n";
    }
    printer.text
}

impl Write for Printer<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.text += text;
        if self.text.len() > MAX_BYTES { Err(fmt::Error) } else { Ok(()) }
    }
}

impl Printer<'_> {
    fn interface(&mut self, entry: &Entry) -> fmt::Result {
        writeln!(self, "; {}_{}_{} {}", entry.stage, entry.model.0, entry.model.1, entry.name)?;
        if let Some([x, y, z]) = entry.threads {
            writeln!(self, "; numthreads({x}, {y}, {z})")?;
        }
        for (direction, elements) in [("input", &entry.inputs), ("output", &entry.outputs)] {
            for (id, element) in elements.iter().enumerate() {
                let ty = format!("{} {}{}", element.interpolation, element.component, element.columns);
                writeln!(self, "; {direction} {id}: {} {} {:?}", ty.trim(), element.name, element.indices)?;
            }
        }
        for resource in &entry.resources {
            write!(self, "; range {}{}: {}", resource.class, resource.id, resource.shape)?;
            if let Some(component) = resource.component {
                write!(self, "<{component}>")?;
            }
            write!(self, " {}", resource.name)?;
            match resource.count {
                Some(1) => {}
                Some(count) => write!(self, "[{count}]")?,
                None => write!(self, "[]")?,
            }
            write!(self, " : register({}{}, space{})", resource.class, resource.register, resource.space)?;
            match resource.bytes {
                0 => writeln!(self)?,
                bytes => writeln!(self, ", {bytes} bytes")?,
            }
        }
        Ok(())
    }

    fn code(&mut self) -> fmt::Result {
        let module = self.module;
        for id in (0..module.values.len() as u32).map(ValueId) {
            let Definition::Global { is_constant, initialiser } = module[id].definition else { continue };
            if module[id].name.is_empty() {
                self.numbers.insert(id, self.numbers.len());
            }
            self.value(id)?;
            self.write_str(if is_constant { " = constant " } else { " = global " })?;
            match initialiser {
                Some(value) => self.typed(value)?,
                None => self.pointee(id)?,
            }
            writeln!(self)?;
        }
        module.functions.iter().try_for_each(|function| self.function(function))
    }

    fn function(&mut self, function: &Function) -> fmt::Result {
        let mut next = 0..;
        let mut number = |id: ValueId, next: &mut std::ops::RangeFrom<usize>| {
            if self.module[id].name.is_empty() {
                self.numbers.extend(next.next().map(|number| (id, number)));
            }
        };
        function.parameters.iter().for_each(|&id| number(id, &mut next));
        self.labels.clear();
        for block in &function.blocks {
            self.labels.extend(next.next());
            block.instructions.iter().filter_map(|each| each.result).for_each(|id| number(id, &mut next));
        }
        self.write_str("\ndefine ")?;
        self.value(function.value)?;
        self.enclosed("(", &function.parameters, ") {\n")?;
        for (index, block) in function.blocks.iter().enumerate() {
            let label = self.labels[index];
            writeln!(self, "{label}:")?;
            block.instructions.iter().try_for_each(|instruction| self.instruction(instruction))?;
            self.terminator(&block.terminator)?;
        }
        writeln!(self, "}}")
    }

    fn instruction(&mut self, Instruction { result, operation }: &Instruction) -> fmt::Result {
        self.write_str("  ")?;
        if let Some(result) = *result {
            self.value(result)?;
            self.write_str(" = ")?;
        }
        self.operation(operation, *result, false)?;
        writeln!(self)
    }

    /// A constant has its operands in brackets.
    fn operation(
        &mut self,
        operation: &Operation,
        result: Option<ValueId>,
        is_constant: bool,
    ) -> fmt::Result {
        let (open, close) = if is_constant { (" (", ")") } else { (" ", "") };
        let result_type = |this: &mut Self| match result {
            Some(result) => this.ty(this.module[result].ty),
            None => this.write_str("void"),
        };
        match operation {
            Operation::Binary(op, flags, operands) => {
                write!(self, "{op}{flags}{open}")?;
                self.pair(*operands)?;
            }
            Operation::Compare(predicate, flags, operands) => {
                let kind = if matches!(self.module.type_of(operands[0]), Type::Float(_)) { 'f' } else { 'i' };
                write!(self, "{kind}cmp{flags} {predicate}{open}")?;
                self.pair(*operands)?;
            }
            Operation::Cast(cast, value) => {
                self.enclosed(&format!("{cast}{open}"), &[*value], " to ")?;
                result_type(self)?;
            }
            Operation::Select(operands) => self.enclosed(&format!("select{open}"), operands, "")?,
            Operation::Address { inbounds, base, .. } => {
                write!(self, "getelementptr{}{open}", if *inbounds { " inbounds" } else { "" })?;
                self.pointee(*base)?;
                self.enclosed(", ", &operation.operands(), "")?;
            }
            Operation::Extract { aggregate, index } => {
                self.enclosed("extractvalue ", &[*aggregate], &format!(", {index}"))?;
            }
            Operation::Phi(sources) => {
                self.write_str("phi ")?;
                result_type(self)?;
                self.write_str(" ")?;
                self.list(sources, |this, &(value, block)| {
                    let label = this.labels[block];
                    this.write_str("[ ")?;
                    this.value(value)?;
                    write!(this, ", %{label} ]")
                })?;
            }
            Operation::Alloca => {
                self.write_str("alloca ")?;
                result.into_iter().try_for_each(|result| self.pointee(result))?;
            }
            Operation::Load(pointer) => {
                self.write_str("load ")?;
                result_type(self)?;
                self.enclosed(", ", &[*pointer], "")?;
            }
            Operation::Store { pointer, value } => self.enclosed("store ", &[*value, *pointer], "")?,
            Operation::Change { change, pointer, value } => {
                self.enclosed(&format!("atomicrmw {change} "), &[*pointer, *value], "")?;
            }
            Operation::CompareExchange(operands) => self.enclosed("cmpxchg ", operands, "")?,
            Operation::Call { callee, arguments } => {
                self.write_str("call ")?;
                result_type(self)?;
                self.write_str(" ")?;
                self.value(*callee)?;
                self.enclosed("(", arguments, ")")?;
                if let Some(intrinsic) = Intrinsic::called(self.module, *callee, arguments) {
                    write!(self, "  ; {intrinsic}")?;
                }
            }
        }
        self.write_str(close)
    }

    fn terminator(&mut self, terminator: &Terminator) -> fmt::Result {
        let labels: Vec<_> = terminator.targets().into_iter().map(|to| self.labels[to]).collect();
        match *terminator {
            Terminator::Return(None) => writeln!(self, "  ret void"),
            Terminator::Return(Some(value)) => self.enclosed("  ret ", &[value], "\n"),
            Terminator::Unreachable => writeln!(self, "  unreachable"),
            Terminator::Jump(_) => writeln!(self, "  br label %{}", labels[0]),
            Terminator::Branch { condition, .. } => self.enclosed(
                "  br ",
                &[condition],
                &format!(", label %{}, label %{}\n", labels[0], labels[1]),
            ),
            Terminator::Switch { selector, ref cases, .. } => {
                self.enclosed("  switch ", &[selector], &format!(", label %{} [\n", labels[0]))?;
                for (&(bits, _), label) in cases.iter().zip(&labels[1..]) {
                    self.write_str("    ")?;
                    self.typed_number(self.module[selector].ty, bits)?;
                    writeln!(self, ", label %{label}")?;
                }
                writeln!(self, "  ]")
            }
        }
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = [
            (self.no_unsigned_wrap, "nuw"),
            (self.no_signed_wrap, "nsw"),
            (self.exact, "exact"),
            (self.fast, "fast"),
        ];
        all.iter().filter(|flag| flag.0).try_for_each(|(_, name)| write!(f, " {name}"))
    }
}
