#!/usr/bin/env bash
# base.sh DIR: writes DIR/rootfs.tar, a minimal Debian trixie from the mirror that this host uses.
set -euo pipefail
root=$1/rootfs

# shellcheck disable=SC2016 # apt expands the placeholder
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
debootstrap --variant=minbase trixie "$root" ${mirror:+"$mirror"}
rm -rf "$root"/var/cache/apt/archives/*.deb
tar -C "$root" --one-file-system -cf "$1/rootfs.tar" .
rm -rf --one-file-system "$root"
