# The part of deeppig.yaml that two cores can run: the simulations at the paper's size, with fewer
# amplitudes and repetitions and without STG or the ablations, and the microbiome in full.
seed: 1
paper:
  name: deeppig
  fdr: 0.2

  simulation:
    samples: 1000
    features: 500
    true_features: 10
    amplitudes: [3, 5, 8, 13, 20, 25]
    repetitions: 10
    per_job: 1
    methods:
      Default: knockoffs
      DeepPIG: {name: deeppig, copies: 1}
      DeepPIG as published:
        {name: deeppig_published, threshold: plus, unit_length: true, epochs: 300, rate: 0.01, l1: 1.0e-4}
      DeepPINK as published: {name: deeppink_published, threshold: plus, unit_length: true, epochs: 300}
      SHAP: shap
      Linear regression: linear_regression
      Lasso RFE: lasso_rfe

  datasets:
    microbiome:
      keep: 30
      repetitions: 100
      per_job: 50
      methods:
        Default: knockoffs
        DeepPIG: {name: deeppig, copies: 1}
        DeepPIG as published: {name: deeppig_published, rate: 0.001, l1: 1.0e-3, patience: 100}
        DeepPINK as published: {name: deeppink_published, patience: 500}

  quick:
    simulation: {features: 100, amplitudes: [3, 25], repetitions: 2}
    datasets:
      microbiome: {repetitions: 12}
