//! The bugs that ship with the program: in `corpus`, a shader `NAME.hlsl` with its record `NAME.toml`.

mod manual;

use std::path::Path;
use std::sync::LazyLock;
use std::{fmt, fs};

use anyhow::{Context, Result};
use hlslsmith_check::{Blame, Failure, Verdict};
use serde::{Deserialize, Serialize};

struct File {
    folder: &'static str,
    name: &'static str,
    bytes: &'static [u8],
}

const FILES: &[File] = include!(concat!(env!("OUT_DIR"), "/listed.rs"));

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all(deserialize = "kebab-case"))]
#[non_exhaustive]
pub struct Listed {
    #[serde(skip_deserializing)]
    pub name: &'static str,
    /// The program, and after a comma its part.
    pub compiler: String,
    pub version: String,
    pub kind: Kind,
    /// What `check` says, if not the kind: text that is invalid is refused by the next compiler.
    #[serde(skip_serializing)]
    verdict: Option<Verdict>,
    /// One or two sentences of Markdown, with no stop at the end.
    pub cause: String,
    /// Where it is reported.
    pub link: Option<String>,
    /// hlslsmith was not the first to find it.
    #[serde(default)]
    pub known_before: bool,
    /// It needs unusual flags or a module that no compiler writes.
    #[serde(default)]
    pub unusual: bool,
    /// It is another program's bug, and its shader also breaks `dxc -spirv`.
    #[serde(default)]
    breaks_dxc: bool,
    /// The names of further shaders.
    #[serde(default)]
    also: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    WrongResult,
    UndefinedCode,
    InvalidOutput,
    Crash,
    Hang,
    Rejected,
}

/// One of the shaders of a listed bug.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Example {
    folder: &'static str,
    pub file: &'static str,
    pub text: &'static str,
}

impl Kind {
    pub(crate) fn is_hang(self) -> bool {
        self == Self::Hang
    }

    /// What `check` says of such a bug.
    fn verdict(self) -> Verdict {
        match self {
            Self::WrongResult | Self::UndefinedCode => Verdict::WrongResult,
            Self::InvalidOutput => Verdict::InvalidOutput,
            Self::Crash => Verdict::Crash,
            Self::Hang => Verdict::Hang,
            Self::Rejected => Verdict::Rejected,
        }
    }
}

impl Example {
    /// The options of `check` that show the bug, from the shader's `// check:` line.
    pub fn options(&self) -> Vec<String> {
        let line = self.text.lines().find_map(|line| line.strip_prefix("// check: "));
        line.and_then(shlex::split).unwrap_or_default()
    }
}

impl Listed {
    /// By name.
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Listed>> = LazyLock::new(|| {
            let read = |file: &File| {
                let name = file.name.strip_suffix(".toml")?;
                let record =
                    toml::from_slice(file.bytes).unwrap_or_else(|why| panic!("{}: {why}", file.name));
                Some(Listed { name, ..record })
            };
            let mut all: Vec<Listed> = FILES.iter().filter_map(read).collect();
            all.sort_by_key(|listed| listed.name);
            all
        });
        &ALL
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().iter().find(|listed| listed.name == name)
    }

    /// What `check` says of its first shader.
    pub fn verdict(&self) -> Verdict {
        self.verdict.unwrap_or(self.kind.verdict())
    }

    /// The first shows its [`kind`](Self::kind), and the others may fail in other ways.
    pub fn examples(&self) -> impl Iterator<Item = Example> {
        [self.name].into_iter().chain(self.also.iter().map(String::as_str)).filter_map(|name| {
            let file = FILES.iter().find(|file| file.name.strip_suffix(".hlsl") == Some(name))?;
            Some(Example { folder: file.folder, file: file.name, text: str::from_utf8(file.bytes).ok()? })
        })
    }

    /// Writes every shader, with the modules that some of them need, into one folder.
    pub fn unpack(dir: &Path) -> Result<()> {
        FILES.iter().try_for_each(|file| {
            let path = dir.join(file.name);
            fs::write(&path, file.bytes).with_context(|| format!("cannot write {}", path.display()))
        })
    }

    /// Whether it is a bug of the program that `failure` blames.
    pub(crate) fn concerns(&self, failure: &Failure) -> bool {
        let program = self.program().to_lowercase();
        match (&failure.judgement.blame, &failure.judgement.device) {
            (Some(Blame::Step { name, .. }), _) if name.starts_with(&program) => true,
            (Some(Blame::Driver), Some(device)) => {
                self.options().windows(2).any(|pair| pair[0] == "--adapter" && device.contains(&pair[1]))
            }
            _ => {
                let (options, family) = (self.options(), failure.target.family());
                options.windows(2).any(|pair| pair[0] == "--target" && pair[1] == family)
            }
        }
    }

    fn options(&self) -> Vec<String> {
        self.examples().next().map(|example| example.options()).unwrap_or_default()
    }

    fn program(&self) -> &str {
        self.compiler.split(',').next().unwrap_or_default()
    }
}

/// Its name and its cause.
impl fmt::Display for Listed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.cause)?;
        self.link.iter().try_for_each(|link| write!(f, " ({link})"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shader_has_one_record_and_says_how_to_check_it() {
        let mut recorded: Vec<Example> = Listed::all().iter().flat_map(Listed::examples).collect();
        recorded.sort_by_key(|example| example.file);
        assert_eq!(recorded.len(), Listed::all().iter().map(|listed| 1 + listed.also.len()).sum::<usize>());
        assert!(recorded.windows(2).all(|pair| pair[0].file != pair[1].file));
        for example in &recorded {
            assert!(!example.options().is_empty(), "{} has no `// check:` line", example.file);
        }
        for file in FILES.iter().filter(|file| file.folder == "corpus/bugs" && file.name.ends_with(".hlsl")) {
            assert!(recorded.iter().any(|example| example.file == file.name), "{} has no record", file.name);
        }
    }
}
