# libfwprof.a for each CPU. Each file is one feature in plain sections, so that the linker takes
# only what the firmware uses, and any linker script places it.

CROSS ?= arm-none-eabi-
CPUS := cortex-m0 cortex-m0plus cortex-m3 cortex-m4 cortex-m4f cortex-m7f cortex-m23 cortex-m33 \
	cortex-m33f cortex-m55f
# These passes make this code larger even at -Os.
TARGET_CFLAGS ?= -Os -g -fno-tree-loop-im -fno-code-hoisting \
	-fno-optimize-sibling-calls -fno-schedule-insns2 -fno-tree-reassoc

FLOAT_cortex-m4f := -mfloat-abi=hard -mfpu=fpv4-sp-d16
FLOAT_cortex-m7f := -mfloat-abi=hard -mfpu=fpv5-sp-d16
FLOAT_cortex-m33f := -mfloat-abi=hard -mfpu=fpv5-sp-d16
FLOAT_cortex-m55f := -mfloat-abi=hard

TARGET_SOURCES := $(wildcard target/src/*.[cS] target/clocks/*.[cS])
TARGET_HEADERS := $(wildcard target/include/*.h target/src/*.h target/src/*.inc)
TARGET_LIBRARIES := $(CPUS:%=$(BUILD)/lib/%/libfwprof.a)

ifneq ($(filter lib,$(MAKECMDGOALS)),)
ifeq ($(filter $(CPU),$(CPUS)),)
$(error say `make lib CPU=NAME`, with one of: $(CPUS))
endif
endif

# Linking with -pg asks for libc_p.a, which newlib does not ship; an empty one will do.
define library_rules
$(BUILD)/obj/$(1)/%.o: % $(TARGET_HEADERS)
	@mkdir -p $$(@D)
	@$(CROSS)gcc -mthumb -mcpu=$(1:%f=%) $(FLOAT_$(1)) -mgeneral-regs-only -ffreestanding -std=c99 \
		-Itarget/include $(WARNINGS) $(TARGET_CFLAGS) -c $$< -o $$@

$(BUILD)/lib/$(1)/libfwprof.a: $(TARGET_SOURCES:%=$(BUILD)/obj/$(1)/%.o)
	@echo "AR $$@"
	@mkdir -p $$(@D)
	@rm -f $$@
	@$(CROSS)ar rcs $$(@D)/libc_p.a
	@$(CROSS)ar rcs $$@ $$^
endef
$(foreach cpu,$(CPUS),$(eval $(call library_rules,$(cpu))))
