//! The SPIR-V reader, against Khronos's assembler, validator, optimiser and compiler.

mod compiled;
mod data;
mod graphs;
mod invalid;
mod mutations;
mod shapes;
mod undefined;

use std::process::{Command, Output};

use hlslsmith_ir as ir;
use hlslsmith_lift::read_spirv;
use hlslsmith_machine::{Lane, Observation};
use hlslsmith_oracle::interp;

/// Runs `command`, in which `{in}` and `{out}` stand for files, and returns what it wrote if it succeeded.
fn try_tool(command: &str, input: &[u8]) -> Result<Vec<u8>, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("{in}"), input).unwrap();
    let words: Vec<&str> = command.split_whitespace().collect();
    let Output { status, stdout, stderr } = Command::new(words[0])
        .args(&words[1..])
        .current_dir(&folder)
        .output()
        .unwrap_or_else(|error| panic!("cannot run {}, which scripts/test installs: {error}", words[0]));
    match status.success() {
        true => Ok(std::fs::read(folder.path().join("{out}")).unwrap_or(stdout)),
        false => Err(String::from_utf8_lossy(&[stdout, stderr].concat()).into_owned()),
    }
}

fn assemble(text: &str) -> Vec<u8> {
    try_tool("spirv-as --target-env spv1.5 {in} -o {out}", text.as_bytes())
        .unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn validate(module: &[u8]) -> Result<(), String> {
    try_tool("spirv-val --target-env vulkan1.3 {in}", module).map(drop)
}

fn disassemble(module: &[u8]) -> String {
    try_tool("spirv-dis --raw-id {in}", module)
        .map_or_else(|error| error, |text| String::from_utf8_lossy(&text).into())
}

/// Assembles a pixel shader that writes one word to `%out`.
///
/// `code` goes on from the first block of `main`, where `%lane` is the lane's number and `%odd` says if that is odd.
/// `%c0` to `%c40` are constants and `%v` is an unset variable. Lines of `code` that start with `!` are
/// declarations and those with `@` are decorations. Everything after `main:end` follows the function.
fn shader(code: &str) -> Vec<u8> {
    let (main, functions) = code.split_once("main:end").unwrap_or((code, ""));
    let lines = || main.lines().map(str::trim);
    let marked = |mark| lines().filter_map(|line| line.strip_prefix(mark)).collect::<Vec<_>>().join("\n");
    let (decorations, declarations) = (marked('@'), marked('!'));
    let body = lines().filter(|line| !line.starts_with(['@', '!'])).collect::<Vec<_>>().join("\n");
    let variables = declarations.lines().filter(|line| line.contains("OpVariable"));
    let interface = variables.filter_map(|line| line.split_whitespace().next()).collect::<Vec<_>>().join(" ");
    let constants: String = (0..=40).map(|n| format!("%c{n} = OpConstant %uint {n}\n")).collect();
    assemble(&format!(
        r#"OpCapability Shader
        OpCapability DemoteToHelperInvocationEXT
        OpCapability DotProductKHR
        OpCapability DotProductInputAllKHR
        OpExtension "SPV_KHR_integer_dot_product"
        OpExtension "SPV_EXT_demote_to_helper_invocation"
        OpExtension "SPV_KHR_non_semantic_info"
        %notes = OpExtInstImport "NonSemantic.Notes"
        %glsl = OpExtInstImport "GLSL.std.450"
        OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main "main" %position %out {interface}
        OpExecutionMode %main OriginUpperLeft
        OpDecorate %position BuiltIn FragCoord
        OpDecorate %out Location 0
        {decorations}
        %void = OpTypeVoid
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        %float = OpTypeFloat 32
        %uint4 = OpTypeVector %uint 4
        %float4 = OpTypeVector %float 4
        %local = OpTypePointer Function %uint
        %input = OpTypePointer Input %float4
        %output = OpTypePointer Output %uint
        %procedure = OpTypeFunction %void
        %position = OpVariable %input Input
        %out = OpVariable %output Output
        %true = OpConstantTrue %bool
        %undef = OpUndef %uint
        {constants}
        {declarations}
        %main = OpFunction %void None %procedure
        %entry = OpLabel
        %v = OpVariable %local Function
        %centre = OpLoad %float4 %position
        %pixel = OpConvertFToU %uint4 %centre
        %column = OpCompositeExtract %uint %pixel 0
        %row = OpCompositeExtract %uint %pixel 1
        %above = OpIMul %uint %row %c8
        %lane = OpIAdd %uint %above %column
        %parity = OpBitwiseAnd %uint %lane %c1
        %odd = OpIEqual %bool %parity %c1
        {body}
        OpFunctionEnd
        {functions}"#
    ))
}

fn run(module: &[u8], inputs: &[u32]) -> Observation {
    let module = read_spirv(module).unwrap_or_else(|error| panic!("{error}\n{}", disassemble(module)));
    ir::verify(&module).unwrap();
    interp::run(&module, inputs, 10_000)
}

/// A lane that wrote `bits`.
fn word(bits: u32) -> Lane {
    Lane::Value([Some(bits), None, None, None])
}

const UNSET: Lane = Lane::Value([None; 4]);

/// Checks that [`shader`]`(code)` is valid, and what each lane of it does. Word n of the constants is 100 + n.
#[track_caller]
fn assert_lanes(code: &str, expected: impl Fn(u32) -> Lane) {
    let module = shader(code);
    validate(&module).unwrap();
    let lanes = run(&module, &Vec::from_iter(100..200)).lanes();
    assert_eq!(lanes, std::array::from_fn::<_, 64, _>(|lane| expected(lane as u32)), "{code}");
}
