//! The reader of TPF.

mod assemble;
mod compiled;
mod invalid;
mod meaning;

use hlslsmith_ir::{Module, verify};
use hlslsmith_lift::{ReadError, read_tpf};
use hlslsmith_tpf::{ComponentType, Element, Program, Shader, Stage, SystemValue};

fn element(name: &str, register: u32, mask: u8) -> Element {
    let (system_value, component_type) = match name {
        "SV_Position" => (SystemValue::Position, ComponentType::Float),
        _ => (SystemValue::None, ComponentType::Uint),
    };
    let name = name.into();
    Element {
        name,
        index: 0,
        system_value,
        component_type,
        register,
        mask,
        usage: 0,
        stream: 0,
        precision: 0,
    }
}

fn shader(stage: Stage, listing: &str) -> Shader {
    let program = Program { stage, model: (5, 0), instructions: assemble::assemble(listing) };
    Shader { inputs: Vec::new(), outputs: Vec::new(), program, other_chunks: Vec::new() }
}

/// `r3.x` is the pixel's column.
fn pixel(code: &str) -> Shader {
    let listing = format!(
        "dcl_constantBuffer cb0[2]; dcl_input_ps_siv v0.xy, 1; dcl_output o0.xyzw; dcl_temps 4
        ftou r3.x, v0.x; {code}"
    );
    let (inputs, outputs) = (vec![element("SV_Position", 0, 15)], vec![element("SV_Target", 0, 15)]);
    Shader { inputs, outputs, ..shader(Stage::Pixel, &listing) }
}

fn compute(code: &str) -> Shader {
    shader(Stage::Compute, &format!("dcl_input vThreadID.x; dcl_temps 2; dcl_thread_group 64, 1, 1; {code}"))
}

fn read(shader: &Shader) -> Result<Module, ReadError> {
    read_tpf(&shader.write()).inspect(|module| verify(module).unwrap())
}
