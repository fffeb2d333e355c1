//! What is refused, and in which words. spirv-val must agree on which is invalid.

use hlslsmith_lift::{ReadError, read_spirv};

use super::{shader, validate};

/// In `code`, `;` ends an instruction and `%name:` starts a block.
fn read(code: &str) -> (Result<(), ReadError>, Result<(), String>) {
    let module = shader(&code.replace(';', "\n").replace(": ", " = OpLabel\n"));
    (read_spirv(&module).map(drop), validate(&module))
}

#[test]
fn broken_rules_are_named() {
    let cases = [
        ("has no merge block", "OpBranchConditional %odd %a %b; %a: OpReturn; %b: OpReturn"),
        (
            "has no merge block",
            "OpBranchConditional %odd %h %b; %h: OpLoopMerge %m %h None; OpBranchConditional %odd %h %m;
            %m: OpReturn; %b: OpReturn",
        ),
        ("not a loop header", "OpBranch %a; %a: OpBranch %a"),
        ("has no back edge", "OpBranch %h; %h: OpLoopMerge %m %c None; OpBranch %c; %c: OpBranch %m; %m: OpReturn"),
        (
            "more than one back edge",
            "OpBranch %h; %h: OpLoopMerge %m %c None; OpBranch %a; %a: OpBranchConditional %odd %h %c;
            %c: OpBranch %h; %m: OpReturn",
        ),
        (
            "a continue construct ends",
            "OpBranch %h; %h: OpLoopMerge %m %c None; OpBranch %c;
            %c: OpSelectionMerge %e None; OpBranchConditional %odd %k %e; %k: OpKill; %e: OpBranch %h; %m: OpReturn",
        ),
        (
            "merge of two headers",
            "OpSelectionMerge %m None; OpBranchConditional %odd %a %m;
            %a: OpSelectionMerge %m None; OpBranchConditional %odd %b %m; %b: OpBranch %m; %m: OpReturn",
        ),
        (
            "no legal exit",
            "OpSelectionMerge %m None; OpBranchConditional %odd %a %m;
            %a: OpSelectionMerge %n None; OpBranchConditional %odd %b %n;
            %b: OpBranch %m; %n: OpBranch %m; %m: OpReturn",
        ),
        (
            "not listed just before",
            "OpSelectionMerge %m None; OpSwitch %lane %m 1 %a 2 %b; %a: OpBranch %m; %b: OpBranch %a; %m: OpReturn",
        ),
        (
            "does not dominate its use",
            "OpSelectionMerge %m None; OpBranchConditional %odd %a %m; %a: %x = OpNot %uint %lane; OpBranch %m;
            %m: OpStore %out %x; OpReturn",
        ),
        (
            "not the predecessors",
            "OpSelectionMerge %m None; OpBranchConditional %odd %a %m; %a: OpBranch %m;
            %m: %x = OpPhi %uint %c1 %a; OpReturn",
        ),
        ("comes before its dominator", "OpBranch %a; %b: OpReturn; %a: OpBranch %b"),
        ("has no terminator", "OpStore %out %lane; %a: OpReturn"),
        ("never defined", "OpStore %out %missing; OpReturn"),
        ("do not fit", "OpStore %out %odd; OpReturn"),
        ("do not fit", "%x = OpIAdd %uint %lane %pixel; OpReturn"),
        (
            "needs an unsigned result",
            "! %int = OpTypeInt 32 1; ! %int4 = OpTypeVector %int 4; %x = OpConvertFToU %int4 %centre; OpReturn",
        ),
        ("needs an unsigned result", "! %int = OpTypeInt 32 1; %s = OpBitcast %int %lane; %x = OpUMod %int %s %s; OpReturn"),
        ("no part with the index 4", "%x = OpCompositeExtract %uint %pixel 4; OpReturn"),
        ("not vectors of floats", "! %matrix = OpTypeMatrix %uint4 2; OpReturn"),
        (
            "do not fit",
            "! %matrix = OpTypeMatrix %float4 2; %m = OpCompositeConstruct %matrix %centre %centre;
            %x = OpMatrixTimesVector %float4 %m %centre; OpReturn",
        ),
        ("an input is stored to", "OpStore %position %centre; OpReturn"),
    ];
    for (rule, code) in cases {
        let (ours, theirs) = read(code);
        assert!(
            matches!(&ours, Err(ReadError::Invalid(message)) if message.contains(rule)),
            "{ours:?}: {code}"
        );
        assert!(theirs.is_err(), "{code}");
    }
}

#[test]
fn what_is_valid_but_beyond_us_is_unsupported() {
    let nest = |depth: usize| {
        let opening = (0..depth)
            .map(|n| format!("OpSelectionMerge %m{n} None; OpBranchConditional %odd %a{n} %m{n}; %a{n}: "));
        let closing = (0..depth).rev().map(|n| format!("OpBranch %m{n}; %m{n}: "));
        opening.chain(closing).collect::<String>() + "OpReturn"
    };
    assert_eq!(read(&nest(200)), (Ok(()), Ok(())));
    let cases = [
        ("OpQuantizeToF16", "%x = OpQuantizeToF16 %float4 %centre; OpReturn".to_string()),
        (
            "parts",
            "! %many = OpConstant %uint 4000000000; ! %huge = OpTypeArray %uint %many; OpReturn".into(),
        ),
        ("deep", nest(260)),
    ];
    for (reason, code) in cases {
        let (ours, theirs) = read(&code);
        assert!(
            matches!(&ours, Err(ReadError::Unsupported(message)) if message.contains(reason)),
            "{ours:?}"
        );
        assert_eq!(theirs, Ok(()));
    }
}

#[test]
fn calls_that_double_at_each_level_are_given_up_on() {
    let function = |n: u32| {
        let calls = format!("%x{n} = OpFunctionCall %void %f{0}; %y{n} = OpFunctionCall %void %f{0};", n + 1);
        let body = if n < 40 { &calls } else { "" };
        format!("%f{n} = OpFunction %void None %procedure; %l{n}: {body} OpReturn; OpFunctionEnd;")
    };
    let functions: String = (0..=40).map(function).collect();
    let (ours, _) = read(&format!("%x = OpFunctionCall %void %f0; OpReturn; main:end; {functions}"));
    assert!(matches!(&ours, Err(ReadError::Unsupported(message)) if message.contains("inlined")), "{ours:?}");
}

/// glslang declares a builtin with whatever type the source gives it, and Vulkan gives that no meaning.
#[test]
fn a_builtin_of_the_wrong_type_is_not_run() {
    let (ours, theirs) = read(
        "@ OpDecorate %place BuiltIn FragCoord; @ OpDecorate %place Flat; ! %to_words = OpTypePointer Input %uint4;
        ! %place = OpVariable %to_words Input; %x = OpLoad %uint4 %place; OpReturn",
    );
    assert_eq!(ours, Err(ReadError::Unsupported("a FragCoord input of this type".into())));
    assert!(theirs.is_err());
}
