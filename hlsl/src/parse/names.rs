//! What the parser must know of each name: `(T)-x` is a cast and `f<a>(b)` a call only if `T` and `f` say so.

use rustc_hash::FxHashMap;

use crate::Error;
use crate::scopes::Scopes;
use crate::syntax::Name;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Meaning {
    Value,
    Type,
    TypeTemplate,
    FunctionTemplate,
    /// An item that could not be read may declare it.
    Unread(Box<Error>),
}

#[derive(Default)]
pub(super) struct Names {
    pub(super) scopes: Scopes<Meaning>,
    /// By the name of a namespace or a struct.
    members: FxHashMap<Name, FxHashMap<Name, Meaning>>,
    /// The latest member of each name, for when its owner goes by another name.
    any_member: FxHashMap<Name, Meaning>,
}

impl Names {
    pub(super) fn get(&self, name: &str) -> Option<&Meaning> {
        self.scopes.get(name)
    }

    pub(super) fn declare(&mut self, name: &Name, meaning: Meaning) {
        self.scopes.declare(name, meaning);
    }

    /// An overload does not hide a template, nor that another overload was not read.
    pub(super) fn declare_function(&mut self, name: &Name) {
        if !matches!(self.scopes.get_here(name), Some(Meaning::FunctionTemplate | Meaning::Unread(_))) {
            self.declare(name, Meaning::Value);
        }
    }

    pub(super) fn member(&self, owner: &str, name: &str) -> Option<&Meaning> {
        self.members.get(owner).and_then(|members| members.get(name)).or_else(|| self.any_member.get(name))
    }

    /// Makes the declarations of the innermost scope members of `owner`.
    pub(super) fn keep_as_members(&mut self, owner: &Name) {
        let members = self.members.entry(owner.clone()).or_default();
        for (name, meaning) in self.scopes.here() {
            members.insert(name.clone(), meaning.clone());
            self.any_member.insert(name.clone(), meaning.clone());
        }
    }

    /// Brings the members of `owner` that are not values into scope, and says how many members it has.
    pub(super) fn import(&mut self, owner: &str) -> usize {
        let Some(members) = self.members.get(owner) else { return 0 };
        for (name, meaning) in members.iter().filter(|(_, meaning)| **meaning != Meaning::Value) {
            self.scopes.declare(name, meaning.clone());
        }
        members.len()
    }
}
