"""Every selection method, by the name that a config uses."""

from pkgutil import resolve_name

from omicsieve.core.errors import InputError, did_you_mean
from omicsieve.select.method import Method

METHODS = {
    "knockoffs": "omicsieve.select.knockoffs.method:Knockoffs",
    "deepfeature": "omicsieve.select.deepfeature.method:DeepFeature",
    "deeppig": "omicsieve.select.deeppig.deeppig:DeepPIG",
    "deeppink": "omicsieve.select.deeppig.deeppink:DeepPINK",
    "edgecount": "omicsieve.select.edgecount.method:EdgeCount",
    "gedfn": "omicsieve.select.gedfn.method:GEDFN",
    "kopi": "omicsieve.select.knockoffs.kopi_method:Kopi",
    "lasso": "omicsieve.select.baselines.lasso:LassoSelection",
    "stability": "omicsieve.select.baselines.stability:Stability",
    "wilcoxon": "omicsieve.select.baselines.wilcoxon:Wilcoxon",
    "deeppig_published": "omicsieve.select.deeppig.published:PublishedDeepPIG",
    "deeppink_published": "omicsieve.select.deeppig.published:PublishedDeepPINK",
    "gedfn_published": "omicsieve.select.gedfn.published:PublishedGEDFN",
    "lasso_rfe": "omicsieve.select.baselines.lasso_rfe:LassoRFE",
    "linear_regression": "omicsieve.select.baselines.linear_regression:LinearRegression",
    "shap": "omicsieve.select.baselines.shap:Shap",
    "stg": "omicsieve.select.baselines.stg:STG",
    "edgecount_published": "omicsieve.select.edgecount.textbook:PublishedEdgeCount",
    "logistic": "omicsieve.select.edgecount.textbook:Logistic",
    "mutual_information": "omicsieve.select.edgecount.textbook:MutualInformation",
    "welch": "omicsieve.select.edgecount.textbook:Welch",
}


def method_class(name: str) -> type[Method]:
    if name not in METHODS:
        raise InputError(f'unknown method "{name}". {did_you_mean(name, METHODS)}')
    return resolve_name(METHODS[name])
