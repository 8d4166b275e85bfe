# A template with three faults in its order: a typo, a cycle, and one that shows only when a box is unticked.

terraform {
  required_providers {
    coder = {
      source  = "coder/coder"
      version = ">= 2.20.0"
    }
  }
}

data "coder_parameter" "database" {
  name         = "database"
  display_name = "Run a local database"
  type         = "bool"
  default      = true
}

resource "coder_agent" "main" {
  os   = "linux"
  arch = "amd64"
}

resource "coder_script" "clone" {
  agent_id     = coder_agent.main.id
  display_name = "Clone the repository"
  run_on_start = true
  script       = "test -d ~/project || git clone https://git.example.com/shop.git ~/project"
}

resource "coder_script" "install" {
  agent_id     = coder_agent.main.id
  display_name = "Install packages"
  run_on_start = true
  script       = "cd ~/project && npm ci"
}

resource "coder_script" "build" {
  agent_id     = coder_agent.main.id
  display_name = "Build"
  run_on_start = true
  script       = "cd ~/project && npm run build"
}

resource "coder_script" "database" {
  count        = data.coder_parameter.database.value ? 1 : 0
  agent_id     = coder_agent.main.id
  display_name = "Start PostgreSQL"
  run_on_start = true
  script       = "pg_ctl start --wait"
}

resource "coder_script" "serve" {
  agent_id     = coder_agent.main.id
  display_name = "Start the server"
  run_on_start = true
  script       = "cd ~/project && npm start >/tmp/server.log 2>&1 &"
}

data "coder_script_order" "startup" {
  rule {
    run   = ["coder_script.install"]
    after = ["coder_script.clnoe", "coder_script.build"]
  }
  rule {
    run   = ["coder_script.build"]
    after = ["coder_script.install"]
  }
  rule {
    run   = ["coder_script.serve"]
    after = ["coder_script.build", "coder_script.database[0]"]
  }
}
