# The host tool. Everything but main() goes into an archive that the tests link too.

CFLAGS ?= -O2 -g
HOST_PACKAGES := gio-2.0 gmodule-no-export-2.0 libelf capstone jansson zlib
package_flags = $(patsubst -I%,-isystem %,$(call pkg_config,--cflags $(1)))
HOST_FLAGS := -std=c11 -D_XOPEN_SOURCE=700 -Ihost -Itarget/include -I$(BUILD)/generated \
	$(call package_flags,$(HOST_PACKAGES))
# All we want of the C++ runtime is its demangler, and loading the whole takes most of a millisecond.
DEMANGLER := $(or $(wildcard $(shell $(CC) -print-file-name=libsupc++.a 2>/dev/null)),-lstdc++)
HOST_LIBS := $(call pkg_config,--libs $(HOST_PACKAGES)) -ldwarf $(DEMANGLER) -lm

HOST_SOURCES := $(filter-out host/cli/main.c host/link/qemu_plugin.c,$(wildcard host/*/*.c))
HOST_OBJECTS := $(HOST_SOURCES:%.c=$(BUILD)/obj/%.o)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(HOST_FLAGS) $(WARNINGS) $(CFLAGS) -MMD -MP -c $< -o $@

# `fwprof run` carries its QEMU plugin inside, so that the tool is one file.
$(BUILD)/generated/qemu_plugin.inc: host/link/qemu_plugin.c $(wildcard host/link/qemu_plugin*.h)
	@mkdir -p $(@D)
	@$(CC) $(HOST_FLAGS) $(WARNINGS) -O2 -s -shared -fPIC $< -o $(@:.inc=.so)
	@od -An -v -tu1 $(@:.inc=.so) | sed 's/[0-9][0-9]*/&,/g' >$@

$(BUILD)/obj/host/link/qemu.o tidy-native/host/link/qemu.c: $(BUILD)/generated/qemu_plugin.inc

$(BUILD)/libhost.a: $(HOST_OBJECTS)
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/fwprof: $(BUILD)/obj/host/cli/main.o $(BUILD)/libhost.a
	@echo "LD $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(HOST_LIBS) -o $@

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
