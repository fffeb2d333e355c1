//! What stands outside functions. An item that uses a feature which is not supported blocks only what mentions it.

use super::Checker;
use super::space::{GLOBAL, Overload, Symbol};
use crate::error::{Result, invalid};
use crate::syntax::{Declaration, Item, Modifier, Name, Namespace, TypeName};
use crate::typed::FunctionId;
use crate::walk::{Names, mention};
use crate::{Error, ErrorKind};

impl<'a> Checker<'a> {
    pub(super) fn item(&mut self, item: &'a Item) -> Result<()> {
        let outcome = match item {
            Item::Declaration(declaration) => self.global_declaration(declaration, None),
            Item::ConstantBuffer(buffer) => self.constant_buffer(buffer),
            Item::Function(function) => self.function(function),
            Item::Namespace(namespace) => self.namespace(namespace),
            Item::Template(template) => self.declare_template(template),
            Item::Unread(unread) => Err(unread.reason.clone()),
        };
        match (outcome, item) {
            (Err(reason), _) if reason.kind != ErrorKind::Unsupported => Err(reason),
            (Err(reason), Item::Declaration(declaration)) if self.is_idle(declaration) => {
                self.block(declared(declaration), reason)
            }
            (Err(reason), Item::ConstantBuffer(buffer)) => {
                self.block(buffer.members.iter().flat_map(declared), reason)
            }
            (Err(reason), Item::Function(function)) => self.block([&function.name], reason),
            (Err(reason), Item::Unread(unread)) => self.block(&unread.names, reason),
            (outcome, _) => outcome,
        }
    }

    fn namespace(&mut self, source: &'a Namespace) -> Result<()> {
        self.require(self.rules().allows_methods, "namespaces", source.span);
        let here = self.context.space;
        let space = match self.space(here).symbols.get(&source.name) {
            Some(Symbol::Namespace(space)) => *space,
            Some(_) => return invalid(format!("`{}` is not a namespace", source.name), source.span),
            None => {
                let space = self.new_space(Some(here));
                self.space_mut(here).symbols.insert(source.name.clone(), Symbol::Namespace(space));
                self.space_mut(here).imports.extend(source.name.is_empty().then_some(space));
                space
            }
        };
        self.in_space(space, |checker| checker.items(&source.items))
    }

    pub(super) fn items(&mut self, items: &'a [Item]) -> Result<()> {
        items.iter().try_for_each(|item| self.item(item).and_then(|()| self.define_pending()))
    }

    /// Whether it moves no uniform and runs no function.
    fn is_idle(&self, declaration: &Declaration) -> bool {
        let mut mentioned = Names::default();
        declaration.declarators.iter().for_each(|declarator| mention(declarator, &mut mentioned));
        let takes_no_room = declaration.declarators.is_empty()
            || matches!(declaration.ty, TypeName::Resource(_))
            || declaration
                .modifiers
                .iter()
                .any(|modifier| matches!(modifier, Modifier::Static | Modifier::Typedef));
        let is_function =
            |name: &Name| self.signatures.iter().any(|signature| signature.source.name == *name);
        takes_no_room && !mentioned.iter().any(is_function)
    }

    fn block<'n>(&mut self, names: impl IntoIterator<Item = &'n Name>, reason: Error) -> Result<()> {
        let here = self.context.space;
        for name in names {
            if here == GLOBAL && name == self.entry_name {
                return Err(reason);
            }
            self.space_mut(here).symbols.insert(name.clone(), Symbol::Unchecked(Box::new(reason.clone())));
            // This may be the body of a function that was declared before.
            let own = name.rsplit("::").next();
            for (signature, function) in self.signatures.iter_mut().zip(&self.functions) {
                if signature.source.body.is_none() && Some(&*function.name) == own {
                    signature.obstacle = Some(reason.clone());
                }
            }
        }
        self.unchecked.push(reason);
        Ok(())
    }

    /// The functions that could be the entry point.
    pub(super) fn global_functions(&self, name: &str) -> impl Iterator<Item = FunctionId> {
        self.overloads(Some(GLOBAL), name).into_iter().filter_map(|overload| match overload {
            Overload::Function(id) => Some(id),
            Overload::Template(_) => None,
        })
    }
}

/// Its variables or typedefs, and the type that it defines.
fn declared(declaration: &Declaration) -> impl Iterator<Item = &Name> {
    let (own, values) = match &declaration.ty {
        TypeName::Struct(definition) => (definition.name.as_ref(), &[][..]),
        TypeName::Enum(definition) => (definition.name.as_ref(), &definition.values[..]),
        _ => (None, &[][..]),
    };
    declaration.declarators.iter().chain(values).map(|declarator| &declarator.name).chain(own)
}
