# A fault may lie between any two files, or in one that was deleted, so the hooks take no file names.
- id: infralint
  name: infralint
  description: Checks every environment of a Terraform repository, and what the commit would destroy.
  entry: infralint check --hook
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: infralint-system
  name: infralint
  description: The same check, with an infralint that is already installed.
  entry: infralint check --hook
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
