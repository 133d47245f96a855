# Each tests/{unit,e2e}/NAME.c is one cmocka program, and each tests/bench/NAME.c one benchmark.
# `make test ONLY=NAME` and `make bench ONLY=NAME` run one.

ONLY ?= *
TEST_FLAGS := -Itests -Iqemu -DSOURCE_ROOT='"$(CURDIR)"' -DBUILD_ROOT='"$(abspath $(BUILD))"'
TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/$(ONLY).c tests/e2e/$(ONLY).c))
BENCHMARKS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/bench/$(ONLY).c))
TEST_TOOLS = $(BUILD)/fwprof $(RIG_TOOLS) $(TARGET_LIBRARIES)

$(BUILD)/obj/tests/%.o: HOST_FLAGS += $(TEST_FLAGS)

$(BUILD)/libsupport.a: $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/support/*.c))
	@rm -f $@
	@$(AR) rcs $@ $^

# GLib comes before Unicorn, which exports look-alikes of some of its functions.
$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(BUILD)/libsupport.a $(BUILD)/libhost.a
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcmocka $(HOST_LIBS) -lunicorn -o $@

.PHONY: run-tests run-benchmarks $(TESTS:=.run)

run-tests: $(TESTS:=.run)
	@test -n "$(TESTS)" || { echo "no test is called $(ONLY)" >&2; exit 1; }

$(TESTS:=.run): %.run: % $(TEST_TOOLS)
	@$<

# One at a time, so that timings do not disturb each other.
run-benchmarks: $(BENCHMARKS) $(TEST_TOOLS)
	@status=0; for benchmark in $(BENCHMARKS); do $$benchmark || status=1; done; exit $$status
