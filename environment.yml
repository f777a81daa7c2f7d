# From the root of a checkout: conda env create -f environment.yml && conda activate tickscope && tickscope lab
name: tickscope
channels:
  - conda-forge
dependencies:
  - python >=3.11
  - anywidget >=0.11
  - click >=8.2
  - cloudpickle
  - cryptography
  - dask-core >=2025.1
  - distributed >=2025.1
  - filelock >=3.13
  - imageio-ffmpeg >=0.5
  - ipykernel >=7
  - ipywidgets >=8.1
  - jinja2 >=3.1
  - jupyterlab >=4.4
  - lazy-loader >=0.4
  - markdown-it-py >=3
  - nbval
  - numba >=0.61,<0.69
  - numpy >=2
  - pandas >=3
  - plotly >=6
  - py7zr >=1
  - pyarrow >=18
  - pydantic >=2.11
  - python-tzdata
  - python-calamine >=0.3
  - pyyaml >=6
  - sortedcontainers >=2.4
  - tqdm >=4.66
  - pip
  - pip:
      - playwright
      - --editable .
