locals {
  on = true
}

resource "coder_script" "s1" {
  run_on_start = true
}

resource "coder_script" "s3" {
  run_on_start = true
}

data "coder_script_order" "o2" {
  rule {
    run = [for s in ["coder_script.s1"] : s]
    after = [for s in ["coder_script.s0"] : s]
  }
  rule {
    run = ["coder_script.s1"]
    after = coalescelist([for k, _ in coder_script.s0 : "coder_script.s0[${jsonencode(k)}]"], [format("coder_script.s0[%q]", "api")])
    phase = "start"
  }
}
