//! Resources, vertex buffers, the rasteriser and the depth test, through vkd3d's format.

use super::*;

const PASS_ON: &str = "[rtv 0]
        size (2d, 4, 4)
        [input layout]
        0 r32g32b32a32-float POSITION
        1 r32-float T
        [vertex shader]
        void main(float4 p : position, float t : T, out float4 o : sv_position, out float a : A, out float b : B, out float c : C)
        { o = p; a = b = c = t; }";

#[test]
fn inputs_are_interpolated_as_their_modifiers_say() {
    // At (0, 2) the second corner counts 3/16 on the screen, and with its w of 2 a half as much before weighing.
    let text = "
        [vb 0]
        -1.0 -1.0 0.0 1.0   -2.0 6.0 0.0 2.0   3.0 -1.0 0.0 1.0
        [vb 1]
        1.0 30.0 1.0
        [pixel shader]
        float4 main(float4 p : sv_position, float a : A, noperspective float b : B, nointerpolation float c : C) : sv_target
        { return float4(a, b, c, p.w * 29); }
        [test]
        draw triangle list 3
        probe (0, 2) f32(4, 6.4375, 1, 32) 1";
    assert_outcomes(&format!("{PASS_ON}{text}"), &[PASSED]);
}

#[test]
fn a_pixel_on_a_shared_edge_belongs_to_one_triangle() {
    let text = "
        [vb 0]
        -1.0 -1.0 0.0 1.0   -1.0 1.0 0.0 1.0   1.0 -1.0 0.0 1.0   1.0 1.0 0.0 1.0
        [vb 1]
        1.0 2.0 3.0 4.0
        [pixel shader]
        float4 main(float4 p : sv_position, nointerpolation float a : A, bool front : sv_isfrontface) : sv_target
        { return float4(a, front, 0, 0); }
        [test]
        draw triangle strip 4
        probe (0, 1) f32(1, 1)
        probe (1, 1) f32(2, 1)
        clear rtv 0 9 9 9 9
        draw triangle strip 3
        probe (1, 1) f32(9, 9)
        draw triangle list 3 1 1
        probe (1, 1) f32(2, 0)";
    assert_outcomes(&format!("{PASS_ON}{text}"), &[PASSED; 4]);
}

#[test]
fn the_depth_test_guards_every_target() {
    let text = "[rtv 0]
        size (2d, 4, 4)
        [rtv 1]
        format r32-uint
        size (2d, 4, 4)
        [dsv]
        size (2d, 4, 4)
        [pixel shader]
        float k;
        void main(out float4 a : sv_target0, out uint b : sv_target1, out float d : sv_depth) { a = k; b = k * 8; d = k; }
        [test]
        clear dsv 1.0
        uniform 0 float 0.5
        draw quad
        uniform 0 float 0.75
        draw quad
        probe rtv 1 (0, 0) u32(4)
        probe dsv (0, 0) f32(0.5)
        depth greater
        uniform 0 float 2
        draw quad
        probe (0, 0) f32(2)
        probe dsv (0, 0) f32(1)";
    assert_outcomes(text, &[PASSED; 4]);
}

#[test]
fn textures_samplers_and_counters_are_bound_by_register() {
    let text = "[require]
        shader model >= 5.0
        [rtv 0]
        format r32-float
        size (2d, 2, 1)
        [sampler 2]
        filter linear linear linear
        address wrap clamp clamp
        [srv 1]
        format r32-float
        size (2d, 2, 1)
        1.0 5.0
        [uav 3]
        size (counter_buffer, 1)
        40
        [pixel shader]
        Texture2D<float> t : register(t1);
        SamplerState s : register(s2);
        RWStructuredBuffer<uint> u : register(u3);
        float4 main() : sv_target { u.IncrementCounter(); return t.SampleLevel(s, float2(0.125, 0.5), 0) + 1; }
        [test]
        draw quad
        probe (1, 0) f32(3)
        probe uav 3 (0) u32(42)
        copy rtv 0 srv 1
        draw quad
        probe (1, 0) f32(4)";
    assert_outcomes(text, &[PASSED; 3]);
}
