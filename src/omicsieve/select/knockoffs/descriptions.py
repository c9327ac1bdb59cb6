"""The parts of a knockoff method, in the words of a methods section."""

from omicsieve.select.knockoffs.samplers import SamplerName

SYMMETRIC_SCREEN = "A screen that treats features and knockoffs alike"
KNOCKOFF_PLUS = "the knockoff+ threshold (Barber and Candès, 2015) at a false discovery rate of"

SAMPLER_WORDS: dict[SamplerName, str] = {
    "gaussian": "Gaussian knockoffs from an estimated factor model",
    "autoencoder": "autoencoder knockoffs (Zhu et al., 2021)",
    "independent": "knockoffs that ignore the correlations between features",
    "equicorrelated": "equicorrelated Gaussian knockoffs",
    "sdp": "Gaussian knockoffs from a semidefinite program",
    "mvr": "Gaussian knockoffs of minimum reconstructability (Spector and Janson, 2022)",
    "ci": "Gaussian conditional-independence knockoffs",
    "lscip": "knockoffs from sequential lasso fits with shuffled residuals",
    "lscip_published": "knockoffs from lasso fits with shuffled residuals, which are not "
    "exchangeable",
}
STATISTIC_WORDS = {
    "bayes": "two Bayesian models, one sparse and one with a dense part",
    "lcd": "their lasso coefficients",
    "elastic_net": "their elastic-net coefficients",
    "signed_max": "their entry on the lasso path",
    "forest": "their importance in a random forest",
    "boosting": "their risk reduction in boosting",
    "mlr": "the masked likelihood ratio (Spector and Fithian, 2022)",
    "deeppink": "DeepPINK (Lu et al., 2018)",
}
AGGREGATION_WORDS = {
    "e_values": "by averaging e-values (Ren and Barber, 2024) from an inner level of {inner:g}, "
    "at a false discovery rate of",
    "quantile": "through a quantile (Nguyen et al., 2020), at a false discovery rate of",
    "kopi": "by KOPI (Blain et al., 2023), which aims with 90% confidence at a false discovery "
    "proportion of at most",
}


def describe_knockoffs(sampler: SamplerName, copies: int) -> str:
    each = "one per feature" if copies == 1 else f"{copies} per feature (Gimenez and Zou, 2019)"
    return f"{SAMPLER_WORDS[sampler]}, {each}"
