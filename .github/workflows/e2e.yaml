name: e2e
on:
  workflow_call:
    inputs:
      name:
        description: Names the uploaded reports
        type: string
        required: true
      args:
        description: Flags for wireproof run
        type: string
        default: ""
permissions:
  contents: read
jobs:
  shard:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
          cache-dependency-path: "**/go.sum"
      - run: make e2e IMAGES=pull
        env:
          ARGS: --shard ${{ matrix.shard }}/${{ strategy.job-total }} ${{ inputs.args }}
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ inputs.name }}-${{ matrix.shard }}
          path: reports/
  example:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        example: [jobset, metrics-server]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
          cache-dependency-path: "**/go.sum"
      - run: examples/${{ matrix.example }}/build.sh
      - uses: ./
        with:
          contract: examples/${{ matrix.example }}/contract.yaml
          platforms: kubernetes gke eks
          args: ${{ inputs.args }}
  e2e:
    needs: shard
    if: always()
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
          cache-dependency-path: "**/go.sum"
      - run: make build
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-${{ inputs.name }}-*
          path: ${{ runner.temp }}/shards
      - run: bin/wireproof merge "$RUNNER_TEMP"/shards/*
      - if: always() && hashFiles('reports/summary.md') != ''
        run: cat reports/summary.md >>"$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: reports-${{ inputs.name }}
          path: reports/
