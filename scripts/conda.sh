#!/bin/sh
# conda.sh FOLDER PACKAGE... installs packages from conda-forge in a new folder, with the first tool that can.
set -eu
for tool in micromamba mamba conda; do
	if command -v "$tool" >/dev/null; then
		exec "$tool" create -q -y --override-channels -c conda-forge -p "$@" >&2
	fi
done
echo 'there is no micromamba, mamba or conda to install from conda-forge with' >&2
exit 1
