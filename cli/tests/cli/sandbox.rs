//! A folder to work in, with a space and a quote in its name and in that of its temporary folder.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const PROGRAM: &str = env!("CARGO_BIN_EXE_hlslsmith");

/// A do-while that ends whether or not `continue` runs its condition. Pixel 0 is 20.
pub(crate) const DO_WHILE: &str = "\
// inputs: 4
cbuffer Inputs : register(b0) { uint4 u; };
uint4 main(float4 position : SV_Position) : SV_Target
{
    uint sum = (uint)position.x, trips = 0, tests = 0;
    do {
        if (++trips == 2) continue;
        sum += 5;
    } while (tests++ < (u.x & 7));
    return sum;
}
";

pub(crate) struct Sandbox {
    folder: TempDir,
    /// It goes first on `PATH`.
    pub(crate) programs: Option<PathBuf>,
}

pub(crate) struct Ran {
    pub(crate) status: i32,
    pub(crate) out: String,
    pub(crate) err: String,
}

impl Sandbox {
    /// It holds [`DO_WHILE`] as `loop.hlsl`.
    pub(crate) fn new() -> Self {
        let sandbox = Self {
            folder: tempfile::Builder::new().prefix("it's a test").tempdir().unwrap(),
            programs: None,
        };
        fs::create_dir(sandbox.path("tmp")).unwrap();
        sandbox.write("loop.hlsl", DO_WHILE);
        sandbox
    }

    pub(crate) fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    pub(crate) fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// A shell script, in which `$HLSLSMITH` is the program.
    pub(crate) fn script(&self, name: &str, body: &str) {
        // Another process writes it: a file that this one has open while it forks cannot be run.
        let write = ["-c", r#"printf '#!/bin/sh\n%s\n' "$1" >"$0""#];
        assert!(Command::new("sh").args(write).arg(self.path(name)).arg(body).status().unwrap().success());
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// `line` is split as a shell would.
    pub(crate) fn command(&self, line: &str) -> Command {
        self.command_of(PROGRAM, line)
    }

    pub(crate) fn command_of(&self, program: &str, line: &str) -> Command {
        let mut command = Command::new(program);
        command.args(shlex::split(line).unwrap()).current_dir(self.folder.path());
        command.env("TMPDIR", self.path("tmp")).env("HLSLSMITH", PROGRAM);
        if let Some(programs) = &self.programs {
            command.env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()));
        }
        command
    }

    pub(crate) fn run(&self, line: &str) -> Ran {
        self.finish(&mut self.command(line))
    }

    pub(crate) fn finish(&self, command: &mut Command) -> Ran {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let ran = Ran {
            status: output.status.code().unwrap(),
            out: text(&output.stdout),
            err: text(&output.stderr),
        };
        assert!(!ran.err.contains("panicked"), "{}", ran.err);
        assert_eq!(fs::read_dir(self.path("tmp")).unwrap().count(), 0, "a temporary file was left");
        ran
    }
}

impl Ran {
    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.out, self.err);
        self
    }

    /// The last line.
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(self.out.lines().last().unwrap_or_else(|| panic!("{}", self.err))).unwrap()
    }

    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        assert!(
            self.out.contains(text) || self.err.contains(text),
            "no `{text}` in {}{}",
            self.out,
            self.err
        );
        self
    }
}

pub(crate) fn known_bug(name: &str) -> String {
    fs::read_to_string(format!("{}/../corpus/known-bugs/{name}.hlsl", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// A shader whose lanes see each other.
pub(crate) fn lanes(name: &str) -> String {
    fs::read_to_string(format!("{}/tests/lanes/{name}.hlsl", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub(crate) fn wait_until(condition: impl Fn() -> bool) {
    while !condition() {
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Kills the program if a test fails.
pub(crate) struct Running(pub(crate) Child);

impl Running {
    pub(crate) fn interrupt(&self) {
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -INT {}", self.0.id())])
                .status()
                .unwrap()
                .success()
        );
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A process may take a moment to die, and stays a zombie until it is reaped.
pub(crate) fn is_gone(process: &str) -> bool {
    (0..1000).any(|_| {
        std::thread::sleep(Duration::from_millis(20));
        fs::read(format!("/proc/{process}/cmdline")).unwrap_or_default().is_empty()
    })
}
