#!/bin/sh
# Prints the folder with the two servers that the fleet's tests run against: Temporal's CLI, and rclone for S3.
# They are installed from conda-forge in the user's cache, unless both are in one folder on PATH.
set -eu
version=1.7
prefix="${XDG_CACHE_HOME:-$HOME/.cache}/browseragent/temporal-$version"

if found=$(command -v temporal) && [ -x "$(dirname "$found")/rclone" ]; then
	dirname "$found"
	exit
fi
if [ ! -x "$prefix/bin/temporal" ]; then
	echo "Installing Temporal's CLI $version and rclone in $prefix" >&2
	# Several packages' tests may get here at once. Each program is one file, so any finished copy serves them all.
	mkdir -p "$prefix"
	scratch=$(mktemp -d "$prefix/install.XXXXXX")
	trap 'rm -rf "$scratch"' EXIT
	if ! sh "$(dirname "$0")/conda.sh" "$scratch/env" "temporalio-cli=$version" rclone; then
		echo 'the tests need temporal and rclone: put both in one folder on PATH, or install micromamba so that this script can fetch them' >&2
		exit 1
	fi
	mkdir -p "$prefix/bin"
	mv -f "$scratch/env/bin/rclone" "$scratch/env/bin/temporal" "$prefix/bin/"
fi
echo "$prefix/bin"
