locals {
  on = true
}

data "coder_parameter" "extras" {
  name = "extras"
  default = "true"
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
  value = data.coder_parameter.extras.value
}

output "selector" {
  value = "module.m0"
}

module "m0" {
  agent_id = var.agent_id
  source = "./m0"
  options = { mode = "b" }
}

resource "coder_script" "s0" {
  agent_id = module.m0.agent_id
  display_name = "s0"
  script = "true"
  run_on_start = true
}

resource "coder_script" "s1" {
  count = 2
  agent_id = module.m0.agent_id
  display_name = "s1"
  script = "true"
  run_on_stop = true
}

data "coder_script_order" "o0" {
  rule {
    run = [module.m0.selector]
    after = distinct(concat(["coder_script.s0"], ["coder_script.s0"]))
    phase = "start"
  }
}
