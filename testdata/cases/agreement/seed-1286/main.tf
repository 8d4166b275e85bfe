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

resource "coder_agent" "pool" {
  for_each = toset(["a", "b"])
  os = "linux"
  arch = "amd64"
}

resource "terraform_data" "workspace" {
  input = [coder_agent.main.token, values(coder_agent.pool)[*].token]
}

data "coder_workspace" "me" {}

data "coder_parameter" "docker" {
  name = "docker"
  default = "true"
  type = "bool"
}

resource "coder_script" "s0" {
  count = !tobool(data.coder_parameter.docker.value) ? 1 : 0
  agent_id = local.agent_id
  display_name = "s0"
  script = "true"
  run_on_start = local.on
}

resource "coder_script" "s1" {
  count = data.coder_parameter.docker.value == "true" ? 1 : 0
  agent_id = local.agent_id
  display_name = "s1"
  script = "true"
  run_on_stop = local.on
}

resource "coder_script" "s2" {
  agent_id = coder_agent.pool["a"].id
  display_name = "s2"
  script = "true"
  run_on_start = local.on
}

resource "coder_script" "s3" {
  agent_id = coder_agent.pool["a"].id
  display_name = "s3"
  script = "true"
  run_on_start = true
}

resource "coder_script" "s4" {
  count = lower(data.coder_parameter.docker.value) != "false" && 2 * 3 - 4 - 1 == 1 ? 1 : 0
  agent_id = coder_agent.main.id
  display_name = "s4"
  script = "true"
  run_on_stop = true
}

resource "coder_script" "s5" {
  agent_id = values(coder_agent.pool)[0].id
  display_name = "s5"
  script = "true"
  run_on_stop = true
}

data "coder_script_order" "o0" {
  dynamic "rule" {
    for_each = lower(data.coder_parameter.docker.value) != "false" && 2 * 3 - 4 - 1 == 1 ? [1] : []
    content {
      run = coalescelist([for k, _ in coder_script.s4 : "coder_script.s4[${jsonencode(k)}]"], [join(".", ["coder_script", "s4"])])
      after = coalescelist([for k, _ in coder_script.s1 : "coder_script.s1[${jsonencode(k)}]"], ["coder_script.s1"])
      requires = "completion"
    }
  }
  rule {
    run = coalescelist([for k, _ in coder_script.s4 : "coder_script.s4[${jsonencode(k)}]"], ["coder_script.s4"])
    after = [for k, _ in coder_script.s1 : "coder_script.s1[${jsonencode(k)}]"]
    requires = "completion"
  }
}

data "coder_script_order" "o2" {
  rule {
    run = [for k, _ in coder_script.s4 : "coder_script.s4[${jsonencode(k)}]"]
    after = coalescelist([for k, _ in coder_script.s1 : "coder_script.s1[${jsonencode(k)}]"], ["coder_script.s1"])
    requires = "completion"
    phase = "stop"
  }
  rule {
    run = compact(["coder_script.s0", !tobool(data.coder_parameter.docker.value) ? ("coder_script.s0") : ""])
    after = distinct(concat(["coder_script.s3"], ["coder_script.s3"]))
  }
}

data "coder_script_order" "o4" {
  rule {
    run = distinct(concat(["coder_script.s3"], ["coder_script.s3"]))
    after = ["coder_script.s2"]
    phase = "start"
  }
}
