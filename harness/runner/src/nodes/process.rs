//! A command on a node, which cannot outlive gcbench.

use std::pin::Pin;

use futures_util::future::BoxFuture;
use tokio::io::{AsyncBufRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use crate::error::{Context, Result};

/// The command leads a process group, which is killed when its standard input closes. That input is
/// gcbench's end of a pipe or a socket, so it closes even when gcbench is killed. The watcher keeps
/// no copy of the output open, or Docker would wait two seconds for it after every command. A
/// driver on the user's cluster first gets ten seconds to take its application off that.
const TETHER: &str = r#"exec 2>&1; exec "$@" < <(
  exec 2>/dev/null; cat; cat >/dev/null
  if [ -n "${GCBENCH_REMOTE:-}" ]; then
    trap '' TERM; kill -TERM -- -$$
    for _ in {1..100}; do kill -0 $$ && sleep 0.1; done
  fi
  kill -KILL -- -$$)"#;

pub(crate) fn tethered(command: Vec<String>) -> Vec<String> {
    script(TETHER, command)
}

/// Arguments reach the script as `$1`, `$2` and so on, never as its text.
pub(crate) fn script(
    text: &str,
    arguments: impl IntoIterator<Item = impl Into<String>>,
) -> Vec<String> {
    ["bash", "-c", text, "gcbench"]
        .into_iter()
        .map(String::from)
        .chain(arguments.into_iter().map(Into::into))
        .collect()
}

pub(crate) struct Process {
    pub(crate) input: Input,
    /// Standard output and standard error together.
    pub(crate) output: Pin<Box<dyn AsyncBufRead + Send>>,
    /// Await it only after `output` has ended.
    pub(crate) exit_code: BoxFuture<'static, Result<i64>>,
    /// Known only on this machine.
    pub(crate) pid: Option<u32>,
}

pub(crate) struct Input(pub(crate) Pin<Box<dyn AsyncWrite + Send>>);

impl Input {
    /// Kills the process and all that it started.
    pub(crate) async fn close(&mut self) {
        // An error means that the other end is gone already.
        let _ = self.0.shutdown().await;
        self.0 = Box::pin(tokio::io::sink());
    }
}

pub(crate) struct Finished {
    pub(crate) exit_code: i64,
    pub(crate) output: String,
}

impl Process {
    pub(crate) async fn finish(mut self) -> Result<Finished> {
        let mut output = Vec::new();
        self.output
            .read_to_end(&mut output)
            .await
            .or_could_not("read a command's output")?;
        let exit_code = self.exit_code.await?;
        self.input.close().await;
        Ok(Finished {
            exit_code,
            output: String::from_utf8_lossy(&output).trim().to_owned(),
        })
    }
}
