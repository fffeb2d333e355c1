//! Handles, and the operations that use them.
//!
//! The IR has one resource for each range of the metadata, in order. A handle is the number of one, and an element.

use hlslsmith_dxil::{self as dxil, Class, Definition, Intrinsic, Type};
use hlslsmith_ir::{Handle, Memory, Op, ResourceId};
use hlslsmith_machine::{Access, Atomic, Binding, Dimension, Kind, Resource, Role, Shape, Width};
use smallvec::smallvec;

use super::Translator;
use super::integer::ZERO;
use super::interface::kind;
use super::operation::Call;
use crate::Result;
use crate::builder::{Scalar, Scalars};
use crate::widths::width_of;

/// The most bytes in a constant buffer or a structure.
const MAX_BYTES: u32 = 1 << 20;

type Operands = Vec<(Role, Scalars)>;

fn resource(range: &dxil::Resource) -> Result<Resource> {
    use dxil::Shape as S;
    if range.bytes > MAX_BYTES {
        unsupported!("a constant buffer or a structure of more than {MAX_BYTES} bytes");
    }
    let words = |count: u32| vec![Kind::Uint; count.max(1) as usize];
    let texels = |dimension, is_layered| -> Result<_> {
        let Some(component) = range.component else { invalid!("a {} has no type", range.shape) };
        Ok((Shape::Texels { dimension, is_layered }, vec![kind(component)?; 4]))
    };
    let (shape, element) = match range.shape {
        S::Constants => (Shape::Constants, words(range.bytes.next_multiple_of(16) / 4)),
        S::Structured if range.bytes.is_multiple_of(2) => (Shape::Structured, words(range.bytes.div_ceil(4))),
        S::Raw => (Shape::Raw, words(1)),
        S::Sampler => (Shape::Sampler { compares: range.compares }, words(1)),
        S::Typed => texels(Dimension::Buffer, false)?,
        S::Texture1D | S::Texture1DArray => texels(Dimension::Line, range.shape == S::Texture1DArray)?,
        S::Texture2D | S::Texture2DArray => texels(Dimension::Plane, range.shape == S::Texture2DArray)?,
        S::Texture3D => texels(Dimension::Volume, false)?,
        S::TextureCube | S::TextureCubeArray => texels(Dimension::Cube, range.shape == S::TextureCubeArray)?,
        other => unsupported!("a {other} like `{}`", range.name),
    };
    Ok(Resource {
        name: range.name.clone(),
        has_counter: range.has_counter,
        ends_in_short: shape == Shape::Structured && !range.bytes.is_multiple_of(4),
        count: range.count.unwrap_or(u32::MAX),
        register: Some(Binding { space: range.space, number: range.register }),
        ..Resource::new(shape, range.class == Class::Write, element)
    })
}

impl<'a> Translator<'a> {
    pub(super) fn declare_resources(&mut self) -> Result {
        for range in &self.entry.resources {
            require!(range.count != Some(0), "a range of resources is empty");
            let resource = resource(range)?;
            self.spend(resource.element.len())?;
            self.builder.module.add_resource(resource);
        }
        Ok(())
    }

    /// The result of a call, if it makes or uses a handle.
    pub(super) fn use_resource(&mut self, call: Call) -> Result<Option<Scalars>> {
        use Intrinsic::*;
        Ok(Some(match call.intrinsic {
            CreateHandle => {
                let (class, id) = (Class::from_number(self.literal(call, 0)?.into()), self.literal(call, 1)?);
                self.create_handle(call, 2, |range| Some(range.class) == class && range.id == id)?
            }
            CreateHandleFromBinding => {
                let [Scalar::Constant(first), _, Scalar::Constant(space), Scalar::Constant(class)] =
                    self.exactly(call.at(0)?)?
                else {
                    invalid!("a binding is not constant")
                };
                let place = (Class::from_number(class.into()), space, first);
                self.create_handle(call, 1, |range| {
                    (Some(range.class), range.space, range.register) == place
                })?
            }
            AnnotateHandle => self.words(call.at(0)?)?,
            CBufferLoadLegacy => self.constants(call)?,
            BufferUpdateCounter => {
                let access = if self.literal(call, 1)? == 1 { Access::Increment } else { Access::Decrement };
                self.access(call, access, &Vec::new(), 1)?
            }
            AtomicBinOp | AtomicCompareExchange => self.update(call)?,
            GetDimensions => {
                let level = self.given(call, Role::Level, 1, 1)?;
                self.access(call, Access::Measure, &level, 4)?
            }
            BufferStore | RawBufferStore | TextureStore => self.write(call)?,
            RawBufferLoad if self.component(call).bits() != Some(32) => with_status(self.read_sized(call)?),
            BufferLoad | RawBufferLoad | TextureLoad => {
                let words = self.read(call)?;
                with_status(self.shortened(call, words))
            }
            Sample | SampleBias | SampleLevel | SampleGrad | SampleCmp | SampleCmpLevelZero
            | SampleCmpLevel | TextureGather | TextureGatherCmp => {
                let words = self.sample(call)?;
                with_status(self.shortened(call, words))
            }
            _ => return Ok(None),
        }))
    }

    /// The argument `register` counts from the start of the space, not of the range.
    fn create_handle(
        &mut self,
        call: Call,
        register: usize,
        is_named: impl Fn(&dxil::Resource) -> bool,
    ) -> Result<Scalars> {
        let Some((range, id)) = self.entry.resources.iter().zip(0..).find(|(range, _)| is_named(range))
        else {
            invalid!("a handle names a resource that is not declared")
        };
        let register = self.word(call.at(register)?)?;
        Ok(smallvec![
            Scalar::Constant(id),
            self.builder.with(Op::Add, register, range.register.wrapping_neg())
        ])
    }

    fn handle(&mut self, call: Call, index: usize) -> Result<(ResourceId, Scalar)> {
        match self.exactly(call.at(index)?)? {
            [Scalar::Constant(id), element] if (id as usize) < self.entry.resources.len() => {
                Ok((ResourceId(id), element))
            }
            _ => invalid!("a handle does not lead to one range of resources"),
        }
    }

    fn shape(&mut self, call: Call) -> Result<Shape> {
        let (id, _) = self.handle(call, 0)?;
        Ok(self.builder.module.resource(id).shape)
    }

    fn run(&mut self, call: Call, first: usize, count: u8) -> Result<Scalars> {
        (first..first + usize::from(count)).map(|index| self.word(call.at(index)?)).collect()
    }

    /// An operand that may be left out, by making it `undef`.
    fn given(&mut self, call: Call, role: Role, first: usize, count: u8) -> Result<Operands> {
        if matches!(self.module[call.at(first)?].definition, Definition::Undef) {
            return Ok(Vec::new());
        }
        Ok(vec![(role, self.run(call, first, count)?)])
    }

    fn access(&mut self, call: Call, access: Access, operands: &Operands, width: usize) -> Result<Scalars> {
        let mut handle = |index| -> Result<Handle> {
            let (resource, element) = self.handle(call, index)?;
            Ok(Handle { resource, element: self.builder.operand(element) })
        };
        let (resource, sampler) = (handle(0)?, access.samples().then(|| handle(1)).transpose()?);
        let module = &self.builder.module;
        let sampler_shape = sampler.map(|sampler| module.resource(sampler.resource).shape);
        let fits = access.fits(module.resource(resource.resource))
            && sampler_shape.is_none_or(|shape| matches!(shape, Shape::Sampler { .. }));
        require!(fits, "{} does not fit its resource", call.intrinsic);
        let operands: Vec<_> = operands.iter().map(|(role, words)| (*role, &words[..])).collect();
        Ok(self.builder.access(access, resource, sampler, &operands, width))
    }

    /// The type of the numbers that a call loads.
    fn component(&self, call: Call) -> &'a Type {
        call.result.and_then(|ty| self.module[ty].part(0)).map_or(&Type::Void, |part| &self.module[part])
    }

    fn shortened(&mut self, call: Call, words: Scalars) -> Scalars {
        let ty = self.component(call);
        words.into_iter().map(|word| self.builder.shortened(word, ty)).collect()
    }

    /// A row holds eight numbers of 16 bits, or four of minimum precision.
    fn constants(&mut self, call: Call) -> Result<Scalars> {
        let (words, ty) = (self.constant_row(call)?, self.component(call));
        if ty.bits() != Some(16) {
            return Ok(words);
        }
        let is_packed = call.result.is_some_and(|row| self.module[row].part(7).is_some());
        let shorts = self.builder.regroup(Width::Bits32, Width::Bits16, &words).into_iter();
        Ok(shorts
            .step_by(if is_packed { 1 } else { 2 })
            .map(|bits| self.builder.of_short(bits, ty))
            .collect())
    }

    /// The buffer and the address of a `RawBufferLoad` or a `RawBufferStore`.
    fn raw_place(&mut self, call: Call, access: Access) -> Result<(Handle, Scalars)> {
        let ((resource, element), shape) = (self.handle(call, 0)?, self.shape(call)?);
        let fits = access.fits(self.builder.module.resource(resource)) && shape != Shape::Constants;
        require!(fits, "{} does not fit its resource", call.intrinsic);
        let address = self.buffer_address(call, shape)?;
        Ok((Handle { resource, element: self.builder.operand(element) }, address))
    }

    fn read_sized(&mut self, call: Call) -> Result<Scalars> {
        let ((buffer, address), ty) = (self.raw_place(call, Access::Load)?, self.component(call));
        let Some(width) = ty.bits().and_then(width_of) else { unsupported!("a load of this type") };
        let (mask, mut words) = (self.literal(call, 3)? & 15, Scalars::new());
        for number in self.builder.load_numbers(buffer, &address, width, (mask | 1).ilog2() as usize + 1) {
            let number = self.builder.of_short(number, ty);
            words.extend(self.builder.words_of(number, width));
        }
        words.resize(if width == Width::Bits64 { 8 } else { 4 }, Scalar::Unset);
        Ok(words)
    }

    fn write_sized(&mut self, call: Call, width: Width, count: usize) -> Result<Scalars> {
        let ((buffer, address), mut numbers) = (self.raw_place(call, Access::Store)?, Scalars::new());
        for index in 3..3 + count {
            let (number, _) = self.whole(call.at(index)?)?;
            numbers.push(if width == Width::Bits16 {
                self.builder.zero_extended(number, 16)
            } else {
                number
            });
        }
        self.builder.store_numbers(buffer, &address, width, &numbers);
        Ok(Scalars::new())
    }

    fn constant_row(&mut self, call: Call) -> Result<Scalars> {
        let ((id, element), row) = (self.handle(call, 0)?, self.word(call.at(1)?)?);
        let resource = self.builder.module.resource(id);
        require!(resource.shape == Shape::Constants, "{} does not fit its resource", call.intrinsic);
        if resource.count == 1 && element == ZERO {
            return Ok(self.builder.load(Memory::Constants(id), row, 0, 4));
        }
        // A row that is out of range must not wrap round into it.
        let row = self.builder.with(Op::UMin, row, MAX_BYTES);
        let address = smallvec![self.builder.with(Op::Mul, row, 16)];
        self.access(call, Access::Load, &vec![(Role::Address, address)], 4)
    }

    /// From the two coordinates of a raw or structured buffer: a byte offset, and then any index.
    fn buffer_address(&mut self, call: Call, shape: Shape) -> Result<Scalars> {
        let mut address = self.run(call, 1, if shape == Shape::Structured { 2 } else { 1 })?;
        address.reverse();
        Ok(address)
    }

    fn read(&mut self, call: Call) -> Result<Scalars> {
        let shape = self.shape(call)?;
        let (access, operands) = match (call.intrinsic, shape) {
            (Intrinsic::TextureLoad, _) => {
                let mut operands = vec![(Role::Address, self.run(call, 2, shape.coordinates().min(3))?)];
                operands.extend(self.given(call, Role::Level, 1, 1)?);
                operands.extend(self.offset_operand(call, shape, 5, 3)?);
                (Access::Fetch, operands)
            }
            (_, Shape::TYPED_BUFFER) => (Access::Fetch, vec![(Role::Address, self.run(call, 1, 1)?)]),
            _ => (Access::Load, vec![(Role::Address, self.buffer_address(call, shape)?)]),
        };
        let mut words = self.access(call, access, &operands, 4)?;
        if call.intrinsic == Intrinsic::RawBufferLoad {
            let mask = self.literal(call, 3)?;
            (0..4).filter(|word| mask >> word & 1 == 0).for_each(|word| words[word] = Scalar::Unset);
        }
        Ok(words)
    }

    fn write(&mut self, call: Call) -> Result<Scalars> {
        let (shape, first) =
            (self.shape(call)?, if call.intrinsic == Intrinsic::TextureStore { 4 } else { 3 });
        let mask = self.literal(call, first + 4)?;
        require!(matches!(mask, 1 | 3 | 7 | 15), "a store has a gap in its mask");
        let ty = self.module.type_of(call.at(first)?);
        if let (Intrinsic::RawBufferStore, Some(width @ (Width::Bits16 | Width::Bits64))) =
            (call.intrinsic, ty.bits().and_then(width_of))
        {
            return self.write_sized(call, width, mask.count_ones() as usize);
        }
        let (id, _) = self.handle(call, 0)?;
        let is_unsigned = matches!(shape, Shape::Texels { .. })
            && self.builder.module.resource(id).element[0] == Kind::Uint;
        let value = self.run(call, first, mask.count_ones() as u8)?.into_iter();
        let value = value.map(|number| self.builder.lengthened(number, ty, is_unsigned)).collect();
        let (access, address) = match shape {
            Shape::Texels { .. } => (Access::Write, self.run(call, 1, shape.coordinates().min(3))?),
            _ => (Access::Store, self.buffer_address(call, shape)?),
        };
        self.access(call, access, &vec![(Role::Address, address), (Role::Value, value)], 0)
    }

    fn update(&mut self, call: Call) -> Result<Scalars> {
        use Atomic::*;
        let (shape, compares) = (self.shape(call)?, call.intrinsic == Intrinsic::AtomicCompareExchange);
        let (atomic, first) = if compares {
            (CompareExchange, 1)
        } else {
            (self.chosen(call, 1, &[Add, And, Or, Xor, SMin, SMax, UMin, UMax, Exchange])?, 2)
        };
        let mut address =
            self.run(call, first, if shape == Shape::Structured { 2 } else { shape.coordinates().min(3) })?;
        if shape == Shape::Structured {
            address.reverse();
        }
        let value = self.atomic_operand(call.at(5)?)?;
        if value.len() > 1 && matches!(shape, Shape::Texels { .. }) {
            unsupported!("texels of 64 bits");
        }
        let width = value.len();
        let mut operands = vec![(Role::Address, address), (Role::Value, value)];
        if compares {
            operands.push((Role::Reference, self.atomic_operand(call.at(4)?)?));
        }
        self.access(call, Access::Atomic(atomic), &operands, width)
    }

    /// The offset in texels, which has room for `most` components from the argument `first`. A cube has none.
    fn offset_operand(&mut self, call: Call, shape: Shape, first: usize, most: u8) -> Result<Operands> {
        match shape {
            Shape::Texels { dimension, .. } if dimension != Dimension::Cube => {
                self.given(call, Role::Offset, first, dimension.axes().min(most))
            }
            _ => Ok(Vec::new()),
        }
    }

    fn sample(&mut self, call: Call) -> Result<Scalars> {
        use Intrinsic::*;
        let (shape, gathers) =
            (self.shape(call)?, matches!(call.intrinsic, TextureGather | TextureGatherCmp));
        let axes = if let Shape::Texels { dimension, .. } = shape { dimension.axes() } else { 1 };
        let mut operands = vec![(Role::Address, self.run(call, 2, shape.coordinates())?)];
        operands.extend(self.offset_operand(call, shape, 6, if gathers { 2 } else { 3 })?);
        let (rest, least): (&[_], _) = match call.intrinsic {
            Sample => (&[], Some(9)),
            SampleBias => (&[(Role::Bias, 9, 1)], Some(10)),
            SampleLevel => (&[(Role::Level, 9, 1)], None),
            SampleGrad => (&[(Role::Across, 9, axes), (Role::Down, 12, axes)], Some(15)),
            SampleCmp => (&[(Role::Reference, 9, 1)], Some(10)),
            SampleCmpLevel => (&[(Role::Reference, 9, 1), (Role::Level, 10, 1)], None),
            SampleCmpLevelZero | TextureGatherCmp => (&[(Role::Reference, 9, 1)], None),
            _ => (&[], None),
        };
        for &(role, first, count) in rest {
            operands.push((role, self.run(call, first, count)?));
        }
        if let Some(least) = least {
            operands.extend(self.given(call, Role::Least, least, 1)?);
        }
        operands.extend((call.intrinsic == SampleCmpLevelZero).then(|| (Role::Level, smallvec![ZERO])));
        let channel = if gathers { self.literal(call, 8)? } else { 0 };
        require!(channel < 4, "there is no channel {channel}");
        let access = if gathers { Access::Gather(channel as u8) } else { Access::Sample };
        let mut words = self.access(call, access, &operands, 4)?;
        // A comparison has one result, whichever channel is asked for.
        if matches!(call.intrinsic, SampleCmp | SampleCmpLevel | SampleCmpLevelZero) {
            let first = words[0];
            words[..4].fill(first);
        }
        Ok(words)
    }
}

/// Adds the word that only `CheckAccessFullyMapped` can read.
fn with_status(mut words: Scalars) -> Scalars {
    words.push(Scalar::Unset);
    words
}
