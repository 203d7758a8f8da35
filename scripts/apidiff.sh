#!/usr/bin/env bash
# Fails if the exported Go API has lost or changed anything since the last release. It needs the git history.
set -euo pipefail
cd "$(dirname "$0")/.."

release=19208fe5e65cb9206379789c77bf57d51c9dad47

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
go -C scripts/modules/apidiff build -o "$scratch/apidiff" golang.org/x/exp/cmd/apidiff
git archive --prefix=release/ "$release" | tar -C "$scratch" -xf -

for folder in . reference; do
	module=$(go -C "$folder" list -m)
	(cd "$scratch/release/$folder" && "$scratch/apidiff" -m -w "$scratch/released.api" "$module")
	(cd "$folder" && "$scratch/apidiff" -m -incompatible "$scratch/released.api" "$module") 2>&1 | sed '/^Ignoring internal package/d' | tee -a "$scratch/breaks"
done
# apidiff succeeds whatever it finds.
if [[ -s $scratch/breaks ]]; then
	echo "The changes above break the API of the last release." >&2
	exit 1
fi
