# Q and MODEL reach scripts/demo.sh through the environment, untouched by make or a shell.
override Q := $(value Q)
export Q MODEL

VERSION ?= $(shell git describe --tags --match 'v*' 2>/dev/null || echo v0.1.0)
TESTFLAGS ?=

.PHONY: bot demo test lint api soak soak-replicas bench dist

bot:
	go build -o bot ./cmd/bot

demo: bot
	@scripts/demo.sh

test:
	go test -shuffle=on -timeout 40m $(TESTFLAGS) ./...
	@test -n "$$SWITCHBOARD_TEST_POSTGRES" || echo "The tests of database servers were skipped: see CONTRIBUTING.md."

lint:
	go vet ./...
	go mod tidy -diff
	golangci-lint run ./...
	ruff check .
	ruff format --check .
	mypy --strict scripts
	cd bench/langgraph && mypy

# Fails on a change that would break a program written against the last release.
api:
	scripts/api.sh check

SOAK = go test ./e2e -v -count 1 -timeout 40m -soak.questions 2000 -soak.kills 50

soak:
	$(SOAK) -run 'TestSoak$$'

# RESTART is a shell command that restarts the server in SWITCHBOARD_TEST_POSTGRES.
soak-replicas:
	SWITCHBOARD_TEST_REQUIRE_SERVERS=1 $(SOAK) -run TestSoakReplicas -soak.restart '$(RESTART)'

# With PYTHON set to an interpreter that has bench/langgraph's requirements, the baseline runs too.
bench: bot
	go run ./bench/load -bot ./bot $(if $(PYTHON),-baseline '$(PYTHON) $(CURDIR)/bench/langgraph/baseline.py')

dist:
	scripts/dist.sh $(VERSION)
