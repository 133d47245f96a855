# The rig: the instruction counter, the simulated debug port and the demo. See docs/rig.md.

RIG_TOOLS := $(BUILD)/qemu/counter.so $(BUILD)/qemu/shadow.so $(BUILD)/qemu/probe
RIG_LIBS := $(call pkg_config,--libs gio-2.0 libelf jansson)
MACHINE_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard qemu/machine/*.c))
DEBUG_PORT_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard qemu/debug_port/*.c))

$(BUILD)/obj/qemu/%.o: HOST_FLAGS += $(TEST_FLAGS) -fPIC

$(BUILD)/qemu/%.so: $(BUILD)/obj/qemu/%.o
	@mkdir -p $(@D)
	@$(CC) -shared $(CFLAGS) $^ $(RIG_LIBS) -o $@

$(BUILD)/qemu/shadow.so: $(BUILD)/obj/qemu/machine/elf_file.o $(BUILD)/obj/host/model/error.o
$(BUILD)/obj/host/model/error.o: HOST_FLAGS += -fPIC

$(BUILD)/qemu/probe: $(DEBUG_PORT_OBJECTS) $(MACHINE_OBJECTS) $(BUILD)/libhost.a \
		$(BUILD)/qemu/bkpt_trap.so
	@echo "LD $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o %.a,$^) $(RIG_LIBS) -o $@

# Tests start QEMU with the same code as the debug port does.
$(BUILD)/libsupport.a: $(MACHINE_OBJECTS)

# Without inlining and tail calls, the call graph reads like the source.
DEMO_FLAGS := -mcpu=cortex-m3 -mthumb -std=c99 -O2 -g -pg -fno-inline -fno-optimize-sibling-calls \
	-Itarget/include -Iboards/mps2-an385 -T boards/mps2-an385/memory.ld -Llinker \
	-nostartfiles --specs=nano.specs --specs=nosys.specs -Wl,--gc-sections

$(BUILD)/demo/demo.elf: $(wildcard qemu/demo/*.[ch] boards/*.[ch] boards/mps2-an385/* linker/*) \
		$(BUILD)/lib/cortex-m3/libfwprof.a $(BUILD)/fwprof
	@mkdir -p $(@D)
	@echo "CC $@"
	@arm-none-eabi-gcc $(DEMO_FLAGS) $(WARNINGS) $(filter %.c,$^) \
		-L$(BUILD)/lib/cortex-m3 -lfwprof -o $@
	$(BUILD)/fwprof patch $@

.PHONY: run-demo
run-demo: $(BUILD)/demo/demo.elf $(BUILD)/fwprof $(BUILD)/qemu/probe
	@cd $(BUILD)/demo && "$(CURDIR)/qemu/demo/run" "$(abspath $(BUILD))"
