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

data "coder_parameter" "ide" {
  name = "ide"
  default = "code"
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

data "coder_workspace_preset" "retired" {
  name = "Retired"
  parameters = { ide = "emacs" }
}

resource "coder_script" "s0" {
  for_each = toset(keys(jsondecode("{\"api\": 1, \"web\": 2}")))
  agent_id = coder_agent.main.id
  display_name = "s0"
  script = "true"
  run_on_start = local.on
}

resource "coder_script" "s1" {
  agent_id = local.agent_id
  display_name = "s1"
  script = "true"
  run_on_start = true
}

resource "coder_script" "s2" {
  count = 2
  agent_id = coder_devcontainer.dev.subagent_id
  display_name = "s2"
  script = "true"
  run_on_start = true
}

resource "coder_script" "s3" {
  for_each = setunion(["api"], [trimspace(" web ")])
  agent_id = coder_devcontainer.dev.subagent_id
  display_name = "s3"
  script = "true"
  run_on_stop = true
}

resource "coder_script" "s4" {
  agent_id = coder_agent.main.id
  display_name = "s4"
  script = "true"
  run_on_start = local.on
}

data "coder_script_order" "o0" {
  count = startswith(data.coder_parameter.ide.value, "v") || data.coder_parameter.ide.value == "none" ? 1 : 0
  dynamic "rule" {
    for_each = contains(["vim", "code"], data.coder_parameter.ide.value) ? [1] : []
    content {
      run = ["coder_script.s1"]
      after = [for k, _ in coder_script.s0 : "coder_script.s0[${jsonencode(k)}]"]
      phase = "start"
    }
  }
  dynamic "rule" {
    for_each = startswith(data.coder_parameter.ide.value, "v") || data.coder_parameter.ide.value == "none" ? [1] : []
    content {
      run = [for s in ["coder_script.s1"] : s]
      after = [for s in [format("coder_script.s0[%q]", "web")] : s]
      requires = contains(["vim", "code"], data.coder_parameter.ide.value) ? null : "completion"
    }
  }
}

data "coder_script_order" "o2" {
  count = length(contains(["vim", "code"], data.coder_parameter.ide.value) ? [1] : []) > 0 || length(startswith(data.coder_parameter.ide.value, "v") || data.coder_parameter.ide.value == "none" ? [1] : []) > 0 ? 1 : 0
  dynamic "rule" {
    for_each = contains(["vim", "code"], data.coder_parameter.ide.value) ? [1] : []
    content {
      run = [for s in [format("coder_script.s0[%q]", "web")] : s]
      after = [for s in ["coder_script.s1"] : s]
      requires = contains(["vim", "code"], data.coder_parameter.ide.value) ? null : "completion"
    }
  }
  dynamic "rule" {
    for_each = startswith(data.coder_parameter.ide.value, "v") || data.coder_parameter.ide.value == "none" ? [1] : []
    content {
      run = ["coder_script.s1"]
      after = ["coder_script.s4"]
    }
  }
}

data "coder_script_order" "o4" {
  dynamic "rule" {
    for_each = data.coder_parameter.ide.value != "none" ? [1] : []
    content {
      run = ["coder_script.s4"]
      after = ["coder_script.s1"]
    }
  }
}
