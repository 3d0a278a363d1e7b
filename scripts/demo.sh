#!/usr/bin/env bash
# Opens ./bot on a sample shop database, or asks it the one question in Q.
#
# The model is OpenAI's if OPENAI_API_KEY is set (see also OPENAI_BASE_URL and OPENAI_MODEL).
# Otherwise, or if MODEL is set, it runs on this machine. MODEL is one of:
#   OWNER/NAME-GGUF        a Hugging Face repository, whose file NAME-Q4_K_M.gguf is used
#   OWNER/NAME/FILE.gguf   one file of a repository
#   OWNER/NAME             a SmolLM model in safetensors, which is converted
#   PATH.gguf              a file on this machine
set -euo pipefail

default_model=unsloth/Qwen3.5-4B-GGUF/Qwen3.5-4B-Q4_K_M.gguf
spare_model=HuggingFaceTB/SmolLM2-1.7B-Instruct
context_tokens=8192
hub=${HF_ENDPOINT:-https://huggingface.co}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/switchboard
work=.demo
server_pid=

say() { printf '%s\n' "$*" >&2; }
die() { say "demo: $*"; exit 1; }
have() { command -v "$1" >/dev/null; }

# download REPOSITORY FILE: fetches the file once, carrying on where an earlier try stopped.
download() {
  local target=$cache/models/$1/$2
  [[ -f $target ]] && return
  mkdir -p "$(dirname "$target")"
  say "Downloading $2 of $1"
  curl --fail --location --retry 3 --continue-at - --progress-bar --output "$target.part" "$hub/$1/resolve/main/$2" ||
    die "could not download $2 of $1.
Run this again to resume, set OPENAI_API_KEY, or choose another model:
  make demo MODEL=Qwen/Qwen3-1.7B-GGUF/Qwen3-1.7B-Q8_0.gguf    # a smaller one
  make demo MODEL=HuggingFaceTB/SmolLM2-1.7B-Instruct          # converted here; its SQL is often wrong
  make demo MODEL=path/to/model.gguf"
  mv "$target.part" "$target"
}

# convert REPOSITORY: makes $gguf from the repository's safetensors.
convert() {
  [[ $gguf -nt scripts/convert_model.py && $gguf -nt scripts/chatml_tools.jinja ]] && return
  local file venv=$cache/venv
  for file in config.json tokenizer.json tokenizer_config.json model.safetensors; do
    download "$1" "$file"
  done
  say "Converting $1 to GGUF"
  if ! "$venv/bin/python" -c 'import gguf, safetensors' 2>/dev/null; then
    python3 -m venv "$venv" || die "converting a model needs Python 3.10 or later with venv; or choose a GGUF model"
    "$venv/bin/python" -m pip install --quiet 'gguf==0.19.*' numpy safetensors >&2
  fi
  "$venv/bin/python" scripts/convert_model.py "$cache/models/$1" "$gguf"
}

# find_model MODEL: sets $gguf to the model's file.
find_model() {
  local repository file
  if [[ -f $1 ]]; then
    gguf=$1
    return
  fi
  [[ $1 =~ ^([[:alnum:]][[:alnum:]._-]*/[[:alnum:]][[:alnum:]._-]*)(/(.+\.gguf))?$ ]] ||
    die "MODEL=$1 is neither a file nor a Hugging Face name such as $default_model"
  repository=${BASH_REMATCH[1]} file=${BASH_REMATCH[3]}
  [[ $repository != *.gguf ]] || die "MODEL=$1: no such file"
  if [[ -z $file && $repository == *-GGUF ]]; then
    file=$(basename "$repository" -GGUF)-Q4_K_M.gguf
  fi
  gguf=$cache/models/$repository/${file:-${repository#*/}.gguf}
  if [[ -n $file ]]; then
    download "$repository" "$file"
  else
    convert "$repository"
    say "This model manages simple questions only. Begin one with sql: or general: to choose the expert."
  fi
}

# choose_model: prints the default model, or the spare if the hub withholds it, as some mirrors do.
choose_model() {
  local status=200
  [[ -f $cache/models/$default_model ]] ||
    status=$(curl --silent --head --location --max-time 20 --output /dev/null --write-out '%{http_code}' \
      "$hub/${default_model%/*}/resolve/main/${default_model##*/}") || true
  if [[ $status == 40[134] ]]; then
    say "The hub does not serve $default_model ($status), so this uses $spare_model."
    echo "$spare_model"
  else
    echo "$default_model"
  fi
}

# install_server: puts llama-server on PATH.
install_server() {
  PATH=$PATH:$cache/llama.cpp/bin
  have llama-server && return
  local manager package=llama.cpp
  # On Linux the solver may otherwise pick gigabytes of GPU libraries.
  [[ $(uname) == Linux ]] && package='llama.cpp=*=cpu*'
  for manager in micromamba mamba conda brew; do
    have "$manager" || continue
    say "Installing llama.cpp with $manager"
    if [[ $manager == brew ]]; then
      brew install llama.cpp >&2 || continue
    else
      "$manager" create --yes --quiet --prefix "$cache/llama.cpp" --override-channels --channel conda-forge "$package" >&2 || continue
    fi
    have llama-server && return
  done
  die "llama-server is missing. Install llama.cpp, or one of micromamba, conda and Homebrew; or set OPENAI_API_KEY."
}

# start_server: serves $gguf on loopback and sets $url.
start_server() {
  local port=18080
  while (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do port=$((port + 1)); done
  url=http://127.0.0.1:$port
  say "Starting $(basename "$gguf") (log: $work/llama-server.log)"
  # In a process group of its own, it survives the Ctrl-C that stops one answer.
  set -m
  # The router and the expert have a slot each, so both prompts stay cached.
  # Flash attention makes a long prompt several times slower on a CPU.
  llama-server --model "$gguf" --alias local --host 127.0.0.1 --port "$port" --ctx-size $((2 * context_tokens)) \
    --parallel 2 --jinja --reasoning off --cache-ram 512 --flash-attn off --no-webui --offline </dev/null >"$work/llama-server.log" 2>&1 &
  server_pid=$!
  set +m
  until curl --fail --silent --noproxy '*' --max-time 2 --output /dev/null "$url/health"; do
    kill -0 "$server_pid" 2>/dev/null || die "llama-server stopped:"$'\n'"$(tail -n 5 "$work/llama-server.log")"
    sleep 0.2
  done
}

stop_server() {
  [[ -n $server_pid ]] || return 0
  kill "$server_pid" 2>/dev/null || true
  wait "$server_pid" 2>/dev/null || true
}

# The bot reads the variables itself, so the key is never written down.
# shellcheck disable=SC2016
hosted_model() {
  echo '[model]'
  echo 'api_key = "${OPENAI_API_KEY}"'
  [[ -z ${OPENAI_BASE_URL:-} ]] || echo 'base_url = "${OPENAI_BASE_URL}"'
  [[ -z ${OPENAI_MODEL:-} ]] || echo 'name = "${OPENAI_MODEL}"'
}

local_model() {
  cat <<TOML
[model]
base_url = "$url/v1"
name = "local"
context_tokens = $context_tokens
timeout = "5m" # a CPU reads a long prompt slowly
temperature = 0
max_output_tokens = 768

[router]
speculate = false # a second call at once would only slow the first
TOML
}

sources() {
  cat <<TOML

[memory]
url = "switchboard.db"

[[databases]]
name = "shop"
url = "shop.sqlite"
description = "A coffee and tea shop: customers, products, orders and their items"

[search]
provider = "wikipedia"
TOML
}

cd "$(dirname "$0")/.."
[[ -x ./bot ]] || die "./bot is missing; run: make demo"
trap stop_server EXIT
mkdir -p "$work"
rm -f "$work/shop.sqlite" # its dates follow the calendar
go run ./examples/shop "$work/shop.sqlite"

if [[ -n ${OPENAI_API_KEY:-} && -z ${MODEL:-} ]]; then
  { hosted_model; sources; } >"$work/config.toml"
else
  have curl || die "curl is missing; install it, or set OPENAI_API_KEY"
  install_server
  find_model "${MODEL:-$(choose_model)}"
  start_server
  { local_model; sources; } >"$work/config.toml"
fi

if [[ -n ${Q:-} ]]; then
  ./bot ask --config "$work/config.toml" -- "$Q"
else
  say 'Try: "Which five products earned the most last month?"'
  ./bot chat --config "$work/config.toml"
fi
