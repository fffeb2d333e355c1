//! Removes what an edit has left without a purpose, so that one test run pays for all of it.
//!
//! Scopes are told apart by name only, which can keep too much but costs no checking. A compiler can also fail
//! on something that has no purpose, so whatever was already idle before the edit is spared.

use std::mem::take;

use hlslsmith_hlsl::NodeId;
use hlslsmith_hlsl::syntax::{
    Declaration, Expr, ExprKind, Function, Item, Name, Stmt, StmtKind, TypeName, Unit,
};
use hlslsmith_hlsl::walk::{Names, Node, NodeMut, exprs, functions, ids, mention, rewrite, stmts};
use rustc_hash::FxHashSet;

use crate::shader::all_functions;

#[derive(Default)]
pub(crate) struct Tidy {
    spared: FxHashSet<NodeId>,
    functions: Names,
    entry: Name,
}

impl Tidy {
    /// Removes everything that is idle.
    pub(crate) fn thorough(unit: &Unit, entry: &str) -> Self {
        Self {
            spared: FxHashSet::default(),
            functions: all_functions(unit).map(|function| function.name.clone()).collect(),
            entry: entry.into(),
        }
    }

    /// Removes only what is not yet idle in `unit`.
    pub(crate) fn sparing(unit: &Unit, entry: &str) -> Self {
        let thorough = Self::thorough(unit, entry);
        let mut tidied = unit.clone();
        thorough.apply(&mut tidied);
        let kept: FxHashSet<NodeId> = ids(&tidied).collect();
        Self { spared: ids(unit).filter(|id| !kept.contains(id)).collect(), ..thorough }
    }

    pub(crate) fn apply(&self, unit: &mut Unit) {
        let mut used = Names::from_iter([self.entry.clone()]);
        // A function with a prototype may be called before its definition.
        used.extend(functions(unit).filter(|f| f.body.is_none()).map(|prototype| prototype.name.clone()));
        self.items(&mut unit.items, &mut used);
    }

    fn items(&self, items: &mut Vec<Item>, used: &mut Names) {
        retain_backwards(items, |item| {
            let is_used = match item {
                Item::Function(function) => return self.function(function, used),
                Item::Declaration(declaration) => return self.declaration(declaration, used),
                Item::Namespace(namespace) => {
                    self.items(&mut namespace.items, used);
                    return !namespace.items.is_empty() || used.contains(&namespace.name);
                }
                // Removing some members would move the others to different input words.
                Item::ConstantBuffer(buffer) => buffer
                    .members
                    .iter()
                    .flat_map(|member| &member.declarators)
                    .any(|each| used.contains(&each.name)),
                Item::Template(template) => {
                    let is_used = template.subject().is_some_and(|(name, _)| used.contains(name));
                    if let (true, Item::Function(function)) = (is_used, &mut template.item) {
                        self.function(function, used);
                    }
                    is_used
                }
                Item::Unread(unread) => unread.names.iter().any(|name| used.contains(name)),
            };
            let keep = is_used || self.spares(item.id());
            if keep {
                mention(&*item, used);
            }
            keep
        });
    }

    /// Whether evaluating `expr` changes nothing.
    pub(crate) fn is_pure(&self, expr: &Expr) -> bool {
        exprs(expr).all(|expr| match &expr.kind {
            ExprKind::Assign(..) | ExprKind::Step(..) | ExprKind::CallPath(..) => false,
            ExprKind::Method(method) if self.functions.contains(&method.name) => false,
            ExprKind::Call(name, _) => !self.functions.contains(name) && name != "clip",
            ExprKind::Method(method) => {
                ["Load", "Sample", "Gather"].iter().any(|it| method.name.starts_with(it))
            }
            _ => true,
        })
    }

    fn spares(&self, id: NodeId) -> bool {
        self.spared.contains(&id)
    }

    /// Tidies a function, and says whether it stays.
    fn function(&self, function: &mut Function, used: &mut Names) -> bool {
        // Only its struct shows whether a method that is defined outside it is used.
        if !used.contains(&function.name) && !function.name.contains("::") && !self.spares(function.id()) {
            return false;
        }
        rewrite(&mut *function, &mut |node| match node {
            NodeMut::Block(block) => self.block(block),
            NodeMut::Stmt(stmt) => self.statement(stmt),
            _ => {}
        });
        if let Some(body) = &mut function.body {
            body.pop_if(|last| matches!(last.kind, StmtKind::Return(None)) && !self.spares(last.id()));
        }
        mention(&*function, used);
        true
    }

    /// Methods may call each other in any order, and nothing names an operator.
    fn methods(&self, methods: &mut Vec<Item>, used: &mut Names) {
        for method in &*methods {
            mention(method, used);
            if let Item::Function(function) = method {
                used.extend(function.name.starts_with("operator").then(|| function.name.clone()));
            }
        }
        self.items(methods, used);
    }

    /// Drops a declaration's unused names, and says whether anything is left.
    fn declaration(&self, declaration: &mut Declaration, used: &mut Names) -> bool {
        retain_backwards(&mut declaration.declarators, |declarator| {
            let keep = used.contains(&declarator.name)
                || self.spares(declarator.id())
                || declarator.initializer.as_ref().is_some_and(|value| !self.is_pure(value));
            if keep {
                mention(&*declarator, used);
            }
            keep
        });
        let is_used = |name: &Option<Name>| name.as_ref().is_some_and(|name| used.contains(name));
        let defines_used_type = match &declaration.ty {
            TypeName::Struct(definition) => is_used(&definition.name),
            TypeName::Enum(definition) => {
                is_used(&definition.name) || definition.values.iter().any(|each| used.contains(&each.name))
            }
            other => matches!(other, TypeName::Using { .. } | TypeName::PackMatrix(_)),
        };
        let keep = !declaration.declarators.is_empty() || defines_used_type || self.spares(declaration.id());
        if keep {
            if let TypeName::Struct(definition) = &mut declaration.ty {
                self.methods(&mut definition.methods, used);
            }
            mention(&declaration.ty, used);
        }
        keep
    }

    fn block(&self, block: &mut Vec<Stmt>) {
        self.splice_inner_blocks(block);
        let mut used = Names::default();
        retain_backwards(block, |stmt| {
            if let StmtKind::Declaration(declaration) = &mut stmt.kind {
                return self.declaration(declaration, &mut used);
            }
            mention(&*stmt, &mut used);
            !self.is_empty(stmt)
        });
    }

    /// Removes the braces of inner blocks whose names clash with nothing else in `block`.
    fn splice_inner_blocks(&self, block: &mut Vec<Stmt>) {
        if !block.iter().any(|stmt| matches!(stmt.kind, StmtKind::Block(_))) {
            return;
        }
        let mut declared: Names = block.iter().flat_map(declared_names).cloned().collect();
        for stmt in take(block) {
            match stmt.kind {
                StmtKind::Block(inner)
                    if !self.spares(stmt.id())
                        && inner
                            .iter()
                            .flat_map(declared_names)
                            .all(|name| declared.insert(name.clone())) =>
                {
                    block.extend(inner);
                }
                _ => block.push(stmt),
            }
        }
    }

    /// Tidies a statement whose parts are tidy.
    fn statement(&self, stmt: &mut Stmt) {
        let mut used = Names::default();
        match &mut stmt.kind {
            StmtKind::If { then, otherwise, .. } => {
                otherwise.iter_mut().chain([then]).for_each(|body| self.remove_braces(body));
                otherwise.take_if(|body| self.is_empty(body));
            }
            StmtKind::For { init, condition, iterator, body } => {
                self.remove_braces(body);
                iterator.take_if(|iterator| self.is_pure(iterator) && !self.spares(iterator.id()));
                let rest = condition.iter().chain(&*iterator).map(Node::from).chain([Node::from(&*body)]);
                rest.for_each(|node| mention(node, &mut used));
                init.take_if(|init| match &mut init.kind {
                    StmtKind::Declaration(declaration) => !self.declaration(declaration, &mut used),
                    _ => self.is_empty(init),
                });
            }
            StmtKind::While { body, .. } | StmtKind::Do { body, .. } => self.remove_braces(body),
            _ => {}
        }
        if !self.spares(stmt.id()) && self.does_nothing(stmt) {
            *stmt = StmtKind::Empty.into();
        }
    }

    fn does_nothing(&self, stmt: &Stmt) -> bool {
        match &stmt.kind {
            StmtKind::Expr(expr) => self.is_pure(expr),
            StmtKind::If { condition, then, otherwise: None } => {
                self.is_empty(then) && self.is_pure(condition)
            }
            StmtKind::Switch { selector, arms } => {
                let mut inner = arms.iter().flat_map(|arm| stmts(&arm.body));
                inner.all(|stmt| matches!(stmt.kind, StmtKind::Break)) && self.is_pure(selector)
            }
            _ => false,
        }
    }

    fn remove_braces(&self, body: &mut Stmt) {
        if let StmtKind::Block(inner) = &mut body.kind
            && !matches!(inner[..], [Stmt { kind: StmtKind::Declaration(_), .. }] | [_, _, ..])
        {
            *body = inner.pop().unwrap_or_else(|| StmtKind::Empty.into());
        }
    }

    fn is_empty(&self, stmt: &Stmt) -> bool {
        matches!(stmt.kind, StmtKind::Empty) && !self.spares(stmt.id())
    }
}

fn declared_names(stmt: &Stmt) -> impl Iterator<Item = &Name> {
    let declarators = match &stmt.kind {
        StmtKind::Declaration(declaration) => &declaration.declarators[..],
        _ => &[],
    };
    declarators.iter().map(|declarator| &declarator.name)
}

/// Like `Vec::retain_mut`, from the last element to the first, so that uses are seen before declarations.
fn retain_backwards<T>(elements: &mut Vec<T>, keep: impl FnMut(&mut T) -> bool) {
    elements.reverse();
    elements.retain_mut(keep);
    elements.reverse();
}
