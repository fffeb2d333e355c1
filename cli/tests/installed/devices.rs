//! Every kind of resource and varying on SwiftShader, from compilers that we did not write.

use serde_json::{Value, json};

fn shader(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/devices/{name}.hlsl", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn on_device(text: &str, target: &str) -> Value {
    let sandbox = crate::sandbox();
    sandbox.write("case.hlsl", text);
    sandbox.run(&format!("check case.hlsl --target {target} --oracle gpu --json")).exits(0).json()
}

#[test]
fn every_kind_of_interface_agrees_on_the_device() {
    for name in ["buffers", "textures", "counter", "matrices", "pixels", "vertices"] {
        let judgement = on_device(&shader(name), "dxc");
        assert_eq!(
            (&judgement["oracles"], &judgement["notes"]),
            (&json!(["gpu"]), &Value::Null),
            "{name}: {judgement}"
        );
    }
}

#[test]
fn appends_in_no_order_are_not_sent_and_a_note_says_so() {
    let judgement = on_device(&shader("counter").replace("id == 5", "id < 5"), "dxc");
    assert!(judgement["notes"].to_string().contains("several invocations use one counter"), "{judgement}");
}
