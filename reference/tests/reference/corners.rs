//! Corners of the language that other people's tests reach.

use crate::{Dialect, assert_gives, assert_undefined};

#[test]
fn a_store_through_a_cast_to_a_shorter_array_keeps_the_rest() {
    let text = "int a[2][3] = { 1, 2, 3, 4, 5, 6 }, b[2][2] = { 7, 8, 9, 10 };
        (int[2][2])a = b;
        return int4(a[0][2], a[1][0], a[1][1], a[1][2]);";
    assert_gives(Dialect::Fxc, text, [9, 10, 5, 6]);
}

#[test]
fn a_sum_of_literals_past_32_bits_is_open_in_fxc() {
    let text = "uint a = 3000000000 + 3000000000; return a;";
    assert_undefined(Dialect::Fxc, text);
    assert_gives(Dialect::Vkd3d, text, [1_705_032_704; 4]);
}
