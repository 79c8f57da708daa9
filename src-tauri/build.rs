//! Embeds the built window. Without one the shell still compiles, so Rust work needs no Node.

fn main() -> std::io::Result<()> {
    std::fs::create_dir_all("../ui/dist")?;
    println!("cargo:rerun-if-changed=../ui/dist");
    println!("cargo:rerun-if-changed=../icons");
    tauri_build::build();
    Ok(())
}
