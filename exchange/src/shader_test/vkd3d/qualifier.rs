//! Which shader model a test runs at, and the conditions such as `fail(sm<6)` that depend on it.
//!
//! We are none of vkd3d's back ends or drivers, so every tag is false.

use anyhow::{Context, Result, bail};
use hlslsmith_check::Target;
use hlslsmith_hlsl::{self as hlsl, CompileOptions, Dialect, Flag, Profile, StageKind};

use super::words::Words;
use crate::shader_test::Skip;
use crate::shader_test::shader::is_dxc;

/// Ten times the version: 41 is 4.1.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Model(u32);

const TAGS: &[&str] = &[
    "amd", "d3d11", "d3d12", "glsl", "intel", "llvm", "mesa", "msl", "mvk", "nvidia", "opengl", "radv",
    "vulkan", "warp", "windows",
];

/// What the latest `[require]` leaves.
pub(super) struct Requirements {
    models: Vec<Model>,
    /// The one in use: the lowest, unless the latest shader must not compile there.
    current: usize,
    unmet: Option<Skip>,
    options: CompileOptions,
}

impl Requirements {
    pub(super) fn new(target: &Target) -> Self {
        let models: &[u32] = if is_dxc(target.dialect_for(None)) {
            &[60, 61, 62, 63, 64, 65, 66]
        } else if target.is_external() || target.dialect.is_some() {
            &[40, 41, 50, 51]
        } else {
            &[40, 41, 50, 51, 60, 61, 62, 63, 64, 65, 66]
        };
        Self {
            models: models.iter().copied().map(Model).collect(),
            current: 0,
            unmet: None,
            options: CompileOptions::default(),
        }
    }

    /// As vkd3d's runner calls a compiler.
    pub(super) fn options(&self, stage: StageKind, target: &Target) -> CompileOptions {
        let (mut options, Model(model)) =
            (self.options.clone(), self.models.get(self.current).copied().unwrap_or(Model(50)));
        options.set(Flag::Profile(Profile {
            stage,
            model: hlsl::Model::new((model / 10) as u8, (model % 10) as u8),
        }));
        if target.is_external() && model >= 60 {
            options.set(Flag::Version(2018));
        }
        options
    }

    /// `target`, in DXC's dialect if it has none and only DXC has the model.
    pub(super) fn reader(&self, target: &Target) -> Target {
        let mut reader = target.clone();
        if self.models.get(self.current).is_some_and(|&Model(model)| model >= 60)
            && !is_dxc(target.dialect_for(None))
        {
            reader.dialect = Some(Dialect::Dxil2018);
        }
        reader
    }

    pub(super) fn lack(&mut self, reason: Skip) {
        self.unmet.get_or_insert(reason);
    }

    /// A capability such as `float64` needs no test here: a shader that uses one that we lack names an unsupported feature.
    pub(super) fn add(&mut self, line: &str) -> Result<()> {
        let mut words = Words(line);
        let is_met = if words.eat("shader model") {
            let mut models = Vec::new();
            for &model in &self.models {
                models.extend(model.compares(words.0)?.then_some(model));
            }
            self.models = models;
            !self.models.is_empty()
        } else if TAGS.iter().any(|tag| line.trim_start_matches([' ', '!']).starts_with(tag)) {
            Model::default().satisfies(line)?
        } else {
            let flags = [("row-major", Flag::RowMajor), ("native-16-bit", Flag::SixteenBitTypes)];
            flags
                .into_iter()
                // Of both orders, columns win.
                .filter(|(name, _)| {
                    line.contains(name) && !(*name == "row-major" && line.contains("column-major"))
                })
                .for_each(|(_, flag)| self.options.set(flag));
            !line.contains("backcompat")
        };
        if !is_met {
            self.lack(format!("requires `{}`", line.trim()));
        }
        Ok(())
    }

    pub(super) fn use_lowest(&mut self) {
        self.current = 0;
    }

    /// Turns to the lowest model of the same compiler at which a shader with these qualifiers must compile, if there is one.
    pub(super) fn rise(&mut self, qualifiers: &str) -> bool {
        let suits = |&model: &Model| {
            (model < Model(60)) == (self.models[0] < Model(60))
                && Qualifiers::read(&mut Words(qualifiers), model).is_ok_and(|it| !it.must_fail)
        };
        self.current = self.models.iter().position(suits).unwrap_or(0);
        self.has_risen()
    }

    pub(super) fn has_risen(&self) -> bool {
        self.current > 0
    }

    pub(super) fn model(&self) -> Result<Model, Skip> {
        self.unmet.clone().map_or_else(|| Ok(self.models[self.current]), Err)
    }
}

impl Model {
    /// `text` is an operator and a version, such as `>= 4.1`.
    fn compares(self, text: &str) -> Result<bool> {
        let (operator, version) =
            text.split_at(text.find(|letter: char| letter.is_ascii_digit()).unwrap_or(0));
        let version: f32 = version.trim().parse().ok().context("expected a shader model")?;
        let other = Self((version * 10.0).round() as u32);
        Ok(match operator.trim() {
            "<" => self < other,
            "<=" => self <= other,
            "=" => self == other,
            ">=" => self >= other,
            ">" => self > other,
            other => bail!("`{other}` is not a comparison"),
        })
    }

    /// `&` binds tighter than `|`.
    fn satisfies(self, condition: &str) -> Result<bool> {
        let mut any = false;
        for alternative in condition.split('|') {
            let mut all = true;
            for term in alternative.split('&').map(str::trim) {
                all &=
                    term.strip_prefix("sm").map_or(Ok(term.starts_with('!')), |rest| self.compares(rest))?;
            }
            any |= all;
        }
        Ok(any)
    }
}

/// The words in a shader's header or before a test line, as they hold at one model.
#[derive(Default)]
pub(super) struct Qualifiers<'a> {
    pub(super) must_fail: bool,
    /// vkd3d is known not to do what is stated.
    pub(super) is_todo: bool,
    pub(super) is_conditional: bool,
    /// The condition of an `if` that does not hold.
    pub(super) excluded_by: Option<&'a str>,
}

impl<'a> Qualifiers<'a> {
    pub(super) fn read(words: &mut Words<'a>, model: Model) -> Result<Self> {
        let mut qualifiers = Self::default();
        while let Some(word) =
            ["fail", "notimpl", "todo", "bug", "winbug", "if"].into_iter().find(|it| words.eat(it))
        {
            let condition = words.0.starts_with('(').then(|| words.parenthesised()).transpose()?;
            let holds = condition.map_or(Ok(true), |condition| model.satisfies(condition))?;
            match word {
                "fail" | "notimpl" => qualifiers.must_fail |= holds,
                "todo" => qualifiers.is_todo |= holds,
                "if" if holds => qualifiers.is_conditional = true,
                "if" => qualifiers.excluded_by = condition,
                _ => {}
            }
        }
        Ok(qualifiers)
    }
}
