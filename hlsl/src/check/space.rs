//! What names mean. Blocks have scopes that close; everything else is a *space* that lasts: the whole shader, a
//! namespace, a struct, an enumeration, or the parameters of one instance of a template.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::template::TemplateId;
use super::{Checker, Context};
use crate::error::{Result, invalid, unsupported};
use crate::syntax::{Name, Path, Segment};
use crate::typed::{FunctionId, VariableId};
use crate::{Error, Scalar, Span, Type, limits};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct SpaceId(usize);

pub(super) const GLOBAL: SpaceId = SpaceId(0);

#[derive(Default)]
pub(super) struct Space {
    pub(super) parent: Option<SpaceId>,
    pub(super) symbols: FxHashMap<Name, Symbol>,
    pub(super) functions: FxHashMap<Name, Vec<Overload>>,
    /// A base, or what `using namespace` names.
    pub(super) imports: Vec<SpaceId>,
    /// The struct whose members these are.
    pub(super) owner: Option<Type>,
}

#[derive(Clone)]
pub(super) enum Symbol {
    Type {
        ty: Type,
        is_const: bool,
    },
    /// Its values have the type beneath it.
    Enumeration(Scalar, SpaceId),
    Template(TemplateId),
    Namespace(SpaceId),
    Variable(Binding),
    /// An enumerator, or a template's parameter.
    Constant(u32, Scalar),
    /// Of `this`.
    Field,
    /// Its declaration uses a feature that is not supported.
    Unchecked(Box<Error>),
}

#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub(super) variable: VariableId,
    /// It is left over from a `for` or a `case`, so its name may be declared again in the same scope.
    pub(super) is_leftover: bool,
    /// Why compilers disagree on what the name means here.
    pub(super) doubt: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Overload {
    Function(FunctionId),
    Template(TemplateId),
}

/// Where the last part of a name is looked for: in one space, or else outwards from here.
pub(super) type Owner = Option<SpaceId>;

impl<'a> Checker<'a> {
    pub(super) fn space(&self, id: SpaceId) -> &Space {
        &self.spaces[id.0]
    }

    pub(super) fn space_mut(&mut self, id: SpaceId) -> &mut Space {
        &mut self.spaces[id.0]
    }

    pub(super) fn new_space(&mut self, parent: Option<SpaceId>) -> SpaceId {
        self.spaces.push(Space { parent, ..Space::default() });
        SpaceId(self.spaces.len() - 1)
    }

    /// Checks something that stands directly in `space`, and so sees no block.
    pub(super) fn in_space<T>(&mut self, space: SpaceId, check: impl FnOnce(&mut Self) -> T) -> T {
        let inner = Context::new(self.context.dialect, space);
        let outer = std::mem::replace(&mut self.context, inner);
        let result = check(self);
        self.context = outer;
        result
    }

    /// `space` and all that it imports, the nearest first.
    fn with_imports(&self, space: SpaceId) -> SmallVec<[SpaceId; 4]> {
        let (mut all, mut next): (SmallVec<[_; 4]>, _) = (smallvec![space], 0);
        while let Some(&importer) = all.get(next).filter(|_| next < limits::OVERLOADS.maximum) {
            let new: SmallVec<[_; 4]> =
                self.space(importer).imports.iter().copied().filter(|id| !all.contains(id)).collect();
            all.extend(new);
            next += 1;
        }
        all
    }

    fn searched(&self, owner: Owner) -> impl Iterator<Item = SpaceId> {
        let parent = move |id: &SpaceId| self.space(*id).parent.filter(|_| owner.is_none());
        std::iter::successors(owner.or(Some(self.context.space)), parent)
    }

    pub(super) fn find(&self, owner: Owner, name: &str) -> Option<&Symbol> {
        let local = self.context.names.get(name).filter(|_| owner.is_none());
        local.or_else(|| {
            self.searched(owner)
                .flat_map(|id| self.with_imports(id))
                .find_map(|id| self.space(id).symbols.get(name))
        })
    }

    /// Those of the nearest space that has any. A struct hides its base's, but a namespace adds to what it uses.
    pub(super) fn overloads(&self, owner: Owner, name: &str) -> Vec<Overload> {
        let of_one = |space| {
            let lists =
                self.with_imports(space).into_iter().filter_map(|id| self.space(id).functions.get(name));
            let most = if self.space(space).owner.is_some() { 1 } else { usize::MAX };
            Some(lists.take(most).flatten().copied().collect::<Vec<_>>()).filter(|all| !all.is_empty())
        };
        self.searched(owner).find_map(of_one).unwrap_or_default()
    }

    pub(super) fn bind(&mut self, name: &Name, symbol: Symbol, span: Span) -> Result<()> {
        let (is_local, space) = (!self.context.names.is_outermost(), &mut self.spaces[self.context.space.0]);
        match if is_local { self.context.names.get_here(name) } else { space.symbols.get(name) } {
            _ if name.is_empty() => {}
            None | Some(Symbol::Variable(Binding { is_leftover: true, .. })) if is_local => {
                self.context.names.declare(name, symbol)
            }
            None => _ = space.symbols.insert(name.clone(), symbol),
            // As in C++, a variable hides the struct of its name.
            Some(Symbol::Type { ty: Type::Struct(record), .. })
                if !is_local && record.name == *name && matches!(symbol, Symbol::Variable(_)) =>
            {
                _ = space.symbols.insert(name.clone(), symbol)
            }
            Some(Symbol::Unchecked(_)) => {}
            Some(_) => return invalid(format!("`{name}` is already declared in this scope"), span),
        }
        Ok(())
    }

    /// `name` is the variable that has just been declared.
    pub(super) fn doubt_name(&mut self, name: &str, doubt: Option<&'static str>) {
        let symbols = &mut self.spaces[self.context.space.0].symbols;
        if let Some(Symbol::Variable(binding)) =
            self.context.names.get_mut(name).or_else(|| symbols.get_mut(name))
        {
            binding.doubt = doubt;
        }
    }

    pub(super) fn symbol(
        &mut self,
        owner: Owner,
        segment: &'a Segment,
        span: Span,
    ) -> Result<Option<Symbol>> {
        Ok(match (self.find(owner, &segment.name).cloned(), &segment.arguments) {
            (Some(Symbol::Unchecked(reason)), _) => return Err(*reason),
            (Some(Symbol::Template(id)), Some(arguments)) => {
                Some(Symbol::Type { ty: self.type_instance(id, arguments, span)?, is_const: false })
            }
            // Within a template, its name stands for the instance unless it has arguments.
            (Some(Symbol::Type { ty, .. }), Some(arguments)) => {
                match self.record(&ty).and_then(|it| it.origin.as_ref()) {
                    Some((id, _)) => {
                        Some(Symbol::Type { ty: self.type_instance(*id, arguments, span)?, is_const: false })
                    }
                    None => return invalid(format!("`{}` is not a template", segment.name), span),
                }
            }
            (symbol, _) => symbol,
        })
    }

    pub(super) fn owner(&mut self, path: &'a Path, span: Span) -> Result<Owner> {
        let outermost = path.is_global.then_some(GLOBAL);
        path.owners
            .iter()
            .try_fold(outermost, |owner, segment| self.inner_space(owner, segment, span).map(Some))
    }

    fn inner_space(&mut self, owner: Owner, segment: &'a Segment, span: Span) -> Result<SpaceId> {
        let symbol = self.symbol(owner, segment, span)?;
        self.space_of(symbol, &segment.name, span)
    }

    pub(super) fn space_named(&self, owner: Owner, name: &str, span: Span) -> Result<SpaceId> {
        self.space_of(self.find(owner, name).cloned(), name, span)
    }

    fn space_of(&self, symbol: Option<Symbol>, name: &str, span: Span) -> Result<SpaceId> {
        let space = match symbol {
            Some(Symbol::Unchecked(reason)) => return Err(*reason),
            Some(Symbol::Namespace(space) | Symbol::Enumeration(_, space)) => Some(space),
            Some(Symbol::Type { ty, .. }) => self.record(&ty).map(|record| record.space),
            None if matches!(name, "vk" | "dx") => {
                return unsupported(&format!("the namespace `{name}`"), span);
            }
            _ => None,
        };
        space.map_or_else(|| invalid(format!("`{name}` is neither a namespace nor a struct"), span), Ok)
    }

    pub(super) fn using(&mut self, is_namespace: bool, path: &'a Path, span: Span) -> Result<()> {
        self.require(self.rules().allows_enumerations, "`using`", span);
        let (owner, name) = (self.owner(path, span)?, &path.last.name);
        if !self.context.names.is_outermost() {
            // The rest of the block stands in a space of its own, which `scoped` leaves.
            self.context.space = self.new_space(Some(self.context.space));
        }
        let here = self.context.space;
        if is_namespace {
            let used = self.inner_space(owner, &path.last, span)?;
            self.space_mut(here).imports.push(used);
            return limits::OVERLOADS.check(self.space(here).imports.len(), span);
        }
        match (self.symbol(owner, &path.last, span)?, self.overloads(owner, name)) {
            (Some(symbol), _) => self.bind(name, symbol, span),
            (None, overloads) if overloads.is_empty() => invalid(format!("`{name}` is not declared"), span),
            (None, overloads) => {
                overloads.into_iter().try_for_each(|overload| self.add_overload(name, overload, span))
            }
        }
    }

    pub(super) fn add_overload(&mut self, name: &Name, overload: Overload, span: Span) -> Result<()> {
        let overloads = self.space_mut(self.context.space).functions.entry(name.clone()).or_default();
        overloads.extend(Some(overload).filter(|overload| !overloads.contains(overload)));
        limits::OVERLOADS.check(overloads.len(), span)
    }
}
