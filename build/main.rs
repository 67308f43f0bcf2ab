//! Compiles the shaders for the CPU, and derives the Rust side of all that they share with it.

mod abi;
mod cpp_runtime;
mod kernels;

use std::path::{Path, PathBuf};
use std::{env, fs};

const AVX2: &[&str] = &["-mavx2", "-mfma", "-mbmi", "-mbmi2", "-mpopcnt"];
const AVX512: &[&str] = &["-mavx512f", "-mavx512vl", "-mavx512dq", "-mavx512bw", "-DWEFT_AVX512"];

fn main() -> std::io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    for entry in fs::read_dir("shaders")? {
        let path = entry?.path();
        if !path.ends_with("ptx") {
            println!("cargo::rerun-if-changed={}", path.display());
        }
    }
    cpp_runtime::link_statically(&out)?;
    fs::write(out.join("abi.rs"), abi::translate(&files("shaders/abi", "h")?)?)?;

    let entries = files("shaders/entry", "cpp")?;
    let mut builds = vec![("weft_portable", Vec::new(), None)];
    if env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "x86_64") {
        builds.push(("weft_avx2", AVX2.to_vec(), Some(256)));
        builds.push(("weft_avx512", [AVX2, AVX512].concat(), Some(512)));
    }
    mark_testable_builds();
    for (name, flags, vector_bits) in &builds {
        compile(name, flags, *vector_bits, &entries, &out);
    }
    // Rust's linker adds no runtime for what `.ci/run sanitizers` asks of the C++ compiler.
    if env::var("CXXFLAGS").is_ok_and(|flags| flags.contains("-fsanitize=")) {
        println!("cargo::rustc-link-lib=asan\ncargo::rustc-link-lib=ubsan");
    }
    let names: Vec<_> = builds.iter().map(|build| build.0).collect();
    let shared = kernels::listed(&entries)?;
    let cuda = kernels::listed(&["shaders/entry/trace.cu".into()])?;
    fs::write(out.join("kernels.rs"), kernels::signatures(&shared))?;
    fs::write(out.join("cuda_kernels.rs"), kernels::signatures(&cuda))?;
    fs::write(out.join("cpu_kernels.rs"), kernels::cpu_functions(&shared, &names))
}

/// Lets the tests of code that this processor cannot run be reported as ignored.
fn mark_testable_builds() {
    println!("cargo::rustc-check-cfg=cfg(host_has_avx2, host_has_avx512)");
    #[cfg(target_arch = "x86_64")]
    for (name, present) in [
        ("host_has_avx2", is_x86_feature_detected!("avx2")),
        ("host_has_avx512", is_x86_feature_detected!("avx512vl")),
    ] {
        if present {
            println!("cargo::rustc-cfg={name}");
        }
    }
}

fn files(folder: &str, extension: &str) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    paths.sort();
    Ok(paths)
}

fn compile(name: &str, flags: &[&str], vector_bits: Option<u32>, entries: &[PathBuf], out: &Path) {
    let mut build = cc::Build::new();
    build.cpp(true).cpp_link_stdlib(None).std("c++17").opt_level(2).debug(false);
    build.include("shaders").define("WEFT_BUILD", name).files(entries).out_dir(out.join(name));
    // Fused multiply-adds would break the watertight triangle test.
    build.flags(["-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"]);
    build.flags(["-fno-exceptions", "-fno-rtti", "-fno-strict-aliasing"]).flags(flags);
    // Vectors wider than the processor's are passed only between inlined functions.
    build.flag("-Wno-psabi");
    if let Some(bits) = vector_bits {
        // Otherwise GCC clears and copies structs of vectors with slow string instructions.
        build.flag_if_supported("-mstringop-strategy=vector_loop");
        build.flag_if_supported(format!("-mmove-max={bits}"));
        build.flag_if_supported(format!("-mstore-max={bits}"));
    }
    build.warnings_into_errors(env::var_os("WEFT_DENY_WARNINGS").is_some());
    build.compile(name);
}
