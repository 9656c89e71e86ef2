# For Windows and Binder. tests/project checks that this list matches pyproject.toml.
name: confidence-lab
channels:
  - conda-forge
dependencies:
  - python=3.12
  - altair=6.3
  - anywidget=0.11
  - charset-normalizer
  - ipywidgets=8.1
  - jupyterlab
  - lazy-loader
  - numba=0.68
  - numpy
  - pandas=3.0
  - pillow
  - platformdirs
  - pooch
  - pyarrow
  - python-calamine=0.6
  - scipy
  - statsmodels
  - tqdm
  - vl-convert-python=1.9
  - pip
  - pip:
      - clevercsv==0.8.5
      - mixedlm==1.3.0
      - pyreadstat==1.3.9
      - -e .
