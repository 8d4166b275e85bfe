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

resource "coder_devcontainer" "dev" {
  agent_id = coder_agent.main.id
  workspace_folder = "/src"
}

resource "terraform_data" "workspace" {
  input = [coder_agent.main.token]
}

data "coder_workspace" "me" {}

data "coder_parameter" "tools" {
  name = "tools"
  default = "[\"api\"]"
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
  parameters = {}
  prebuilds {
    instances = 1
  }
}

resource "coder_script" "s0" {
  count = data.coder_workspace.me.start_count
  agent_id = "nobody"
  display_name = "s0"
  script = "true"
  run_on_start = true
}

resource "coder_script" "s1" {
  for_each = { for t in jsondecode(data.coder_parameter.tools.value) : t => upper(t) }
  agent_id = coder_devcontainer.dev.subagent_id
  display_name = "s1"
  script = "true"
  run_on_start = true
}

resource "coder_script" "s2" {
  count = !contains(jsondecode(data.coder_parameter.tools.value), "web") ? 1 : 0
  agent_id = coder_devcontainer.dev.subagent_id
  display_name = "s2"
  script = "true"
  run_on_start = false
}

resource "coder_script" "s3" {
  for_each = { api = 1, web = 2, "a.b" = 3 }
  agent_id = coder_devcontainer.dev.subagent_id
  display_name = "s3"
  script = "true"
  run_on_start = local.on
}

resource "coder_script" "s4" {
  for_each = merge({ api = "1" }, zipmap(["web"], ["2"]))
  agent_id = coder_agent.main.id
  display_name = "s4"
  script = "true"
  run_on_start = local.on
}

resource "coder_script" "s5" {
  agent_id = coder_devcontainer.dev.subagent_id
  display_name = "s5"
  script = "true"
  run_on_start = true
}

data "coder_script_order" "o0" {
  rule {
    run = [for s in [join(".", ["coder_script", "s1"])] : s]
    after = ["coder_script.s0"]
  }
  rule {
    run = ["coder_script.s2", "coder_script.s1"]
    after = distinct(concat(["coder_script.s0[0]"], ["coder_script.s0[0]"]))
  }
}

data "coder_script_order" "o2" {
  count = data.coder_workspace.me.is_prebuild ? 1 : 0
  rule {
    run = ["module.no"]
    after = ["module.no"]
  }
}

data "coder_script_order" "o4" {
  count = length(data.coder_workspace.me.prebuild_count == 0 ? [1] : []) > 0 ? 1 : 0
  rule {
    run = ["module.no"]
    after = ["module.no"]
  }
}
