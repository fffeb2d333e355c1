//! All that is known of each compiler's language, in one table. Each column has a file of its own.

mod macros;
mod profile;
mod repertoire;
mod rules;
mod typing;

use serde::{Deserialize, Serialize};

use crate::CompileOptions;
pub use profile::{Model, Profile, ProfileError, StageKind};
pub use repertoire::{Pitfall, Repertoire};
pub use rules::{Holds, Rules};
pub(crate) use typing::Typing;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Dialect {
    Fxc,
    Vkd3d,
    /// vkd3d before 2.0, where a `for` variable ends with its loop.
    Vkd3d1,
    Glslang,
    Slang,
    Dxc2018,
    Dxc2021,
    /// DXC when it writes DXIL. The two above are for its SPIR-V.
    Dxil2018,
    Dxil2021,
    /// What all the others agree on.
    Portable,
}

/// Where a compiler joins a line that ends in a backslash to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Splicing {
    /// In a `//` comment, and between tokens, where it counts as a space.
    BetweenTokens,
    /// Before there are tokens, as in C. A CR alone also ends a line.
    Anywhere,
    /// The same, even if spaces follow the backslash.
    AfterSpaces,
}

struct Row {
    name: &'static str,
    rules: Rules,
    typing: Typing,
    repertoire: Repertoire,
    /// If there are several, a text must mean the same in all.
    splicings: &'static [Splicing],
    /// What it may predefine, with values that are not known here.
    macros: &'static [&'static str],
    dxc: Option<macros::Dxc>,
    /// The oldest and the newest that its compiler takes.
    models: [Model; 2],
    /// What `-HV 2018` and `-HV 2021` make of it, if its compiler has that flag.
    versions: Option<[Dialect; 2]>,
}

const PORTABLE: Row = Row {
    name: "portable",
    rules: rules::PORTABLE,
    typing: typing::PORTABLE,
    repertoire: repertoire::PORTABLE,
    splicings: &[Splicing::BetweenTokens, Splicing::Anywhere, Splicing::AfterSpaces],
    macros: &[macros::OF_THE_TARGET, macros::OF_DXC, macros::OF_GLSLANG],
    dxc: None,
    models: [Model::OLDEST, Model::NEWEST],
    versions: None,
};

const FXC: Row = Row {
    name: "fxc",
    rules: rules::FXC,
    typing: typing::FXC,
    repertoire: repertoire::FXC,
    splicings: &[Splicing::BetweenTokens],
    macros: &[],
    dxc: None,
    models: [Model::OLDEST, Model::new(5, 1)],
    versions: None,
};

const VKD3D: Row =
    Row { name: "vkd3d", rules: rules::VKD3D, typing: typing::VKD3D, repertoire: repertoire::VKD3D, ..FXC };

const VKD3D_1: Row = Row { name: "vkd3d1", rules: rules::VKD3D_1, ..VKD3D };

const GLSLANG: Row = Row {
    name: "glslang",
    rules: rules::GLSLANG,
    typing: typing::GLSLANG,
    repertoire: repertoire::GLSLANG,
    splicings: &[Splicing::Anywhere],
    macros: &[macros::OF_THE_TARGET, macros::OF_GLSLANG],
    ..PORTABLE
};

const SLANG: Row = Row {
    name: "slang",
    rules: rules::SLANG,
    typing: typing::SLANG,
    repertoire: repertoire::SLANG,
    macros: &[macros::OF_THE_TARGET, "__FILE__"],
    ..GLSLANG
};

const DXC_2018: Row = Row {
    name: "dxc2018",
    rules: rules::DXC_2018,
    typing: typing::DXC,
    repertoire: repertoire::DXC_2018,
    splicings: &[Splicing::AfterSpaces],
    macros: &[macros::OF_DXC, macros::OF_A_RUN_OF_DXC],
    dxc: Some(macros::Dxc { version: 2018, writes_spirv: true }),
    models: [Model::new(6, 0), Model::NEWEST],
    versions: Some([Dialect::Dxc2018, Dialect::Dxc2021]),
};

const DXC_2021: Row = Row {
    name: "dxc2021",
    dxc: Some(macros::Dxc { version: 2021, writes_spirv: true }),
    rules: rules::DXC_2021,
    repertoire: repertoire::DXC_2021,
    ..DXC_2018
};

const DXIL_2018: Row = Row {
    name: "dxil2018",
    dxc: Some(macros::Dxc { version: 2018, writes_spirv: false }),
    rules: rules::DXIL_2018,
    typing: typing::DXIL,
    repertoire: repertoire::DXIL_2018,
    versions: Some([Dialect::Dxil2018, Dialect::Dxil2021]),
    ..DXC_2018
};

const DXIL_2021: Row = Row {
    name: "dxil2021",
    dxc: Some(macros::Dxc { version: 2021, writes_spirv: false }),
    rules: rules::DXIL_2021,
    repertoire: repertoire::DXIL_2021,
    ..DXIL_2018
};

impl Dialect {
    pub const ALL: &[Self] = &[
        Self::Fxc,
        Self::Vkd3d,
        Self::Vkd3d1,
        Self::Glslang,
        Self::Slang,
        Self::Dxc2018,
        Self::Dxc2021,
        Self::Dxil2018,
        Self::Dxil2021,
        Self::Portable,
    ];

    fn row(self) -> &'static Row {
        match self {
            Self::Fxc => &FXC,
            Self::Vkd3d => &VKD3D,
            Self::Vkd3d1 => &VKD3D_1,
            Self::Glslang => &GLSLANG,
            Self::Slang => &SLANG,
            Self::Dxc2018 => &DXC_2018,
            Self::Dxc2021 => &DXC_2021,
            Self::Dxil2018 => &DXIL_2018,
            Self::Dxil2021 => &DXIL_2021,
            Self::Portable => &PORTABLE,
        }
    }

    pub fn name(self) -> &'static str {
        self.row().name
    }

    pub fn rules(self) -> &'static Rules {
        &self.row().rules
    }

    pub fn repertoire(self) -> &'static Repertoire {
        &self.row().repertoire
    }

    /// The model nearest to `wanted` that its compiler takes.
    pub fn nearest_model(self, wanted: Model) -> Model {
        let [oldest, newest] = self.row().models;
        wanted.clamp(oldest, newest)
    }

    /// What its compiler speaks after `-HV year`. One that has no such flag keeps its dialect.
    pub fn in_version(self, year: u16) -> Self {
        self.row().versions.map_or(self, |[old, new]| if year < 2021 { old } else { new })
    }

    /// Whether an operator is defined on operands of different widths.
    pub fn mixes_widths(self) -> bool {
        self.typing().mixes_widths
    }

    pub(crate) fn typing(self) -> Typing {
        self.row().typing
    }

    pub(crate) fn splicings(self) -> &'static [Splicing] {
        self.row().splicings
    }

    /// The macros that its compiler defines, where their values are known.
    pub(crate) fn macros(self, options: &CompileOptions) -> Vec<(String, u32)> {
        self.row().dxc.map_or_else(Vec::new, |dxc| dxc.macros(options.profile(), options.has_16_bit_types()))
    }

    /// Whether its compiler may define a macro that is not among [`macros`](Self::macros).
    pub(crate) fn predefines(self, name: &str) -> bool {
        self.row().macros.iter().any(|names| names.split(' ').any(|known| known == name))
    }
}

impl std::fmt::Display for Dialect {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

impl std::str::FromStr for Dialect {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL.iter().copied().find(|dialect| dialect.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<&str> = Self::ALL.iter().map(|dialect| dialect.name()).collect();
            format!("unknown dialect `{name}`; the dialects are {}", names.join(", "))
        })
    }
}
