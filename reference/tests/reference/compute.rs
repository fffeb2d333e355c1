//! Compute shaders: lane i is element i of the buffer.

use hlslsmith_hlsl::Dialect::Portable;
use hlslsmith_machine::{LANES, Lane};
use hlslsmith_reference::{Settings, run};

use crate::{checked, value};

fn dispatch(threads: &str, body: &str) -> Vec<Lane> {
    let text = format!(
        "RWStructuredBuffer<uint4> o;
        [numthreads({threads})] void main(uint3 id : SV_DispatchThreadID, uint i : SV_GroupIndex) {{ {body} }}"
    );
    run(&checked(Portable, &text), &[], Settings::default()).lanes()
}

#[test]
fn threads_are_numbered_along_x_first() {
    assert_eq!(dispatch("4, 2, 8", "o[i] = uint4(id, i);")[29], value([1, 1, 3, 29]));
}

#[test]
fn the_buffer_starts_at_zero_and_keeps_stores() {
    let lanes =
        dispatch("64, 1, 1", "if (i == 1) return; o[i].zx = uint2(i, 5); o[i].x += o[i].z; o[i][3]++;");
    assert_eq!(lanes[1..3], [value([0; 4]), value([7, 0, 2, 1])]);
}

#[test]
fn a_thread_may_write_any_element_that_no_other_touches() {
    assert_eq!(dispatch("64, 1, 1", "o[63 - i] = i;")[0], value([63; 4]));
}

#[test]
fn a_small_group_leaves_the_other_elements_alone() {
    assert_eq!(dispatch("2, 1, 1", "o[i] = 1;")[1..3], [value([1; 4]), value([0; 4])]);
}

#[test]
fn a_race_or_an_overrun_spoils_every_lane() {
    for body in ["o[0] = i;", "o[i] = o[i ^ 1] + 1;", "o[i + 1] = 1;"] {
        assert_eq!(dispatch("64, 1, 1", body), [Lane::Undefined; LANES], "{body}");
    }
}

#[test]
fn an_undefined_thread_spoils_what_it_could_have_written() {
    assert_eq!(dispatch("64, 1, 1", "o[i] = 6 / i;")[..2], [Lane::Undefined, value([6; 4])]);
    assert_eq!(dispatch("64, 1, 1", "o[63 - i] = 6 / i;"), [Lane::Undefined; LANES]);
}
