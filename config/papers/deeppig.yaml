# Oh and Lee (2024), DeepPIG. See docs/papers/deeppig.md.
seed: 1
paper:
  name: deeppig
  fdr: 0.2

  # The comparison with the paper looks for the two names that end in "as published".
  simulation:
    samples: 1000
    features: 500
    true_features: 10
    amplitudes: [3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25]
    repetitions: 100
    per_job: 1
    methods:
      Default: knockoffs
      DeepPIG: {name: deeppig, copies: 1}
      DeepPIG as published:
        {name: deeppig_published, threshold: plus, unit_length: true, epochs: 300, rate: 0.01, l1: 1.0e-4}
      DeepPINK as published: {name: deeppink_published, threshold: plus, unit_length: true, epochs: 300}
      STG: stg
      SHAP: shap
      Linear regression: linear_regression
      Lasso RFE: lasso_rfe
    ablations:
      rewind: [0.3, 0.9]
      l1: [1.0e-5, 1.0e-3]

  # A patience as long as the training means no early stop.
  datasets:
    kidney: &cancer
      keep: 400
      repetitions: 100
      per_job: 20
      methods:
        Default: knockoffs
        DeepPIG: {name: deeppig, copies: 1}
        DeepPIG as published: {name: deeppig_published, rate: 0.005, l1: 1.0e-5, min_epochs: 30}
        DeepPINK as published: {name: deeppink_published, l1: 1.0e-6, patience: 10}
    liver: {<<: *cancer, keep: 200}
    pancreas: {<<: *cancer, keep: 100}
    microbiome:
      keep: 30
      repetitions: 100
      per_job: 50
      methods:
        Default: knockoffs
        DeepPIG: {name: deeppig, copies: 1}
        DeepPIG as published: {name: deeppig_published, rate: 0.001, l1: 1.0e-3, patience: 100}
        DeepPINK as published: {name: deeppink_published, patience: 500}
    human-cells:
      keep: 200
      repetitions: 100
      per_job: 20
      methods:
        Default: knockoffs
        DeepPIG: {name: deeppig, copies: 1}
        DeepPIG as published: {name: deeppig_published, rate: 0.0005, l1: 1.0e-5, patience: 10}
        DeepPINK as published: {name: deeppink_published, patience: 10}
    mouse-cells:
      keep: 200
      repetitions: 100
      per_job: 20
      methods:
        Default: knockoffs
        DeepPIG: {name: deeppig, copies: 1}
        DeepPIG as published: {name: deeppig_published, rate: 0.005, l1: 1.0e-5, epochs: 200}
        DeepPINK as published: {name: deeppink_published, epochs: 200, patience: 200}

  quick:
    simulation: {features: 100, amplitudes: [3, 6, 12, 24], repetitions: 2, per_job: 2}
    datasets:
      kidney: &small {stand_in: true, keep: 60, repetitions: 4}
      liver: *small
      pancreas: *small
      microbiome: {repetitions: 12}
      human-cells: *small
      mouse-cells: *small
