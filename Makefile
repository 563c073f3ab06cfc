# A thin front for CMakePresets.json. OPTIONS goes to CMake, as in OPTIONS=-DFERRY_WERROR=ON.
PREFIX ?= /usr/local

.PHONY: all run test test-aarch64 test-rusticl test-long sanitize lint peers install package clean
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
	$(call configure,release,opencl test package,-DFERRY_TESTS=ON)
	cmake --build --preset release
	ctest --preset release

test-aarch64:
	scripts/fetch-aarch64
	$(call configure,aarch64,aarch64)
	cmake --build --preset aarch64
	ctest --preset aarch64

test-rusticl:
	$(call configure,release,opencl test rusticl,-DFERRY_TESTS=ON)
	cmake --build --preset release
	scripts/test-rusticl

# What takes too long for every change: most of an hour.
test-long: test test-rusticl
	cmake -DSOURCE_DIR="$(CURDIR)" -DBUILD_DIR="$(CURDIR)/build" -P tests/install/fetch_test.cmake
	for parser in npy rewrite signatures values; do \
	  tests/fuzz/run build/bin/fuzzer $$parser -max_total_time=300 || exit; done
	build/bin/soak cpu 600
	build/bin/soak opencl 600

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

package:
	$(call configure,release,package)
	cmake --build --preset release
	cpack --config build/CPackConfig.cmake

clean:
	rm -rf build
