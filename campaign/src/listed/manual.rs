//! `docs/bugs.md`, from the records.

use anyhow::Result;
use minijinja::{Environment, UndefinedBehavior, context};

use super::{Kind, Listed};

/// Compilers come first, then optimisers, translators and drivers. One that is not here comes last.
const ORDER: [&str; 8] = ["fxc", "DXC", "vkd3d", "glslang", "Slang", "spirv-opt", "naga", "SPIRV-Cross"];

impl Listed {
    /// The page of the manual that lists them all.
    pub fn manual() -> Result<String> {
        let mut all: Vec<&Self> = Self::all().iter().collect();
        let place = |bug: &Self| ORDER.iter().position(|&name| name == bug.program()).unwrap_or(ORDER.len());
        all.sort_by_key(|bug| (place(bug), &bug.compiler, bug.kind));
        let (rejections, faults): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|bug| bug.kind == Kind::Rejected);
        let (known, new): (Vec<_>, Vec<_>) = faults.into_iter().partition(|bug| bug.known_before);
        let (found, wrong) = (new.len(), new.iter().filter(|bug| bug.kind == Kind::WrongResult).count());
        let (unusual, usual): (Vec<_>, Vec<_>) = new.into_iter().partition(|bug| bug.unusual);
        let [usual, unusual, known, rejections] = [usual, unusual, known, rejections].map(table);
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        let values = context! { found, wrong, usual, unusual, known, rejections };
        Ok(environment.render_str(include_str!("manual.md"), values)? + "\n")
    }
}

fn table(bugs: Vec<&Listed>) -> String {
    let row = |bug: &Listed| {
        let kind = match bug.kind {
            Kind::UndefinedCode => "undefined code".into(),
            kind => kind.verdict().name().replace('-', " "),
        };
        let mut cause = bug.cause.replace('|', "\\|");
        cause.extend(bug.link.as_ref().map(|link| format!(" ([report]({link}))")));
        cause.extend(bug.breaks_dxc.then_some(" ‡"));
        let files: Vec<String> =
            bug.examples().map(|it| format!("[file](../{}/{})", it.folder, it.file)).collect();
        format!("\n| {} | {} | {kind} | {cause} | {} |", bug.compiler, bug.version, files.join(", "))
    };
    let head = "| Compiler | Version | Kind | Cause | Shader |\n|---|---|---|---|---|";
    bugs.into_iter().map(row).fold(head.into(), |text, row| text + &row)
}
