# Days to labour from two assays of the same blood samples (Stelzer et al. 2021, as prepared for Stabl).
# Most women gave three samples, so they are compared within a woman, and split by woman.
studies:
  labour:
    layers:
      cytof: {matrix: {source: catalogue, name: labour-cytof}}
      protein: {matrix: {source: catalogue, name: labour-proteins}}
    samples: [{source: catalogue, name: labour-days}, {source: catalogue, name: labour-women}]
    outcome: {type: continuous, column: DOS, unit: days}
    subject: Id
    # Ten other women. Six of their 27 samples lack proteins, and their CyTOF is on another scale.
    validation:
      name: other women
      layers:
        cytof: {matrix: {source: catalogue, name: labour-validation-cytof}}
        protein: {matrix: {source: catalogue, name: labour-validation-proteins}}
      name_pattern: ^(?P<woman>\d+)_
      subject: woman
