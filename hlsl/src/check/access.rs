//! Reads and writes of runs of components, and whether those of different operands collide.

use crate::typed::VariableId;

/// Ordered so that sorting brings overlapping accesses together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Access {
    pub(super) variable: VariableId,
    pub(super) start: usize,
    pub(super) end: usize,
    pub(super) writes: bool,
}

/// Whether an access in one group writes a component that an access in another group reads or writes.
pub(super) fn collide(groups: &[&[Access]]) -> bool {
    let mut nonempty = groups.iter().filter(|group| !group.is_empty());
    if nonempty.nth(1).is_none() || !groups.iter().copied().flatten().any(|access| access.writes) {
        return false;
    }
    let tagged =
        groups.iter().enumerate().flat_map(|(group, list)| list.iter().map(move |&access| (access, group)));
    let mut accesses: Vec<(Access, usize)> = tagged.collect();
    accesses.sort_unstable();
    accesses.chunk_by(|a, b| a.0.variable == b.0.variable).any(|same_variable| {
        let (mut touched, mut written) = (Reach::default(), Reach::default());
        same_variable.iter().any(|&(access, group)| {
            let rivals = if access.writes { touched } else { written };
            touched.extend(access.end, group);
            if access.writes {
                written.extend(access.end, group);
            }
            access.start < rivals.without(group)
        })
    })
}

/// How far the accesses so far extend: the furthest end and its group, and the furthest end of any other group.
#[derive(Clone, Copy, Default)]
struct Reach {
    furthest: usize,
    group: usize,
    runner_up: usize,
}

impl Reach {
    fn extend(&mut self, end: usize, group: usize) {
        if end > self.furthest {
            *self = Self { furthest: end, group, runner_up: self.without(group) };
        } else if group != self.group {
            self.runner_up = self.runner_up.max(end);
        }
    }

    fn without(self, group: usize) -> usize {
        if group == self.group { self.runner_up } else { self.furthest }
    }
}
