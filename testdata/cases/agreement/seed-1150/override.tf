resource "coder_script" "s0" {
  agent_id = coder_devcontainer.dev.subagent_id
}

resource "coder_script" "s2" {
  run_on_start = local.on
}

data "coder_script_order" "o2" {
  rule {
    run = ["coder_script.s5"]
    after = coalescelist([for k, _ in coder_script.s0 : "coder_script.s0[${jsonencode(k)}]"], ["coder_script.s0[0]"])
  }
  rule {
    run = coalescelist([for k, _ in coder_script.s2 : "coder_script.s2[${jsonencode(k)}]"], [join(".", ["coder_script", "s2"]), "coder_script.s5"])
    after = coalescelist([for k, _ in coder_script.s0 : "coder_script.s0[${jsonencode(k)}]"], ["coder_script.s0"])
  }
}

data "coder_script_order" "o4" {
  dynamic "rule" {
    for_each = data.coder_workspace.me.prebuild_count == 0 ? [1] : []
    content {
      run = distinct(concat(["coder_script.s2", "coder_script.s5"], ["coder_script.s2"]))
      after = ["coder_script.s3"]
    }
  }
}
