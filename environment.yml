# Builds sf95c from conda-forge, on systems other than Debian 12. docs/install.md has the commands.
name: sf95c
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - c-compiler  # for cpp, which .F files need at run time
  - cmake>=3.25
  - ninja
  - help2man
  - antlr=4.13.1
  - antlr-cpp-runtime=4.13.1
  - eigen
  - isl
  - libboost-devel
  - libhwy
  - fmt
  - spdlog
  - cli11
  - tomlplusplus
  - nlohmann_json
  # The Python package and the tutorials
  - python>=3.10
  - pip
  - setuptools
  - wheel
  - pandas
  - matplotlib-base
  - optuna
