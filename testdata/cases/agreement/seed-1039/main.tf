locals {
  on = false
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

data "coder_parameter" "workers" {
  name = "workers"
  default = "1"
  type = "number"
  validation {
    min = 0
    max = 2
  }
}

resource "coder_script" "s0" {
  for_each = toset(["api", "web"])
  agent_id = local.agent_id
  display_name = "s0"
  script = "true"
  run_on_start = local.on
}

resource "coder_script" "s1" {
  agent_id = local.agent_id
  display_name = "s1"
  script = "true"
  run_on_start = false
}

resource "coder_script" "s2" {
  count = data.coder_parameter.workers.value > 0 ? 1 : 0
  agent_id = coder_agent.main.id
  display_name = "s2"
  script = "true"
  run_on_stop = true
}

resource "coder_script" "s3" {
  agent_id = local.agent_id
  display_name = "s3"
  script = "true"
  run_on_start = false
}

data "coder_script_order" "o0" {
  rule {
    run = [for s in ["coder_script.s1"] : s]
    after = compact(["coder_script.s3", "coder_script.s0[\"api\"]", tonumber(data.coder_parameter.workers.value) == 1 ? ("coder_script.s3") : ""])
  }
  rule {
    run = distinct(concat(["coder_script.s1"], ["coder_script.s1"]))
    after = [for s in [join(".", ["coder_script", "s3"]), "coder_script.s0[\"web\"]"] : s]
    phase = "start"
  }
}

data "coder_script_order" "o2" {
  count = data.coder_parameter.workers.value <= 2 ? 1 : 0
  rule {
    run = ["module.no"]
    after = ["module.no"]
  }
}

data "coder_script_order" "o4" {
  depends_on = [coder_script.s2]
  rule {
    run = ["coder_script.s1"]
    after = distinct(concat(["coder_script.s3"], ["coder_script.s3"]))
    phase = "start"
  }
}
