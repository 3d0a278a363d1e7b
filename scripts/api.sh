#!/usr/bin/env bash
# "record NAME" saves the public packages' API in api/NAME, at a release. "check" fails if a
# program written against any record would no longer compile. The first release's is in api/ itself.
set -euo pipefail
cd "$(dirname "$0")/.."

GOBIN=$(mktemp -d)
export GOBIN
trap 'rm -rf "$GOBIN"' EXIT
go install golang.org/x/exp/cmd/apidiff@v0.0.0-20261109185158-a52e3aef5920
module=$(go list -m)

case ${1:-} in
record)
	folder=api/${2:?name the release}
	mkdir "$folder"
	for package in $(go list -f '{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}' ./... | grep -v /internal/); do
		name=${package#"$module"/}
		[[ $package != "$module" ]] || name=switchboard
		GOFLAGS=-trimpath "$GOBIN/apidiff" -w "$folder/${name//\//.}.api" "$package"
	done
	;;
check)
	status=0
	shopt -s nullglob
	for record in api/*.api api/*/*.api; do
		name=$(basename "$record" .api)
		package=$module/${name//.//}
		[[ $name != switchboard ]] || package=$module
		broken=$("$GOBIN/apidiff" -incompatible "$record" "$package")
		if [[ -n $broken ]]; then
			printf '%s has changed incompatibly since %s:\n%s\n' "$package" "$record" "$broken" >&2
			status=1
		fi
	done
	exit $status
	;;
*)
	echo "usage: $0 record NAME|check" >&2
	exit 2
	;;
esac
