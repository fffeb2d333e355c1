//! A native DXC's library, which reads its own flags. The declarations are the part of `dxcapi.h` that is used.

use std::ffi::c_void;
use std::path::Path;
use std::{fs, mem, ptr, slice};

use anyhow::{Result, ensure};

use super::{Exit, Loaded, functions};

#[repr(C)]
struct Guid(u32, u16, u16, [u8; 8]);

const COMPILER: Guid = Guid(0x73e2_2d93, 0xe6ce, 0x47f3, 0xb5bf_f066_4f39_c1b0_u64.to_be_bytes());
const I_COMPILER3: Guid = Guid(0x228b_4687, 0x5a6a, 0x4730, 0x900c_9702_b220_3f54_u64.to_be_bytes());
const I_VERSION: Guid = Guid(0xb04f_5b50, 0x2059, 0x4f12, 0xa8ff_a1e0_cde1_cc7e_u64.to_be_bytes());
const UTILS: Guid = Guid(0x6245_d6af, 0x66e0, 0x48fd, 0x80b4_4d27_1796_748c_u64.to_be_bytes());
const I_UTILS: Guid = Guid(0x4605_c4cb, 0x2019, 0x492a, 0xada4_65f2_0bb7_d67f_u64.to_be_bytes());
const I_RESULT: Guid = Guid(0x5834_6cda, 0xdde7, 0x4497, 0x9461_6f87_af5e_0659_u64.to_be_bytes());

#[repr(C)]
struct Buffer {
    bytes: *const u8,
    size: usize,
    encoding: u32,
}

/// A counted reference to an object, which starts with its table of methods. It may be null.
#[repr(transparent)]
struct Object(*const *const usize);

const NULL: Object = Object(ptr::null());

/// Calls the method in a slot of the table. `IUnknown` has the first three.
macro_rules! call {
    ($object:expr, $slot:literal ($($argument:expr => $type:ty),*) -> $result:ty) => {{
        type Method = unsafe extern "C" fn(*const c_void $(, $type)*) -> $result;
        mem::transmute::<usize, Method>(*(*$object.0).add($slot))($object.0.cast() $(, $argument)*)
    }};
}

impl Object {
    /// # Safety
    ///
    /// It is null or an `IDxcBlob`.
    unsafe fn bytes(&self) -> &[u8] {
        // SAFETY: these are `GetBufferSize` and `GetBufferPointer`, and the bytes live as long as the blob.
        unsafe {
            match if self.0.is_null() { 0 } else { call!(self, 4() -> usize) } {
                0 => &[],
                size => slice::from_raw_parts(call!(self, 3() -> *const u8), size),
            }
        }
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        if !self.0.is_null() {
            // SAFETY: this is `Release`, of a reference that we own.
            unsafe { call!(self, 2() -> u32) };
        }
    }
}

functions!(Dxc { DxcCreateInstance: fn(*const Guid, *const Guid, *mut Object) -> i32; });

pub(super) fn load(path: &Path) -> Result<Box<dyn Loaded>> {
    Ok(Box::new(Dxc::open(path)?))
}

impl Loaded for Dxc {
    fn run(&mut self, args: &[&str]) -> Result<Option<Exit>> {
        match args {
            ["--version"] => self.version().map(Some),
            [flags @ .., "-Fo", output, input] => self.compile(flags, input, output).map(Some),
            _ => Ok(None),
        }
    }
}

impl Dxc {
    fn create(&self, class: &Guid, interface: &Guid) -> Result<Object> {
        let mut object = NULL;
        // SAFETY: all three pointers are valid.
        let status = unsafe { (self.DxcCreateInstance)(class, interface, &mut object) };
        ensure!(status >= 0 && !object.0.is_null(), "the library lacks an interface of DXC 1.5");
        Ok(object)
    }

    fn version(&self) -> Result<Exit> {
        let (version, mut major, mut minor) = (self.create(&COMPILER, &I_VERSION)?, 0, 0);
        // SAFETY: this is `IDxcVersionInfo::GetVersion`.
        unsafe { call!(version, 3(&mut major => *mut u32, &mut minor => *mut u32) -> i32) };
        Ok(Exit::success(format!("libdxcompiler.so: {major}.{minor}\n")))
    }

    fn compile(&self, flags: &[&str], input: &str, output: &str) -> Result<Exit> {
        let text = fs::read(input)?;
        let source = Buffer { bytes: text.as_ptr(), size: text.len(), encoding: 0 };
        let wide = |word: &&str| word.chars().chain(['\0']).collect::<Vec<char>>();
        let words: Vec<_> = [input].iter().chain(flags).map(wide).collect();
        let words: Vec<_> = words.iter().map(|word| word.as_ptr().cast::<u32>()).collect();
        let (compiler, utils) = (self.create(&COMPILER, &I_COMPILER3)?, self.create(&UTILS, &I_UTILS)?);
        let [mut includes, mut result, mut code, mut errors] = [NULL; 4];
        // SAFETY: in order, these are `CreateDefaultIncludeHandler`, `Compile`, `GetStatus`, `GetResult` and
        // `GetErrorBuffer`, and the last two give blobs.
        let (status, code, errors) = unsafe {
            call!(utils, 9(&mut includes => *mut Object) -> i32);
            let mut status = call!(compiler, 3(
                &source => *const Buffer, words.as_ptr() => *const *const u32, words.len() as u32 => u32,
                includes.0.cast() => *const c_void, &I_RESULT => *const Guid, &mut result => *mut Object
            ) -> i32);
            if status >= 0 {
                call!(result, 3(&mut status => *mut i32) -> i32);
                call!(result, 4(&mut code => *mut Object) -> i32);
                call!(result, 5(&mut errors => *mut Object) -> i32);
            }
            (status, code.bytes(), errors.bytes())
        };
        let messages = String::from_utf8_lossy(errors).trim_end_matches('\0').to_owned();
        match status {
            0.. => Exit::writing(output, code, messages),
            _ if messages.is_empty() => {
                Ok(Exit::failure(format!("dxc failed : error code {status:#010x}\n")))
            }
            _ => Ok(Exit::failure(messages)),
        }
    }
}
