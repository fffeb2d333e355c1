//! spirv-opt's library, which reads the flags of its passes itself.

use std::ffi::{CString, c_char, c_int, c_void};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{ptr, slice};

use anyhow::Result;

use super::validator::{Binary, read_words};
use super::{Exit, Loaded, functions};

pub(super) const FILE: &str = "libSPIRV-Tools-opt.so";
const AFTER_PASSES: &str = "--skip-validation";

type Consumer = extern "C" fn(c_int, *const c_char, *const c_void, *const c_char);

functions!(Functions {
    spvParseTargetEnv: fn(*const c_char, *mut c_int) -> bool;
    spvOptimizerCreate: fn(c_int) -> *mut c_void;
    spvOptimizerSetMessageConsumer: fn(*mut c_void, Consumer);
    spvOptimizerRegisterPassFromFlag: fn(*mut c_void, *const c_char) -> bool;
    spvOptimizerDestroy: fn(*mut c_void);
    spvOptimizerOptionsCreate: fn() -> *mut c_void;
    spvOptimizerOptionsSetRunValidator: fn(*mut c_void, bool);
    spvOptimizerOptionsDestroy: fn(*mut c_void);
    spvOptimizerRun: fn(*mut c_void, *const u32, usize, *mut *mut Binary, *mut c_void) -> c_int;
    spvBinaryDestroy: fn(*mut Binary);
});

/// The library gives its consumer no pointer to the caller's state.
static HAS_SPOKEN: AtomicBool = AtomicBool::new(false);

extern "C" fn hear(_: c_int, _: *const c_char, _: *const c_void, _: *const c_char) {
    HAS_SPOKEN.store(true, Ordering::Relaxed);
}

pub(super) fn load(path: &Path) -> Result<Box<dyn Loaded>> {
    Ok(Box::new(Functions::open(path)?))
}

pub(super) fn without_passes(args: &[String]) -> &[String] {
    &args[args.iter().position(|arg| arg == AFTER_PASSES).unwrap_or(0)..]
}

impl Loaded for Functions {
    /// A run that fails or warns is left to the program, whose wording a report must show.
    fn run(&mut self, args: &[&str]) -> Result<Option<Exit>> {
        let [passes @ .., AFTER_PASSES, input, "-o", output] = args else { return Ok(None) };
        let passes = passes.iter().map(|&pass| CString::new(pass)).collect::<Result<Vec<_>, _>>()?;
        let code = read_words(input)?.and_then(|words| self.optimise(&passes, &words));
        code.map(|code| Exit::writing(output, &code, String::new())).transpose()
    }
}

impl Functions {
    fn optimise(&self, passes: &[CString], words: &[u32]) -> Option<Vec<u8>> {
        let (mut environment, mut binary) = (0, ptr::null_mut());
        HAS_SPOKEN.store(false, Ordering::Relaxed);
        // SAFETY: each object is used between its creation and its destruction, and the words outlive the call.
        unsafe {
            if !(self.spvParseTargetEnv)(c"spv1.6".as_ptr(), &mut environment) {
                return None;
            }
            let (optimiser, options) =
                ((self.spvOptimizerCreate)(environment), (self.spvOptimizerOptionsCreate)());
            (self.spvOptimizerSetMessageConsumer)(optimiser, hear);
            (self.spvOptimizerOptionsSetRunValidator)(options, false);
            let is_done = passes
                .iter()
                .all(|pass| (self.spvOptimizerRegisterPassFromFlag)(optimiser, pass.as_ptr()))
                && (self.spvOptimizerRun)(optimiser, words.as_ptr(), words.len(), &mut binary, options) == 0;
            let code = binary
                .as_ref()
                .filter(|_| is_done && !HAS_SPOKEN.load(Ordering::Relaxed))
                .map(|binary| slice::from_raw_parts(binary.words.cast(), 4 * binary.count).to_vec());
            (self.spvBinaryDestroy)(binary);
            (self.spvOptimizerOptionsDestroy)(options);
            (self.spvOptimizerDestroy)(optimiser);
            code
        }
    }
}
