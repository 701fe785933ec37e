#!/bin/sh
# Prints the path of a Node.js of version 22 or later, which the MCP conformance suite needs: the one on PATH if it is
# that new, or else one installed in the user's cache.
set -eu
major=24
prefix="${XDG_CACHE_HOME:-$HOME/.cache}/browseragent/node-$major"

recent() { "$1" -e 'process.exit(Number(process.versions.node.split(".")[0]) >= 22 ? 0 : 1)' 2>/dev/null; }

if found=$(command -v node) && recent "$found"; then
	echo "$found"
	exit
fi
if ! recent "$prefix/bin/node"; then
	echo "Installing Node.js $major in $prefix" >&2
	rm -rf "$prefix"
	if ! sh "$(dirname "$0")/conda.sh" "$prefix" "nodejs=$major"; then
		echo 'the tests need Node.js 22 or later: put one on PATH, or install micromamba so that this script can fetch one' >&2
		exit 1
	fi
fi
echo "$prefix/bin/node"
