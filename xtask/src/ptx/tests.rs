use tempfile::TempDir;

use super::*;

#[test]
fn the_committed_ptx_is_up_to_date() -> Result<()> {
    check(&crate::workspace())
}

const FILES: [(&str, &str); 6] = [
    ("entry/trace.cu", "#include \"light/sun.h\"\n#include <cmath>\n"),
    ("entry/post.cu", "  #  include <post/tone.h>  // why\n// #include \"light/sun.h\"\n"),
    ("light/sun.h", "#include \"sky.h\"\n"),
    ("light/sky.h", "#include \"../math/vector.h\"\n#include \"./sun.h\"\n"),
    ("math/vector.h", "struct Vector;\n"),
    ("post/tone.h", "float tone();\n"),
];

/// A workspace whose PTX starts up to date.
struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(TempDir::new().unwrap());
        for (path, text) in FILES {
            project.write(path, text);
        }
        for entry in project.entries() {
            entry.save(".version 8.2\n").unwrap();
        }
        check(project.0.path()).unwrap();
        project
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join("shaders").join(path)
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    fn entries(&self) -> Vec<Entry> {
        Entry::all(&self.path("")).unwrap()
    }

    fn stale(&self) -> Vec<String> {
        let stale = self.entries().into_iter().filter(|entry| !entry.is_current());
        stale.map(|entry| entry.name).collect()
    }
}

#[test]
fn an_edit_outdates_only_the_entries_that_include_it() {
    let cases = [("math/vector.h", "trace"), ("post/tone.h", "post"), ("entry/post.cu", "post")];
    for (path, name) in cases {
        let project = Project::new();
        project.write(path, "int edited;\n");
        assert_eq!(project.stale(), [name]);
        let message = check(project.0.path()).unwrap_err().to_string();
        assert!(message.contains(&format!("{name}.ptx is out of date")), "{message}");
    }
}

#[test]
fn a_deleted_header_outdates_its_entry() {
    let project = Project::new();
    fs::remove_file(project.path("light/sky.h")).unwrap();
    assert_eq!(project.stale(), ["trace"]);
}

#[test]
fn windows_line_endings_and_byte_order_marks_change_nothing() {
    let project = Project::new();
    for (path, text) in FILES {
        project.write(path, &format!("\u{feff}{}", text.replace('\n', "\r\n")));
    }
    let ptx = fs::read_to_string(project.path("ptx/post.ptx")).unwrap();
    project.write("ptx/post.ptx", &ptx.replace('\n', "\r\n"));
    check(project.0.path()).unwrap();
}

#[test]
fn a_new_entry_needs_ptx_and_only_optix_is_relocatable() {
    let project = Project::new();
    project.write("entry/optix.cu", "");
    assert_eq!(project.stale(), ["optix"]);
    for entry in project.entries() {
        assert_eq!(entry.flags.contains(&"-rdc=true"), entry.name == "optix");
    }
}

#[test]
fn ptx_without_a_source_is_reported_and_then_removed() {
    let project = Project::new();
    fs::remove_file(project.path("entry/post.cu")).unwrap();
    assert!(check(project.0.path()).unwrap_err().to_string().contains("post.ptx has no source"));
    build(project.0.path(), &[], None).unwrap();
    check(project.0.path()).unwrap();
}
