//! Declares the CPU's kernels to Rust, from the `WEFT_KERNEL` lines of the entry files.

use std::fmt::Write;
use std::path::{Path, PathBuf};

/// Gives one `fn <build>(name) -> Option<RangeFunction>` for each build.
pub fn declare(entries: &[PathBuf], builds: &[&str]) -> std::io::Result<String> {
    let mut names = Vec::new();
    for entry in entries {
        collect(entry, &mut names)?;
    }
    let mut rust = String::new();
    for build in builds {
        let (mut externs, mut arms) = (String::new(), String::new());
        for name in &names {
            let _ =
                writeln!(externs, "fn {build}_{name}(arguments: *const u8, begin: u32, end: u32);");
            let _ = writeln!(arms, "\"{name}\" => Some({build}_{name}),");
        }
        let _ = writeln!(
            rust,
            "unsafe extern \"C\" {{ {externs} }}\n\
             fn {build}(name: &str) -> Option<RangeFunction> {{ match name {{ {arms} _ => None }} }}"
        );
    }
    Ok(rust)
}

fn collect(file: &Path, names: &mut Vec<String>) -> std::io::Result<()> {
    for line in std::fs::read_to_string(file)?.lines() {
        let listed = line.strip_prefix("WEFT_KERNEL(").or(line.strip_prefix("WEFT_RANGE_KERNEL("));
        if let Some((name, _)) = listed.and_then(|rest| rest.split_once(',')) {
            names.push(name.into());
        } else if let Some(folder) =
            line.strip_prefix("#include \"").and_then(|rest| rest.strip_suffix("/kernels.h\""))
        {
            collect(&Path::new("shaders").join(folder).join("kernels.h"), names)?;
        }
    }
    Ok(())
}
