//! Checks many shaders with one command.

use hlslsmith_hlsl::Dialect;
use serde_json::Value;

const TARGETS: &str = r#"
[target.dxc-2018]
preset = "dxc"
flags = "-HV 2018"

[target.dxc-dxil-2018]
preset = "dxc-dxil"
flags = "-HV 2018"
"#;

/// The judgement of each shader, in order. `target` is a preset, or one of DXC's with `-2018` after it.
pub(crate) fn judge(shaders: &[String], target: &str, dialect: Dialect) -> Vec<Value> {
    let sandbox = crate::sandbox();
    sandbox.write("targets.toml", TARGETS);
    let mut line = format!("check --json --config targets.toml --target {target} --dialect {dialect}");
    for (number, shader) in shaders.iter().enumerate() {
        sandbox.write(&format!("{number}.hlsl"), shader);
        line += &format!(" {number}.hlsl");
    }
    let ran = sandbox.run(&line);
    let judgements: Vec<Value> = ran.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(judgements.len(), shaders.len(), "{}", ran.err);
    judgements
}
