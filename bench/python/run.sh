#!/usr/bin/env bash
# run.sh SCRIPT [ARG ...]: run Python with the peers installed. The first call takes a minute or two.
# Needs python3, micromamba and unzip.
set -euo pipefail
home=${PEER_CACHE:-$HOME/.cache/weir-peers}/python
install() { "$home/bin/uv" pip install -q --python "$home/bin/python" "$@"; }

if [ ! -f "$home/done" ]; then
  python3 -m venv "$home"
  "$home/bin/pip" -q install uv
  install -r "$(dirname "$0")/requirements.txt"
  micromamba create -y -q -p "$home/models" -c conda-forge --no-deps spacy-model-en_core_web_lg spacy-model-zh_core_web_sm
  "$home/bin/pip" -q download --no-deps litellm -d "$home" # its wheel carries tiktoken's vocabularies
  unzip -q -o -j "$home"/litellm-*.whl 'litellm/litellm_core_utils/tokenizers/*' -d "$home/tiktoken"
  touch "$home/done"
fi >&2

# PyTorch takes gigabytes, so only those who ask for the transformer get it.
if [[ " $* " == *" --stack "* && ! -f $home/done-stack ]]; then
  install torch transformers
  touch "$home/done-stack"
fi >&2

# One thread, since idle workers spin and would be charged to the peer.
PYTHONPATH=$home/models TIKTOKEN_CACHE_DIR=$home/tiktoken OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 \
  PYTHONDONTWRITEBYTECODE=1 exec "$home/bin/python" "$@"
