removed {
  from = google_artifact_registry_repository.images

  lifecycle {
    destroy = false
  }
}
