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
usage() { sed -n '3,4s/^# *//p' "$0" >&2; exit 2; }
# The pid file may be stale: only a process started with this DIR's link to the model counts.
alive() { [ -f "$dir/pid" ] && ps -ww -o args= -p "$(cat "$dir/pid")" | grep -qF "$dir/model.gguf"; }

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

start() {
  local port=$1
  if alive; then echo "already running" >&2; exit 1; fi
  mkdir -p "$cache"
  install_server >&2
  convert_model >&2
  ln -sf "$model" "$dir/model.gguf"
  : > "$dir/log"
  # One thread, because llama.cpp's threads spin on each other and crawl on shared cores.
  # Descriptors 3-9 are closed so that the server holds none of its caller's files.
  OMP_NUM_THREADS=1 MKL_NUM_THREADS=1 nohup "$server/bin/llama-server" -m "$dir/model.gguf" --host 127.0.0.1 --port "$port" -c 8192 -t 1 \
    >> "$dir/log" 2>&1 < /dev/null 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&- &
  echo $! > "$dir/pid"
  for _ in $(seq 1200); do
    kill -0 $! 2> /dev/null || break
    # The log comes first: if the port is taken, another server would answer the health check.
    if grep -q 'listening on' "$dir/log" && curl -fs --noproxy '*' -m 2 -o /dev/null "http://127.0.0.1:$port/health"; then
      echo "http://127.0.0.1:$port/v1"
      return
    fi
    sleep 0.1
  done
  tail -n 30 "$dir/log" >&2
  stop
  exit 1
}

stop() {
  if alive; then
    kill "$(cat "$dir/pid")"
    for _ in $(seq 100); do alive || break; sleep 0.1; done
    if alive; then kill -9 "$(cat "$dir/pid")"; fi
    sleep 0.3 # its arguments leave the process list just before it has finished exiting
  fi
  rm -f "$dir/pid"
}

case ${1:-} in
  start) [ $# -eq 3 ] || usage; mkdir -p "$2"; dir=$(cd "$2" && pwd); start "$3" ;;
  stop) [ $# -eq 2 ] || usage; [ -d "$2" ] || exit 0; dir=$(cd "$2" && pwd); stop ;;
  *) usage ;;
esac
