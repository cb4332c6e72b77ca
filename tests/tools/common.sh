# shellcheck shell=bash
# What the tests of hooks, CI and editors share: a scratch folder, a small project and an assertion.
set -euo pipefail

checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
work=$(cd "$(mktemp -d)" && pwd -P)
trap 'rm -rf "$work"' EXIT
export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=Test GIT_AUTHOR_EMAIL=test@example.com
export GIT_COMMITTER_NAME=Test GIT_COMMITTER_EMAIL=test@example.com

# Enters a new repository in which one root makes a bucket for dev and another for prod. Nothing is committed.
new_project() {
  mkdir "$1" && cd "$1"
  git init --quiet --initial-branch=main
  cat >main.tf <<'HCL'
variable "environment" {}

resource "aws_s3_bucket" "uploads" {
  bucket = "acme-uploads-${var.environment}"

  lifecycle {
    prevent_destroy = true
  }
}
HCL
  echo 'environment = "dev"' >dev.tfvars
  echo 'environment = "prod"' >prod.tfvars
}

# expect STATUS TEXT COMMAND…: the command exits with STATUS and prints TEXT.
expect() {
  local output status=0
  output=$("${@:3}" 2>&1) || status=$?
  if [[ $status != "$1" || $output != *"$2"* ]]; then
    printf '%s\nexpected status %s and "%s" from: %s\n' "$output" "$1" "$2" "${*:3}" >&2
    exit 1
  fi
}

# snippet PAGE LANGUAGE N: the Nth code block in that language of a page under docs/.
snippet() {
  awk -v fence="\`\`\`$2" -v wanted="$3" '/^```$/ { on = 0 } on; $0 == fence { on = ++seen == wanted }' "$checkout/docs/$1"
}
