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

resource "terraform_data" "workspace" {
  input = [coder_agent.main.token]
}

data "coder_workspace" "me" {}

data "coder_parameter" "tools" {
  name = "tools"
  default = "[\"web\"]"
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

data "coder_parameter" "docker" {
  name = "docker"
  default = "true"
  type = "bool"
}

module "m0" {
  count = 2
  agent_id = coder_agent.main.id
  source = "./m0"
  options = { mode = "b" }
}

resource "coder_script" "s0" {
  agent_id = local.agent_id
  display_name = "s0"
  script = "true"
  run_on_start = !(contains(jsondecode(data.coder_parameter.tools.value), "api"))
  run_on_stop = contains(jsondecode(data.coder_parameter.tools.value), "api")
}

resource "coder_script" "s1" {
  count = length(jsondecode(data.coder_parameter.tools.value))
  agent_id = coder_agent.main.id
  display_name = "s1"
  script = "true"
  run_on_start = true
}

resource "coder_script" "s2" {
  count = length(jsondecode(data.coder_parameter.tools.value))
  agent_id = coder_agent.main.id
  display_name = "s2"
  script = "true"
  run_on_stop = local.on
}

resource "coder_script" "s3" {
  agent_id = coder_agent.main.id
  display_name = "s3"
  script = "true"
  run_on_start = true
}

data "coder_script_order" "o0" {
  rule {
    run = [for s in ["coder_script.s3"] : s]
    after = [join(".", ["coder_script", "s0"])]
    phase = "start"
  }
  dynamic "rule" {
    for_each = !tobool(data.coder_parameter.docker.value) ? [1] : []
    content {
      run = [for s in ["module.m0"] : s]
      after = ["coder_script.s0", "coder_script.s1[0]"]
    }
  }
}
