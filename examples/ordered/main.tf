# A web application's workspace, whose scripts start and stop in order.
# The machine that runs the agent is in workspace.tf.

terraform {
  required_providers {
    coder = {
      source  = "coder/coder"
      version = ">= 2.20.0"
    }
  }
}

resource "coder_agent" "main" {
  os   = "linux"
  arch = "amd64"
}

module "git" {
  source   = "./modules/git"
  agent_id = coder_agent.main.id
  url      = "https://git.example.com/shop.git"
}

resource "coder_script" "install" {
  agent_id     = coder_agent.main.id
  display_name = "Install packages"
  run_on_start = true
  timeout      = 600
  script       = "cd ~/project && npm ci"
}

resource "coder_script" "database" {
  agent_id     = coder_agent.main.id
  display_name = "Start PostgreSQL"
  run_on_start = true
  timeout      = 120
  script       = <<-EOT
    #!/bin/sh
    set -e
    trap 'coder exp sync complete postgres' EXIT
    coder exp sync start postgres
    pg_ctl start --wait
  EOT
}

resource "coder_script" "migrate" {
  agent_id     = coder_agent.main.id
  display_name = "Migrate the database"
  run_on_start = true
  script       = <<-EOT
    #!/bin/sh
    set -e
    trap 'coder exp sync complete migrate' EXIT
    coder exp sync want migrate postgres
    coder exp sync start migrate
    cd ~/project && npm run migrate
  EOT
}

resource "coder_script" "editor" {
  agent_id     = coder_agent.main.id
  display_name = "Start the editor"
  run_on_start = true
  script       = "code-server ~/project >/tmp/editor.log 2>&1 &"
}

resource "coder_script" "backup" {
  agent_id     = coder_agent.main.id
  display_name = "Back up the database"
  run_on_stop  = true
  timeout      = 20
  script       = "pg_dumpall >~/backup.sql"
}

resource "coder_script" "stop_database" {
  agent_id     = coder_agent.main.id
  display_name = "Stop PostgreSQL"
  run_on_stop  = true
  timeout      = 10
  script       = "pg_ctl stop --wait"
}

data "coder_script_order" "startup" {
  rule {
    run   = ["coder_script.install"]
    after = ["module.git"]
  }

  rule {
    run   = ["coder_script.migrate"]
    after = ["coder_script.install"]
  }

  # The editor opens even if the packages fail to install.
  rule {
    run      = ["coder_script.editor"]
    after    = ["coder_script.install"]
    requires = "completion"
  }
}

data "coder_script_order" "shutdown" {
  rule {
    run      = ["coder_script.stop_database"]
    after    = ["coder_script.backup"]
    requires = "completion"
  }
}
