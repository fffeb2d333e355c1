//! Input sets for a case that names none.

use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::typed::{Program, Storage};

/// For each word of the constant buffer, whether a `float` member has it.
pub fn float_words(program: &Program) -> Vec<bool> {
    let mut is_float = vec![false; program.constant_words];
    for variable in &program.variables {
        let Storage::Uniform(words) = &variable.storage else { continue };
        for (component, &word) in words.iter().enumerate() {
            if let Some(is_float) = is_float.get_mut(word as usize) {
                *is_float = matches!(variable.ty.component(component), Scalar::Half | Scalar::Float);
            }
        }
    }
    is_float
}

/// Six sets, the same ones each time. Most words are small, since they often bound loops or index arrays, and
/// the words of `float` members hold floats on which arithmetic stays exact.
pub fn default_inputs(program: &Program) -> Vec<Vec<u32>> {
    let is_float = float_words(program);
    if is_float.is_empty() {
        return vec![Vec::new()];
    }
    let scatter = |word: u32, salt: u32| {
        (word + salt).wrapping_mul(0x9e37_79b9).rotate_left(13).wrapping_mul(0x85eb_ca6b)
    };
    let patterns: [&dyn Fn(u32) -> u32; 6] = [
        &|word| word % 8 + 1,
        &|_| 0,
        &|word| scatter(word, 1) >> 30,
        &|word| scatter(word, 2) >> 28,
        &|word| (scatter(word, 3) >> 27).wrapping_sub(12),
        &|word| scatter(word, 4),
    ];
    let encode = |bits: u32, is_float: bool| if is_float { f32::from(bits as i8).to_bits() } else { bits };
    let set = |pattern: &&dyn Fn(u32) -> u32| {
        is_float.iter().zip(0..).map(|(&is_float, word)| encode(pattern(word), is_float)).collect()
    };
    patterns.iter().map(set).collect()
}
