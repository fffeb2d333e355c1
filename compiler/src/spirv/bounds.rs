//! Keeps accesses to texels in range. Outside it Direct3D reads zero and writes nothing, and Vulkan promises neither.

use hlslsmith_ir::{Argument, Dest, Handle, Mask, Module, Op, Operand, Stmt, Swizzle, Use};
use hlslsmith_machine::{Access, Role, Shape};

const ZERO: Operand = Operand::Constant([0; 4]);

pub(super) fn guard_texels(module: &mut Module) {
    if !module.resources.iter().any(|resource| matches!(resource.shape, Shape::Texels { .. })) {
        return;
    }
    let mut body = std::mem::take(&mut module.functions[0].body);
    guard_list(module, &mut body);
    module.functions[0].body = body;
}

fn guard_list(module: &mut Module, stmts: &mut Vec<Stmt>) {
    for mut stmt in std::mem::take(stmts) {
        stmt.bodies_mut().for_each(|inner| guard_list(module, inner));
        match stmt {
            Stmt::Access(it)
                if matches!(it.access, Access::Fetch | Access::Write)
                    || it.access == Access::Measure && it.argument(Role::Level).is_some() =>
            {
                Guard { module, code: stmts }.access(*it);
            }
            Stmt::Access(it)
                if matches!(it.access, Access::Atomic(_))
                    && matches!(module.resource(it.resource.resource).shape, Shape::Texels { .. }) =>
            {
                Guard { module, code: stmts }.access(*it);
            }
            other => stmts.push(other),
        }
    }
}

struct Guard<'a> {
    module: &'a mut Module,
    code: &'a mut Vec<Stmt>,
}

fn component(operand: Operand, component: u8) -> Operand {
    operand.swizzled(Swizzle::splat(component))
}

impl Guard<'_> {
    fn dest(&mut self, width: u8) -> Dest {
        Dest { register: self.module.add_register(width), mask: Mask::first(width) }
    }

    fn compute(&mut self, op: Op, width: u8, operands: &[Operand]) -> Operand {
        let dest = self.dest(width);
        self.code.push(Stmt::compute(op, dest, operands));
        let result = Operand::from(dest.register);
        if width == 1 { component(result, 0) } else { result }
    }

    fn measure(&mut self, resource: Handle, level: Option<Argument>, width: u8) -> Operand {
        let (dest, arguments) = (self.dest(width), level.into_iter().collect());
        let (access, swizzle) = (Access::Measure, Swizzle::IDENTITY);
        self.code.push(Stmt::Access(Box::new(Use {
            access,
            resource,
            sampler: None,
            arguments,
            dest: Some(dest),
            swizzle,
        })));
        dest.register.into()
    }

    /// A load out of range goes to the first texel or level instead, and its result is then replaced.
    fn access(&mut self, mut it: Use) {
        let mut is_inside = Operand::splat(u32::MAX);
        let mut level = it.argument(Role::Level);
        if let Some(level) = level.as_mut().filter(|level| component(level.operand, 0) != ZERO) {
            let levels = component(self.measure(it.resource, None, 4), 3);
            is_inside = self.compute(Op::ULt, 1, &[level.operand, levels]);
            level.operand = self.compute(Op::Select, 1, &[is_inside, level.operand, ZERO]);
        }
        let mut address = it.argument(Role::Address);
        if let Some(Argument { operand, width, .. }) = &mut address {
            if let Some(offset) = it.argument(Role::Offset) {
                let sum = self.dest(*width);
                self.code.push(Stmt::copy(sum, *operand));
                let moved = Dest { mask: Mask::first(offset.width), ..sum };
                self.code.push(Stmt::compute(Op::Add, moved, &[*operand, offset.operand]));
                *operand = sum.register.into();
            }
            let size = self.measure(it.resource, level, *width);
            let fits = self.compute(Op::ULt, *width, &[*operand, size]);
            for axis in 0..*width {
                is_inside = self.compute(Op::And, 1, &[is_inside, component(fits, axis)]);
            }
            *operand = self.compute(Op::Select, *width, &[is_inside, *operand, ZERO]);
        }
        if let Access::Atomic(_) = it.access {
            return self.code.push(Stmt::branch(is_inside, vec![Stmt::Access(Box::new(it))], Vec::new()));
        }
        it.arguments = [address, level, it.argument(Role::Value)].into_iter().flatten().collect();
        let Some(dest) = it.dest else {
            let write = (it.access == Access::Write).then(|| Stmt::Access(Box::new(it)));
            return self.code.push(Stmt::branch(is_inside, write.into_iter().collect(), Vec::new()));
        };
        let (whole, swizzle, access) = (self.dest(4), it.swizzle, it.access);
        self.code.push(Stmt::Access(Box::new(Use { dest: Some(whole), swizzle: Swizzle::IDENTITY, ..it })));
        // The number of levels is the same at any level.
        let zeroed = Dest { mask: Mask::first(if access == Access::Measure { 3 } else { 4 }), ..whole };
        let result = Operand::from(whole.register);
        self.code.push(Stmt::compute(Op::Select, zeroed, &[is_inside, result, ZERO]));
        self.code.push(Stmt::copy(dest, result.swizzled(swizzle)));
    }
}
