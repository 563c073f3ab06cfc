# A thin front for CMakePresets.json. OPTIONS goes to CMake, as in OPTIONS=-DFERRY_WERROR=ON.
PREFIX ?= /usr/local
WITH_PYTHON = -DFERRY_PYTHON=ON "-DPython_EXECUTABLE=$(CURDIR)/build/venv/bin/python"
# Compilers spend a tenth of their time on page faults, most of which huge pages avoid.
HUGE_PAGES = env GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864

.PHONY: all run test test-aarch64 test-rusticl test-long lint peers install package wheel clean
.NOTPARALLEL:

# $(call configure,PRESET,PACKAGE GROUPS,MORE OPTIONS)
define configure
	@scripts/install-packages build $(if $(findstring FERRY_COMPILER=OFF,$(OPTIONS)),,compiler) $(2)
	@$(if $(filter test,$(2)),scripts/python-packages test $(filter lint,$(2)))
	cmake --preset $(1) --log-level=NOTICE $(if $(filter test,$(2)),$(WITH_PYTHON)) $(3) $(OPTIONS)
endef

all:
	$(call configure,release)
	cmake --build --preset release

run:
	$(call configure,release,opencl)
	cmake --build --preset release --target ferry_command
	build/bin/ferry selftest

# Each behaviour once, on each kind of device, and under the sanitizers where they can find something.
test:
	$(call configure,release,opencl test package,-DFERRY_TESTS=ON)
	scripts/phase build $(HUGE_PAGES) cmake --build --preset release --target quick_tier
	scripts/phase tests ctest --preset release --label-regex quick

test-aarch64: all
	scripts/fetch-aarch64
	$(call configure,aarch64,aarch64)
	cmake --build --preset aarch64
	ctest --preset aarch64

test-rusticl:
	$(call configure,release,opencl test rusticl,-DFERRY_TESTS=ON)
	cmake --build --preset release
	scripts/test-rusticl

# What `make test` leaves out: every device, compiler and sanitizer with every test, the fuzzers, and the peers' builds.
test-long:
	$(call configure,release,opencl test package peers rusticl,-DFERRY_TESTS=ON -DFERRY_PEERS=ON)
	$(call configure,sanitize)
	scripts/python-packages frameworks
	scripts/phase "release build" cmake --build --preset release
	scripts/phase "release tests" ctest --preset release --label-exclude quick
	scripts/phase "sanitized build" cmake --build --preset sanitize
	scripts/phase "sanitized tests" ctest --preset sanitize
	$(MAKE) lint LINT=--analyze
	scripts/phase Rusticl scripts/test-rusticl
	scripts/phase "fuzzers and soak" ctest --preset release --build-config Endurance --label-regex endurance

lint:
	$(call configure,lint,test peers lint)
	scripts/phase lint $(HUGE_PAGES) scripts/lint $(LINT)

peers:
	$(call configure,release,peers,-DFERRY_PEERS=ON)
	cmake --build --preset release

install: all
	cmake --install build --prefix "$(PREFIX)"

package:
	$(call configure,release,package)
	cmake --build --preset release
	cpack --config build/CPackConfig.cmake

wheel:
	@scripts/install-packages build compiler test
	@scripts/python-packages
	build/venv/bin/pip wheel --no-deps --wheel-dir build/packages --config-settings build-dir=build/wheel .

clean:
	rm -rf build
