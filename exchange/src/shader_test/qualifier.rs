//! Which shader model a test runs at, and the conditions such as `fail(sm<6)` that depend on it.
//!
//! We are none of vkd3d's back ends or drivers, so every tag is false.

use anyhow::{Context, Result, bail};
use hlslsmith_hlsl::Dialect;

use super::Skip;
use super::words::Words;

/// Ten times the version: 41 is 4.1.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Model(u32);

const TAGS: &[&str] = &[
    "amd", "d3d11", "d3d12", "glsl", "intel", "llvm", "mesa", "msl", "mvk", "nvidia", "opengl", "radv",
    "vulkan", "warp", "windows",
];

/// What the latest `[require]` leaves.
pub(super) struct Requirements {
    /// The lowest is used.
    models: Vec<Model>,
    unmet: Option<Skip>,
}

impl Requirements {
    pub(super) fn new(dialect: Dialect) -> Self {
        let is_dxc = matches!(dialect, Dialect::Dxc2018 | Dialect::Dxc2021);
        let models = if is_dxc { &[60][..] } else { &[40, 41, 50, 51] };
        Self { models: models.iter().copied().map(Model).collect(), unmet: None }
    }

    /// A capability such as `float64` needs no test here: a shader that uses it names an unsupported feature.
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
            !line.contains("backcompat")
        };
        if !is_met {
            self.unmet.get_or_insert_with(|| format!("requires `{}`", line.trim()));
        }
        Ok(())
    }

    pub(super) fn model(&self) -> Result<Model, Skip> {
        self.unmet.clone().map_or_else(|| Ok(self.models[0]), Err)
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
