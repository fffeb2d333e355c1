//! spirv-val's library, with the flags that a check gives the program.

use std::ffi::{CString, c_char, c_int, c_void};
use std::path::Path;
use std::{fs, ptr};

use anyhow::Result;

use super::{Exit, Loaded, from_c, functions};

#[repr(C)]
pub(super) struct Binary {
    pub(super) words: *const u32,
    pub(super) count: usize,
}

#[repr(C)]
struct Diagnostic {
    line: usize,
    column: usize,
    instruction: usize,
    error: *const c_char,
}

functions!(Functions {
    spvParseTargetEnv: fn(*const c_char, *mut c_int) -> bool;
    spvContextCreate: fn(c_int) -> *mut c_void;
    spvContextDestroy: fn(*mut c_void);
    spvValidatorOptionsCreate: fn() -> *mut c_void;
    spvValidatorOptionsSetScalarBlockLayout: fn(*mut c_void, bool);
    spvValidatorOptionsDestroy: fn(*mut c_void);
    spvValidateWithOptions: fn(*mut c_void, *mut c_void, *const Binary, *mut *mut Diagnostic) -> c_int;
    spvDiagnosticDestroy: fn(*mut Diagnostic);
});

pub(super) fn load(path: &Path) -> Result<Box<dyn Loaded>> {
    Ok(Box::new(Functions::open(path)?))
}

/// `None` if the file ends in the middle of a word.
pub(super) fn read_words(path: &str) -> Result<Option<Vec<u32>>> {
    let bytes = fs::read(path)?;
    let (words, rest) = bytes.as_chunks();
    Ok(rest.is_empty().then(|| words.iter().map(|&word| u32::from_ne_bytes(word)).collect()))
}

impl Loaded for Functions {
    fn run(&mut self, args: &[&str]) -> Result<Option<Exit>> {
        let &["--target-env", name, "--scalar-block-layout", input] = args else { return Ok(None) };
        let (name, Some(words)) = (CString::new(name)?, read_words(input)?) else { return Ok(None) };
        let binary = Binary { words: words.as_ptr(), count: words.len() };
        let (mut environment, mut diagnostic) = (0, ptr::null_mut());
        // SAFETY: each object is used between its creation and its destruction, and the words outlive the call.
        unsafe {
            if !(self.spvParseTargetEnv)(name.as_ptr(), &mut environment) {
                return Ok(None);
            }
            let (context, options) =
                ((self.spvContextCreate)(environment), (self.spvValidatorOptionsCreate)());
            (self.spvValidatorOptionsSetScalarBlockLayout)(options, true);
            let is_valid = (self.spvValidateWithOptions)(context, options, &binary, &mut diagnostic) == 0;
            let complaint = diagnostic
                .as_ref()
                .map(|said| format!("error: line {}: {}\n", said.instruction, from_c(said.error)));
            (self.spvDiagnosticDestroy)(diagnostic);
            (self.spvValidatorOptionsDestroy)(options);
            (self.spvContextDestroy)(context);
            Ok(if is_valid { Some(Exit::success(String::new())) } else { complaint.map(Exit::failure) })
        }
    }
}
