# Everything that omicsieve needs, with a CPU build of torch. See docs/installation.md.
# For a GPU, replace pytorch-cpu with pytorch-gpu.
name: omicsieve
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - anndata>=0.11
  - biom-format>=2.1.16
  - filelock>=3.16
  - huggingface_hub>=0.34
  - jinja2>=3.1
  - matplotlib-base>=3.10
  - networkx>=3.3
  - numba>=0.61.2
  - numpy>=2.2
  - openpyxl>=3.1
  - optuna>=4.0
  - pandas>=2.2.2
  - pooch>=1.8
  - psutil>=6.0
  - pyarrow>=17
  - pydantic>=2.11
  - pytorch-cpu>=2.6
  - pyyaml>=6.0
  - requests>=2.32.2
  - rich>=13.9
  - safetensors>=0.5
  - scikit-learn>=1.7
  - scipy>=1.15
  - tenacity>=9.1.4
  - threadpoolctl>=3.5
  - umap-learn>=0.5.7
  - xlsxwriter>=3.2
  - pip
  - pip:
      - gseapy>=1.3
      - rdata>=1.1
      - snakemake>=9.27
      - snakemake-executor-plugin-slurm>=2.8
      - somadata>=1.2.2
      - SurvSet==0.2.11
