# shellcheck shell=bash
# Starts, finds and stops the daemons of one cluster.

# wait_for SECONDS WHAT COMMAND...: if WHAT names a daemon, gives up as soon as it exits.
wait_for() {
  local deadline=$((SECONDS + $1)) what=$2
  shift 2
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || die "timed out waiting for $what"
    if [[ -f $DIR/run/$what.pid ]] && gone "$what"; then die "$what exited"; fi
    sleep 0.25
  done
}

# Prints a live process's start time, which tells it from a later one with the same PID.
start_time() {
  local stat
  if [[ -d /proc/self ]]; then
    { read -ra stat <"/proc/$1/stat"; } 2>/dev/null && [[ ${stat[2]} != Z ]] && echo "${stat[21]}"
  else
    ps -o lstart= -p "$1" | tr -d ' '
  fi
}

# spawn NAME COMMAND...: starts a daemon in its own process group, with an empty environment.
spawn() {
  local name=$1
  shift
  set -m
  env -i PATH="$PATH" "$@" </dev/null >>"$DIR/log/$name.log" 2>&1 &
  set +m
  echo "$! $(start_time $!)" >"$DIR/run/$name.pid"
  disown
}

# Prints the PID of a daemon, or fails if it is not running.
pid_of() {
  local pid started
  [[ -f $DIR/run/$1.pid ]] && read -r pid started <"$DIR/run/$1.pid" &&
    [[ -n $started && $(start_time "$pid") == "$started" ]] && echo "$pid"
}

gone() { ! pid_of "$1" >/dev/null; }

stop() {
  local pid
  if pid=$(pid_of "$1"); then
    kill -KILL -- "-$pid" || true # It may have ended just now.
    wait_for 20 "$1 to stop" gone "$1"
  fi
  rm -f "$DIR/run/$1.pid"
}

# The hub is the control plane's network namespace. Without nodes there is none.
hub_prefix() { ((NODES == 0)) || echo "nsenter --net=/proc/$(pid_of hub)/ns/net"; }
in_hub() { $(hub_prefix) "$@"; }
# shellcheck disable=SC2046
spawn_in_hub() { spawn "$1" $(hub_prefix) "${@:2}"; }
