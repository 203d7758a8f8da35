name: release
on:
  push:
    tags: ["v*"]
permissions: {}
jobs:
  # All that is compiled or downloaded runs here, with no right to write.
  pack:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
          cache: false
      - run: make tools
      - run: bin/wireproof-dev dist --release "$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist/
          compression-level: 0
  # The release comes last, so that nobody sees it before it is whole. The steps before it can be run again.
  publish:
    needs: pack
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist/
      - run: sha256sum --strict -c SHA256SUMS
        working-directory: dist
      - name: Push the agent's image
        env:
          TOKEN: ${{ github.token }}
        run: |
          skopeo login --username "$GITHUB_ACTOR" --password-stdin ghcr.io <<<"$TOKEN"
          skopeo copy --all oci-archive:dist/wireproof-agent.tar "docker://ghcr.io/${GITHUB_REPOSITORY,,}-agent:$GITHUB_REF_NAME"
      # GitHub refuses this push if the workflows have changed since the commit. Those modules are then found by commit.
      - name: Tag the nested modules
        continue-on-error: true
        run: sed 's|^|HEAD:refs/tags/|' dist/tags.txt | xargs git push --atomic origin
        shell: bash
      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes --prerelease="$PRERELEASE" dist/wireproof-* dist/SHA256SUMS
