//! Draws error against time on logarithmic axes, one panel a scene.

use crate::Curves;

const PANEL: [f64; 2] = [250.0, 250.0];
/// The plotted area within a panel: left, top, right, bottom.
const AREA: [f64; 4] = [58.0, 30.0, 240.0, 205.0];
const COLUMNS: usize = 4;
const COLORS: [&str; 2] = ["#8a8f98", "#d9480f"];

/// A logarithmic axis that spans some values.
struct Axis {
    low: f64,
    high: f64,
    pixels: (f64, f64),
}

impl Axis {
    fn over(values: impl Iterator<Item = f64> + Clone, pixels: (f64, f64)) -> Self {
        let logs = values.map(|value| value.max(1e-12).log10());
        Self {
            low: logs.clone().fold(f64::MAX, f64::min) - 0.1,
            high: logs.fold(f64::MIN, f64::max) + 0.1,
            pixels,
        }
    }

    fn place(&self, value: f64) -> f64 {
        let share = (value.max(1e-12).log10() - self.low) / (self.high - self.low);
        self.pixels.0 + share * (self.pixels.1 - self.pixels.0)
    }

    /// The values 1 and 3 of each decade, with their places.
    fn ticks(&self) -> impl Iterator<Item = (String, f64)> {
        let decades = self.low.floor() as i32..=self.high.ceil() as i32;
        let values = decades.flat_map(|decade| {
            [1.0, 3.0].map(|digit| (digit * 10_f64.powi(decade), (-decade).max(0) as usize))
        });
        let within = values.filter(|(value, _)| (self.low..=self.high).contains(&value.log10()));
        within.map(|(value, digits)| (format!("{value:.digits$}"), self.place(value)))
    }
}

fn panel(curves: &Curves) -> String {
    let [left, top, right, bottom] = AREA;
    let points = curves.uniform.iter().chain(&curves.adaptive);
    let x = Axis::over(points.clone().map(|point| point.0), (left, right));
    let y = Axis::over(points.map(|point| point.1), (bottom, top));
    let name = quick_xml::escape::escape(curves.name.as_str());
    let mut svg = format!("<text x='{left}' y='20' font-weight='bold'>{name}: relMSE</text>");
    svg += &format!("<text x='{right}' y='238' text-anchor='end'>seconds</text>");
    for (label, at) in x.ticks() {
        svg += &format!(
            "<path d='M{at:.1} {top}V{bottom}' stroke='#ddd'/><text x='{at:.1}' y='220' text-anchor='middle'>{label}</text>"
        );
    }
    for (label, at) in y.ticks() {
        svg += &format!(
            "<path d='M{left} {at:.1}H{right}' stroke='#ddd'/><text x='54' y='{:.1}' text-anchor='end'>{label}</text>",
            at + 4.0
        );
    }
    let lines = [("uniform", &curves.uniform), ("adaptive", &curves.adaptive)];
    for (index, ((label, curve), color)) in lines.into_iter().zip(COLORS).enumerate() {
        let points: Vec<_> = curve
            .iter()
            .map(|point| format!("{:.1},{:.1}", x.place(point.0), y.place(point.1)))
            .collect();
        svg += &format!(
            "<polyline points='{}' fill='none' stroke='{color}' stroke-width='2'/>",
            points.join(" ")
        );
        svg += &format!(
            "<text x='{right}' y='{}' text-anchor='end' fill='{color}'>{label}</text>",
            44 + 14 * index
        );
    }
    svg
}

pub fn draw(all: &[Curves]) -> String {
    let (width, height) =
        (all.len().min(COLUMNS) as f64 * PANEL[0], all.len().div_ceil(COLUMNS) as f64 * PANEL[1]);
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' font-family='sans-serif' font-size='11'>\n"
    );
    svg += "<rect width='100%' height='100%' fill='white'/>\n";
    for (index, curves) in all.iter().enumerate() {
        let (x, y) = ((index % COLUMNS) as f64 * PANEL[0], (index / COLUMNS) as f64 * PANEL[1]);
        svg += &format!("<g transform='translate({x} {y})'>{}</g>\n", panel(curves));
    }
    svg + "</svg>\n"
}
