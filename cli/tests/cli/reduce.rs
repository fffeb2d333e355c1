//! The `reduce` command.

use crate::sandbox::{DO_WHILE, Sandbox};

#[test]
fn the_result_fails_in_the_same_way_and_the_input_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.run("reduce loop.hlsl --inject do-while-continue").exits(0).says("continue;");
    assert_eq!(sandbox.read("loop.hlsl"), DO_WHILE);
    assert!(sandbox.read("loop.reduced.hlsl").len() < DO_WHILE.len() * 2 / 3);
    sandbox
        .run("check loop.reduced.hlsl --inject do-while-continue")
        .exits(1)
        .says("wrong-result (blame: lower)");
    sandbox.run("check loop.reduced.hlsl").exits(0);
    sandbox.run("reduce loop.hlsl").exits(2).says("nothing to reduce");
}

#[test]
fn a_script_sees_the_candidate_under_the_name_of_the_file() {
    let sandbox = Sandbox::new();
    sandbox.script("test.sh", "grep -q continue loop.hlsl");
    sandbox.run("reduce loop.hlsl --test test.sh -o small.hlsl").exits(0);
    assert!(!sandbox.read("small.hlsl").contains("cbuffer"));
    sandbox.run("check small.hlsl").exits(3).says("the source writes nothing");
    sandbox.script("test.sh", "exit 1");
    sandbox.run("reduce loop.hlsl --test ./test.sh").exits(2).says("does not pass the test");
}

#[test]
fn a_file_that_cannot_be_parsed_is_reduced_as_text() {
    let sandbox = Sandbox::new();
    sandbox.write("loop.hlsl", format!("template <typename T> struct Odd {{ T needle; }};\n{DO_WHILE}"));
    sandbox.script("test.sh", "grep -qw needle loop.hlsl");
    sandbox.run("reduce loop.hlsl --test ./test.sh -o small.hlsl").exits(0);
    assert_eq!(sandbox.read("small.hlsl").trim(), "needle");
}

#[test]
fn an_output_that_is_a_link_stays_one() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink("real.hlsl", sandbox.path("link.hlsl")).unwrap();
    sandbox.run("reduce loop.hlsl --inject do-while-continue -o link.hlsl").exits(0);
    assert!(sandbox.read("real.hlsl").contains("continue;"));
}
