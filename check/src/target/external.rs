//! An outside compiler, and how it is told what the reference was told.

use anyhow::Result;
use hlslsmith_hlsl::{CompileOptions, Define, Flag, Model, Profile, StageKind, arguments};
use hlslsmith_toolchain::{Tool, split};
use serde::{Deserialize, Serialize};

use super::Needs;

const ENTRY: &str = "{entry}";
/// Where more flags go. Without it they go at the end, which also suits a script that counts its arguments.
const FLAGS: &str = "{flags}";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct External {
    #[serde(flatten)]
    pub(crate) tool: Tool,
    /// Arguments that run the front end without the rest. They only decide the blame.
    pub(crate) front_end_args: Option<Vec<String>>,
    /// What is blamed when the front end alone is right. Empty for a bare command.
    pub(crate) back_end: String,
    /// The flag that turns its own validator off. It only decides the blame.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) skip_validation: Option<String>,
    /// Flags for other levels of optimisation, which a campaign draws from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) levels: Vec<String>,
    pub(crate) profiles: Profiles,
    /// What its flags add to a `u` register to give the binding. `None` leaves bindings unchecked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) buffer_shift: Option<u32>,
    /// `None` for an unknown compiler, which gets the user's flags as they were typed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) spelling: Option<Spelling>,
}

/// What stands for `{profile}`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Profiles {
    pixel: String,
    compute: String,
    /// By default, the model of `pixel`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    vertex: Option<String>,
}

/// A compiler's own flags, with `{}` for the value. One that is left out is a flag that it lacks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Spelling {
    define: Option<String>,
    include: Option<String>,
    hlsl_version: Option<String>,
    row_major: Option<String>,
    #[serde(rename = "16-bit-types")]
    sixteen_bit_types: Option<String>,
    /// For a shader whose discarded pixels must go on as helpers.
    #[serde(skip_serializing_if = "Option::is_none")]
    helpers: Option<String>,
    /// In place of that, for a shader with operations on waves or quads.
    #[serde(skip_serializing_if = "Option::is_none")]
    waves: Option<String>,
}

/// One run of a compiler.
pub(crate) struct Call {
    pub(crate) tool: Tool,
    pub(crate) profile: String,
    /// The macros that no flag gives, and that must be written into the text.
    pub(crate) unflagged: Vec<Define>,
}

/// Whether a flag sets the level of optimisation.
pub(crate) fn is_level(word: &str) -> bool {
    word.len() <= 3 && (word.starts_with("-O") || word.starts_with("/O"))
}

impl Default for Profiles {
    fn default() -> Self {
        Self { pixel: "ps_5_0".into(), compute: "cs_5_0".into(), vertex: None }
    }
}

impl Spelling {
    fn for_needs(&self, needs: Needs) -> Result<Vec<String>> {
        let waves = self.waves.as_ref().filter(|_| needs.has_waves);
        waves
            .or(self.helpers.as_ref().filter(|_| needs.has_helpers))
            .map_or(Ok(Vec::new()), |flags| split(flags))
    }
    fn of(&self, flag: &Flag) -> Option<Vec<String>> {
        let template = match flag {
            Flag::Define(define) if define.is_plain() => &self.define,
            Flag::Include(_) => &self.include,
            Flag::Version(_) => &self.hlsl_version,
            Flag::RowMajor => &self.row_major,
            Flag::SixteenBitTypes => &self.sixteen_bit_types,
            _ => &None,
        };
        let value = flag.words().pop()?;
        Some(split(template.as_ref()?).ok()?.iter().map(|word| word.replace("{}", &value)).collect())
    }
}

impl External {
    pub(super) fn bare(tool: Tool) -> Self {
        let (front_end_args, back_end, skip_validation, levels, profiles, buffer_shift, spelling) =
            Default::default();
        Self { tool, front_end_args, back_end, skip_validation, levels, profiles, buffer_shift, spelling }
    }

    /// Whether anything in its command, or in the flags that it gets, names the entry point.
    pub(crate) fn is_told_entry(&self, options: &CompileOptions) -> bool {
        let names = |words| {
            arguments(words)
                .into_iter()
                .flatten()
                .any(|argument| matches!(argument.flag, Some(Flag::Entry(_))))
        };
        self.tool.mentions(ENTRY) || names(&self.tool.args) || names(options.flags())
    }

    /// The whole command.
    pub(crate) fn call(&self, options: &CompileOptions, needs: Needs) -> Result<Call> {
        self.call_with(&self.tool.args, options.flags(), options, needs)
    }

    /// The whole command without its own validator, if it can be run so.
    pub(crate) fn unvalidated_call(&self, options: &CompileOptions, needs: Needs) -> Result<Option<Call>> {
        let Some(flag) = &self.skip_validation else { return Ok(None) };
        let flags = [options.flags(), std::slice::from_ref(flag)].concat();
        self.call_with(&self.tool.args, &flags, options, needs).map(Some)
    }

    /// The front end alone, if it can be run so.
    pub(crate) fn front_end_call(&self, options: &CompileOptions, needs: Needs) -> Result<Option<Call>> {
        let flags: Vec<String> = options.flags().iter().filter(|word| !is_level(word)).cloned().collect();
        self.front_end_args.as_ref().map(|args| self.call_with(args, &flags, options, needs)).transpose()
    }

    /// False for a stored target whose profiles are words of its own, with none for vertex shaders.
    pub(super) fn has_vertex_profile(&self) -> bool {
        self.profiles.vertex.is_some() || self.profiles.pixel.parse::<Profile>().is_ok()
    }

    pub(super) fn profile(&self, options: &CompileOptions, needs: Needs) -> String {
        let Needs { stage, dialect, .. } = needs;
        let Profiles { pixel, compute, vertex } = &self.profiles;
        let own = match stage {
            StageKind::Pixel => pixel,
            StageKind::Compute => compute,
            StageKind::Vertex => vertex.as_ref().unwrap_or(pixel),
        };
        // glslang and Slang take only the name of the stage.
        let Ok(Profile { model, .. }) = own.parse() else { return own.clone() };
        let least =
            if options.has_16_bit_types() { needs.model.max(Model::WITH_16_BITS) } else { needs.model };
        let model = match options.profile() {
            Some(asked) if self.spelling.is_some() => dialect.nearest_model(asked.model),
            Some(asked) => asked.model,
            None if least > model => dialect.nearest_model(least).max(model),
            None => model,
        };
        Profile { stage, model }.to_string()
    }

    /// `args` with `flags` added, and with each flag that has a meaning made to say what `options` do.
    fn call_with(
        &self,
        args: &[String],
        flags: &[String],
        options: &CompileOptions,
        needs: Needs,
    ) -> Result<Call> {
        let (entry, wanted) = (options.entry_point().name, options.meaning());
        let mut untold = wanted.clone();
        let mut settle = |words: &[String], is_own: bool| -> Result<Vec<String>> {
            let mut settled = Vec::new();
            for argument in arguments(words)? {
                let Some(flag) = &argument.flag else {
                    settled.extend(argument.words.iter().map(|word| word.replace(ENTRY, entry)));
                    continue;
                };
                let is_spelt_anew =
                    self.spelling.as_ref().is_some_and(|own| !is_own || own.of(flag).is_some());
                let place = untold.iter().position(|other| match (flag, other) {
                    (Flag::Entry(_), Flag::Entry(_)) | (Flag::Profile(_), Flag::Profile(_)) => true,
                    _ => flag == other,
                });
                match place.filter(|_| !is_spelt_anew).map(|place| untold.remove(place)) {
                    Some(Flag::Entry(_)) => settled.extend(argument.with_value(entry)),
                    Some(Flag::Profile(asked)) => settled.extend(argument.with_value(&asked.to_string())),
                    // Without `-Zpr` this is the default anyway.
                    None if *flag != Flag::ColumnMajor
                        || is_spelt_anew
                        || wanted.contains(&Flag::RowMajor) => {}
                    _ => settled.extend_from_slice(argument.words),
                }
            }
            Ok(settled)
        };
        let (mut args, mut more) = (settle(args, true)?, settle(flags, false)?);
        // The user's own come later, and so win.
        more.splice(..0, self.spelling.as_ref().map_or(Ok(Vec::new()), |own| own.for_needs(needs))?);
        let mut unflagged = Vec::new();
        for flag in untold {
            match (self.spelling.as_ref().and_then(|own| own.of(&flag)), flag) {
                (Some(words), _) => more.extend(words),
                (None, Flag::Define(define)) => unflagged.push(define),
                // Included files are copied to where any compiler finds them, and the rest have placeholders.
                _ => {}
            }
        }
        let place =
            args.iter().position(|word| word == FLAGS).map_or(args.len()..args.len(), |at| at..at + 1);
        args.splice(place, more);
        Ok(Call { tool: self.tool.with_args(args), profile: self.profile(options, needs), unflagged })
    }
}
