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

module "m0" {
  agent_id = "nobody"
  source = "./m0"
}

resource "coder_script" "s0" {
  for_each = toset(split(",", "web,api,api"))
  agent_id = var.agent_id
  display_name = "s0"
  script = "true"
  run_on_start = local.on
}

resource "coder_script" "s1" {
  count = 2
  agent_id = var.agent_id
  display_name = "s1"
  script = "true"
  run_on_start = true
}

resource "coder_script" "s2" {
  count = 2
  agent_id = module.m0.agent_id
  display_name = "s2"
  script = "true"
  run_on_start = local.on
}

data "coder_script_order" "o0" {
  count = length(module.m0.active ? [1] : []) > 0 ? 1 : 0
  dynamic "rule" {
    for_each = module.m0.active ? [1] : []
    content {
      run = coalescelist([for k, _ in coder_script.s1 : "coder_script.s1[${jsonencode(k)}]"], ["coder_script.s1[0]"])
      after = ["coder_script.s2[1]"]
    }
  }
}
