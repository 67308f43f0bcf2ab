//! Where something is placed: once, or many times in a pattern.

use std::f64::consts::TAU;

use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3, EulerRot};

use super::table::{PerAxis, Range, Table, Value};
use crate::error::Result;
use crate::scene::import::limits;

/// SplitMix64 (Steele, Lea and Flood, 2014). Scene files rely on its sequence, so it never changes.
pub(super) struct Random(pub u64);

impl Random {
    /// From 0 up to 1.
    pub fn next(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((bits ^ (bits >> 31)) >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.next() * count as f64) as usize
    }

    /// From −1 to 1 on each axis.
    fn signed(&mut self) -> DVec3 {
        DVec3::new(self.next(), self.next(), self.next()) * 2.0 - 1.0
    }
}

/// Says whether there is room for this many copies.
pub(super) type Room<'a> = &'a dyn Fn(u64) -> Result<(), String>;

type Pattern = fn(Value, Room, &mut Random) -> Result<Vec<DAffine3>>;

const PATTERNS: [(&str, Pattern); 4] =
    [("copies", listed), ("grid", grid), ("ring", ring), ("scatter", scatter)];

/// Checks copies of `each` instances against the limit, when there are `present` already.
pub(super) fn room(present: usize, each: usize) -> impl Fn(u64) -> Result<(), String> {
    move |copies| {
        let added = copies.saturating_mul(each.max(1) as u64);
        limits::INSTANCES.check(added.saturating_add(present as u64))
    }
}

pub(super) fn has_pattern(table: &Table) -> bool {
    PATTERNS.iter().any(|(key, _)| table.value(key).is_some())
}

/// The copies that a table's pattern asks for, about the origin and with their jitter.
pub(super) fn pattern(table: &Table, room: Room) -> Result<(Vec<DAffine3>, Random)> {
    let mut random = Random(table.get("seed")?.unwrap_or(0));
    let given = PATTERNS.map(|(key, read)| Some((table.value(key)?, read)));
    let mut copies = match given.into_iter().flatten().collect::<Vec<_>>()[..] {
        [] => room(1).map(|()| vec![DAffine3::IDENTITY]).map_err(|full| table.fault(full))?,
        [(value, read)] => read(value, room, &mut random)?,
        [(first, _), (second, _), ..] => {
            let (one, other) = (first.key(), second.key());
            return Err(second.fault(format!("`{one}` and `{other}` cannot be combined; keep one")));
        }
    };
    table.section("jitter", |jitter| {
        let shift = jitter.get("position")?.map_or(DVec3::ZERO, |PerAxis(reach)| reach.into());
        let turn = jitter.get("rotation")?.map_or(DVec3::ZERO, |PerAxis(reach)| reach.into());
        let grow = jitter.number("scale", Range::Between(0.0, 0.99))?.unwrap_or(0.0);
        for copy in &mut copies {
            copy.translation += shift * random.signed();
            copy.matrix3 *= rotation(turn * random.signed()) * (1.0 + grow * random.signed().x);
        }
        Ok(())
    })?;
    Ok((copies, random))
}

/// The transform of each copy: scaled and rotated, then laid out, then moved to `position`.
pub(super) fn placements(table: &Table, room: Room) -> Result<(Vec<DAffine3>, Random)> {
    let position = table.get("position")?.unwrap_or(DVec3::ZERO);
    let mut axes = rotation(table.get("rotation")?.unwrap_or(DVec3::ZERO));
    if let Some(value) = table.value("scale") {
        let scale = DVec3::from(value.parse::<PerAxis<3>>()?.0);
        if scale.abs().min_element() < 1e-12 {
            return Err(value.expected("other than 0 on every axis, or the transform is singular"));
        }
        axes *= DMat3::from_diagonal(scale);
    }
    if let Some(value) = table.value("facing") {
        let up = (value.parse::<DVec3>()? - position).try_normalize();
        let up = up.ok_or_else(|| value.expected("a point other than `position`"))?;
        let right = DVec3::Y.cross(up).normalize_or(DVec3::X);
        axes = DMat3::from_cols(right, up, right.cross(up)) * axes;
    }
    let (mut copies, random) = pattern(table, room)?;
    for copy in &mut copies {
        copy.matrix3 *= axes;
        copy.translation += position;
    }
    Ok((copies, random))
}

/// About X, then Y, then Z, in degrees.
fn rotation(degrees: DVec3) -> DMat3 {
    let DVec3 { x, y, z } = degrees.map(f64::to_radians);
    DMat3::from_quat(DQuat::from_euler(EulerRot::ZYX, z, y, x))
}

fn count(table: &Table, room: Room) -> Result<u64> {
    let value = table.require("count")?;
    let count = value.parse()?;
    room(count).map(|()| count).map_err(|full| value.fault(full))
}

fn listed(value: Value, room: Room, _: &mut Random) -> Result<Vec<DAffine3>> {
    let offsets: Vec<DVec3> = value.parse()?;
    room(offsets.len() as u64).map_err(|full| value.fault(full))?;
    Ok(offsets.into_iter().map(DAffine3::from_translation).collect())
}

fn grid(value: Value, room: Room, _: &mut Random) -> Result<Vec<DAffine3>> {
    value.table(|table| {
        let [x, y, z]: [u64; 3] = table.require("count")?.parse()?;
        let spacing = DVec3::from(table.require("spacing")?.parse::<PerAxis<3>>()?.0);
        let total = x.saturating_mul(y).saturating_mul(z);
        room(total).map_err(|full| table.fault(full))?;
        let middle = (DVec3::new(x as f64, y as f64, z as f64) - 1.0) / 2.0;
        let cell = |i: u64| DVec3::new((i % x) as f64, (i / x % y) as f64, (i / x / y) as f64);
        Ok((0..total).map(|i| DAffine3::from_translation((cell(i) - middle) * spacing)).collect())
    })
}

/// Copies around +Y, starting on +Z, each turned to face outward.
fn ring(value: Value, room: Room, _: &mut Random) -> Result<Vec<DAffine3>> {
    value.table(|table| {
        let count = count(table, room)?;
        let radius = table.require("radius")?.within(Range::NotNegative)?;
        let end_radius = table.number("end_radius", Range::NotNegative)?.unwrap_or(radius);
        let turns = table.get("turns")?.unwrap_or(1.0);
        let start: f64 = table.get("start")?.unwrap_or(0.0);
        let rise = table.get("rise")?.unwrap_or(0.0);
        let copy = |index: u64| {
            let share = index as f64 / count as f64;
            let offset = DVec3::new(0.0, rise * share, radius + (end_radius - radius) * share);
            DAffine3::from_rotation_y(start.to_radians() + TAU * turns * share)
                * DAffine3::from_translation(offset)
        };
        Ok((0..count).map(copy).collect())
    })
}

/// Copies spread evenly at random over a box, or over a disk with a hole.
fn scatter(value: Value, room: Room, random: &mut Random) -> Result<Vec<DAffine3>> {
    value.table(|table| {
        let count = count(table, room)?;
        let Some(outer) = table.number("radius", Range::Positive)? else {
            let half = DVec3::from(table.require("size")?.parse::<PerAxis<3>>()?.0) / 2.0;
            let copy = |_| DAffine3::from_translation(half * random.signed());
            return Ok((0..count).map(copy).collect());
        };
        let inner = table.number("inner_radius", Range::Between(0.0, outer))?.unwrap_or(0.0);
        let copy = |_| {
            let radius = (inner * inner + (outer * outer - inner * inner) * random.next()).sqrt();
            let flat = DVec2::from_angle(TAU * random.next()) * radius;
            DAffine3::from_translation(DVec3::new(flat.x, 0.0, flat.y))
        };
        Ok((0..count).map(copy).collect())
    })
}
