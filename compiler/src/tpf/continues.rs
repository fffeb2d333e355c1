//! Removes continuing blocks, because TPF's `continue` only jumps to the top of its loop.
//!
//! A short block is copied to the end of the body and in front of each `continue`. Any other moves to the top of
//! the loop, where a flag skips it on the first trip. So the code grows by no more than a constant factor.

use std::mem::take;

use hlslsmith_ir::{Dest, Label, Loop, Mask, Module, Operand, Stmt};

/// The most statements that are copied for one `continue`.
const MOST_COPIED: usize = 24;

pub(super) fn lower(module: &mut Module, code: &mut Vec<Stmt>) {
    let mut sites = vec![Sites::None; module.labels as usize];
    find_sites(code, false, &mut sites);
    Lowering { module, sites, copied: Vec::new() }.body(code);
}

/// Where a loop's `continue`s are.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sites {
    None,
    Plain,
    /// A `break` that is copied there would leave the switch.
    InSwitch,
}

fn find_sites(body: &[Stmt], in_switch: bool, sites: &mut [Sites]) {
    for stmt in body {
        if let Stmt::Continue(Label(label)) = stmt {
            let site = if in_switch { Sites::InSwitch } else { Sites::Plain };
            sites[*label as usize] = site.max(sites[*label as usize]);
        }
        let in_switch = matches!(stmt, Stmt::Switch { .. }) || in_switch && !matches!(stmt, Stmt::Loop(_));
        stmt.bodies().for_each(|inner| find_sites(inner, in_switch, sites));
    }
}

struct Lowering<'a> {
    module: &'a mut Module,
    sites: Vec<Sites>,
    /// What goes in front of a `continue` of the innermost loop.
    copied: Vec<Stmt>,
}

impl Lowering<'_> {
    fn body(&mut self, body: &mut Vec<Stmt>) {
        for mut stmt in std::mem::replace(body, Vec::with_capacity(body.len())) {
            match &mut stmt {
                Stmt::Loop(looped) => self.repetition(looped, body),
                Stmt::Continue(_) => body.extend_from_slice(&self.copied),
                _ => stmt.bodies_mut().for_each(|inner| self.body(inner)),
            }
            body.push(stmt);
        }
    }

    fn repetition(&mut self, looped: &mut Loop, before: &mut Vec<Stmt>) {
        let mut continuing = take(&mut looped.continuing);
        let (sites, outer) = (self.sites[looped.label.0 as usize], take(&mut self.copied));
        if sites != Sites::None && can_copy(&continuing, sites, &mut { MOST_COPIED }) {
            self.copied = continuing;
            self.body(&mut looped.body);
            looped.body.append(&mut self.copied);
        } else {
            self.body(&mut looped.body);
            self.body(&mut continuing);
            if sites == Sites::None {
                looped.body.append(&mut continuing);
            } else {
                let started = self.module.add_register(1);
                let set = |word| Stmt::copy(Dest { register: started, mask: Mask::X }, Operand::splat(word));
                before.push(set(0));
                looped
                    .body
                    .splice(..0, [Stmt::branch(started.into(), continuing, Vec::new()), set(u32::MAX)]);
            }
        }
        self.copied = outer;
    }
}

/// Loops and switches are never copied, so that labels stay unique, and nor is what needs its lanes together.
fn can_copy(body: &[Stmt], sites: Sites, room: &mut usize) -> bool {
    body.iter().all(|stmt| {
        let Some(left) = room.checked_sub(1) else { return false };
        *room = left;
        let is_captured = sites == Sites::InSwitch && matches!(stmt, Stmt::Break(_));
        !is_captured
            && !stmt.is_convergent()
            && stmt.label().is_none()
            && stmt.bodies().all(|inner| can_copy(inner, sites, room))
    })
}
