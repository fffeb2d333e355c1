//! The definitions of structs and enumerations.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Checker;
use super::bit_field::{BitField, Packing};
use super::modifier::{Modifiers, Site};
use super::space::{SpaceId, Symbol};
use super::template::Instance;
use crate::error::{Result, invalid, unsupported};
use crate::syntax::{Declaration, Declarator, EnumDefinition, Modifier, Name, StructDefinition};
use crate::walk::{Names, Node, mention};
use crate::{Field, Scalar, Span, StructType, Type, limits};

/// What the checker knows of a struct beyond its type.
pub(super) struct Record {
    pub(super) space: SpaceId,
    pub(super) depth: usize,
    /// It declares no field, nor does a base.
    pub(super) is_empty: bool,
    pub(super) bit_fields: Vec<BitField>,
    /// Its own, or those of a struct within it.
    pub(super) has_bit_fields: bool,
    pub(super) origin: Option<Instance>,
}

/// The fields so far.
#[derive(Default)]
pub(super) struct Layout {
    pub(super) fields: Vec<Field>,
    pub(super) packing: Packing,
    names: FxHashSet<Name>,
}

impl Layout {
    fn size(&self) -> usize {
        self.fields.last().map_or(0, |last| last.offset + last.ty.size())
    }

    /// Adds one with no name.
    pub(super) fn add(&mut self, ty: Type) -> &mut Field {
        self.fields.push(Field {
            name: Name::default(),
            ty,
            semantic: None,
            interpolation: None,
            location: None,
            offset: self.size(),
        });
        self.fields.last_mut().expect("one was just added")
    }
}

impl<'a> Checker<'a> {
    pub(super) fn record(&self, ty: &Type) -> Option<&Record> {
        if let Type::Struct(record) = ty { Some(&self.records[record.number]) } else { None }
    }

    pub(super) fn define_struct(&mut self, definition: &'a StructDefinition, span: Span) -> Result<Type> {
        if definition.is_forward {
            self.require(self.rules().allows_enumerations, "a struct with no body", span);
            return Ok(Type::Void);
        }
        let parent = self.lasting_space(definition);
        let ty = self.struct_within(parent, definition, None, span)?;
        if let Some(name) = &definition.name {
            self.bind(name, Symbol::Type { ty: ty.clone(), is_const: false }, span)?;
        }
        Ok(ty)
    }

    /// The current space, with what a local struct needs of the blocks around it.
    fn lasting_space(&mut self, definition: &StructDefinition) -> SpaceId {
        if self.context.names.is_outermost() {
            return self.context.space;
        }
        let (space, mut names) = (self.new_space(Some(self.context.space)), Names::default());
        let members =
            definition.fields.iter().map(Node::from).chain(definition.methods.iter().map(Node::from));
        members.chain(definition.base.iter().map(Node::from)).for_each(|member| mention(member, &mut names));
        let local = |name: Name| Some((name.clone(), self.context.names.get(&name)?.clone()));
        self.space_mut(space).symbols = names.into_iter().filter_map(local).collect();
        space
    }

    pub(super) fn struct_within(
        &mut self,
        parent: SpaceId,
        definition: &'a StructDefinition,
        origin: Option<Instance>,
        span: Span,
    ) -> Result<Type> {
        let space = self.new_space(Some(parent));
        self.in_space(space, |checker| checker.members(definition, origin, span))
    }

    fn members(
        &mut self,
        definition: &'a StructDefinition,
        origin: Option<Instance>,
        span: Span,
    ) -> Result<Type> {
        let (space, mut layout) = (self.context.space, Layout::default());
        if let Some(base) = &definition.base {
            let base = self.resolve(base, span)?;
            let Some(&Record { space: inherited, is_empty, .. }) = self.record(&base) else {
                return invalid(format!("a struct cannot inherit from `{base}`"), span);
            };
            self.space_mut(space).imports.push(inherited);
            if !is_empty {
                layout.add(base);
            }
        }
        let is_plain = definition.base.is_none() && definition.methods.is_empty();
        self.require(is_plain || self.rules().allows_methods, "methods and inheritance", span);
        let (early, late): (Vec<_>, Vec<_>) =
            definition.fields.iter().partition(|member| !needs_whole(member, definition));
        early.into_iter().try_for_each(|member| self.member_declaration(member, &mut layout))?;
        let name = definition.name.clone().unwrap_or_else(|| "struct".into());
        let ty = self.new_struct(name, layout, space, span)?;
        self.space_mut(space).owner = Some(ty.clone());
        if let Some(name) = &definition.name {
            self.space_mut(space)
                .symbols
                .entry(name.clone())
                .or_insert(Symbol::Type { ty: ty.clone(), is_const: false });
        }
        if let (Some(instance), Type::Struct(record)) = (&origin, &ty) {
            self.records[record.number].origin = Some(instance.clone());
            self.type_instances.insert(instance.clone(), ty.clone());
        }
        late.into_iter().try_for_each(|member| self.global_declaration(member, None))?;
        definition.methods.iter().try_for_each(|method| self.item(method))?;
        Ok(ty)
    }

    pub(super) fn new_struct(
        &mut self,
        name: Name,
        mut layout: Layout,
        space: SpaceId,
        span: Span,
    ) -> Result<Type> {
        let is_empty = layout.fields.is_empty();
        if is_empty {
            layout.add(Type::Scalar(Scalar::Uint));
        }
        let Layout { fields, packing: Packing { bit_fields, .. }, .. } = layout;
        let depth = fields.iter().fold(0, |most, field| self.depth(&field.ty).max(most)) + 1;
        limits::TYPE_DEPTH.check(depth, span)?;
        let has_bit_fields =
            !bit_fields.is_empty() || fields.iter().any(|field| self.has_bit_fields(&field.ty));
        let (number, has_resources) =
            (self.records.len(), fields.iter().any(|field| field.ty.has_resources()));
        self.records.push(Record { space, depth, is_empty, bit_fields, has_bit_fields, origin: None });
        Ok(Type::Struct(Arc::new(StructType {
            number,
            name,
            fields,
            has_resources,
            packing: Default::default(),
        })))
    }

    fn member_declaration(&mut self, declaration: &'a Declaration, layout: &mut Layout) -> Result<()> {
        if !is_field(declaration) {
            return self.global_declaration(declaration, None);
        }
        if let Some(other) =
            declaration.attributes.iter().find(|it| !crate::parse::is_idle_attribute(&it.name))
        {
            return unsupported(&format!("`{}` on a field", other.name), other.span);
        }
        let modifiers = Modifiers::new(&declaration.modifiers, Site::Field, declaration.span)?;
        let base = self.resolve(&declaration.ty, declaration.span)?;
        let (base, interpolation) =
            (self.ordered(base, modifiers, Site::Field, declaration.span)?, modifiers.interpolation());
        let location = self.location(&declaration.attributes)?;
        for declarator in &declaration.declarators {
            let Declarator { name, semantic, span, .. } = declarator;
            if declarator.initializer.is_some() || declarator.pack_offset.is_some() {
                return invalid("a field can have neither an initialiser nor a `packoffset`", *span);
            }
            if !name.is_empty() && !layout.names.insert(name.clone()) {
                return invalid(format!("the field `{name}` is declared twice"), *span);
            }
            let ty = self.declared_type(&base, declarator)?;
            self.require_room(&ty, *span)?;
            if let Some(bits) = &declarator.bits {
                self.add_bit_field(name, &ty, bits, layout)?;
            } else {
                let field = layout.add(ty);
                (field.name, field.semantic, field.interpolation) =
                    (name.clone(), semantic.clone(), interpolation);
                field.location = location;
                layout.packing.close();
            }
            limits::TYPE_SIZE.check(layout.size(), *span)?;
            // A field may have the name of its own type.
            if self.find(None, name).is_none_or(|outer| !matches!(outer, Symbol::Type { .. })) {
                self.bind(name, Symbol::Field, *span)?;
            }
        }
        Ok(())
    }

    /// An empty struct has one word here and none in compilers, so it must not show in any layout.
    pub(super) fn require_room(&self, ty: &Type, span: Span) -> Result<()> {
        match self.record(ty.innermost()) {
            Some(Record { is_empty: true, .. }) => {
                unsupported("empty structs in other types and in buffers", span)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn depth(&self, ty: &Type) -> usize {
        match ty {
            Type::Array(array) => self.depth(&array.element) + 1,
            _ => self.record(ty).map_or(0, |record| record.depth),
        }
    }

    pub(super) fn define_enum(&mut self, definition: &'a EnumDefinition, span: Span) -> Result<Type> {
        self.require(self.rules().allows_enumerations, "enumerations", span);
        let ty = definition
            .base
            .as_ref()
            .map_or(Ok(Type::Scalar(Scalar::Int)), |base| self.resolve(base, span))?;
        let Type::Scalar(scalar @ (Scalar::Int | Scalar::Uint)) = ty else {
            return unsupported(&format!("enumerations of `{ty}`"), span);
        };
        let (space, mut next) = (self.new_space(None), 0);
        self.scoped(|checker| {
            for Declarator { name, initializer, span, .. } in &definition.values {
                let value = initializer
                    .as_ref()
                    .map_or(Ok(next), |value| checker.constant_integer(value, "an enumerator"))?;
                checker.bind(name, Symbol::Constant(value as u32, scalar), *span)?;
                checker.space_mut(space).symbols.insert(name.clone(), Symbol::Constant(value as u32, scalar));
                next = value + 1;
            }
            Ok(())
        })?;
        for Declarator { name, span, .. } in definition.values.iter().filter(|_| !definition.is_scoped) {
            self.bind(name, self.space(space).symbols[name].clone(), *span)?;
        }
        definition
            .name
            .iter()
            .try_for_each(|name| self.bind(name, Symbol::Enumeration(scalar, space), span))?;
        Ok(ty)
    }
}

fn is_field(member: &Declaration) -> bool {
    let is_other = |modifier: &Modifier| matches!(modifier, Modifier::Static | Modifier::Typedef);
    !member.declarators.is_empty() && !member.modifiers.iter().any(is_other)
}

/// Whether it is a typedef or a static member that needs the struct's own type.
fn needs_whole(member: &Declaration, definition: &StructDefinition) -> bool {
    let mut names = Names::default();
    if !is_field(member) && definition.specializes.is_none() {
        mention(&member.ty, &mut names);
    }
    definition.name.as_ref().is_some_and(|name| names.contains(name))
}
