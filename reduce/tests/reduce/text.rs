//! Text that the parser cannot read.

use std::ops::ControlFlow;

use hlslsmith_reduce::{Error, Reduced, reduce_text};

use crate::on_one_line;

const SHADER: &str = "Texture2D<float4> image; SamplerState état;
template <typename T> T twice(T value) { return value + value; }
float4 main(float2 uv : UV) : SV_Target {
    float4x4 turn = (float4x4)0;
    if (uv.x > 0) { return mul(turn, twice(image.Sample(état, (uv * 2)))); }
    return 0;
}
";

fn shrink(text: &str, jobs: usize, test: fn(&str) -> bool) -> Result<Reduced, Error> {
    reduce_text(text, jobs, &|text, _| test(text), &mut |_| ControlFlow::Continue(()))
}

fn samples_with_balanced_brackets(text: &str) -> bool {
    let balanced = |open, close| text.matches(open).count() == text.matches(close).count();
    text.contains("Sample(état") && balanced('(', ')') && balanced('{', '}')
}

#[test]
fn lines_brackets_and_tokens_go_whatever_the_number_of_jobs() {
    for jobs in [1, 3] {
        let reduced = shrink(SHADER, jobs, samples_with_balanced_brackets).unwrap();
        assert_eq!(on_one_line(&reduced.text), "Sample(état)");
    }
}

#[test]
fn any_text_can_shrink_to_nothing() {
    for text in ["", "\n\n", ")(][ \"é /* {"] {
        let reduced = shrink(text, 1, |_| true).unwrap();
        assert_eq!(reduced.text, "");
        assert!(reduced.empty_is_interesting);
    }
}

#[test]
fn text_that_fails_the_test_is_an_error() {
    assert!(matches!(shrink(SHADER, 1, |_| false), Err(Error::NotInteresting)));
}
