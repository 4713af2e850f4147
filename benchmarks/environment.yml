name: graphveil-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - h5py
  - pandas
  - pytest
  - python=3.13
  - pytorch=2.14=cpu*
  - pytorch_geometric=2.7
  - scikit-learn
  - time
