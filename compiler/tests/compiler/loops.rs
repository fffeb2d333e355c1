//! Snapshots of the IR, the TPF and the SPIR-V of each form of loop.

use hlslsmith_compiler::{LoopForm, Options, ValueForm, disassemble_spirv, emit_spirv, emit_tpf};

use crate::compile;

fn shader(looped: &str) -> String {
    format!(
        "uint n;\nuint main() : SV_Target {{\n    uint i = 0, sum = 0;\n    {looped}\n    return sum;\n}}\n"
    )
}

/// The function alone, without the declarations before it.
fn spirv(text: &str, options: &Options) -> String {
    let listing = disassemble_spirv(&emit_spirv(&compile(text, options).unwrap(), options).unwrap()).unwrap();
    let lines = listing.lines().skip_while(|line| !line.contains("OpFunction "));
    lines.flat_map(|line| [line, "\n"]).collect()
}

fn all_forms(looped: &str) -> String {
    let (text, options) = (shader(looped), Options::default());
    let module = compile(&text, &options).unwrap();
    let tpf = hlslsmith_tpf::disassemble(&emit_tpf(&module, &options).unwrap()).unwrap();
    format!("{text}\n-- IR\n{module}\n-- TPF\n{tpf}\n-- SPIR-V\n{}", spirv(&text, &options))
}

#[test]
fn for_loop() {
    insta::assert_snapshot!(all_forms("for (; i < n; i++) { if (i & 1) continue; sum += i; }"));
}

#[test]
fn while_loop() {
    insta::assert_snapshot!(all_forms("while (i++ < n) { if (i & 1) continue; sum += i; }"));
}

#[test]
fn do_while_loop() {
    insta::assert_snapshot!(all_forms("do { if (i & 1) continue; sum += 5; } while (i++ < n);"));
}

#[test]
fn endless_loop() {
    insta::assert_snapshot!(all_forms("[loop] for (;;) { sum += ++i; if (sum > n) break; }"));
}

#[test]
fn unrolled_loop() {
    insta::assert_snapshot!(all_forms("[unroll] for (; i < 2; i++) { if (i == n) break; sum += n; }"));
}

#[test]
fn spirv_shapes() {
    let text = shader("for (; i < n; i++) sum += i;");
    let phis = LoopForm::ALL.iter().map(|&loops| (loops, ValueForm::Phis));
    let listings = phis.chain([(LoopForm::default(), ValueForm::Variables)]).map(|(loops, values)| {
        let mut options = Options::default();
        (options.spirv.loops, options.spirv.values) = (loops, values);
        format!("\n-- {loops}, {values}\n{}", spirv(&text, &options))
    });
    insta::assert_snapshot!(text.clone() + &listings.collect::<String>());
}
