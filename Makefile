# The goals that people type. Each installs what it needs and then calls make again, so that
# pkg-config sees the new packages. The rules are in each folder's rules.mk.

BUILD ?= build
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
AGAIN = $(MAKE) --no-print-directory $(if $(findstring jobserver,$(MAKEFLAGS)),,-j$(JOBS))

# Silent, since the first call of make may come before it is installed.
pkg_config = $(shell pkg-config $(1) 2>/dev/null)

WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wformat=2 -Wundef -Wvla $(if $(CI),-Werror)

.PHONY: all lib demo test bench lint format clean
.DELETE_ON_ERROR:
.SECONDARY:

all:
	@scripts/need host
	@+$(AGAIN) $(BUILD)/fwprof

lib:
	@scripts/need target
	@+$(AGAIN) $(BUILD)/lib/$(CPU)/libfwprof.a

demo:
	@scripts/need host target rig
	@+$(AGAIN) run-demo

test:
	@scripts/need host target rig test
	@+$(AGAIN) --output-sync=target run-tests

bench:
	@scripts/need host target rig test
	@+$(AGAIN) run-benchmarks

lint:
	@scripts/need host target test lint
	@+$(AGAIN) --output-sync=target run-lint

format:
	@scripts/need lint
	clang-format -i $(C_FILES)

clean:
	rm -rf $(BUILD)

include $(wildcard host/rules.mk target/rules.mk qemu/rules.mk tests/rules.mk)
include scripts/lint.mk
