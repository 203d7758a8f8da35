name: nightly
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  e2e:
    strategy:
      fail-fast: false
      matrix:
        # The node images of the kind in go.mod, for the versions that Cilium supports. Pull requests use the default image.
        include:
          - kubernetes: v1.34.11
            digest: sha256:44e222ee2132dab25ff87301682f89eb82c7880ea3a1bf543bfe9708fd08d67d
          - kubernetes: v1.35.8
            digest: sha256:07b2536e30b803ed61d1677a79df6115f798ce64c80f9e22f6ed45afd09323c0
          - kubernetes: v1.36.4
            digest: sha256:099e049362a1526b2db71494e1947aae99bd16290d7c895f2b7ea312e3cbfaed
    uses: ./.github/workflows/e2e.yaml
    with:
      name: ${{ matrix.kubernetes }}
      args: --node-image kindest/node:${{ matrix.kubernetes }}@${{ matrix.digest }}
  # The runner has Docker and kubectl.
  live:
    runs-on: ubuntu-24.04
    timeout-minutes: 255
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
          cache-dependency-path: "**/go.sum"
      - run: make test-live
