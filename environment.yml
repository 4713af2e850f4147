name: graphveil
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Libraries
  - eigen=5.0
  - freexl=2.0
  - hdf5=1.14.6=mpi_openmpi*
  - highfive=3.2
  - libarchive=3.8
  - libboost-devel=1.86
  - libcurl=8
  # The build of 1.10 wants an older MKL than LibTorch does.
  - libfaiss=1.9=*cpu
  - libhwy=1.4
  - liblapacke=3.11
  - libparquet=25
  - librdkit-dev=2025.09
  - libsodium=1.0
  - libtorch=2.14=cpu*
  - nlohmann_json=3.12
  - openmpi=5.0
  - petsc=3.25=real*
  - pugixml=1.15
  - slepc=3.25=real*
  - tomlplusplus=3.3
  - xxhash=0.8
  # The report
  - h5py=3
  - matplotlib-base=3
  - pandas=3
  - python=3.13
  # Build
  - ccache=4
  - cmake=4
  - cxx-compiler=2.0
  - ninja=1.13
  - pkg-config=0.29
  # Tests and linters
  - clang=22.1
  - clang-tools=22.1
  - gtest=1.18
  - mypy=1.20
  - networkx=3
  - openpyxl=3
  - pyarrow-core=25
  - pytest=9
  - ruff=0.16
  - shellcheck=0.11
  - xlwt=1.3
