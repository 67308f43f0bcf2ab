use super::{CARD, File};
use crate::viewer::command::{Edit, Gesture};
use crate::viewer::document::{Change, Document};

fn edited_document(file: &File) -> Document {
    let scene = file.load(CARD);
    let mut document = Document::new(scene.clone(), &scene.settings(), &scene.look());
    assert_eq!(document.navigate(Gesture::Orbit([0.1, 0.0]), |_| None), Change::View);
    assert_eq!(document.edit(Edit::Exposure(2.0)).unwrap(), Change::Look);
    assert_eq!(document.edit(Edit::Depth(3.0)).unwrap(), Change::View);
    assert_eq!(document.edit(Edit::Rotation(30.0)).unwrap(), Change::Scene);
    document
}

#[test]
fn a_reload_keeps_the_users_edits() {
    let file = File::new();
    let mut document = edited_document(&file);
    let camera = document.camera().clone();
    document.reload(file.load(&CARD.replace("size = 2", "size = 3")));
    assert_eq!(document.scene.subject().max.x, 1.5);
    assert_eq!(*document.camera(), camera);
    assert_eq!((document.look.exposure, document.settings(1.0).max_depth), (2.0, 3));
    assert_eq!(document.scene.environment_rotation(), 30.0);
}

#[test]
fn the_file_wins_where_it_has_changed() {
    let file = File::new();
    let mut document = edited_document(&file);
    let text =
        CARD.replace("[0, 0, 5]", "[5, 0, 0]").replace("look = {", "look = { exposure = -1,");
    document.reload(file.load(&text));
    assert_eq!(document.camera().transform.translation.to_array(), [5.0, 0.0, 0.0]);
    assert_eq!((document.look.exposure, document.settings(1.0).max_depth), (-1.0, 3));
}

#[test]
fn any_view_has_a_size_that_can_be_rendered() {
    let mut document = edited_document(&File::new());
    assert_eq!(document.resize([0, 700]), Change::Nothing);
    for (view, rendered) in [
        ([1, 1], [1, 1]),
        ([7680, 4320], [7680, 4320]),
        ([15_360, 8640], [7680, 4320]),
        ([u32::MAX, 1], [8192, 1]),
    ] {
        document.resize(view);
        assert_eq!(document.size(), rendered);
        document.settings(0.01).validate().unwrap();
    }
}

#[test]
fn a_choice_that_the_scene_lacks_is_refused() {
    let mut document = edited_document(&File::new());
    for edit in [Edit::Camera, Edit::Variant, Edit::Animation] {
        assert!(document.edit(edit(Some(7))).is_err());
    }
}
