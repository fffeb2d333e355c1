//! Counts and numbers the control-flow skeletons, and writes each as a shader.
//!
//! A skeleton's size is the number of its constructs. Between them stand statements that hash the path into the
//! output. Uniforms bound the loops and the hash decides the branches, so a compiler can fold none of them.

use std::collections::HashMap;

use hlslsmith_hlsl::Dialect;

/// There are about 10^12 skeletons of this size.
const LARGEST: u32 = 8;
/// Few trips, so that testing is quick. The proof covers the rest.
const HEADER: &str = "\
// inputs: 1 2 3 2 3 2 3 2 3
// inputs: 77 3 1 0 2 1 0 2 1
cbuffer Inputs : register(b0) { uint4 u[3]; };
uint4 main(float4 position : SV_Position) : SV_Target
{
    uint h = u[0].x + (uint)position.x + (uint)position.y * 8u;
";

#[derive(Clone, Copy, Debug)]
enum Construct {
    /// It ends its block.
    Jump(&'static str),
    /// `if (...) break;` and the like.
    GuardedJump(&'static str),
    If,
    IfElse,
    Switch {
        falls_through: bool,
    },
    For,
    While,
    Do,
}

/// A block that is yet to be filled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Hole {
    size: u32,
    is_nested: bool,
    can_break: bool,
    can_continue: bool,
}

/// One way to fill a hole: its first construct, the holes of that, and last the rest of the block.
struct Filling {
    construct: Construct,
    holes: Vec<Hole>,
    /// The number of blocks that start this way.
    count: u64,
}

/// Every skeleton up to a size that a dialect accepts, smallest first. Each comes twice: with plain conditions,
/// and with side effects in every condition, selector and iterator.
pub struct Skeletons {
    dialect: Dialect,
    size: u32,
    has_ballots: bool,
    fillings: HashMap<Hole, Vec<Filling>>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Skeleton {
    pub number: u64,
    /// Such as `do { if continue; }`.
    pub outline: String,
    /// A case with its inputs.
    pub text: String,
}

impl Skeletons {
    pub fn new(size: u32, dialect: Dialect) -> Result<Self, String> {
        Self::of(size, dialect, false)
    }

    /// Each mark also holds the lanes of the wave that make it together. There is no `discard` and no fall-through, which
    /// leave that open.
    pub fn with_ballots(size: u32, dialect: Dialect) -> Result<Self, String> {
        Self::of(size, dialect, true)
    }

    pub fn have_ballots(&self) -> bool {
        self.has_ballots
    }

    fn of(size: u32, dialect: Dialect, has_ballots: bool) -> Result<Self, String> {
        if !(1..=LARGEST).contains(&size) {
            return Err(format!("the size of a skeleton is from 1 to {LARGEST}"));
        }
        let mut skeletons = Self { dialect, size, has_ballots, fillings: HashMap::new() };
        (1..=size).for_each(|size| skeletons.explore(body(size)));
        Ok(skeletons)
    }

    pub fn count(&self) -> u64 {
        (1..=self.size).map(|size| 2 * self.blocks(body(size))).sum()
    }

    /// `None` from [`count`](Self::count) up.
    pub fn get(&self, number: u64) -> Option<Skeleton> {
        let (mut index, has_effects) = (number / 2, number % 2 == 1);
        let hole = (1..=self.size).map(body).find(|&hole| is_within(&mut index, self.blocks(hole)))?;
        let mut writer =
            Writer { skeletons: self, has_effects, text: HEADER.into(), depth: 1, marks: 0, loops: 0 };
        let outline = writer.block(hole, index) + if has_effects { " with effects" } else { "" };
        Some(Skeleton { number, outline, text: writer.text + "    return h;\n}\n" })
    }

    fn blocks(&self, hole: Hole) -> u64 {
        if hole.size == 0 { 1 } else { self.fillings[&hole].iter().map(|filling| filling.count).sum() }
    }

    fn explore(&mut self, hole: Hole) {
        if hole.size == 0 || self.fillings.contains_key(&hole) {
            return;
        }
        let mut fillings = Vec::new();
        for (construct, inner) in self.constructs(hole) {
            for holes in shares(&[&inner[..], &[hole]].concat(), hole.size - 1) {
                if matches!(construct, Construct::Jump(_)) && (hole.size > 1 || !hole.is_nested) {
                    continue;
                }
                holes.iter().for_each(|&hole| self.explore(hole));
                let count = holes.iter().map(|&hole| self.blocks(hole)).product();
                fillings.push(Filling { construct, holes, count });
            }
        }
        self.fillings.insert(hole, fillings);
    }

    /// What may stand in `hole`, with the blocks inside it.
    fn constructs(&self, hole: Hole) -> Vec<(Construct, Vec<Hole>)> {
        let rules = self.dialect.rules();
        let branch = Hole { is_nested: true, ..hole };
        let arm = Hole {
            can_break: true,
            can_continue: hole.can_continue && rules.allows_continue_in_switch,
            ..branch
        };
        let looped = Hole { can_break: true, can_continue: true, ..branch };
        let mut all = vec![
            (Construct::For, vec![looped]),
            (Construct::While, vec![looped]),
            (Construct::Do, vec![looped]),
            (Construct::If, vec![branch]),
            (Construct::IfElse, vec![branch; 2]),
            (Construct::Switch { falls_through: false }, vec![arm; 2]),
        ];
        all.extend(
            (rules.allows_fall_through && !self.has_ballots)
                .then(|| (Construct::Switch { falls_through: true }, vec![arm; 2])),
        );
        let jumps = [
            ("break", hole.can_break),
            ("continue", hole.can_continue),
            ("return", true),
            ("discard", !self.has_ballots),
        ];
        for (jump, _) in jumps.into_iter().filter(|&(_, is_allowed)| is_allowed) {
            all.extend([(Construct::GuardedJump(jump), vec![]), (Construct::Jump(jump), vec![])]);
        }
        all
    }
}

fn body(size: u32) -> Hole {
    Hole { size, is_nested: false, can_break: false, can_continue: false }
}

/// Whether `index` is among the next `count`. If not, they are taken off it.
fn is_within(index: &mut u64, count: u64) -> bool {
    index.checked_sub(count).map(|rest| *index = rest).is_none()
}

/// Every way to share `size` among the `holes`.
fn shares(holes: &[Hole], size: u32) -> Vec<Vec<Hole>> {
    let Some((&first, others)) = holes.split_first().filter(|_| holes.len() > 1) else {
        return vec![vec![Hole { size, ..holes[0] }]];
    };
    let with = |own: u32| {
        shares(others, size - own)
            .into_iter()
            .map(move |rest| [vec![Hole { size: own, ..first }], rest].concat())
    };
    (0..=size).rev().flat_map(with).collect()
}

struct Writer<'s> {
    skeletons: &'s Skeletons,
    has_effects: bool,
    text: String,
    depth: usize,
    marks: u32,
    loops: usize,
}

impl Writer<'_> {
    fn line(&mut self, line: &str) {
        self.text += &format!("{}{line}\n", "    ".repeat(self.depth));
    }

    /// An expression that leaves its own mark in the hash.
    fn mark(&mut self) -> String {
        self.marks += 1;
        let ballot = if self.skeletons.has_ballots { " + WaveActiveBallot(true).x" } else { "" };
        format!("h = h * 31u + {}u{ballot}", self.marks)
    }

    /// Some bits of the hash.
    fn bits(&mut self, mask: u32) -> String {
        let hash = if self.has_effects { format!("({})", self.mark()) } else { "h".into() };
        format!("{hash} >> {}u & {mask}u", self.marks % 5)
    }

    /// Writes block number `index` of those that fit `hole`, and returns its outline.
    fn block(&mut self, hole: Hole, mut index: u64) -> String {
        let mark = self.mark();
        self.line(&format!("{mark};"));
        let mut fillings = self.skeletons.fillings.get(&hole).into_iter().flatten();
        let Some(filling) = fillings.find(|filling| is_within(&mut index, filling.count)) else {
            return String::new();
        };
        let digit = |&hole: &Hole| {
            let count = self.skeletons.blocks(hole);
            let digit = index % count;
            index /= count;
            (hole, digit)
        };
        let blocks: Vec<_> = filling.holes.iter().map(digit).collect();
        let outline = self.construct(filling.construct, &blocks);
        match (filling.construct, blocks[blocks.len() - 1]) {
            (Construct::Jump("break" | "continue" | "return"), _) => outline,
            (_, (rest, index)) => format!("{outline} {}", self.block(rest, index)).trim_end().into(),
        }
    }

    /// Writes `head`, and under it the `first` line if there is one and a block.
    fn nest(&mut self, head: &str, first: Option<&str>, (hole, index): (Hole, u64)) -> String {
        self.line(head);
        self.depth += 1;
        first.into_iter().for_each(|line| self.line(line));
        let outline = self.block(hole, index);
        self.depth -= 1;
        if outline.is_empty() { "{}".into() } else { format!("{{ {outline} }}") }
    }

    fn construct(&mut self, construct: Construct, blocks: &[(Hole, u64)]) -> String {
        let statement = |jump| if jump == "return" { "return h;".into() } else { format!("{jump};") };
        match construct {
            Construct::Jump(jump) => {
                self.line(&statement(jump));
                format!("{jump};")
            }
            Construct::GuardedJump(jump) => {
                let line = format!("if (({}) == 0u) {}", self.bits(3), statement(jump));
                self.line(&line);
                format!("if {jump};")
            }
            Construct::If | Construct::IfElse => {
                let head = format!("if (({}) != 0u) {{", self.bits(1));
                let mut outline = format!("if {}", self.nest(&head, None, blocks[0]));
                if matches!(construct, Construct::IfElse) {
                    outline += &format!(" else {}", self.nest("} else {", None, blocks[1]));
                }
                self.line("}");
                outline
            }
            Construct::Switch { falls_through } => {
                let head = format!("switch ({}) {{", self.bits(1));
                self.line(&head);
                // DXC lets no label jump over the declaration of a loop's counter.
                let case = self.nest("case 0: {", None, blocks[0]);
                if !falls_through {
                    self.line("    break;");
                }
                let default = self.nest("} default:", None, blocks[1]);
                self.line("    break;");
                self.line("}");
                format!("switch {case} {} {default}", if falls_through { "into" } else { "or" })
            }
            Construct::For | Construct::While | Construct::Do => self.repeat(construct, blocks[0]),
        }
    }

    fn repeat(&mut self, construct: Construct, body: (Hole, u64)) -> String {
        self.loops += 1;
        let (i, limit) = (
            format!("i{}", self.loops),
            format!("u[{}].{}", self.loops / 4, ["x", "y", "z", "w"][self.loops % 4]),
        );
        let test = if self.has_effects { format!("{i}++ < {limit}") } else { format!("{i} < {limit}") };
        let step = format!("{i}++;");
        let step = (!self.has_effects).then_some(step.as_str());
        self.line(&format!("uint {i} = 0u;"));
        let (keyword, head, first, foot) = match construct {
            Construct::For if self.has_effects => {
                ("for", format!("for (; {test}; {}) {{", self.mark()), None, "}".into())
            }
            Construct::For => ("for", format!("for (; {test}; {i}++) {{"), None, "}".into()),
            Construct::While => ("while", format!("while ({test}) {{"), step, "}".into()),
            _ => ("do", "do {".into(), step, format!("}} while ({test});")),
        };
        let outline = self.nest(&head, first, body);
        self.line(&foot);
        self.line(&format!("h += {i};"));
        format!("{keyword} {outline}")
    }
}
