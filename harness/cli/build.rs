//! `include_dir!` cannot tell cargo that a file was added to a folder, so this script does.

fn main() {
    println!("cargo::rerun-if-changed=../../workloads");
    println!("cargo::rerun-if-changed=../../scenarios");
}
