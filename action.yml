name: wireproof
description: Prove an operator's NetworkPolicies, webhooks and certificates with real traffic, or audit its chart
inputs:
  contract:
    description: The contract. Its operator is installed in a kind cluster, and judged by real traffic
  chart:
    description: A chart or other manifests to audit with no cluster, against the contract if there is one
  platforms:
    description: The platforms to judge one by one, such as "kubernetes gke eks"
  args:
    description: Further flags of `wireproof run` and `wireproof audit`
outputs:
  status:
    description: 0 for a pass, 1 for a failure, 2 for bad input, and 3 for an inconclusive run
    value: ${{ steps.judge.outputs.status || 3 }}
  reports:
    description: The folder of the reports, with a folder in it for each of the platforms
    value: ${{ steps.judge.outputs.reports }}
  artifact:
    description: The name under which that folder is uploaded
    value: ${{ steps.judge.outputs.artifact }}
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        # Its cache can be keyed only by files in the workspace.
        cache: false
    # The command finds the files that it makes a cluster from in the folder above its own.
    - id: build
      shell: bash
      env:
        CGO_ENABLED: "0"
        GOFLAGS: -trimpath -buildvcs=false
        GOWORK: "off"
      run: env -u GOOS -u GOARCH go -C "$GITHUB_ACTION_PATH" build -o bin/wireproof ./cmd/wireproof
    - id: judge
      shell: bash
      env:
        GOFLAGS: -trimpath -buildvcs=false
        INPUT_CONTRACT: ${{ inputs.contract }}
        INPUT_CHART: ${{ inputs.chart }}
        INPUT_PLATFORMS: ${{ inputs.platforms }}
        INPUT_ARGS: ${{ inputs.args }}
      run: >-
        exec "$GITHUB_ACTION_PATH/bin/wireproof" github
        --contract="$INPUT_CONTRACT" --chart="$INPUT_CHART" --platforms="$INPUT_PLATFORMS" --args="$INPUT_ARGS"
    - if: always() && steps.judge.outputs.artifact != ''
      uses: actions/upload-artifact@v4
      with:
        name: ${{ steps.judge.outputs.artifact }}
        path: ${{ steps.judge.outputs.reports }}
        if-no-files-found: ignore
