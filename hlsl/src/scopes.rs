//! Nested scopes of names, with constant-time look-up however deep they nest.

use rustc_hash::FxHashMap;

use crate::syntax::Name;

pub(crate) struct Scopes<T> {
    /// Every declaration that is in scope, oldest first.
    bindings: Vec<Binding<T>>,
    newest: FxHashMap<Name, usize>,
    /// Where each open scope starts in `bindings`.
    starts: Vec<usize>,
}

struct Binding<T> {
    name: Name,
    value: T,
    shadows: Option<usize>,
}

impl<T> Default for Scopes<T> {
    fn default() -> Self {
        Self { bindings: Vec::new(), newest: FxHashMap::default(), starts: Vec::new() }
    }
}

impl<T> Scopes<T> {
    pub(crate) fn open(&mut self) {
        self.starts.push(self.bindings.len());
    }

    pub(crate) fn close(&mut self) {
        let start = self.starts.pop().expect("a scope is open");
        for binding in self.bindings.drain(start..).rev() {
            match binding.shadows {
                Some(older) => self.newest.insert(binding.name, older),
                None => self.newest.remove(&binding.name),
            };
        }
    }

    pub(crate) fn declare(&mut self, name: &Name, value: T) {
        let shadows = self.newest.insert(name.clone(), self.bindings.len());
        self.bindings.push(Binding { name: name.clone(), value, shadows });
    }

    pub(crate) fn get(&self, name: &str) -> Option<&T> {
        self.newest.get(name).map(|&index| &self.bindings[index].value)
    }
}
