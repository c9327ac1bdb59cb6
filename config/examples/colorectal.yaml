# Colorectal cancer from stool, in five cohorts that share one matrix (Ma et al. 2022).
# Samples are compared only within a cohort, and each cohort is held out in turn.
studies:
  colorectal:
    matrix: {source: catalogue, name: crc-cohorts}
    outcome: {type: binary, column: study_condition, positive: CRC}
    cohort_column: studyID
