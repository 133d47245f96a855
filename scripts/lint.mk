# clang-format and clang-tidy on all C, shellcheck on all shell.

C_FILES = $(shell find $(wildcard boards host qemu target tests) -name '*.[ch]' -o -name '*.cpp')
CROSS_C_FILES = $(filter boards/% target/% qemu/demo/% tests/firmware/%,$(filter %.c,$(C_FILES)))
NATIVE_C_FILES = $(filter-out $(CROSS_C_FILES),$(filter %.c,$(C_FILES)))
SHELL_FILES = $(shell grep -rlE '^\#!.*sh$$' $(wildcard .ci qemu scripts tests))

NEWLIB_INCLUDE = $(dir $(shell arm-none-eabi-gcc -print-file-name=libc.a))../include
CROSS_TIDY_FLAGS = --target=arm-none-eabi -mthumb -std=c99 -Itarget/include -Iboards \
	-Iboards/mps2-an385 -isystem $(NEWLIB_INCLUDE)
TIDY = @echo "TIDY $*"; clang-tidy --quiet $* --

.PHONY: run-lint check-format check-shell

run-lint: check-format check-shell $(NATIVE_C_FILES:%=tidy-native/%) \
	$(CROSS_C_FILES:%=tidy-armv7m/%) $(patsubst %,tidy-armv6m/%,$(filter target/%,$(CROSS_C_FILES)))

check-format:
	@clang-format --dry-run --Werror $(C_FILES)

check-shell:
	@shellcheck $(SHELL_FILES)

tidy-native/%:
	$(TIDY) $(HOST_FLAGS) $(TEST_FLAGS)

tidy-armv7m/%:
	$(TIDY) $(CROSS_TIDY_FLAGS) -mcpu=cortex-m3

tidy-armv6m/%:
	$(TIDY) $(CROSS_TIDY_FLAGS) -mcpu=cortex-m0
