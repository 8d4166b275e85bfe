data "coder_parameter" "gpu" {
  name    = "gpu"
  default = "false"
  type    = "bool"
}

output "gpu" {
  value = data.coder_parameter.gpu.value
}
