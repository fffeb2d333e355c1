//! A case: one shader, and the comment lines at its top that say how to run it.

use std::fmt;

use hlslsmith_machine::{Fill, Kind, MOST_FILLS, WAVE_SIZES};

use crate::error::{Result, invalid};
use crate::header::{Key, Setting, range_of, settings};
use crate::syntax::Unit;
use crate::typed::Program;
use crate::{
    CompileOptions, Define, Dialect, EntryPoint, Error, Given, Inputs, Number, Signature, Sources, Span,
    StageKind,
};

#[derive(Clone, Debug, Default)]
pub struct Case {
    /// One for each `// inputs:` line, with the lines that follow it.
    pub inputs: Vec<Inputs>,
    /// What stands before the first of those lines, and holds for all sets.
    pub shared: Inputs,
    /// From the `// dialect:` line.
    pub dialect: Option<Dialect>,
    pub options: CompileOptions,
    pub unit: Unit,
}

impl Case {
    /// Adds the files that the shader includes to `sources`.
    pub fn parse(sources: &mut Sources) -> std::result::Result<Self, Error> {
        let header = Self::header(sources)?;
        let dialect = header.dialect.unwrap_or(Dialect::Fxc);
        header.with_unit(sources, dialect)
    }

    /// What the comment lines say, with no code yet.
    pub fn header(sources: &Sources) -> std::result::Result<Self, Error> {
        let options = CompileOptions::from_header(sources.text(), sources.path())?;
        Ok(Self { options, ..Self::from_header(sources.text())? })
    }

    /// Parses the code with this header's options.
    pub fn with_unit(self, sources: &mut Sources, dialect: Dialect) -> std::result::Result<Self, Error> {
        Ok(Self { unit: crate::parse_with(sources, dialect, &self.options)?, ..self })
    }

    /// Checks the code from its entry point.
    pub fn check(&self, dialect: Dialect) -> std::result::Result<Program, Error> {
        crate::check_with(&self.unit, dialect, &self.options)
    }

    /// A shader with the same options that does nothing.
    pub fn idle(&self) -> String {
        let EntryPoint { name, stage, .. } = self.options.entry_point();
        let code = match stage {
            Some(StageKind::Compute) => format!("[numthreads(1, 1, 1)]\nvoid {name}()\n{{\n}}\n"),
            Some(StageKind::Vertex) => format!("float4 {name}() : SV_Position\n{{\n    return 0;\n}}\n"),
            _ => format!("float4 {name}() : SV_Target\n{{\n    return 0;\n}}\n"),
        };
        Self { dialect: self.dialect, options: self.options.clone(), ..Self::default() }.to_string() + &code
    }

    fn from_header(text: &str) -> Result<Self> {
        let span_of = |part| {
            let range = range_of(part, text);
            Span::new(range.start as u32, range.end as u32)
        };
        let mut case = Self::default();
        for Setting { key, value, words, is_well_formed, follows_code, .. } in settings(text) {
            let (name, span) = (key.name(), span_of(words));
            match key {
                _ if follows_code => return invalid(format!("`// {name}:` must come before the code"), span),
                _ if !is_well_formed => {
                    return invalid(
                        format!("this would be ignored; write `// {name}: {value}` on a line of its own"),
                        span,
                    );
                }
                Key::Inputs => {
                    let words = value.split_whitespace().map(|word| input_word(word, span_of(word)));
                    case.inputs.push(words.collect::<Result<Vec<_>>>()?.into());
                }
                Key::Contents => {
                    let given: Given = value.parse().or_else(|why| invalid(why, span_of(value)))?;
                    case.latest().contents.push(Given { span, ..given });
                }
                Key::Fill => match value.parse() {
                    Ok(number @ 0..MOST_FILLS) => case.latest().fill = Some(Fill(number)),
                    _ => return invalid(format!("a fill is a number below {MOST_FILLS}"), span_of(value)),
                },
                Key::Wave => match value.parse() {
                    Ok(lanes) if WAVE_SIZES.contains(&lanes) => case.latest().wave = Some(lanes),
                    _ => return invalid("a wave has 4, 8, 16, 32, 64 or 128 lanes", span_of(value)),
                },
                Key::Groups => {
                    let counts: Vec<u32> =
                        value.split_whitespace().map(|it| it.parse().unwrap_or(0)).collect();
                    if counts.len() > 3 || counts.contains(&0) {
                        return invalid(
                            "groups are one to three counts with spaces between, and none is 0",
                            span_of(value),
                        );
                    }
                    case.latest().groups = Some([0, 1, 2].map(|axis| counts.get(axis).copied().unwrap_or(1)));
                }
                Key::Dialect if case.dialect.is_some() => return invalid("the dialect is given twice", span),
                Key::Dialect => {
                    case.dialect = Some(value.parse().or_else(|why| invalid(why, span_of(value)))?)
                }
            }
        }
        Ok(case)
    }

    fn latest(&mut self) -> &mut Inputs {
        self.inputs.last_mut().unwrap_or(&mut self.shared)
    }

    /// The sets to run, each whole: its own, or else the usual ones.
    pub fn input_sets(&self, program: &Program) -> Vec<Inputs> {
        self.input_sets_for(program.signature())
    }

    pub fn input_sets_for(&self, signature: Signature<'_>) -> Vec<Inputs> {
        if self.inputs.is_empty() {
            return signature.default_inputs(&self.shared);
        }
        signature.at_wave_sizes(self.inputs.iter().map(|set| set.over(&self.shared)).collect())
    }

    /// Puts whole sets in the place of its own.
    pub fn pin(&mut self, sets: Vec<Inputs>) {
        (self.inputs, self.shared) = (sets, Inputs::default());
    }

    /// One text that means what `sources` do after `defines`: their own, unless that would change `__LINE__`. vkd3d
    /// ignores `#line`.
    pub fn as_one_text(&self, sources: &Sources, defines: &[Define]) -> String {
        if (sources.has_includes() || !defines.is_empty()) && sources.counts_lines() {
            return self.to_string();
        }
        defines.iter().map(Define::directive).chain([sources.flattened()]).collect()
    }

    /// One file with this case's header and the text of `sources` as it was written, macros and comments too.
    pub fn with_text_of(&self, sources: &Sources) -> String {
        let mut case = Self {
            inputs: self.inputs.clone(),
            shared: self.shared.clone(),
            dialect: self.dialect,
            ..Self::default()
        }
        .to_string();
        case += &self.options.without_includes().to_string();
        let (text, mut done) = (CompileOptions::strip_header(&sources.flattened()), 0);
        for setting in settings(&text) {
            let old = range_of(if setting.is_well_formed { setting.line } else { setting.words }, &text);
            case += &text[done..old.start];
            done = old.end;
        }
        case + &text[done..]
    }
}

/// A whole number is taken as it is, whatever the type of its word.
fn input_word(word: &str, span: Span) -> Result<u32> {
    word.parse().map(|number: Number| number.word(Kind::Uint)).or_else(|why| invalid(why, span))
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.shared.details().try_for_each(|line| writeln!(f, "// {line}"))?;
        self.inputs.iter().try_for_each(|set| set.fmt(f))?;
        if let Some(dialect) = self.dialect {
            writeln!(f, "// dialect: {dialect}")?;
        }
        self.options.without_preprocessing().fmt(f)?;
        self.unit.fmt(f)
    }
}
