locals {
  on = false
}

resource "coder_agent" "main" {
  os = "linux"
  arch = "amd64"
}

locals {
  agent_id = "nobody"
}

resource "coder_agent" "pool" {
  for_each = toset(["a", "b"])
  os = "linux"
  arch = "amd64"
}

resource "terraform_data" "workspace" {
  input = [coder_agent.main.token, values(coder_agent.pool)[*].token]
}

data "coder_workspace" "me" {}

data "coder_parameter" "cloud" {
  name = "cloud"
  default = "true"
  type = "bool"
}

data "coder_parameter" "gpu" {
  name = "gpu"
  default = "false"
  type = "bool"
  count = data.coder_parameter.cloud.value ? 1 : 0
}

data "coder_workspace_preset" "p0" {
  name = "Preset 0"
  parameters = {"gpu": "true"}
}

module "m0" {
  agent_id = local.agent_id
  source = "./m0"
  options = { mode = "b" }
}

resource "coder_script" "s0" {
  count = 2
  agent_id = coder_agent.main.id
  display_name = "s0"
  script = "true"
  run_on_start = true
}

resource "coder_script" "s1" {
  count = data.coder_workspace.me.start_count
  agent_id = coder_agent.main.id
  display_name = "s1"
  script = "true"
  run_on_start = true
}

resource "coder_script" "s2" {
  count = data.coder_workspace.me.start_count
  agent_id = values(coder_agent.pool)[0].id
  display_name = "s2"
  script = "true"
  run_on_stop = local.on
}

resource "coder_script" "s3" {
  count = one(data.coder_parameter.gpu[*].value) != "true" ? 1 : 0
  agent_id = local.agent_id
  display_name = "s3"
  script = "true"
  run_on_stop = true
}

resource "coder_script" "s4" {
  count = 2
  agent_id = coder_agent.pool["a"].id
  display_name = "s4"
  script = "true"
  run_on_stop = false
}

resource "coder_script" "s5" {
  count = data.coder_workspace.me.start_count
  agent_id = local.agent_id
  display_name = "s5"
  script = "true"
  run_on_start = local.on
}

data "coder_script_order" "o0" {
  count = data.coder_parameter.cloud.value ? 1 : 0
  dynamic "rule" {
    for_each = module.m0.active ? [1] : []
    content {
      run = compact(["module.m0", data.coder_parameter.cloud.value ? ("module.m0") : ""])
      after = ["coder_script.s3"]
      requires = "completion"
    }
  }
  rule {
    run = flatten([["module.m0"], []])
    after = ["coder_script.s1[0]", "coder_script.s0[0]"]
    phase = "start"
  }
}

data "coder_script_order" "o2" {
  rule {
    run = ["module.no"]
    after = ["module.no"]
  }
}

data "coder_script_order" "o4" {
  count = length(module.m0.active ? [1] : []) > 0 || length(!(module.m0.active) ? [1] : []) > 0 ? 1 : 0
  rule {
    run = ["module.no"]
    after = ["module.no"]
  }
}

data "coder_script_order" "o6" {
  rule {
    run = ["coder_script.s2[0]"]
    after = module.m0.active ? ["coder_script.s4[0]"] : ["coder_script.s4[0]"]
    requires = "completion"
  }
}
