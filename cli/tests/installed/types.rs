//! The types of intrinsics and the choice among overloads, held to fxc and DXC.
//!
//! A probe is a call of overloads that return different numbers, so `check` compares the compiler's choice with ours.
//! The probes of intrinsics come from the checker's table.

use std::fmt::Write;

use hlslsmith_hlsl::syntax::{Function, TypeName};
use hlslsmith_hlsl::{Dialect, Sources, Type, check, intrinsics, parse};
use hlslsmith_machine::{LANES, Lane};
use hlslsmith_reference::{Settings, run};
use serde_json::Value;

const COMPILERS: [(&str, Dialect); 2] = [("fxc", Dialect::Fxc), ("dxc", Dialect::Dxc2021)];
const SCALARS: [&str; 5] = ["bool", "int", "uint", "half", "float"];
const LITERALS: [&str; 9] = ["1", "0x1", "01", "1u", "1.0", "1.0f", "1.0h", "true", "(1 + 2)"];

/// A `uint` expression, and the functions that it calls.
struct Probe {
    functions: String,
    call: String,
}

/// What the reference makes of a probe.
#[derive(PartialEq)]
enum Answer {
    Known,
    Open,
    Refused,
}

fn types(widths: &[&str]) -> Vec<String> {
    SCALARS.iter().flat_map(|scalar| widths.iter().map(move |width| format!("{scalar}{width}"))).collect()
}

/// The variable `a_int2` is an `int2`, and so on.
fn shader(probes: &[&Probe]) -> String {
    let mut functions: Vec<&str> = probes.iter().map(|probe| &*probe.functions).collect();
    functions.dedup();
    let mut text =
        format!("// inputs: 1\nuint one;\nRWStructuredBuffer<uint4> results;\n{}", functions.concat());
    text += "[numthreads(1, 1, 1)] void main() {\n";
    for ty in types(&["", "2", "3", "4"]) {
        writeln!(text, "{ty} a_{ty} = one;").unwrap();
    }
    for (index, probe) in probes.iter().enumerate() {
        writeln!(text, "results[{}][{}] = {};", index / 4, index % 4, probe.call).unwrap();
    }
    text + "}\n"
}

impl Probe {
    fn type_of(expression: &str) -> Self {
        // What comes only from literals has no one type, nor in fxc what comes from them and `bool`s.
        let has_type = SCALARS[1..].iter().any(|scalar| expression.contains(&format!("a_{scalar}")));
        let expression = if has_type { expression.into() } else { format!("({expression}) * a_int") };
        let overload = |(index, ty)| format!("uint type_of({ty} x) {{ return {index} + 1; }}\n");
        let functions = types(&["", "2", "3", "4"]).iter().enumerate().map(overload).collect();
        Self { functions, call: format!("type_of({expression})") }
    }

    fn choice(first: &str, second: &str, argument: &str) -> Self {
        let name = format!("{first}_or_{second}");
        let functions =
            format!("uint {name}({first} x) {{ return 1; }}\nuint {name}({second} x) {{ return 2; }}\n");
        Self { functions, call: format!("{name}({argument})") }
    }

    fn answer(&self, dialect: Dialect) -> Answer {
        let unit = parse(&mut Sources::new("probe.hlsl", shader(&[self]))).unwrap();
        match check(&unit, dialect) {
            Ok(program) if program.refusals.is_empty() => {
                match run(&program, &[1], Settings::default()).lanes()[0] {
                    Lane::Value([Some(_), ..]) => Answer::Known,
                    _ => Answer::Open,
                }
            }
            _ => Answer::Refused,
        }
    }
}

/// One judgement for each shader.
fn judge(target: &str, shaders: impl Iterator<Item = String>) -> Vec<Value> {
    let (sandbox, mut line) = (crate::sandbox(), format!("check --json --target {target}"));
    for (index, text) in shaders.enumerate() {
        sandbox.write(&format!("{index}.hlsl"), text);
        write!(line, " {index}.hlsl").unwrap();
    }
    let ran = sandbox.run(&line);
    assert_ne!(ran.status, 2, "{}", ran.err);
    ran.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Fails unless the compiler agrees on all the probes that have an answer, and gives those.
#[track_caller]
fn assert_agrees<'a>(target: &str, dialect: Dialect, probes: &'a [Probe]) -> Vec<&'a Probe> {
    let known: Vec<&Probe> = probes.iter().filter(|probe| probe.answer(dialect) == Answer::Known).collect();
    println!("{target}: {} of {} probes have an answer", known.len(), probes.len());
    let packs = known.chunks(4 * LANES);
    let judgements = judge(target, packs.clone().map(shader));
    assert_eq!(judgements.len(), packs.len());
    let mut complaints = String::new();
    for (pack, judgement) in packs.zip(judgements).filter(|(_, judgement)| judgement["verdict"] != "agree") {
        writeln!(complaints, "{}: {}", judgement["verdict"], judgement["message"]).unwrap();
        for (index, probe) in pack.iter().enumerate() {
            let [ours, theirs] = ["expected", "actual"].map(|side| &judgement[side][index / 4][index % 4]);
            if ours != theirs {
                writeln!(complaints, "  {} is {theirs}, not {ours}", probe.call).unwrap();
            }
        }
    }
    assert!(complaints.is_empty(), "{target}:\n{complaints}");
    known
}

/// Calls with one kind of first argument and another of the rest, and with scalars in place of vectors.
fn calls(intrinsic: &Function) -> Vec<String> {
    let kinds = || SCALARS.into_iter().chain(["2", "2.0"]);
    let mut calls = Vec::new();
    for (first, rest, widths) in kinds().flat_map(|first| {
        kinds().flat_map(move |rest| [["", ""], ["2", "2"], ["", "3"]].map(|widths| (first, rest, widths)))
    }) {
        let arguments = intrinsic.parameters.iter().enumerate().map(|(index, parameter)| {
            let (kind, width) = if index == 0 { (first, widths[0]) } else { (rest, widths[1]) };
            let name = match &parameter.ty {
                TypeName::Named(name) => name,
                TypeName::Scalar(scalar) => return format!("a_{}", Type::Scalar(*scalar)),
                TypeName::Vector(scalar, width) => return format!("a_{}", Type::Vector(*scalar, *width)),
                _ => panic!("{} has a new kind of type", intrinsic.name),
            };
            match name.strip_prefix('S') {
                _ if !parameter.modifiers.is_empty() => format!("a_float{}", widths[0]),
                _ if !SCALARS.contains(&kind) => kind.into(),
                Some(width) => format!("a_{kind}{}", width.trim_start_matches('1')),
                None => format!("a_{kind}{width}"),
            }
        });
        calls.push(format!("{}({})", intrinsic.name, arguments.collect::<Vec<_>>().join(", ")));
    }
    calls.sort();
    calls.dedup();
    calls
}

#[test]
fn every_intrinsic_gives_the_compilers_type() {
    for (target, dialect) in COMPILERS {
        let is_dxcs =
            |name: &str| matches!(name, "and" | "or" | "select" | "isnormal" | "NonUniformResourceIndex");
        // These need a later model or DXIL, and have one type. Other tests hold their values to DXC.
        let is_late = |name: &str| name.contains("pack") || name == "AddUint64";
        let exists = |name: &str| !(is_late(name) || dialect == Dialect::Fxc && is_dxcs(name));
        let rows = intrinsics().filter(|row| exists(&row.name) && !matches!(row.result, TypeName::Void));
        let mut rows: Vec<Function> = rows.cloned().collect();
        let product = rows.iter().find(|row| row.name == "dot").unwrap();
        rows.push(Function { name: "mul".into(), ..product.clone() });
        let probes: Vec<Probe> = rows.iter().flat_map(calls).map(|call| Probe::type_of(&call)).collect();
        let known = assert_agrees(target, dialect, &probes);
        for row in rows {
            let start = format!("type_of({}(", row.name);
            assert!(known.iter().any(|probe| probe.call.starts_with(&start)), "no probe of {}", row.name);
        }
    }
}

#[test]
fn operators_give_the_compilers_type() {
    let variables = types(&["", "2"]).into_iter().map(|ty| format!("a_{ty}"));
    let derived =
        ["-2.0", "sqrt(4.0)", "sqrt(4)", "max(1, 2)", "(a_bool ? 1 : 2.0)", "(a_int * 2.0)", "(2.0).xx"];
    let operands: Vec<String> =
        variables.chain(LITERALS.into_iter().chain(derived).map(String::from)).collect();
    let pairs = operands.iter().flat_map(|a| operands.iter().map(move |b| (a, b)));
    let expressions = pairs.flat_map(|(a, b)| [format!("{a} * {b}"), format!("a_bool ? {a} : {b}")]);
    let probes: Vec<Probe> = expressions.map(|expression| Probe::type_of(&expression)).collect();
    for (target, dialect) in COMPILERS {
        let known = assert_agrees(target, dialect, &probes);
        assert!(known.iter().any(|probe| probe.call == "type_of(a_half * 1.0)"));
    }
}

/// Each pair of parameter types, with each type of argument and each literal.
fn choices(widths: &[&str]) -> Vec<Probe> {
    let types = types(widths);
    let arguments: Vec<String> =
        types.iter().map(|ty| format!("a_{ty}")).chain(LITERALS.map(String::from)).collect();
    let mut probes = Vec::new();
    for (index, first) in types.iter().enumerate() {
        for second in &types[index + 1..] {
            probes.extend(arguments.iter().map(|argument| Probe::choice(first, second, argument)));
        }
    }
    probes
}

#[test]
fn overloads_are_chosen_as_by_the_compilers() {
    let probes = choices(&["", "2", "3"]);
    for (target, dialect) in COMPILERS {
        assert!(assert_agrees(target, dialect, &probes).len() > probes.len() / 2);
    }
}

#[test]
fn calls_that_the_dialect_refuses_are_ambiguous_to_the_compilers() {
    let probes = choices(&[""]);
    for (target, dialect) in COMPILERS {
        // `check` sends on only what has a plain meaning.
        let has_meaning = |probe: &&Probe| probe.answer(Dialect::Vkd3d) == Answer::Known;
        let refused =
            probes.iter().filter(|probe| probe.answer(dialect) == Answer::Refused).filter(has_meaning);
        let refused: Vec<&Probe> = refused.collect();
        let judgements = judge(target, refused.iter().map(|probe| shader(&[probe])));
        assert!(!refused.is_empty() && judgements.len() == refused.len());
        for (probe, judgement) in refused.iter().zip(judgements) {
            assert_eq!(judgement["verdict"], "rejected", "{target}: {}", probe.call);
        }
    }
}

#[test]
fn firstbithigh_of_an_int_blames_nobody() {
    let case = include_str!("../../../corpus/verdicts/firstbithigh-type.hlsl");
    for target in ["fxc", "dxc", "slang"] {
        assert_eq!(judge(target, [case.into()].into_iter())[0]["verdict"], "agree", "{target}");
    }
}
