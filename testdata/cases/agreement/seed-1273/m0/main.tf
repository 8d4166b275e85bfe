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
  value = !var.enabled
}

output "selector" {
  value = "module.m0"
}

resource "coder_script" "s0" {
  agent_id = !var.enabled ? var.agent_id : var.agent_id
  display_name = "s0"
  script = "true"
  run_on_start = true
}
