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

    /// The declarations of the innermost scope.
    pub(crate) fn here(&self) -> impl Iterator<Item = (&Name, &T)> {
        self.bindings[self.innermost_start()..].iter().map(|binding| (&binding.name, &binding.value))
    }

    /// Looks only in the innermost scope.
    pub(crate) fn get_here(&self, name: &str) -> Option<&T> {
        let index = self.newest.get(name).filter(|&&index| index >= self.innermost_start())?;
        Some(&self.bindings[*index].value)
    }

    pub(crate) fn is_outermost(&self) -> bool {
        self.starts.is_empty()
    }

    fn innermost_start(&self) -> usize {
        self.starts.last().copied().unwrap_or(0)
    }

    pub(crate) fn get_mut(&mut self, name: &str) -> Option<&mut T> {
        self.newest.get(name).map(|&index| &mut self.bindings[index].value)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&T> {
        self.newest.get(name).map(|&index| &self.bindings[index].value)
    }
}
