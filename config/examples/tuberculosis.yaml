# Active tuberculosis from blood, in four GEO cohorts with their own files (curatedTBData).
# Two hold counts and two hold logs, and each lacks some genes of the others.
studies:
  tuberculosis:
    # The others have latent tuberculosis, or are healthy.
    outcome: {type: binary, column: TBStatus, positive: PTB}
    cohorts:
      GSE101705: {matrix: {source: catalogue, name: tb-gse101705}}
      GSE107991: {matrix: {source: catalogue, name: tb-gse107991}}
      GSE107992: {matrix: {source: catalogue, name: tb-gse107992}}
      GSE112104: {matrix: {source: catalogue, name: tb-gse112104}}
