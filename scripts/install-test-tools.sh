#!/usr/bin/env bash
# Installs the programs that some tests need, where it can. Those tests show as skipped without them.
# Once an install is tried, its failure is an error: CI must not pass by skipping.
set -euo pipefail

# test/deploy/tools.ts looks here too.
tools="${XDG_CACHE_HOME:-$HOME/.cache}/xrelay"
PATH="$PATH:/usr/sbin:$tools/conda/bin:$tools/debian/usr/bin"
export DEBIAN_FRONTEND=noninteractive

has() { command -v "$1" >/dev/null; }
say() { echo "xrelay setup: $*" >&2; }

missing=()
for program in chromium pgbouncer sqlite3 promtool; do
  if [ "$program" = chromium ] && [ -n "${CHROMIUM_PATH:-}" ]; then continue; fi
  has "$program" || missing+=("$program")
done

# Unpacked and not installed, because Debian 12 has promtool in the server's package, which would start a service.
unpack_promtool() (
  mkdir -p "$tools/debian"
  cd "$(mktemp -d)"
  trap 'rm -r "$PWD"' EXIT
  chown _apt .
  package=$(apt-cache search --names-only '^promtool$' | cut -d' ' -f1)
  apt-get download -qq "${package:-prometheus}"
  dpkg-deb --fsys-tarfile ./*.deb | tar -x -C "$tools/debian" ./usr/bin/promtool
)

if [ ${#missing[@]} -gt 0 ]; then
  if [ "$(id -u)" -eq 0 ] && has apt-get; then
    say "installing ${missing[*]}"
    apt-get update -qq
    for program in "${missing[@]}"; do
      if [ "$program" = promtool ]; then
        unpack_promtool
      else
        apt-get install -y -qq -o DPkg::Lock::Timeout=300 --no-install-recommends "$program"
      fi
    done
  else
    say "not installed, so their tests cannot run: ${missing[*]}"
  fi
fi

if ! has helm || ! has docker-compose; then
  if has micromamba; then
    say "installing helm and docker-compose"
    micromamba create -y -q -p "$tools/conda" --override-channels -c conda-forge kubernetes-helm docker-compose
  else
    say "helm or docker-compose is not installed, and there is no micromamba, so their tests cannot run"
  fi
fi
