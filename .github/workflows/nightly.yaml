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
        # "pinned" is the version of the node image that kind's module pins.
        kubernetes: [pinned, v1.34.3]
    uses: ./.github/workflows/e2e.yaml
    with:
      name: ${{ matrix.kubernetes }}
      args: >-
        ${{ matrix.kubernetes != 'pinned' && format('--node-image kindest/node:{0}', matrix.kubernetes) || '' }}
