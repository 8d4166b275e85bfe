#!/usr/bin/env bash
# The packaged extension in real code-server, driven by a real browser. Needs what .ci/run installs: code-server and
# Node.js 22 in EDITOR_TOOLS, the extension's packages, and the browser in CHROMIUM. Screenshots go to target/screenshots.
source "$(dirname "$0")/support.bash"
PATH=${EDITOR_TOOLS:?set it to the folder that has code-server}:$PATH
extension=$root/editors/vscode

[[ $("$ORDERLINT" --version) == "orderlint $(jq -r .version "$extension/package.json") "* ]] ||
  fail 'the extension and the program must have one version'

# Packing the debugging symbols would take longer than the test.
strip -o orderlint "$ORDERLINT"
npm --prefix "$extension" run --silent package -- --program orderlint --out orderlint.vsix

mkdir -p "$root/target/screenshots"
node "$extension/test/extension.mts" "$scratch/orderlint.vsix" "$scratch" "$root/target/screenshots"
