LINT_VERSION := v2.15.0
LINT := bin/golangci-lint-$(LINT_VERSION)

.PHONY: build static dist demo test compiled servers suite idle-lint race fuzz lint bench

build:
	go build -buildvcs=$(VCS) -o bin/hiveport ./cmd/hiveport

# The version comes from git, and Go fails in a checkout that git cannot read.
VCS = $(shell git status >/dev/null 2>&1 && echo auto || echo false)

# Needs no shared library, so it runs on any Linux of this architecture.
static:
	go build -buildvcs=$(VCS) -tags netgo,osusergo -ldflags '-s -w -linkmode external -extldflags -static' -o bin/static/hiveport ./cmd/hiveport

# An archive and a Debian package. make dist DIST=FOLDER puts them elsewhere.
DIST := dist
dist: static
	packaging/dist $(DIST)

GUIDE := redis
demo: build
	examples/try $(GUIDE)

# test/run installs what is missing, such as the C++ compiler. The linter gets the time in which tests wait for servers.
test:
	test/run $(MAKE) -j 2 compiled servers
	test/run $(MAKE) -j 2 --keep-going suite idle-lint

compiled:
	go list -deps -test -export ./... >/dev/null

servers:
	test/servers/fetch

# One package at a time: several share one Hive.
suite:
	go test -p 1 -count 1 -vet off -timeout 60m ./...

idle-lint:
	nice -n 19 $(MAKE) lint

# GOFLAGS also reaches the binary that the tests build.
race:
	GOFLAGS="$$(go env GOFLAGS) -race" GORACE=halt_on_error=1 test/run go test -short -p 1 -timeout 60m ./...

# Every fuzz target in turn. make fuzz FUZZTIME=10s is a quick pass.
FUZZTIME := 10m
fuzz:
	grep -ro --include '*_test.go' '^func Fuzz[A-Za-z0-9]*' . | while IFS=': ' read -r file _ name; do \
		go test -short -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 50x "$${file%/*}" || exit; done

lint: $(LINT)
	go vet ./...
	$(LINT) run

$(LINT):
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	mv bin/golangci-lint $@

# make bench SUITES='-runs 1 redis' runs a part.
bench:
	test/run go run ./bench $(SUITES)
