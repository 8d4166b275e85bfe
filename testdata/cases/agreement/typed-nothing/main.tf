data "coder_workspace" "me" {}

resource "coder_agent" "main" {
  os   = "linux"
  arch = "amd64"
}

variable "names" {
  type    = list(string)
  default = []
}

locals {
  unset = null
}

resource "coder_script" "a" {
  agent_id     = coder_agent.main.id
  display_name = "a"
  script       = "true"
  run_on_start = true
}

resource "coder_script" "b" {
  agent_id     = coder_agent.main.id
  display_name = "b"
  script       = "true"
  run_on_start = true
}

data "coder_script_order" "one" {
  rule {
    run   = ["coder_script.a"]
    after = ["coder_script.b"]
  }
}

data "coder_script_order" "two" {
  count = var.names == tolist([]) ? 1 : 0
  rule {
    run   = ["coder_script.b"]
    after = ["coder_script.a"]
  }
}

data "coder_script_order" "three" {
  count = true && local.unset ? 1 : 0
  rule {
    run   = ["coder_script.b"]
    after = ["coder_script.a"]
  }
}

data "coder_script_order" "four" {
  count = convert("0", bool) ? 1 : 0
  rule {
    run   = ["coder_script.b"]
    after = ["coder_script.a"]
  }
}
