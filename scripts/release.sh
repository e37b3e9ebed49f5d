#!/usr/bin/env bash
# Builds release archives and their checksums in dist/.
#
#   scripts/release.sh [os/arch ...]    default: Linux and macOS, amd64 and arm64
#
# VERSION replaces the version that git describes.
set -euo pipefail
cd "$(dirname "$0")/.."

[ $# -gt 0 ] || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
for target; do
  if [[ ! $target =~ ^(linux|darwin)/[a-z0-9]+$ ]]; then
    echo "release.sh: '$target' is not linux/ARCH or darwin/ARCH" >&2
    exit 2
  fi
done
version=${VERSION:-$(git describe --tags --always --dirty 2> /dev/null || echo dev)}
if [[ ! $version =~ ^[A-Za-z0-9._+-]+$ ]]; then
  echo "release.sh: version '$version' cannot be part of a file name; set VERSION" >&2
  exit 2
fi

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cp LICENSE NOTICE README.md "$stage"
mkdir -p dist

# The licences of all that is linked in must travel with the binary. The modules differ by system.
licences() {
  printf '\n== Go\n\n'
  cat "$(go env GOROOT)/LICENSE"
  go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/processor | sort -u |
    while read -r module dir; do
      printf '\n== %s\n\n' "$module"
      find "$dir" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) -exec cat {} +
    done
}

for target; do
  os=${target%/*} arch=${target#*/}
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch licences > "$stage/THIRD_PARTY"
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath \
    -ldflags "-s -w -X main.version=$version" -o "$stage/processor" ./cmd/processor
  archive=dist/weir_${version}_${os}_${arch}.tar.gz
  # Without COPYFILE_DISABLE, macOS adds a ._ file beside each entry.
  COPYFILE_DISABLE=1 tar -czf "$archive" -C "$stage" processor LICENSE NOTICE THIRD_PARTY README.md
  echo "$archive"
done

cd dist
if command -v sha256sum > /dev/null; then sum=(sha256sum); else sum=(shasum -a 256); fi
"${sum[@]}" weir_"$version"_*.tar.gz > checksums.txt
echo dist/checksums.txt
