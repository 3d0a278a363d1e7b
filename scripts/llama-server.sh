# Finds or installs a llama-server, and runs it on loopback. demo.sh sources this file,
# and gives it $cache, $work, say, die and have.
# shellcheck shell=bash disable=SC2154

# find_server: sets the array $server to the command that starts llama-server.
find_server() {
  server=(llama-server)
  have llama-server && return
  if have brew; then
    say "Installing llama.cpp with Homebrew"
    brew install llama.cpp >&2 && return
  fi
  from_debian && return
  from_conda && return
  die "llama-server is missing. Install llama.cpp, or one of Homebrew, micromamba and conda; or set OPENAI_API_KEY."
}

# from_debian: uses the build in Debian unstable, which picks the processor's best instructions.
# It is unpacked in the cache beside its own C library, so the system is not changed.
from_debian() {
  local root=$cache/llama.cpp-debian libraries
  [[ -d $root ]] || unpack_debian "$root" || return
  libraries=$(dirname "$(compgen -G "$root/usr/lib/*/libggml.so.0")")
  server=("$libraries"/ld-linux*.so.? --library-path "$libraries:$libraries/llama" "$root/usr/bin/llama-server")
  "${server[@]}" --version &>/dev/null
}

# unpack_debian ROOT: fetches the packages from the mirror that this system uses, checking Debian's signature.
unpack_debian() (
  have apt-get || exit
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m 1 '/debian/$') || exit
  say "Fetching Debian's build of llama.cpp"
  scratch=$(mkdir -p "$cache" && mktemp -d "$cache/apt.XXXXXX") && cd "$scratch" || exit
  trap 'rm -rf "$scratch"' EXIT
  mkdir -p lists/partial archives/partial root && : >status
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror unstable main" >sources.list
  apt=(apt-get -qq -o "Dir::Etc::sourcelist=$scratch/sources.list" -o Dir::Etc::sourceparts=- -o "Dir::Cache=$scratch"
    -o "Dir::State::lists=$scratch/lists" -o "Dir::State::status=$scratch/status" -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)"
    -o Acquire::Languages=none -o Acquire::IndexTargets::deb::DEP-11::DefaultEnabled=false)
  "${apt[@]}" update >&2 && "${apt[@]}" install --download-only --no-install-recommends --yes llama.cpp-tools >&2 || exit
  for package in archives/*.deb; do dpkg --extract "$package" root || exit; done
  # ggml looks for its processor backends beside the program that was started, which is the loader.
  for libraries in root/usr/lib/*/ggml/..; do (cd "$libraries" && ln -s ggml/backends*/*.so .) || exit; done
  mv root "$1"
)

from_conda() {
  local manager package=llama.cpp prefix=$cache/llama.cpp
  # On Linux the solver may otherwise pick gigabytes of GPU libraries.
  [[ $(uname) == Linux ]] && package='llama.cpp=*=cpu*'
  for manager in micromamba mamba conda; do
    [[ ! -x $prefix/bin/llama-server ]] && have "$manager" || continue
    say "Installing llama.cpp with $manager"
    "$manager" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$package" >&2 || continue
  done
  server=("$prefix/bin/llama-server")
  [[ -x ${server[0]} ]]
}

# start_server GGUF TOKENS: serves the model on loopback and sets $url.
start_server() {
  local port=18080 log=$work/llama-server.log
  while (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do port=$((port + 1)); done
  url=http://127.0.0.1:$port
  say "Starting $(basename "$1") (log: $log)"
  # conda's builds for x86 leave out AVX, and generate over five times slower.
  if [[ $(uname -m) == x86_64 && -d $(dirname "$(command -v "${server[0]}")")/../conda-meta ]]; then
    say "This llama-server does not use the processor's vector instructions. For a fast one: brew install llama.cpp"
  fi
  # In a process group of its own, it survives the Ctrl-C that stops one answer.
  set -m
  # With one slot, a question waits for the warm-up and does not repeat it; --cache-ram keeps the other prompts.
  # Flash attention makes a long prompt several times slower on a CPU.
  "${server[@]}" --model "$1" --alias local --host 127.0.0.1 --port "$port" --ctx-size "$2" --parallel 1 \
    --jinja --reasoning off --cache-ram 1024 --flash-attn off --no-webui --offline </dev/null >"$log" 2>&1 &
  server_pid=$!
  set +m
  until curl --fail --silent --noproxy '*' --max-time 2 --output /dev/null "$url/health"; do
    kill -0 "$server_pid" 2>/dev/null || die "llama-server stopped:"$'\n'"$(tail -n 5 "$log")"
    sleep 0.2
  done
}

stop_server() {
  [[ -n ${server_pid:-} ]] || return 0
  kill "$server_pid" 2>/dev/null || true
  wait "$server_pid" 2>/dev/null || true
}
