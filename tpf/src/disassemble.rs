//! The listing of a shader, in the style of fxc.

use std::fmt::{Display, Formatter, Result};

use crate::{
    Binding, Components, Data, Element, File, Index, Instruction, MAX_NESTING, Opcode, Operand, Program,
    Shader, SystemValue,
};

impl Display for Shader {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        for (register, elements) in [('v', &self.inputs), ('o', &self.outputs)] {
            for Element { name, index, component_type, register: number, mask, .. } in elements {
                let (name, components) = (name.escape_debug(), Components::Mask(*mask));
                match *number {
                    u32::MAX => writeln!(f, "// {component_type} {name}")?,
                    _ => writeln!(f, "// {register}{number}{components}: {component_type} {name}{index}")?,
                }
            }
        }
        for Binding { name, kind, id, .. } in self.bindings().unwrap_or_default() {
            writeln!(f, "// {}{id}: {kind} {}", kind.file(), name.escape_debug())?;
        }
        self.program.fmt(f)
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        use Opcode::*;
        writeln!(f, "{}_{}_{}", self.stage, self.model.0, self.model.1)?;
        let mut depth = 0usize;
        for instruction in &self.instructions {
            if matches!(instruction.opcode, Else | Case | Default | EndIf | EndLoop | EndSwitch) {
                depth = depth.saturating_sub(1);
            }
            writeln!(f, "{:indent$}{instruction}", "", indent = 2 * depth.min(MAX_NESTING))?;
            if matches!(instruction.opcode, If | Else | Loop | Switch | Case | Default) {
                depth += 1;
            }
        }
        Ok(())
    }
}

impl Display for Instruction {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        self.write_mnemonic(f)?;
        if let Some([u, v, w]) = self.texel_offset() {
            write!(f, "_aoffimmi({u},{v},{w})")?;
        }
        let mut separator = " ";
        let mut separate = |f: &mut Formatter<'_>| f.write_str(std::mem::replace(&mut separator, ", "));
        if let Some(name) = self.controls_name() {
            separate(f)?;
            f.write_str(&name)?;
        }
        for operand in &self.operands {
            separate(f)?;
            operand.write_as(self.opcode.form().reads, f)?;
        }
        for (position, &word) in self.words.iter().enumerate() {
            separate(f)?;
            match self.opcode {
                opcode if opcode.declares_system_value() => SystemValue::from(word).fmt(f)?,
                Opcode::DclResource | Opcode::DclUavTyped if position == 0 => self.return_type().fmt(f)?,
                Opcode::Unknown(_) => write!(f, "{word:#010x}")?,
                _ => write_word(word, Data::Bits, f)?,
            }
        }
        Ok(())
    }
}

impl Instruction {
    fn write_mnemonic(&self, f: &mut Formatter<'_>) -> Result {
        match self.opcode {
            Opcode::CustomData if self.controls == Self::IMMEDIATE_CONSTANT_BUFFER => {
                f.write_str("dcl_immediateConstantBuffer")
            }
            opcode @ (Opcode::DclResource | Opcode::DclUavTyped) => {
                write!(f, "{opcode}_{}", self.dimension())
            }
            Opcode::ResInfo if self.controls & Self::SIZE_FORM == Self::SIZES_AS_UINTS => {
                f.write_str("resinfo_uint")
            }
            Opcode::ResInfo if self.controls & Self::SIZE_FORM != 0 => f.write_str("resinfo_rcpFloat"),
            Opcode::Sync => {
                let flags = [
                    (Self::SYNC_ALL_UAVS, "_uglobal"),
                    (Self::SYNC_GROUP_UAVS, "_ugroup"),
                    (Self::SYNC_SHARED, "_g"),
                    (Self::SYNC_THREADS, "_t"),
                ];
                f.write_str("sync")?;
                flags
                    .iter()
                    .filter(|(flag, _)| self.controls & flag != 0)
                    .try_for_each(|(_, name)| f.write_str(name))
            }
            opcode if opcode.is_conditional() => {
                write!(f, "{opcode}_{}", if self.tests_nonzero() { "nz" } else { "z" })
            }
            opcode if self.saturates() => write!(f, "{opcode}_sat"),
            opcode => opcode.fmt(f),
        }
    }

    /// What the controls of a declaration say.
    fn controls_name(&self) -> Option<String> {
        use Opcode::*;
        match (self.opcode, self.controls) {
            (DclGlobalFlags, flags) => {
                let names = [
                    (Self::REFACTORING_ALLOWED, "refactoringAllowed"),
                    (Self::TESTS_EARLY, "forceEarlyDepthStencil"),
                ];
                let set: Vec<_> =
                    names.iter().filter(|(flag, _)| flags & flag != 0).map(|(_, name)| *name).collect();
                (!set.is_empty()).then(|| set.join(" | "))
            }
            (DclConstantBuffer, Self::DYNAMICALLY_INDEXED) => Some("dynamicIndexed".into()),
            (DclSampler, Self::COMPARES) => Some("comparison".into()),
            _ => self.interpolation().map(|mode| mode.to_string()),
        }
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        self.write_as(Data::Bits, f)
    }
}

impl Operand {
    fn write_as(&self, data: Data, f: &mut Formatter<'_>) -> Result {
        let bar = if self.absolute { "|" } else { "" };
        write!(f, "{}{bar}{}", if self.negate { "-" } else { "" }, self.file)?;
        for (position, index) in self.indices.iter().enumerate() {
            if position == 0 && index.relative.is_none() && self.file != File::ImmediateConstantBuffer {
                index.fmt(f)?;
            } else {
                write!(f, "[{index}]")?;
            }
        }
        for (position, &word) in self.values.iter().enumerate() {
            f.write_str(if position == 0 { "(" } else { ", " })?;
            write_word(word, data, f)?;
        }
        write!(f, "{}{}{bar}", if self.values.is_empty() { "" } else { ")" }, self.components)
    }
}

impl Display for Index {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        if let Some(relative) = &self.relative {
            write!(f, "{relative} + ")?;
        }
        self.offset.fmt(f)
    }
}

impl Display for Components {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let letter = |component: u8| char::from(b"xyzw"[usize::from(component)]);
        let letters: String = match *self {
            Self::None | Self::One | Self::Mask(0) => return Ok(()),
            Self::Mask(mask) => (0..4).filter(|component| mask >> component & 1 != 0).map(letter).collect(),
            Self::Swizzle(swizzle) => swizzle.into_iter().map(letter).collect(),
            Self::Select(component) => letter(component).into(),
        };
        write!(f, ".{letters}")
    }
}

/// Every form is exact. A word of unknown type is shown as a float if it would be one of everyday size.
fn write_word(word: u32, data: Data, f: &mut Formatter<'_>) -> Result {
    let float = f32::from_bits(word);
    let is_float = match data {
        Data::Integer | Data::Double => false,
        Data::Float => float.is_normal() || float == 0.0,
        Data::Bits => (1e-4..1e7).contains(&float.abs()),
    };
    if is_float {
        write!(f, "{float:?}")
    } else if (word as i32).unsigned_abs() < 100_000 {
        write!(f, "{}", word as i32)
    } else {
        write!(f, "{word:#010x}")
    }
}
