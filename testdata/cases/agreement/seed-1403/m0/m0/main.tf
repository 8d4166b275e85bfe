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
  run_on_stop = local.on
}

resource "coder_script" "s1" {
  agent_id = var.agent_id
  display_name = "s1"
  script = "true"
  run_on_start = true
}

resource "coder_script" "s2" {
  agent_id = var.agent_id
  display_name = "s2"
  script = "true"
  run_on_start = local.on
}

data "coder_script_order" "o0" {
  rule {
    run = ["coder_script.s1"]
    after = [for s in [var.enabled ? "coder_script.s2" : "coder_script.s2x"] : s]
    phase = "start"
  }
  rule {
    run = [join(".", ["coder_script", "s1"])]
    after = flatten([["coder_script.s2"], []])
  }
}
