//! Planted faults: mistakes of the kinds that real compilers make, to measure how quickly they are found.
//!
//! Each is a wrong rewrite that runs as part of one stage. The correct stages know nothing of them.

mod back_end;
mod control;
mod data;
mod edit;
mod rare;
mod resources;
mod source;
mod table;
mod team;
mod types;

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use hlslsmith_hlsl::typed::Program;
use hlslsmith_ir::Module;
use hlslsmith_tpf::Instruction;
use rspirv::dr;
use serde::{Deserialize, Serialize};

use self::table::TABLE;
use crate::pipeline::{LOWER, SPIRV, TPF};

/// One of [`Fault::ALL`]. It is written and read by its name.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "&'static str", try_from = "String")]
pub struct Fault(usize);

struct Row {
    name: &'static str,
    description: &'static str,
    is_rare: bool,
    strike: Strike,
}

/// When a fault does its harm.
#[derive(Clone, Copy)]
enum Strike {
    /// Lowering reads the source as if it had been rewritten so.
    Source(fn(&mut Program)),
    /// The named stage starts with this rewrite.
    Before(&'static str, fn(&mut Module)),
    /// The TPF back end ends with this rewrite.
    Tpf(fn(&mut [Instruction])),
    /// The SPIR-V back end ends with this rewrite.
    Spirv(fn(&mut dr::Module)),
}

impl Fault {
    pub const ALL: &[Self] = &{
        let (mut all, mut index) = ([Self(0); TABLE.len()], 0);
        while index < all.len() {
            all[index] = Self(index);
            index += 1;
        }
        all
    };

    pub fn name(self) -> &'static str {
        TABLE[self.0].name
    }

    pub fn description(self) -> &'static str {
        TABLE[self.0].description
    }

    /// Whether it shows for so few inputs that random testing is not expected to find it.
    pub fn is_rare(self) -> bool {
        TABLE[self.0].is_rare
    }

    /// The first stage whose result it spoils: a name that [`optimize`](crate::optimize) reports, `tpf` or
    /// `spirv`. The fault does nothing unless that stage runs.
    pub fn stage(self) -> &'static str {
        match TABLE[self.0].strike {
            Strike::Source(_) => LOWER,
            Strike::Before(stage, _) => stage,
            Strike::Tpf(_) => TPF,
            Strike::Spirv(_) => SPIRV,
        }
    }
}

/// In the table's order and once each, however they were listed.
fn strikes(faults: &[Fault]) -> impl Iterator<Item = Strike> {
    let candidates = if faults.is_empty() { &[] } else { Fault::ALL };
    candidates.iter().filter(|fault| faults.contains(fault)).map(|fault| TABLE[fault.0].strike)
}

pub(crate) fn in_source<'a>(program: &'a Program, faults: &[Fault]) -> Cow<'a, Program> {
    let mut program = Cow::Borrowed(program);
    for strike in strikes(faults) {
        if let Strike::Source(rewrite) = strike {
            rewrite(program.to_mut());
        }
    }
    program
}

pub(crate) fn before(stage: &str, module: &mut Module, faults: &[Fault]) {
    for strike in strikes(faults) {
        match strike {
            Strike::Before(own, rewrite) if own == stage => rewrite(module),
            _ => {}
        }
    }
}

pub(crate) fn in_tpf(code: &mut [Instruction], faults: &[Fault]) {
    for strike in strikes(faults) {
        if let Strike::Tpf(rewrite) = strike {
            rewrite(code);
        }
    }
}

pub(crate) fn in_spirv(module: &mut dr::Module, faults: &[Fault]) {
    for strike in strikes(faults) {
        if let Strike::Spirv(rewrite) = strike {
            rewrite(module);
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Fault {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = Self::ALL.iter().copied().find(|fault| fault.name() == name);
        known.ok_or_else(|| format!("unknown fault `{name}`; `hlslsmith faults` lists them"))
    }
}

impl TryFrom<String> for Fault {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl From<Fault> for &'static str {
    fn from(fault: Fault) -> Self {
        fault.name()
    }
}
