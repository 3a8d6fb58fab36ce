#!/usr/bin/env bash
# Installs the programs that some tests need, where it can. Those tests show as skipped without them.
# Once an install is tried, its failure is an error: CI must not pass by skipping.
set -euo pipefail

# test/deploy/tools.ts looks here too.
tools="${XDG_CACHE_HOME:-$HOME/.cache}/xrelay"
PATH="$PATH:/usr/sbin:$tools/debian/usr/bin"
export DEBIAN_FRONTEND=noninteractive

has() { command -v "$1" >/dev/null; }
say() { echo "xrelay setup: $*" >&2; }
is_root() { [ "$(id -u)" -eq 0 ]; }

# Unpacked and not installed, because Debian 12 has promtool in the server's package, which would start a service.
unpack_promtool() (
  mkdir -p "$tools/debian"
  cd "$(mktemp -d)"
  trap 'rm -r "$PWD"' EXIT
  if is_root; then chown _apt .; fi
  package=$(apt-cache search --names-only '^promtool$' | cut -d' ' -f1)
  apt-get download -qq "${package:-prometheus}"
  dpkg-deb --fsys-tarfile ./*.deb | tar -x -C "$tools/debian" ./usr/bin/promtool
)

from_apt() {
  local missing=() program
  for program in chromium pgbouncer sqlite3 promtool; do
    if [ "$program" = chromium ] && [ -n "${CHROMIUM_PATH:-}" ]; then continue; fi
    has "$program" || missing+=("$program")
  done
  if [ ${#missing[@]} -eq 0 ]; then return; fi

  if is_root && has apt-get; then apt-get update -qq; fi
  for program in "${missing[@]}"; do
    if [ "$program" = promtool ] && has apt-get; then
      say "installing $program"
      unpack_promtool
    elif is_root && has apt-get; then
      say "installing $program"
      apt-get install -y -qq -o DPkg::Lock::Timeout=300 --no-install-recommends "$program"
    else
      say "$program is not installed, so its tests cannot run"
    fi
  done
}

# Even where PATH has them: a GitHub runner's Helm is a major version behind the one whose messages the tests know.
from_conda_forge() {
  local bin="$tools/conda/bin" conda
  if [ -x "$bin/helm" ] && [ -x "$bin/docker-compose" ] && [ -x "$bin/actionlint" ]; then return; fi

  for conda in micromamba mamba conda "${CONDA:-/opt/conda}/bin/conda"; do
    has "$conda" || continue
    say "installing helm, docker-compose and actionlint"
    rm -rf "$tools/conda"
    "$conda" create -y -q -p "$tools/conda" --override-channels -c conda-forge kubernetes-helm docker-compose actionlint
    return
  done
  say "there is no micromamba or conda, so the tests need helm, docker-compose and actionlint on PATH"
}

from_apt
from_conda_forge
