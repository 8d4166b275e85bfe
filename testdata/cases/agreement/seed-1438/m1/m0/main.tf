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
  value = try(var.options.mode, "a") == "a"
}

output "selector" {
  value = "module.m0"
}

resource "coder_script" "s0" {
  count = 2
  agent_id = var.agent_id
  display_name = "s0"
  script = "true"
  run_on_stop = true
}

resource "coder_script" "s1" {
  for_each = setunion(["api"], [trimspace(" web ")])
  agent_id = var.agent_id
  display_name = "s1"
  script = "true"
  run_on_start = local.on
}
