# A thin front for CMakePresets.json. OPTIONS goes to CMake, as in OPTIONS=-DFERRY_WERROR=ON.
PREFIX ?= /usr/local

.PHONY: all run test test-aarch64 sanitize lint peers install clean
.NOTPARALLEL:

# $(call configure,PRESET,PACKAGE GROUPS,MORE OPTIONS)
define configure
	@scripts/install-packages build $(2)
	cmake --preset $(1) --log-level=NOTICE $(3) $(OPTIONS)
endef

all:
	$(call configure,release)
	cmake --build --preset release

run:
	$(call configure,release,opencl)
	cmake --build --preset release --target ferry_command
	build/bin/ferry selftest

test:
	$(call configure,release,opencl test,-DFERRY_TESTS=ON)
	cmake --build --preset release
	ctest --preset release

test-aarch64:
	scripts/fetch-aarch64
	$(call configure,aarch64,aarch64)
	cmake --build --preset aarch64
	ctest --preset aarch64

sanitize:
	$(call configure,sanitize,opencl test)
	cmake --build --preset sanitize
	ctest --preset sanitize

lint:
	$(call configure,release,test peers lint,-DFERRY_TESTS=ON -DFERRY_PEERS=ON)
	scripts/lint

peers:
	$(call configure,release,peers,-DFERRY_PEERS=ON)
	cmake --build --preset release

install: all
	cmake --install build --prefix "$(PREFIX)"

clean:
	rm -rf build
