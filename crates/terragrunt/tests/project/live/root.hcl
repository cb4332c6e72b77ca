locals {
  bucket      = "state-${local.environment}"
  environment = local.settings.locals.name
  settings    = read_terragrunt_config(find_in_parent_folders("env.hcl"))
}

remote_state {
  backend = "local"
  config  = { path = "${local.bucket}/${path_relative_to_include()}" }
}

generate "provider" {
  path      = "provider.tf"
  if_exists = "overwrite"
  contents  = "provider \"random\" {}"
}

inputs = {
  environment = local.environment
  size        = "root"
  ports       = [22]
  tags        = { owner = "root", nested = { zones = ["a"] } }
  from_root = {
    own      = get_terragrunt_dir()
    parent   = get_parent_terragrunt_dir()
    up       = path_relative_from_include()
    absolute = abspath("x")
  }
}
