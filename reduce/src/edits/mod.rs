//! The changes that may make a shader smaller or plainer, one file for each family.
//!
//! An edit is a guess. It need not keep the shader's meaning, keep it valid or even shrink it, since all that
//! is checked for free before a test run is spent. It need not remove what it leaves unused either.

mod classes;
mod contents;
mod entry;
mod expressions;
mod functions;
mod guesses;
mod inputs;
mod loops;
mod places;
mod polish;
pub(crate) mod resources;
mod showing;
mod statements;
mod types;
mod variables;

use hlslsmith_hlsl::Case;
use hlslsmith_hlsl::NodeId;
use hlslsmith_hlsl::syntax::{Expr, Function, Stmt, StmtKind, Unit};
use hlslsmith_hlsl::walk::{Node, NodeMut, rewrite, rewrite_exprs, rewrite_stmts, stmts};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::shader::Shader;

pub(crate) struct Edit<'a> {
    pub key: Key,
    /// Roughly how much goes if the edit is accepted. Zero for edits that only make the shader plainer.
    pub gain: usize,
    pub apply: Box<dyn Fn(&mut Case) + 'a>,
}

/// Recognises an edit again after the rest of the shader has changed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    pub kind: &'static str,
    subject: Subject,
    variant: usize,
}

/// What an edit is about.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Node(NodeId),
    /// The statements from one to another.
    Run(NodeId, NodeId),
    /// An input, by its place and its value.
    Word(usize, u32),
}

impl From<NodeId> for Subject {
    fn from(node: NodeId) -> Self {
        Self::Node(node)
    }
}

pub(crate) fn propose(shader: &Shader) -> Vec<Edit<'_>> {
    let mut edits = Edits { shader, list: Vec::new(), variants: FxHashMap::default() };
    for family in [
        guesses::propose,
        statements::propose,
        loops::propose,
        classes::propose,
        functions::propose,
        entry::propose,
        variables::propose,
        types::propose,
        expressions::propose,
        resources::propose,
        inputs::propose,
        contents::propose,
        polish::propose,
    ] {
        family(&mut edits);
    }
    edits.list
}

/// The node of an edit that is about the whole shader.
const WHOLE: NodeId = NodeId(0);

struct Edits<'a> {
    shader: &'a Shader,
    list: Vec<Edit<'a>>,
    variants: FxHashMap<(&'static str, Subject), usize>,
}

impl<'a> Edits<'a> {
    fn case(
        &mut self,
        kind: &'static str,
        subject: impl Into<Subject>,
        gain: usize,
        apply: impl Fn(&mut Case) + 'a,
    ) {
        let subject = subject.into();
        let variant = self.variants.entry((kind, subject)).or_default();
        *variant += 1;
        self.list.push(Edit { key: Key { kind, subject, variant: *variant }, gain, apply: Box::new(apply) });
    }

    fn unit(
        &mut self,
        kind: &'static str,
        subject: impl Into<Subject>,
        gain: usize,
        apply: impl Fn(&mut Unit) + 'a,
    ) {
        self.case(kind, subject, gain, move |case| apply(&mut case.unit));
    }

    fn change_stmt(&mut self, kind: &'static str, stmt: &Stmt, gain: usize, change: impl Fn(&mut Stmt) + 'a) {
        let id = stmt.id();
        self.unit(kind, id, gain, move |unit| change_stmt(unit, id, &change));
    }

    /// Replaces `old` by any number of statements.
    fn replace_stmt(&mut self, kind: &'static str, old: &Stmt, new: Vec<Stmt>) {
        let gain = self.gain(old, &new);
        self.change_stmt(kind, old, gain, move |stmt| *stmt = sequence(new.clone()));
    }

    fn replace_expr(&mut self, kind: &'static str, old: &Expr, new: Expr) {
        let id = old.id();
        self.unit(kind, id, self.gain(old, &new), move |unit| replace_expr(unit, id, &new));
    }

    fn gain<'n>(&self, old: impl Into<Node<'n>>, new: impl Into<Node<'n>>) -> usize {
        self.shader.weight(old).saturating_sub(self.shader.weight(new))
    }
}

fn change_stmt(unit: &mut Unit, id: NodeId, mut change: impl FnMut(&mut Stmt)) {
    rewrite_stmts(unit, |stmt| {
        if stmt.id() == id {
            change(stmt);
        }
    });
}

fn replace_expr(unit: &mut Unit, id: NodeId, new: &Expr) {
    rewrite_exprs(unit, |expr| {
        if expr.id() == id {
            expr.clone_from(new);
        }
    });
}

fn change_function(unit: &mut Unit, id: NodeId, change: impl FnOnce(&mut Function)) {
    let mut change = Some(change);
    rewrite(unit, &mut |node| match node {
        NodeMut::Function(function) if function.id() == id => {
            change.take().into_iter().for_each(|it| it(function))
        }
        _ => {}
    });
}

/// Statements as one. Tidying removes the braces again where it can.
fn sequence(mut statements: Vec<Stmt>) -> Stmt {
    match statements.len() {
        0 | 1 => statements.pop().unwrap_or_else(|| StmtKind::Empty.into()),
        _ => StmtKind::Block(statements).into(),
    }
}

fn evaluate(expr: &Expr) -> Stmt {
    StmtKind::Expr(expr.clone()).into()
}

/// The statements that any other could replace: all but the initialisers of `for` loops.
fn free_statements<'a>(root: impl Into<Node<'a>>) -> impl Iterator<Item = &'a Stmt> {
    let mut initialisers = FxHashSet::default();
    stmts(root).filter(move |stmt| {
        if let StmtKind::For { init: Some(init), .. } = &stmt.kind {
            initialisers.insert(init.id());
        }
        !initialisers.contains(&stmt.id())
    })
}
