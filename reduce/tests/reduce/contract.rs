//! What the reducer promises whatever the predicate is.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::Mutex;

use hlslsmith_hlsl::{Dialect, check, count_tokens};
use hlslsmith_machine::Lane;
use hlslsmith_reduce::{Error, Progress, Settings, reduce};

use crate::{LONG, differs_in_slang, lanes, parse, reduce_with};

/// Accepts about one text in four for no reason, which leads the reducer through shapes that no bug would.
fn capricious(seed: usize) -> impl Fn(&str) -> bool + Sync {
    let original = parse(LONG).to_string();
    move |text| {
        let hash = text.bytes().fold(seed, |hash, byte| hash.wrapping_mul(131).wrapping_add(byte.into()));
        text == original || ((hash >> 7).is_multiple_of(4) && count_tokens(text) > 150)
    }
}

#[test]
fn the_predicate_sees_only_defined_shaders_and_none_twice() {
    for seed in 0..4 {
        let seen = Mutex::new(HashSet::new());
        let predicate = capricious(seed);
        let reduced = reduce_with(LONG, 2, |text| {
            assert!(seen.lock().unwrap().insert(text.to_owned()), "tested twice:\n{text}");
            let case = parse(text);
            assert_eq!(case.dialect, Some(Dialect::Fxc));
            assert!(check(&case.unit, Dialect::Fxc).unwrap().refusals.is_empty(), "{text}");
            let is_defined = |lane: &Lane| matches!(lane, Lane::Value(_) | Lane::Discarded);
            assert!(lanes(text, Dialect::Fxc).iter().all(is_defined), "{text}");
            predicate(text)
        });
        assert_eq!(reduced.tests, seen.lock().unwrap().len());
        assert!(reduced.tokens < count_tokens(LONG) / 2);
    }
}

#[test]
fn the_number_of_jobs_does_not_change_the_result() {
    let results = [1, 2, 5].map(|jobs| reduce_with(LONG, jobs, capricious(9)).text);
    assert_eq!(results[0], results[1]);
    assert_eq!(results[0], results[2]);
}

#[test]
fn a_wrong_result_takes_few_tests() {
    let reduced = reduce_with(LONG, 1, differs_in_slang);
    assert!(differs_in_slang(&reduced.text));
    assert!(reduced.tokens <= 30 && reduced.tests <= 200, "{reduced:?}");
    assert!(!reduced.empty_is_interesting && !reduced.stopped);
}

#[test]
fn an_input_that_fails_the_test_is_an_error() {
    let result =
        reduce(&parse(LONG), &Settings::default(), &|_, _| false, &mut |_| ControlFlow::Continue(()));
    assert!(matches!(result, Err(Error::NotInteresting)));
}

#[test]
fn an_invalid_input_is_an_error() {
    let case = parse("float4 main() : SV_Target { return missing; }");
    let result = reduce(&case, &Settings::default(), &|_, _| true, &mut |_| ControlFlow::Continue(()));
    assert!(matches!(result, Err(Error::Invalid(_))));
}

#[test]
fn a_predicate_that_holds_for_the_empty_shader_is_noted() {
    assert!(reduce_with(LONG, 1, |_| true).empty_is_interesting);
}

#[test]
fn stopping_gives_the_best_text_so_far() {
    let mut improvements: Vec<String> = Vec::new();
    let mut progress = |progress: &Progress| {
        if progress.improved {
            improvements.push(progress.text.to_owned());
        }
        if improvements.len() < 4 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let reduced =
        reduce(&parse(LONG), &Settings::default(), &|text, _| differs_in_slang(text), &mut progress).unwrap();
    assert!(reduced.stopped);
    assert_eq!(improvements.len(), 4);
    assert_eq!(reduced.text, improvements[3]);
}

#[test]
fn an_unset_variable_is_never_read_even_for_nothing() {
    let shader = "int main() : SV_Target { int a = 1; int b = a * 3; return 2; }";
    let reduced = reduce_with(shader, 1, |text| text.contains("a *"));
    assert!(reduced.text.contains("int a = 0"), "{}", reduced.text);
}

#[test]
fn an_original_with_undefined_lanes_is_still_reduced() {
    let shader = "uint main(float4 p : SV_Position) : SV_Target {
        uint table[4] = { 1, 2, 3, 4 };
        uint extra = 7 * table[1];
        return table[(uint)p.x] + extra;
    }";
    let undefined =
        |text: &str| lanes(text, Dialect::Fxc).iter().filter(|&lane| *lane == Lane::Undefined).count();
    let reduced = reduce_with(shader, 1, |text| undefined(text) > 0);
    assert!(reduced.tokens < count_tokens(shader) - 10, "{}", reduced.text);
    assert!(undefined(&reduced.text) <= undefined(shader));
}

#[test]
fn an_unset_variable_is_never_passed_as_inout() {
    let shader = "void f(inout int a) {} void main() { int b = 1; f(b); }";
    let reduced = reduce_with(shader, 1, |text| text.contains("inout") && text.contains("f(b)"));
    assert!(reduced.text.contains("int b = 0"), "{}", reduced.text);
}

#[test]
fn the_interface_stays_one_that_other_tools_can_run() {
    let shader = "uint4 main(float4 p : SV_Position) : SV_Target { return p.x; }";
    let has_vector_result =
        |text: &str| ["2 main", "3 main", "4 main"].iter().any(|each| text.contains(each));
    let reduced = reduce_with(shader, 1, |text| text.contains("SV_Position") && has_vector_result(text));
    assert!(reduced.text.starts_with("int4 main(float a : SV_Position)"), "{}", reduced.text);
}

#[test]
fn results_and_out_parameters_stay_set() {
    let shader = "void f(out int n) { n = 3; } int main() : SV_Target { int n; f(n); discard; return n; }";
    let reduced =
        reduce_with(shader, 1, |text| ["out", "Target", "discard"].iter().all(|word| text.contains(word)));
    assert!(reduced.text.contains("a = 0;") && reduced.text.contains("return 0;"), "{}", reduced.text);
}

#[test]
fn the_result_relies_on_zeroed_variables_only_if_the_predicate_does() {
    let case = parse("int main() : SV_Target { int n; int m = 2; n += m; return n * 7; }");
    let settings = Settings { zero_init: true, ..Settings::default() };
    let shrink = |test: fn(&str) -> bool| {
        reduce(&case, &settings, &|text, _| test(text), &mut |_| ControlFlow::Continue(())).unwrap().text
    };
    assert!(shrink(|text| text.contains("+=")).contains("int a = 0;"));
    assert!(
        shrink(|text| text.contains("+=") && (text.contains("int n;") || text.contains("int a;")))
            .contains("int a;")
    );
}

#[test]
fn a_lane_that_is_undefined_already_is_no_room_for_signed_overflow() {
    let text = "int main(float4 p : SV_Position) : SV_Target {
        int x = (int)p.x, most = 0x7fffffff, a[2] = { 1, 2 };
        if (x == 1) a[x + 1] = 0;
        if (x == 2) { most -= x; most += x; }
        return most ^ a[0] ^ a[1];
    }";
    let overflows = |text: &str| lanes(text, Dialect::Dxil2021) != lanes(text, Dialect::Dxc2021);
    let test = |text: &str| {
        assert!(!overflows(text), "{text}");
        text.contains("x == 2") && text.contains("+= x") && text.contains("0x7fffffff")
    };
    let settings = Settings { dialect: Dialect::Dxil2021, ..Settings::default() };
    let reduced =
        reduce(&parse(text), &settings, &|text, _| test(text), &mut |_| ControlFlow::Continue(())).unwrap();
    assert!(reduced.tests > 10 && !reduced.text.contains("x == 1"), "{reduced:?}");
}
