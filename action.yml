name: helm-tweak
description: Check a repository's Helm releases, annotate the diff, and write the job summary.
inputs:
  path:
    description: The folder, manifest or chart to check.
    default: .
  against:
    description: >-
      The git revision to compare with, so that only new findings count. The default is
      where a pull request left its base. On other events, or with "none", everything is checked.
    default: ""
  strict:
    description: Whether warnings and skips fail the step too.
    default: "true"
  args:
    description: More flags for check, such as "--kube-version 1.34". Spaces part them, and quotes are not read.
    default: ""
  program:
    description: A helm-tweak to use. Without one it is built from the action's own source, and cached.
    default: ""
outputs:
  report:
    description: The file with the summary in Markdown, which fits a comment.
    value: ${{ steps.check.outputs.report }}
runs:
  using: composite
  steps:
    - id: source
      if: inputs.program == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action.sh" describe'
    - id: cache
      if: inputs.program == ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/helm-tweak
        key: helm-tweak-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - if: inputs.program == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/setup-go@v5
      with:
        go-version: ${{ steps.source.outputs.go }}
        cache: false
    - if: inputs.program == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action.sh" build'
    # Saved at once, since a job that fails saves nothing at its end.
    - if: inputs.program == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/helm-tweak
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - id: check
      shell: bash
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_AGAINST: ${{ inputs.against }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_PROGRAM: ${{ inputs.program }}
      run: '"$GITHUB_ACTION_PATH/scripts/action.sh" check'
