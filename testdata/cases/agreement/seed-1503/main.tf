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

data "coder_parameter" "docker" {
  name = "docker"
  default = "true"
  type = "bool"
}

resource "coder_script" "s0" {
  count = !tobool(data.coder_parameter.docker.value) ? 1 : 0
  agent_id = coder_devcontainer.dev.subagent_id
  display_name = "s0"
  script = "true"
  run_on_stop = true
}

resource "coder_script" "s1" {
  count = data.coder_workspace.me.start_count
  agent_id = coder_devcontainer.dev.subagent_id
  display_name = "s1"
  script = "true"
  run_on_start = local.on
}

resource "coder_script" "s2" {
  agent_id = local.agent_id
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
  count = 2
  agent_id = local.agent_id
  display_name = "s4"
  script = "true"
  run_on_start = local.on
}

data "coder_script_order" "o0" {
  dynamic "rule" {
    for_each = lower(data.coder_parameter.docker.value) != "false" && 2 * 3 - 4 - 1 == 1 ? [1] : []
    content {
      run = ["coder_script.s4[0]"]
      after = [join(".", ["coder_script", "s2"]), "coder_script.s3"]
    }
  }
  rule {
    run = ["coder_script.s4[1]"]
    after = [for s in ["coder_script.s2", "coder_script.s3"] : s]
    phase = "start"
  }
}

data "coder_script_order" "o2" {
  count = length(data.coder_parameter.docker.value == "true" ? [1] : []) > 0 || length(!(data.coder_parameter.docker.value == "true") ? [1] : []) > 0 ? 1 : 0
  dynamic "rule" {
    for_each = data.coder_parameter.docker.value == "true" ? [1] : []
    content {
      run = [lower(data.coder_parameter.docker.value) != "false" && 2 * 3 - 4 - 1 == 1 ? "coder_script.s4" : "data.coder_script.s4"]
      after = compact(["coder_script.s2", "coder_script.s3", !tobool(data.coder_parameter.docker.value) ? ("coder_script.s2") : ""])
      phase = "start"
    }
  }
  dynamic "rule" {
    for_each = !(data.coder_parameter.docker.value == "true") ? [1] : []
    content {
      run = compact(["coder_script.s2", "coder_script.s3", !tobool(data.coder_parameter.docker.value) ? ("coder_script.s2") : ""])
      after = [lower(data.coder_parameter.docker.value) != "false" && 2 * 3 - 4 - 1 == 1 ? "coder_script.s4" : "data.coder_script.s4"]
      phase = "start"
    }
  }
}
