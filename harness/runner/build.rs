//! `include_dir!` does not tell Cargo of a file that is added to the folder.

fn main() {
    println!("cargo::rerun-if-changed=../../node");
}
