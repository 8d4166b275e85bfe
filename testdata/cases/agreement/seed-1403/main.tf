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

module "machine" {
  source = "./machine"
}

resource "terraform_data" "workspace" {
  input = [coder_agent.main.token]
}

data "coder_workspace" "me" {}

data "coder_parameter" "docker" {
  name = "docker"
  default = "true"
  type = "bool"
}

data "coder_workspace_preset" "p0" {
  name = "Preset 0"
  parameters = {"docker": "false"}
}

module "m0" {
  agent_id = module.machine.agent.id
  source = "./m0"
  options = { mode = "b" }
}

resource "coder_script" "s0" {
  count = data.coder_workspace.me.start_count
  agent_id = local.agent_id
  display_name = "s0"
  script = "true"
  run_on_start = true
}

resource "coder_script" "s1" {
  count = !tobool(data.coder_parameter.docker.value) ? 1 : 0
  agent_id = local.agent_id
  display_name = "s1"
  script = "true"
  run_on_start = true
}

resource "coder_script" "s2" {
  count = data.coder_workspace.me.start_count
  agent_id = module.m0.agent_id
  display_name = "s2"
  script = "true"
  run_on_stop = true
}

resource "coder_script" "s3" {
  count = data.coder_workspace.me.start_count
  agent_id = local.agent_id
  display_name = "s3"
  script = "true"
  run_on_start = local.on
}

resource "coder_script" "s4" {
  agent_id = module.m0.agent_id
  display_name = "s4"
  script = "true"
  run_on_start = local.on
}

data "coder_script_order" "o0" {
  count = data.coder_workspace.me.transition == "start" ? 1 : 0
  rule {
    run = ["coder_script.s3", join(".", ["coder_script", "s0"])]
    after = compact(["coder_script.s1", data.coder_parameter.docker.value ? ("coder_script.s1") : ""])
  }
  rule {
    run = ["coder_script.${coder_script.s2[0].display_name}"]
    after = lower(data.coder_parameter.docker.value) != "false" && 2 * 3 - 4 - 1 == 1 ? [module.m0.selector] : [module.m0.selector]
    requires = "completion"
    phase = "stop"
  }
}

data "coder_script_order" "o2" {
  count = lower(data.coder_parameter.docker.value) != "false" && 2 * 3 - 4 - 1 == 1 ? 1 : 0
  rule {
    run = coalescelist([for k, _ in coder_script.s3 : "coder_script.s3[${jsonencode(k)}]"], ["coder_script.s3", "coder_script.${coder_script.s0[0].display_name}"])
    after = compact(["coder_script.s1", !tobool(data.coder_parameter.docker.value) ? ("coder_script.s1") : ""])
  }
}
