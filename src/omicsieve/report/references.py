"""The publications that a methods paragraph may cite."""

from omicsieve.report.prediction import methods as prediction

REFERENCES = {
    **prediction.REFERENCES,
    "Barber and Candès, 2015": "Barber RF, Candès EJ (2015). Controlling the false discovery rate "
    "via knockoffs. Annals of Statistics 43, 2055–2085.",
    "Benjamini and Hochberg, 1995": "Benjamini Y, Hochberg Y (1995). Controlling the false "
    "discovery rate: a practical and powerful approach to multiple testing. Journal of the Royal "
    "Statistical Society B 57, 289–300.",
    "Blain et al., 2023": "Blain A, Thirion B, Grisel O, Neuvial P (2023). False discovery "
    "proportion control for aggregated knockoffs. NeurIPS.",
    "Candès et al., 2018": "Candès E, Fan Y, Janson L, Lv J (2018). Panning for gold: model-X "
    "knockoffs for high dimensional controlled variable selection. Journal of the Royal "
    "Statistical Society B 80, 551–577.",
    "Cox, 1972": "Cox DR (1972). Regression models and life-tables. Journal of the Royal "
    "Statistical Society B 34, 187–220.",
    "Gablenz and Sabatti, 2025": "Gablenz P, Sabatti C (2025). Catch me if you can: signal "
    "localization with knockoff e-values. Journal of the Royal Statistical Society B 87, 56–73.",
    "Gimenez and Zou, 2019": "Gimenez JR, Zou J (2019). Improving the stability of the knockoff "
    "procedure: multiple simultaneous knockoffs and entropy maximization. AISTATS.",
    "Guyon et al., 2002": "Guyon I, Weston J, Barnhill S, Vapnik V (2002). Gene selection for "
    "cancer classification using support vector machines. Machine Learning 46, 389–422.",
    "Kaiser, 1958": "Kaiser HF (1958). The varimax criterion for analytic rotation in factor "
    "analysis. Psychometrika 23, 187–200.",
    "Katsevich et al., 2023": "Katsevich E, Sabatti C, Bogomolov M (2023). Filtering the rejection "
    "set while preserving false discovery rate control. Journal of the American Statistical "
    "Association 118, 165–176.",
    "Kong and Yu, 2018": "Kong Y, Yu T (2018). A graph-embedded deep feedforward network for "
    "disease outcome classification and feature selection using gene expression data. "
    "Bioinformatics 34, 3727–3737.",
    "Lu et al., 2018": "Lu YY, Fan Y, Lv J, Noble WS (2018). DeepPINK: reproducible feature "
    "selection in deep neural networks. NeurIPS.",
    "Lundberg and Lee, 2017": "Lundberg SM, Lee SI (2017). A unified approach to interpreting "
    "model predictions. NeurIPS.",
    "Meinshausen and Bühlmann, 2010": "Meinshausen N, Bühlmann P (2010). Stability selection. "
    "Journal of the Royal Statistical Society B 72, 417–473.",
    "Mölder et al., 2021": "Mölder F, Jablonski KP, Letcher B, et al. (2021). Sustainable data "
    "analysis with Snakemake. F1000Research 10, 33.",
    "Nguyen et al., 2020": "Nguyen TB, Chevalier JA, Thirion B, Arlot S (2020). Aggregation of "
    "multiple knockoffs. ICML.",
    "Oh and Lee, 2024": "Oh E, Lee H (2024). DeepPIG: deep neural network architecture with "
    "pairwise connected layers and stochastic gates using knockoff frameworks for feature "
    "selection. Scientific Reports 14, 15582.",
    "Ren and Barber, 2024": "Ren Z, Barber RF (2024). Derandomised knockoffs: leveraging e-values "
    "for false discovery rate control. Journal of the Royal Statistical Society B 86, 122–154.",
    "Shah and Samworth, 2013": "Shah RD, Samworth RJ (2013). Variable selection with error "
    "control: another look at stability selection. Journal of the Royal Statistical Society B 75, "
    "55–80.",
    "Sharma et al., 2021": "Sharma A, Lysenko A, Boroevich KA, Vans E, Tsunoda T (2021). "
    "DeepFeature: feature selection in nonimage data using convolutional neural network. Briefings "
    "in Bioinformatics 22, bbab297.",
    "Smyth, 2004": "Smyth GK (2004). Linear models and empirical Bayes methods for assessing "
    "differential expression in microarray experiments. Statistical Applications in Genetics and "
    "Molecular Biology 3, Article 3.",
    "Spector and Fithian, 2022": "Spector A, Fithian W (2022). Asymptotically optimal knockoff "
    "statistics via the masked likelihood ratio. arXiv:2212.08766.",
    "Spector and Janson, 2022": "Spector A, Janson L (2022). Powerful knockoffs via minimizing "
    "reconstructability. Annals of Statistics 50, 252–276.",
    "Stephens, 2017": "Stephens M (2017). False discovery rates: a new deal. Biostatistics 18, "
    "275–294.",
    "Székely et al., 2007": "Székely GJ, Rizzo ML, Bakirov NK (2007). Measuring and testing "
    "dependence by correlation of distances. Annals of Statistics 35, 2769–2794.",
    "Tibshirani, 1996": "Tibshirani R (1996). Regression shrinkage and selection via the lasso. "
    "Journal of the Royal Statistical Society B 58, 267–288.",
    "Yamada et al., 2020": "Yamada Y, Lindenbaum O, Negahban S, Kluger Y (2020). Feature selection "
    "using stochastic gates. ICML.",
    "Zhang and Du, 2019": "Zhang Q, Du Y (2019). Model-free feature screening for categorical "
    "outcomes: nonlinear effect detection and false discovery rate control. PLoS ONE 14, e0217463.",
    "Zhu et al., 2021": "Zhu Z, Fan Y, Kong Y, Lv J, Sun F (2021). DeepLINK: deep learning "
    "inference using knockoffs with applications to genomics. PNAS 118, e2104683118.",
}


def cited_in(paragraphs: list[str]) -> list[str]:
    text = " ".join(paragraphs)
    return [reference for citation, reference in sorted(REFERENCES.items()) if citation in text]
