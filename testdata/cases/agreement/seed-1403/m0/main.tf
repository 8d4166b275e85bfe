locals {
  on = true
}

data "coder_parameter" "extras" {
  name = "extras"
  default = "false"
  type = "bool"
}

variable "agent_id" {
  type = string
}

variable "enabled" {
  type = bool
  default = true
}

variable "options" {
  type = object({ mode = optional(string, "a") })
  default = {}
}

output "agent_id" {
  value = var.agent_id
}

output "active" {
  value = data.coder_parameter.extras.value == "true"
}

output "selector" {
  value = "module.m0"
}

module "m0" {
  agent_id = var.agent_id
  source = "./m0"
  enabled = !tobool(data.coder_parameter.extras.value)
}

resource "coder_script" "s0" {
  count = 2
  agent_id = module.m0.agent_id
  display_name = "s0"
  script = "true"
  run_on_stop = true
}

resource "coder_script" "s1" {
  agent_id = module.m0.agent_id
  display_name = "s1"
  script = "true"
  run_on_start = true
}

data "coder_script_order" "o0" {
  count = length(!var.enabled ? [1] : []) > 0 || length(!var.enabled ? [1] : []) > 0 ? 1 : 0
  dynamic "rule" {
    for_each = !var.enabled ? [1] : []
    content {
      run = !var.enabled ? ["module.m0"] : ["module.m0"]
      after = compact(["coder_script.s1", !tobool(data.coder_parameter.extras.value) ? ("coder_script.s1") : ""])
    }
  }
  dynamic "rule" {
    for_each = !var.enabled ? [1] : []
    content {
      run = compact(["coder_script.s1", !tobool(data.coder_parameter.extras.value) ? ("coder_script.s1") : ""])
      after = !var.enabled ? ["module.m0"] : ["module.m0"]
    }
  }
}
