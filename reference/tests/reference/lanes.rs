//! Lanes that see each other: waves, quads, helper lanes, shared memory and atomics.

use std::sync::Arc;

use hlslsmith_hlsl::Dialect::{Dxil2021, Portable};
use hlslsmith_machine::{Environment, Fill, Lane, Observation, WAVE_SIZES};
use hlslsmith_reference::Source;

use crate::{assert_pixels, checked, value};

/// `text` is the body of `main`, after any declarations and `---`. Thread `i` gives its result in `r`.
fn dispatch(threads: u32, wave: u32, text: &str) -> Observation {
    let (declarations, body) = text.split_once("---").unwrap_or(("", text));
    let text = format!(
        "RWStructuredBuffer<int4> o; {declarations}
        [numthreads({threads}, 1, 1)] void main(uint i : SV_GroupIndex) {{ int4 r = 0; {body} o[i] = r; }}"
    );
    let program = checked(Dxil2021, &text);
    let environment = Environment { wave, ..Fill::default().environment(&program.interface, &[], None) };
    Source { program: &program, settings: Default::default() }.run(&Arc::new(environment), None)
}

/// The first component in each thread.
fn firsts(threads: u32, wave: u32, text: &str) -> Vec<Option<i32>> {
    let first =
        |lane: Lane| if let Lane::Value([word, ..]) = lane { word.map(u32::cast_signed) } else { None };
    dispatch(threads, wave, text).lanes().into_iter().take(threads as usize).map(first).collect()
}

#[track_caller]
fn assert_firsts<const N: usize>(wave: u32, text: &str, expected: [i32; N]) {
    assert_eq!(firsts(N as u32, wave, text), expected.map(Some), "{text}");
}

#[test]
fn each_operation_sees_the_active_lanes_of_its_own_wave() {
    for (operation, expected) in [
        ("WaveActiveSum(i)", [5, 0, 5, 5, 9, 9]),
        ("WavePrefixSum(i + 1)", [0, 0, 1, 4, 0, 5]),
        ("WavePrefixProduct(i + 2)", [1, 0, 2, 8, 1, 6]),
        ("WaveActiveMin(2 - (int)i)", [-1, 0, -1, -1, -3, -3]),
        ("WaveActiveMin(2 - i)", [0, 0, 0, 0, -3, -3]),
        ("WaveActiveBitXor(i)", [1, 0, 1, 1, 1, 1]),
        ("WaveActiveBallot(i != 2).x", [9, 0, 9, 9, 3, 3]),
        ("WavePrefixCountBits(true)", [0, 0, 1, 2, 0, 1]),
        ("WaveReadLaneFirst(i + 7)", [7, 0, 7, 7, 11, 11]),
        ("WaveIsFirstLane()", [1, 0, 0, 0, 1, 0]),
        ("WaveActiveAllEqual(i / 3)", [0, 0, 0, 0, 1, 1]),
        ("WaveMatch(i & 1).x", [5, 0, 5, 8, 1, 2]),
        ("WaveMultiPrefixSum(10u, WaveMatch(i & 1))", [0, 0, 10, 0, 0, 0]),
    ] {
        assert_firsts(4, &format!("if (i != 1) r = {operation};"), expected);
    }
}

#[test]
fn a_wave_may_have_any_size_in_a_group_of_any_size() {
    for wave in WAVE_SIZES {
        let expected: Vec<_> =
            (0..200).map(|thread| Some(wave.min(200 - thread / wave * wave) as i32)).collect();
        let text = "RWStructuredBuffer<uint> counts; [numthreads(200, 1, 1)] void main(uint i : SV_GroupIndex) { counts[i] = WaveActiveCountBits(true); }";
        let program = checked(Portable, text);
        let environment = Environment { wave, ..Fill::default().environment(&program.interface, &[], None) };
        let run =
            Source { program: &program, settings: Default::default() }.run(&Arc::new(environment), None);
        let counts: Vec<_> =
            run.surfaces[0].rows[..200].iter().map(|row| Some(row.words[0] as i32)).collect();
        assert_eq!(counts, expected, "{wave}");
    }
}

#[test]
fn lanes_that_leave_a_loop_are_apart_until_it_ends() {
    let count = "WaveActiveCountBits(true)";
    assert_firsts(
        4,
        &format!("for (uint k = 0;; k++) if (k == i / 3) {{ r = {count}; break; }}"),
        [3, 3, 3, 1],
    );
    assert_firsts(4, &format!("for (uint k = 0;; k++) if (k == i / 3) break; r = {count};"), [4; 4]);
    assert_firsts(4, &format!("for (uint k = 0; k < 2; k++, r += {count}) if (i == k) continue;"), [8; 4]);
}

#[test]
fn a_lane_that_is_not_there_has_no_value() {
    assert_eq!(firsts(4, 4, "if (i != 1) r = WaveReadLaneAt(i, 1) + 1;"), [None, Some(0), None, None]);
}

#[test]
fn an_undefined_lane_spoils_its_wave_and_no_other() {
    let lanes = firsts(8, 4, "int a[2] = { 1, 2 }; r = WaveActiveSum(a[i == 6 ? 2 + i : 0]);");
    assert_eq!(lanes, [[Some(4); 4], [None; 4]].concat());
}

#[test]
fn lanes_that_fall_into_a_case_may_or_may_not_join_the_others() {
    assert_eq!(
        firsts(4, 4, "switch (i & 1) { case 0: r++; case 1: r += WaveActiveCountBits(true); }"),
        [None; 4]
    );
}

#[test]
fn a_discarded_pixel_feeds_derivatives_and_stays_out_of_waves() {
    let kept = |x: i32, y: i32, words| if x & 1 == 0 && y & 1 == 0 { Lane::Discarded } else { value(words) };
    let discard = "if (((x | y) & 1) == 0) discard;";
    assert_pixels(
        Dxil2021,
        &format!(
            "{discard} float v = x * x + 3 * y; return int4(ddx_fine(v), ddy_fine(v), QuadReadLaneAt((uint)IsHelperLane(), 0), QuadReadAcrossDiagonal(x));"
        ),
        |x, y| kept(x, y, [2 * (x & !1) + 1, 3, 1, x ^ 1]),
    );
    assert_pixels(Dxil2021, &format!("{discard} return WaveActiveCountBits(true);"), |x, y| {
        kept(x, y, [24; 4])
    });
}

#[test]
fn a_derivative_needs_its_whole_quad() {
    assert_pixels(Portable, "if (x == 2) return 0; return ddx_fine(pos.x);", |x, _| match x {
        2 => value([0; 4]),
        3 => Lane::Undefined,
        _ => value([1; 4]),
    });
}

#[test]
fn a_barrier_orders_shared_memory() {
    let exchange = |barrier| format!("groupshared int s[4]; --- s[i] = 10 * i; {barrier} r = s[3 - i];");
    assert_firsts(4, &exchange("GroupMemoryBarrierWithGroupSync();"), [30, 20, 10, 0]);
    for too_weak in [
        "",
        "GroupMemoryBarrier();",
        "DeviceMemoryBarrierWithGroupSync();",
        "if (i < 3) GroupMemoryBarrierWithGroupSync();",
    ] {
        assert_eq!(firsts(4, 4, &exchange(too_weak)), [None; 4], "{too_weak}");
    }
}

#[test]
fn what_depends_on_the_order_of_atomics_is_not_compared() {
    let after = |update| {
        format!(
            "groupshared int s; --- if (i == 0) s = 1; GroupMemoryBarrierWithGroupSync(); int old; {update}; GroupMemoryBarrierWithGroupSync(); r.x = s;"
        )
    };
    assert_firsts(4, &after("InterlockedAdd(s, i)"), [7; 4]);
    assert_firsts(4, &after("InterlockedMin(s, 1 - (int)i)"), [-2; 4]);
    // A float becomes a `uint`, but for a minimum or a maximum an `int`.
    assert_eq!(dispatch(4, 4, &after("InterlockedAdd(s, -1.5 * i)")).lanes()[3], Lane::Undefined);
    assert_firsts(4, &after("InterlockedMin(s, -1.5 * i)"), [-4; 4]);
    assert_eq!(firsts(4, 4, &after("InterlockedExchange(s, i, old)")), [None; 4]);
    let tickets = dispatch(4, 4, &after("InterlockedAdd(s, 2, r.y)"));
    assert_eq!(tickets.lanes()[..4], [Lane::Value([Some(9), None, Some(0), Some(0)]); 4]);
}
