.PHONY: run test test-slow setup lint bench install dist

PREFIX ?= $(HOME)/.local

run: setup
	go run ./experiments/forward -problem heat -act react

test: setup
	go test ./...

test-slow: setup
	go test -count 1 -tags slow -timeout 30m -run '^TestSlow' ./docs ./experiments/suite ./experiments/internal/tables ./internal/fused/cuda ./internal/patch

setup:
	@scripts/setup-libtorch

lint: setup
	scripts/lint

bench: setup
	go run ./experiments/bench

install: setup
	scripts/install "$(PREFIX)"

dist: setup
	rm -rf dist
	scripts/package dist/gopinn
	tar -C dist -c -I 'gzip -1' -f dist/gopinn-linux-$(shell uname -m).tar.gz --remove-files gopinn
