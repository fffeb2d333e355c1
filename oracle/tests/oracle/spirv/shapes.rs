//! Each shape that structured control flow can take.

use hlslsmith_machine::Lane;

use super::{UNSET, assert_lanes, word};

#[test]
fn a_test_in_the_header() {
    let code = "OpBranch %head
        %head = OpLabel
        %i = OpPhi %uint %c0 %entry %next %step
        %sum = OpPhi %uint %c0 %entry %more %step
        %goes_on = OpULessThan %bool %i %lane
        OpLoopMerge %done %step None
        OpBranchConditional %goes_on %step %done
        %step = OpLabel
        %more = OpIAdd %uint %sum %i
        %next = OpIAdd %uint %i %c1
        OpBranch %head
        %done = OpLabel
        OpStore %out %sum
        OpReturn";
    assert_lanes(code, |lane| word((0..lane).sum()));
}

#[test]
fn a_single_block_loop_whose_phis_swap_and_outlive_it() {
    let code = "OpBranch %head
        %head = OpLabel
        %i = OpPhi %uint %c0 %entry %next %head
        %a = OpPhi %uint %c3 %entry %b %head
        %b = OpPhi %uint %c5 %entry %a %head
        %next = OpIAdd %uint %i %c1
        %again = OpULessThan %bool %i %lane
        OpLoopMerge %done %head DependencyLength 2
        OpBranchConditional %again %head %done
        %done = OpLabel
        %result = OpIMul %uint %a %i
        OpStore %out %result
        OpReturn";
    assert_lanes(code, |lane| word([3, 5][lane as usize % 2] * lane));
}

#[test]
fn continue_without_a_merge_goes_to_a_conditional_back_edge() {
    let code = "OpStore %v %c0
        OpBranch %head
        %head = OpLabel
        %i = OpPhi %uint %c0 %entry %next %test
        OpLoopMerge %done %test None
        OpBranch %body
        %body = OpLabel
        %skips = OpIEqual %bool %i %c2
        OpBranchConditional %skips %test %rest
        %rest = OpLabel
        %old = OpLoad %uint %v
        %new = OpIAdd %uint %old %c1
        OpStore %v %new
        OpBranch %test
        %test = OpLabel
        %next = OpIAdd %uint %i %c1
        %ends = OpUGreaterThanEqual %bool %i %lane
        OpBranchConditional %ends %done %head
        %done = OpLabel
        %count = OpLoad %uint %v
        OpStore %out %count
        OpReturn";
    assert_lanes(code, |lane| word(if lane < 2 { lane + 1 } else { lane }));
}

#[test]
fn an_unreachable_merge_and_continue_target() {
    let code = "OpBranch %head
        %head = OpLabel
        %once = OpPhi %uint %c7 %entry %undef %step
        OpLoopMerge %done %step None
        OpBranch %body
        %body = OpLabel
        OpSelectionMerge %neither None
        OpBranchConditional %odd %then %else
        %then = OpLabel
        OpStore %out %once
        OpReturn
        %else = OpLabel
        OpKill
        %neither = OpLabel
        OpUnreachable
        %step = OpLabel
        OpBranch %head
        %done = OpLabel
        OpUnreachable";
    assert_lanes(code, |lane| if lane % 2 == 1 { word(7) } else { Lane::Discarded });
}

#[test]
fn an_early_jump_to_the_merge_of_a_selection() {
    let code = "%low = OpULessThan %bool %lane %c8
        OpSelectionMerge %done None
        OpBranchConditional %odd %then %done
        %then = OpLabel
        OpBranchConditional %low %done %rest
        %rest = OpLabel
        OpBranch %done
        %done = OpLabel
        %path = OpPhi %uint %c1 %entry %c2 %then %c3 %rest
        OpStore %out %path
        OpReturn";
    assert_lanes(code, |lane| word(1 + lane % 2 * if lane < 8 { 1 } else { 2 }));
}

#[test]
fn a_one_case_switch_stands_for_a_return() {
    let code = "OpSelectionMerge %done None
        OpSwitch %undef %body
        %body = OpLabel
        OpSelectionMerge %rest None
        OpBranchConditional %odd %early %rest
        %early = OpLabel
        OpBranch %done
        %rest = OpLabel
        OpBranch %done
        %done = OpLabel
        %result = OpPhi %uint %lane %early %c40 %rest
        OpStore %out %result
        OpReturn";
    assert_lanes(code, |lane| word(if lane % 2 == 1 { lane } else { 40 }));
}

#[test]
fn cases_fall_through_a_default_in_their_midst() {
    let code = "OpSelectionMerge %done None
        OpSwitch %lane %default 1 %first 2 %first 3 %last 4 %done
        %first = OpLabel
        OpBranchConditional %odd %default %done
        %default = OpLabel
        %a = OpPhi %uint %c10 %entry %c20 %first
        OpBranch %last
        %last = OpLabel
        %b = OpPhi %uint %c30 %entry %a %default
        OpBranch %done
        %done = OpLabel
        %path = OpPhi %uint %c4 %entry %c2 %first %b %last
        OpStore %out %path
        OpReturn";
    assert_lanes(code, |lane| word(*[10, 20, 2, 30, 4].get(lane as usize).unwrap_or(&10)));
}

#[test]
fn cases_break_and_continue_the_loop_around_their_switch() {
    let code = "OpBranch %head
        %head = OpLabel
        %i = OpPhi %uint %lane %entry %next %step
        OpLoopMerge %done %step None
        OpBranch %body
        %body = OpLabel
        %phase = OpUMod %uint %i %c5
        OpSelectionMerge %after None
        OpSwitch %phase %after 0 %leave 1 %skip
        %leave = OpLabel
        OpBranch %done
        %skip = OpLabel
        OpBranch %step
        %after = OpLabel
        OpBranch %step
        %step = OpLabel
        %by = OpPhi %uint %c6 %skip %c1 %after
        %next = OpIAdd %uint %i %by
        OpBranch %head
        %done = OpLabel
        OpStore %out %i
        OpReturn";
    assert_lanes(code, |lane| word(lane.next_multiple_of(5) + if lane % 5 == 1 { 5 } else { 0 }));
}

#[test]
fn a_callee_returns_from_a_loop_or_kills() {
    let code = "! %signature = OpTypeFunction %uint %uint
        %first = OpFunctionCall %uint %root %lane
        %second = OpFunctionCall %uint %root %c40
        %both = OpIMul %uint %first %second
        OpStore %out %both
        OpReturn
        main:end
        %root = OpFunction %uint None %signature
        %n = OpFunctionParameter %uint
        %start = OpLabel
        OpBranch %head
        %head = OpLabel
        %i = OpPhi %uint %c0 %start %next %step
        %square = OpIMul %uint %i %i
        %is_root = OpUGreaterThanEqual %bool %square %n
        OpLoopMerge %done %step None
        OpBranchConditional %is_root %found %step
        %found = OpLabel
        OpReturnValue %i
        %step = OpLabel
        %next = OpIAdd %uint %i %c1
        %again = OpULessThan %bool %next %c8
        OpBranchConditional %again %head %done
        %done = OpLabel
        OpKill
        OpFunctionEnd";
    assert_lanes(code, |lane| (0..8).find(|i| i * i >= lane).map_or(Lane::Discarded, |root| word(root * 7)));
}

#[test]
fn a_callee_starts_each_call_with_unset_variables() {
    let code = "! %signature = OpTypeFunction %uint %bool
        OpBranch %head
        %head = OpLabel
        %is_first = OpPhi %bool %true %entry %odd %head
        %i = OpPhi %uint %c0 %entry %c1 %head
        %got = OpFunctionCall %uint %maybe %is_first
        %again = OpIEqual %bool %i %c0
        OpLoopMerge %done %head None
        OpBranchConditional %again %head %done
        %done = OpLabel
        OpStore %out %got
        OpReturn
        main:end
        %maybe = OpFunction %uint None %signature
        %sets = OpFunctionParameter %bool
        %start = OpLabel
        %x = OpVariable %local Function
        OpSelectionMerge %end None
        OpBranchConditional %sets %set %end
        %set = OpLabel
        OpStore %x %c9
        OpBranch %end
        %end = OpLabel
        %value = OpLoad %uint %x
        OpReturnValue %value
        OpFunctionEnd";
    assert_lanes(code, |lane| if lane % 2 == 1 { word(9) } else { UNSET });
}

#[test]
fn a_demoted_lane_runs_on() {
    let code = "OpSelectionMerge %after None
        OpBranchConditional %odd %demote %after
        %demote = OpLabel
        OpDemoteToHelperInvocation
        OpBranch %after
        %after = OpLabel
        OpBranch %head
        %head = OpLabel
        %spins = OpIEqual %bool %lane %c1
        OpLoopMerge %done %head None
        OpBranchConditional %spins %head %done
        %done = OpLabel
        OpStore %out %lane
        OpReturn";
    assert_lanes(code, |lane| match lane {
        1 => Lane::Unfinished,
        _ if lane % 2 == 1 => Lane::Discarded,
        _ => word(lane),
    });
}
