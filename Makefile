# A thin front to the CMake presets. Every target first makes the private environment in .env.
ENV := $(CURDIR)/.env
export PATH := $(ENV)/bin:$(PATH)
JOBS ?= $(shell nproc)
PREFIX = $(HOME)/.local

.PHONY: build demo paper install archive test sanitise fuzz lint bench clean

build: build/build.ninja
	"$(ENV)/bin/cmake" --build --preset default -j $(JOBS) --target hailpinn

demo: build
	scripts/mpirun-local -n 2 build/hailpinn run inputs/demo.toml -o demo.h5 --overwrite
	build/hailpinn report demo.h5

paper: build
	RANKS=$(JOBS) inputs/paper/run paper

install: build
	"$(ENV)/bin/cmake" --install build --prefix "$(PREFIX)"

archive: build
	"$(ENV)/bin/cpack" --config build/CPackConfig.cmake

test: build/build.ninja
	"$(ENV)/bin/cmake" --build --preset default -j $(JOBS)
	"$(ENV)/bin/ctest" --preset default -j $(JOBS)

sanitise: build-sanitise/build.ninja
	"$(ENV)/bin/cmake" --build --preset sanitise -j $(JOBS)
	"$(ENV)/bin/ctest" --preset sanitise -j $(JOBS)

fuzz: build-sanitise/build.ninja
	"$(ENV)/bin/cmake" --build --preset sanitise -j $(JOBS) --target hailpinn fuzzers
	"$(ENV)/bin/python" -B tests/fuzz/run.py build-sanitise

lint: build/build.ninja
	scripts/lint $(JOBS)

bench: build/build.ninja
	"$(ENV)/bin/cmake" --build --preset default -j $(JOBS) --target hailpinn benchmarks
	bench/run

clean:
	rm -rf build build-sanitise

build/build.ninja: .env/.ready
	"$(ENV)/bin/cmake" --preset default
	touch $@

build-sanitise/build.ninja: .env/.ready
	"$(ENV)/bin/cmake" --preset sanitise
	touch $@

.env/.ready: environment.yml
	scripts/make-environment "$(ENV)"
	touch $@
