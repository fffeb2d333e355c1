//! A compute shader that calls a pixel or vertex shader, since the suite compares only what a dispatch writes exactly.
//!
//! Each thread reads the inputs of one invocation from a buffer, so that the compiler knows as little of them as before.

use std::fmt::Write;

use anyhow::{Context, Result, ensure};
use hlslsmith_check::{Difference, Scene, Shader};
use hlslsmith_hlsl::Type;
use hlslsmith_hlsl::typed::{Port, Program};
use hlslsmith_machine::{Kind, Lane, Place};

use super::source::WRAPPED;
use super::{Data, Pipeline};

/// More would show the same fault.
const MOST_INVOCATIONS: usize = 4;

pub(super) struct Wrapper<'a> {
    program: &'a Program,
    scene: &'a Scene<'a>,
    invocations: Vec<usize>,
    /// The output that is compared, with those of its components that are defined.
    output: Option<(&'a Port, Vec<usize>)>,
}

impl<'a> Wrapper<'a> {
    pub(super) fn new(
        shader: &'a Shader,
        scene: &'a Scene<'a>,
        difference: Option<&Difference>,
    ) -> Result<Self> {
        let (program, surface) = (&shader.program, scene.site().surface);
        ensure!(!program.discards, "a compute shader cannot discard");
        ensure!(!scene.interface.takes_derivatives, "it takes derivatives, which need a draw");
        let is_alone = scene.interface.teamwork == Default::default();
        ensure!(is_alone, "its lanes see each other, and a dispatch would arrange them in another way");
        let all = 0..scene.environment.invocations(scene.interface.stage) as usize;
        let Some(port) = program.entry.outputs.iter().find(|port| surface.place == Place::Output(port.slot))
        else {
            return Ok(Self { program, scene, invocations: all.collect(), output: None });
        };
        let defined = |row: usize| match surface.rows[row].lane() {
            Lane::Value(words) => (0..port.width).filter(|&k| words[k].is_some()).collect(),
            _ => Vec::new(),
        };
        let rows = difference.map_or_else(|| all.clone().collect(), |it| it.lanes.clone());
        let components = rows.iter().map(|&row| defined(row)).find(|it| !it.is_empty());
        let components: Vec<usize> = components.context("none of its results is defined")?;
        let invocations =
            rows.into_iter().filter(|&row| defined(row) == components).take(MOST_INVOCATIONS).collect();
        Ok(Self { program, scene, invocations, output: Some((port, components)) })
    }

    /// Every invocation runs, so writable resources end as they do after a draw.
    pub(super) fn runs_all(&self) -> bool {
        self.output.is_none()
    }

    pub(super) fn threads(&self) -> u32 {
        self.invocations.len() as u32
    }

    /// Binds its two buffers from this register on, and gives its text.
    pub(super) fn add_to(&self, pipeline: &mut Pipeline, register: u32) -> Result<String> {
        let (Program { entry, functions, variables, .. }, Scene { interface, environment, .. }) =
            (self.program, self.scene);
        let function = &functions[entry.function.0];
        let name = |variable| {
            function.parameters.iter().position(|it| it.variable == variable).map(|at| format!("p{at}"))
        };
        let paths = |port: &Port| -> Vec<String> {
            let all = match port.parameter {
                Some(variable) => components(&variables[variable.0].ty, name(variable).unwrap_or_default()),
                None => components(&function.result, "result".into()),
            };
            port.offsets().filter_map(|offset| all.get(offset).cloned()).collect()
        };
        let (mut head, mut body, mut arguments) = (String::new(), String::new(), Vec::new());
        for parameter in &function.parameters {
            let (ty, own) = (
                variables[parameter.variable.0].ty.to_string(),
                name(parameter.variable).unwrap_or_default(),
            );
            let (base, lengths) = ty.split_at(ty.find('[').unwrap_or(ty.len()));
            writeln!(body, "    {base} {own}{lengths};")?;
            arguments.push(own);
        }
        let inputs = entry
            .inputs
            .iter()
            .flat_map(|port| paths(port).into_iter().enumerate().map(move |it| (port, it)));
        let inputs: Vec<_> = inputs.collect();
        for (word, (port, (_, path))) in inputs.iter().enumerate() {
            writeln!(
                body,
                "    {path} = as{}(Inputs[{} * id.x + {word}]);",
                port.external().kind(),
                inputs.len()
            )?;
        }
        if !inputs.is_empty() {
            let words = self.invocations.iter().flat_map(|&invocation| {
                inputs.iter().map(move |(port, (k, _))| {
                    environment.input(interface.stage, port.slot, *k, invocation as u32)
                })
            });
            writeln!(head, "StructuredBuffer<uint> Inputs : register(t{register});")?;
            pipeline.buffer("Inputs", &words_of(Kind::Uint, words.collect()))?;
            pipeline.bind("Inputs", "StructuredBuffer", register)?;
        }
        let result = if function.result == Type::Void {
            String::new()
        } else {
            format!("{} result = ", function.result)
        };
        writeln!(body, "    {result}{WRAPPED}({});", arguments.join(", "))?;
        if let Some((port, components)) = &self.output {
            let (site, paths) = (self.scene.site(), paths(port));
            for (word, &k) in components.iter().enumerate() {
                writeln!(body, "    Outputs[{} * id.x + {word}] = {};", components.len(), paths[k])?;
            }
            let rows = || self.invocations.iter().map(|&row| &site.surface.rows[row]);
            let expected: Vec<u32> =
                rows().flat_map(|row| components.iter().map(|&k| row.words[k])).collect();
            let (kind, bound) = (
                site.kinds(0)[0],
                rows().flat_map(|row| components.iter().map(|&k| row.bounds[k])).fold(0.0, f32::max),
            );
            writeln!(head, "RWStructuredBuffer<{kind}> Outputs : register(u{});", register + 1)?;
            // A word that is never stored must not pass for the right one.
            let unwritten = expected
                .iter()
                .map(|&word| u32::from(word == 0) * if kind == Kind::Float { 1f32.to_bits() } else { 1 });
            pipeline.buffer("Outputs", &words_of(kind, unwritten.collect()))?;
            pipeline.expect("Outputs", &words_of(kind, expected), bound)?;
            pipeline.bind("Outputs", "RWStructuredBuffer", register + 1)?;
        }
        Ok(format!(
            "\n{head}\n[numthreads(1, 1, 1)]\nvoid main(uint3 id : SV_DispatchThreadID)\n{{\n{body}}}\n"
        ))
    }
}

fn words_of(kind: Kind, words: Vec<u32>) -> Data {
    Data { kind, layout: "    Stride: 4\n".into(), lists: vec![words] }
}

/// An expression for each scalar within `path`, in order.
fn components(ty: &Type, path: String) -> Vec<String> {
    let each = |count: usize, element: &Type| {
        (0..count).flat_map(|at| components(element, format!("{path}[{at}]"))).collect()
    };
    match ty {
        Type::Vector(_, width) => {
            "xyzw".chars().take((*width).into()).map(|letter| format!("{path}.{letter}")).collect()
        }
        Type::Matrix(scalar, matrix) => each(matrix.rows.into(), &Type::Vector(*scalar, matrix.columns)),
        Type::Array(array) => each(array.length, &array.element),
        Type::Struct(record) => {
            let within = |name: &str| if name.is_empty() { path.clone() } else { format!("{path}.{name}") };
            record.fields.iter().flat_map(|field| components(&field.ty, within(&field.name))).collect()
        }
        Type::Void => Vec::new(),
        Type::Scalar(_) | Type::Resource(_) => vec![path],
    }
}
