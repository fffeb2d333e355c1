//! Runs a test of LLVM's offload-test-suite: its `RUN:` lines compile a shader, dispatch it and compare buffers.

use anyhow::{Context, Result, bail, ensure};
use hlslsmith_check::{Format, Target};
use hlslsmith_hlsl::{CompileOptions, Dialect, ErrorKind, Flag};
use hlslsmith_machine::{Binding, Class};

use super::engine::{Doubt, Trouble};
use super::memory::{Held, Memory, Register};
use super::shader::{Failure, Shader, Text, is_dxc};
use super::{Event, Outcome, Settings, Skip};
use crate::offload::{Buffer, Kind, Part, Pipeline, Resource, Test, holds};

const TEAMWORK: [&str; 4] = [
    "Int64GroupSharedAtomics",
    "Int64TypedResourceAtomics",
    "VulkanInt64BufferAtomics",
    "VK_KHR_shader_maximal_reconvergence",
];

/// A `%dxc_target` command.
struct Compilation<'a> {
    output: String,
    source: &'a Part<'a>,
    flags: Vec<String>,
}

struct Runner<'a> {
    name: &'a str,
    test: &'a Test<'a>,
    settings: &'a Settings,
    target: Target,
}

fn lacking(feature: &str) -> Skip {
    format!("unsupported feature: {feature}")
}

pub(super) fn run(name: &str, text: &str, settings: &Settings) -> Result<Event> {
    let mut target = settings.target.clone();
    target.dialect = target.dialect.or(Some(Dialect::Dxc2021));
    Test::parse(text)
        .and_then(|test| Runner { name, test: &test, settings, target }.run())
        .context(name.to_owned())
}

impl<'a> Runner<'a> {
    /// The first of `conditions` that has this `value` with one of `apis`. We have no vendor, and of the optional features only the
    /// types, waves and atomics.
    fn find(
        &self,
        conditions: &[&'a str],
        value: bool,
        apis: &[&str],
        compiler: &str,
    ) -> Result<Option<&'a str>> {
        for (&condition, api) in conditions.iter().flat_map(|it| apis.iter().map(move |api| (it, api))) {
            let has = |feature: &str| {
                [*api, compiler, "Half", "Int16", "Int64", "Double"].contains(&feature)
                    || feature.starts_with("SM_6_")
                    || feature.starts_with("WaveSize_")
                    || TEAMWORK.contains(&feature)
            };
            if holds(condition, &has)? == value {
                return Ok(Some(condition));
            }
        }
        Ok(None)
    }

    /// The tests know two compilers, and any other is held to what they expect of DXC.
    fn compiler(&self) -> &'static str {
        if self.target.name.starts_with("clang") { "Clang" } else { "DXC" }
    }

    fn run(&self) -> Result<Event> {
        let (mut compilations, mut last) = (Vec::new(), None::<Event>);
        for (line, command) in &self.test.commands {
            let skipped = |reason| Ok(Event::new(*line, Outcome::Skipped, Some(reason)));
            if command.contains("%if") {
                return skipped(lacking("`%if` in a `RUN:` line"));
            }
            let words =
                shlex::split(command).with_context(|| format!("line {line}: a quotation does not end"))?;
            let (words, piped) =
                words.split_at(words.iter().position(|word| word == "|").unwrap_or(words.len()));
            match words.first().map_or("", String::as_str) {
                "split-file" => {}
                "%dxc_target" | "%dxc_target_lib" => {
                    compilations.push(self.compilation(&words[1..]).with_context(|| format!("line {line}"))?)
                }
                "%offloader" => {
                    let pipeline = words.iter().find_map(|word| self.test.part(word));
                    let pipeline =
                        pipeline.with_context(|| format!("line {line}: expected a pipeline"))?.pipeline()?;
                    let compilation = compilations.iter().rfind(|it| words.contains(&it.output));
                    let compilation =
                        compilation.with_context(|| format!("line {line}: expected a compiled shader"))?;
                    let mut event = self.offload(*line, compilation, &pipeline)?;
                    if event.outcome != Outcome::Passed {
                        return Ok(event);
                    }
                    event.message = event
                        .message
                        .or((!piped.is_empty()).then(|| "its `CHECK` lines were not checked".into()));
                    last = last.filter(|earlier| earlier.message.is_some()).or(Some(event));
                }
                other => return skipped(lacking(&format!("the command `{other}` in a `RUN:` line"))),
            }
        }
        Ok(last.unwrap_or(Event::new(
            self.test.commands[0].0,
            Outcome::Skipped,
            Some("it runs no shader".into()),
        )))
    }

    fn compilation(&self, mut words: &[String]) -> Result<Compilation<'a>> {
        let (mut output, mut source, mut flags) = (String::new(), None, Vec::new());
        while let [word, rest @ ..] = words {
            words = rest;
            match (self.test.part(word), rest) {
                (Some(part), _) => source = Some(part),
                (None, [path, rest @ ..]) if word == "-Fo" => (output, words) = (path.clone(), rest),
                // It differs in the types of literals, and the tests use it only to make those 32 bits wide.
                _ => flags.push(word.replace("202x", "2021")),
            }
        }
        Ok(Compilation { output, source: source.context("expected a part of this file to compile")?, flags })
    }

    fn options(&self, compilation: &Compilation<'_>, pipeline: &Pipeline) -> Result<CompileOptions, Skip> {
        let (flags, is_dxc) = (&compilation.flags, is_dxc(self.target.dialect_for(None)));
        let options =
            if is_dxc { CompileOptions::from_flags(flags.clone()) } else { CompileOptions::meant_by(flags) };
        let mut options = options.map_err(|error| error.to_string())?;
        pipeline.exotic_feature().map(lacking).map_or(Ok(()), Err)?;
        options.set(Flag::Entry(pipeline.shaders[0].entry.clone()));
        // With nothing to compare, a test still says that the shader compiles and runs.
        let is_judged_outside = |command: &str| command.contains('|') || command.contains(" -o ");
        if pipeline.results.is_empty()
            && self.test.commands.iter().any(|(_, command)| is_judged_outside(command))
        {
            return Err(lacking("`CHECK` lines or images in place of `Results`"));
        }
        if self.test.parts.iter().any(|part| compilation.source.text.contains(&format!("\"{}\"", part.name)))
        {
            return Err(lacking("including one part of a test in another"));
        }
        Ok(options)
    }

    fn offload(&self, line: usize, compilation: &Compilation<'_>, pipeline: &Pipeline) -> Result<Event> {
        let event = |outcome, message| Event::new(line, outcome, Some(message));
        let skipped = |reason| Ok(event(Outcome::Skipped, reason));
        let Test { requires, unsupported, expected_failures, .. } = self.test;
        let options = match self.options(compilation, pipeline) {
            Ok(options) => options,
            Err(reason) => return skipped(reason),
        };
        let Part { text, start, .. } = compilation.source;
        let text = Text {
            name: self.name,
            code: text.clone(),
            numbers: (*start..).take(text.lines().count()).collect(),
        };
        let shader = Shader::compile(&text, &options, &self.target, self.settings)?;
        let failure = shader.as_ref().map_or_else(Some, Shader::failure);
        if let Some(Failure::Refused(ErrorKind::Unsupported | ErrorKind::Limit, why)) = failure {
            return skipped(why.clone());
        }
        let apis: &[&str] = match shader.as_ref().ok().and_then(|shader| shader.codes[0].as_ref().ok()) {
            _ if !self.target.is_external() => &["DirectX"],
            Some(code) if Format::of(&code.bytes) == Some(Format::Spirv) => &["Vulkan"],
            Some(_) => &["DirectX"],
            None => &["DirectX", "Vulkan"],
        };
        if let Some(condition) = self.find(requires, false, apis, self.compiler())? {
            return skipped(format!("requires `{condition}`"));
        }
        // What only a certain compiler lacks is worth trying in-house.
        let compiler = if self.target.is_external() { self.compiler() } else { "" };
        if let Some(condition) = self.find(unsupported, true, apis, compiler)? {
            return skipped(format!("it is unsupported on `{condition}`"));
        }
        let judged = match (&shader, failure) {
            (Ok(shader), None) => self.dispatch(line, shader, pipeline)?,
            (Err(Failure::Refused(_, why)), _)
                if self.target.is_external() || !is_dxc(self.target.dialect_for(None)) =>
            {
                event(Outcome::Skipped, format!("the reference refuses it in this dialect: {why}"))
            }
            (_, Some(Failure::Refused(_, why))) => {
                event(Outcome::Failed, format!("it must compile, but is refused: {why}"))
            }
            (_, failure) => event(Outcome::Failed, failure.map(Failure::reason).unwrap_or_default()),
        };
        let known =
            self.find(&[&expected_failures[..], unsupported].concat(), true, apis, self.compiler())?;
        Ok(match (judged.outcome, known, &judged.message) {
            (Outcome::Failed, Some(condition), Some(what)) => {
                event(Outcome::Skipped, format!("it is known to fail on `{condition}`: {what}"))
            }
            _ => judged,
        })
    }

    fn dispatch(&self, line: usize, shader: &Shader<'_>, pipeline: &Pipeline) -> Result<Event> {
        let mut start = Memory::default();
        for resource in pipeline.resources() {
            let elements = match resource.kind {
                Kind::Sampler => vec![pipeline.sampler(&resource.name)?.map(Held::sampler)],
                kind => hold(pipeline.buffer(&resource.name)?, kind)?,
            };
            let elements =
                elements.into_iter().map(|held| held.map_err(|feature| Trouble::Skip(lacking(feature))));
            start.0.extend(registers(resource).zip(elements));
        }
        let mut results = Vec::new();
        for result in &pipeline.results {
            let [actual, expected] = [&result.actual, &result.expected].map(|name| pipeline.buffer(name));
            let (actual, expected) = ((actual?, pipeline.buffer(&result.actual)?.contents()?), expected?);
            results.push((result, actual, (expected, expected.contents()?)));
        }
        let (engines, groups): (Vec<_>, _) =
            (self.settings.engines().collect(), pipeline.dispatch_parameters.dispatch_group_count);
        Ok(self.settings.agree(line, |engine, doubt| {
            let mut memory = start.clone();
            memory.dispatch(shader, engines[engine], groups.unwrap_or([1; 3]));
            for (result, (actual, before), (expected, wanted)) in &results {
                let seen = read_back(&memory, pipeline, actual, before, doubt)?;
                if let Some(what) = result.contrast(expected.format, &seen, &wanted.concat()) {
                    return Err(Trouble::Fault(format!("{what} in `{}`", actual.name)));
                }
            }
            Ok(())
        }))
    }
}

/// Those of the elements of its array.
fn registers(resource: &Resource) -> impl Iterator<Item = Register> {
    let numbers = resource
        .binding
        .into_iter()
        .flat_map(|it| (it.register..=u32::MAX).map(move |number| Binding { space: it.space, number }));
    numbers.map(|binding| (resource.kind.class(), binding))
}

/// Each element of a buffer's array as a resource, or the feature that is lacking.
fn hold(buffer: &Buffer, kind: Kind) -> Result<Vec<Result<Held, &'static str>>> {
    ensure!((1..=4).contains(&buffer.channels), "the buffer `{}` must have 1 to 4 channels", buffer.name);
    let is_texture = matches!(kind, Kind::Texture2D | Kind::RWTexture2D);
    let hold = |bytes: Vec<u8>| {
        if (is_texture || matches!(kind, Kind::Buffer | Kind::RWBuffer)) && buffer.format.bytes() != 4 {
            return Ok(Err("channels of other than 32 bits"));
        }
        let words =
            bytes.chunks(4).map(|word| word.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)));
        let mut held = Held::new([words.len() as u32 / buffer.channels, 1, 1], buffer.channels, words);
        match buffer.output_props.filter(|_| is_texture) {
            Some(image) => {
                (held.layout.size, held.layout.levels) =
                    ([image.width.into(), image.height.into(), 1], image.mip_levels.min(32));
                let fits = held.layout.level(held.layout.levels).0 == held.words.len()
                    && image.width.min(image.height) > 0;
                ensure!(fits, "the size of `{}` does not match its `OutputProps`", buffer.name);
            }
            None if is_texture => bail!("the texture `{}` has no `OutputProps`", buffer.name),
            None => {}
        }
        Ok(Ok(held))
    };
    buffer.contents()?.into_iter().map(hold).collect()
}

/// The bytes of a buffer after the dispatch, which started as `before`.
fn read_back(
    memory: &Memory,
    pipeline: &Pipeline,
    buffer: &Buffer,
    before: &[Vec<u8>],
    doubt: &mut Option<Doubt>,
) -> Result<Vec<Option<u8>>, Trouble> {
    let is_written = |it: &&Resource| it.name == buffer.name && it.kind.class() == Class::Write;
    let Some(resource) = pipeline.resources().filter(is_written).last() else {
        return Ok(before.concat().into_iter().map(Some).collect());
    };
    let mut bytes = Vec::new();
    for (register, before) in registers(resource).zip(before) {
        let held = memory.0[&register].as_ref().map_err(Trouble::clone)?;
        *doubt = doubt.or(held.doubt);
        let all =
            held.words.iter().flat_map(|word| [0, 1, 2, 3].map(|k| word.map(|word| word.to_le_bytes()[k])));
        bytes.extend(all.take(before.len()));
    }
    Ok(bytes)
}
