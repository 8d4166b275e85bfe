locals {
  on = true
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
  value = var.enabled
}

output "selector" {
  value = "module.m1"
}

module "m0" {
  agent_id = var.agent_id
  source = "./m0"
}

resource "coder_script" "s0" {
  agent_id = module.m0.agent_id
  display_name = "s0"
  script = "true"
  run_on_start = true
}

resource "coder_script" "s1" {
  count = try(var.options.mode, "a") == "a" ? 1 : 0
  agent_id = module.m0.agent_id
  display_name = "s1"
  script = "true"
  run_on_start = local.on
}

resource "coder_script" "s2" {
  count = !var.enabled ? 1 : 0
  agent_id = var.agent_id
  display_name = "s2"
  script = "true"
  run_on_start = local.on
}

data "coder_script_order" "o0" {
  count = length(var.enabled ? [1] : []) > 0 ? 1 : 0
  dynamic "rule" {
    for_each = var.enabled ? [1] : []
    content {
      run = compact(["coder_script.s1", module.m0.active ? ("coder_script.s1") : ""])
      after = ["coder_script.s0", "coder_script.s2[0]"]
    }
  }
}
