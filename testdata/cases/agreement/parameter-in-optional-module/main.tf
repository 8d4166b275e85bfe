data "coder_workspace" "me" {}

resource "coder_agent" "main" {
  os   = "linux"
  arch = "amd64"
}

data "coder_parameter" "extras" {
  name    = "extras"
  default = "false"
  type    = "bool"
}

module "extras" {
  count  = data.coder_parameter.extras.value ? 1 : 0
  source = "./extras"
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
  rule {
    run   = ["coder_script.a"]
    after = ["coder_script.b"]
  }
}

data "coder_script_order" "two" {
  count = anytrue(module.extras[*].gpu) ? 1 : 0
  rule {
    run   = ["coder_script.b"]
    after = ["coder_script.a"]
  }
}
