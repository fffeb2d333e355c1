//! A library user's compiler, which is a function in this process.

use std::fmt;
use std::sync::Arc;

use super::Profiles;
use crate::check::message::tidy;
use crate::{Judgement, Shader, Verdict, panics};

/// From a shader's text and its profile to code, or to the reason for a refusal.
type Compile = dyn Fn(&str, &str) -> Result<Vec<u8>, String> + Send + Sync;

#[derive(Clone)]
pub(crate) struct Function(pub(super) Arc<Compile>);

impl Function {
    pub(crate) fn compile(&self, shader: &Shader) -> Result<Vec<u8>, Box<Judgement>> {
        let (text, profiles) = (shader.text(), Profiles::default());
        let (verdict, message) =
            match panics::catch(|| self.0(&text, profiles.of(shader.program.entry.stage))) {
                Ok(Ok(code)) => return Ok(code),
                Ok(Err(refusal)) => (Verdict::Rejected, refusal),
                Err(panic) => (Verdict::Crash, panic),
            };
        Err(Judgement::because(verdict, tidy(&message)).into())
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Function")
    }
}
