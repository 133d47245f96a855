/* A sensor logger for mps2-an385, which `make demo` profiles. Four lines are for fwprof. */
#include "board.h"
#include "record.h"
#include "rule.h"
#include "sensor.h"

#include <fwprof.h>
#include <stdio.h>

#define ALARM_RULE "(m-512)*(m-512)+40*(s-(m+100)*2)-200000"

FWPROF_CLOCK_SYSTICK(SysTick_Handler);
FWPROF_UNWIND_FLASH(2048);

/* Where a real logger would write to flash or a UART. */
Record last_record;
char last_line[80];

static void log_block(unsigned number, const int16_t block[BLOCK_SIZE])
{
    int32_t median = filter_median(block);
    int32_t swing = filter_swing(block);
    const char *verdict = rule_evaluate(ALARM_RULE, median, swing) > 0 ? "ALARM" : "ok";
    record_pack(&last_record, block);
    (void)snprintf(last_line, sizeof last_line, "%u median=%ld swing=%ld crc=%08lx %s", number,
                   (long)median, (long)swing, (unsigned long)last_record.crc, verdict);
}

int main(void)
{
    if (fwprof_start(BOARD_CPU_HZ, 5000) != 0) {
        return 1;
    }
    sensor_start();
    for (unsigned number = 0;; number++) {
        int16_t block[BLOCK_SIZE];
        sensor_read(block, BLOCK_SIZE);
        filter_smooth(block);
        log_block(number, block);
    }
}
