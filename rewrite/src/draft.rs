//! A text that means what the user's shader means, and the step from one such text to the next.

use std::sync::{Arc, OnceLock};

use hlslsmith_hlsl::typed::Program;
use hlslsmith_hlsl::walk::Numbering;
use hlslsmith_hlsl::{Case, Dialect, Error, Inputs, NodeId, Sources, syntax::Unit};
use hlslsmith_reference::Settings;

use crate::Rewrite;
use crate::edit::Batch;
use crate::meaning::Meaning;
use crate::survey::Survey;

/// How much of the user's own text a draft keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Own,
    /// Included files are written in place, and the options in the header.
    Flattened,
    /// Macros are expanded too, and comments and layout are lost.
    Printed,
}

/// A place where a rewrite fits, in the draft that listed it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    node: NodeId,
    /// From 1.
    pub line: usize,
}

/// Why an edit was not made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    #[error("the edit cuts through a macro or a directive")]
    Macro,
    #[error("the result is not valid: {0}")]
    Invalid(Error),
    #[error("the dialect's compiler would refuse the result")]
    Dialect,
    #[error("the result has other inputs or outputs")]
    Interface,
    #[error("fewer words of the result can be compared")]
    Vaguer,
    #[error("the result computes something else")]
    Changed,
}

/// A text, checked.
pub(crate) struct Parsed {
    /// Includes are found from here.
    name: String,
    pub(crate) sources: Sources,
    pub(crate) case: Case,
    pub(crate) program: Program,
}

impl Parsed {
    /// The code of `header` is ignored.
    fn new(name: &str, text: String, header: &Case, dialect: Dialect) -> Result<Self, Error> {
        let mut sources = Sources::new(name, text);
        let Case { inputs, shared, options, .. } = header;
        let (inputs, shared, options) = (inputs.clone(), shared.clone(), options.clone());
        let header = Case { inputs, shared, options, dialect: header.dialect, unit: Unit::default() };
        let mut case = header.with_unit(&mut sources, dialect)?;
        Numbering::new(&mut case.unit);
        Ok(Self { name: name.into(), program: case.check(dialect)?, sources, case })
    }

    fn printed(&self) -> Result<Self, Error> {
        let header = Case { options: self.case.options.without_preprocessing(), ..self.case.clone() };
        Self::new(&self.name, header.to_string(), &header, self.program.dialect)
    }

    /// Edits that overlap take turns, the inner first. `None` if there is nothing to edit.
    fn edited(&self, rewrite: Rewrite, sites: &[Site], meaning: &Meaning) -> Result<Option<Self>, Error> {
        let (mut latest, mut marks) = (None, None::<Vec<_>>);
        while marks.as_ref().is_none_or(|marks| !marks.is_empty()) {
            let survey = Survey::new(latest.as_ref().unwrap_or(self), meaning);
            let nodes: Vec<NodeId> = match &marks {
                Some(marks) => survey.marked(marks),
                None => sites.iter().map(|site| site.node).collect(),
            };
            let mut batch = Batch::default();
            let waiting: Vec<_> =
                nodes.into_iter().filter_map(|node| batch.offer(&survey, rewrite, node)).collect();
            if batch.is_empty() {
                break;
            }
            marks = Some(waiting.into_iter().map(|mark| batch.moved(mark)).collect());
            let text = batch.apply(survey.layout.text);
            drop(survey);
            latest = Some(Self::new(&self.name, text, &self.case, self.program.dialect)?);
        }
        Ok(latest)
    }
}

#[derive(Clone)]
pub struct Draft {
    parsed: Arc<Parsed>,
    /// The same tree with no macros, on which each edit must do the same.
    twin: OnceLock<Result<Arc<Parsed>, Error>>,
    meaning: Arc<Meaning>,
    form: Form,
}

impl Draft {
    /// `text` is in the file `name`, and is read with the options of `header`. Rewrites are checked on `sets`.
    pub fn new(
        name: &str,
        text: &str,
        header: &Case,
        dialect: Dialect,
        settings: Settings,
        sets: Vec<Inputs>,
    ) -> Result<Self, Error> {
        Ok(Self::first(Parsed::new(name, text.into(), header, dialect)?, settings, sets))
    }

    /// A whole case, with the options and the input sets of its own header.
    pub fn from_text(text: &str, dialect: Dialect) -> Result<Self, Error> {
        const NAME: &str = "shader.hlsl";
        let parsed = Parsed::new(NAME, text.into(), &Case::header(&Sources::new(NAME, text))?, dialect)?;
        let sets = parsed.case.input_sets(&parsed.program);
        let settings = Settings { is_strict: parsed.case.options.is_strict(), ..Settings::default() };
        Ok(Self::first(parsed, settings, sets))
    }

    fn first(parsed: Parsed, settings: Settings, sets: Vec<Inputs>) -> Self {
        let meaning = Arc::new(Meaning::new(parsed.program.clone(), settings, sets));
        Self { parsed: Arc::new(parsed), twin: OnceLock::new(), meaning, form: Form::Own }
    }

    fn followed_by(&self, parsed: Parsed, form: Form) -> Self {
        Self { parsed: Arc::new(parsed), twin: OnceLock::new(), meaning: self.meaning.clone(), form }
    }

    pub fn text(&self) -> &str {
        self.parsed.sources.text()
    }

    pub fn form(&self) -> Form {
        self.form
    }

    pub fn sources(&self) -> &Sources {
        &self.parsed.sources
    }

    pub fn case(&self) -> &Case {
        &self.parsed.case
    }

    pub fn program(&self) -> &Program {
        &self.parsed.program
    }

    /// Whether the preprocessor may have a part in the text.
    pub fn has_macros(&self) -> bool {
        self.text().contains('#') || self.text().contains("__") || !self.case().options.defines().is_empty()
    }

    /// One file that replays alone. It is the printed text if moving the lines would change the code.
    pub fn flattened(&self) -> Result<Self, Error> {
        let Parsed { name, sources, case, program } = &*self.parsed;
        let header = Case { options: case.options.without_includes(), ..case.clone() };
        match Parsed::new(name, case.with_text_of(sources), &header, program.dialect) {
            Ok(flat) if flat.case.unit.to_string() == case.unit.to_string() => {
                Ok(self
                    .followed_by(flat, if self.form == Form::Printed { self.form } else { Form::Flattened }))
            }
            _ => self.printed(),
        }
    }

    pub fn printed(&self) -> Result<Self, Error> {
        Ok(self.followed_by(self.parsed.printed()?, Form::Printed))
    }

    /// Where `rewrite` fits, in the main file and in code that the entry point reaches. Inner places come first.
    pub fn sites(&self, rewrite: Rewrite) -> Vec<Site> {
        self.sites_of(&[rewrite]).remove(0)
    }

    pub(crate) fn sites_of(&self, rewrites: &[Rewrite]) -> Vec<Vec<Site>> {
        let survey = Survey::new(&self.parsed, &self.meaning);
        let site = |(node, span)| Site { node, line: self.sources().line(span).0 };
        rewrites.iter().map(|&rewrite| survey.fits(rewrite).map(site).collect()).collect()
    }

    pub fn apply(&self, rewrite: Rewrite, sites: &[Site]) -> Result<Self, Refusal> {
        let edited = self.parsed.edited(rewrite, sites, &self.meaning);
        if self.has_macros() {
            let twin = self.twin.get_or_init(|| self.parsed.printed().map(Arc::new));
            let twin = twin.as_ref().map_err(|_| Refusal::Macro)?;
            let wanted = twin.edited(rewrite, sites, &self.meaning).map_err(Refusal::Invalid)?;
            let code = |parsed: &Option<Parsed>| parsed.as_ref().map(|it| it.case.unit.to_string());
            if !edited.as_ref().is_ok_and(|edited| code(edited) == code(&wanted)) {
                return Err(Refusal::Macro);
            }
        }
        let Some(edited) = edited.map_err(Refusal::Invalid)? else { return Ok(self.clone()) };
        if edited.program.refusals.len() > self.program().refusals.len() {
            return Err(Refusal::Dialect);
        }
        self.meaning.admit(&edited.program)?;
        Ok(self.followed_by(edited, self.form))
    }

    /// With `rewrite` at every place that takes it. `None` if there is no such place.
    pub fn everywhere(&self, rewrite: Rewrite) -> Option<Self> {
        self.wherever_possible(rewrite, &self.sites(rewrite)).map(|(draft, _)| draft)
    }

    /// Leaves out those of `sites` that are refused, and says which remain.
    pub(crate) fn wherever_possible(&self, rewrite: Rewrite, sites: &[Site]) -> Option<(Self, Vec<Site>)> {
        if sites.is_empty() {
            return None;
        }
        match self.apply(rewrite, sites) {
            Ok(draft) => Some((draft, sites.to_vec())),
            Err(_) if sites.len() == 1 => None,
            Err(_) => {
                let (first, second) = sites.split_at(sites.len() / 2);
                match (self.wherever_possible(rewrite, first), self.wherever_possible(rewrite, second)) {
                    (Some(first), Some(second)) => {
                        let both = [&first.1[..], &second.1].concat();
                        Some(self.apply(rewrite, &both).map_or(first, |draft| (draft, both)))
                    }
                    (first, second) => first.or(second),
                }
            }
        }
    }
}
