# shellcheck shell=bash
# Sourced by a script that has set $tools. Points the AWS provider at log_groups_mock.py, and makes the folder $work.
# Both last until that script ends.

work=$(mktemp -d)
exec 3< <(exec python3 "$tools/log_groups_mock.py" 2>/dev/null)
mock=$!
trap 'kill "$mock"; rm -rf "$work"' EXIT
read -r port <&3
export AWS_ENDPOINT_URL=http://127.0.0.1:$port AWS_ACCESS_KEY_ID=mock AWS_SECRET_ACCESS_KEY=mock
export AWS_EC2_METADATA_DISABLED=true CHECKPOINT_DISABLE=1 TF_IN_AUTOMATION=1 TF_INPUT=0
