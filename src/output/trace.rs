//! A timeline in Chrome's trace event format.

use std::io::Write;
use std::path::Path;

use serde_json::{Value, json};

use super::write_file;
use crate::error::Result;
use crate::render::Span;

/// Indexed by `Span::on_post_stream`.
const LANES: [&str; 2] = ["trace stream", "post stream"];

/// Writes spans from [`Renderer::take_timeline`](crate::Renderer::take_timeline) as a file that
/// Perfetto and `chrome://tracing` open, with one lane a stream.
pub fn save_trace(path: impl AsRef<Path>, spans: &[Span]) -> Result<()> {
    let label = |kind: &str, lane: usize, name: &str| json!({ "ph": "M", "name": kind, "pid": 1, "tid": lane + 1, "args": { "name": name } });
    let lanes = LANES.iter().enumerate().map(|(lane, name)| label("thread_name", lane, name));
    let events = lanes.chain(slices(spans));
    write_file(path, |file| {
        write!(file, "{{\"traceEvents\":[\n{}", label("process_name", 0, "weft"))?;
        events.into_iter().try_for_each(|event| write!(file, ",\n{event}"))?;
        writeln!(file, "\n],\"displayTimeUnit\":\"ms\"}}")
    })
}

/// A stream does one thing at a time, but the device's times are rounded, and viewers drop a slice
/// that straddles another's end. So each is trimmed to begin no sooner than the one before it ends.
fn slices(spans: &[Span]) -> impl Iterator<Item = Value> {
    let mut ordered: Vec<&Span> = spans.iter().collect();
    ordered.sort_by(|one, other| one.start.total_cmp(&other.start));
    let origin = ordered.first().map_or(0.0, |first| first.start);
    let microseconds = move |seconds: f64| ((seconds - origin) * 1e6).round() as u64;
    let mut ends = [0; LANES.len()];
    ordered.into_iter().map(move |span| {
        let lane = usize::from(span.on_post_stream);
        let start = microseconds(span.start).max(ends[lane]);
        ends[lane] = microseconds(span.end).max(start);
        let length = ends[lane] - start;
        let mut slice = json!({
            "ph": "X", "name": span.name, "pid": 1, "tid": lane + 1, "ts": start, "dur": length
        });
        if let Some(pass) = span.pass {
            slice["args"] = json!({ "pass": pass });
        }
        slice
    })
}
