# rattler-build build --recipe conda/recipe.yaml --channel conda-forge
context:
  version: "0.3.0"

package:
  name: graphveil
  version: ${{ version }}

source:
  path: ..

build:
  number: 0
  script:
    - >-
      cmake $CMAKE_ARGS -S . -B build -G Ninja -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_INSTALL_PREFIX="$PREFIX"
      -DGRAPHVEIL_PYTHON="$PREFIX/bin/python" -DGRAPHVEIL_PYTHON_DIR="${SP_DIR#"$PREFIX"/}"
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build

# The versions are those of environment.yml.
requirements:
  build:
    - cmake 4.*
    - cxx-compiler 2.0.*
    - git
    - ninja
    - pkg-config
  host:
    - eigen 5.0.*
    - freexl 2.0.*
    - hdf5 1.14.6.* mpi_openmpi*
    - highfive 3.2.*
    - libarchive 3.8.*
    - libboost-devel 1.86.*
    - libcurl 8.*
    - libfaiss 1.9.* *cpu
    - libhwy 1.4.*
    - liblapacke 3.11.*
    - libparquet 25.*
    - librdkit-dev 2025.09.*
    - libsodium 1.0.*
    - libtorch 2.14.* cpu*
    - nlohmann_json 3.12.*
    - openmpi 5.0.*
    - petsc 3.25.* real*
    - pugixml 1.15.*
    - python 3.13.*
    - slepc 3.25.* real*
    - tomlplusplus 3.3.*
    - xxhash 0.8.*
  run:
    - h5py 3.*
    - libfaiss 1.9.* *cpu
    - librdkit 2025.09.*
    - matplotlib-base 3.*
    - pandas 3.*
    - python

tests:
  - script:
      - graphveil sweep demo -o out --seed 0
      - graphveil-report out
      - graphveil-submit --help
      - python -c "from graphveil.report import load; assert set(load('out')['cloak'].status) == {'ok'}"

about:
  summary: Cloaks graph data against GNN training, and clusters across sites without pooling their rows
  license: MIT
  license_file: LICENSE
