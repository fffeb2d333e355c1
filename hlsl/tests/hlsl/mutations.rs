//! Whatever is done to a shader's text, the answer is a program or an error that can be shown.

use hlslsmith_hlsl::{Case, Dialect, Sources, check};

use crate::{EVERYTHING, printed};

const MACROS: &str =
    "#define F(a, ...) a ## 1 + #a __VA_ARGS__\n#if defined(F) && 1\n#define G F\n#else\n#line 3\n#endif\n";
const SPARES: &str = "F( G ) \" /* \\ # ## é \0 \n void struct float4 bool [] [2] {} 0 -1 4294967295 1e99 .xyzw main out static";

/// Runs of word characters, and single others.
fn pieces(text: &str) -> Vec<&[u8]> {
    text.as_bytes().chunk_by(|a, b| a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric()).collect()
}

#[test]
fn mutated_shaders_never_panic() {
    let text = format!("{MACROS}{EVERYTHING}");
    let original = pieces(&text);
    let spares: Vec<&[u8]> = SPARES.split(' ').map(str::as_bytes).collect();
    let (mut rng, mut parsed, mut accepted) = (fastrand::Rng::with_seed(1), 0, 0);
    for _ in 0..20_000 {
        let mut mutant = original.clone();
        for _ in 0..rng.u32(1..3) {
            let at = rng.usize(..mutant.len());
            let is_alike =
                |other: &&[u8]| other[0].is_ascii_alphanumeric() == mutant[at][0].is_ascii_alphanumeric();
            match rng.u32(..8) {
                0 => drop(mutant.drain(at..mutant.len().min(at + rng.usize(1..6)))),
                1 => mutant.insert(at, rng.choice(&spares).unwrap()),
                2 => mutant[at] = rng.choice(&spares).unwrap(),
                _ => {
                    mutant[at] =
                        std::iter::repeat_with(|| *rng.choice(&original).unwrap()).find(is_alike).unwrap()
                }
            }
        }
        let mut sources = Sources::new("test.hlsl", String::from_utf8_lossy(&mutant.concat()));
        let result = Case::parse(&mut sources).and_then(|case| {
            parsed += 1;
            let program = check(&case.unit, *rng.choice(Dialect::ALL).unwrap())?;
            assert_eq!(printed(&case.to_string()), case.to_string());
            Ok(program)
        });
        match result {
            Ok(_) => accepted += 1,
            Err(error) => assert!(sources.render(&error).contains("test.hlsl:")),
        }
    }
    assert!(accepted > 1000 && parsed > accepted + 1000, "{parsed} parsed, {accepted} accepted");
}
