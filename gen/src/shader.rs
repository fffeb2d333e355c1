//! The outline of a shader: its types, its globals and its header.

use hlslsmith_hlsl::syntax::{
    Declaration, Declarator, Expr, Item, Modifier, Name, Stmt, StmtKind, StructDefinition, TypeName, Unit,
};
use hlslsmith_hlsl::{Case, CompileOptions, Flag, Model, Profile, Scalar, StageKind};

use crate::generator::{Budget, Generator};
use crate::inputs::ROWS;
use crate::scope::{Set, Slot};
use crate::tree::{self, uint};
use crate::types::{FIELDS, Shape, Ty, UINT, UINT4};
use crate::{Feature, Options, sized};

/// The lines by which the last statements of blocks tend to exceed their share.
const OVERRUN: u32 = 3;

/// The most components in a struct or an array, which keeps initialisers and hashes short.
pub(crate) const LARGEST_AGGREGATE: u32 = 9;
/// The most in an array of a nest, which needs room for three levels.
const LARGEST_NEST: u32 = 12;

impl Generator<'_> {
    pub(crate) fn case(&mut self, options: &Options) -> Case {
        self.choices.next_record();
        let drawn = if self.choices.chance(30) { StageKind::Compute } else { StageKind::Pixel };
        let stage = options.stage.or(self.stage_of_team()).unwrap_or(if self.has(Feature::VertexShaders) {
            StageKind::Vertex
        } else {
            drawn
        });
        let lines = self.limits.lines * self.choices.between(80, 120) / 100;
        let has_calls = self.has(Feature::Call) || self.has(Feature::CallStatement);
        self.budget = Budget {
            function_lines: if has_calls { lines * self.choices.between(15, 45) / 100 } else { 0 },

            trips: self.limits.trips,
            discards: if stage == StageKind::Pixel { 3 } else { 0 },
            nest: self.choices.pick(&[0, 2, 3, 3, 3, 3, 3, 4]).min(lines / 10),
            ..Budget::default()
        };
        let rows = self.types.add(Shape::Array { element: UINT4, length: ROWS });
        self.in_record(Self::define_types);
        let inputs = self.in_record(|generator| generator.constant_buffer(rows));
        if self.has(Feature::Matrices) {
            self.in_record(Self::define_matrix);
        }
        self.in_record(Self::define_statics);
        if self.has(Feature::BitFields) && self.rules.allows_templates {
            self.in_record(Self::define_bit_fields);
        }
        let threads = self.plan_dispatch(stage);
        self.plan_team(stage, threads);
        if self.has(Feature::Interfaces) {
            self.define_resources(stage != StageKind::Vertex && !self.team.has_quads);
            self.define_team_memory(stage);
        }
        self.scope.globals = self.scope.variables.len();
        // Nothing tells which resource a parameter stands for.
        self.scope.may_alias = self.has(Feature::ResourceParameters);
        let main = self.in_record(|generator| generator.entry_point(stage, threads, lines - OVERRUN));
        self.items.push(Item::Function(main));
        self.state_sizes();
        let mut options = CompileOptions::default();
        if self.sized.contains(&Scalar::Int16) {
            options.set(Flag::SixteenBitTypes);
            self.need(Model::WITH_16_BITS);
        }
        if let Some(model) = self.model.filter(|&model| self.dialect.nearest_model(model) == model) {
            options.set(Flag::Profile(Profile { stage, model }));
        }
        let mut unit = Unit { items: std::mem::take(&mut self.items) };
        if self.sized.iter().any(|scalar| scalar.bytes() == 8) {
            sized::fix_floats(&mut unit, self.dialect);
        }
        Case {
            inputs: self.with_wave_sizes(self.with_fills(inputs)),
            shared: std::mem::take(&mut self.header),
            dialect: Some(self.dialect),
            options,
            unit,
        }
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

    pub(crate) fn define_struct(&mut self, fields: [Ty; FIELDS.len()], count: usize) -> Ty {
        let definition = StructDefinition { fields: self.fields(&fields[..count]), ..Default::default() };
        let name = self.add_struct(definition);
        let ty = self.types.add(Shape::Struct { fields, count });
        self.types.set_name(ty, name);
        ty
    }

    pub(crate) fn fields(&mut self, types: &[Ty]) -> Vec<Declaration> {
        let declare = |(&field, &ty): (&&str, &Ty)| {
            let (base, declarator) = self.types.spell(ty, field);
            tree::declaration(self.order(ty), base, [declarator])
        };
        FIELDS.iter().zip(types).map(declare).collect()
    }

    /// Gives the definition a name and a line.
    pub(crate) fn add_struct(&mut self, definition: StructDefinition) -> Name {
        let name = self.fresh_name('S');
        let definition = StructDefinition { name: Some(name.clone()), ..definition };
        self.add_global(&[], TypeName::Struct(Box::new(definition)), Vec::new());
        name
    }

    /// A type for an element or a field, with at most `size` components.
    pub(crate) fn part_type(&mut self, size: u32) -> Ty {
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

    pub(crate) fn add_global(&mut self, modifiers: &[Modifier], ty: TypeName, declarators: Vec<Declarator>) {
        self.budget.lines += 1;
        self.items.push(Item::Declaration(tree::declaration(modifiers, ty, declarators)));
    }

    /// `ty name = value;`
    pub(crate) fn define(&self, name: &str, ty: Ty, value: Expr) -> Stmt {
        let (ty, declarator) = self.types.spell(ty, name);
        let declarator = Declarator { initializer: Some(value), ..declarator };
        StmtKind::Declaration(tree::declaration(&[], ty, [declarator])).into()
    }
}
