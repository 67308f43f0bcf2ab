//! What the program needs of the system that runs it.

use std::path::{self, Path};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::process::run;

/// glibc's own files, and the unwinder that glibc itself depends on. Every such system has them.
const ALWAYS_PRESENT: [&str; 7] =
    ["ld-linux", "libc.so", "libdl.so", "libgcc_s.so", "libm.so", "libpthread.so", "librt.so"];

/// The options that make the linker use the glibc of a system whose root is `sysroot`.
pub fn link_options(sysroot: &Path) -> Result<Vec<String>> {
    let sysroot = path::absolute(sysroot)?;
    let libraries = sysroot.join("usr/lib64");
    let (root, folder) = (sysroot.display(), libraries.display());
    ensure!(
        libraries.join("libc.so").is_file(),
        "{root} is no sysroot: it has no usr/lib64/libc.so"
    );
    // The compiler searches this system's own folders before a sysroot's. Its libgcc_s needs this
    // system's glibc, but the one that runs the program will bring its own.
    Ok(vec![
        format!("--sysroot={root}"),
        format!("-B{folder}"),
        format!("-L{folder}"),
        "-Wl,--allow-shlib-undefined".into(),
    ])
}

/// The oldest glibc that runs the program. Fails if it needs any other library.
pub fn oldest_glibc(program: &Path) -> Result<String> {
    read_headers(&run(Command::new("objdump").arg("-p").arg(program))?)
}

fn read_headers(headers: &str) -> Result<String> {
    let mut needed =
        headers.lines().filter_map(|line| Some(line.trim().strip_prefix("NEEDED")?.trim()));
    if let Some(library) =
        needed.find(|name| !ALWAYS_PRESENT.iter().any(|each| name.starts_with(each)))
    {
        bail!(
            "the program needs {library}, which users may lack; install its static form and build afresh"
        );
    }
    let numbers = |version: &str| {
        version.split('.').map(|part| part.parse::<u32>().ok()).collect::<Option<Vec<_>>>()
    };
    let versions = headers.split_whitespace().filter_map(|word| word.strip_prefix("GLIBC_"));
    versions
        .max_by_key(|version| numbers(version))
        .map(String::from)
        .context("the program does not use glibc")
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEADERS: &str = "  NEEDED     libm.so.6\n  NEEDED     libc.so.6\n    0x0d696919 0x00 04 GLIBC_2.9\n    \
        0x06969188 0x00 12 GLIBC_2.28\n    0x09691974 0x00 16 GLIBC_2.3.4\n    0x09276060 0x00 06 GCC_4.2.0\n";

    #[test]
    fn the_floor_is_the_highest_version_by_number() {
        assert_eq!(read_headers(HEADERS).unwrap(), "2.28");
    }

    #[test]
    fn any_other_library_is_refused() {
        for library in ["libstdc++.so.6", "libcuda.so.1"] {
            let error = read_headers(&format!("{HEADERS}  NEEDED  {library}\n")).unwrap_err();
            assert!(error.to_string().contains(library), "{error}");
        }
    }
}
