//! What a compiler is told beside the text: the entry point, the profile, macros, folders and other flags.
//!
//! A target's own command, a case's header and the user each state some, and each goes over the one before.

mod flag;
mod header;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::lexer::Lexer;
use crate::{Model, Profile, StageKind};
pub use flag::{Argument, Define, Flag, FlagError, arguments, is_flag, is_name};

/// The function to check a shader from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EntryPoint<'a> {
    pub name: &'a str,
    /// `None` infers it from the function.
    pub stage: Option<StageKind>,
    /// Of the profile, if one is stated.
    pub model: Option<Model>,
}

impl EntryPoint<'_> {
    /// Unless something else is said.
    pub const MAIN: EntryPoint<'static> = EntryPoint { name: "main", stage: None, model: None };
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CompileOptions {
    entry: Option<String>,
    profile: Option<Profile>,
    defines: Vec<Define>,
    includes: Vec<PathBuf>,
    version: Option<u16>,
    row_major: bool,
    sixteen_bit_types: bool,
    /// For the target, as they were typed. What they mean is in the fields above too.
    flags: Vec<String>,
}

impl CompileOptions {
    /// What a command's own arguments mean.
    pub fn meant_by(words: &[String]) -> Result<Self, FlagError> {
        let mut options = Self::default();
        arguments(words)?.into_iter().filter_map(|argument| argument.flag).for_each(|flag| options.set(flag));
        Ok(options)
    }

    /// More flags for the target, with what they mean.
    pub fn from_flags(flags: Vec<String>) -> Result<Self, FlagError> {
        let meant = Self::meant_by(&flags)?;
        Ok(Self { flags, ..meant })
    }

    /// It takes the place of any that it contradicts.
    pub fn set(&mut self, flag: Flag) {
        match flag {
            Flag::Entry(name) => self.entry = Some(name),
            Flag::Profile(profile) => self.profile = Some(profile),
            Flag::Define(define) => {
                self.defines.retain(|earlier| earlier.name() != define.name());
                self.defines.push(define);
            }
            Flag::Include(folder) if self.includes.contains(&folder) => {}
            Flag::Include(folder) => self.includes.push(folder),
            Flag::Version(year) => self.version = Some(year),
            Flag::RowMajor | Flag::ColumnMajor => self.row_major = flag == Flag::RowMajor,
            Flag::SixteenBitTypes => self.sixteen_bit_types = true,
        }
    }

    /// These options with `later` over them.
    pub fn then(mut self, later: &Self) -> Self {
        // `-Zpc` is the default, so only its flag shows that it was asked for.
        let stated = arguments(&later.flags).into_iter().flatten().filter_map(|argument| argument.flag);
        stated.chain(later.meaning()).for_each(|flag| self.set(flag));
        if !self.flags.ends_with(&later.flags) {
            self.flags.extend_from_slice(&later.flags);
        }
        self
    }

    /// All that differs from the defaults, apart from the flags that mean nothing to the reference.
    pub fn meaning(&self) -> Vec<Flag> {
        let single = [
            self.entry.clone().map(Flag::Entry),
            self.profile.map(Flag::Profile),
            self.version.map(Flag::Version),
            self.row_major.then_some(Flag::RowMajor),
            self.sixteen_bit_types.then_some(Flag::SixteenBitTypes),
        ];
        let defines = self.defines.iter().cloned().map(Flag::Define);
        let includes = self.includes.iter().cloned().map(Flag::Include);
        single.into_iter().flatten().chain(defines).chain(includes).collect()
    }

    /// For a text whose includes are written in place.
    pub fn without_includes(&self) -> Self {
        Self { includes: Vec::new(), ..self.without_flags(|flag| matches!(flag, Flag::Include(_))) }
    }

    /// For a text whose macros are expanded too.
    pub fn without_preprocessing(&self) -> Self {
        let rest = self.without_includes().without_flags(|flag| matches!(flag, Flag::Define(_)));
        Self { defines: Vec::new(), ..rest }
    }

    pub fn without_16_bit_types(&self) -> Self {
        Self { sixteen_bit_types: false, ..self.without_flags(|flag| *flag == Flag::SixteenBitTypes) }
    }

    /// 16-bit types go with it, since they need a model.
    pub fn without_profile(&self) -> Self {
        let rest = self.without_16_bit_types().without_flags(|flag| matches!(flag, Flag::Profile(_)));
        Self { profile: None, ..rest }
    }

    fn without_flags(&self, is_unwanted: impl Fn(&Flag) -> bool) -> Self {
        let all = arguments(&self.flags).into_iter().flatten();
        let kept = all.filter(|argument| !argument.flag.as_ref().is_some_and(&is_unwanted));
        Self { flags: kept.flat_map(|argument| argument.words).cloned().collect(), ..self.clone() }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn entry_point(&self) -> EntryPoint<'_> {
        let name = self.entry.as_deref().unwrap_or(EntryPoint::MAIN.name);
        EntryPoint {
            name,
            stage: self.profile.map(|profile| profile.stage),
            model: self.profile.map(|profile| profile.model),
        }
    }

    pub fn profile(&self) -> Option<Profile> {
        self.profile
    }

    pub fn defines(&self) -> &[Define] {
        &self.defines
    }

    pub(crate) fn includes(&self) -> &[PathBuf] {
        &self.includes
    }

    /// The year after `-HV`.
    pub fn version(&self) -> Option<u16> {
        self.version
    }

    pub fn is_row_major(&self) -> bool {
        self.row_major
    }

    pub fn has_16_bit_types(&self) -> bool {
        self.sixteen_bit_types
    }

    /// Whether all arithmetic is as `precise` makes it.
    pub fn is_strict(&self) -> bool {
        self.flags.iter().any(|flag| matches!(flag.strip_prefix(['-', '/']), Some("Gis")))
    }

    pub fn flags(&self) -> &[String] {
        &self.flags
    }
}

/// The text with each of two names in the other's place, so that neither can clash with the other.
pub fn swap_names(text: &str, one: &str, other: &str) -> String {
    if one == other {
        return text.into();
    }
    let (mut swapped, mut done) = (String::new(), 0);
    for token in Lexer::new(text, 0).filter(|token| token.text == one || token.text == other) {
        swapped += &text[done..token.span.start as usize];
        swapped += if token.text == one { other } else { one };
        done = token.span.end as usize;
    }
    swapped + &text[done..]
}
