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
  e2e:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
          cache-dependency-path: "**/go.sum"
      - run: make e2e IMAGES=pull
        env:
          ARGS: ${{ inputs.args }}
      - if: always() && hashFiles('reports/summary.md') != ''
        run: cat reports/summary.md >>"$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: reports-${{ inputs.name }}
          path: reports/
