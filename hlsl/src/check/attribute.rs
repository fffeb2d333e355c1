//! The attributes of statements and of the entry point. Unknown ones are ignored, as compilers do.

use hlslsmith_machine::{BranchHint, Dependency, LoopHint};

use super::Checker;
use crate::Type;
use crate::error::{Result, invalid};
use crate::syntax::{self, Attribute};

/// Direct3D 11's limits on each dimension of a thread group. The first also bounds their product.
const MOST_THREADS: [u32; 3] = [1024, 1024, 64];

pub(super) fn find<'a>(attributes: &'a [Attribute], name: &str) -> Option<&'a Attribute> {
    attributes.iter().find(|attribute| attribute.name.eq_ignore_ascii_case(name))
}

pub(super) fn branch_hint(attributes: &[Attribute]) -> Result<Option<BranchHint>> {
    match (find(attributes, "flatten"), find(attributes, "branch")) {
        (Some(_), Some(branch)) => invalid("`[flatten]` cannot go with `[branch]`", branch.span),
        (Some(_), None) => Ok(Some(BranchHint::Flatten)),
        (None, branch) => Ok(branch.map(|_| BranchHint::Branch)),
    }
}

impl<'a> Checker<'a> {
    pub(super) fn refuse_repeats(&mut self, attributes: &'a [Attribute]) {
        let mut names = rustc_hash::FxHashSet::default();
        if let Some(repeat) = attributes.iter().find(|attribute| !names.insert(&attribute.name))
            && !self.rules().allows_repeated_attribute
        {
            self.refuse("an attribute that is given twice", repeat.span);
        }
    }

    /// Their arguments must be valid even if they are ignored.
    pub(super) fn function_attributes(&mut self, attributes: &'a [Attribute]) -> Result<()> {
        self.refuse_repeats(attributes);
        for argument in attributes.iter().flat_map(|attribute| &attribute.arguments) {
            self.full_expression(argument)?;
        }
        Ok(())
    }

    pub(super) fn loop_hint(&mut self, attributes: &'a [Attribute]) -> Result<Option<LoopHint>> {
        let keep = find(attributes, "loop").or_else(|| find(attributes, "fastopt"));
        let Some(unroll) = find(attributes, "unroll") else { return Ok(keep.map(|_| LoopHint::Keep)) };
        if let Some(keep) = keep {
            return invalid(format!("`[unroll]` cannot go with `{keep}`"), keep.span);
        }
        if unroll.arguments.is_empty() {
            return Ok(Some(LoopHint::Unroll(None)));
        }
        let [count] = self.counts(unroll)?;
        Ok(Some(LoopHint::Unroll(Some(count).filter(|&count| count > 0))))
    }

    pub(super) fn dependency(&mut self, attributes: &'a [Attribute]) -> Result<Option<Dependency>> {
        match (find(attributes, "dependency_infinite"), find(attributes, "dependency_length")) {
            (Some(_), Some(length)) => invalid("a loop takes only one dependency attribute", length.span),
            (None, Some(length)) => self.counts(length).map(|[length]| Some(Dependency::Length(length))),
            (infinite, None) => Ok(infinite.map(|_| Dependency::Infinite)),
        }
    }

    pub(super) fn location(&mut self, attributes: &'a [Attribute]) -> Result<Option<u32>> {
        let Some(attribute) = find(attributes, "vk::location") else { return Ok(None) };
        let [location] = self.counts(attribute)?;
        crate::limits::VARYINGS.check(location as usize + 1, attribute.span).map(|()| Some(location))
    }

    /// The size of a thread group, if the function has `[numthreads]`.
    pub(super) fn threads(&mut self, function: &'a syntax::Function) -> Result<Option<[u32; 3]>> {
        let Some(attribute) = find(&function.attributes, "numthreads") else { return Ok(None) };
        let threads = self.at_start(|checker| checker.counts(attribute))?;
        for argument in &attribute.arguments {
            if !matches!(self.full_expression(argument)?.ty, Type::Scalar(scalar) if !scalar.is_float()) {
                self.refuse("a group size that is no scalar integer", argument.span);
            }
        }
        let in_range = threads.iter().zip(MOST_THREADS).all(|(count, most)| (1..=most).contains(count));
        if !in_range || threads.iter().product::<u32>() > MOST_THREADS[0] {
            return invalid("a group has from 1 to 1024 threads, and at most 64 along z", attribute.span);
        }
        Ok(Some(threads))
    }

    pub(super) fn counts<const N: usize>(&mut self, attribute: &'a Attribute) -> Result<[u32; N]> {
        if attribute.arguments.len() != N {
            let given = attribute.arguments.len();
            return invalid(format!("`{}` has {given} arguments, not {N}", attribute.name), attribute.span);
        }
        let mut counts = [0; N];
        for (count, argument) in counts.iter_mut().zip(&attribute.arguments) {
            let value = self.constant_integer(argument, "an attribute's argument")?;
            *count = value.try_into().or_else(|_| invalid("this count cannot be negative", argument.span))?;
        }
        Ok(counts)
    }
}
