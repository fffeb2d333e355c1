//! The one `RWStructuredBuffer` of a compute shader.

use super::Checker;
use crate::Span;
use crate::error::{Result, invalid, unsupported};
use crate::syntax::{Declaration, Modifier, TypeName};
use crate::typed::{Stage, Storage};

/// The 3 of `u3`, where `class` is `u`.
pub(super) fn register_number(name: &str, class: char, span: Span) -> Result<u32> {
    match name.strip_prefix([class, class.to_ascii_uppercase()]).map(str::parse) {
        Some(Ok(number)) => Ok(number),
        _ => invalid(format!("expected a register such as `{class}0`, found `{name}`"), span),
    }
}

impl Checker<'_> {
    pub(super) fn buffer_declaration(&mut self, source: &Declaration, element: &TypeName) -> Result<()> {
        let element = self.resolve(element, source.span)?;
        if element.scalar().is_none() {
            return unsupported("buffers of structs or arrays", source.span);
        }
        for declarator in &source.declarators {
            let is_plain =
                source.modifiers.iter().all(|each| matches!(each, Modifier::Uniform | Modifier::Extern));
            if !is_plain || !declarator.dimensions.is_empty() || declarator.initializer.is_some() {
                return unsupported("buffers as values", declarator.span);
            }
            self.numbered_buffers.push(declarator.register.is_some());
            let register = declarator.register.as_deref().unwrap_or("u0");
            let register = register_number(register, 'u', declarator.span)?;
            let id = self.named_variable(declarator, element.clone())?;
            self.variables[id.0].storage = Storage::Buffer(register);
            self.facts[id.0].is_run_time = true;
        }
        Ok(())
    }

    /// Keeps one buffer. The others, never used, become plain variables.
    pub(super) fn bind_buffer(&mut self, used: &[bool], stage: Stage) -> Result<()> {
        let variables = self.variables.iter_mut().zip(used);
        let mut buffers: Vec<_> =
            variables.filter(|(each, _)| matches!(each.storage, Storage::Buffer(_))).collect();
        buffers.sort_by_key(|(_, is_used)| !**is_used);
        let kept = usize::from(matches!(stage, Stage::Compute { .. }));
        for (buffer, &is_used) in buffers.into_iter().skip(kept) {
            if is_used {
                let feature =
                    if kept == 0 { "buffers outside compute shaders" } else { "more than one buffer" };
                return unsupported(feature, buffer.span);
            }
            buffer.storage = Storage::Local;
        }
        Ok(())
    }
}
