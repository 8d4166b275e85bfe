terraform {
  required_providers {
    coder = {
      source  = "coder/coder"
      version = ">= 2.20.0"
    }
  }
}

variable "agent_id" {
  type = string
}

variable "url" {
  type = string
}

resource "coder_script" "configure" {
  agent_id     = var.agent_id
  display_name = "Configure git"
  run_on_start = true
  timeout      = 30
  script       = "git config --global credential.helper cache"
}

resource "coder_script" "clone" {
  agent_id     = var.agent_id
  display_name = "Clone the repository"
  run_on_start = true
  timeout      = 300
  script       = "test -d ~/project || git clone '${var.url}' ~/project"
}

data "coder_script_order" "git" {
  rule {
    run   = ["coder_script.clone"]
    after = ["coder_script.configure"]
  }
}
