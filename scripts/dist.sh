#!/usr/bin/env bash
# Builds a tarball and, where dpkg-deb exists, a Debian package in dist/.
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

version=${1:?usage: $0 vX.Y.Z}
name=switchboard_${version#v}_$(go env GOOS)_$(go env GOARCH)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p dist "$stage/$name"

go build -trimpath -ldflags "-s -w -X main.version=$version" -o "$stage/$name/bot" ./cmd/bot
cp -r README.md config.example.toml docs packaging/switchboard.service "$stage/$name"
tar -C "$stage" -czf "dist/$name.tar.gz" "$name"
echo "dist/$name.tar.gz"

command -v dpkg-deb >/dev/null || exit 0
root=$stage/deb
install -D "$stage/$name/bot" "$root/usr/bin/bot"
install -D -m 644 packaging/switchboard.service "$root/lib/systemd/system/switchboard.service"
install -D -m 644 packaging/config.toml "$root/etc/switchboard/config.toml"
install -D -m 600 packaging/environment "$root/etc/switchboard/environment"
install -d "$root/DEBIAN" "$root/usr/share/doc/switchboard"
cp -r README.md config.example.toml docs "$root/usr/share/doc/switchboard"
install packaging/postinst packaging/prerm "$root/DEBIAN"
printf '/etc/switchboard/%s\n' config.toml environment >"$root/DEBIAN/conffiles"
cat >"$root/DEBIAN/control" <<CONTROL
Package: switchboard
Version: ${version#v}
Architecture: $(dpkg --print-architecture)
Maintainer: $(git log -1 --format='%an <%ae>' 2>/dev/null || echo Switchboard maintainers)
Depends: libc6 (>= $(getconf GNU_LIBC_VERSION | cut -d' ' -f2)), ca-certificates, adduser
Suggests: fonts-nanum
Section: net
Priority: optional
Description: Slack and Discord bot that answers from a team's data
 It routes each question to a SQL, search or general expert, with any
 OpenAI-compatible model, and shows the evidence behind each answer.
CONTROL
dpkg-deb --root-owner-group --build "$root" "dist/$name.deb" >/dev/null
echo "dist/$name.deb"
