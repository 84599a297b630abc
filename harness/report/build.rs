//! `include_dir!` does not tell cargo which files it embeds, so a new template would go unnoticed.

fn main() {
    println!("cargo::rerun-if-changed=templates");
}
