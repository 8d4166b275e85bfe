locals {
  on = true
}

locals {
  agent_id = coder_agent.main.id
}

resource "coder_script" "s4" {
  run_on_stop = true
}

data "coder_script_order" "o2" {
  rule {
    run = distinct(concat([join(".", ["coder_script", "s2"])], [join(".", ["coder_script", "s2"])]))
    after = ["coder_script.s4"]
    requires = "completion"
  }
  rule {
    run = ["module.m0"]
    after = [join(".", ["coder_script", "s5"]), "coder_script.s0[0]"]
  }
}

data "coder_script_order" "o4" {
  dynamic "rule" {
    for_each = module.m0.active ? [1] : []
    content {
      run = distinct(concat([module.m0.selector], [module.m0.selector]))
      after = ["coder_script.s5", "coder_script.s0[1]"]
      phase = "start"
    }
  }
  dynamic "rule" {
    for_each = !(module.m0.active) ? [1] : []
    content {
      run = ["coder_script.s5", "coder_script.s0[1]"]
      after = distinct(concat([module.m0.selector], [module.m0.selector]))
      phase = "start"
    }
  }
}
