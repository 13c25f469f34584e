.PHONY: run test setup lint bench

run: setup
	go run ./experiments/forward -problem heat -act react

test: setup
	go test ./...

setup:
	@scripts/setup-libtorch

lint: setup
	scripts/lint

bench: setup
	go run ./experiments/bench
