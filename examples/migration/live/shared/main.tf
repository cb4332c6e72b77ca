module "shared" {
  source = "../../modules/shared"
}

import {
  to = module.shared.google_artifact_registry_repository.images
  id = "projects/bookshop/locations/europe-west1/repositories/images"
}
