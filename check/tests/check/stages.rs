//! The IR after every stage of the compiler computes what the source does.

use hlslsmith_compiler::{Options, Pass};
use hlslsmith_gen::Size;
use hlslsmith_hlsl::{Case, Sources};
use hlslsmith_machine::Lane;

use crate::expectation::Expectation;

fn check_generated(size: Size, cases: u64) {
    let mut judged = 0;
    for index in 0..cases {
        let shader = Expectation::generated(size, index);
        judged += u64::from(shader.runs.iter().any(|(_, run)| run.fates[0].judged() != 0));
        let wrong = shader.first_wrong_pass().map_err(|error| error.to_string());
        assert_eq!(wrong, Ok(None), "{:?}\n{}", shader.options, shader.case);
    }
    assert!(judged * 100 >= cases * 98, "only {judged} of {cases} shaders were defined");
}

#[test]
fn small_shaders_keep_their_meaning() {
    check_generated(Size::Small, 200);
}

#[test]
fn medium_shaders_keep_their_meaning() {
    check_generated(Size::Medium, 80);
}

#[test]
fn large_shaders_keep_their_meaning() {
    check_generated(Size::Large, 4);
}

pub(crate) fn written(text: &str, options: Options) -> Expectation {
    Expectation::new(Case::parse(&mut Sources::new("test.hlsl", text)).unwrap(), options)
}

/// Every stage and both back ends give `expected` in the first pixel, with all passes, none and each alone.
fn assert_gives(text: &str, zero_init: bool, expected: [u32; 4]) {
    let alone = Pass::ALL.iter().map(|&pass| vec![pass]);
    for passes in alone.chain([Vec::new(), Options::default().passes]) {
        let shader = written(text, Options { passes, zero_init, ..Options::default() });
        assert_eq!(shader.runs[0].1.lanes()[0], Lane::Value(expected.map(Some)));
        assert_eq!(
            (shader.first_wrong_pass().unwrap(), shader.blame().unwrap()),
            (None, None),
            "{:?}",
            shader.options
        );
    }
}

/// Its input is the float 4.
const DO_WHILE: &str = "// inputs: 0x40800000
    float m;
    float4 main() : SV_Target {
        int x = 0;
        float sum = 0;
        do {
            if (x % 2 == 0)
                continue;
            sum += 5;
        } while (x++ < m);
        return sum;
    }";

#[test]
fn continue_runs_a_do_while_condition() {
    assert_gives(DO_WHILE, false, [10f32.to_bits(); 4]);
}

#[test]
fn zeroing_is_repeated_on_every_trip_and_call() {
    let text = "// inputs: 3
        uint n;
        struct S { uint a[2]; uint2 b[5]; };
        void bump(out uint x) { x += 1; }
        uint4 main() : SV_Target {
            uint4 sum;
            for (uint i = 0; i < n; i++) {
                S s;
                uint x;
                s.b[i].y += 2;
                sum.xy += uint2(s.b[0].y + s.a[1], ++x);
                bump(sum.z);
            }
            return sum;
        }";
    assert_gives(text, true, [2, 3, 1, 0]);
}

#[test]
fn an_unrolled_loop_keeps_its_conditional_jumps_and_last_test() {
    let text = "// inputs: 1 3
        // inputs: 9 9
        // inputs: 0 0
        uint2 at;
        uint4 main() : SV_Target {
            uint4 r = 0;
            [unroll] for (; r.x++ < 5; r.y++) {
                if (r.x == at.x) continue;
                if (r.x == at.y) break;
                r.z += r.x;
            }
            return r;
        }";
    assert_gives(text, false, [3, 2, 2, 0]);
}

#[test]
fn known_values_end_where_another_path_may_write() {
    let text = "// inputs: 1
        // inputs: 0
        // inputs: 2
        // dialect: slang
        uint k;
        uint4 main() : SV_Target {
            uint a[3] = { 1, 2, 3 };
            uint source = k + 4, copy = source, both, fallen = 7;
            if (k == 1) { a[k] = 9; source = 0; both = 6; } else { a[1] = 2; both = 6; }
            switch (k) { case 1: fallen = 8; case 2: fallen += 10; }
            return uint4(a[1], copy + source, both, fallen);
        }";
    assert_gives(text, false, [9, 5, 6, 18]);
}

#[test]
fn a_flattened_arm_may_write_its_condition() {
    let text = "// inputs: 1
        // inputs: 0
        uint k;
        uint4 main() : SV_Target {
            bool c = k;
            uint2 v = uint2(k, 5);
            [flatten] if (c) { c = false; v = v.yx; } else { v.y = v.x; c = true; }
            return uint4(v, c, 0);
        }";
    assert_gives(text, false, [5, 1, 0, 0]);
}

/// The reference defines every thread, and the IR agrees with it after each pass.
fn assert_lowered(text: &str) {
    for passes in [Vec::new(), Options::default().passes] {
        let shader = written(text, Options { passes, ..Options::default() });
        assert!(
            shader
                .runs
                .iter()
                .all(|(_, run)| run.coverage(None).compared > 0 && run.coverage(None).skipped == 0)
        );
        assert_eq!(shader.first_wrong_pass().unwrap(), None, "{text}");
    }
}

#[test]
fn parts_of_structures_are_places() {
    assert_lowered(
        "// inputs: 3
        uint n;
        struct Item { bool on; uint3 v; uint list[3]; };
        StructuredBuffer<Item> given;
        RWStructuredBuffer<Item> made;
        void twice(inout uint2 x) { x += x.yx; }
        [numthreads(4, 1, 1)]
        void main(uint id : SV_GroupIndex) {
            made[id] = given[id + 1];
            for (uint i = 0; i < n; made[id].list[i++] += id) {
                if (made[id].on = !made[id].on)
                    continue;
                twice(made[id].v.zx);
                made[id].v[i] ^= given[i].list[(id + i) % 3];
            }
        }",
    );
}

#[test]
fn handles_are_chosen_at_run_time() {
    assert_lowered(
        "// inputs: 3
        // dialect: dxil2021
        uint n;
        struct Scale { uint by; bool on; };
        ConstantBuffer<Scale> scales[2];
        Texture2D<uint2> maps[3];
        Buffer<uint> other;
        RWTexture2D<uint3> image;
        RWByteAddressBuffer raw;
        uint2 corner(Texture2D<uint2> map) { return map[uint2(1, 0)]; }
        [numthreads(2, 1, 1)]
        void main(uint id : SV_GroupIndex) {
            uint i = 0, width, height;
            do {
                maps[i].GetDimensions(width, height);
                image[uint2(id, 0)].zx += corner(maps[i]) * scales[id].by + other[i] + width + scales[i & 1].on;
                raw.Store3(12 * id, raw.Load3(12 * id).zxy + image[uint2(id, 0)]);
            } while (++i < n);
        }",
    );
}

#[test]
fn a_counter_moves_though_its_value_is_unused() {
    assert_lowered(
        "// inputs: 3
        uint n;
        RWStructuredBuffer<uint> counted;
        AppendStructuredBuffer<uint2> queue;
        [numthreads(1, 1, 1)]
        void main() {
            for (uint i = 0; i < n; i++) {
                counted.IncrementCounter();
                queue.Append(uint2(i, n));
            }
        }",
    );
}
