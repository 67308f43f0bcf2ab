//! The figures and the two plots under the picture.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Sense, Ui, Vec2};

use super::theme;
use crate::viewer::figures::{Bar, Figures};

pub(super) const HEIGHT: f32 = 100.0;
const ROWS: usize = 4;
const COLUMN: Vec2 = Vec2::new(176.0, 20.0);
const GAP: f32 = 22.0;
/// A plot that would be narrower than its caption is left out.
const PASSES_WIDTH: f32 = 130.0;
const TIMELINE_WIDTH: f32 = 290.0;

pub(super) fn show(ui: &mut Ui, figures: &Figures) {
    let panel = egui::Panel::bottom("figures").exact_size(HEIGHT).resizable(false);
    panel.show_separator_line(false).frame(theme::panel_frame()).show(ui, |ui| {
        let (mut room, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
        let painter = ui.painter_at(room);
        for column in figures.rows.chunks(ROWS) {
            if room.width() < COLUMN.x {
                return;
            }
            for (index, (label, value)) in column.iter().enumerate() {
                let corner = room.min + Vec2::Y * COLUMN.y * index as f32;
                caption(&painter, Rect::from_min_size(corner, COLUMN), label, value);
            }
            room.min.x += COLUMN.x + GAP;
        }
        if room.width() >= PASSES_WIDTH + GAP + TIMELINE_WIDTH {
            let share = PASSES_WIDTH / (PASSES_WIDTH + TIMELINE_WIDTH);
            let middle = room.left() + share * (room.width() - GAP);
            let right = room.with_min_x(middle + GAP);
            room.max.x = middle;
            let title = "Trace stream above, post stream below";
            timeline(ui, plot(&painter, right, title, &figures.timeline_length), &figures.timeline);
        }
        if room.width() >= PASSES_WIDTH {
            passes(&painter, plot(&painter, room, "Pixels in each pass", ""), &figures.passes);
        }
    });
}

fn caption(painter: &Painter, line: Rect, label: &str, value: &str) {
    let font = FontId::proportional(13.0);
    painter.text(line.left_center(), Align2::LEFT_CENTER, label, font.clone(), theme::FAINT);
    painter.text(line.right_center(), Align2::RIGHT_CENTER, value, font, theme::TEXT);
}

/// Paints a plot's caption and background, and returns the room for its bars.
fn plot(painter: &Painter, room: Rect, label: &str, value: &str) -> Rect {
    let (line, rest) = room.split_top_bottom_at_y(room.top() + COLUMN.y);
    caption(painter, line, label, value);
    let rest = rest.with_min_y(rest.top() + 2.0);
    painter.rect_filled(rest, 4, theme::STAGE);
    rest.shrink(3.0)
}

/// The box between two corners that are given as shares of the room; at least a point each way.
fn bar(room: Rect, top_left: [f32; 2], bottom_right: [f32; 2]) -> Rect {
    let (min, max) = (room.lerp_inside(top_left), room.lerp_inside(bottom_right));
    Rect::from_min_max(
        Pos2::new(min.x, min.y.min(max.y - 1.0)),
        Pos2::new(max.x.max(min.x + 1.0), max.y),
    )
}

fn passes(painter: &Painter, room: Rect, shares: &[f32]) {
    let slots = shares.len().max(16) as f32;
    for (index, share) in shares.iter().enumerate() {
        let left = index as f32 / slots;
        painter.rect_filled(
            bar(room, [left, 1.0 - share], [left + 0.8 / slots, 1.0]),
            0,
            theme::ACCENT,
        );
    }
}

fn timeline(ui: &Ui, room: Rect, bars: &[Bar]) {
    let response = ui.interact(room, ui.id().with("timeline"), Sense::hover());
    let mut hovered = None;
    for Bar { name, on_post_stream, color: [red, green, blue], start, end } in bars {
        let top = if *on_post_stream { 0.55 } else { 0.05 };
        let place = bar(room, [*start, top], [*end, top + 0.4]);
        ui.painter().rect_filled(place, 0, Color32::from_rgb(*red, *green, *blue));
        if response.hover_pos().is_some_and(|at| place.contains(at)) {
            hovered = Some(name);
        }
    }
    if let Some(name) = hovered {
        response.on_hover_text_at_pointer(name);
    }
}
