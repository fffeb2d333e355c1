//! The flags of a compiler that change what a shader means, in the spellings of the compilers that are known.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Profile, ProfileError};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Flag {
    Entry(String),
    Profile(Profile),
    Define(Define),
    Include(PathBuf),
    /// `-HV`, with the year.
    Version(u16),
    RowMajor,
    ColumnMajor,
    SixteenBitTypes,
}

/// A macro from outside the text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Define {
    /// With its parameters, if it has any.
    head: String,
    body: String,
}

/// One flag of a command line with its value, or one other word.
pub struct Argument<'a> {
    pub words: &'a [String],
    pub flag: Option<Flag>,
    /// The end of the last word.
    value: &'a str,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FlagError {
    #[error(transparent)]
    Profile(#[from] ProfileError),
    #[error("unsupported feature: versions of HLSL other than 2016 to 2021 (`-HV {0}`)")]
    Version(String),
    #[error("unsupported feature: flags that change the position (`{0}`)")]
    Position(String),
}

/// `None` for a value that shows the word to be some other flag, as in glslang's `-D -V`.
type Reader = fn(&str) -> Option<Result<Flag, FlagError>>;

/// The names of the flags that take a value. It follows as a word, or after `=`, or straight after a capital.
const WITH_VALUES: &[(&[&str], Reader)] = &[
    (&["-E", "/E", "-e", "-entry", "--entry", "--entry-point", SOURCE_ENTRY], |name| {
        is_name(name).then(|| Ok(Flag::Entry(name.into())))
    }),
    (&["-T", "/T", "-p", "-profile", "--profile"], |profile| match profile.parse() {
        Err(ProfileError::Unknown(_)) => None,
        profile => Some(profile.map(Flag::Profile).map_err(Into::into)),
    }),
    (&["-D", "/D", "--D", "--define", "--define-macro"], |define| {
        define.parse().ok().map(Flag::Define).map(Ok)
    }),
    (&["-I", "/I", "--include"], |folder| {
        let folder = std::path::absolute(folder).ok().filter(|folder| folder.is_dir())?;
        Some(Ok(Flag::Include(folder)))
    }),
    (&["-HV", "/HV"], |year| match year.parse() {
        Ok(year @ (2016..=2018 | 2021)) => Some(Ok(Flag::Version(year))),
        _ => year.starts_with("20").then(|| Err(FlagError::Version(year.into()))),
    }),
    (&["--matrix-storage-order"], |order| {
        Some(Ok(if order == "row" { Flag::RowMajor } else { Flag::ColumnMajor }))
    }),
];

/// With this, glslang's `-e` only names the output.
const SOURCE_ENTRY: &str = "--source-entrypoint";

const SWITCHES: &[(&[&str], Flag)] = &[
    (&["-Zpr", "/Zpr", "-matrix-layout-row-major"], Flag::RowMajor),
    (&["-Zpc", "/Zpc", "-matrix-layout-column-major"], Flag::ColumnMajor),
    (&["-enable-16bit-types", "/enable-16bit-types", "--hlsl-enable-16bit-types"], Flag::SixteenBitTypes),
];

const MOVE_POSITION: &[&str] =
    &["-fvk-invert-y", "-fvk-use-dx-position-w", "--invert-y", "--iy", "--hlsl-dx-position-w"];

/// Splits a command line into its flags.
pub fn arguments(line: &[String]) -> Result<Vec<Argument<'_>>, FlagError> {
    let renames = line.iter().any(|word| word == SOURCE_ENTRY);
    let (mut all, mut rest) = (Vec::new(), line);
    while let [word, ..] = rest {
        let other = Argument { words: &rest[..1], flag: None, value: "" };
        let argument = match SWITCHES.iter().find(|(names, _)| names.contains(&word.as_str())) {
            Some((_, flag)) => Argument { flag: Some(flag.clone()), ..other },
            None if MOVE_POSITION.contains(&word.as_str()) => return Err(FlagError::Position(word.clone())),
            None if renames && word == "-e" => other,
            None => with_value(rest).transpose()?.unwrap_or(other),
        };
        rest = &rest[argument.words.len()..];
        all.push(argument);
    }
    Ok(all)
}

fn with_value(words: &[String]) -> Option<Result<Argument<'_>, FlagError>> {
    let read = |name: &str, reader: Reader| {
        let (count, value) = match words[0].strip_prefix(name)? {
            "" => (2, words.get(1)?.as_str()),
            // `/Data` and `/Examples` are more likely paths.
            _ if name.starts_with('/') && std::path::Path::new(&words[0]).exists() => return None,
            rest => (1, rest.strip_prefix('=').or(name.ends_with(char::is_uppercase).then_some(rest))?),
        };
        Some(reader(value)?.map(|flag| Argument { words: &words[..count], flag: Some(flag), value }))
    };
    WITH_VALUES.iter().find_map(|(names, reader)| names.iter().find_map(|name| read(name, *reader)))
}

impl Argument<'_> {
    /// The same flag, spelt in the same way, with another value.
    pub fn with_value(&self, value: &str) -> Vec<String> {
        let mut words = self.words.to_vec();
        if let Some(last) = words.last_mut() {
            last.replace_range(last.len() - self.value.len().., value);
        }
        words
    }
}

impl Flag {
    /// In DXC's spelling.
    pub fn words(&self) -> Vec<String> {
        let pair = |name: &str, value: &dyn fmt::Display| vec![name.into(), value.to_string()];
        match self {
            Self::Entry(name) => pair("-E", name),
            Self::Profile(profile) => pair("-T", profile),
            Self::Define(define) => pair("-D", define),
            Self::Include(folder) => pair("-I", &folder.display()),
            Self::Version(year) => pair("-HV", year),
            Self::RowMajor => vec!["-Zpr".into()],
            Self::ColumnMajor => vec!["-Zpc".into()],
            Self::SixteenBitTypes => vec!["-enable-16bit-types".into()],
        }
    }
}

/// Whether it starts as the flags of any compiler do.
pub fn is_flag(word: &str) -> bool {
    let name = word.strip_prefix("--").or_else(|| word.strip_prefix(['-', '/']));
    name.is_some_and(|name| name.starts_with(char::is_alphabetic))
}

/// Whether it could name a function or a macro.
pub fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| !first.is_ascii_digit())
        && word.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

impl Define {
    pub(super) fn name(&self) -> &str {
        self.head.split('(').next().unwrap_or_default()
    }

    /// Compilers differ on a `-D` that has parameters, no value, or more than one word.
    pub fn is_plain(&self) -> bool {
        is_name(&self.head) && !self.body.is_empty() && !self.body.contains([' ', '\t', '"', '=', '{'])
    }

    /// As a line of HLSL.
    pub(crate) fn directive(&self) -> String {
        format!("#define {} {}\n", self.head, self.body)
    }
}

/// `NAME` stands for `NAME=1`.
impl FromStr for Define {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (head, body) = text.split_once('=').unwrap_or((text, "1"));
        let define = Self { head: head.into(), body: body.trim().into() };
        if !is_name(define.name()) || head.contains('(') != head.ends_with(')') {
            return Err("a macro is NAME, NAME=VALUE or NAME(PARAMETERS)=VALUE");
        }
        if text.contains(['\n', '\r']) || define.body.ends_with('\\') {
            return Err("a macro's value must stay on one line");
        }
        Ok(define)
    }
}

impl fmt::Display for Define {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.head, self.body)
    }
}
