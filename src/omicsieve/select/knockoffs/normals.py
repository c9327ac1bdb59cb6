"""Standard normal draws in single precision, many times as fast as NumPy's."""

import numpy as np

from omicsieve.core.compiled import njit

_F, _U = np.float32, np.uint64


def standard_normals(rows: int, columns: int, rng: np.random.Generator) -> np.ndarray:
    pairs = np.empty((2, (rows * columns + 1) // 2), dtype=np.float32)
    _fill(pairs[0], pairs[1], rng.integers(2**64, dtype=np.uint64))
    return pairs.reshape(-1)[: rows * columns].reshape(rows, columns)


# Without fastmath, a value does not depend on how the loop was vectorised.
@njit(cache=True, error_model="numpy")
def _fill(first: np.ndarray, second: np.ndarray, seed: np.uint64) -> None:
    """Box and Muller's method on SplitMix64 (Steele et al., 2014). Series stand in for the
    library's logarithm and sine, so that the loop vectorises."""
    for i in range(len(first)):
        bits = seed + _U(i) * _U(0x9E3779B97F4A7C15)
        bits = (bits ^ (bits >> _U(30))) * _U(0xBF58476D1CE4E5B9)
        bits = (bits ^ (bits >> _U(27))) * _U(0x94D049BB133111EB)
        bits ^= bits >> _U(31)
        # A uniform draw is mantissa × 2^(power − 31), with the mantissa between √½ and √2.
        stored = _F(_F(np.int32(bits >> _U(33))) + _F(0.5)).view(np.int32)
        power = np.int32(np.int32(stored - 0x3F3504F3) >> 23)
        mantissa = np.int32(stored - (power << 23)).view(np.float32)
        z = (mantissa - _F(1)) / (mantissa + _F(1))
        zz = z * z
        log = z * (_F(2) + zz * (_F(2 / 3) + zz * (_F(2 / 5) + zz * _F(2 / 7))))
        radius = np.sqrt(_F(-2) * (log + _F(np.int32(power - 31)) * _F(np.log(2))))
        quarter = _F(np.int32(bits)) * _F(np.pi / 2**33)
        qq = quarter * quarter
        sine = quarter * (_F(1) - qq * (_F(1 / 6) - qq * (_F(1 / 120) - qq * _F(1 / 5040))))
        cosine = np.sqrt(_F(1) - sine * sine)
        sine, cosine = _F(2) * sine * cosine, _F(1) - _F(2) * sine * sine
        first[i] = radius * (_F(1) - _F(2) * sine * sine)
        second[i] = radius * _F(2) * sine * cosine
