//! The child's side: runs drivers, the solver and naga, one request at a time.

use std::io::{self, BufReader, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::mpsc;

use anyhow::Result;
use hlslsmith_hlsl::Dialect;
use hlslsmith_oracle::gpu::{GpuError, Job};
use hlslsmith_oracle::smt::{self, Proof};
use hlslsmith_reference::Lane;
use serde::{Deserialize, Serialize};

#[cfg(feature = "naga")]
use super::naga::translate;
use crate::{Verdict, panics};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Request {
    Adapters,
    Open { adapter: Option<String> },
    Draw { adapter: Option<String>, code: Vec<u8>, job: Job },
    Prove { text: String, dialect: Dialect, code: Vec<u8>, settings: smt::Settings },
    Naga { code: Vec<u8> },
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Reply {
    Names(Vec<String>),
    Lanes(Vec<Vec<Lane>>),
    Gpu(GpuError),
    Proof(Proof),
    Code(Vec<u8>),
    NoCode(Verdict, String),
}

#[derive(Default)]
pub(crate) struct Server {
    #[cfg(feature = "gpu")]
    gpu: Option<hlslsmith_oracle::gpu::Gpu>,
}

impl Server {
    pub(crate) fn answer(&mut self, request: Request) -> Reply {
        match request {
            Request::Prove { text, dialect, code, settings } => Reply::Proof(
                prove(&text, dialect, &code, &settings)
                    .unwrap_or_else(|error| Proof::Unknown { reason: error.to_string() }),
            ),
            Request::Naga { code } => match panics::catch(|| translate(&code)) {
                Ok(Ok(code)) => Reply::Code(code),
                Ok(Err(error)) => Reply::NoCode(Verdict::Rejected, format!("{error:#}")),
                Err(panic) => Reply::NoCode(Verdict::Crash, panic),
            },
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
            Request::Draw { code, job, .. } => Reply::Lanes(gpu.run(code, job)?),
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
fn prove(text: &str, dialect: Dialect, code: &[u8], settings: &smt::Settings) -> Result<Proof> {
    use hlslsmith_hlsl::{Sources, check, parse};
    let program = check(&parse(&mut Sources::new("shader.hlsl", text))?, dialect)?;
    Ok(smt::prove(&program, &crate::check::read_code(code)?, settings))
}

#[cfg(not(feature = "smt"))]
fn prove(_: &str, _: Dialect, _: &[u8], _: &smt::Settings) -> Result<Proof> {
    anyhow::bail!("this build lacks the feature `smt`")
}

#[cfg(not(feature = "naga"))]
fn translate(_: &[u8]) -> Result<Vec<u8>> {
    anyhow::bail!("this build lacks the feature `naga`")
}

/// Answers requests on standard input, which is a socket, so that a driver may print what it likes.
///
/// A program that names itself in [`Settings::worker`](crate::Settings::worker) calls this when its one argument
/// is `worker`.
pub fn serve() -> Result<()> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let requests = serde_json::Deserializer::from_reader(BufReader::new(socket.try_clone()?));
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        requests.into_iter().map_while(Result::ok).try_for_each(|request: Request| sender.send(request)).ok();
        // The parent is gone. A driver that is stuck would also hold up an orderly exit.
        let _ = rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::KILL);
    });
    let mut server = Server::default();
    for request in receiver {
        (&socket).write_all((serde_json::to_string(&server.answer(request))? + "\n").as_bytes())?;
    }
    Ok(())
}
