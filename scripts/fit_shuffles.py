#!/usr/bin/env python3
"""Prints the rows of `SHUFFLE_COLUMNS` in shaders/sampling/shuffles.h. It needs NumPy.

Each row is a triangular matrix over the bits of a sample's index. Simulated annealing lowers the
variance that the scrambled points give, at each power of two, for a model integrand: a product
with one factor for each decision, in which detail half as wide has 2^-DECAY of the variance. That
variance is a sum over the points (Owen 1997, "Monte Carlo Variance of Scrambled Net Quadrature").
The search renders nothing, but the model's constants follow trials on the benchmark's four scenes.
"""

import numpy as np
from numpy.typing import NDArray

BITS = 12
DECAY = 0.8
# Each factor's relative variance: direction, light and material, at the camera and three vertices.
WEIGHTS = 0.6 * np.array([0.5, 0.15, 0.05, 1, 0.8, 0.15, 0.7, 0.7, 0.08, 0.35, 0.45, 0.04])
# Index bits, turns and starting temperature. Few samples are settled first.
STAGES = [(6, 3000, 0.02), (8, 3000, 0.008), (10, 600, 0.002), (12, 120, 0.0005)]
TRIES_A_TURN = 150

Columns = NDArray[np.int64]
Floats = NDArray[np.float64]


def covariance(reversed_point: int) -> float:
    """Of the integrand at 0 and at a point along one axis, whose digits are given lowest first."""
    if reversed_point == 0:
        return 1
    shared_digits = (reversed_point & -reversed_point).bit_length() - 1
    finer = float(2 ** (-DECAY * shared_digits))
    return 1 - finer - finer * (1 - float(2**-DECAY))


def second_sobol_reversed(index: int) -> int:
    for shift, mask in ((1, 0x5555), (2, 0x3333), (4, 0x0F0F), (8, 0x00FF)):
        index ^= index >> shift & mask
    return index


PAIR_COVARIANCES = np.array(
    [
        ((1 + covariance(index)) * (1 + covariance(second_sobol_reversed(index))) - 1) / 3
        for index in range(1 << BITS)
    ]
)


def factor(columns: Columns, weight: float, bits: int) -> Floats:
    """One decision's term for each of the first 2^bits samples."""
    shuffled = np.zeros(1 << bits, np.int64)
    for bit in range(bits):
        shuffled[1 << bit : 2 << bit] = shuffled[: 1 << bit] ^ columns[bit]
    return np.asarray(1 + weight * PAIR_COVARIANCES[shuffled])


def cost(products: Floats) -> float:
    """The sum, over the powers of two, of the logarithm of the variance."""
    counts = 1 << np.arange(len(products).bit_length())
    return float(np.log(np.cumsum(products)[counts - 1] - counts).sum())


def mutated(columns: Columns, bits: int, random: np.random.Generator) -> Columns:
    """With one column drawn afresh, or one row added to a lower one."""
    bit, changed = random.integers(1, bits), columns.copy()
    if random.random() < 0.5:
        changed[bit] = 1 << bit | random.integers(1 << bit)
    else:
        changed ^= (columns >> bit & 1) << random.integers(bit)
    return changed


def main() -> None:
    random = np.random.default_rng(0)
    diagonal = 1 << np.arange(BITS)
    matrices = diagonal | random.integers(diagonal, size=(len(WEIGHTS), BITS))
    for bits, turns, heat in STAGES:
        for turn in range(turns):
            own = turn % len(WEIGHTS)
            factors = [factor(*each, bits) for each in zip(matrices, WEIGHTS, strict=True)]
            others = np.delete(factors, own, axis=0).prod(axis=0)
            lowest = cost(others * factors[own])
            for _ in range(TRIES_A_TURN):
                columns = mutated(matrices[own], bits, random)
                found = cost(others * factor(columns, WEIGHTS[own], bits))
                if found < lowest + heat * (1 - turn / turns) * random.exponential():
                    matrices[own], lowest = columns, found
    for columns in matrices:
        print(f"    {{{', '.join(map(str, columns))}}},")


if __name__ == "__main__":
    main()
