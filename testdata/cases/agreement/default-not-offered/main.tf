data "coder_workspace" "me" {}

resource "coder_agent" "main" {
  os   = "linux"
  arch = "amd64"
}

data "coder_parameter" "os" {
  name    = "os"
  default = "linux"
  option {
    name  = "linux"
    value = "linux"
  }
  option {
    name  = "windows"
    value = "windows"
  }
}

data "coder_parameter" "ide" {
  name    = "ide"
  default = "vim"
  dynamic "option" {
    for_each = data.coder_parameter.os.value == "linux" ? ["vim", "code"] : ["code", "studio"]
    content {
      name  = option.value
      value = option.value
    }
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
  count = data.coder_parameter.os.value == "windows" ? 1 : 0
  rule {
    run   = ["coder_script.a"]
    after = ["coder_script.b"]
  }
}

data "coder_script_order" "two" {
  count = data.coder_parameter.ide.value != "code" ? 1 : 0
  rule {
    run   = ["coder_script.b"]
    after = ["coder_script.a"]
  }
}
