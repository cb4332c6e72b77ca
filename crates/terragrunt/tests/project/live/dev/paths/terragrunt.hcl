include {
  path   = find_in_parent_folders("root.hcl")
  expose = true
}

inputs = {
  read      = include.locals.settings.locals.paths
  encoded   = include.locals.settings.locals.variables
  decoded   = jsondecode(read_tfvars_file("../common.tfvars"))
  root      = get_repo_root()
  down      = get_path_from_repo_root()
  up        = get_path_to_repo_root()
  relative  = path_relative_to_include()
  folder    = find_in_parent_folders("common")
  not_own   = find_in_parent_folders("terragrunt.hcl", "none")
  otherwise = read_terragrunt_config("absent.hcl", { locals = { a = 1 } }).locals
  caught    = try(find_in_parent_folders("absent.hcl"), "caught")
  release   = get_env("RELEASE", "v1")
  commands = [
    get_terraform_commands_that_need_vars(),
    get_terraform_commands_that_need_locking(),
    get_terraform_commands_that_need_input(),
    get_terraform_commands_that_need_parallelism(),
  ]
}
