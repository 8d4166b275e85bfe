locals {
  on = true
}

resource "coder_agent" "main" {
  os = "linux"
  arch = "amd64"
}

locals {
  agent_id = coder_agent.main.id
}

resource "terraform_data" "workspace" {
  input = [coder_agent.main.token]
}

data "coder_workspace" "me" {}

data "coder_parameter" "stack" {
  name = "stack"
  default = "web"
}

data "coder_workspace_preset" "ml" {
  name = "ML"
  parameters = { (data.coder_parameter.stack.name) = "torch-gpu" }
}

data "coder_workspace_preset" "p0" {
  name = "Preset 0"
  parameters = {"stack": "torch-gpu"}
  prebuilds {
    instances = 1
  }
}

variable "strict" {
  type = bool
  default = true
}

resource "coder_script" "s0" {
  agent_id = coder_agent.main.id
  display_name = "s0"
  script = "true"
  run_on_start = true
}

resource "coder_script" "s1" {
  count = data.coder_workspace.me.prebuild_count == 0 ? 1 : 0
  agent_id = local.agent_id
  display_name = "s1"
  script = "true"
  run_on_stop = true
}

resource "coder_script" "s2" {
  count = var.strict ? 1 : 0
  agent_id = local.agent_id
  display_name = "s2"
  script = "true"
  run_on_start = local.on
}

resource "coder_script" "s3" {
  agent_id = coder_agent.main.id
  display_name = "s3"
  script = "true"
  run_on_start = true
}

data "coder_script_order" "o0" {
  count = length(length(data.coder_parameter.stack.value) == 0 ? [1] : []) > 0 || length(can(regex("g.u", data.coder_parameter.stack.value)) ? [1] : []) > 0 ? 1 : 0
  dynamic "rule" {
    for_each = length(data.coder_parameter.stack.value) == 0 ? [1] : []
    content {
      run = length(data.coder_parameter.stack.value) == 0 ? ["coder_script.s3"] : ["coder_script.s3"]
      after = [for s in ["coder_script.s0"] : s]
      requires = var.strict ? null : "completion"
    }
  }
  dynamic "rule" {
    for_each = can(regex("g.u", data.coder_parameter.stack.value)) ? [1] : []
    content {
      run = [for k, _ in coder_script.s2 : "coder_script.s2[${jsonencode(k)}]"]
      after = ["coder_script.s1"]
      requires = "completion"
    }
  }
}
