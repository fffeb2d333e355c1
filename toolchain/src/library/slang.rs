//! Slang's library, which reads slangc's arguments and writes its files itself.

use std::ffi::{CString, c_char, c_int, c_void};
use std::path::Path;
use std::ptr;

use anyhow::{Result, ensure};

use super::{Exit, Loaded, from_c, functions};

functions!(Functions {
    spCreateSession: fn(*const c_char) -> *mut c_void;
    spCreateCompileRequest: fn(*mut c_void) -> *mut c_void;
    act_as_command = "_Z28spSetCommandLineCompilerModePN5slang15ICompileRequestE": fn(*mut c_void);
    spProcessCommandLineArguments: fn(*mut c_void, *const *const c_char, c_int) -> i32;
    spCompile: fn(*mut c_void) -> i32;
    spGetDiagnosticOutput: fn(*mut c_void) -> *const c_char;
    spDestroyCompileRequest: fn(*mut c_void);
});

struct Slang {
    call: Functions,
    /// It holds the core module, whose loading is most of slangc's time.
    session: *mut c_void,
}

pub(super) fn load(path: &Path) -> Result<Box<dyn Loaded>> {
    let call = Functions::open(path)?;
    // SAFETY: the argument is unused.
    let session = unsafe { (call.spCreateSession)(ptr::null()) };
    ensure!(!session.is_null(), "it gave no session");
    Ok(Box::new(Slang { call, session }))
}

impl Loaded for Slang {
    fn run(&mut self, args: &[&str]) -> Result<Option<Exit>> {
        let args = args.iter().map(|&arg| CString::new(arg)).collect::<Result<Vec<_>, _>>()?;
        let pointers: Vec<_> = args.iter().map(|arg| arg.as_ptr()).collect();
        let call = &self.call;
        // SAFETY: the arguments outlive the request, and its messages are copied before it is destroyed.
        unsafe {
            let request = (call.spCreateCompileRequest)(self.session);
            (call.act_as_command)(request);
            let compiled =
                (call.spProcessCommandLineArguments)(request, pointers.as_ptr(), args.len() as c_int) >= 0
                    && (call.spCompile)(request) >= 0;
            let messages = from_c((call.spGetDiagnosticOutput)(request));
            (call.spDestroyCompileRequest)(request);
            Ok(Some(if compiled { Exit::success(messages) } else { Exit::failure(messages) }))
        }
    }
}
