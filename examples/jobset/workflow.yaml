# Copy this to .github/workflows/wireproof.yaml, and put in your own build and contract.
on: pull_request
permissions: {contents: read}
jobs:
  wireproof:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: examples/jobset/build.sh
      - uses: wireproof/wireproof@main
        with:
          contract: examples/jobset/contract.yaml
          platforms: kubernetes gke eks
