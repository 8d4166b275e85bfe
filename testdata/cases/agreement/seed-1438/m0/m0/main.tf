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
  value = "module.m0"
}

resource "coder_script" "s0" {
  for_each = toset(split(",", "web,api,api"))
  agent_id = var.agent_id
  display_name = "s0"
  script = "true"
  run_on_start = local.on
}

resource "coder_script" "s1" {
  agent_id = var.agent_id
  display_name = "s1"
  script = "true"
  run_on_start = local.on
}

data "coder_script_order" "o0" {
  count = length(var.enabled ? [1] : []) > 0 ? 1 : 0
  rule {
    run = ["module.no"]
    after = ["module.no"]
  }
}
