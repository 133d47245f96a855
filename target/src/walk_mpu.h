/* Keeps a walk out of memory that the MPU guards. The MPU stays on: turning it off would change
 * what is cached. */
#ifndef FWPROF_WALK_MPU_H
#define FWPROF_WALK_MPU_H

#include "runtime.h"

struct fwprof_mpu {
    uint32_t type;
    uint32_t control; /* reads as 0 where there is no MPU */
    uint32_t number;
    uint32_t base;
    uint32_t extent; /* RASR, or Armv8-M's RLAR; bit 0 enables the region */
};

#define FWPROF_MPU ((volatile struct fwprof_mpu *)0xE000ED90U)
#define FWPROF_MPU_GRAIN 31U

/* The last address above `address` that the region surely lets us read, given that we can read
 * `address` itself. */
#if __ARM_ARCH >= 8

/* A guard is a gap between regions, or an overlap. */
FWPROF_INLINE uint32_t fwprof_mpu_last(uint32_t address, uint32_t base, uint32_t extent)
{
    return base > address ? base - 1 : extent | FWPROF_MPU_GRAIN;
}

#else

#define FWPROF_RASR_SIZE_BITS(rasr) (((rasr) >> 1 & 31U) + 1)
#define FWPROF_RASR_SUBREGIONS(rasr) ((rasr) >> 8 & 0xFFU)
#define FWPROF_RASR_ACCESS 0x07000000U

/* A guard is a region with no access, or a gap, or a subregion that is on or off unlike ours. */
FWPROF_INLINE uint32_t fwprof_mpu_last(uint32_t address, uint32_t base, uint32_t extent)
{
    if (base > address) {
        return extent & FWPROF_RASR_ACCESS ? 0 : base - 1;
    }
    uint32_t shift = FWPROF_RASR_SIZE_BITS(extent) - 3;
    uint32_t part = (address - base) >> shift;
    if (part >= 8) {
        return 0;
    }
    uint32_t changes = FWPROF_RASR_SUBREGIONS(extent ^ extent >> 1) | 0x80U;
    while (!(changes >> part++ & 1U)) {
    }
    return base + (part << shift) - 1;
}

#endif

/* Lowers `end`, so that all from the readable `address` up to it can be read. */
FWPROF_INLINE uint32_t fwprof_mpu_limit(uint32_t address, uint32_t end)
{
    volatile struct fwprof_mpu *mpu = FWPROF_MPU;
    if (mpu->control & 1U) {
        uint32_t selected = mpu->number;
        for (uint32_t number = mpu->type >> 8 & 0xFFU; number-- != 0;) {
            mpu->number = number;
            uint32_t extent = mpu->extent;
            if (extent & 1U) {
                uint32_t last = fwprof_mpu_last(address, mpu->base & ~FWPROF_MPU_GRAIN, extent);
                end = last >= address && last < end ? last + 1 : end;
            }
        }
        mpu->number = selected;
    }
    return end;
}

#endif
