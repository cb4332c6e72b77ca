module "queue" {
  source   = "./queue"
  for_each = toset(["eu.west"])
}

moved {
  from = terraform_data.queue
  to   = module.queue["eu.west"].terraform_data.this[0]
}
