resource "coder_agent" "vm" {
  os = "linux"
  arch = "amd64"
}

resource "terraform_data" "vm" {
  input = coder_agent.vm.token
}

output "agent" {
  value = { id = coder_agent.vm.id }
}
