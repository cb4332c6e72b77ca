include "root" {
  path           = find_in_parent_folders("root.hcl")
  merge_strategy = "deep"
}

include "service" {
  path           = "../../../common/service.hcl"
  expose         = true
  merge_strategy = "deep"
}

inputs = {
  image    = include.service.locals.image
  ports    = [443]
  tags     = { owner = "unit", nested = { zones = ["b"] } }
  relative = [path_relative_to_include("root"), path_relative_from_include("service")]
}
