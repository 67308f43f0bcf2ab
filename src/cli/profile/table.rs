//! The report as text.

use std::fmt::{self, Display, Formatter};

use super::report::{Case, Latency, Pair, Report};

impl Report<'_> {
    pub fn title(&self) -> String {
        let (width, height) = (self.settings.width, self.settings.height);
        format!("{}, {width}x{height}, {} on {}", self.scene, self.backend, self.device)
    }
}

impl Display for Report<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (Self { passes, runs, .. }, millions) = (self, self.samples as f64 / 1e6);
        let denoiser = format!("{:?}", self.every_pass.serial.denoiser).to_lowercase();
        let fixed_rate = format!("{} a second", self.frames_per_second);
        writeln!(f, "{}", self.title())?;
        writeln!(
            f,
            "{passes} passes, {millions:.1} M samples, denoiser {denoiser}; median of {runs} runs\n"
        )?;
        writeln!(
            f,
            "{:<34}{:>10}{:>8}{:>7}{:>8}{:>10}{:>8}  first and last third",
            "", "wall ms", "spread", "speed", "frames", "latency", "99%"
        )?;
        row(f, "no post work", &self.no_post_work)?;
        let pairs = [
            ("every pass", &self.every_pass),
            ("every pass, no denoiser", &self.every_pass_undenoised),
            (&fixed_rate, &self.fixed_rate),
        ];
        for (name, pair) in pairs {
            row(f, &format!("{name}, serial"), &pair.serial)?;
            row(f, &format!("{name}, overlap"), &pair.overlap)?;
        }
        writeln!(f)?;
        verdict(f, "With a frame after every pass", &self.every_pass, *runs)?;
        let Pair { kernel_seconds, copy_seconds, .. } = self.every_pass;
        if let Some(hidden) = self.kernels_hidden {
            writeln!(f, "  kernels: {:.0}% of {:.1} ms", hidden * 100.0, kernel_seconds * 1e3)?;
        }
        writeln!(f, "  copy:    {:.0}% of {:.1} ms", self.copy_hidden * 100.0, copy_seconds * 1e3)?;
        verdict(f, &format!("At {fixed_rate}"), &self.fixed_rate, *runs)
    }
}

fn row(f: &mut Formatter<'_>, name: &str, case: &Case) -> fmt::Result {
    let (wall, spread) = (case.wall_seconds * 1e3, case.spread_seconds * 1e3);
    let speed = case.speed_kept * 100.0;
    write!(f, "{name:<34}{wall:>10.1}{spread:>8.1}{speed:>6.1}%{:>8}", case.frames)?;
    let Some(Latency { median, percentile_99, early, late, grows }) = case.latency else {
        return writeln!(f);
    };
    let [median, worst, early, late] = [median, percentile_99, early, late].map(|time| time * 1e3);
    let trend = if grows { "grows" } else { "steady" };
    writeln!(f, "{median:>10.2}{worst:>8.2}  {early:.2}, {late:.2}: {trend}")
}

fn verdict(f: &mut Formatter<'_>, when: &str, pair: &Pair, runs: usize) -> fmt::Result {
    let (saved, post) = (pair.saved_seconds * 1e3, (pair.kernel_seconds + pair.copy_seconds) * 1e3);
    let certainty = match pair.saved_seconds.abs() > pair.spread_seconds {
        _ if runs == 1 => "one run shows no spread",
        true => "beyond the spread",
        false => "within the spread, so not certain",
    };
    let hidden = pair.hidden * 100.0;
    writeln!(
        f,
        "{when}, overlap hides {hidden:.0}% of post time: {saved:.1} of {post:.1} ms, {certainty}"
    )
}
