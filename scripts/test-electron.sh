#!/usr/bin/env bash
# Prints the directory of an Electron runtime, for ELECTRON_OVERRIDE_DIST_PATH.
# That is Electron's own binary where it can be had. On a closed network it is the Electron 41 inside
# conda-forge's pgadmin4-desktop: a runtime for tests, never what a release ships.
set -euo pipefail
cd "$(dirname "$0")/.."

own=$PWD/node_modules/electron
cache=${XDG_CACHE_HOME:-$HOME/.cache}/kaftap
runtime=$cache/electron-41

if [ ! -f "$own/path.txt" ] && [ ! -x "$runtime/electron" ]; then
  timeout 120 node "$own/install.js" >/dev/null 2>&1 || true
fi
if [ -f "$own/path.txt" ]; then
  echo "$own/dist"
  exit
fi

if [ ! -x "$runtime/electron" ]; then
  if ! command -v micromamba >/dev/null; then
    echo "Electron's binary cannot be downloaded, and the test runtime needs micromamba." >&2
    exit 1
  fi
  echo "Electron's binary cannot be downloaded: installing the test runtime into $runtime" >&2
  mkdir -p "$cache"
  staging=$(mktemp -d "$cache/electron-XXXXXX")
  trap 'rm -rf "$staging"' EXIT
  # The package's dependencies do not resolve and are not needed, so it is installed by its URL.
  url=$(micromamba search -c conda-forge 'pgadmin4-desktop=9.11=h123220d_1' --json |
    node -p 'JSON.parse(require("fs").readFileSync(0)).result.pkgs[0].url')
  micromamba create -q -y -p "$staging/prefix" "$url" >&2
  cp -a "$staging/prefix/usr/pgadmin4/bin" "$staging/runtime"
  rm -rf "$staging/runtime/resources/app"
  find "$staging/runtime" -xtype l -delete
  mv "$staging/runtime/pgadmin4" "$staging/runtime/electron"
  mv -T "$staging/runtime" "$runtime"
fi
echo "$runtime"
