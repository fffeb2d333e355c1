//! The outline of a shader: its types, its globals and its entry point.

use hlslsmith_hlsl::syntax::{
    Attribute, BinaryOp, Declarator, Expr, Function, Item, Modifier, Parameter, Stmt, StmtKind,
    StructDefinition, TypeName, Unit,
};
use hlslsmith_hlsl::{Case, Scalar, Span};

use crate::generator::{Budget, Exit, Frame, Generator};
use crate::inputs::ROWS;
use crate::scope::{Set, Slot, bit};
use crate::tree::{self, binary, name, uint};
use crate::types::{FIELDS, Shape, Ty, UINT, UINT4};
use crate::{Feature, Options, Stage};

const BUFFER: &str = "results";
pub(crate) const TARGET: &str = "color";

/// The lines by which the last statements of blocks tend to exceed their share.
const OVERRUN: u32 = 3;

/// The most components in a struct or an array, which keeps initialisers and hashes short.
const LARGEST_AGGREGATE: u32 = 9;
/// The most in an array of a nest, which needs room for three levels.
const LARGEST_NEST: u32 = 12;

impl Generator<'_> {
    pub(crate) fn case(&mut self, options: &Options) -> Case {
        self.choices.next_record();
        let drawn = if self.choices.chance(30) { Stage::Compute } else { Stage::Pixel };
        let stage = options.stage.unwrap_or(drawn);
        let lines = self.limits.lines * self.choices.between(80, 120) / 100;
        let has_calls = self.has(Feature::Call) || self.has(Feature::CallStatement);
        self.budget = Budget {
            function_lines: if has_calls { lines * self.choices.between(15, 45) / 100 } else { 0 },

            trips: self.limits.trips,
            discards: if stage == Stage::Pixel { 3 } else { 0 },
            nest: self.choices.pick(&[0, 2, 3, 3, 3, 3, 3, 4]).min(lines / 10),
            ..Budget::default()
        };
        let rows = self.types.add(Shape::Array { element: UINT4, length: ROWS });
        self.in_record(Self::define_types);
        let inputs = self.in_record(|generator| generator.constant_buffer(rows));
        self.in_record(Self::define_statics);
        let main = self.in_record(|generator| generator.entry_point(stage, lines - OVERRUN));
        self.items.push(Item::Function(main));
        Case { inputs, dialect: Some(self.dialect), unit: Unit { items: std::mem::take(&mut self.items) } }
    }

    fn define_types(&mut self) {
        let nests =
            [Feature::DeepAggregates, Feature::Arrays, Feature::Structs].iter().all(|&it| self.has(it));
        let mut rounds = self.limits.globals;
        if nests && rounds >= 2 {
            self.define_nest();
            rounds -= 2;
        }
        for _ in 0..rounds {
            if self.uses(Feature::Arrays, 70) {
                let length = self.choices.between(2, 4);
                let element = self.part_type(LARGEST_AGGREGATE / length);
                self.types.add(Shape::Array { element, length });
            }
            if self.uses(Feature::Structs, 70) {
                let count = self.choices.between(1, FIELDS.len() as u32) as usize;
                let fields = [0; FIELDS.len()].map(|_| self.part_type(LARGEST_AGGREGATE / count as u32));
                self.define_struct(fields, count);
            }
        }
        if self.has(Feature::Typedefs) {
            let ty = self.any_type();
            if self.types.given_name(ty).is_none() {
                let alias = self.fresh_name('T');
                let (base, declarator) = self.types.spell(ty, alias.clone());
                self.add_global(&[Modifier::Typedef], base, vec![declarator]);
                self.types.set_name(ty, alias);
            }
        }
    }

    /// An array in a struct in an array, or the other way round. Types drawn one by one seldom get so deep.
    fn define_nest(&mut self) {
        let mut ty = Ty::Numeric(self.any_scalar(), 1);
        let first = u32::from(self.choices.chance(30));
        for level in first..first + 3 {
            ty = if level % 2 == 0 {
                let length = self.choices.between(2, 5).min(LARGEST_NEST / self.types.size(ty));
                self.types.add(Shape::Array { element: ty, length })
            } else {
                let count = self.choices.between(1, 2);
                let mut fields = [Ty::Numeric(self.any_scalar(), 1); FIELDS.len()];
                fields[self.choices.below(count) as usize] = ty;
                self.define_struct(fields, count as usize)
            };
        }
    }

    fn define_struct(&mut self, fields: [Ty; FIELDS.len()], count: usize) -> Ty {
        let declarations = FIELDS.iter().zip(&fields[..count]).map(|(&field, &ty)| {
            let (ty, declarator) = self.types.spell(ty, field);
            tree::declaration(&[], ty, [declarator])
        });
        let mut definition = StructDefinition { name: None, fields: declarations.collect() };
        let name = self.fresh_name('S');
        definition.name = Some(name.clone());

        self.add_global(&[], TypeName::Struct(Box::new(definition)), Vec::new());
        let ty = self.types.add(Shape::Struct { fields, count });
        self.types.set_name(ty, name);
        ty
    }

    /// A type for an element or a field, with at most `size` components.
    fn part_type(&mut self, size: u32) -> Ty {
        let fitting = self.types.aggregates().filter(|&ty| self.types.size(ty) <= size);
        match self.choices.among(fitting) {
            Some(ty) if self.choices.chance(60) => ty,
            _ => {
                let ty = self.numeric_type();
                ty.with_width(ty.width().min(size as u8))
            }
        }
    }

    fn define_statics(&mut self) {
        if self.uses(Feature::Statics, 60) {
            self.globals.hash = Some(self.define_word("t"));
        }
        if self.uses(Feature::Statics, 40) {
            self.globals.lane = Some(self.define_word("p"));
        }
        for _ in 0..self.limits.globals {
            let constant = self.uses(Feature::Constants, 40);
            if constant || self.uses(Feature::Statics, 65) {
                let (name, ty) = (self.fresh_name(if constant { 'c' } else { 'g' }), self.any_type());
                let (base, mut declarator) = self.types.spell(ty, name.clone());
                let implicit = !constant && self.rules.zeroes_statics && self.choices.chance(25);
                declarator.initializer = (!implicit).then(|| self.static_initializer(ty, constant));
                let modifiers = [Modifier::Static, Modifier::Const];
                self.add_global(&modifiers[..1 + usize::from(constant)], base, vec![declarator]);
                let slot = self.declare(name, ty, !constant);
                self.globals.constants |= Set::from(constant) << slot;
            }
        }
        self.scope.globals = self.scope.variables.len();
    }

    /// A static variable that is not `const` may start from the constant buffer and from earlier ones.
    fn static_initializer(&mut self, ty: Ty, constant: bool) -> Expr {
        if constant || !ty.is_integer() || !self.choices.chance(30) {
            return self.constant_initializer(ty);
        }
        self.full(0, |generator| generator.variable(ty))
    }

    fn define_word(&mut self, name: &str) -> Slot {
        let (base, mut declarator) = self.types.spell(UINT, name);
        declarator.initializer = Some(uint(1));
        self.add_global(&[Modifier::Static], base, vec![declarator]);
        self.declare(name, UINT, false)
    }

    fn add_global(&mut self, modifiers: &[Modifier], ty: TypeName, declarators: Vec<Declarator>) {
        self.budget.lines += 1;
        self.items.push(Item::Declaration(tree::declaration(modifiers, ty, declarators)));
    }

    fn entry_point(&mut self, stage: Stage, lines: u32) -> Function {
        let mut main = Function {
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
            Stage::Pixel => self.pixel_interface(&mut main),
            Stage::Compute => self.compute_interface(&mut main),
        };
        let mut body = self.prologue(exit, lane);
        self.budget.lines += 8;
        // Lines that no function has taken yet are held back until the loops have had theirs.
        self.frame.last_line = lines.saturating_sub(self.budget.function_lines).max(self.budget.lines + 5);
        self.statements(&mut body);
        self.frame.last_line += std::mem::take(&mut self.budget.function_lines);
        self.statements(&mut body);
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
        main.parameters.push(varying(&[], Scalar::Float, 4, "position", "SV_Position"));
        let [x, y] = ["x", "y"]
            .map(|axis| tree::cast(TypeName::Scalar(Scalar::Uint), tree::member(name("position"), axis)));
        let lane = binary(BinaryOp::Add, x, binary(BinaryOp::Multiply, y, uint(8)));
        if self.uses(Feature::OutParameters, 20) {
            main.parameters.push(varying(&[Modifier::Out], Scalar::Uint, 4, TARGET, "SV_Target"));
            return (Exit::TargetParameter, lane);
        }
        main.result = TypeName::Vector(Scalar::Uint, 4);
        main.semantic = Some("SV_Target".into());
        (Exit::Target, lane)
    }

    fn compute_interface(&mut self, main: &mut Function) -> (Exit, Expr) {
        let element = Box::new(TypeName::Vector(Scalar::Uint, 4));
        let buffer = Declarator { register: Some("u0".into()), ..tree::declarator(BUFFER) };
        self.add_global(&[], TypeName::RwStructuredBuffer(element), vec![buffer]);
        let arguments = [64, 1, 1].map(tree::int).into();
        main.attributes.push(Attribute { arguments, ..tree::attribute("numthreads", None) });
        let semantic = self.choices.pick(&["SV_DispatchThreadID", "SV_GroupThreadID"]);
        main.parameters.push(varying(&[], Scalar::Uint, 3, "id", semantic));
        (Exit::Buffer, tree::member(name("id"), "x"))
    }

    /// Sets the lane's number, and starts the hash from it and from the constant buffer.
    fn prologue(&mut self, exit: Exit, lane_number: Expr) -> Vec<Stmt> {
        let (lane, set_lane) = match self.globals.lane {
            Some(lane) => (lane, tree::run(tree::assign(name("p"), lane_number))),
            None => (self.declare("p", UINT, false), self.define("p", UINT, lane_number)),
        };
        self.scope.variables[lane].at_most = Some(63);
        self.scope.frozen |= bit(lane);
        let spread = binary(BinaryOp::Multiply, name("p"), uint(self.choices.below(60) * 2 + 37));
        let seed = binary(BinaryOp::Add, tree::index(name("u"), tree::int(0)), spread);
        let set_hash = self.define("h", UINT4, seed);
        let hash = self.declare("h", UINT4, false);
        let element = (exit == Exit::Buffer && self.has(Feature::BufferAccess))
            .then(|| self.declare(BUFFER, UINT4, true));
        let first_local = self.scope.variables.len();
        self.frame = Frame { exit, hash, lane, element, repeats: 1, first_local, ..Frame::default() };
        vec![set_lane, set_hash]
    }

    /// `ty name = value;`
    pub(crate) fn define(&self, name: &str, ty: Ty, value: Expr) -> Stmt {
        let (ty, declarator) = self.types.spell(ty, name);
        let declarator = Declarator { initializer: Some(value), ..declarator };
        StmtKind::Declaration(tree::declaration(&[], ty, [declarator])).into()
    }
}

/// The one element of the buffer that a thread may touch.
pub(crate) fn own_element() -> Expr {
    tree::index(name(BUFFER), name("p"))
}

fn varying(modifiers: &[Modifier], scalar: Scalar, width: u8, name: &str, semantic: &str) -> Parameter {
    let declarator = Declarator { semantic: Some(semantic.into()), ..tree::declarator(name) };
    Parameter { modifiers: modifiers.to_vec(), ty: tree::numeric(scalar, width), declarator }
}
