# shellcheck shell=bash
# Steps that the recipes share. Each recipe sets $root first.
: "${root:?}"

# unpack_with BASE PACKAGE...: unpacks the base system and installs Debian packages in it.
unpack_with() {
	mkdir "$root"
	tar -C "$root" -xf "$1"
	shift
	cp /etc/hosts /etc/resolv.conf "$root/etc/"
	apt-config dump Acquire::http::Proxy Acquire::https::Proxy >"$root/etc/apt/apt.conf.d/proxy"
	printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d"
	mount -t proc proc "$root/proc"
	DEBIAN_FRONTEND=noninteractive chroot "$root" apt-get install -y --no-install-recommends \
		-o Dpkg::Options::=--force-unsafe-io "$@"
	umount "$root/proc"
}

# pack: replaces the tree with $root.tar, less what only installing needed.
pack() {
	rm -rf "$root"/var/cache/apt/* "$root"/var/lib/apt/lists/* "$root"/usr/share/{man,locale,info} "$root/etc/apt/apt.conf.d/proxy"
	truncate -s 0 "$root"/etc/{hosts,resolv.conf,hostname}
	tar -C "$root" --one-file-system -cf "$root.tar" .
	rm -rf --one-file-system "$root"
}
