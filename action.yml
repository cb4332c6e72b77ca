name: infralint
description: Checks every environment of a Terraform repository, and what a change would destroy.
branding:
  icon: layers
  color: purple

inputs:
  path:
    description: The project's folder.
    default: .
  base:
    description: The commit to compare with, or `none`. By default, that of the pull request, merge group or push.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  arguments:
    description: More options for `infralint check`, one on each line.
    default: ""

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        command -v infralint >/dev/null && exit
        cd "$GITHUB_ACTION_PATH"
        digest=$(find Cargo.lock src crates rules -type f | LC_ALL=C sort | xargs cat | git hash-object --stdin)
        echo "digest=$digest" >>"$GITHUB_OUTPUT"
    - id: cache
      if: steps.source.outputs.digest
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/infralint
        key: infralint-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - if: steps.source.outputs.digest && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ runner.temp }}
      run: cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/infralint"
    - shell: bash
      working-directory: ${{ inputs.path }}
      env:
        BASE: ${{ inputs.base }}
        ARGUMENTS: ${{ inputs.arguments }}
      run: PATH=$PATH:$RUNNER_TEMP/infralint/bin bash "$GITHUB_ACTION_PATH/action/check"
