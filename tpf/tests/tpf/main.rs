//! The encoding, against words that fxc and vkd3d are known to write and to accept.

use hlslsmith_tpf::{
    Chunk, ComponentType, Container, Element, Error, Program, Shader, SystemValue, disassemble,
};

/// Writes the uints 1, 2, 3 and 4 to its render target.
const WHOLE_FILE: &str = "
    43425844 db780527 bb4d9bb9 d2912096 2f05331e 00000001 000000b0 00000003 0000002c 0000003c 00000070
    4e475349 00000008 00000000 00000008
    4e47534f 0000002c 00000001 00000008 00000020 00000000 00000000 00000001 00000000 0000000f
    545f5653 65677261 abab0074
    58454853 00000038 00000050 0000000e 03000065 001020f2 00000000
    08000036 001020f2 00000000 00004002 00000001 00000002 00000003 00000004 0100003e";

fn bytes(words: &str) -> Vec<u8> {
    words.split_whitespace().flat_map(|word| u32::from_str_radix(word, 16).unwrap().to_le_bytes()).collect()
}

/// The payload of a `ps_5_0` program.
fn payload(words: &str) -> Vec<u8> {
    bytes(&format!("50 {:x} {words}", words.split_whitespace().count() + 2))
}

#[test]
fn a_whole_file_is_listed_and_written_back() {
    let file = bytes(WHOLE_FILE);
    assert_eq!(
        disassemble(&file).unwrap(),
        "// o0.xyzw: uint SV_Target0\nps_5_0\ndcl_output o0.xyzw\nmov o0.xyzw, l(1, 2, 3, 4)\nret\n"
    );
    assert_eq!(Shader::read(&file).unwrap().write(), file);
}

#[test]
fn instructions_are_listed_and_written_back() {
    for (words, listing) in [
        ("0800001e 00100012 0 8010001a 41 0 00004001 7", "iadd r0.x, -r0.y, l(7)"),
        ("08000036 00100012 0 06208aa6 0 1 0010000a 0", "mov r0.x, cb0[r0.x + 1].zzzz"),
        ("07000036 04203012 0 0010001a 0 00100006 0", "mov x0[r0.y + 0].x, r0.xxxx"),
        ("08000026 0000d000 00100012 1 00100ff6 0 00100aa6 0", "imul null, r1.x, r0.wwww, r0.zzzz"),
        ("08002000 00100032 0 80100046 c1 1 00004001 3fc00000", "add_sat r0.xy, -|r1.xyxx|, l(1.5)"),
        ("0304001f 0010000a 0", "if_nz r0.x"),
        ("03000003 0010003a 2", "breakc_z r2.w"),
        ("03000006 00004001 ffffffff", "case l(-1)"),
        ("0100086a", "dcl_globalFlags refactoringAllowed"),
        ("04000859 00208e46 0 5", "dcl_constantBuffer dynamicIndexed, cb0[5].xyzw"),
        ("04002064 001010f2 0 1", "dcl_input_ps_siv noperspective, v0.xyzw, position"),
        ("0200005f 00020072", "dcl_input vThreadID.xyz"),
        ("04000069 0 3 4", "dcl_indexableTemp 0, 3, 4"),
        ("00001835 6 1 2 3 4", "dcl_immediateConstantBuffer 1, 2, 3, 4"),
        ("890000a5 800002c2 00199983 00100012 0 00004001 4 0011e006 0", "ld_raw r0.x, l(4), u0.xxxx"),
        ("030001ff 12345678 9", "unknown<511> 0x12345678, 0x00000009"),
    ] {
        let program = Program::read(&payload(words)).unwrap_or_else(|error| panic!("{listing}: {error}"));
        assert_eq!(program.to_string(), format!("ps_5_0\n{listing}\n"));
        assert_eq!(program.write(), payload(words), "{listing}");
    }
}

#[test]
fn broken_instructions_are_named_with_their_place() {
    for (words, message) in [
        ("0100003a 0000003e", "ret at word 3: its length is 0"),
        ("05000036 00100012 0", "mov at word 2: it ends too soon"),
        ("03000036 00100012 0", "mov at word 2: it ends too soon"),
        ("00001835 ffffffff", "customdata at word 2: it ends too soon"),
        ("0204001f 00004000", "if at word 2: an immediate has no value"),
        ("0304001f 0150000a 0", "if at word 2: there is no index representation 5"),
    ] {
        assert_eq!(Program::read(&payload(words)), Err(Error::Malformed(message.into())));
    }
}

#[test]
fn no_bit_of_a_file_can_change_unnoticed() {
    let file = bytes(WHOLE_FILE);
    for bit in 0..8 * file.len() {
        let mut changed = file.clone();
        changed[bit / 8] ^= 1 << (bit % 8);
        assert!(matches!(Shader::read(&changed), Err(Error::Malformed(_))), "bit {bit}");
        assert!(matches!(Shader::read(&file[..bit / 8]), Err(Error::Malformed(_))), "{} bytes", bit / 8);
    }
}

#[test]
fn long_signatures_and_unknown_chunks_are_kept() {
    let mut shader = Shader::read(&bytes(WHOLE_FILE)).unwrap();
    shader.inputs.push(Element {
        name: "TEXCOORD".into(),
        index: 3,
        system_value: SystemValue::None,
        component_type: ComponentType::Float,
        register: 1,
        mask: 0b1100,
        usage: 0b0100,
        stream: 0,
        precision: 1,
    });
    shader.other_chunks.push(Chunk { tag: *b"PRIV", payload: vec![1, 2, 3] });
    let file = shader.write();
    let tags: Vec<[u8; 4]> = Container::read(&file).unwrap().chunks.iter().map(|chunk| chunk.tag).collect();
    assert_eq!(tags, [*b"ISG1", *b"OSGN", *b"SHEX", *b"PRIV"]);
    assert_eq!(Shader::read(&file).unwrap(), shader);
}

#[test]
fn dxil_is_unsupported_even_with_a_blank_checksum() {
    let mut file = Container { chunks: vec![Chunk { tag: *b"DXIL", payload: vec![0; 8] }] }.write();
    file[4..20].fill(0);
    assert!(matches!(Shader::read(&file), Err(Error::Unsupported(what)) if what.contains("DXIL")));
}
