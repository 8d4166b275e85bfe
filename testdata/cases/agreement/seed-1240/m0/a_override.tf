module "m0" {
  agent_id = var.agent_id
}
