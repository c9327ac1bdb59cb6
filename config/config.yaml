# The demo. It runs when no config is given, and needs no download.
seed: 1
studies:
  # 414 lymphomas on expression arrays (Lenz et al. 2008), from the SurvSet package.
  lymphoma:
    matrix: {source: survset, name: chop}
    outcome: {type: survival, time: time, event: event, unit: years}

  # Simulated. The genes that cause the outcome are named CAUSAL01 to CAUSAL12.
  planted:
    matrix: {source: planted}
    outcome: {type: binary, column: status, positive: case}
    methods: [knockoffs, deeppig]
    gene_sets: [{source: planted, part: gene_sets}]
