"""How numbers are written. Each text reads back as a number, so the page can sort by it."""

from decimal import ROUND_CEILING, Context


def three_digits(value: float) -> str:
    """Use an exponent only for a tiny or huge number."""
    if value == 0 or 100 <= abs(value) < 1e6:
        return f"{value:z.0f}"
    return f"{value:.2e}" if abs(value) < 1e-3 else f"{value:#.3g}".removesuffix(".")


def two_decimals(value: float) -> str:
    return f"{value:z.2f}"


def whole(value: float) -> str:
    return f"{value:,.0f}"


def p_value(value: float) -> str:
    return f"{value:.1e}" if 0 < value < 1e-3 else f"{value:#.2g}"


def q_value(value: float) -> str:
    """Round up, so that a level set to the number shown does list the feature."""
    return p_value(float(Context(2, ROUND_CEILING).create_decimal(f"{value:.12g}")))


def share(value: float) -> str:
    return f"{value:.0%}"


def chance(value: float) -> str:
    """Promise no certainty."""
    return share(min(value, 0.99))
