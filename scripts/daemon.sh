# shellcheck shell=bash
# Sourced by the scripts that keep one server in the background. They set $dir, which holds its pid file, and
# $mark, a file in $dir that the server's arguments name.

usage() { sed -n '3,4s/^# *//p' "$0" >&2; exit 2; }

# The pid file may be stale: only a process started with this DIR's mark counts.
alive() { [ -f "$dir/pid" ] && ps -ww -o args= -p "$(cat "$dir/pid")" | grep -qF "$dir/$mark"; }

# launch READY COMMAND... starts the server, and waits until the function READY succeeds.
launch() {
  local ready=$1; shift
  : > "$dir/log"
  # Descriptors 3-9 are closed so that the server holds none of its caller's files.
  nohup "$@" >> "$dir/log" 2>&1 < /dev/null 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&- &
  echo $! > "$dir/pid"
  for _ in $(seq 1200); do
    kill -0 $! 2> /dev/null || break
    if "$ready"; then return; fi
    sleep 0.1
  done
  tail -n 30 "$dir/log" >&2
  stop
  exit 1
}

# stop gives the server 30 s to end by itself.
stop() {
  if alive; then
    kill "$(cat "$dir/pid")"
    for _ in $(seq 300); do alive || break; sleep 0.1; done
    if alive; then kill -9 "$(cat "$dir/pid")"; fi
    sleep 0.3 # its files and ports are released just after it leaves the process list
  fi
  rm -f "$dir/pid"
}

# main runs the script's own start, with $port set and any further arguments, or stop.
main() {
  case ${1:-} in
    start)
      [ $# -ge 3 ] || usage
      mkdir -p "$2"
      dir=$(cd "$2" && pwd) port=$3
      if alive; then echo "already running" >&2; exit 1; fi
      shift 3
      start "$@"
      ;;
    stop) [ $# -eq 2 ] || usage; [ -d "$2" ] || exit 0; dir=$(cd "$2" && pwd); stop ;;
    *) usage ;;
  esac
}
