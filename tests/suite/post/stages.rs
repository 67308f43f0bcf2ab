use weft::{BackendKind, Capture, Denoiser, Schedule, StageFrame, StageResult};

use super::{develop, still_life, traced};

fn on_each_pixel(change: fn(&mut [f32; 4])) -> impl FnMut(StageFrame<'_>) -> StageResult {
    move |frame| {
        let StageFrame::Cpu { planes, .. } = frame else { return Err("not on the CPU".into()) };
        assert_eq!((planes.width, planes.height, planes.picture.len()), (12, 8, 96));
        assert!(planes.details.iter().all(|details| details[0] == -4.0));
        planes.picture.iter_mut().for_each(change);
        Ok(())
    }
}

#[test]
fn stages_change_the_picture_in_order_and_are_named_in_the_timeline() {
    let scene = still_life(3.0);
    let mut renderer = traced(BackendKind::Cpu, &scene, [12, 8], 4);
    for (denoiser, schedule) in
        [(Denoiser::Off, Schedule::Serial), (Denoiser::Filter, Schedule::Overlap)]
    {
        renderer.set_schedule(schedule);
        let plain = develop(&mut renderer, &scene, |look| look.denoiser = denoiser);
        renderer.add_stage("double", on_each_pixel(|pixel| pixel[0] = 0.0)).unwrap();
        renderer.add_stage("lift", on_each_pixel(|pixel| pixel[0] += 1.0)).unwrap();
        renderer.add_stage("double", on_each_pixel(|pixel| pixel[0] *= 2.0)).unwrap();
        renderer.take_timeline();
        let staged = develop(&mut renderer, &scene, |look| look.denoiser = denoiser);
        assert_eq!(staged.radiance(), plain.radiance());
        for (after, before) in staged.denoised().iter().zip(plain.denoised()) {
            assert_eq!(*after, [before[0] * 2.0 + 1.0, before[1], before[2], before[3]]);
        }
        assert!(staged.display().iter().all(|pixel| pixel[0] == 255));
        let timeline = renderer.take_timeline();
        let last = &timeline[timeline.len() - 4..];
        assert!(last.iter().map(|span| &span.name).eq([
            "double",
            "lift",
            "tone map",
            "copy to host"
        ]));
        assert!(last.iter().all(|span| span.on_post_stream == (schedule == Schedule::Overlap)));

        renderer.remove_stage("double").unwrap();
        renderer.remove_stage("lift").unwrap();
        let restored = develop(&mut renderer, &scene, |look| look.denoiser = denoiser);
        assert_eq!(restored.display(), plain.display());
    }
}

#[test]
fn a_stage_that_fails_or_panics_is_an_error_with_its_name() {
    let scene = still_life(3.0);
    let mut renderer = traced(BackendKind::Cpu, &scene, [12, 8], 1);
    renderer.add_stage("bloom", |_| Err("no lens".into())).unwrap();
    let error = renderer.capture(Capture::DISPLAY).unwrap_err();
    assert_eq!(error.to_string(), "the stage `bloom` failed: no lens");
    renderer.add_stage("bloom", |_| panic!("no lens")).unwrap();
    let error = renderer.capture(Capture::DISPLAY).unwrap_err();
    assert_eq!(error.to_string(), "the stage `bloom` panicked");
}
