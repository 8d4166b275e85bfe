#!/usr/bin/env bash
# Real Neovim, set up with the snippet in docs/editors.md. Needs nvim on PATH, and the binary in ORDERLINT.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir -p "$work/bin" "$work/config/nvim" "$work/my café/.git"
ln -s "$(realpath "${ORDERLINT:?set it to the orderlint binary}")" "$work/bin/orderlint"
awk '/^```$/ { inside = 0 } inside; /^```lua$/ { inside = 1 }' "$here/../../docs/editors.md" >"$work/config/nvim/init.lua"

cd "$work/my café"
cat >scripts.tf <<'END'
resource "coder_agent" "main" {}

resource "coder_script" "clone" {
  for_each     = toset(["api", "web"])
  agent_id     = coder_agent.main.id
  run_on_start = true
}

resource "coder_script" "install" {
  agent_id     = coder_agent.main.id
  run_on_start = true
}
END
cat >main.tf <<'END'
data "coder_script_order" "startup" {
  rule {
    run   = ["coder_script.install"]
    after = ["coder_script.clone"]
  }
}
END

# Neovim exits with 0 after an error in a command, so the script must reach its own `qall!` first.
PATH=$work/bin:$PATH XDG_CONFIG_HOME=$work/config XDG_DATA_HOME=$work/data XDG_STATE_HOME=$work/state \
  XDG_CACHE_HOME=$work/cache SCRIPT=$here/neovim.lua \
  nvim --headless -n main.tf -c 'lua dofile(vim.env.SCRIPT)' -c 'cquit' </dev/null
