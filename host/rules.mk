# The host tool. Everything but main() goes into an archive that the tests link too.

CFLAGS ?= -O2 -g
HOST_PACKAGES := gio-2.0 gmodule-no-export-2.0 libelf capstone jansson zlib
package_flags = $(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags $(1)))
HOST_FLAGS := -std=c11 -D_POSIX_C_SOURCE=200809L -Ihost -Itarget/include \
	$(call package_flags,$(HOST_PACKAGES))
# All we want of the C++ runtime is its demangler, and loading the whole takes most of a millisecond.
DEMANGLER := $(or $(wildcard $(shell $(CC) -print-file-name=libsupc++.a)),-lstdc++)
HOST_LIBS := $(shell pkg-config --silence-errors --libs $(HOST_PACKAGES)) -ldwarf $(DEMANGLER) -lm

HOST_SOURCES := $(filter-out host/cli/main.c,$(wildcard host/*/*.c))
HOST_OBJECTS := $(HOST_SOURCES:%.c=$(BUILD)/obj/%.o)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(HOST_FLAGS) $(WARNINGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/libhost.a: $(HOST_OBJECTS)
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/fwprof: $(BUILD)/obj/host/cli/main.o $(BUILD)/libhost.a
	@echo "LD $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(HOST_LIBS) -o $@

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
