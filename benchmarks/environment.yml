# The peers that scripts/benchmark times against panelboot.
name: panelboot-peers
channels:
  - conda-forge
dependencies:
  - python
  - numpy
  - scipy
  - pandas
  - glum
  - threadpoolctl
  - r-base
  - r-glmnet
  - r-mass
  - r-fastglm
  - r-jsonlite
  - r-fixest
  - r-batchtools
  - r-boot
  - joblib
  - cloudpickle
  - tqdm
  - r-processx
