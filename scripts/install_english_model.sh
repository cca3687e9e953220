#!/usr/bin/env bash
# Installs spaCy's English model, which is not on PyPI, for the Python that is named.
# It comes from conda-forge if micromamba is at hand, and otherwise through spaCy's own download.
set -euo pipefail
python=${1:-python}
model=en_core_web_sm

if "$python" -c "import importlib.util as util, sys; sys.exit(not util.find_spec('$model'))"; then
    exit
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
if command -v micromamba >/dev/null &&
    micromamba create --quiet --yes --prefix "$scratch/env" --channel conda-forge --no-deps "spacy-model-$model=3.8"; then
    site=$("$python" -c "import sysconfig; print(sysconfig.get_path('purelib'))")
    package=$(find "$scratch/env" -type d -name "$model" -print -quit)
    cp -RL "$package"-*.dist-info "$package" "$site"
else
    "$python" -m spacy download "$model"
fi
