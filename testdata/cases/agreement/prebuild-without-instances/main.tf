data "coder_workspace" "me" {}

resource "coder_agent" "main" {
  os   = "linux"
  arch = "amd64"
}

data "coder_parameter" "size" {
  name    = "size"
  default = "small"
  option {
    name  = "small"
    value = "small"
  }
  option {
    name  = "medium"
    value = "medium"
  }
  option {
    name  = "large"
    value = "large"
  }
}

data "coder_workspace_preset" "medium" {
  name       = "medium"
  parameters = { size = "medium" }
  prebuilds {
    instances = 1
  }
}

data "coder_workspace_preset" "large" {
  name       = "large"
  parameters = { size = "large" }
  prebuilds {
    instances = 0
  }
}

resource "coder_script" "a" {
  agent_id     = coder_agent.main.id
  display_name = "a"
  script       = "true"
  run_on_start = true
}

resource "coder_script" "b" {
  agent_id     = coder_agent.main.id
  display_name = "b"
  script       = "true"
  run_on_start = true
}

data "coder_script_order" "one" {
  count = data.coder_workspace.me.is_prebuild ? 1 : 0
  rule {
    run   = ["coder_script.a"]
    after = ["coder_script.b"]
  }
}

data "coder_script_order" "two" {
  count = data.coder_parameter.size.value == "large" ? 1 : 0
  rule {
    run   = ["coder_script.b"]
    after = ["coder_script.a"]
  }
}
