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

data "coder_parameter" "ide" {
  name = "ide"
  default = "none"
  option {
    name = "vim"
    value = "vim"
  }
  option {
    name = "code"
    value = "code"
  }
  option {
    name = "none"
    value = "none"
  }
}

data "coder_parameter" "docker" {
  name = "docker"
  default = "false"
  type = "bool"
}

data "coder_workspace_preset" "retired" {
  name = "Retired"
  parameters = { ide = "emacs" }
}

module "m0" {
  agent_id = module.machine.agent.id
  source = "./m0"
  enabled = lower(data.coder_parameter.docker.value) != "false" && 2 * 3 - 4 - 1 == 1
}

module "m1" {
  count = lower(data.coder_parameter.docker.value) != "false" && 2 * 3 - 4 - 1 == 1 ? 1 : 0
  agent_id = coder_agent.main.id
  source = "./m1"
  enabled = startswith(data.coder_parameter.ide.value, "v") || data.coder_parameter.ide.value == "none"
}

resource "coder_script" "s0" {
  agent_id = module.m0.agent_id
  display_name = "s0"
  script = "true"
  run_on_start = true
}

resource "coder_script" "s1" {
  agent_id = local.agent_id
  display_name = "s1"
  script = "true"
  run_on_stop = local.on
}

resource "coder_script" "s2" {
  agent_id = module.machine.agent.id
  display_name = "s2"
  script = "true"
  run_on_start = true
}

resource "coder_script" "s3" {
  agent_id = local.agent_id
  display_name = "s3"
  script = "true"
  run_on_start = true
}

resource "coder_script" "s4" {
  agent_id = coder_agent.main.id
  display_name = "s4"
  script = "true"
  run_on_start = true
}

resource "coder_script" "s5" {
  count = lookup({ code = true }, data.coder_parameter.ide.value, false) ? 1 : 0
  agent_id = module.machine.agent.id
  display_name = "s5"
  script = "true"
  run_on_start = local.on
}

data "coder_script_order" "o0" {
  rule {
    run = distinct(concat(["module.m0", "coder_script.s5"], ["module.m0"]))
    after = ["coder_script.s2"]
  }
  rule {
    run = !tobool(data.coder_parameter.docker.value) ? ["module.m1", "coder_script.s3"] : ["coder_script.s3"]
    after = ["coder_script.s4"]
  }
}

data "coder_script_order" "o2" {
  rule {
    run = ["module.m0"]
    after = ["coder_script.s2"]
  }
  rule {
    run = ["module.m1", "coder_script.s3"]
    after = ["coder_script.s4"]
  }
}

data "coder_script_order" "o4" {
  count = contains(["vim", "code"], data.coder_parameter.ide.value) ? 1 : 0
  rule {
    run = compact(["module.m0", join(".", ["coder_script", "s0"]), module.m0.active ? ("module.m0") : ""])
    after = ["coder_script.s2"]
  }
  dynamic "rule" {
    for_each = data.coder_parameter.ide.value != "none" ? [1] : []
    content {
      run = compact([module.m0.selector, data.coder_parameter.docker.value == "true" ? (module.m0.selector) : ""])
      after = compact(["coder_script.s2", data.coder_parameter.docker.value ? ("coder_script.s2") : ""])
    }
  }
}
