//! The shader of an offload test. Vulkan takes a register's number for its binding, so no two resources may share one.

use hlslsmith_check::Shader;
use hlslsmith_hlsl::swap_names;
use hlslsmith_hlsl::syntax::{Attribute, Item, Register};
use hlslsmith_machine::Interface;

/// What the entry point is called when a compute shader calls it.
pub(super) const WRAPPED: &str = "shade";

/// One for each resource, and then the first that is free.
pub(super) fn registers(interface: &Interface) -> Vec<u32> {
    let (resources, mut next) = (&interface.resources, 0);
    let mut order: Vec<usize> = (0..resources.len()).collect();
    // Loose uniforms take the first that is free, and some command lines shift the writable ones up.
    order.sort_by_key(|&place| (!resources[place].name.starts_with('$'), resources[place].is_writable));
    let mut registers = vec![0; resources.len()];
    for place in order {
        registers[place] = next;
        next += resources[place].count;
    }
    registers.push(next + 1);
    registers
}

pub(super) fn text(shader: &Shader, registers: &[u32], is_wrapped: bool) -> String {
    let (mut unit, interface) = (shader.case.unit.clone(), &shader.program.interface);
    let place = |name: &str, stated: &mut Vec<Register>, attributes: &mut Vec<Attribute>| {
        let is_it = |own: &str| own.rsplit("::").next() == Some(name);
        if let Some((resource, number)) =
            interface.resources.iter().zip(registers).find(|(it, _)| is_it(&it.name))
        {
            let letter = ["b", "t", "u", "s"][resource.class() as usize];
            *stated = vec![Register { name: Some(format!("{letter}{number}").into()), space: None }];
            attributes.clear();
        }
    };
    let mut items: Vec<&mut Item> = unit.items.iter_mut().collect();
    while let Some(item) = items.pop() {
        match item {
            Item::Namespace(namespace) => items.extend(&mut namespace.items),
            Item::ConstantBuffer(buffer) => {
                place(&buffer.name, &mut buffer.registers, &mut buffer.attributes)
            }
            Item::Declaration(declaration) => {
                for declarator in &mut declaration.declarators {
                    place(&declarator.name, &mut declarator.registers, &mut declaration.attributes);
                }
            }
            Item::Function(function) if is_wrapped && function.name == interface.entry => {
                function.attributes.clear()
            }
            _ => {}
        }
    }
    if is_wrapped { swap_names(&unit.to_string(), &interface.entry, WRAPPED) } else { unit.to_string() }
}
