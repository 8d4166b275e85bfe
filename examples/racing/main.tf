# A template whose scripts race: all three start at once, and two of them need the work of another.
# The machine that runs the agent is in workspace.tf.

terraform {
  required_providers {
    coder = {
      source  = "coder/coder"
      version = ">= 2.5.0"
    }
  }
}

resource "coder_agent" "main" {
  os                      = "linux"
  arch                    = "amd64"
  startup_script_behavior = "blocking"

  # A restarted workspace has the code already.
  startup_script = <<-EOT
    #!/bin/sh
    test -d ~/shop || git clone https://git.example.com/shop.git ~/shop
  EOT
}

resource "coder_script" "tools" {
  agent_id     = coder_agent.main.id
  display_name = "Install pnpm"
  run_on_start = true
  timeout      = 120
  script       = "npm install -g pnpm"
}

resource "coder_script" "packages" {
  agent_id     = coder_agent.main.id
  display_name = "Install packages"
  run_on_start = true
  script       = <<-EOT
    #!/bin/sh
    set -e
    cd ~/shop
    pnpm install
  EOT
}
