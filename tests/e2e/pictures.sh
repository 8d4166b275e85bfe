#!/usr/bin/env bash
# Gives our pictures to Graphviz, to Mermaid and to an XML parser. Needs ORDERLINT, dot, node and npm.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
: "${ORDERLINT:?set ORDERLINT to the binary}"

packages=(mermaid@13.0.0 jsdom@29.1.1)
tools=${ORDERLINT_CI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/orderlint-ci}/mermaid
if [[ ! -f $tools/.stamp || $(<"$tools/.stamp") != "${packages[*]}" ]]; then
  mkdir -p "$tools"
  npm install --prefix "$tools" --ignore-scripts --no-audit --no-fund --loglevel error "${packages[@]}"
  echo "${packages[*]}" >"$tools/.stamp"
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# Node looks for packages beside the script.
ln -s "$tools/node_modules" "$work/node_modules"
cp "$here/pictures.mjs" "$work"
node "$work/pictures.mjs" "$work/template" "$here/../../examples"
