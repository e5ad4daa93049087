#!/usr/bin/env bash
# dist.sh [OS/ARCH...] makes an archive for each platform. Run it through "make dist".
# The PDF reader is left out: it would put the whole archive under the AGPL.
set -euo pipefail
cd "$(dirname "$0")/.."
out=${DIST:-dist}

# copy_notices FROM TO copies the legal files of one folder.
copy_notices() {
	for file in "$1"/{LICEN[CS]E,License,license,COPYING,NOTICE,PATENTS}*; do
		if [ -f "$file" ] && [[ $file != *.go ]]; then
			mkdir -p "$2"
			cat "$file" >"$2/$(basename "$file")"
		fi
	done
}

# linked TEMPLATE describes others' packages in the binary. In it, . is a module and $ its package.
linked() {
	go list -tags nopdf -deps -f "{{with .Module}}{{if not .Main}}$1{{end}}{{end}}" ./cmd/tapir | sort -u
}

# licences FOLDER gathers those of everything that is linked in.
licences() {
	copy_notices "$(go env GOROOT)" "$1/go"
	[ -d "$1/go" ] || copy_notices "$(go env GOROOT)/.." "$1/go" # as Homebrew has it
	# shellcheck disable=SC2016
	linked '{{.Path}} {{.Dir}}{{"\n"}}{{$.ImportPath}} {{$.Dir}}' | while read -r path dir; do copy_notices "$dir" "$1/$path"; done
	cat "$(go list -m -f '{{.Dir}}' golang.org/x/image)/font/gofont/ttfs/README" >"$1/golang.org/x/image/FONTS"
	linked '{{.Path}}' | while read -r module; do
		if [ -n "$(find "$1/$module" -maxdepth 1 -type f 2>/dev/null)" ]; then
			continue
		fi
		echo "$module is linked in, and states no licence." | tee -a "$1/UNSTATED" >&2
		# Temporal's API needs this one, a single generated file. docs/guide/install.md tells of it.
		[ "$module" = github.com/nexus-rpc/nexus-proto-annotations ] || exit 1
	done
	if grep -rl '^ *GNU AFFERO GENERAL PUBLIC LICENSE' "$1" >&2; then
		echo "that library would put the archive under the AGPL" >&2
		exit 1
	fi
}

[ $# -gt 0 ] || set -- "$(go env GOOS)/$(go env GOARCH)"
mkdir -p "$out"
for platform in "$@"; do
	export GOOS=${platform%/*} GOARCH=${platform#*/}
	name=tapir-${VERSION:-devel}-$GOOS-$GOARCH
	rm -rf "${out:?}/$name"
	mkdir "$out/$name"
	# TRIM= keeps the build cache, at the price of the builder's paths in the binary.
	# shellcheck disable=SC2086
	go build ${TRIM--trimpath} -tags nopdf -ldflags "-s -w ${STAMP:-}" -o "$out/$name/" ./cmd/tapir
	cp -R LICENSE ./*.md docs "$out/$name/"
	licences "$out/$name/licences"
	COPYFILE_DISABLE=1 tar -C "$out" -czf "$out/$name.tar.gz" "$name" # or macOS adds a ._ file beside each
	rm -rf "${out:?}/$name"
	echo "$out/$name.tar.gz"
done

cd "$out"
if command -v sha256sum >/dev/null; then sha256sum -- *.tar.gz; else shasum -a 256 -- *.tar.gz; fi >SHA256SUMS
