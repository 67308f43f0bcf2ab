//! Links the C++ runtime into weft's own programs, where the compiler has a static one.
//!
//! Only `meshopt` asks for libstdc++. As a shared library it would be one more thing to install, and
//! the system's copy would be loaded in place of the newer one that Open Image Denoise brings.

use std::path::Path;
use std::{env, fs};

const ARCHIVE: &str = "libstdc++.a";

/// The linker takes the first folder that has the library in either form, so this offers it one with
/// only the archive. Programs that use weft as a library are left to choose for themselves.
pub fn link_statically(out: &Path) -> std::io::Result<()> {
    if env::var("CARGO_CFG_TARGET_OS").as_deref() != Ok("linux") {
        return Ok(());
    }
    let mut compiler = cc::Build::new().cpp(true).get_compiler().to_command();
    let answer = compiler.arg(format!("-print-file-name={ARCHIVE}")).output()?.stdout;
    let answer = String::from_utf8_lossy(&answer);
    let archive = Path::new(answer.trim_end());
    if archive.is_file() {
        let folder = out.join("cpp_runtime");
        fs::create_dir_all(&folder)?;
        // Unlike a copy, this does not take over a read-only archive's permissions.
        fs::write(folder.join(ARCHIVE), fs::read(archive)?)?;
        println!("cargo::rustc-link-arg=-L{}", folder.display());
    }
    Ok(())
}
