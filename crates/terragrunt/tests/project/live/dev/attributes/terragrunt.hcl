locals {
  root    = read_terragrunt_config("../shallow")
  service = read_terragrunt_config("${get_repo_root()}/common/service.hcl")
}

feature "large" {
  default = true
}

remote_state = local.root.remote_state
generate     = local.service.generate

inputs = merge(local.root.inputs, { size = feature.large.value ? values.large : "small" })
