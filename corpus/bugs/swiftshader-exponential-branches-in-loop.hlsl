// SwiftShader from Chromium 156.0.8078.159 (Debian 12), driver: pipeline creation takes exponential time.
// Command:  glslang -D -V -e main -S frag FILE (16.6), drawn on 8x8 pixels.
// Expected: a quick draw, as on lavapipe 26.2.3. Actual: CPU time doubles with each if-else in the loop
// (0.1 s for 18, 0.4 s for 20); with these 30 it is reported as a hang.
// Likely cause, from reading its source: Function::ExistsPath marks a block when it leaves the queue, not when it enters.
// check: --target glslang --oracle gpu --adapter SwiftShader --time-limit 5s
// inputs: 2
cbuffer Inputs : register(b0) { uint4 u; };
uint4 main(float4 pos : SV_Position) : SV_Target
{
    uint h = pos.x;
    [loop] for (uint i = 0; i < u.x; i++) {
        [branch] if (h & 4) h += 1; else h *= 3;
        [branch] if (h & 4) h += 2; else h *= 3;
        [branch] if (h & 4) h += 3; else h *= 3;
        [branch] if (h & 4) h += 4; else h *= 3;
        [branch] if (h & 4) h += 5; else h *= 3;
        [branch] if (h & 4) h += 6; else h *= 3;
        [branch] if (h & 4) h += 7; else h *= 3;
        [branch] if (h & 4) h += 8; else h *= 3;
        [branch] if (h & 4) h += 9; else h *= 3;
        [branch] if (h & 4) h += 10; else h *= 3;
        [branch] if (h & 4) h += 11; else h *= 3;
        [branch] if (h & 4) h += 12; else h *= 3;
        [branch] if (h & 4) h += 13; else h *= 3;
        [branch] if (h & 4) h += 14; else h *= 3;
        [branch] if (h & 4) h += 15; else h *= 3;
        [branch] if (h & 4) h += 16; else h *= 3;
        [branch] if (h & 4) h += 17; else h *= 3;
        [branch] if (h & 4) h += 18; else h *= 3;
        [branch] if (h & 4) h += 19; else h *= 3;
        [branch] if (h & 4) h += 20; else h *= 3;
        [branch] if (h & 4) h += 21; else h *= 3;
        [branch] if (h & 4) h += 22; else h *= 3;
        [branch] if (h & 4) h += 23; else h *= 3;
        [branch] if (h & 4) h += 24; else h *= 3;
        [branch] if (h & 4) h += 25; else h *= 3;
        [branch] if (h & 4) h += 26; else h *= 3;
        [branch] if (h & 4) h += 27; else h *= 3;
        [branch] if (h & 4) h += 28; else h *= 3;
        [branch] if (h & 4) h += 29; else h *= 3;
        [branch] if (h & 4) h += 30; else h *= 3;
    }
    return h;
}
