//! Tells `cirrosim-templates` where this crate's source is, wherever cargo has put it.

fn main() {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::metadata=root={}", std::env::var("CARGO_MANIFEST_DIR").unwrap_or_default());
}
