name: lecturekit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - ipywidgets>=8.1
  - joblib>=1.4
  - matplotlib-base>=3.9
  - narwhals>=2.0
  - numba>=0.61
  - numpy>=2.0
  - pandas>=2.2.2
  - psutil>=6.0
  - scikit-learn>=1.6
  - scipy>=1.14
  - statsmodels>=0.14.4
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - hatchling>=1.27
  - jinja2>=3.1
  - jupyterlab>=4.2
  - hypothesis>=6.100
  - nbval>=0.11
  - pytest>=8.2
  - pytest-xdist>=3.8
  - pyyaml>=6.0.1
  - pip
  - pip:
      - -e .
