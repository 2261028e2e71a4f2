name: readygate
description: Waits until Kubernetes objects and URLs are ready, or fails and says why

inputs:
  targets:
    description: What to wait for, one a line, such as `-f deploy/` or `job/migrate`. It is WAIT_FOR
    required: true
  namespace:
    description: The namespace of targets that name none
  timeout:
    description: The one deadline, by default 270s
  fail-stuck-after:
    description: Fail on a crash loop or a bad image this old
  explain:
    description: How far to look for causes. It is off, pods or logs
  follow-logs:
    description: With true, print the logs of awaited Jobs as they run
  output:
    description: What to put in the output `value`. It is name or jsonpath=TEMPLATE
  release:
    description: The URL of the folder with the release's files. By default, the GitHub release of this action's version
  sha256:
    description: The binary's checksum. By default, the one in the release's SHA256SUMS

outputs:
  value:
    description: What `output` asked for
    value: ${{ steps.gate.outputs.value }}

runs:
  using: composite
  steps:
    - id: gate
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/release/action"'
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        INPUT_FOR: ${{ inputs.targets }}
        INPUT_NAMESPACE: ${{ inputs.namespace }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_FAIL_STUCK_AFTER: ${{ inputs.fail-stuck-after }}
        INPUT_EXPLAIN: ${{ inputs.explain }}
        INPUT_FOLLOW_LOGS: ${{ inputs.follow-logs }}
        INPUT_OUTPUT: ${{ inputs.output }}
        INPUT_RELEASE: ${{ inputs.release }}
        INPUT_SHA256: ${{ inputs.sha256 }}
