#!/usr/bin/env bash
# A real llama.cpp server on loopback, for CI. Its model tests the protocol, not quality. Needs micromamba, python3 and curl.
#   llm.sh start DIR PORT   prints the base URL, for WEIR_TEST_LLM_URL; the first start installs the server and the model
#   llm.sh stop DIR
set -euo pipefail
cache=${PEER_CACHE:-$HOME/.cache/weir-peers}
version=${LLAMA_VERSION:-9222}
server=$cache/llama.cpp-$version
repository=HuggingFaceTB/SmolLM2-135M-Instruct
model=$cache/${repository#*/}.gguf
mark=model.gguf
. "$(dirname "$0")/daemon.sh"

install_server() {
  [ -f "$server/done" ] && return
  rm -rf "$server"
  micromamba create -y -q -p "$server" --override-channels -c conda-forge "llama.cpp=$version=cpu*"
  touch "$server/done"
}

convert_model() {
  [ -f "$model" ] && return
  work=$(mktemp -d "$cache/convert.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  python3 -m venv "$work/env"
  "$work/env/bin/pip" -q install --no-compile gguf==0.19.0 huggingface_hub==2.9.0
  "$work/env/bin/hf" download "$repository" config.json tokenizer.json tokenizer_config.json model.safetensors --local-dir "$work/source"
  "$work/env/bin/python" "$(dirname "$0")/togguf.py" "$work/source" "$work/model.gguf"
  mv "$work/model.gguf" "$model" # last, so that an interrupted conversion is never taken for a model
}

# The log comes first: if the port is taken, another server would answer the health check.
ready() { grep -q 'listening on' "$dir/log" && curl -fs --noproxy '*' -m 2 -o /dev/null "http://127.0.0.1:$port/health"; }

start() {
  [ $# -eq 0 ] || usage
  mkdir -p "$cache"
  install_server >&2
  convert_model >&2
  ln -sf "$model" "$dir/model.gguf"
  # One thread, because llama.cpp's threads spin on each other and crawl on shared cores.
  OMP_NUM_THREADS=1 MKL_NUM_THREADS=1 launch ready "$server/bin/llama-server" -m "$dir/model.gguf" --host 127.0.0.1 --port "$port" -c 8192 -t 1
  echo "http://127.0.0.1:$port/v1"
}

main "$@"
