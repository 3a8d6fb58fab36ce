#!/usr/bin/env bash
# Installs the programs that some tests need, where it can. Those tests show as skipped without them.
set -uo pipefail

missing=()
for program in chromium pgbouncer sqlite3; do
  if [ "$program" = chromium ] && [ -n "${CHROMIUM_PATH:-}" ]; then continue; fi
  PATH="$PATH:/usr/sbin" command -v "$program" >/dev/null || missing+=("$program")
done
[ ${#missing[@]} -eq 0 ] && exit 0

if [ "$(id -u)" -ne 0 ] || ! command -v apt-get >/dev/null; then
  echo "xrelay setup: not installed, so their tests will be skipped: ${missing[*]}" >&2
  exit 0
fi

# Here a failure is an error: CI must not pass by skipping.
echo "xrelay setup: installing ${missing[*]}" >&2
export DEBIAN_FRONTEND=noninteractive
apt-get update -qq && apt-get install -y -qq -o DPkg::Lock::Timeout=300 --no-install-recommends "${missing[@]}"
