//! Translates the structs and constants of `shaders/abi` to Rust, so that each has one definition.
//!
//! It reads one declaration a line: `constexpr u32 NAME = value;`, `struct [alignas(…)] Name {`,
//! `Type name;`, `Type name[count];`, `[const] Type* name;` and `};`. Deriving `Pod` rejects any
//! implicit padding, which is the only way in which the two compilers' layouts could differ.
//! Varying types, and `Stored` ones, become what one path's value is in memory.

use std::path::PathBuf;

pub fn translate(headers: &[PathBuf]) -> std::io::Result<String> {
    let mut rust = String::new();
    for header in headers {
        for line in std::fs::read_to_string(header)?.lines().map(str::trim) {
            let skipped =
                ["//", "#", "namespace ", "}  //"].iter().any(|start| line.starts_with(start));
            if !line.is_empty() && !skipped {
                let translated = declaration(line);
                rust += &translated
                    .unwrap_or_else(|| panic!("{}: cannot read `{line}`", header.display()));
                rust.push('\n');
            }
        }
    }
    Ok(rust)
}

fn declaration(line: &str) -> Option<String> {
    if line == "};" {
        return Some("}".into());
    }
    if let Some(constant) = line.strip_prefix("constexpr u32 ") {
        let (name, value) = constant.split_once(" = ")?;
        return Some(format!("pub const {name}: u32 = {value}"));
    }
    if let Some(head) = line.strip_prefix("struct ") {
        let (align, head) = head.split_once(") ").map_or(("", head), |(_, h)| (", align(16)", h));
        let name = head.strip_suffix(" {")?;
        return Some(format!(
            "impl Default for {name} {{ fn default() -> Self {{ Zeroable::zeroed() }} }}\n\
             #[repr(C{align})] #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)] pub struct {name} {{"
        ));
    }
    let field = line.strip_suffix(';')?;
    let array = field.strip_suffix(']').and_then(|array| array.split_once('['));
    let (kind, name) = array.map_or(field, |(head, _)| head).rsplit_once(' ')?;
    let kind = match kind {
        "float" | "Real" => "f32",
        "Word" => "u32",
        "double" => "f64",
        pointer if pointer.ends_with('*') => "Address",
        other => other.trim_start_matches("Stored<").trim_end_matches('>'),
    };
    Some(match array {
        Some((_, count)) => format!("pub {name}: [{kind}; ({count}) as usize],"),
        None => format!("pub {name}: {kind},"),
    })
}
