//! The container's checksum: MD5's block function with a padding of its own, so no MD5 library computes it.

use std::sync::LazyLock;

use crate::words::Words;

const BLOCK: usize = 64;
const ROTATIONS: [[u32; 4]; 4] = [[7, 12, 17, 22], [5, 9, 14, 20], [4, 11, 16, 23], [6, 10, 15, 21]];

/// RFC 1321's table T.
static SINES: LazyLock<[u32; 64]> =
    LazyLock::new(|| std::array::from_fn(|step| ((step as f64 + 1.0).sin().abs() * 4_294_967_296.0) as u32));

pub(crate) fn checksum(message: &[u8]) -> [u32; 4] {
    let (whole, tail) = message.split_at(message.len() - message.len() % BLOCK);
    let ending = ending(tail, (message.len() as u32).wrapping_mul(8));
    let blocks = whole.chunks_exact(BLOCK).chain(ending.chunks_exact(BLOCK));
    blocks.fold([0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476], compress)
}

/// The last one or two blocks. The very last starts with the length in bits and ends with a word made from it.
fn ending(tail: &[u8], bits: u32) -> Vec<u8> {
    let mut ending = [tail, &[0x80]].concat();
    let last_block = if tail.len() < BLOCK - 8 { 0 } else { BLOCK };
    ending.resize(last_block + BLOCK - 8, 0);
    ending.splice(last_block..last_block, bits.to_le_bytes());
    ending.extend((bits >> 2 | 1).to_le_bytes());
    ending
}

fn compress(state: [u32; 4], block: &[u8]) -> [u32; 4] {
    let mut words = Words::new(block);
    let words: [u32; 16] = std::array::from_fn(|_| words.next().unwrap_or_default());
    let [mut a, mut b, mut c, mut d] = state;
    for (step, &sine) in SINES.iter().enumerate() {
        let (mixed, word) = match step / 16 {
            0 => (b & c | !b & d, step),
            1 => (d & b | !d & c, 5 * step + 1),
            2 => (b ^ c ^ d, 3 * step + 5),
            _ => (c ^ (b | !d), 7 * step),
        };
        let sum = a.wrapping_add(mixed).wrapping_add(sine).wrapping_add(words[word % 16]);
        (a, b, c, d) = (d, b.wrapping_add(sum.rotate_left(ROTATIONS[step / 16][step % 4])), b, c);
    }
    std::array::from_fn(|index| state[index].wrapping_add([a, b, c, d][index]))
}

#[cfg(test)]
mod tests {
    use super::checksum;

    #[test]
    fn matches_known_sums_with_either_padding() {
        for (length, expected) in [
            (0, "140d60f6b775e2ba4e4abed401b2e9a1"),
            (55, "842e55534ba93daa93e94bd5af9b0c03"),
            (56, "00f9cc964ff2ec81959d4a3f092ce63f"),
            (60, "d98a05681c6f0439ba5a8dab5efe1853"),
            (64, "f42eb06ca921c878e435e3b8d4f92b13"),
            (120, "882fce4f4c95194392e7adefd53fe343"),
        ] {
            let message: Vec<u8> = (0..length).collect();
            let in_file_order = checksum(&message).map(|word| format!("{:08x}", word.swap_bytes())).concat();
            assert_eq!(in_file_order, expected, "{length} bytes");
        }
    }
}
