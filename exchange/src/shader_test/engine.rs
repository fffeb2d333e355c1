//! What runs a test, and how the engines' results make one outcome.

use hlslsmith_machine::Unlinked;

use super::{Event, Outcome, Settings, Skip};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Engine {
    Reference,
    /// The code of the back end with this number, read back and interpreted.
    Code(usize),
    /// The code of the last back end.
    Gpu,
}

/// Why an engine has no value to show.
#[derive(Clone)]
pub(super) enum Trouble {
    /// We cannot tell.
    Skip(Skip),
    /// The code is wrong.
    Fault(String),
}

/// Why the language does not fix a value.
#[derive(Clone, Copy)]
pub(super) enum Doubt {
    Undefined(&'static str),
    /// Tests often let all threads write the same value, so this excuses only the reference.
    Race,
}

impl From<Unlinked> for Trouble {
    fn from(unlinked: Unlinked) -> Self {
        Self::Skip(unlinked.to_string())
    }
}

impl Doubt {
    fn skip(self) -> Skip {
        let reason = match self {
            Self::Undefined(reason) => reason,
            Self::Race => "threads race",
        };
        format!("the result is undefined: {reason}")
    }
}

impl Settings {
    /// The reference comes first, and the GPU last.
    pub(super) fn engines(&self) -> impl Iterator<Item = Engine> + use<> {
        let codes = (0..self.target.back_ends()).map(Engine::Code);
        [Engine::Reference].into_iter().chain(codes).chain(self.on_gpu.then_some(Engine::Gpu))
    }

    fn name(&self, engine: Engine) -> String {
        match engine {
            Engine::Reference => "the reference".into(),
            Engine::Code(number) if self.target.back_ends() > 1 => ["the TPF", "the SPIR-V"][number].into(),
            Engine::Code(_) => format!("the code of {}", self.target),
            Engine::Gpu => "the GPU".into(),
        }
    }

    /// `meets` says whether the engine with a number gives what is expected, and notes any doubt about that. What
    /// the dialect leaves open cannot fail.
    pub(super) fn agree(
        &self,
        line: usize,
        mut meets: impl FnMut(usize, &mut Option<Doubt>) -> Result<(), Trouble>,
    ) -> Event {
        let event = |outcome, message| Event::new(line, outcome, Some(message));
        let (mut doubt, mut is_reference_right, mut note) = (None, true, None);
        for (number, engine) in self.engines().enumerate() {
            let excuse =
                |doubt: Option<Doubt>| doubt.filter(|it| !(matches!(it, Doubt::Race) && is_reference_right));
            match (meets(number, &mut doubt), engine) {
                (Ok(()), _) => {}
                (Err(Trouble::Skip(why)), Engine::Gpu) => {
                    return event(Outcome::Passed, format!("not on the GPU: {why}"));
                }
                (Err(Trouble::Skip(why)), Engine::Code(0)) if self.target.back_ends() > 1 => {
                    note = Some(format!("not in TPF: {why}"));
                }
                (Err(Trouble::Skip(why)), _) => return event(Outcome::Skipped, why),
                // The test is the authority on another compiler's code.
                (Err(Trouble::Fault(_)), Engine::Reference) if self.target.is_external() => {
                    is_reference_right = false
                }
                (Err(Trouble::Fault(what)), _) => {
                    return match (if engine == Engine::Reference { doubt } else { excuse(doubt) }, engine) {
                        (Some(doubt), Engine::Gpu) => {
                            event(Outcome::Passed, format!("not on the GPU: {}", doubt.skip()))
                        }
                        (Some(doubt), _) => event(Outcome::Skipped, doubt.skip()),
                        (None, _) => event(Outcome::Failed, format!("{} {what}", self.name(engine))),
                    };
                }
            }
        }
        Event { on_gpu: self.on_gpu, ..Event::new(line, Outcome::Passed, note) }
    }
}
