#include "debug_port/bus.h"

#include "debug_port/journal.h"
#include "link/qtest.h"

#include <string.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

void bus_end_burst(Bus *bus)
{
    if (bus->burst_size > 0) {
        journal_add("read 0x%08x %u", bus->burst_start, bus->burst_size);
    }
    bus->burst_size = 0;
    bus->has_read_ahead = false;
}

static bool fault(Bus *bus, uint32_t address)
{
    bus_end_burst(bus);
    journal_add("fault 0x%08x", address);
    return false;
}

static bool read_memory(Bus *bus, uint32_t address, uint32_t size, uint32_t *value)
{
    uint32_t offset = address % BUS_READ_AHEAD;
    if (!bus->has_read_ahead || offset == 0) {
        bus->has_read_ahead =
            qtest_read(bus->machine->qtest, address - offset, bus->ahead, sizeof bus->ahead);
    }
    memcpy(value, bus->ahead + offset, size);
    return bus->has_read_ahead;
}

static bool read_device(Bus *bus, uint32_t address, uint32_t size, uint32_t *value)
{
    if (!bus->board->secure) {
        return qtest_read(bus->machine->qtest, address, value, size);
    }
    uint32_t word = 0;
    bool done = monitor_read_as_core(&bus->machine->monitor, address & ~3U, &word);
    memcpy(value, (uint8_t *)&word + address % 4, size);
    return done;
}

bool bus_read(Bus *bus, uint32_t address, uint32_t size, uint32_t *value)
{
    *value = 0;
    /* These are not logged, since OpenOCD polls them. */
    if (size == 4 && debug_registers_read(bus->debug, address, value)) {
        return true;
    }
    if (address != bus->burst_start + bus->burst_size) {
        bus_end_burst(bus);
    }
    RegionKind kind = board_region_kind(bus->board, address);
    if (kind == REGION_UNMAPPED ||
        !(kind == REGION_DEVICE ? read_device : read_memory)(bus, address, size, value)) {
        return fault(bus, address);
    }
    bus->burst_start = address - bus->burst_size;
    bus->burst_size += size;
    return true;
}

bool bus_write(Bus *bus, uint32_t address, uint32_t size, uint32_t value)
{
    bus_end_burst(bus);
    journal_add("write 0x%08x 0x%0*x", address, 2 * (int)size, value);
    if (size == 4 && debug_registers_write(bus->debug, address, value)) {
        return true;
    }
    if (board_region_kind(bus->board, address) == REGION_UNMAPPED ||
        !qtest_write(bus->machine->qtest, address, &value, size)) {
        return fault(bus, address);
    }
    return true;
}
