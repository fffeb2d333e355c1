//! What each stage makes of a shader ten times the size.

use anyhow::Result;
use hlslsmith_gen::{Options, Size, from_seed};
use hlslsmith_machine::{LANES, Word};

use crate::stages::each_stage;
use crate::{heap, timed};

/// All in one function, which is what finds quadratic passes. Each piece has nine lines.
fn shader(pieces: usize) -> String {
    let piece = |n: usize| {
        format!(
            "uint v{n} = h ^ {n}u;
            for (uint i{n} = 0; i{n} < (h & 3u) + u.x; i{n}++) {{
                if ((v{n} & 4u) != 0) {{ v{n} += i{n}; continue; }}
                switch (v{n} & 3u) {{ case 0: v{n} *= 5u; break; default: a[h & 3u] += v{n}; break; }}
                uint j = 0;
                do {{ if (v{n} + j == u.y) break; v{n} = mix(v{n}, j); }} while (++j < 2u);
            }}
            if (v{n} == u.z) return h;
            h = mix(h, v{n} + a[{n} & 3]);\n"
        )
    };
    format!(
        "// inputs: 1 2 3 4
        cbuffer C {{ uint4 u; }};
        uint mix(uint h, uint v) {{ if (v == 7u) return h; return h * 31u + v; }}
        uint4 main(float4 p : SV_Position) : SV_Target {{
            uint h = (uint)p.x + 8u * (uint)p.y, a[4] = {{ 1u, 2u, 3u, 4u }};
            {}return h;
        }}",
        (0..pieces).map(piece).collect::<String>()
    )
}

/// Each stage's least time in several runs, and its peak memory.
fn costs(pieces: usize) -> Result<Vec<(&'static str, f64, f64)>> {
    let mut costs = Vec::new();
    each_stage(&shader(pieces), &mut |name, run| {
        // Holding the rows that earlier runs left for reuse makes this one allocate all of its own.
        let spare: Vec<Word> = (0..1000).map(|_| [0; LANES].into()).collect();
        let bytes = heap::peak(&mut *run);
        drop(spare);
        costs.push((name, (0..9).map(|_| timed(&mut *run).1).fold(f64::INFINITY, f64::min), bytes));
    })?;
    Ok(costs)
}

/// The bytes, seconds and peak memory of many shaders. The generator has only its own three sizes.
fn generating(size: Size) -> [f64; 3] {
    let generate = |index| from_seed(1, index, &Options { size, ..crate::plain_shaders() }).to_string().len();
    let (bytes, seconds) = timed(|| (0..500).map(generate).sum::<usize>());
    [bytes as f64, seconds, (0..500).map(|index| heap::peak(|| _ = generate(index))).sum()]
}

pub(crate) fn ten_times() -> Result<()> {
    let (small, large) = (generating(Size::Small), generating(Size::Large));
    let [bytes, time, memory] = [0, 1, 2].map(|index| large[index] / small[index]);
    println!("  {:<15} time {time:>5.1}, memory {memory:>5.1}, for {bytes:.1} times the text", "generate");
    let (mut small, mut large) = (costs(20)?, costs(200)?);
    // In turns, so that a busy spell of the machine does not fall on one size alone.
    for _ in 0..4 {
        for (least, pieces) in [(&mut small, 20), (&mut large, 200)] {
            least.iter_mut().zip(costs(pieces)?).for_each(|(least, cost)| least.1 = least.1.min(cost.1));
        }
    }
    for (small, large) in small.into_iter().zip(large) {
        println!("  {:<15} time {:>5.1}, memory {:>5.1}", small.0, large.1 / small.1, large.2 / small.2);
    }
    Ok(())
}
