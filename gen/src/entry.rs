//! The entry point: its stage, what goes in and out of it, and how it finds the lane's number.

use compact_str::format_compact;
use hlslsmith_hlsl::syntax::BinaryOp::{Add, BitAnd, Divide, Multiply};
use hlslsmith_hlsl::syntax::{
    Attribute, Declarator, Expr, Function, Modifier, Name, Parameter, Stmt, TypeName,
};
use hlslsmith_hlsl::{Scalar, Span, StageKind};
use hlslsmith_machine::LANES;

use crate::Feature;
use crate::generator::{Exit, Frame, Generator};
use crate::scope::bit;
use crate::tree::{self, binary, float, name, uint};
use crate::types::{BOOL, Ty, UINT, UINT4};

pub(crate) const TARGET: &str = "color";

const FLOAT4: Ty = Ty::Numeric(Scalar::Float, 4);
const UINT3: Ty = Ty::Numeric(Scalar::Uint, 3);

/// The threads of a group, and how many such groups make a dispatch of a fair size.
const DISPATCHES: &[([u32; 3], [u32; 3])] = &[
    ([64, 1, 1], [2, 1, 1]),
    ([8, 8, 1], [1, 2, 1]),
    ([4, 4, 4], [1, 1, 2]),
    ([3, 5, 2], [2, 1, 2]),
    ([16, 2, 1], [1, 3, 1]),
    ([1, 7, 3], [3, 2, 1]),
    ([33, 1, 1], [3, 1, 1]),
    ([2, 2, 1], [4, 2, 3]),
    ([10, 10, 1], [1, 1, 1]),
];

impl Generator<'_> {
    /// Settles how many lanes there are, and returns the size of a group.
    pub(crate) fn plan_dispatch(&mut self, stage: StageKind) -> [u32; 3] {
        let is_compute = stage == StageKind::Compute;
        let is_shaped = is_compute && self.has(Feature::GroupShapes);
        let (threads, groups) = if is_shaped { self.choices.pick(DISPATCHES) } else { DISPATCHES[0] };
        self.header.groups = (is_compute && self.has(Feature::SeveralGroups)).then_some(groups);
        self.globals.lanes = threads.iter().chain(self.header.groups.iter().flatten()).product();
        debug_assert!(is_compute || self.globals.lanes == LANES as u32);
        threads
    }

    pub(crate) fn entry_point(&mut self, stage: StageKind, threads: [u32; 3], lines: u32) -> Function {
        let mut main = Function {
            specializes: None,
            attributes: Vec::new(),
            modifiers: Vec::new(),
            result: TypeName::Void,
            name: "main".into(),
            parameters: Vec::new(),
            semantic: None,
            body: None,
            span: Span::default(),
        };
        let (exit, lane) = match stage {
            StageKind::Pixel => self.pixel_interface(&mut main),
            StageKind::Vertex => self.vertex_interface(&mut main),
            StageKind::Compute => (Exit::Buffer, self.compute_interface(&mut main, threads)),
        };
        let mut body = self.prologue(exit, lane);
        if stage != StageKind::Compute {
            self.more_inputs(stage, &mut main, &mut body);
        }
        self.start_group(&mut body);
        self.budget.lines += 8;
        // Lines that no function has taken yet are held back until the loops have had theirs.
        self.frame.last_line = lines.saturating_sub(self.budget.function_lines).max(self.budget.lines + 5);
        self.statements(&mut body);
        self.frame.last_line += std::mem::take(&mut self.budget.function_lines);
        self.statements(&mut body);
        self.gather_team(&mut body);
        self.hash_variables(0, &mut body);
        self.leave(&mut body);
        if exit != Exit::Target {
            body.pop();
        }
        main.body = Some(body);
        main
    }

    /// Fills in the signature, and returns the way out and the lane's number.
    fn pixel_interface(&mut self, main: &mut Function) -> (Exit, Expr) {
        main.parameters.push(varying(&[], FLOAT4, "position", "SV_Position"));
        let [x, y] = ["x", "y"]
            .map(|axis| tree::cast(TypeName::Scalar(Scalar::Uint), tree::member(name("position"), axis)));
        let exit = if self.uses(Feature::OutParameters, 20) {
            main.parameters.push(varying(&[Modifier::Out], UINT4, TARGET, "SV_Target"));
            Exit::TargetParameter
        } else {
            (main.result, main.semantic) = (self.types.name(UINT4), Some("SV_Target".into()));
            Exit::Target
        };
        if self.has(Feature::SeveralTargets) {
            for index in 1..=self.choices.between(1, 2) {
                self.any_output(main, &format!("SV_Target{index}"));
            }
        }
        if self.has(Feature::DepthOutput) {
            let depth = binary(Divide, self.hashed(FLOAT4.with_width(1)), float(256.0));
            self.add_output(main, FLOAT4.with_width(1), "SV_Depth", depth);
        }
        (exit, binary(Add, x, binary(Multiply, y, uint(8))))
    }

    fn vertex_interface(&mut self, main: &mut Function) -> (Exit, Expr) {
        main.parameters.push(varying(&[], UINT, "id", "SV_VertexID"));
        (main.result, main.semantic) = (self.types.name(UINT4), Some("COLOR".into()));
        let position = self.hashed(FLOAT4);
        self.add_output(main, FLOAT4, "SV_Position", position);
        if self.has(Feature::SeveralTargets) {
            self.any_output(main, "TEXCOORD0");
        }
        (Exit::Target, name("id"))
    }

    fn compute_interface(&mut self, main: &mut Function, threads: [u32; 3]) -> Expr {
        let arguments = threads.map(|side| tree::int(side as i32)).into();
        main.attributes.push(Attribute { arguments, ..tree::attribute("numthreads", None) });
        let groups = self.header.groups.unwrap_or([1; 3]);
        let semantic = self.choices.pick(&["SV_DispatchThreadID", "SV_GroupThreadID"]);
        // Where threads share memory, the lanes of a group are numbered together.
        let semantic = if self.team.group.is_some() { "SV_GroupThreadID" } else { semantic };
        if semantic == "SV_DispatchThreadID" {
            main.parameters.push(varying(&[], UINT3, "id", semantic));
            return flattened("id", [0, 1, 2].map(|axis| threads[axis] * groups[axis]));
        }
        let within = if self.has(Feature::SystemValues) {
            main.parameters.push(varying(&[], UINT, "id", "SV_GroupIndex"));
            name("id")
        } else {
            main.parameters.push(varying(&[], UINT3, "id", semantic));
            flattened("id", threads)
        };
        if groups == [1; 3] {
            return within;
        }
        main.parameters.push(varying(&[], UINT3, "group", "SV_GroupID"));
        binary(Add, within, binary(Multiply, flattened("group", groups), uint(threads.iter().product())))
    }

    /// Inputs that become variables. Floats are rounded to the sixteenths that a fill gives them, since a device
    /// interpolates inexactly.
    fn more_inputs(&mut self, stage: StageKind, main: &mut Function, body: &mut Vec<Stmt>) {
        let is_pixel = stage == StageKind::Pixel;
        let count = if self.has(Feature::InterpolatedInputs) { self.choices.between(1, 2) } else { 0 };
        for index in 0..count {
            let (input, semantic) = (self.fresh_name('w'), format_compact!("TEXCOORD{index}"));
            let ty = Ty::Numeric(self.integer_scalar(), self.any_width());
            if self.choices.chance(40) {
                let modifiers = [Modifier::NoInterpolation];
                main.parameters.push(varying(&modifiers[..is_pixel.into()], ty, &input, &semantic));
                self.declare(input, ty, true);
                continue;
            }
            let modifier =
                self.choices.pick(&[None, Some(Modifier::NoPerspective), Some(Modifier::Centroid)]);
            let modifier = modifier.filter(|_| is_pixel);
            main.parameters.push(varying(
                modifier.as_slice(),
                ty.with_scalar(Scalar::Float),
                &input,
                &semantic,
            ));
            let steps = binary(Add, binary(Multiply, name(input), float(16.0)), float(0.5));
            let local = self.fresh_name('v');
            self.add_local(&[], local, ty, Some(tree::cast(self.types.name(ty), steps)), body);
        }
        if self.has(Feature::SystemValues) {
            let (ty, semantic) = if is_pixel { (BOOL, "SV_IsFrontFace") } else { (UINT, "SV_InstanceID") };
            let input = self.fresh_name('w');
            main.parameters.push(varying(&[], ty, &input, semantic));
            self.declare(input, ty, true);
        }
    }

    fn any_output(&mut self, main: &mut Function, semantic: &str) {
        let scalar = self.choices.pick(&[Scalar::Uint, Scalar::Uint, Scalar::Int, Scalar::Float]);
        let ty = Ty::Numeric(scalar, self.choices.pick(&[4, 4, 1, 2]));
        let value = self.hashed(ty);
        self.add_output(main, ty, semantic, value);
    }

    fn add_output(&mut self, main: &mut Function, ty: Ty, semantic: &str, value: Expr) {
        let output = self.fresh_name('o');
        main.parameters.push(varying(&[Modifier::Out], ty, &output, semantic));
        self.globals.outputs.push(tree::assign(name(output), value));
    }

    /// A value of its own, made from the hash. Floats are whole numbers below 256.
    fn hashed(&mut self, ty: Ty) -> Expr {
        let first = self.choices.below(4) as u8;
        let words = tree::swizzle(name("h"), (0..ty.width()).map(|component| (first + component) % 4));
        let words = binary(Multiply, words, uint(2 * self.choices.below(30) + 3));
        match ty.scalar() {
            Scalar::Uint => words,
            Scalar::Int => tree::cast(self.types.name(ty), words),
            _ => tree::cast(self.types.name(ty), binary(BitAnd, words, uint(255))),
        }
    }

    /// Sets the lane's number, and starts the hash from it and from the constant buffer.
    fn prologue(&mut self, exit: Exit, lane_number: Expr) -> Vec<Stmt> {
        let (lane, set_lane) = match self.globals.lane {
            Some(lane) => (lane, tree::run(tree::assign(name("p"), lane_number))),
            None => (self.declare("p", UINT, false), self.define("p", UINT, lane_number)),
        };
        self.scope.variables[lane].at_most = Some(self.globals.lanes - 1);
        self.scope.frozen |= bit(lane);
        let spread = binary(Multiply, name("p"), uint(self.choices.below(60) * 2 + 37));
        let seed = binary(Add, tree::index(name("u"), tree::int(0)), spread);
        let set_hash = self.define("h", UINT4, seed);
        let hash = self.declare("h", UINT4, false);
        if exit == Exit::Buffer {
            self.define_results();
        }
        let first_local = self.scope.variables.len();
        self.frame = Frame { exit, hash, lane, repeats: 1, first_local, ..Frame::default() };
        vec![set_lane, set_hash]
    }
}

/// The number of a place in a box with these sides.
fn flattened(place: &str, sides: [u32; 3]) -> Expr {
    let axis = |axis: usize| tree::swizzle(name(place), [axis as u8]);
    (1..3).filter(|&further| sides[further] > 1).fold(axis(0), |sum, further| {
        binary(Add, sum, binary(Multiply, axis(further), uint(sides[..further].iter().product())))
    })
}

fn varying(modifiers: &[Modifier], ty: Ty, name: &str, semantic: &str) -> Parameter {
    let declarator = Declarator { semantic: Some(Name::from(semantic)), ..tree::declarator(name) };
    Parameter { modifiers: modifiers.to_vec(), ty: tree::numeric(ty.scalar(), ty.width()), declarator }
}
