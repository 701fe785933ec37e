#!/bin/sh
# Runs each fuzz target for FUZZTIME. A finding is saved under its package's testdata/fuzz, where it becomes a test.
# Left alone, Go would spend up to a minute shrinking each input that is merely new.
status=0
for file in $(git grep -l '^func Fuzz' -- '*_test.go'); do
	for target in $(sed -n 's/^func \(Fuzz[A-Za-z0-9]*\).*/\1/p' "$file"); do
		echo "$target"
		go test "./$(dirname "$file")" -run '^$' -fuzz "^$target\$" -fuzztime "${FUZZTIME:-30s}" -fuzzminimizetime 20x || status=1
	done
done
exit $status
