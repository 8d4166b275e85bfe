# A template that takes longer to start than it has to. Its scripts only sleep and touch files, so they are harmless to
# run. Only what concerns them is here: a real template also has a machine that runs the agent.

terraform {
  required_providers {
    coder = {
      source  = "coder/coder"
      version = ">= 2.20.0"
    }
  }
}

resource "coder_agent" "main" {
  os             = "linux"
  arch           = "amd64"
  startup_script = "sleep 4"
}

resource "coder_script" "clone" {
  agent_id     = coder_agent.main.id
  display_name = "Clone the repository"
  run_on_start = true
  script       = "sleep 12 && touch ~/README.md"
}

resource "coder_script" "packages" {
  agent_id     = coder_agent.main.id
  display_name = "Install packages"
  run_on_start = true
  script       = "sleep 30"
}

resource "coder_script" "editor" {
  agent_id           = coder_agent.main.id
  display_name       = "Start the editor"
  run_on_start       = true
  start_blocks_login = true
  script             = "sleep 6"
}

resource "coder_script" "docs" {
  agent_id     = coder_agent.main.id
  display_name = "Build the docs"
  run_on_start = true
  script       = "sleep 8 && cat ~/README.md"
}

resource "coder_script" "preview" {
  agent_id     = coder_agent.main.id
  display_name = "Preview the docs"
  run_on_start = true
  script       = "sleep 2"
}

data "coder_script_order" "startup" {
  rule {
    run   = ["coder_script.packages"]
    after = ["coder_script.clone"]
  }

  rule {
    run   = ["coder_script.editor"]
    after = ["coder_script.clone", "coder_script.packages"]
  }

  rule {
    run   = ["coder_script.preview"]
    after = ["coder_script.docs"]
  }
}
