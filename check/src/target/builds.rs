//! Several builds of one compiler as targets side by side.

use anyhow::{Result, ensure};

use super::{Compiler, Target};

impl Target {
    /// What tells it from the other targets of a run.
    pub fn label(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.name)
    }

    /// The same for all builds of one compiler, whatever the user calls them.
    pub fn family(&self) -> String {
        self.preset.clone().unwrap_or_else(|| self.command_name())
    }

    /// Whether only the program differs.
    pub fn is_build_of(&self, other: &Self) -> bool {
        let steps = |target: &Self| target.via.iter().map(|step| step.name.clone()).collect::<Vec<_>>();
        let (Compiler::External(ours), Compiler::External(theirs)) = (&self.compiler, &other.compiler) else {
            return false;
        };
        self.family() == other.family() && ours.tool.args == theirs.tool.args && steps(self) == steps(other)
    }

    /// Gives a label to each target that shares its name with another build: its program's name, or a number.
    pub fn label_builds(targets: &mut [Self]) -> Result<()> {
        let all = targets.to_vec();
        for (place, target) in targets.iter_mut().enumerate().filter(|(_, target)| target.label.is_none()) {
            let is_twin = |other: &&Self| other.label.is_none() && other.name == target.name;
            let twins: Vec<&Self> = all.iter().filter(is_twin).filter(|it| it.is_build_of(target)).collect();
            if twins.len() > 1 {
                let program = target.program_name();
                let is_telling = twins.iter().filter(|twin| twin.program_name() == program).count() == 1;
                let own =
                    program.filter(|_| is_telling).map(|program| match program.starts_with(&target.name) {
                        true => program.to_owned(),
                        false => format!("{}={program}", target.name),
                    });
                target.label = Some(own.unwrap_or_else(|| format!("{}-{}", target.name, place + 1)));
            }
        }
        for (place, target) in targets.iter().enumerate().filter(|(_, target)| target.label.is_some()) {
            let is_alone =
                targets.iter().enumerate().all(|(at, it)| at == place || it.label() != target.label());
            ensure!(is_alone, "two targets have the label `{}`", target.label());
        }
        Ok(())
    }

    /// The builds of this compiler among `targets`, the oldest first: by their versions, or else as they are given.
    pub fn builds_among<'a>(&self, targets: &'a [Self]) -> Vec<&'a Self> {
        let mut builds: Vec<&Self> = targets.iter().filter(|other| other.is_build_of(self)).collect();
        if builds.iter().all(|build| !build.version_numbers().is_empty()) {
            builds.sort_by_cached_key(|build| build.version_numbers());
        }
        builds
    }

    /// Of the first dotted number in its version. A commit's hash says nothing of age.
    fn version_numbers(&self) -> Vec<u64> {
        let words =
            self.version.iter().flat_map(|text| text.split(|c: char| !c.is_ascii_digit() && c != '.'));
        let numbers = |word: &str| word.split('.').map_while(|part| part.parse().ok()).collect::<Vec<u64>>();
        words.map(numbers).find(|numbers| numbers.len() > 1).unwrap_or_default()
    }

    pub(crate) fn program_name(&self) -> Option<&str> {
        let Compiler::External(external) = &self.compiler else { return None };
        Some(external.tool.name())
    }
}
