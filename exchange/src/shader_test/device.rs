//! A probe's second opinion from the GPU oracle, which draws 8x8 pixels or runs one group on a blank buffer.
//!
//! For other pixels, and for inputs from a vertex shader, the shader is rebuilt to take its inputs as uniforms.

use anyhow::Result;
use hlslsmith_compiler::Options;
use hlslsmith_hlsl::typed::{Expr, ExprKind, Program, Slot, Stmt, StmtKind, Storage, VariableId};
use hlslsmith_hlsl::{Scalar, Span};
use hlslsmith_oracle::gpu::{GpuError, Job, admits};
use hlslsmith_oracle::interp;
use hlslsmith_reference::{LANES, Lane, SIDE};

use super::compute::Buffer;
use super::draw::Inputs;
use super::probe::{Point, Texel, Trouble};
use super::shader::{Engine, Failure, Shader};
use super::target::Target;
use hlslsmith_check::Checker;

/// Each distinct set of inputs takes a draw, so a wide probe is sampled.
const MOST_DRAWS: usize = 64;

/// The points that the device looked at, with what it found.
pub(super) type Sample = Result<Vec<(Point, Texel)>, Trouble>;

fn skip<T>(reason: &str) -> Result<Result<T, Trouble>> {
    Ok(Err(Trouble::Skip(reason.into())))
}

fn run(checker: &Checker, shader: &Shader, inputs: Vec<Vec<u32>>) -> Result<Result<Vec<Vec<Lane>>, Trouble>> {
    if !inputs.iter().all(|words| admits(&interp::run(&shader.spirv_module, words, 1 << 16))) {
        return skip("the shader loops for too long, or does what Vulkan leaves undefined");
    }
    match checker.run_job(shader.spirv.clone(), Job::new(&shader.program, inputs))? {
        Ok(lanes) => Ok(Ok(lanes)),
        Err(GpuError::Unsupported(why)) => skip(&why),
        Err(GpuError::Driver(why)) => Ok(Err(Trouble::Fault(format!("failed: {why}")))),
        Err(error) => Err(error.into()),
    }
}

pub(super) fn sample_buffer(
    checker: &Checker,
    buffer: &Buffer,
    points: &[Point],
    width: usize,
) -> Result<Sample> {
    let fits = points.iter().all(|(x, _)| (x + 1) * width <= LANES * 4);
    let Some(dispatch) = buffer.only_dispatch.as_ref().filter(|dispatch| fits && dispatch.groups == [1; 3])
    else {
        return skip("it runs only one group, on 256 words that start as zero");
    };
    Ok(run(checker, &dispatch.shader, vec![dispatch.uniforms.clone()])?.map(|lanes| {
        let word = |address: usize| match lanes[0].get(address / 4)? {
            Lane::Value(words) => words[address % 4],
            _ => None,
        };
        points.iter().map(|&point| (point, std::array::from_fn(|k| word(point.0 * width + k)))).collect()
    }))
}

/// Replays the latest draw. Where that leaves a pixel alone, `agreed` has what the interpreter found there.
pub(super) fn sample_target(
    checker: &Checker,
    options: &Options,
    target: &Target,
    points: &[Point],
    agreed: &[Texel],
) -> Result<Sample> {
    let (Some(Ok(draw)), 0) = (target.layers.last(), target.slot) else {
        return skip("it reads only what a draw wrote to target 0");
    };
    let fragments = draw.fragments(Engine::Spirv, target.size(), points, &mut None);
    let shades = fragments.as_ref().ok().map(|it| draw.shade(Engine::Spirv, 0, &it.distinct, &mut None));
    let (Ok(fragments), Some(Ok(shades))) = (fragments, shades) else { return skip("the draw was not run") };
    let inputs = &draw.pixel.program.entry.inputs;
    let in_corner = inputs.iter().all(|input| input.slot == Slot::Position)
        && fragments.distinct.iter().flatten().all(|position| position[2] == 0)
        && (inputs.is_empty() || points.iter().all(|&(x, y)| x < SIDE && y < SIDE));
    let stride = if in_corner { 1 } else { fragments.distinct.len().div_ceil(MOST_DRAWS).max(1) };
    let lanes = if in_corner {
        run(checker, &draw.pixel, vec![draw.uniforms.clone()])?
    } else {
        let program = &draw.pixel.program;
        let refused = |error: hlslsmith_hlsl::Error| Failure::Refused(error.kind, error.message);
        let Ok(shader) = Shader::build(with_uniform_inputs(program), options, refused) else {
            return skip("the shader's inputs cannot be passed as uniforms");
        };
        let sets =
            fragments.distinct.iter().step_by(stride).map(|inputs| uniforms(program, &draw.uniforms, inputs));
        run(checker, &shader, sets.collect())?
    };
    let sampled = |lanes: &[Vec<Lane>], index: usize| {
        let ((x, y), fragment) = (points[index], fragments.of_point[index].filter(|it| it % stride == 0)?);
        let lane = if in_corner { lanes[0][y % SIDE * SIDE + x % SIDE] } else { lanes[fragment / stride][0] };
        Some((
            points[index],
            match (lane, shades[fragment]) {
                (Lane::Value(words), Some(_)) => words,
                (Lane::Discarded, None) => agreed[index],
                _ => [None; 4],
            },
        ))
    };
    Ok(lanes.map(|lanes| (0..points.len()).filter_map(|index| sampled(&lanes, index)).collect()))
}

/// The word of the first input, each of which gets a register after the shader's own.
fn first_input(program: &Program) -> usize {
    program.constant_words.next_multiple_of(4)
}

fn with_uniform_inputs(original: &Program) -> Program {
    let mut program = original.clone();
    let inputs: Vec<_> = std::mem::take(&mut program.entry.inputs)
        .into_iter()
        .zip((first_input(original)..).step_by(4))
        .collect();
    program.constant_words = first_input(original) + 4 * inputs.len();
    for leaves in inputs.chunk_by(|a, b| a.0.parameter == b.0.parameter) {
        let parameter = leaves[0].0.parameter.expect("an input is in a parameter");
        let mut uniform = program.variables[parameter.0].clone();
        let words =
            leaves.iter().flat_map(|(input, word)| (*word..word + input.width).map(|word| word as u32));
        uniform.storage = Storage::Uniform(words.collect());
        let (ty, span) = (uniform.ty.clone(), Span::default());
        let variable = |id| Box::new(Expr { kind: ExprKind::Variable(id), ty: ty.clone(), span });
        let kind = ExprKind::Assign(variable(parameter), variable(VariableId(program.variables.len())));
        program.variables.push(uniform);
        let copy = Stmt { kind: StmtKind::Expr(Expr { kind, ty, span }), span };
        program.functions[program.entry.function.0].body.insert(0, copy);
    }
    program
}

fn uniforms(program: &Program, own: &[u32], inputs: &Inputs) -> Vec<u32> {
    let mut words = own.to_vec();
    words.resize(first_input(program), 0);
    for (input, values) in program.entry.inputs.iter().zip(inputs) {
        let truncates = input.slot == Slot::Position && matches!(input.scalar, Scalar::Int | Scalar::Uint);
        words.extend(values.map(|word| if truncates { f32::from_bits(word) as u32 } else { word }));
    }
    words
}
