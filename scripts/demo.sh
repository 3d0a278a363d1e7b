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
spare_model=HuggingFaceTB/SmolLM3-3B
context_tokens=8192
hub=${HF_ENDPOINT:-https://huggingface.co}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/switchboard
work=.demo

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
  make demo MODEL=HuggingFaceTB/SmolLM3-3B                     # converted here
  make demo MODEL=path/to/model.gguf"
  mv "$target.part" "$target"
}

# served OWNER/NAME/FILE: fails if the hub lacks or withholds the file, as some mirrors do.
served() {
  [[ -f $cache/models/$1 ]] && return
  local status
  status=$(curl --silent --head --location --max-time 20 --output /dev/null --write-out '%{http_code}' \
    "$hub/${1%/*}/resolve/main/${1##*/}") || true
  [[ $status != 40[134] ]]
}

# convert REPOSITORY: makes $gguf from the repository's safetensors.
convert() {
  [[ $gguf -nt scripts/convert_model.py ]] && return
  local file files=(model.safetensors) venv=$cache/venv
  if served "$1/model.safetensors.index.json"; then
    download "$1" model.safetensors.index.json
    read -rd '' -a files < <(grep -o 'model-[[:alnum:]-]*\.safetensors' "$cache/models/$1/model.safetensors.index.json" | sort -u) || true
  fi
  if served "$1/chat_template.jinja"; then
    files+=(chat_template.jinja)
  fi
  for file in config.json tokenizer.json tokenizer_config.json "${files[@]}"; do
    download "$1" "$file"
  done
  say "Converting $1 to GGUF, which takes about a minute"
  if ! "$venv/bin/python" -c 'import gguf' 2>/dev/null; then
    python3 -m venv "$venv" || die "converting a model needs Python 3.10 or later with venv; or choose a GGUF model"
    "$venv/bin/python" -m pip install --quiet 'gguf==0.19.*' numpy >&2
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
  fi
}

choose_model() {
  if served "$default_model"; then
    echo "$default_model"
  else
    say "The hub does not serve $default_model, so this uses $spare_model."
    echo "$spare_model"
  fi
}

# The bot reads the variables itself, so the key is never written down.
# shellcheck disable=SC2016
hosted_model() {
  echo '[model]'
  echo 'api_key = "${OPENAI_API_KEY}"'
  [[ -z ${OPENAI_BASE_URL:-} ]] || echo 'base_url = "${OPENAI_BASE_URL}"'
  [[ -z ${OPENAI_MODEL:-} ]] || echo 'name = "${OPENAI_MODEL}"'
}

# local_model OUTPUT_TOKENS
local_model() {
  cat <<TOML
[model]
base_url = "$url/v1"
name = "local"
tools = "schema"
context_tokens = $context_tokens
timeout = "5m" # a CPU reads a long prompt slowly
temperature = 0
max_output_tokens = $1

[router]
speculate = false # a second call at once would only slow the first
TOML
}

# sources MEMORY
sources() {
  cat <<TOML

[memory]
url = "$1"

[[databases]]
name = "shop"
url = "shop.sqlite"
definitions = "shop.toml"
description = "A coffee and tea shop: customers, products, orders and their items"

[search]
provider = "wikipedia"
TOML
}

# warm_up: has the server read the prompts of the router, the general expert and the SQL expert,
# by asking questions whose answers may take one token. They fail, and the prompts stay cached.
warm_up() {
  { local_model 1; sources warm-up.db; } >"$work/warm-up.toml"
  for question in 'Write a greeting for us.' 'sql: Which hour is the busiest?'; do
    ./bot ask --config "$work/warm-up.toml" -- "$question" </dev/null &>/dev/null || true
  done
  rm -f "$work"/warm-up.*
}

# await_warm_up PID: counts the seconds until it ends, or the person presses Enter.
await_warm_up() {
  local began=$SECONDS
  while kill -0 "$1" 2>/dev/null; do
    printf '\rThe model is reading its prompts, once: %d s. Press Enter to go on without waiting. ' $((SECONDS - began)) >&2
    read -rt 1 && break
  done
  printf '\r\033[K' >&2
}

introduce() {
  say '
This is a coffee and tea shop with two years of orders. Try:
  Which five products earned the most last month?
  And only in the app?
  지난달 채널별 매출을 알려 줘.
  Write a two-line thank-you note for our customers.
Under each answer about the shop stand the rows and the SQL that it came from.
'
}

cd "$(dirname "$0")/.."
# shellcheck source=scripts/llama-server.sh
source scripts/llama-server.sh
[[ -x ./bot ]] || die "./bot is missing; run: make demo"
warming=
trap '[[ -z $warming ]] || kill "$warming" 2>/dev/null || true; stop_server' EXIT
mkdir -p "$work"
rm -f "$work/shop.sqlite" # its dates follow the calendar
go run ./examples/shop "$work/shop.sqlite"
cp examples/shop/definitions.toml "$work/shop.toml"

if [[ -n ${OPENAI_API_KEY:-} && -z ${MODEL:-} ]]; then
  { hosted_model; sources switchboard.db; } >"$work/config.toml"
else
  have curl || die "curl is missing; install it, or set OPENAI_API_KEY"
  find_server
  find_model "${MODEL:-$(choose_model)}"
  start_server "$gguf" "$context_tokens"
  { local_model 768; sources switchboard.db; } >"$work/config.toml"
  if [[ -z ${Q:-} && -t 0 ]]; then
    warm_up &
    warming=$!
  fi
fi

if [[ -n ${Q:-} ]]; then
  ./bot ask --config "$work/config.toml" -- "$Q"
else
  introduce
  [[ -z $warming ]] || await_warm_up "$warming"
  ./bot chat --config "$work/config.toml"
fi
