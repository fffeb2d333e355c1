//! The methods of resources. Each is one [`Access`], or a function of the table here around some.

use std::sync::LazyLock;

use hlslsmith_machine::{Access, Dimension, Role, Shape};
use rustc_hash::FxHashMap;

use super::Checker;
use super::constant::{convert_word, expression_of};
use super::conversion::literal;
use crate::error::{Result, invalid, unsupported};
use crate::syntax::{self, Method, Name};
use crate::typed::{Expr, ExprKind};
use crate::{ResourceKind, ResourceType, Scalar, Span, Type, Usage};

const CHANNELS: [&str; 4] = ["Red", "Green", "Blue", "Alpha"];

/// `R` is the resource, `T` its element, `T4` a gather's result, and `P` a point in it.
const TYPES: [&str; 4] = ["R", "T", "T4", "P"];

static TABLE: LazyLock<FxHashMap<Name, syntax::Function>> = LazyLock::new(|| {
    let plain = [
        "void Append(R r, T x) { r[r.IncrementCounter()] = x; }",
        "T Consume(R r) { return r[r.DecrementCounter()]; }",
        "void Keep(T value, out T place) { place = value; }",
        "void Spread1(uint1 v, out uint a) { a = v.x; }",
        "void Spread2(uint2 v, out uint a, out uint b) { a = v.x; b = v.y; }",
        "void Spread3(uint3 v, out uint a, out uint b, out uint c) { a = v.x; b = v.y; c = v.z; }",
        "void Spread4(uint4 v, out uint a, out uint b, out uint c, out uint d) { a = v.x; b = v.y; c = v.z; d = v.w; }",
    ];
    let gathers = CHANNELS.map(|channel| {
        let name = format!("Gather{channel}");
        format!(
            "T4 {name}(R r, SamplerState s, P p, int2 a, int2 b, int2 c, int2 d) \
             {{ return T4(r.{name}(s, p, a).x, r.{name}(s, p, b).y, r.{name}(s, p, c).z, r.{name}(s, p, d).w); }}"
        )
    });
    let texts = plain.into_iter().chain(gathers.iter().map(String::as_str));
    texts.map(|text| crate::parse::built_in_function(text, &TYPES)).map(|it| (it.name.clone(), it)).collect()
});

/// What a method takes after its resource and its sampler.
struct Form {
    access: Access,
    /// Each with the roles of its components.
    parameters: Vec<(Type, Vec<(Role, u8)>)>,
    required: usize,
    result: Type,
}

fn shaped(scalar: Scalar, width: u8) -> Type {
    if width == 1 { Type::Scalar(scalar) } else { Type::Vector(scalar, width) }
}

impl Form {
    fn new(access: Access, result: Type) -> Self {
        Self { access, parameters: Vec::new(), required: 0, result }
    }

    fn with(mut self, role: Role, scalar: Scalar, width: u8) -> Self {
        self = self.optional(role, scalar, width);
        Self { required: self.parameters.len(), ..self }
    }

    /// A width of zero adds nothing.
    fn optional(mut self, role: Role, scalar: Scalar, width: u8) -> Self {
        self.parameters.extend((width > 0).then(|| (shaped(scalar, width), vec![(role, width)])));
        self
    }
}

/// The methods that filter or gather.
fn sampling_form(name: &str, texture: &ResourceType, dimension: Dimension) -> Option<Form> {
    use Scalar::{Float, Int};
    if texture.element.component(0).bytes() == 8 {
        return None;
    }
    let (axes, coordinates) = (dimension.axes(), texture.kind.shape.coordinates());
    let offsets = if dimension == Dimension::Cube { 0 } else { axes };
    let start = |access, result| Form::new(access, result).with(Role::Address, Float, coordinates);
    let (sample, compare) =
        (start(Access::Sample, texture.element.clone()), start(Access::Sample, Type::Scalar(Float)));
    let offset = |form: Form| form.optional(Role::Offset, Int, offsets);
    let bounded = |form: Form| offset(form).optional(Role::Least, Float, 1);
    Some(match name {
        "Sample" => bounded(sample),
        "SampleBias" => bounded(sample.with(Role::Bias, Float, 1)),
        "SampleLevel" => offset(sample.with(Role::Level, Float, 1)),
        "SampleGrad" => bounded(sample.with(Role::Across, Float, axes).with(Role::Down, Float, axes)),
        "SampleCmp" => bounded(compare.with(Role::Reference, Float, 1)),
        "SampleCmpLevelZero" => offset(compare.with(Role::Reference, Float, 1)),
        "SampleCmpLevel" => offset(compare.with(Role::Reference, Float, 1).with(Role::Level, Float, 1)),
        _ if !matches!(dimension, Dimension::Plane | Dimension::Cube) => return None,
        _ => {
            let rest = name.strip_prefix("Gather")?;
            let channel = rest.strip_prefix("Cmp").unwrap_or(rest);
            let channel =
                if channel.is_empty() { 0 } else { CHANNELS.iter().position(|it| *it == channel)? };
            let gather = start(Access::Gather(channel as u8), Type::Vector(texture.element.component(0), 4));
            offset(if rest.starts_with("Cmp") { gather.with(Role::Reference, Float, 1) } else { gather })
        }
    })
}

/// The methods that take no sampler.
fn plain_form(name: &str, resource: &ResourceType) -> Option<Form> {
    use Scalar::{Int, Uint};
    let ResourceKind { shape, usage } = resource.kind;
    let width = |verb| {
        ["", "2", "3", "4"].iter().position(|it| name.strip_prefix(verb) == Some(it)).map(|it| it as u8 + 1)
    };
    Some(match (shape, name) {
        (Shape::Structured, "IncrementCounter") if usage != Usage::Read => {
            Form::new(Access::Increment, Type::Scalar(Uint))
        }
        (Shape::Structured, "DecrementCounter") if usage != Usage::Read => {
            Form::new(Access::Decrement, Type::Scalar(Uint))
        }
        (Shape::Raw, _) if name.starts_with("Load") => {
            Form::new(Access::Load, shaped(Uint, width("Load")?)).with(Role::Address, Uint, 1)
        }
        (Shape::Raw, _) if usage != Usage::Read => Form::new(Access::Store, Type::Void)
            .with(Role::Address, Uint, 1)
            .with(Role::Value, Uint, width("Store")?),
        (Shape::Texels { dimension, .. }, "Load") if dimension != Dimension::Cube => {
            let (form, coordinates) =
                (Form::new(Access::Fetch, resource.element.clone()), shape.coordinates());
            if usage != Usage::Read || dimension == Dimension::Buffer {
                return Some(form.with(Role::Address, Int, coordinates));
            }
            let mut form = form.with(Role::Address, Int, coordinates + 1);
            form.parameters[0].1 = vec![(Role::Address, coordinates), (Role::Level, 1)];
            form.optional(Role::Offset, Int, dimension.axes())
        }
        _ => return None,
    })
}

impl<'a> Checker<'a> {
    pub(super) fn method(&mut self, source: &'a Method, span: Span) -> Result<Expr> {
        let (object, name) = (self.expression(&source.object)?, source.name.as_str());
        let Type::Resource(resource) = object.ty.clone() else {
            return self.own_method(object, source, span);
        };
        let mut given: Vec<Expr> =
            source.arguments.iter().map(|it| self.expression(it)).collect::<Result<_>>()?;
        let ResourceKind { shape, usage } = resource.kind;
        let form = match (shape, name) {
            (Shape::Sampler { .. }, _) => None,
            (_, "GetDimensions") => return self.dimensions(object, &resource, given, span),
            (_, "Append") if usage == Usage::Append && given.len() == 1 => {
                return self.by_table(name, object, given, span);
            }
            (_, "Consume") if usage == Usage::Consume && given.is_empty() => {
                return self.by_table(name, object, given, span);
            }
            (Shape::Raw, _) if usage != Usage::Read && name.starts_with("Interlocked") => {
                return self.raw_atomic(object, name, (&source.arguments, given), span);
            }
            (Shape::Structured, "Load") if given.len() == 1 => {
                return self.resource_element(object, given.remove(0), span);
            }
            (Shape::Texels { dimension: Dimension::Plane, .. }, _)
                if given.len() == 6 && name.starts_with("Gather") && TABLE.contains_key(name) =>
            {
                if !self.rules().bounds_texels {
                    self.doubt("Vulkan gives another meaning to a gather with four offsets");
                }
                return self.by_table(name, object, given, span);
            }
            (Shape::Texels { dimension, .. }, _)
                if shape.is_texture() && usage == Usage::Read && name != "Load" =>
            {
                sampling_form(name, &resource, dimension)
            }
            _ => plain_form(name, &resource),
        };
        match form {
            Some(form) => {
                let form = self.retype(form, source, &given, span)?;
                self.access(form, name, object, given, span)
            }

            None if name.starts_with("CalculateLevelOfDetail") => unsupported(&format!("`{name}`"), span),
            None if name == "Load" && given.len() == 2 => unsupported("the status of tiled resources", span),
            None if matches!(name, "SampleCmpBias" | "SampleCmpGrad" | "GatherRaw") => {
                unsupported(&format!("`{name}`"), span)
            }
            None => invalid(format!("`{}` has no method `{name}`", object.ty), span),
        }
    }

    /// `Load` and `Store` of a raw buffer take any type.
    fn retype(&mut self, mut form: Form, source: &'a Method, given: &[Expr], span: Span) -> Result<Form> {
        let stated = match source.template_arguments.as_deref() {
            None => None,
            Some([syntax::Argument::Type(ty)]) => Some(self.resolve(ty, span)?),
            Some(_) => return invalid(format!("`{}` takes one type in angle brackets", source.name), span),
        };
        stated.iter().try_for_each(|ty| self.require_room(ty, span))?;
        let deduced = given.get(1).filter(|_| source.name == "Store").map(|value| value.ty.clone());
        let deduced =
            deduced.filter(|ty| !matches!(ty, Type::Scalar(Scalar::Int | Scalar::Uint | Scalar::Bool)));
        if stated.is_none() && deduced.is_some() && self.rules().stores_any_type.is_none() {
            self.doubt("`Store` is given a value that is no integer");
        }
        let Some(ty) = stated.or(deduced.filter(|_| self.rules().stores_any_type == Some(true))) else {
            return Ok(form);
        };
        if self.rules().stores_any_type == Some(false) {
            self.refuse("a method with a type in angle brackets", span);
        }
        let own = ty
            .innermost()
            .matrix()
            .and_then(|matrix| matrix.major)
            .filter(|_| source.template_arguments.is_some());
        let ty = self.with_order(ty, own.or(Some(self.usual_order())));
        match form.access {
            _ if ty.has_resources() || ty == Type::Void => {
                return invalid(format!("a buffer cannot hold `{ty}`"), span);
            }
            _ if ty.has_sized(Scalar::is_minimum) => {
                return unsupported("minimum precision in a raw buffer", span);
            }
            Access::Load => form.result = ty,
            Access::Store if ty.size() <= 255 => {
                form.parameters[1] = (ty.clone(), vec![(Role::Value, ty.size() as u8)])
            }
            _ => return unsupported(&format!("`{}` of this type", source.name), span),
        }
        Ok(form)
    }

    fn access(&mut self, form: Form, name: &str, object: Expr, given: Vec<Expr>, span: Span) -> Result<Expr> {
        let (mut given, mut arguments, mut roles) = (given.into_iter(), vec![object], Vec::new());
        if form.access.samples() {
            let wanted = Shape::Sampler { compares: name.contains("Cmp") };
            match given.next() {
                Some(sampler) if sampler.ty.resource().is_some_and(|it| it.kind.shape == wanted) => {
                    arguments.push(sampler)
                }
                _ => return invalid(format!("`{name}` takes a `{wanted}` first"), span),
            }
            if form.access == Access::Sample && !form.result.component(0).is_float() {
                return unsupported("filtering of integers", span);
            }
        }
        match given.len().checked_sub(form.parameters.len()) {
            Some(1) if !form.access.writes() => return unsupported("the status of tiled resources", span),
            Some(3..=4) if matches!(form.access, Access::Gather(_)) => {
                return unsupported("this gather with four offsets", span);
            }
            _ if (form.required..=form.parameters.len()).contains(&given.len()) => {}
            _ => return invalid(format!("`{name}` does not take this many arguments"), span),
        }
        for (argument, (ty, own)) in given.zip(form.parameters) {
            if own[0].0 == Role::Offset && form.access != Access::Sample && form.access != Access::Fetch {
                // A gather keeps six bits of an offset, and the others four, which compilers check.
                self.bound_offset(&argument, 32);
            } else if own[0].0 == Role::Offset {
                self.bound_offset(&argument, 8);
                if self.is_run_time(&argument) {
                    self.refuse("an offset that is not constant", argument.span);
                }
            }
            let argument = Expr { ty: ty.clone(), ..self.implicit(argument, &ty)? };
            // TPF has room only for an immediate offset, whether or not any pass runs.
            let folded = self.fold(&argument).filter(|_| own[0].0 == Role::Offset);
            let argument = folded.map_or(argument, |words| expression_of(&words, ty, span));
            arguments.push(self.reordered(argument, true)?);
            roles.extend(own);
        }
        if name == "SampleCmpLevelZero" {
            arguments.push(literal(0, Scalar::Float, span));
            roles.push((Role::Level, 1));
        }
        self.reordered(
            Expr { kind: ExprKind::Access(form.access, roles.into(), arguments), ty: form.result, span },
            false,
        )
    }

    fn bound_offset(&mut self, offset: &Expr, limit: i32) {
        let is_integer = offset.ty.scalar().is_some_and(|scalar| !scalar.is_float());
        let words = self.fold(offset).filter(|_| is_integer).unwrap_or_default();
        if words.iter().any(|&word| {
            !(-limit..limit).contains(&(convert_word(word, offset.ty.component(0), Scalar::Int) as i32))
        }) {
            self.refuse("an offset that is out of range", offset.span);
        }
    }

    fn dimensions(
        &mut self,
        object: Expr,
        resource: &ResourceType,
        mut given: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let shape = resource.kind.shape;
        let sides = usize::from(match shape {
            Shape::Structured => 2,
            Shape::Texels { dimension: Dimension::Cube, .. } => shape.coordinates() - 1,
            _ => shape.coordinates(),
        });
        let (mut picks, mut arguments, mut roles) = ([0, 1, 2, 3], vec![object], Vec::new());
        if given.len() == sides + 2 && shape.is_texture() && !resource.kind.is_writable() {
            arguments.push(self.implicit(given.remove(0), &Type::Scalar(Scalar::Uint))?);
            roles.push((Role::Level, 1));
            picks[sides] = 3;
        } else if given.len() != sides {
            return invalid("`GetDimensions` does not take this many arguments", span);
        }
        let kind = ExprKind::Access(Access::Measure, roles.into(), arguments);
        let all = Expr { kind, ty: Type::Vector(Scalar::Uint, 4), span };
        let ty = Type::Vector(Scalar::Uint, given.len() as u8);
        let name = format!("Spread{}", given.len());
        self.by_table(
            &name,
            Expr { kind: ExprKind::Swizzle(Box::new(all), super::matrix::picks(picks)), ty, span },
            given,
            span,
        )
    }

    pub(super) fn by_table(&mut self, name: &str, first: Expr, rest: Vec<Expr>, span: Span) -> Result<Expr> {
        let ty = first.ty.clone();
        let element = ty.resource().map_or(ty.clone(), |resource| resource.element.clone());
        let point =
            shaped(Scalar::Float, ty.resource().map_or(1, |resource| resource.kind.shape.coordinates()));
        let types = [ty.clone(), element.clone(), Type::Vector(element.component(0), 4), point];
        let function = self.instance(&TABLE[name], ty, TYPES.into_iter().zip(types))?;
        self.call_function(function, [first].into_iter().chain(rest).collect(), span)
    }

    /// `resource[index]`.
    pub(super) fn resource_element(&mut self, base: Expr, index: Expr, span: Span) -> Result<Expr> {
        let resource = base.ty.resource().expect("the base is a resource");
        let shape = resource.kind.shape;
        if matches!(
            shape,
            Shape::Raw | Shape::Sampler { .. } | Shape::Texels { dimension: Dimension::Cube, .. }
        ) {
            return invalid(format!("`{}` cannot be indexed", base.ty), span);
        }
        let ty = resource.element.clone();
        let index = self.implicit(index, &shaped(Scalar::Uint, shape.coordinates()))?;
        Ok(Expr { kind: ExprKind::Index(Box::new(base), Box::new(index)), ty, span })
    }

    /// `texture.mips[level][place]`.
    pub(super) fn texel_of_level(
        &mut self,
        texture: Expr,
        indices: [&'a syntax::Expr; 2],
        span: Span,
    ) -> Result<Expr> {
        let resource = texture.ty.resource().expect("the base is a resource");
        let (shape, coordinates) = (resource.kind.shape, resource.kind.shape.coordinates());
        if !shape.is_texture()
            || resource.kind.is_writable()
            || matches!(shape, Shape::Texels { dimension: Dimension::Cube, .. })
        {
            return invalid(format!("`{}` has no member `mips`", texture.ty), span);
        }
        let form = Form::new(Access::Fetch, resource.element.clone());
        let form = form.with(Role::Level, Scalar::Uint, 1).with(Role::Address, Scalar::Uint, coordinates);
        let given = indices.into_iter().map(|index| self.expression(index)).collect::<Result<_>>()?;
        self.access(form, "mips", texture, given, span)
    }
}
