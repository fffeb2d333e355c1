//! Fresh labels for copied code.

use hlslsmith_ir::{Label, Module, Stmt};

pub(crate) struct Labels {
    /// What each label is a copy of, at any remove.
    origins: Vec<Label>,
    /// The newest copy of each label, or the label itself.
    copies: Vec<Label>,
}

impl Labels {
    pub(super) fn new(module: &Module) -> Self {
        let origins: Vec<Label> = (0..module.labels).map(Label).collect();
        Self { copies: origins.clone(), origins }
    }

    pub(super) fn count(&self) -> u32 {
        self.origins.len() as u32
    }

    pub(crate) fn origin(&self, label: Label) -> Label {
        self.origins[label.0 as usize]
    }

    pub(super) fn add(&mut self) -> Label {
        let label = Label(self.count());
        self.origins.push(label);
        self.copies.push(label);
        label
    }

    /// Relabels one statement of a copy. A construct must come before the jumps inside it.
    pub(super) fn renew(&mut self, stmt: &mut Stmt) {
        if let Some(original) = stmt.label() {
            let copy = self.add();
            self.origins[copy.0 as usize] = self.origin(original);
            self.copies[original.0 as usize] = copy;
        }
        if let Some(label) = stmt.label_mut() {
            *label = self.copies[label.0 as usize];
        }
    }
}
