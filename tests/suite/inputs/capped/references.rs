//! A scene reads only regular files.

use std::io::ErrorKind;
use std::net::TcpListener;

use serde_json::json;

use super::samples::*;
use super::*;

/// Tries `target` wherever a file can be named. What a picture can do without is only a warning.
fn refer_everywhere(folder: &Folder, target: &str, cause: &str) {
    let model = toml(&format!("model.file = '{target}'"));
    let texture = toml(&format!("{SPHERE}material.color.file = '{target}'"));
    let named = format!("<string name='filename' value='{target}'/>");
    let spectrum = format!(
        "<emitter type='constant'><spectrum name='radiance' filename='{target}'/></emitter>"
    );
    for (name, scene, place) in [
        ("a.toml", model, "a.toml:2"),
        ("a.toml", lit_by(target), "a.toml:2"),
        ("a.xml", mitsuba_mesh("ply", target), "a.xml:2"),
        ("a.xml", xml(&format!("<include filename='{target}'/>")), "a.xml:2"),
        ("a.xml", xml(&format!("<emitter type='envmap'>{named}</emitter>")), "a.xml:2"),
        ("a.xml", xml(&spectrum), "a.xml:2"),
        ("a.gltf", gltf_with("/buffers/0/uri", json!(target)), "a.gltf: /buffers/0/uri"),
    ] {
        folder.refuses(name, scene, place, cause);
    }
    for line in ["render", "render --env", "merge -o out.png"] {
        folder.rejects(1, &format!("{line} {target}"), &[target, cause]);
    }

    folder.write("a.mtl", format!("newmtl paint\nmap_Kd {target}"));
    let textured = text_ply()
        .replace("element vertex", &format!("comment TextureFile {target}\nelement vertex"));
    let textured = textured.replace("5 2 1 0 -1 1", "0");
    for (name, scene) in [
        ("a.toml", texture),
        ("a.gltf", gltf_with("/images/0/uri", json!(target))),
        ("a.obj", format!("mtllib {target}\n{OBJ}")),
        ("a.obj", format!("mtllib a.mtl\n{OBJ}")),
        ("a.ply", textured),
    ] {
        let (_, warnings) = folder.shows(name, scene, "--size 2x2");
        assert!(warnings.contains(target) && warnings.contains(cause), "{name}: {warnings}");
    }
}

#[test]
fn pipes_devices_and_folders_are_not_opened() {
    let folder = Folder::with_samples();
    assert!(Command::new("mkfifo").arg(folder.path("pipe.obj")).status().unwrap().success());
    std::fs::create_dir(folder.path("folder.toml")).unwrap();
    for target in ["pipe.obj", "folder.toml", "/dev/zero"] {
        refer_everywhere(&folder, target, "not a regular file");
    }
}

#[test]
fn addresses_are_not_followed() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let address = format!("http://{}/remote.obj", listener.local_addr().unwrap());
    refer_everywhere(&Folder::with_samples(), &address, "not a local path");
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}
