//! glslang's C interface, with the flags of the preset turned into its calls.

use std::ffi::{CString, c_char, c_int, c_uint, c_void};
use std::path::Path;
use std::{fs, slice};

use anyhow::{Result, ensure};

use super::{Exit, Loaded, from_c, functions};

const HLSL: c_int = 2;
const VULKAN: c_int = 1;
const SPIRV: c_int = 1;
/// Each `--target-env` with the minor version of its SPIR-V, by that of Vulkan.
const ENVIRONMENTS: [(&str, c_int); 4] =
    [("vulkan1.0", 0), ("vulkan1.1", 3), ("vulkan1.2", 5), ("vulkan1.3", 6)];
const NO_PROFILE: c_int = 1;
const STORAGE_BUFFER: c_int = 4;
/// The rules of SPIR-V and of Vulkan, for HLSL.
const RULES: c_int = 1 << 3 | 1 << 4 | 1 << 6;
const LEGALISATION: c_int = 1 << 12;

#[repr(C)]
struct Input {
    language: c_int,
    stage: c_int,
    client: [c_int; 2],
    target: [c_int; 2],
    code: *const c_char,
    default_version: c_int,
    default_profile: c_int,
    unused_switches: [c_int; 2],
    rules: c_int,
    resources: *const c_void,
    unused_callbacks: [usize; 4],
}

/// Releases add to the end and in the middle. All of that is left zero.
#[repr(C, align(8))]
struct Options {
    debug_information: [bool; 2],
    disable_optimiser: bool,
    unused: [u8; 125],
}

functions!(Functions {
    glslang_get_version: fn(*mut [c_int; 8]);
    glslang_initialize_process: fn() -> c_int;
    glslang_shader_create: fn(*const Input) -> *mut c_void;
    glslang_shader_set_entry_point: fn(*mut c_void, *const c_char);
    glslang_shader_set_preamble: fn(*mut c_void, *const c_char);
    glslang_shader_shift_binding: fn(*mut c_void, c_int, c_uint);
    glslang_shader_set_preprocessed_code: fn(*mut c_void, *const c_char);
    glslang_shader_parse: fn(*mut c_void, *const Input) -> c_int;
    glslang_shader_get_info_log: fn(*mut c_void) -> *const c_char;
    glslang_shader_delete: fn(*mut c_void);
    glslang_program_create: fn() -> *mut c_void;
    glslang_program_add_shader: fn(*mut c_void, *mut c_void);
    glslang_program_link: fn(*mut c_void, c_int) -> c_int;
    glslang_program_map_io: fn(*mut c_void) -> c_int;
    glslang_program_SPIRV_generate_with_options: fn(*mut c_void, c_int, *mut Options);
    glslang_program_SPIRV_get_size: fn(*mut c_void) -> usize;
    glslang_program_SPIRV_get_ptr: fn(*mut c_void) -> *const u8;
    glslang_program_SPIRV_get_messages: fn(*mut c_void) -> *const c_char;
    glslang_program_get_info_log: fn(*mut c_void) -> *const c_char;
    glslang_program_delete: fn(*mut c_void);
});

functions!(Resources { glslang_default_resource: fn() -> *const c_void; });

struct Glslang {
    call: Functions,
    resources: *const c_void,
}

pub(super) fn load(path: &Path) -> Result<Box<dyn Loaded>> {
    let call = Functions::open(path)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let limits = Resources::open(&path.with_file_name(name.replace(".so", "-default-resource-limits.so")))?;
    // SAFETY: neither takes an argument.
    let (is_ready, resources) =
        unsafe { ((call.glslang_initialize_process)() != 0, (limits.glslang_default_resource)()) };
    ensure!(is_ready, "it could not be initialised");
    Ok(Box::new(Glslang { call, resources }))
}

struct Command<'a> {
    stage: c_int,
    /// In [`ENVIRONMENTS`].
    environment: usize,
    entry: &'a str,
    /// The macros, as directives.
    preamble: CString,
    shift: c_uint,
    optimise: bool,
    input: &'a str,
    output: &'a str,
}

fn parse<'a>(args: &[&'a str]) -> Option<Command<'a>> {
    let (macros, args) = args.split_at(args.iter().position(|&arg| arg == "-D")?);
    let mut macros = macros.to_vec();
    let environment = match macros.iter().position(|&arg| arg == "--target-env") {
        Some(at) => {
            let name = macros.drain(at..macros.len().min(at + 2)).nth(1)?;
            ENVIRONMENTS.iter().position(|it| it.0 == name)?
        }
        None => 0,
    };
    let directive =
        |flag: &&str| Some(format!("#define {}\n", flag.strip_prefix("-D")?.replacen('=', " ", 1)));
    let macros = macros.iter().filter(|flag| !flag.starts_with("-I")).map(directive);
    let preamble = CString::new(macros.collect::<Option<String>>()?).ok()?;
    let ["-D", "-V", args @ ..] = args else { return None };
    let (optimise, args) = args.strip_prefix(&["-Od"]).map_or((true, args), |rest| (false, rest));
    let &["-S", stage, "-e", entry, "--shift-ssbo-binding", shift, "-o", output, input] = args else {
        return None;
    };
    let stage = ["vert", "tesc", "tese", "geom", "frag", "comp"].iter().position(|&name| name == stage)?;
    Some(Command {
        stage: stage as c_int,
        environment,
        entry,
        preamble,
        shift: shift.parse().ok()?,
        optimise,
        input,
        output,
    })
}

impl Loaded for Glslang {
    fn run(&mut self, args: &[&str]) -> Result<Option<Exit>> {
        if args == ["--version"] {
            let mut version = [0; 8];
            // SAFETY: there is room for three numbers and a pointer.
            unsafe { (self.call.glslang_get_version)(&mut version) };
            let [major, minor, patch, ..] = version;
            return Ok(Some(Exit::success(format!("Glslang Version: {major}.{minor}.{patch}\n"))));
        }
        let Some(command) = parse(args) else { return Ok(None) };
        let text = fs::read_to_string(command.input)?;
        // The interface is not told where the file is, and so would not find what it includes.
        if text.contains("include") {
            return Ok(None);
        }
        let (code, messages) = self.compile(&command, &CString::new(text)?, &CString::new(command.entry)?);
        Ok(Some(match code {
            Some(code) => Exit::writing(command.output, &code, messages)?,
            None => Exit::failure(messages),
        }))
    }
}

impl Glslang {
    fn compile(&self, command: &Command<'_>, text: &CString, entry: &CString) -> (Option<Vec<u8>>, String) {
        let rules = RULES | if command.optimise { LEGALISATION } else { 0 };
        let input = Input {
            language: HLSL,
            stage: command.stage,
            client: [VULKAN, 1 << 22 | (command.environment as c_int) << 12],
            target: [SPIRV, 1 << 16 | ENVIRONMENTS[command.environment].1 << 8],
            code: text.as_ptr(),
            default_version: 100,
            default_profile: NO_PROFILE,
            unused_switches: [0; 2],
            rules,
            resources: self.resources,
            unused_callbacks: [0; 4],
        };
        let mut options =
            Options { debug_information: [false; 2], disable_optimiser: !command.optimise, unused: [0; _] };
        let call = &self.call;
        // SAFETY: the input outlives the shader, which outlives the program, and all is copied before it is deleted.
        unsafe {
            let (shader, program) = ((call.glslang_shader_create)(&input), (call.glslang_program_create)());
            (call.glslang_shader_set_entry_point)(shader, entry.as_ptr());
            if !command.preamble.is_empty() {
                (call.glslang_shader_set_preamble)(shader, command.preamble.as_ptr());
            }
            (call.glslang_shader_shift_binding)(shader, STORAGE_BUFFER, command.shift);
            // The parser preprocesses as it goes, as it does in the program.
            (call.glslang_shader_set_preprocessed_code)(shader, text.as_ptr());
            let is_linked = (call.glslang_shader_parse)(shader, &input) != 0 && {
                (call.glslang_program_add_shader)(program, shader);
                (call.glslang_program_link)(program, rules) != 0
                    && (call.glslang_program_map_io)(program) != 0
            };
            let mut messages = from_c((call.glslang_shader_get_info_log)(shader));
            messages += &from_c((call.glslang_program_get_info_log)(program));
            let code = is_linked.then(|| {
                (call.glslang_program_SPIRV_generate_with_options)(program, command.stage, &mut options);
                messages += &from_c((call.glslang_program_SPIRV_get_messages)(program));
                match 4 * (call.glslang_program_SPIRV_get_size)(program) {
                    0 => Vec::new(),
                    size => {
                        slice::from_raw_parts((call.glslang_program_SPIRV_get_ptr)(program), size).to_vec()
                    }
                }
            });
            (call.glslang_program_delete)(program);
            (call.glslang_shader_delete)(shader);
            // The program names the file where the library says `0`.
            (code, messages.replace(": 0:", &format!(": {}:", command.input)))
        }
    }
}
