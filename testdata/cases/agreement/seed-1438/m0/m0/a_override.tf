data "coder_script_order" "o0" {
  dynamic "rule" {
    for_each = var.enabled ? [1] : []
    content {
      run = ["coder_script.s1"]
      after = [for k, _ in coder_script.s0 : "coder_script.s0[${jsonencode(k)}]"]
    }
  }
}
