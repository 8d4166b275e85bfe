resource "coder_agent" "main" {
  os   = "linux"
  arch = "amd64"
}

resource "coder_script" "clone" {
  agent_id     = coder_agent.main.id
  display_name = "Clone"
  script       = "./clone.sh"
  run_on_start = true
  timeout      = 60
}

resource "coder_script" "install" {
  agent_id     = coder_agent.main.id
  display_name = "Install"
  script       = "./install.sh"
  run_on_start = true
  timeout      = 60
}

resource "coder_script" "backup" {
  agent_id     = coder_agent.main.id
  display_name = "Backup"
  script       = "./backup.sh"
  run_on_stop  = true
  timeout      = 60
}
