# All that building and running panelboot takes, without root. See docs/install.md.
name: panelboot
channels:
  - conda-forge
dependencies:
  - gcc>=16
  - gxx>=16
  - cmake>=4.4
  - ninja
  - openmpi
  - hdf5
  - eigen
  - nlohmann_json
  - fmt
  - cli11
  - openssl
  - xxhash
