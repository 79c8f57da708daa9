//! Puts the built UI inside a release build, if there is one: the harness itself needs no Node.
//!
//! A debug build reads `ui/dist` when `belay serve` starts, so that rebuilding the UI does not rebuild it.

#[path = "src/serve/pages/folder.rs"]
mod folder;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo:rerun-if-changed=build.rs");
    let mut table = String::new();
    if env::var("PROFILE")? == "release" {
        let dist = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("../../../ui/dist");
        // Cargo would run this on every build for a folder that is missing. A source tree may be read-only.
        fs::create_dir_all(&dist).ok();
        println!("cargo:rerun-if-changed={}", dist.display());
        for (address, file) in folder::files(&dist).unwrap_or_default() {
            table += &format!("({address:?}, include_bytes!({file:?})),");
        }
    }
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("ui.rs"), format!("&[{table}]"))?)
}
