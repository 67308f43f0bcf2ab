//! Previews that are made while a launch runs.

use std::collections::BTreeMap;

use weft::{BackendKind, Look, Previews, Schedule, Span};

use crate::backends::{adaptive, on_all_backends, renderer, settings};

on_all_backends!(a_preview_beside_a_launch_shows_the_film_before_it);

fn a_preview_beside_a_launch_shows_the_film_before_it(backend: BackendKind) {
    let [serial, overlapped] = [Schedule::Serial, Schedule::Overlap].map(|schedule| {
        let mut renderer = renderer(backend, &settings(backend, adaptive(0.02, Some(100))));
        renderer.set_look(&Look::default()).unwrap();
        renderer.set_schedule(schedule);
        renderer.set_previews(Previews::EveryPass).unwrap();
        let mut shown = BTreeMap::new();
        while !renderer.is_idle() {
            renderer.poll().unwrap();
            shown.extend(
                renderer.take_preview().map(|it| (it.progress().samples, it.display().to_vec())),
            );
        }
        let is_beside = |span: &Span| span.name == "snapshot" && span.on_post_stream;
        assert_eq!(renderer.take_timeline().iter().any(is_beside), schedule == Schedule::Overlap);
        shown
    });
    let in_both = Vec::from_iter(serial.keys().filter(|samples| overlapped.contains_key(samples)));
    assert!(in_both.len() > 2);
    for samples in in_both {
        assert!(serial[samples] == overlapped[samples], "after {samples} samples");
    }
}
