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
	if ! { command -v micromamba >/dev/null && micromamba create -q -y -p "$prefix" -c conda-forge "golangci-lint=$version" >&2; }; then
		GOBIN="$prefix/bin" go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version"
	fi
fi
exec "$prefix/bin/golangci-lint" "$@"
