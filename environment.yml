# Everything that the build, the tests and the linters need. `make` installs it in .env.
name: hailpinn
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx=16.2
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - libtorch=2.14.*=cpu_mkl*
  - eigen=5.0
  - openmpi=5.0
  # matio is built against HDF5 1.14 alone, and HighFive 3.3 against HDF5 2.
  - hdf5=1.14.*=nompi*
  - highfive=3.2
  - libmatio=1.5
  # 4.2 brings a GoogleTest of its own, which overwrites the one below.
  - minizip=4.0
  - expat=2.8
  - zlib=1.3
  - symengine=0.14
  - libboost-devel=1.91
  - tomlplusplus=3.3
  - nlohmann_json=3.12
  - gtest=1.18
  # clang-tidy finds no headers unless clang has the same major version.
  - clang=22.1
  - clang-tools=22.1
  - python=3.14
  - setuptools=84
  - pytest=9.1
  - scipy=1.18
  - h5py=3.16
  - h5netcdf=1.8
  - xarray=2026.9
  - pandas=3.0
  - matplotlib-base=3.11
  - pillow=12.3
  - jinja2=3.1
  - ruff=0.16
  - mypy=1.20
