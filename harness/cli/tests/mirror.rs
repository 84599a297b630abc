//! Installs from a conda mirror on loopback, whose one package never arrives whole.

mod support;

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::json;
use support::{Ran, Workspace};

fn serve(mut client: TcpStream) -> std::io::Result<()> {
    let lines = BufReader::new(&client).lines().map_while(Result::ok);
    let request = lines
        .take_while(|line| !line.is_empty())
        .collect::<Vec<_>>()
        .join("\n");
    let spark = json!({"name": "pyspark", "version": "4.1.0", "build": "0", "build_number": 0, "subdir": "noarch"});
    let index =
        json!({"info": {"subdir": "noarch"}, "packages": {"pyspark-4.1.0-0.tar.bz2": spark}})
            .to_string();
    let (status, promised_bytes, body) = match request.split(' ').nth(1).unwrap_or_default() {
        "/forge/noarch/repodata.json" => (200, index.len(), index.as_str()),
        "/forge/noarch/pyspark-4.1.0-0.tar.bz2" => (200, 1 << 20, "BZh9"),
        _ => (404, 0, ""),
    };
    let body = if request.starts_with("HEAD") {
        ""
    } else {
        body
    };
    write!(
        client,
        "HTTP/1.1 {status} -\r\nConnection: close\r\nContent-Length: {promised_bytes}\r\n\r\n{body}"
    )
}

fn install_from(workspace: &Workspace, mirror: &str) -> Ran {
    let mut command = workspace.command("run caching --runner native");
    command
        .env("GCBENCH_CACHE", workspace.path("cache"))
        .env("GCBENCH_CONDA_MIRROR", mirror);
    command
        .env("NO_PROXY", "127.0.0.1")
        .output()
        .unwrap()
        .into()
}

#[test]
fn a_download_that_breaks_off_exits_4_and_installs_nothing() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mirror = format!("http://me:hunter2@{}/forge", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        listener
            .incoming()
            .flatten()
            .for_each(|client| drop(serve(client)))
    });
    let workspace = Workspace::new();
    let ran = install_from(&workspace, &mirror)
        .exits(4)
        .says("could not download pyspark=4.1.0=0");
    assert!(!ran.stderr.contains("hunter2"), "{}", ran.stderr);
    assert!(
        !workspace.path("cache/runtimes/spark-4.1").exists() && !workspace.path("results").exists()
    );
}

#[test]
fn a_mirror_must_be_a_url() {
    install_from(&Workspace::new(), "mirror.example")
        .exits(2)
        .says("GCBENCH_CONDA_MIRROR must be the URL");
}
