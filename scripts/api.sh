#!/usr/bin/env bash
# "record" saves the public packages' API in api/, at a release. "check" fails
# if a program written against that record would no longer compile.
set -euo pipefail
cd "$(dirname "$0")/.."

GOBIN=$(mktemp -d)
export GOBIN
trap 'rm -rf "$GOBIN"' EXIT
go install golang.org/x/exp/cmd/apidiff@v0.0.0-20261109185158-a52e3aef5920
module=$(go list -m)

case ${1:-} in
record)
	mkdir -p api
	for package in $(go list -f '{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}' ./... | grep -v /internal/); do
		name=${package#"$module"/}
		GOFLAGS=-trimpath "$GOBIN/apidiff" -w "api/${name//\//.}.api" "$package"
	done
	;;
check)
	status=0
	for record in api/*.api; do
		name=$(basename "$record" .api)
		broken=$("$GOBIN/apidiff" -incompatible "$record" "$module/${name//.//}")
		if [[ -n $broken ]]; then
			printf '%s has changed incompatibly:\n%s\n' "${name//.//}" "$broken" >&2
			status=1
		fi
	done
	exit $status
	;;
*)
	echo "usage: $0 record|check" >&2
	exit 2
	;;
esac
