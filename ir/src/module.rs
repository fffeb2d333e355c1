//! A whole shader: its storage, its interface and its functions.

use hlslsmith_machine::{Access, Interface, Precision, Resource, Shape, Stage, Teamwork, Varying};

use crate::{Label, Stmt, contains, walk};

/// Indexes [`Module::registers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Register(pub u32);

/// Indexes [`Module::arrays`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ArrayId(pub u32);

/// Indexes [`Module::resources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ResourceId(pub u32);

/// Indexes [`Module::functions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctionId(pub u32);

#[derive(Clone, Debug, PartialEq)]
pub struct Module {
    pub stage: Stage,
    pub linkage: Linkage,
    /// Registers and arrays start as poison, not merely unset.
    pub starts_as_poison: bool,
    /// The width of each register.
    pub registers: Vec<u8>,
    pub arrays: Vec<Array>,
    pub resources: Vec<Resource>,
    /// Registers that are set before the entry point starts. They are never written.
    pub inputs: Vec<Port>,
    /// Registers that are read when it ends.
    pub outputs: Vec<Port>,
    /// The first is the entry point.
    pub functions: Vec<Function>,
    /// Every [`Label`] is below this.
    pub labels: u32,
}

/// What compiled code tells the pipeline, beyond what running it needs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Linkage {
    /// The entry point's name, in a format that keeps it.
    pub entry: Option<String>,
    /// It is SPIR-V made from Direct3D's bytecode. Its locations are the registers of that, and it keeps no spaces.
    pub is_translated: bool,
    /// Stages are joined by location, as in SPIR-V, so a semantic is only a remark.
    pub joins_by_location: bool,
    /// So many locations of the outputs are the result's, and come before those of the parameters.
    pub leading_results: u32,
    /// It is SPIR-V that asks for maximal reconvergence.
    pub reconverges: bool,
    /// Depth and stencil are tested before the shader runs.
    pub tests_early: bool,
    /// A device may give some results fewer bits than they have here.
    pub is_relaxed: bool,
    /// It has 16-bit numbers, in a format that has them for no other reason than that the source asks.
    pub has_shorts: bool,
    /// The render targets that get a second source for blending. Those are not among the outputs.
    pub second_sources: Vec<u32>,
}

/// Rows that can be chosen at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Array {
    pub rows: u32,
    pub width: u8,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Port {
    pub varying: Varying,
    /// As wide as the varying.
    pub register: Register,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Function {
    pub name: String,
    pub body: Vec<Stmt>,
}

impl Module {
    /// A module whose entry point does nothing.
    pub fn new(stage: Stage) -> Self {
        Self {
            stage,
            linkage: Linkage::default(),
            starts_as_poison: false,
            registers: Vec::new(),
            arrays: Vec::new(),
            resources: Vec::new(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            functions: vec![Function { name: "main".into(), body: Vec::new() }],
            labels: 0,
        }
    }

    pub fn add_register(&mut self, width: u8) -> Register {
        self.registers.push(width);
        Register(self.registers.len() as u32 - 1)
    }

    pub fn add_array(&mut self, array: Array) -> ArrayId {
        self.arrays.push(array);
        ArrayId(self.arrays.len() as u32 - 1)
    }

    pub fn add_resource(&mut self, resource: Resource) -> ResourceId {
        self.resources.push(resource);
        ResourceId(self.resources.len() as u32 - 1)
    }

    pub fn resource(&self, id: ResourceId) -> &Resource {
        &self.resources[id.0 as usize]
    }

    /// As the code itself declares it.
    pub fn interface(&self) -> Interface {
        let varyings = |ports: &[Port]| ports.iter().map(|port| port.varying.clone()).collect();
        let mut resources = self.resources.clone();
        resources.retain(|resource| resource.shape != Shape::Shared);
        resources.sort_by_key(|resource| (resource.shape != Shape::Constants, resource.register));
        let unnamed = Interface::new(self.stage);
        Interface {
            entry: self.linkage.entry.clone().unwrap_or(unnamed.entry),
            inputs: varyings(&self.inputs),
            outputs: varyings(&self.outputs),
            resources,
            tests_early: self.linkage.tests_early,
            teamwork: self.teamwork(),
            takes_derivatives: self.has(&|stmt| matches!(stmt, Stmt::Access(it) if it.takes_derivatives())),
            precision: if self.linkage.has_shorts { Precision::Short } else { Precision::Full },
            ..unnamed
        }
    }

    /// Whether any statement passes `test`.
    pub fn has(&self, test: &impl Fn(&Stmt) -> bool) -> bool {
        self.functions.iter().any(|function| contains(&function.body, test))
    }

    pub fn teamwork(&self) -> Teamwork {
        let mut teamwork = Teamwork::default();
        let mut note = |stmt: &Stmt| match stmt {
            Stmt::Exchange { exchange, .. } => teamwork.note(*exchange),
            Stmt::Barrier(_) => teamwork.shares = true,
            Stmt::Access(it) => {
                teamwork.shares |= self.resource(it.resource.resource).shape == Shape::Shared;
                teamwork.has_atomics |= matches!(it.access, Access::Atomic(_));
            }
            _ => {}
        };
        self.functions.iter().for_each(|function| walk(&function.body, &mut note));
        teamwork
    }

    pub fn add_label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    pub fn width(&self, register: Register) -> u8 {
        self.registers[register.0 as usize]
    }
}
