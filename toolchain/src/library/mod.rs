//! The libraries that can do a program's work: where they are, and the host that loads one and takes its flags.

mod dxc;
mod glslang;
#[cfg(feature = "naga")]
mod naga;
mod optimiser;
mod slang;
mod validator;

use std::ffi::{CStr, c_char};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt, fs, io};

use anyhow::{Context, Result, bail};

use crate::process::NOT_STARTED;
use crate::tool::Engine;
use crate::wine::Wine;
use crate::{Ended, Tool, frame, platform};

/// In place of a host's arguments: it gets one list after another, in frames.
pub(crate) const SERVE: &str = "--serve";
const WINDOWS_HOST: &str = "hlslsmith-host";
const NAGA: &str = "naga";

type Load = fn(&Path) -> Result<Box<dyn Loaded>>;

/// The start of a library's file name, the programs that run it, and how to load it unless it is for Windows.
const LIBRARIES: &[(&str, &[&str], Option<Load>)] = &[
    ("libdxcompiler.so", &["dxc"], Some(dxc::load)),
    ("dxcompiler.dll", &["dxc", "dxc.exe"], None),
    ("d3dcompiler_47.dll", &["fxc", "fxc.exe"], None),
    ("libglslang.so", &["glslang", "glslangValidator"], Some(glslang::load)),
    ("libslang-compiler.so", &["slangc"], Some(slang::load)),
    ("libslang.so", &["slangc"], Some(slang::load)),
    ("libSPIRV-Tools-shared.so", &["spirv-val"], Some(validator::load)),
    (optimiser::FILE, &["spirv-opt"], Some(optimiser::load)),
];

/// A library in this process.
trait Loaded {
    /// Does what the program does with `args`, or gives `None` for what only the program can do.
    fn run(&mut self, args: &[&str]) -> Result<Option<Exit>>;
}

struct Exit {
    status: u8,
    messages: String,
}

impl Exit {
    fn success(messages: String) -> Self {
        Self { status: 0, messages }
    }

    fn failure(messages: String) -> Self {
        Self { status: 1, messages }
    }

    fn writing(path: &str, code: &[u8], messages: String) -> Result<Self> {
        fs::write(path, code).with_context(|| format!("cannot write {path}"))?;
        Ok(Self::success(messages))
    }

    /// What cannot be done is no verdict on the shader.
    fn of(outcome: Result<Option<Self>>) -> Self {
        let outcome = outcome.and_then(|exit| exit.context("only the program itself takes these arguments"));
        outcome.unwrap_or_else(|error| Self { status: NOT_STARTED, messages: format!("{error:#}\n") })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Library {
    path: PathBuf,
    /// What runs a Windows library.
    windows_host: Option<PathBuf>,
}

/// Whether `path` is the file `name`, with or without a version after it.
fn is_named(path: &Path, name: &str) -> bool {
    let own = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    own.strip_prefix(&name.to_ascii_lowercase()).is_some_and(|rest| {
        rest.starts_with(['.', '-']) && rest.chars().all(|c| c.is_ascii_digit() || ".-".contains(c))
            || rest.is_empty()
    })
}

impl Library {
    /// If `path` has the name of one.
    pub(crate) fn at(path: &Path) -> Option<Self> {
        let (.., load) = LIBRARIES.iter().find(|(name, ..)| is_named(path, name))?;
        let beside = Some(path.with_file_name(WINDOWS_HOST)).filter(|host| host.is_file());
        let windows_host = load.is_none().then(|| beside.unwrap_or_else(|| WINDOWS_HOST.into()));
        Some(Self { path: path.into(), windows_host })
    }

    /// The one that does the tool's work: beside the program's real file, or in `lib` beside its folder. A script
    /// of another name is never passed over, since it may do more than call the compiler.
    pub(crate) fn behind(tool: &Tool) -> Option<Self> {
        if tool.engine == Engine::Linked {
            return Some(Self { path: NAGA.into(), windows_host: None });
        }
        let library = Self::at(Path::new(&tool.program)).or_else(|| Self::beside(&tool.path()?))?;
        (library.windows_host.is_none() || library.wine().is_some()).then_some(library)
    }

    fn beside(program: &Path) -> Option<Self> {
        let names =
            LIBRARIES.iter().filter(|(_, programs, _)| programs.iter().any(|name| is_named(program, name)));
        let folders = [program.parent()?.to_owned(), program.parent()?.with_file_name("lib")];
        let files = || folders.iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
        names
            .filter_map(|(name, ..)| files().filter(|path| is_named(path, name)).min())
            .find_map(|path| Self::at(&path))
    }

    /// The arguments by which its commands are trusted apart. Lists of passes seldom repeat, so they count as one.
    pub(crate) fn kind_of<'a>(&self, args: &'a [String]) -> &'a [String] {
        if is_named(&self.path, optimiser::FILE) { optimiser::without_passes(args) } else { args }
    }

    pub(crate) fn wine(&self) -> Option<Wine> {
        Some(Wine::Hosts(which::which(self.windows_host.as_ref()?).ok()?.canonicalize().ok()?))
    }

    /// The host, which still needs its arguments. `worker` stands for `hlslsmith`.
    pub(crate) fn command(&self, worker: Option<&Path>) -> Command {
        if let Some(host) = &self.windows_host {
            let mut command = Command::new(host);
            command.arg(&self.path);
            return command;
        }
        let own = env::current_exe().ok().filter(|own| own.ends_with("hlslsmith"));
        let mut command =
            platform::command_named(worker.or(own.as_deref()).unwrap_or("hlslsmith".as_ref()), "hlslsmith");
        command.arg("library").arg(&self.path);
        // It may need a newer C++ library than the one that this program would load first.
        if let Some(folder) = self.path.parent().filter(|folder| folder.is_absolute()) {
            let earlier = env::var_os("LD_LIBRARY_PATH");
            let folders = [folder.into()].into_iter().chain(earlier.iter().flat_map(env::split_paths));
            command.envs(env::join_paths(folders).map(|joined| ("LD_LIBRARY_PATH", joined)));
        }
        command
    }
}

impl fmt::Display for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(f)
    }
}

fn load(path: &Path) -> Result<Box<dyn Loaded>> {
    #[cfg(feature = "naga")]
    if path == Path::new(NAGA) {
        return Ok(Box::new(naga::Naga));
    }
    let Some((.., Some(load))) = LIBRARIES.iter().find(|(name, ..)| is_named(path, name)) else {
        bail!("{} is no library that hlslsmith can load", path.display());
    };
    load(path).with_context(|| format!("cannot load {}", path.display()))
}

/// Loads a library and runs it as its program would run with `args`. Gives the exit status.
pub fn host(path: &Path, args: &[String]) -> u8 {
    let exit = Exit::of(load(path).and_then(|mut library| {
        if args != [SERVE] {
            return library.run(&args.iter().map(String::as_str).collect::<Vec<_>>());
        }
        frame::serve(|request| {
            let args: Vec<&str> = str::from_utf8(request)?.split_terminator('\0').collect();
            let Exit { status, messages } = Exit::of(library.run(&args));
            Ok([&[status, 0, 0, 0], messages.as_bytes()].concat())
        })?;
        Ok(Some(Exit::success(String::new())))
    }));
    let _ = io::stderr().write_all(exit.messages.as_bytes());
    exit.status
}

/// In this process, with no limits.
pub(crate) fn run_naga(args: &[String]) -> Result<Ended> {
    let exit = Exit::of(load(NAGA.as_ref())?.run(&args.iter().map(String::as_str).collect::<Vec<_>>()));
    Ok(Ended { status: Ok(platform::exit_status(exit.status)), output: exit.messages })
}

/// Declares a struct of a C library's functions, with `open` to fill it. The library stays loaded for good.
macro_rules! functions {
    ($name:ident { $($function:ident$(= $symbol:literal)?: fn($($parameter:ty),*)$( -> $result:ty)?;)* }) => {
        #[allow(non_snake_case)]
        struct $name { $($function: unsafe extern "C" fn($($parameter),*)$( -> $result)?,)* }

        impl $name {
            fn open(path: &std::path::Path) -> anyhow::Result<Self> {
                // SAFETY: the user chose to run this compiler, and each type is the one in its header.
                unsafe {
                    let library = Box::leak(Box::new(libloading::Library::new(path)?));
                    Ok(Self { $($function: *library.get([$($symbol,)? stringify!($function)][0].as_bytes())?,)* })
                }
            }
        }
    };
}
use functions;

/// # Safety
///
/// `text` is null or ends in a zero.
unsafe fn from_c(text: *const c_char) -> String {
    if text.is_null() {
        String::new()
    } else {
        // SAFETY: the caller says so.
        unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::is_named;

    #[test]
    fn only_a_version_may_follow_a_name() {
        assert!(is_named("a/libglslang.so.16".as_ref(), "libglslang.so"));
        assert!(is_named("bin/dxc-3.7".as_ref(), "dxc"));
        assert!(is_named("D3DCompiler_47.DLL".as_ref(), "d3dcompiler_47.dll"));
        assert!(!is_named("bin/dxc-wrapper".as_ref(), "dxc"));
        assert!(!is_named("libslang.so.dwarf".as_ref(), "libslang.so"));
    }
}
