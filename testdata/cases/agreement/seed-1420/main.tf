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

data "coder_parameter" "stack" {
  name = "stack"
  default = "web"
}

data "coder_workspace_preset" "ml" {
  name = "ML"
  parameters = { (data.coder_parameter.stack.name) = "torch-gpu" }
}

resource "coder_script" "s0" {
  count = 2
  agent_id = local.agent_id
  display_name = "s0"
  script = "true"
  run_on_start = true
}

resource "coder_script" "s1" {
  count = data.coder_workspace.me.start_count
  agent_id = coder_agent.main.id
  display_name = "s1"
  script = "true"
  run_on_stop = true
}

resource "coder_script" "s2" {
  agent_id = coder_agent.main.id
  display_name = "s2"
  script = "true"
  run_on_start = true
}

resource "coder_script" "s3" {
  agent_id = coder_agent.main.id
  display_name = "s3"
  script = "true"
  run_on_start = true
}

data "coder_script_order" "o0" {
  rule {
    run = ["coder_script.s3"]
    after = compact(["coder_script.s0[1]", data.coder_workspace.me.transition == "start" ? ("coder_script.s0[1]") : ""])
    phase = "start"
  }
  rule {
    run = ["coder_script.s3", join(".", ["coder_script", "s2"])]
    after = ["coder_script.${coder_script.s0[0].display_name}"]
    requires = data.coder_parameter.stack.value != "" ? null : "completion"
    phase = "start"
  }
}

data "coder_script_order" "o2" {
  count = length(can(regex("g.u", data.coder_parameter.stack.value)) ? [1] : []) > 0 ? 1 : 0
  dynamic "rule" {
    for_each = can(regex("g.u", data.coder_parameter.stack.value)) ? [1] : []
    content {
      run = distinct(concat(["coder_script.s3", join(".", ["coder_script", "s2"])], ["coder_script.s3"]))
      after = distinct(concat([join(".", ["coder_script", "s0[1]"])], [join(".", ["coder_script", "s0[1]"])]))
    }
  }
}
