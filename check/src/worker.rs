//! Runs drivers and the solver in child processes: what is asked of one, and how it answers.

use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Result, bail};
use hlslsmith_hlsl::{CompileOptions, Dialect, Inputs};
use hlslsmith_oracle::gpu::{GpuError, Job, Readback, swiftshader_manifest};
use hlslsmith_oracle::smt::{self, Proof};
use hlslsmith_toolchain::{self as toolchain, Ended, Limits, Pool, Stop, lock, panics};
use serde::{Deserialize, Serialize};

use crate::trial::Aliases;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Request {
    Adapters,
    Open {
        adapter: Option<String>,
    },
    Draw {
        adapter: Option<String>,
        job: Job,
    },
    Prove {
        text: String,
        options: Box<CompileOptions>,
        dialect: Dialect,
        sets: Vec<Inputs>,
        code: Vec<u8>,
        aliases: Option<Aliases>,
        settings: smt::Settings,
    },
    Compare {
        codes: [Vec<u8>; 2],
        sets: Vec<Inputs>,
        settings: smt::Settings,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Reply {
    Names(Vec<String>),
    Written(Vec<Readback>),
    Gpu(GpuError),
    Proof(Proof),
    /// Our own code panicked.
    Bug(String),
}

pub(crate) enum Workers {
    Children(Pool),
    /// In this process, where a crash or a hang is the caller's.
    Own(Box<Mutex<Server>>),
}

impl Workers {
    pub(crate) fn new(program: Option<PathBuf>, driver: Option<PathBuf>) -> Self {
        let Some(program) = program else { return Self::Own(Box::default()) };
        Self::Children(Pool::new(move || {
            let mut command = toolchain::command_named(&program, "hlslsmith");
            // A shader cache would grow all night, and could hide a crash from its replay.
            command.arg("worker").env("MESA_SHADER_CACHE_DISABLE", "true");
            if let Some(driver) = &driver {
                command.env("VK_DRIVER_FILES", driver);
            } else if let Some(manifest) = swiftshader_manifest() {
                command.env("VK_ADD_DRIVER_FILES", manifest);
            }
            command
        }))
    }

    /// The reply, or how the child ended instead.
    pub(crate) fn ask(&self, request: Request, limits: Limits, stop: &Stop) -> Result<Result<Reply, Ended>> {
        let answer = match self {
            Self::Own(server) => return Ok(Ok(lock(server).answer(request))),
            Self::Children(pool) => pool.ask(&serde_json::to_vec(&request)?, limits, stop)?,
        };
        match answer.map(|answer| serde_json::from_slice(&answer.reply)) {
            Ok(Ok(Reply::Bug(panic))) => bail!("a bug in hlslsmith: {panic}"),
            Ok(reply) => Ok(Ok(reply?)),
            Err(ended) => Ok(Err(ended)),
        }
    }
}

#[derive(Default)]
pub(crate) struct Server {
    #[cfg(feature = "gpu")]
    gpu: Option<hlslsmith_oracle::gpu::Gpu>,
}

impl Server {
    fn answer(&mut self, request: Request) -> Reply {
        match request {
            Request::Prove { .. } | Request::Compare { .. } => Reply::Proof(
                prove(request).unwrap_or_else(|error| Proof::Unknown { reason: error.to_string() }),
            ),
            request => self.use_gpu(request).unwrap_or_else(Reply::Gpu),
        }
    }

    #[cfg(feature = "gpu")]
    fn use_gpu(&mut self, request: Request) -> Result<Reply, GpuError> {
        use hlslsmith_oracle::gpu::{Gpu, adapters};
        let (Request::Open { adapter } | Request::Draw { adapter, .. }) = &request else {
            return Ok(Reply::Names(adapters()));
        };
        let mut gpu = self.gpu.take().map_or_else(|| Gpu::open(adapter.as_deref()), Ok)?;
        let reply = match &request {
            Request::Draw { job, .. } => Reply::Written(gpu.run(job)?),
            _ => Reply::Names(vec![gpu.name()]),
        };
        // After an error the device may be lost, so it is opened again.
        self.gpu = Some(gpu);
        Ok(reply)
    }

    #[cfg(not(feature = "gpu"))]
    fn use_gpu(&mut self, _: Request) -> Result<Reply, GpuError> {
        Err(GpuError::NoDriver("this build lacks the feature `gpu`".into()))
    }
}

#[cfg(feature = "smt")]
fn prove(request: Request) -> Result<Proof> {
    use hlslsmith_hlsl::{Case, Sources};

    use crate::trial::read_code;
    match request {
        Request::Prove { text, options, dialect, sets, code, aliases, settings } => {
            let case = Case { options: *options, ..Case::default() };
            let program = case.with_unit(&mut Sources::new("shader.hlsl", text), dialect)?.check(dialect)?;
            Ok(smt::prove_with(&program, &read_code(&code, aliases.as_ref())?, &sets, &settings))
        }
        Request::Compare { codes: [first, second], sets, settings } => {
            let joint = hlslsmith_oracle::Joint::new([read_code(&first, None)?, read_code(&second, None)?]);
            Ok(smt::prove_alike(&joint.map_err(anyhow::Error::msg)?.link()?, &sets, &settings))
        }
        _ => bail!("that is no request for a proof"),
    }
}

#[cfg(not(feature = "smt"))]
fn prove(_: Request) -> Result<Proof> {
    bail!("this build lacks the feature `smt`")
}

/// Answers requests on standard input. A [`Settings::worker`](crate::Settings::worker) calls this for `worker`.
pub fn serve() -> Result<()> {
    let mut server = Server::default();
    toolchain::serve(|request| {
        let request: Request = serde_json::from_slice(request)?;
        let is_proof = matches!(request, Request::Prove { .. } | Request::Compare { .. });
        let reply = panics::catch(|| server.answer(request)).unwrap_or_else(|panic| {
            server = Server::default();
            // wgpu panics at some of what a driver does wrong.
            let in_wgpu = panic.file.iter().any(|folder| folder.to_string_lossy().starts_with("wgpu"));
            match (is_proof, in_wgpu) {
                (true, _) => {
                    Reply::Proof(Proof::Unknown { reason: format!("the solver failed: {}", panic.message) })
                }
                (false, true) => Reply::Gpu(GpuError::Driver(panic.message)),
                (false, false) => Reply::Bug(panic.message),
            }
        });
        Ok(serde_json::to_vec(&reply)?)
    })
}
