//! The network's layers and their weights. `training/network.py` defines the same layers.

use half::f16;
use half::slice::{HalfBitsSliceExt, HalfFloatSliceExt};

use crate::abi::{self, ConvolutionArguments};
use crate::device::{Buffer, Processor};
use crate::error::Result;

const GROUP: usize = abi::GROUP_CHANNELS as usize;
const BLOCK: usize = GROUP * GROUP;

/// The groups of channels on each level. Each has half the resolution of the one before.
const WIDTHS: [u32; 5] = [2, 4, 4, 6, 6];
pub(super) const LEVELS: usize = WIDTHS.len();

/// From the finest level, each layer's weights by output, tap and input, and then its biases.
const WEIGHTS: &[u8] = include_bytes!("trained/weights.f16");

/// The groups of channels that a layer reads and writes, and how far its taps reach.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub inputs: u32,
    pub outputs: u32,
    radius: u32,
}

impl Shape {
    /// A level's layers: one that encodes, one that merges what the coarser level carries up, one
    /// that refines, and a head. That gives the logits, and then what is carried up.
    pub const fn of_level(level: usize) -> [Self; 4] {
        let width = WIDTHS[level];
        let (finer, head) =
            if level == 0 { (1, 2) } else { (WIDTHS[level - 1], 1 + WIDTHS[level - 1]) };
        let inner = Self { inputs: width, outputs: width, radius: 1 };
        [Self { inputs: finer, ..inner }, inner, inner, Self { outputs: head, radius: 0, ..inner }]
    }

    const fn taps(self) -> usize {
        (2 * self.radius as usize + 1).pow(2)
    }

    const fn weights(self) -> usize {
        (self.inputs * self.outputs) as usize * self.taps() * BLOCK
    }

    const fn biases(self) -> usize {
        self.outputs as usize * GROUP
    }

    /// The weights as `ConvolutionArguments` wants them. `within` gives the output and the input of
    /// each place in a block.
    fn arrange(self, weights: &[u16], within: fn(usize) -> [usize; 2]) -> Vec<u16> {
        let (taps, inputs) = (self.taps(), self.inputs as usize);
        let weight_at = |place: usize| {
            let (block, [output, input]) = (place / BLOCK, within(place % BLOCK));
            let output = block / (taps * inputs) * GROUP + output;
            let input = block / taps % inputs * GROUP + input;
            weights[(output * taps + block % taps) * inputs * GROUP + input]
        };
        (0..weights.len()).map(weight_at).collect()
    }

    /// Turns the taps of arranged weights into the terms of `shaders/neural/winograd.h`.
    fn transform(self, weights: &[f32]) -> Vec<f32> {
        const SHARES: [[f32; 3]; 4] =
            [[1.0, 0.0, 0.0], [0.5, 0.5, 0.5], [0.5, -0.5, 0.5], [0.0, 0.0, 1.0]];
        let mut terms = Vec::new();
        for output_group in weights.chunks(self.inputs as usize * self.taps() * BLOCK) {
            for term in 0..abi::WINOGRAD_TERMS as usize {
                for taps in output_group.as_chunks::<BLOCK>().0.chunks(self.taps()) {
                    let mut block = [0.0; BLOCK];
                    for (tap, weights) in taps.iter().enumerate() {
                        let share = SHARES[term / 4][tap / 3] * SHARES[term % 4][tap % 3];
                        block.iter_mut().zip(weights).for_each(|(sum, each)| *sum += share * each);
                    }
                    terms.extend(block);
                }
            }
        }
        terms
    }
}

const _: () = {
    let (mut layer, mut values) = (0, 0);
    while layer < 4 * LEVELS {
        let shape = Shape::of_level(layer / 4)[layer % 4];
        assert!(shape.inputs <= abi::MOST_INPUT_GROUPS);
        (layer, values) = (layer + 1, values + shape.weights() + shape.biases());
    }
    assert!(WEIGHTS.len() == values * size_of::<f16>(), "the weights are for other layers");
};

fn by_input(place: usize) -> [usize; 2] {
    [place % GROUP, place / GROUP]
}

/// Each lane has four inputs for each of two outputs; see `shaders/neural/tensor_cores.h`.
fn by_fragment(place: usize) -> [usize; 2] {
    let (lane, step, output, input) = (place / 8, place / 4 % 2, place / 2 % 2, place % 2);
    [lane / 4 * 2 + output, lane % 4 * 4 + step * 2 + input]
}

/// A layer on the device.
pub(super) struct Layer {
    shape: Shape,
    weights: Buffer,
    biases: Buffer,
}

impl Layer {
    /// The layers of each level, in the order of `Shape::of_level`.
    pub fn upload_all(processor: &Processor, for_tensor_cores: bool) -> Result<Vec<[Self; 4]>> {
        let purpose = "the denoiser's weights";
        let floats = |halves: &[u16]| halves.reinterpret_cast::<f16>().to_f32_vec();
        let mut values = WEIGHTS.as_chunks().0.iter().copied().map(u16::from_le_bytes);
        let mut upload = |shape: Shape| -> Result<Self> {
            let [weights, biases] = [shape.weights(), shape.biases()]
                .map(|count| Vec::from_iter(values.by_ref().take(count)));
            let weights = if for_tensor_cores {
                Buffer::of(processor, &shape.arrange(&weights, by_fragment), purpose)
            } else {
                let taps = floats(&shape.arrange(&weights, by_input));
                let takes_terms = matches!(processor, Processor::Cpu(_)) && shape.radius > 0;
                let weights = if takes_terms { shape.transform(&taps) } else { taps };
                Buffer::of(processor, &weights, purpose)
            };
            Ok(Self {
                shape,
                weights: weights?,
                biases: Buffer::of(processor, &floats(&biases), purpose)?,
            })
        };
        let level = |level| {
            let [encode, merge, refine, head] = Shape::of_level(level).map(&mut upload);
            Ok([encode?, merge?, refine?, head?])
        };
        (0..LEVELS).map(level).collect()
    }

    pub fn bytes(&self) -> usize {
        self.weights.bytes() + self.biases.bytes()
    }

    /// All but the planes.
    pub fn arguments(&self, [width, height]: [u32; 2]) -> ConvolutionArguments {
        ConvolutionArguments {
            weights: self.weights.address(),
            biases: self.biases.address(),
            width,
            height,
            input_groups: self.shape.inputs,
            output_groups: self.shape.outputs,
            radius: self.shape.radius,
            ..Default::default()
        }
    }
}
