//! Where the Docker engine is: where the `docker` command would look, or else at one of the usual
//! sockets.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::cache::sha256;
use crate::error::{Error, Result};

const DEFAULT_SOCKET: &str = "/var/run/docker.sock";
const TUNNEL: &str = "Forward the engine's socket, as with `ssh -L \
    ./engine.sock:/var/run/docker.sock HOST`, and set DOCKER_HOST=unix://$PWD/engine.sock";

pub(super) fn find() -> Result<String> {
    let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
    choose(&variable, Path::new(DEFAULT_SOCKET))
}

fn choose(variable: &dyn Fn(&str) -> Option<String>, default_socket: &Path) -> Result<String> {
    if let Some(address) = variable("DOCKER_HOST") {
        return supported(address, variable("DOCKER_TLS_VERIFY").is_some());
    }
    let inside = |name, path| variable(name).map(|folder| PathBuf::from(folder).join(path));
    if let Some(config) = variable("DOCKER_CONFIG")
        .map(PathBuf::from)
        .or_else(|| inside("HOME", ".docker"))
    {
        let context = variable("DOCKER_CONTEXT")
            .or_else(|| text_in(&config.join("config.json"), "/currentContext"));
        if let Some(context) = context.filter(|name| name != "default") {
            return of_context(&config.join("contexts"), &context);
        }
    }
    let others = [
        inside("HOME", ".docker/run/docker.sock"),
        inside("XDG_RUNTIME_DIR", "docker.sock"),
        inside("XDG_RUNTIME_DIR", "podman/podman.sock"),
    ];
    let mut sockets = [default_socket]
        .into_iter()
        .chain(others.iter().flatten().map(PathBuf::as_path));
    Ok(format!(
        "unix://{}",
        sockets
            .find(|socket| socket.exists())
            .unwrap_or(default_socket)
            .display()
    ))
}

fn text_in(file: &Path, pointer: &str) -> Option<String> {
    let json: Value = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
    json.pointer(pointer)?
        .as_str()
        .filter(|text| !text.is_empty())
        .map(String::from)
}

fn of_context(store: &Path, name: &str) -> Result<String> {
    let id = sha256(name.as_bytes());
    match text_in(
        &store.join("meta").join(&id).join("meta.json"),
        "/Endpoints/docker/Host",
    ) {
        Some(address) => supported(address, store.join("tls").join(id).join("docker").exists()),
        None => Err(Error::Environment(format!(
            "could not find the Docker context `{name}` in {}",
            store.display()
        ))),
    }
}

fn supported(address: String, wants_tls: bool) -> Result<String> {
    let protocol = match address.split_once("://") {
        Some(("ssh", _)) => "SSH",
        Some(("tcp", _)) if wants_tls => "TLS",
        _ => return Ok(address),
    };
    Err(Error::Environment(format!(
        "cannot use {protocol} to reach the Docker engine at {address}. {TUNNEL}"
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_variable_comes_first_then_the_context_then_the_sockets() {
        let home = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| {
            fs::create_dir_all(home.path().join(name).parent().unwrap()).unwrap();
            fs::write(home.path().join(name), text).unwrap();
        };
        let found = |set: &[(&str, &str)]| {
            let folder = home.path().to_str().unwrap();
            let all = [set, &[("HOME", folder), ("XDG_RUNTIME_DIR", folder)]].concat();
            let variable =
                |name: &str| all.iter().find(|it| it.0 == name).map(|it| it.1.to_owned());
            let chosen = choose(&variable, &home.path().join("default.sock"));
            chosen
                .unwrap_or_else(|error| error.to_string())
                .replace(folder, "")
        };
        assert_eq!(found(&[]), "unix:///default.sock");
        for socket in ["podman/podman.sock", "docker.sock", "default.sock"] {
            write(socket, "");
            assert_eq!(found(&[]), format!("unix:///{socket}"));
        }
        write(".docker/config.json", r#"{"currentContext": "colima"}"#);
        assert!(found(&[]).contains("could not find the Docker context `colima`"));
        let id = "f24fd3749c1368328e2b149bec149cb6795619f244c5b584e844961215dadd16";
        write(
            &format!(".docker/contexts/meta/{id}/meta.json"),
            r#"{"Endpoints": {"docker": {"Host": "unix:///vm"}}}"#,
        );
        assert_eq!(found(&[]), "unix:///vm");
        assert_eq!(
            found(&[("DOCKER_CONTEXT", "default")]),
            "unix:///default.sock"
        );
        assert_eq!(
            found(&[("DOCKER_HOST", "tcp://box:2375")]),
            "tcp://box:2375"
        );
        assert!(
            found(&[
                ("DOCKER_HOST", "tcp://box:2376"),
                ("DOCKER_TLS_VERIFY", "1")
            ])
            .contains("cannot use TLS")
        );
        assert!(found(&[("DOCKER_HOST", "ssh://box")]).contains("ssh -L"));
    }
}
