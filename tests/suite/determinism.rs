//! The film is a function of scene, settings and seed: timing never changes a bit of it.

use weft::{BackendKind, Camera, Capture, Crop, Limits, Look, Previews, Schedule, StopReason};

use crate::backends::{adaptive, bits, on_all_backends, renderer, settings};

on_all_backends!(
    schedules_and_previews_leave_the_film_alone,
    a_restart_forgets_the_launches_that_were_queued,
    raising_a_limit_ends_where_the_higher_limit_would_have,
    a_crop_is_part_of_the_whole,
);

fn schedules_and_previews_leave_the_film_alone(backend: BackendKind) {
    for limits in [Limits::uniform(21), adaptive(0.04, Some(200))] {
        let settings = settings(backend, limits);
        let expected = bits(&renderer(backend, &settings).render().unwrap());
        for schedule in [Schedule::Overlap, Schedule::Serial] {
            for previews in [Previews::PerSecond(500.0), Previews::EveryPass] {
                let mut renderer = renderer(backend, &settings);
                renderer.set_look(&Look::default()).unwrap();
                renderer.set_schedule(schedule);
                renderer.set_previews(previews).unwrap();
                let mut shown = 0;
                while !renderer.is_idle() {
                    renderer.poll().unwrap();
                    shown += renderer.take_preview().iter().count();
                    renderer.pause();
                }
                assert!(shown > 0);
                let mut radiance = Capture::NONE;
                radiance.radiance = true;
                assert!(
                    bits(&renderer.capture(radiance).unwrap()) == expected,
                    "{schedule:?}, {previews:?}"
                );
            }
        }
    }
}

fn a_restart_forgets_the_launches_that_were_queued(backend: BackendKind) {
    let wanted = settings(backend, Limits::uniform(4));
    let camera = Camera::look_at([1.0, 2.0, 6.0], [0.0, 0.5, 0.0], [0.0, 1.0, 0.0], 35.0).unwrap();
    let mut calm = renderer(backend, &wanted);
    calm.set_camera(&camera).unwrap();
    let expected = bits(&calm.render().unwrap());

    let mut busy = renderer(backend, &wanted);
    busy.set_previews(Previews::PerSecond(1000.0)).unwrap();
    for round in 0..40 {
        let mut other = settings(backend, Limits::NONE);
        (other.width, other.seed) = (wanted.width / 2 + round * 2, round.into());
        busy.set_settings(&other).unwrap();
        busy.poll().unwrap();
    }
    busy.set_settings(&wanted).unwrap();
    busy.set_camera(&camera).unwrap();
    assert!(bits(&busy.render().unwrap()) == expected);
}

fn raising_a_limit_ends_where_the_higher_limit_would_have(backend: BackendKind) {
    for (low, high) in [
        (Limits::uniform(5), Limits::uniform(19)),
        (adaptive(0.03, Some(45)), adaptive(0.03, Some(300))),
    ] {
        let expected = bits(&renderer(backend, &settings(backend, high)).render().unwrap());
        let mut renderer = renderer(backend, &settings(backend, low));
        assert_eq!(renderer.render().unwrap().progress().stop_reason, Some(StopReason::Samples));
        renderer.set_limits(high).unwrap();
        assert!(bits(&renderer.render().unwrap()) == expected, "{high:?}");
    }
}

fn a_crop_is_part_of_the_whole(backend: BackendKind) {
    let mut settings = settings(backend, Limits::uniform(3));
    let whole = renderer(backend, &settings).render().unwrap();
    settings.crop = Some(Crop::new(20, 11, 13, 7));
    let part = renderer(backend, &settings).render().unwrap();
    assert_eq!(part.size(), (13, 7));
    for (y, row) in part.radiance().chunks(13).enumerate() {
        assert_eq!(row, &whole.radiance()[(y + 11) * settings.width as usize + 20..][..13]);
    }
}
