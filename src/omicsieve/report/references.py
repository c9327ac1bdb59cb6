"""The publications that a methods paragraph may cite. A DOI is given only where it was checked."""

REFERENCES = {
    "Anders and Huber, 2010": "Anders S, Huber W (2010). Differential expression analysis for "
    "sequence count data. Genome Biology 11, R106. doi:10.1186/gb-2010-11-10-r106",
    "Barber and Candès, 2015": "Barber RF, Candès EJ (2015). Controlling the false discovery rate "
    "via knockoffs. Annals of Statistics 43, 2055–2085. doi:10.1214/15-AOS1337",
    "Benjamini and Heller, 2008": "Benjamini Y, Heller R (2008). Screening for partial conjunction "
    "hypotheses. Biometrics 64, 1215–1222. doi:10.1111/j.1541-0420.2007.00984.x",
    "Benjamini and Hochberg, 1995": "Benjamini Y, Hochberg Y (1995). Controlling the false "
    "discovery rate: a practical and powerful approach to multiple testing. Journal of the Royal "
    "Statistical Society B 57, 289–300. doi:10.1111/j.2517-6161.1995.tb02031.x",
    "Blain et al., 2023": "Blain A, Thirion B, Grisel O, Neuvial P (2023). False discovery "
    "proportion control for aggregated knockoffs. NeurIPS.",
    "Breiman, 1996": "Breiman L (1996). Stacked regressions. Machine Learning 24, 49–64.",
    "Candès et al., 2018": "Candès E, Fan Y, Janson L, Lv J (2018). Panning for gold: model-X "
    "knockoffs for high dimensional controlled variable selection. Journal of the Royal "
    "Statistical Society B 80, 551–577. doi:10.1111/rssb.12265",
    "Cox, 1972": "Cox DR (1972). Regression models and life-tables. Journal of the Royal "
    "Statistical Society B 34, 187–220. doi:10.1111/j.2517-6161.1972.tb00899.x",
    "Dai and Barber, 2016": "Dai R, Barber RF (2016). The knockoff filter for FDR control in "
    "group-sparse and multitask regression. ICML.",
    "Dieterle et al., 2006": "Dieterle F, Ross A, Schlotterbeck G, Senn H (2006). Probabilistic "
    "quotient normalization as robust method to account for dilution of complex biological "
    "mixtures. Application in 1H NMR metabonomics. Analytical Chemistry 78, 4281–4290. "
    "doi:10.1021/ac051632c",
    "Du et al., 2010": "Du P, Zhang X, Huang CC, et al. (2010). Comparison of Beta-value and "
    "M-value methods for quantifying methylation levels by microarray analysis. BMC Bioinformatics "
    "11, 587. doi:10.1186/1471-2105-11-587",
    "Efron, 1977": "Efron B (1977). The efficiency of Cox's likelihood function for censored data. "
    "Journal of the American Statistical Association 72, 557–565. "
    "doi:10.1080/01621459.1977.10480613",
    "Gablenz and Sabatti, 2025": "Gablenz P, Sabatti C (2025). Catch me if you can: signal "
    "localization with knockoff e-values. Journal of the Royal Statistical Society B 87, 56–73. "
    "doi:10.1093/jrsssb/qkae042",
    "Gimenez and Zou, 2019": "Gimenez JR, Zou J (2019). Improving the stability of the knockoff "
    "procedure: multiple simultaneous knockoffs and entropy maximization. AISTATS.",
    "Grambsch and Therneau, 1994": "Grambsch PM, Therneau TM (1994). Proportional hazards tests "
    "and diagnostics based on weighted residuals. Biometrika 81, 515–526. "
    "doi:10.1093/biomet/81.3.515",
    "Guyon et al., 2002": "Guyon I, Weston J, Barnhill S, Vapnik V (2002). Gene selection for "
    "cancer classification using support vector machines. Machine Learning 46, 389–422. "
    "doi:10.1023/A:1012487302797",
    "Hartung and Knapp, 2001": "Hartung J, Knapp G (2001). A refined method for the meta-analysis "
    "of controlled clinical trials with binary outcome. Statistics in Medicine 20, 3875–3889. "
    "doi:10.1002/sim.1009",
    "Higgins and Thompson, 2002": "Higgins JPT, Thompson SG (2002). Quantifying heterogeneity in a "
    "meta-analysis. Statistics in Medicine 21, 1539–1558. doi:10.1002/sim.1186",
    "Kaiser, 1958": "Kaiser HF (1958). The varimax criterion for analytic rotation in factor "
    "analysis. Psychometrika 23, 187–200. doi:10.1007/BF02289233",
    "Katsevich et al., 2023": "Katsevich E, Sabatti C, Bogomolov M (2023). Filtering the rejection "
    "set while preserving false discovery rate control. Journal of the American Statistical "
    "Association 118, 165–176. doi:10.1080/01621459.2021.1920958",
    "Kong and Yu, 2018": "Kong Y, Yu T (2018). A graph-embedded deep feedforward network for "
    "disease outcome classification and feature selection using gene expression data. "
    "Bioinformatics 34, 3727–3737. doi:10.1093/bioinformatics/bty429",
    "Lu et al., 2018": "Lu YY, Fan Y, Lv J, Noble WS (2018). DeepPINK: reproducible feature "
    "selection in deep neural networks. NeurIPS.",
    "Lundberg and Lee, 2017": "Lundberg SM, Lee SI (2017). A unified approach to interpreting "
    "model predictions. NeurIPS.",
    "Meinshausen and Bühlmann, 2010": "Meinshausen N, Bühlmann P (2010). Stability selection. "
    "Journal of the Royal Statistical Society B 72, 417–473. doi:10.1111/j.1467-9868.2010.00740.x",
    "Mölder et al., 2021": "Mölder F, Jablonski KP, Letcher B, et al. (2021). Sustainable data "
    "analysis with Snakemake. F1000Research 10, 33. doi:10.12688/f1000research.29032.2",
    "Nadeau and Bengio, 2003": "Nadeau C, Bengio Y (2003). Inference for the generalization error. "
    "Machine Learning 52, 239–281. doi:10.1023/A:1024068626366",
    "Nguyen et al., 2020": "Nguyen TB, Chevalier JA, Thirion B, Arlot S (2020). Aggregation of "
    "multiple knockoffs. ICML.",
    "Oh and Lee, 2024": "Oh E, Lee H (2024). DeepPIG: deep neural network architecture with "
    "pairwise connected layers and stochastic gates using knockoff frameworks for feature "
    "selection. Scientific Reports 14, 15582. doi:10.1038/s41598-024-66061-6",
    "Paul et al., 2008": "Paul D, Bair E, Hastie T, Tibshirani R (2008). “Preconditioning” for "
    "feature selection and regression in high-dimensional problems. Annals of Statistics 36, "
    "1595–1618.",
    "Ren and Barber, 2024": "Ren Z, Barber RF (2024). Derandomised knockoffs: leveraging e-values "
    "for false discovery rate control. Journal of the Royal Statistical Society B 86, 122–154. "
    "doi:10.1093/jrsssb/qkad085",
    "Shah and Samworth, 2013": "Shah RD, Samworth RJ (2013). Variable selection with error "
    "control: another look at stability selection. Journal of the Royal Statistical Society B 75, "
    "55–80. doi:10.1111/j.1467-9868.2011.01034.x",
    "Sharma et al., 2021": "Sharma A, Lysenko A, Boroevich KA, Vans E, Tsunoda T (2021). "
    "DeepFeature: feature selection in nonimage data using convolutional neural network. Briefings "
    "in Bioinformatics 22, bbab297. doi:10.1093/bib/bbab297",
    "Smyth, 2004": "Smyth GK (2004). Linear models and empirical Bayes methods for assessing "
    "differential expression in microarray experiments. Statistical Applications in Genetics and "
    "Molecular Biology 3, Article 3. doi:10.2202/1544-6115.1027",
    "Spector and Fithian, 2022": "Spector A, Fithian W (2022). Asymptotically optimal knockoff "
    "statistics via the masked likelihood ratio. arXiv:2212.08766.",
    "Spector and Janson, 2022": "Spector A, Janson L (2022). Powerful knockoffs via minimizing "
    "reconstructability. Annals of Statistics 50, 252–276. doi:10.1214/21-AOS2104",
    "Stephens, 2017": "Stephens M (2017). False discovery rates: a new deal. Biostatistics 18, "
    "275–294. doi:10.1093/biostatistics/kxw041",
    "Székely et al., 2007": "Székely GJ, Rizzo ML, Bakirov NK (2007). Measuring and testing "
    "dependence by correlation of distances. Annals of Statistics 35, 2769–2794. "
    "doi:10.1214/009053607000000505",
    "Tibshirani, 1996": "Tibshirani R (1996). Regression shrinkage and selection via the lasso. "
    "Journal of the Royal Statistical Society B 58, 267–288. "
    "doi:10.1111/j.2517-6161.1996.tb02080.x",
    "Uno et al., 2007": "Uno H, Cai T, Tian L, Wei LJ (2007). Evaluating prediction rules for "
    "t-year survivors with censored regression models. Journal of the American Statistical "
    "Association 102, 527–537. doi:10.1198/016214507000000149",
    "Vickers and Elkin, 2006": "Vickers AJ, Elkin EB (2006). Decision curve analysis: a novel "
    "method for evaluating prediction models. Medical Decision Making 26, 565–574. "
    "doi:10.1177/0272989X06295361",
    "Viechtbauer, 2005": "Viechtbauer W (2005). Bias and efficiency of meta-analytic variance "
    "estimators in the random-effects model. Journal of Educational and Behavioral Statistics 30, "
    "261–293. doi:10.3102/10769986030003261",
    "Yamada et al., 2020": "Yamada Y, Lindenbaum O, Negahban S, Kluger Y (2020). Feature selection "
    "using stochastic gates. ICML.",
    "Zhang and Du, 2019": "Zhang Q, Du Y (2019). Model-free feature screening for categorical "
    "outcomes: nonlinear effect detection and false discovery rate control. PLoS ONE 14, e0217463. "
    "doi:10.1371/journal.pone.0217463",
    "Zhu et al., 2021": "Zhu Z, Fan Y, Kong Y, Lv J, Sun F (2021). DeepLINK: deep learning "
    "inference using knockoffs with applications to genomics. PNAS 118, e2104683118. "
    "doi:10.1073/pnas.2104683118",
    "Zou and Hastie, 2005": "Zou H, Hastie T (2005). Regularization and variable selection via the "
    "elastic net. Journal of the Royal Statistical Society B 67, 301–320. "
    "doi:10.1111/j.1467-9868.2005.00503.x",
}


def cited_in(paragraphs: list[str]) -> list[str]:
    text = " ".join(paragraphs)
    return [reference for citation, reference in sorted(REFERENCES.items()) if citation in text]
