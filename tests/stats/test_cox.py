import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter

from omicsieve import cox_table
from omicsieve.core.outcome import Outcome, as_outcome
from omicsieve.stats.adjust import standardise
from omicsieve.stats.kaplan_meier import kaplan_meier_table
from omicsieve.stats.marginal import marginal_table
from omicsieve.study.tables import COLUMNS

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def cohort(n=120, p=4):
    rng = np.random.default_rng(0)
    sheet = pd.DataFrame({"age": rng.normal(60, 9, n), "stage": rng.choice(list("abc"), n)})
    x = pd.DataFrame(rng.lognormal(0, 0.6, (n, p))).add_prefix("g")
    times = rng.exponential(np.exp(-0.6 * x["g0"] - (sheet["age"] - 60) / 15))
    return x, pd.DataFrame({"time": times, "event": rng.random(n) < 0.6}), sheet


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("adjusted", [False, True])
def test_fits_agree_with_lifelines(tied, adjusted):
    x, y, sheet = cohort()
    y = y.round({"time": 1}) if tied else y
    table = cox_table(x, y, sheet if adjusted else None).set_index("feature")
    others = y.join(pd.get_dummies(sheet, drop_first=True)) if adjusted else y
    for name in x:
        frame = others.assign(feature=x[name] / x[name].std())
        fit = CoxPHFitter().fit(frame, "time", "event", fit_options={"r_precision": 1e-14})
        columns = ["exp(coef)", "exp(coef) lower 95%", "exp(coef) upper 95%", "p"]
        expected = fit.summary.loc["feature", columns].tolist()
        ours = table.loc[name, ["hazard_ratio", "ci_low", "ci_high", "wald_p_value"]]
        assert ours.tolist() == pytest.approx(expected, rel=1e-3)


def test_monotone_likelihoods_give_finite_estimates_and_useful_p_values():
    _, y, _ = cohort()
    x = pd.DataFrame(
        {
            "orders every death": -y.time.rank(),
            "only in the censored": ~y.event,
            "only in the first death": y.time == y.time[y.event].min(),
            "constant": 0.1,
        }
    )
    table = cox_table(x, y).set_index("feature")
    assert np.isfinite(table).all(axis=None)
    assert table.ci_low["orders every death"] > 1 > table.ci_high["only in the censored"]
    assert np.all(table.q_value[:2] < 1e-6)
    assert table.q_value["only in the first death"] > 1 / len(y)
    assert table.loc["constant", ["hazard_ratio", "p_value"]].tolist() == [1, 1]


@pytest.mark.parametrize("kind", ["only in the censored", "orders every death"])
def test_an_estimate_from_the_prior_is_marked(kind):
    x, y, _ = cohort()
    x = x.assign(marker=~y.event if kind == "only in the censored" else -y.time.rank())
    expected = [False] * (x.shape[1] - 1) + [True]
    assert cox_table(x, y)["from_prior"].tolist() == expected
    values, outcome = standardise(x.to_numpy(float), ddof=1, dtype=float), as_outcome(y, "survival")
    marginal = marginal_table(x.columns, values, outcome, np.empty((len(x), 0)))
    assert marginal["from_prior"].tolist() == expected


def test_a_batch_without_events_and_a_copy_of_a_covariate_do_no_harm():
    x, y, sheet = cohort()
    y.loc[sheet.stage == "c", "event"] = False
    table = cox_table(x.assign(copy=sheet.age), y, sheet).set_index("feature")
    rest = sheet.stage != "c"
    without = cox_table(x[rest], y[rest], sheet[rest])
    assert table.wald_p_value[:4].tolist() == pytest.approx(without.wald_p_value.tolist(), rel=1e-3)
    assert table.p_value["copy"] == pytest.approx(1)


def test_q_values_hold_where_wald_p_values_do_not():
    rng = np.random.default_rng(1)
    y = pd.DataFrame({"time": rng.exponential(size=150), "event": rng.random(150) < 0.3})
    tables = [cox_table(rng.poisson(0.03, (150, 500)), y) for _ in range(20)]
    assert sum(table.wald_p_value.min() <= 0.1 / 500 for table in tables) >= 10
    assert sum(table.q_value.min() <= 0.1 for table in tables) <= 5


def test_kaplan_meier_by_hand():
    events = np.array([1, 0, 1, 1, 1, 0], dtype=bool)
    outcome = Outcome("survival", np.arange(1.0, 7), events=events)
    x = np.array([[5, 5, 5, 5, 0, 0], [1, 1, 1, 1, 1, 1]]).T
    table = kaplan_meier_table(["marker", "constant"], x, outcome)
    assert ["layer", *table] == list(COLUMNS["kaplan_meier"])
    assert set(table.feature) == {"marker"}
    high = table[table.level == "high"]
    assert high.time.tolist() == [0, 1, 2, 3, 4]
    assert high.survival.tolist() == pytest.approx([1, 3 / 4, 3 / 4, 3 / 8, 0])
    assert high.at_risk.tolist() == [4, 4, 3, 2, 1]
    assert list(kaplan_meier_table([], x[:, :0], outcome)) == list(table)
