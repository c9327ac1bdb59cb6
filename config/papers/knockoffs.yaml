# Cartier et al. (2025), knockoffs on transcriptomes. See docs/papers/knockoffs.md.
seed: 1
paper:
  name: knockoffs
  outcomes_per_job: 50

  # The comparison with the paper goes by these names. "Oracle lasso" is built in.
  methods:
    Default: knockoffs
    Equicorrelated: {name: knockoffs, sampler: equicorrelated, statistic: lcd}
    SDP: {name: knockoffs, sampler: sdp, statistic: lcd}
    MVR: {name: knockoffs, sampler: mvr, statistic: lcd}
    CI: {name: knockoffs, sampler: ci, statistic: lcd}
    LSCIP: {name: knockoffs, sampler: lscip_published, statistic: lcd}
    LSCIP as defined: {name: knockoffs, sampler: lscip, statistic: lcd}
    LSCIP + elastic net: {name: knockoffs, sampler: lscip_published, statistic: elastic_net}
    LSCIP + signed max: {name: knockoffs, sampler: lscip_published, statistic: signed_max}
    LSCIP + forest: {name: knockoffs, sampler: lscip_published, statistic: forest}
    LSCIP + boosting: {name: knockoffs, sampler: lscip_published, statistic: boosting}
    LSCIP + MLR: {name: knockoffs, sampler: lscip_published, statistic: mlr}
    LSCIP + DeepPINK: {name: knockoffs, sampler: lscip_published, statistic: deeppink}
    KOPI: {name: kopi, sampler: lscip_published, draws: 100}
    Quantile: {name: knockoffs, sampler: lscip_published, statistic: lcd, aggregation: quantile, draws: 100}
    E-values: {name: knockoffs, sampler: lscip_published, statistic: lcd, aggregation: e_values, draws: 100, inner_fdr: 0.1}
    Lasso: lasso
    Wilcoxon: wilcoxon
    Stability MB: {name: stability, form: mb}
    Stability SS: {name: stability, form: ss}

  # On CRUKPAP, `linear` and `baselines` are the authors' own two sets of 100 outcomes.
  experiments:
    samplers:
      outcomes: linear
      repetitions: 100
      methods: [Default, Equicorrelated, SDP, MVR, CI, LSCIP, LSCIP as defined]
    statistics:
      outcomes: linear
      repetitions: 100
      methods: &statistics
        - Default
        - LSCIP
        - LSCIP + elastic net
        - LSCIP + signed max
        - LSCIP + forest
        - LSCIP + boosting
        - LSCIP + MLR
        - LSCIP + DeepPINK
    interactions:
      outcomes: pairs
      repetitions: 10
      methods: *statistics
    aggregation:
      outcomes: baselines
      repetitions: 100
      methods: [Default, LSCIP, KOPI, Quantile, E-values]
    baselines:
      outcomes: baselines
      repetitions: 100
      methods: [Default, LSCIP, Lasso, Oracle lasso, Wilcoxon, Stability MB, Stability SS]
    cohorts:
      cohorts: [crukpap, aegis, scanb]
      outcomes: linear
      repetitions: 100
      methods: [Default, LSCIP]
    real:
      cohorts: [crukpap, aegis]
      outcomes: real
      repetitions: 1
      methods: [Default, KOPI]

  stability:
    repetitions: 10
    folds: 100
    methods: [Default, LSCIP, KOPI, Lasso, Oracle lasso, Stability MB, Stability SS]

  quick:
    methods:
      KOPI: {draws: 25}
      Quantile: {draws: 25}
      E-values: {draws: 25}
    experiments:
      samplers: {repetitions: 8}
      statistics: {repetitions: 4}
      interactions: {repetitions: 2}
      aggregation: {repetitions: 8}
      baselines: {repetitions: 8}
      cohorts: {repetitions: 8}
    stability: {repetitions: 2, folds: 2}
