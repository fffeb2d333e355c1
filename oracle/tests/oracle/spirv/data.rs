//! Values, variables, pointers and layouts, and the edge cases that SPIR-V defines its own way.

use hlslsmith_machine::Lane;

use super::{UNSET, assert_lanes, run, shader, word};

/// Checks the value of `%it`.
#[track_caller]
fn assert_value(code: &str, expected: impl Fn(u32) -> Lane) {
    assert_lanes(&format!("{code}\nOpStore %out %it\nOpReturn"), expected);
}

fn word_if_set(bits: Option<u32>) -> Lane {
    bits.map_or(UNSET, word)
}

#[test]
fn integer_instructions_follow_spirv() {
    type Meaning = fn(i32, i32) -> Option<i32>;
    let instructions: [(&str, Meaning); 12] = [
        ("OpSDiv %uint %a %b", i32::checked_div),
        ("OpSRem %uint %a %b", i32::checked_rem),
        ("OpSMod %uint %a %b", |a, b| a.checked_rem(b).map(|rest| (rest + b) % b)),
        ("OpUDiv %uint %a %b", |a, b| (a as u32).checked_div(b as u32).map(u32::cast_signed)),
        ("OpUMod %uint %a %b", |a, b| (a as u32).checked_rem(b as u32).map(u32::cast_signed)),
        ("OpShiftLeftLogical %uint %a %b", |a, b| a.checked_shl(b as u32)),
        ("OpShiftRightArithmetic %uint %a %b", |a, b| a.checked_shr(b as u32)),
        ("OpExtInst %uint %glsl SAbs %a", |a, _| Some(a.abs())),
        ("OpExtInst %uint %glsl SSign %b", |_, b| Some(b.signum())),
        ("OpExtInst %uint %glsl SClamp %a %b %c2", |a, b| (b <= 2).then(|| a.clamp(b, 2))),
        ("OpExtInst %uint %glsl FindSMsb %b", |_, b| {
            Some(b.max(!b).checked_ilog2().map_or(-1, u32::cast_signed))
        }),
        ("OpExtInst %uint %glsl FindILsb %b", |_, b| {
            Some(if b == 0 { -1 } else { b.trailing_zeros() as i32 })
        }),
    ];
    for (instruction, meaning) in instructions {
        let code =
            format!("%a = OpISub %uint %lane %c30\n%b = OpISub %uint %column %c3\n%it = {instruction}");
        assert_value(&code, |lane| {
            let divides =
                instruction.contains("Div") || instruction.contains("Mod") || instruction.contains("Rem");
            let result = meaning(lane as i32 - 30, lane as i32 % 8 - 3).map(i32::cast_unsigned);
            result.map_or(if divides { Lane::Undefined } else { UNSET }, word)
        });
    }
}

#[test]
fn a_bit_field_may_be_empty_or_whole_but_must_end_within_the_word() {
    const BITS: u64 = 0xdead_beef;
    type Meaning = fn(u32, u32) -> u64;
    let instructions: [(&str, Meaning); 3] = [
        ("OpBitFieldUExtract %uint %bits", |offset, count| BITS >> offset & ((1 << count) - 1)),
        ("OpBitFieldSExtract %uint %bits", |offset, count| {
            ((i128::from(BITS >> offset) << 64 << (64 - count)) >> 64 >> (64 - count)) as u64
        }),
        ("OpBitFieldInsert %uint %bits %c0", |offset, count| BITS & !(((1 << count) - 1) << offset)),
    ];
    for (instruction, meaning) in instructions {
        let code = format!(
            "! %bits = OpConstant %uint {BITS}
            %offset = OpIMul %uint %column %c4
            %count = OpIMul %uint %row %c8
            %it = {instruction} %offset %count"
        );
        assert_value(&code, |lane| {
            let (offset, count) = (lane % 8 * 4, lane / 8 * 8);
            word_if_set((offset + count <= 32).then(|| meaning(offset, count) as u32))
        });
    }
}

#[test]
fn two_results_come_as_a_struct() {
    let code = "! %pair = OpTypeStruct %uint %uint
        %less = OpISub %uint %lane %c9
        %sum = OpIAddCarry %pair %less %c4
        %it = OpCompositeExtract %uint %sum 1";
    assert_value(code, |lane| word(lane.wrapping_sub(9).overflowing_add(4).1.into()));
}

#[test]
fn integer_vectors_have_a_dot_product() {
    assert_value("%it = OpUDotKHR %uint %pixel %pixel", |lane| {
        word((lane % 8).pow(2) + (lane / 8).pow(2) + 1)
    });
}

#[test]
fn only_unordered_comparisons_hold_of_a_nan() {
    type Meaning = fn(&f32, &f32) -> bool;
    let comparisons: [(&str, Meaning); 6] = [
        ("Equal", f32::eq),
        ("NotEqual", f32::ne),
        ("LessThan", f32::lt),
        ("LessThanEqual", f32::le),
        ("GreaterThan", f32::gt),
        ("GreaterThanEqual", f32::ge),
    ];
    for (name, holds) in comparisons {
        let code = format!(
            "! %one = OpConstant %float 1
            %x = OpConvertUToF %float %column
            %y = OpConvertUToF %float %row
            %ratio = OpFDiv %float %x %y
            %ordered = OpFOrd{name} %bool %ratio %one
            %unordered = OpFUnord{name} %bool %ratio %one
            %low = OpSelect %uint %ordered %c1 %c0
            %high = OpSelect %uint %unordered %c2 %c0
            %it = OpIAdd %uint %low %high"
        );
        let ratio = |lane| (lane % 8) as f32 / (lane / 8) as f32;
        assert_value(&code, |lane| {
            word(if lane == 0 { 2 } else { 3 * u32::from(holds(&ratio(lane), &1.0)) })
        });
    }
}

#[test]
fn a_signed_remainder_of_negatives_is_not_for_vulkan() {
    let module = shader("%a = OpISub %uint %lane %c3\n%it = OpSRem %uint %a %c5\nOpStore %out %it\nOpReturn");
    assert_eq!(run(&module, &[]).fates[0].not_vulkan, 0b111);
}

#[test]
fn undefined_components_stay_apart_from_the_others() {
    let code = "! %nothing = OpUndef %uint4
        %partial = OpCompositeInsert %uint4 %c7 %nothing 2
        %mixed = OpVectorShuffle %uint4 %partial %pixel 2 0 0xffffffff 5
        %doubled = OpIAdd %uint4 %mixed %mixed
        %it = OpVectorExtractDynamic %uint %doubled %column";
    assert_value(code, |lane| match lane % 8 {
        0 => word(14),
        3 => word(lane / 8 * 2),
        1 | 2 => UNSET,
        _ => Lane::Undefined,
    });
}

#[test]
fn a_load_keeps_its_value_when_the_variable_changes() {
    let code = "OpStore %v %lane
        %before = OpLoad %uint %v
        OpBranch %head
        %head = OpLabel
        %now = OpLoad %uint %v
        %next = OpIAdd %uint %now %before
        OpStore %v %next
        %first = OpIEqual %bool %now %lane
        %goes_on = OpLogicalAnd %bool %first %odd
        OpLoopMerge %done %head None
        OpBranchConditional %goes_on %head %done
        %done = OpLabel
        %it = OpIAdd %uint %now %next";
    assert_value(code, |lane| word(lane * if lane % 2 == 1 { 5 } else { 3 }));
}

/// `struct { uint first; uint4 rows[3]; } table[2]`, all zero.
const TABLE: &str = "! %rows = OpTypeArray %uint4 %c3
    ! %record = OpTypeStruct %uint %rows
    ! %records = OpTypeArray %record %c2
    ! %to_records = OpTypePointer Private %records
    ! %to_word = OpTypePointer Private %uint
    ! %zeros = OpConstantNull %records
    ! %table = OpVariable %to_records Private %zeros";

#[test]
fn run_time_indices_reach_one_word_of_a_nested_variable() {
    let code = format!(
        "{TABLE}
        %i = OpUMod %uint %row %c3
        %j = OpUMod %uint %column %c4
        %place = OpAccessChain %to_word %table %parity %c1 %i %j
        OpStore %place %lane
        %whole = OpLoad %records %table
        %it = OpCompositeExtract %uint %whole 1 1 2 3"
    );
    assert_value(&code, |lane| word(if lane / 8 % 3 == 2 && lane % 4 == 3 { lane } else { 0 }));
}

#[test]
fn an_index_out_of_range_never_lands_on_a_neighbour() {
    let place = format!("{TABLE}\n%place = OpAccessChain %to_word %table %c0 %c1 %row %column");
    let in_range = |lane| lane / 8 < 3 && lane % 8 < 4;
    assert_value(&format!("{place}\n%it = OpLoad %uint %place"), |lane| {
        if in_range(lane) { word(0) } else { Lane::Undefined }
    });
    assert_value(&format!("{place}\nOpStore %place %c1\n%it = OpCopyObject %uint %c1"), |lane| {
        if in_range(lane) { word(1) } else { Lane::Undefined }
    });
}

#[test]
fn pointer_parameters_alias() {
    let code = "! %signature = OpTypeFunction %void %local %local
        OpStore %v %lane
        %call = OpFunctionCall %void %add %v %v
        %it = OpLoad %uint %v
        OpStore %out %it
        OpReturn
        main:end
        %add = OpFunction %void None %signature
        %a = OpFunctionParameter %local
        %b = OpFunctionParameter %local
        %start = OpLabel
        %old = OpLoad %uint %a
        OpStore %b %c10
        %new = OpLoad %uint %a
        %sum = OpIAdd %uint %old %new
        OpStore %b %sum
        OpReturn
        OpFunctionEnd";
    assert_lanes(code, |lane| word(lane + 10));
}

#[test]
fn uniforms_are_where_their_decorations_say() {
    let code = "@ OpDecorate %block Block
        @ OpMemberDecorate %block 0 Offset 20
        @ OpMemberDecorate %block 1 Offset 48
        @ OpDecorate %words ArrayStride 32
        @ OpDecorate %uniforms DescriptorSet 0
        @ OpDecorate %uniforms Binding 0
        ! %words = OpTypeArray %uint %c4
        ! %block = OpTypeStruct %uint %words
        ! %to_block = OpTypePointer Uniform %block
        ! %to_word = OpTypePointer Uniform %uint
        ! %uniforms = OpVariable %to_block Uniform
        %first = OpAccessChain %to_word %uniforms %c0
        %element = OpAccessChain %to_word %uniforms %c1 %column
        %a = OpLoad %uint %first
        %b = OpLoad %uint %element
        %it = OpIMul %uint %a %b";
    assert_value(code, |lane| word_if_set((lane % 8 < 4).then_some(105 * (112 + lane % 8 * 8))));
}

#[test]
fn specialisation_constants_have_their_defaults() {
    let code = "! %six = OpSpecConstant %uint 6
        ! %product = OpSpecConstantOp %uint IMul %six %c7
        %it = OpIAdd %uint %product %lane";
    assert_value(code, |lane| word(42 + lane));
}

#[test]
fn debug_information_is_passed_over() {
    let code = "! %nowhere = OpUndef %local
        %note = OpExtInst %void %notes 1 %nowhere
        OpNoLine
        %it = OpCopyObject %uint %lane";
    assert_value(code, word);
}
