data "coder_workspace" "me" {}

resource "coder_agent" "main" {
  os   = "linux"
  arch = "amd64"
}

data "coder_parameter" "small" {
  name    = "small"
  default = "false"
  type    = "bool"
}

data "coder_parameter" "workers" {
  name    = "workers"
  default = 2
  type    = "number"
  validation {
    min = data.coder_parameter.small.value ? 0 : 1
    max = 2
  }
}

resource "coder_script" "a" {
  agent_id     = coder_agent.main.id
  display_name = "a"
  script       = "true"
  run_on_start = true
}

resource "coder_script" "b" {
  count        = data.coder_parameter.workers.value
  agent_id     = coder_agent.main.id
  display_name = "b"
  script       = "true"
  run_on_start = true
}

data "coder_script_order" "one" {
  count = !data.coder_parameter.small.value ? 1 : 0
  rule {
    run   = ["coder_script.a"]
    after = ["coder_script.b[0]"]
  }
}
