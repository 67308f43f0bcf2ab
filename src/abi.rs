//! The structs and constants that Rust shares with the shaders. `shaders/abi` defines and
//! documents them.

// Some are used by the shaders alone, and the translation does not polish its arithmetic.
#![allow(dead_code, unused_parens, clippy::unnecessary_cast, clippy::identity_op)]

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, Vec2, Vec3, Vec4};

/// A pointer in the device's address space.
pub type Address = u64;

include!(concat!(env!("OUT_DIR"), "/abi.rs"));

impl From<DAffine3> for Affine {
    fn from(transform: DAffine3) -> Self {
        let row = |i: usize| transform.matrix3.row(i).extend(transform.translation[i]).as_vec4();
        Self { rows: [row(0), row(1), row(2)] }
    }
}
