//! Turns a listing in the style of fxc into a shader, so that tests can say what no compiler at hand would.

use hlslsmith_tpf::{Components, Dimension, File, Index, Instruction, Opcode, Operand};

/// Instructions are separated by lines or semicolons.
pub(super) fn assemble(listing: &str) -> Vec<Instruction> {
    listing.split(['\n', ';']).map(str::trim).filter(|line| !line.is_empty()).map(instruction).collect()
}

fn named<T: From<u32> + ToString>(name: &str) -> Option<T> {
    (0..256).map(T::from).find(|known| known.to_string() == name)
}

fn instruction(line: &str) -> Instruction {
    let (mnemonic, rest) = line.split_once(' ').unwrap_or((line, ""));
    let suffixes = [("", 0), ("_z", 0), ("_nz", Instruction::NONZERO), ("_sat", Instruction::SATURATE)];
    let (opcode, controls) = match mnemonic {
        "dcl_immediateConstantBuffer" => (Opcode::CustomData, Instruction::IMMEDIATE_CONSTANT_BUFFER),
        "dcl_uav_typed_buffer" => (Opcode::DclUavTyped, Dimension::Buffer.into()),
        "dcl_resource_texture2d" => (Opcode::DclResource, Dimension::Texture2D.into()),
        "dcl_resource_texture2dms" => (Opcode::DclResource, Dimension::Texture2DMs.into()),
        "resinfo_rcpFloat" => (Opcode::ResInfo, Instruction::SIZES_AS_RECIPROCALS),
        _ => suffixes
            .into_iter()
            .find_map(|(suffix, controls)| Some((named(mnemonic.strip_suffix(suffix)?)?, controls)))
            .unwrap_or_else(|| panic!("no opcode in `{line}`")),
    };
    let mut in_parentheses = false;
    let mut fields = rest.split_terminator(|letter| {
        in_parentheses = letter == '(' || in_parentheses && letter != ')';
        letter == ',' && !in_parentheses
    });
    let form = opcode.form();
    let operands: Vec<Operand> = (0..form.destinations + form.sources)
        .map(|position| operand(fields.next().unwrap().trim(), position < form.destinations))
        .collect();
    Instruction::new(opcode, operands)
        .with_controls(controls)
        .with_words(fields.map(word).collect::<Vec<_>>())
}

fn word(text: &str) -> u32 {
    let text = text.trim();
    match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).unwrap(),
        None => text.parse().map_or_else(|_| text.parse::<f32>().unwrap().to_bits(), i32::cast_unsigned),
    }
}

fn operand(text: &str, is_destination: bool) -> Operand {
    if let Some(rest) = text.strip_prefix('-') {
        return Operand { negate: true, ..operand(rest, is_destination) };
    }
    if text.starts_with('|') {
        return Operand { absolute: true, ..operand(text.trim_matches('|'), is_destination) };
    }
    if let Some(values) = text.strip_prefix("l(") {
        let words: Vec<u32> = values.trim_end_matches(')').split(',').map(word).collect();
        return words[..].try_into().map_or(Operand::scalar(words[0]), Operand::vector);
    }
    let (register, letters) =
        text.rsplit_once('.').filter(|(_, end)| !end.contains(']')).unwrap_or((text, ""));
    let picks: Vec<u8> = letters.chars().map(|letter| "xyzw".find(letter).unwrap() as u8).collect();
    let components = match picks[..] {
        [] => Components::None,
        _ if is_destination => Components::Mask(picks.iter().map(|pick| 1 << pick).sum()),
        [pick] => Components::Select(pick),
        _ => Components::Swizzle(picks.try_into().unwrap()),
    };
    let indices = register.trim_start_matches(char::is_alphabetic);
    let file: File = named(&register[..register.len() - indices.len()]).unwrap();
    let indices = indices.split(['[', ']']).filter(|text| !text.is_empty()).map(index).collect();
    Operand { indices, ..Operand::new(file, &[], components) }
}

fn index(text: &str) -> Index {
    match text.split_once(" + ") {
        Some((base, offset)) => {
            Index { offset: word(offset), relative: Some(Box::new(operand(base, false))) }
        }
        None => word(text).into(),
    }
}
