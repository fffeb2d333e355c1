//! Random control-flow graphs: structured ones, with a few edges moved.
//!
//! The reader must not call one invalid that spirv-val accepts, and what it accepts must take the same path as a
//! plain walk from block to block.

use fastrand::Rng;
use hlslsmith_ir as ir;
use hlslsmith_lift::{ReadError, read_spirv};
use hlslsmith_oracle::interp;
use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Operand};
use rspirv::spirv::{self, Decoration, StorageClass};

use super::{disassemble, validate, word};

const MULTIPLIER: u32 = 0x9e37_79b9;

/// With no targets it returns. With more than two it is a switch.
#[derive(Clone, Default)]
struct Block {
    targets: Vec<usize>,
    merge: Option<usize>,
    continue_target: Option<usize>,
}

struct Graph {
    blocks: Vec<Block>,
    /// The order in which they are written.
    order: Vec<usize>,
}

/// Where a jump may go from inside the innermost loop and switch.
#[derive(Clone, Default)]
struct Exits {
    targets: Vec<usize>,
    continuing: bool,
}

impl Graph {
    fn random(rng: &mut Rng) -> Self {
        let mut graph = Self { blocks: Vec::new(), order: Vec::new() };
        let [first, last] = graph.add();
        graph.region(rng, first, last, &Exits::default(), 3);
        graph.order.push(last);
        graph
    }

    fn add<const N: usize>(&mut self) -> [usize; N] {
        let first = self.blocks.len();
        self.blocks.resize(first + N, Block::default());
        std::array::from_fn(|index| first + index)
    }

    /// Fills in `block` and what follows it, on the way to `end`.
    fn region(&mut self, rng: &mut Rng, block: usize, end: usize, exits: &Exits, depth: u32) {
        self.order.push(block);
        let exit = rng.choice(&exits.targets).copied().unwrap_or(end);
        let kind = rng.usize(if depth == 0 { 0..4 } else { 3..10 });
        if kind < 4 {
            let returns = if exits.continuing { vec![end] } else { Vec::new() };
            self.blocks[block].targets = [vec![end], vec![end], returns, vec![exit]][kind].clone();
            return;
        }
        let [next] = self.add();
        match kind {
            4 => {
                self.blocks[block].targets =
                    rng.choice(&exits.targets).into_iter().copied().chain([next]).collect()
            }
            5 | 6 => self.selection(rng, block, next, exits, depth - 1),
            7 => self.switch(rng, block, next, exits, depth - 1),
            _ => self.repeat(rng, block, next, exits.continuing, depth - 1),
        }
        self.region(rng, next, end, exits, depth - 1);
    }

    fn selection(&mut self, rng: &mut Rng, header: usize, merge: usize, exits: &Exits, depth: u32) {
        self.blocks[header].merge = Some(merge);
        for _ in 0..2 {
            let [arm] = if rng.u8(..4) == 0 { [merge] } else { self.add() };
            self.blocks[header].targets.push(arm);
            if arm != merge {
                self.region(rng, arm, merge, exits, depth);
            }
        }
    }

    fn switch(&mut self, rng: &mut Rng, header: usize, merge: usize, exits: &Exits, depth: u32) {
        let cases: [usize; 3] = self.add();
        // A switch's merge is first among the exits of a case, and a loop has two.
        let of_loop = &exits.targets[exits.targets.len() % 2..];
        let exits = Exits { targets: [&[merge], of_loop].concat(), ..*exits };
        for (index, &case) in cases.iter().enumerate() {
            let end = cases.get(index + 1).filter(|_| rng.bool()).unwrap_or(&merge);
            self.region(rng, case, *end, &exits, depth);
        }
        let mut targets = [&cases[..], &[merge]].concat();
        let default = targets.remove(rng.usize(..4));
        targets.insert(0, default);
        self.blocks[header] = Block { targets, merge: Some(merge), continue_target: None };
    }

    fn repeat(&mut self, rng: &mut Rng, before: usize, merge: usize, continuing: bool, depth: u32) {
        let [header] = self.add();
        self.blocks[before].targets = vec![header];
        self.order.push(header);
        if rng.u8(..6) == 0 {
            self.blocks[header] =
                Block { targets: vec![merge, header], merge: Some(merge), continue_target: Some(header) };
            return;
        }
        let [body, continue_target, latch] = self.add();
        let targets = [body, merge][..rng.usize(1..=2)].to_vec();
        self.blocks[header] = Block { targets, merge: Some(merge), continue_target: Some(continue_target) };
        self.region(
            rng,
            body,
            continue_target,
            &Exits { targets: vec![merge, continue_target], continuing },
            depth,
        );
        self.region(rng, continue_target, latch, &Exits { targets: Vec::new(), continuing: true }, depth / 2);
        self.order.push(latch);
        self.blocks[latch].targets = [header, merge][..rng.usize(1..=2)].to_vec();
    }

    fn mutate(&mut self, rng: &mut Rng) {
        let place = rng.usize(..self.order.len());
        let nearby = self.order[rng.usize(place.saturating_sub(3)..self.order.len().min(place + 8))];
        let block = &mut self.blocks[self.order[place]];
        match (rng.u8(..8), block.targets.len()) {
            (0, _) if block.merge.is_some() => block.merge = Some(nearby),
            (1, _) if block.continue_target.is_some() => block.continue_target = Some(nearby),
            (2, _) => (block.merge, block.continue_target) = (None, None),
            (3 | 4, 1) | (_, 0) => block.targets.push(nearby),
            (_, count) => block.targets[rng.usize(..count)] = nearby,
        }
    }

    /// What a lane writes, unless its path is long. Each block mixes its number into a pair that changes places.
    fn walk(&self, lane: u32) -> Option<u32> {
        let (mut block, mut a, mut b) = (0, lane, 1u32);
        for _ in 0..200 {
            (a, b) = ((a ^ b).wrapping_add(block as u32).wrapping_mul(MULTIPLIER), a);
            match &self.blocks[block].targets[..] {
                [] => return Some(a),
                targets => block = targets[(a >> 24) as usize % targets.len()],
            }
        }
        None
    }

    fn encode(&self) -> Result<Vec<u8>, rspirv::dr::Error> {
        let mut code = Builder::new();
        code.set_version(1, 0);
        code.capability(spirv::Capability::Shader);
        code.memory_model(spirv::AddressingModel::Logical, spirv::MemoryModel::GLSL450);
        let (void, bool, uint, float) =
            (code.type_void(), code.type_bool(), code.type_int(32, 0), code.type_float(32, None));
        let float4 = code.type_vector(float, 4);
        let [position, out] =
            [(StorageClass::Input, float4), (StorageClass::Output, uint)].map(|(class, ty)| {
                let pointer = code.type_pointer(None, class, ty);
                code.variable(pointer, None, class, None)
            });
        code.decorate(position, Decoration::BuiltIn, [Operand::BuiltIn(spirv::BuiltIn::FragCoord)]);
        code.decorate(out, Decoration::Location, [Operand::LiteralBit32(0)]);
        let numbers =
            Vec::from_iter((0..self.blocks.len().max(25) as u32).map(|n| code.constant_bit32(uint, n)));
        let multiplier = code.constant_bit32(uint, MULTIPLIER);
        let procedure = code.type_function(void, []);
        let main = code.begin_function(void, None, spirv::FunctionControl::NONE, procedure)?;
        code.entry_point(spirv::ExecutionModel::Fragment, main, "main", [position, out]);
        code.execution_mode(main, spirv::ExecutionMode::OriginUpperLeft, []);

        // For each block: its label, and the pair at its end.
        let ids: Vec<[u32; 3]> = self.blocks.iter().map(|_| [code.id(), code.id(), code.id()]).collect();
        for &index in &self.order {
            let (block, [label, hash, a]) = (&self.blocks[index], ids[index]);
            code.begin_block(Some(label))?;
            let parents =
                || ids.iter().zip(&self.blocks).filter(|(_, parent)| parent.targets.contains(&index));
            let b = if index == 0 || parents().next().is_none() {
                let centre = code.load(float4, None, position, None, [])?;
                let x = code.composite_extract(float, None, centre, [0])?;
                code.convert_f_to_u(uint, Some(a), x)?;
                numbers[1]
            } else {
                code.phi(uint, Some(a), parents().map(|(&[label, hash, _], _)| (hash, label)))?;
                code.phi(uint, None, parents().map(|(&[label, _, a], _)| (a, label)))?
            };
            let mixed = code.bitwise_xor(uint, None, a, b)?;
            let mixed = code.i_add(uint, None, mixed, numbers[index])?;
            code.i_mul(uint, Some(hash), mixed, multiplier)?;
            let high = code.shift_right_logical(uint, None, hash, numbers[24])?;
            let choice = code.u_mod(uint, None, high, numbers[block.targets.len().max(1)])?;
            let is_first = code.i_equal(bool, None, choice, numbers[0])?;
            code.store(out, hash, None, [])?;
            block.end(&mut code, |block| ids[block][0], choice, is_first)?;
        }
        code.end_function()?;
        Ok(code.module().assemble().into_iter().flat_map(u32::to_le_bytes).collect())
    }
}

impl Block {
    fn end(
        &self,
        code: &mut Builder,
        label: impl Fn(usize) -> u32,
        choice: u32,
        is_first: u32,
    ) -> Result<(), rspirv::dr::Error> {
        match (self.merge.map(&label), self.continue_target.map(&label)) {
            (Some(merge), Some(target)) => code.loop_merge(merge, target, spirv::LoopControl::NONE, [])?,
            (Some(merge), None) => code.selection_merge(merge, spirv::SelectionControl::NONE)?,
            (None, _) => {}
        }
        match self.targets.iter().copied().map(label).collect::<Vec<_>>()[..] {
            [] => code.ret(),
            [to] => code.branch(to),
            [then, otherwise] => code.branch_conditional(is_first, then, otherwise, []),
            [default, ref cases @ ..] => {
                code.switch(choice, default, (1..).map(Operand::LiteralBit32).zip(cases.iter().copied()))
            }
        }
    }
}

/// Reads the graph, and if that works compares the paths of a row of pixels. Returns how many were compared.
fn read_and_compare(graph: &Graph, bytes: &[u8]) -> Result<usize, ReadError> {
    let module = read_spirv(bytes)?;
    ir::verify(&module).unwrap_or_else(|error| panic!("{error}\n{}", disassemble(bytes)));
    let expected = Vec::from_iter((0..8).filter_map(|lane| Some((lane as usize, graph.walk(lane)?))));
    let run = interp::run_lanes(&module, &[], 10_000, expected.iter().map(|(lane, _)| 1 << lane).sum());
    for &(lane, hash) in &expected {
        assert_eq!(run.lanes()[lane], word(hash), "lane {lane} of\n{}\n{module}", disassemble(bytes));
    }
    Ok(expected.len())
}

#[test]
fn structured_graphs_are_read_and_keep_their_paths() {
    let compare = |seed| {
        let graph = Graph::random(&mut Rng::with_seed(seed));
        let bytes = graph.encode().unwrap();
        read_and_compare(&graph, &bytes).unwrap_or_else(|error| panic!("{error}\n{}", disassemble(&bytes)))
    };
    assert!((0..1000).map(compare).sum::<usize>() > 6000);
}

#[test]
fn moved_edges_keep_their_paths_or_are_invalid_to_spirv_val_too() {
    let (mut accepted, mut refused) = (0, 0);
    for seed in 0..600 {
        let rng = &mut Rng::with_seed(seed);
        let mut graph = Graph::random(rng);
        (0..rng.u8(1..=2)).for_each(|_| graph.mutate(rng));
        let bytes = graph.encode().unwrap();
        match read_and_compare(&graph, &bytes) {
            Ok(_) => accepted += 1,
            Err(error) => {
                let is_right = matches!(error, ReadError::Invalid(_)) && validate(&bytes).is_err();
                assert!(is_right, "seed {seed}: {error}\n{}", disassemble(&bytes));
                refused += 1;
            }
        }
    }
    assert!(accepted > 60 && refused > 100, "{accepted} accepted, {refused} refused");
}
