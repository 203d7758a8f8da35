#!/usr/bin/env bash
# tools.sh DIR BASE: writes DIR/rootfs.tar, the one layer under Cilium, kube-proxy, etcd and the control plane.
set -euo pipefail
root=$1/rootfs
# shellcheck source=scripts/images/rootfs.sh
. "$(dirname "$0")/rootfs.sh"

unpack_with "$2" clang-19 bpftool iproute2 iptables ipset kmod conntrack etcd-server
ln -s clang-19 "$root/usr/bin/clang"
# Cilium compiles only BPF, so the native toolchain's libraries and headers are dead weight on every node.
rm -rf "$root"/usr/lib/gcc "$root"/usr/include/c++ "$root"/usr/lib/*/{*.a,libclang-19.so*,lib[atlh]*san.so*}
pack
