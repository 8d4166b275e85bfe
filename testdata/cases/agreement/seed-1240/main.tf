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

resource "coder_agent" "other" {
  count = 1
  os = "linux"
  arch = "amd64"
}

resource "terraform_data" "workspace" {
  input = [coder_agent.main.token, coder_agent.other[0].token]
}

data "coder_workspace" "me" {}

data "coder_parameter" "tools" {
  name = "tools"
  default = "[\"api\",\"web\"]"
  type = "list(string)"
  form_type = "multi-select"
  option {
    name = "api"
    value = "api"
  }
  option {
    name = "web"
    value = "web"
  }
}

data "coder_workspace_preset" "p0" {
  name = "Preset 0"
  parameters = {"tools": "[\"api\"]"}
  prebuilds {
    instances = 1
  }
}

module "m0" {
  agent_id = one(coder_agent.other[*].id)
  source = "./m0"
}

module "m1" {
  count = 2
  agent_id = module.m0.agent_id
  source = "./m1"
}

resource "coder_script" "s0" {
  agent_id = coder_agent.main.id
  display_name = "s0"
  script = "true"
  run_on_start = true
}

resource "coder_script" "s1" {
  for_each = setunion(["api"], [trimspace(" web ")])
  agent_id = coder_agent.main.id
  display_name = "s1"
  script = "true"
  run_on_start = true
}

resource "coder_script" "s2" {
  count = contains(jsondecode(data.coder_parameter.tools.value), "api") ? 1 : 0
  agent_id = one(coder_agent.other[*].id)
  display_name = "s2"
  script = "true"
  run_on_stop = true
}

resource "coder_script" "s3" {
  agent_id = one(coder_agent.other[*].id)
  display_name = "s3"
  script = "true"
  run_on_start = true
}

resource "coder_script" "s4" {
  count = 2
  agent_id = local.agent_id
  display_name = "s4"
  script = "true"
  run_on_start = true
}

resource "coder_script" "s5" {
  agent_id = coder_agent.other[0].id
  display_name = "s5"
  script = "true"
  run_on_start = true
}

data "coder_script_order" "o0" {
  dynamic "rule" {
    for_each = data.coder_workspace.me.is_prebuild ? [1] : []
    content {
      run = coalescelist([for k, _ in coder_script.s1 : "coder_script.s1[${jsonencode(k)}]"], ["coder_script.s1"])
      after = ["module.m1"]
      phase = "start"
    }
  }
  rule {
    run = flatten([["module.m0"], []])
    after = [for s in ["coder_script.s5", "coder_script.s3"] : s]
    requires = module.m0.active ? null : "completion"
  }
}

data "coder_script_order" "o2" {
  rule {
    run = ["coder_script.s3"]
    after = ["coder_script.s5"]
  }
  dynamic "rule" {
    for_each = module.m0.active ? [1] : []
    content {
      run = coalescelist([for k, _ in coder_script.s4 : "coder_script.s4[${jsonencode(k)}]"], ["coder_script.s4", "coder_script.s0"])
      after = coalescelist([for k, _ in coder_script.s1 : "coder_script.s1[${jsonencode(k)}]"], [format("coder_script.s1[%q]", "api")])
      phase = "start"
    }
  }
}

data "coder_script_order" "o4" {
  rule {
    run = ["module.m0"]
    after = flatten([["coder_script.s5", "coder_script.s3"], []])
    phase = "start"
  }
}
