#!/bin/sh
# Runs the pinned golangci-lint: the one on PATH if it is that version, or else one installed in the user's cache.
set -eu
version=2.12.2
prefix="${XDG_CACHE_HOME:-$HOME/.cache}/browseragent/golangci-lint-$version"

# conda-forge's build calls itself "(devel)", so its package record is asked too.
if found=$(command -v golangci-lint); then
	if [ "$("$found" version --short 2>/dev/null)" = "$version" ] ||
		ls "$(dirname "$(realpath "$found")")/../conda-meta/golangci-lint-$version-"*.json >/dev/null 2>&1; then
		exec "$found" "$@"
	fi
fi
if [ ! -x "$prefix/bin/golangci-lint" ]; then
	echo "Installing golangci-lint $version in $prefix" >&2
	rm -rf "$prefix" # conda refuses a folder that a broken install has left
	if ! sh "$(dirname "$0")/conda.sh" "$prefix" "golangci-lint=$version"; then
		echo 'Building it with go instead, which takes some minutes' >&2
		GOBIN="$prefix/bin" go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version"
	fi
fi
exec "$prefix/bin/golangci-lint" "$@"
