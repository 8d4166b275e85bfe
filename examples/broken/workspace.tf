# The machine that runs the agent.

data "coder_workspace" "me" {}

resource "kubernetes_pod_v1" "workspace" {
  count = data.coder_workspace.me.start_count

  metadata {
    name = "coder-${data.coder_workspace.me.id}"
  }

  spec {
    termination_grace_period_seconds = 600

    container {
      name    = "workspace"
      image   = "registry.example.com/shop/workspace:1"
      command = ["sh", "-c", coder_agent.main.init_script]

      env {
        name  = "CODER_AGENT_TOKEN"
        value = coder_agent.main.token
      }
    }
  }
}
