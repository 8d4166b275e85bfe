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
  count = 0
  agent_id = var.agent_id
  source = "./m0"
  enabled = try(var.options.mode, "a") == "a"
}

resource "coder_script" "s0" {
  agent_id = "nobody"
  display_name = "s0"
  script = "true"
  run_on_start = true
}

data "coder_script_order" "o0" {
  dynamic "rule" {
    for_each = try(var.options.mode, "a") == "a" ? [1] : []
    content {
      run = [for s in ["module.m0"] : s]
      after = distinct(concat(["coder_script.s0"], ["coder_script.s0"]))
      phase = "start"
    }
  }
  rule {
    run = ["module.m0"]
    after = compact([join(".", ["coder_script", "s0"]), try(var.options.mode, "a") == "a" ? (join(".", ["coder_script", "s0"])) : ""])
  }
}
