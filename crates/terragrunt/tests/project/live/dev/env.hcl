locals {
  name = "dev"
  paths = {
    own       = get_terragrunt_dir()
    original  = get_original_terragrunt_dir()
    relative  = path_relative_to_include()
    from_root = get_path_from_repo_root()
  }
  variables = read_tfvars_file("common.tfvars")
}
