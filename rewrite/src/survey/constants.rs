//! The values of constant expressions, as the reference computes them.

use hlslsmith_hlsl::syntax::Expr;
use hlslsmith_hlsl::{NodeId, typed};
use hlslsmith_machine::{Lanes, Value};
use hlslsmith_reference::{Observer, Source};
use rustc_hash::FxHashMap;

use super::Survey;

struct Values {
    wanted: FxHashMap<*const typed::Expr, NodeId>,
    seen: FxHashMap<NodeId, Vec<u32>>,
}

impl Observer<Lanes> for Values {
    fn value(&mut self, expr: &typed::Expr, value: &[Value<Lanes>], lanes: u64) {
        if lanes != 0
            && let Some(node) = self.wanted.remove(&std::ptr::from_ref(expr))
        {
            let lane = lanes.trailing_zeros() as usize;
            self.seen.insert(node, value.iter().map(|component| component.bits.lane(lane)).collect());
        }
    }
}

impl Survey<'_> {
    /// The words of a constant `expr` in its [type](Self::ty), if the first input set reaches it.
    pub(crate) fn value(&self, expr: &Expr) -> Option<&[u32]> {
        let all = self.values.get_or_init(|| {
            let exprs = self.items.iter().flat_map(hlslsmith_hlsl::walk::exprs);
            let node = |it: &Expr| if super::is_literal(it) { self.converted(it) } else { self.typed(it) };
            let wanted = exprs.filter_map(|it| Some((std::ptr::from_ref(node(it)?), it.id()))).collect();
            let mut values = Values { wanted, seen: FxHashMap::default() };
            if let Some(Ok(environment)) = self.meaning.sets.first().map(|set| self.program.environment(set))
            {
                Source { program: self.program, settings: self.meaning.settings }
                    .watch(&environment, &mut values);
            }
            values.seen
        });
        all.get(&expr.id()).map(Vec::as_slice)
    }
}
