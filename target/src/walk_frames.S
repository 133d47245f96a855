/* The walker's loop over frames; walk.h declares it. It is assembly because GCC's code for it took
 * half as many instructions again. It keeps to Thumb-1, except where Thumb-2 saves some.
 *
 * r0  the address to look up, then its region    r3  the rule's number, then the rule
 * r1  the frame's sp                             r4  the row
 * r2  the offset in the region                   r5  the bytes past the row's start, times 2^16
 * r6  the rows' starts    r7  where the next id goes    ip  the end of readable RAM
 * lr  the value of r7 that needs attention: first that of the innermost frame, then the cap */
#include "fwprof_unwind.h"
#include "runtime.h"

/* On the stack. */
#define FRAME 0
#define REGION 4
#define R7 8
#define IDS 12
#define SAVED 36

#define FRAME_PC 24

    .syntax unified
    .thumb
    .weak fwprof_unwind_table
    .text
    .global fwprof_walk_frames
    .type fwprof_walk_frames, %function
fwprof_walk_frames:
    push {r0-r7, lr}
    movs r7, r3
    mov lr, r3
    ldr r3, [sp, #SAVED]
    mov ip, r3
    ldr r0, [r0, #FRAME_PC]
    adds r0, #1

    /* A root returns to EXC_RETURN, FNC_RETURN, lr after reset, or a task's 0. */
.Lfind_region:
    subs r2, r0, #1
    lsrs r2, #25
    cmp r2, #0x7F
    beq .Lwhole
    ldr r2, =fwprof_unwind_table + FWPROF_UNWIND_HEADER_SIZE
1:  str r2, [sp, #REGION]
    ldm r2!, {r3, r4}
    adds r2, #FWPROF_REGION_SIZE - 8
    cmp r4, #0
    beq .Lno_rule
    subs r3, r0, r3
    cmp r3, r4
    bhs 1b

.Lframe:
    ldr r2, [sp, #REGION]
    ldm r2, {r2-r6}
    subs r2, r0, r2
    cmp r2, r3
    bhs .Lfind_region
#if FWPROF_THUMB1
    movs r3, r2
    lsrs r3, r5
    lsls r3, #1
    ldrh r4, [r4, r3]
    adds r4, #1
    lsls r4, #1
1:  subs r4, #2
    ldrh r5, [r6, r4]
    subs r5, r0, r5
    lsls r5, #16
    bmi 1b
    lsrs r4, #1
#else
    lsrs r3, r2, r5
    ldrh r4, [r4, r3, lsl #1]
    adds r4, #1
    lsls r0, #16
1:  subs r4, #1
    ldrh r5, [r6, r4, lsl #1]
    subs r5, r0, r5, lsl #16
    bmi 1b
#endif
    ldr r0, [sp, #REGION]
    ldr r3, [r0, #FWPROF_REGION_ROW_RULES]
    ldrb r3, [r3, r4]
    cmp r7, lr
    beq .Linnermost_or_too_deep
    cmp r5, #0
    beq .Lat_function_start
    /* A return address is odd, so an odd distance means that the row starts no function. */
    lsls r5, #15
    bmi .Lfind_first_row

.Lin_first_row:
    ldr r0, [r0, #FWPROF_REGION_RULES]
#if FWPROF_THUMB1
    strh r4, [r7]
    adds r7, #2
    lsls r3, #2
    ldr r3, [r0, r3]
#else
    strh r4, [r7], #2
    ldr r3, [r0, r3, lsl #2]
#endif
    lsrs r4, r3, #1
    bcs .Lfrom_r7
.Lfrom_r1:
#if FWPROF_THUMB1
    uxth r4, r3
    lsrs r4, #2
    lsls r4, #2
    adds r1, r4
#else
    ubfx r4, r3, #2, #14
    add r1, r1, r4, lsl #2
#endif
    lsls r4, r3, #8
    asrs r4, #24
    bpl .Lnot_on_stack
    cmp r1, ip
    bhi .Lunreadable
    ldr r0, [r1, r4]
.Lrestore_r7:
    asrs r3, #24
    beq .Lframe
    ldr r3, [r1, r3]
    str r3, [sp, #R7]
    b .Lframe

.Lfrom_r7:
    ldr r4, [sp, #R7]
    cmp r4, r1
    blo .Lunreadable
    cmp r4, ip
    bhi .Lunreadable
    movs r1, r4
    lsls r4, #30
    beq .Lfrom_r1
.Lunreadable:
    movs r0, #FWPROF_WALK_UNREADABLE
    b .Ldone

.Lnot_on_stack:
    movs r0, r4
    subs r0, #FWPROF_RETURN_NONE
    bhs .Ldone
    cmp r1, ip
    bhi .Lunreadable
    ldr r0, [sp, #FRAME]
    ldr r0, [r0, r4]
    b .Lrestore_r7

    /* A kernel makes a task return to the start of a function. So does a call that ends one. */
.Lat_function_start:
    cmp r2, #0
    beq .Lwhole
    subs r4, #1
    ldr r3, [r0, #FWPROF_REGION_ROW_RULES]
    ldrb r3, [r3, r4]
    ldr r5, [r0, #FWPROF_REGION_RULES]
    lsls r2, r3, #2
    ldr r5, [r5, r2]
    lsrs r5, #2
    bcs .Lfind_first_row
.Lwhole:
    movs r0, #FWPROF_WALK_WHOLE
    b .Ldone
.Lno_rule:
    movs r0, #FWPROF_WALK_NO_RULE
    b .Ldone
.Ltoo_deep:
    movs r0, #FWPROF_WALK_TOO_DEEP
.Ldone:
    pop {r1-r4}
    subs r7, r4
    lsls r7, #1
    orrs r0, r7
    pop {r4-r7, pc}

    /* Only the interrupted instruction can be in a prologue or the like, and need an override. */
.Linnermost_or_too_deep:
    ldr r0, [sp, #IDS]
    cmp r7, r0
    bne .Ltoo_deep
    adds r0, #2 * FWPROF_WALK_DEPTH
    mov lr, r0
    cmp r5, #0
    bne 1f
    movs r3, #FWPROF_RULE_AT_ENTRY
1:  ldr r0, [sp, #REGION]
    push {r0, r4, r6}
    ldr r0, [r0, #FWPROF_REGION_OVERRIDES]
    lsrs r5, r2, #FWPROF_OVERRIDE_PAGE_BITS
    lsls r5, #1
    ldrh r4, [r0, r5]
    adds r5, #2
    ldrh r5, [r0, r5]
    lsls r4, #1
    lsls r5, #1
    lsrs r2, #1
    uxtb r2, r2
2:  cmp r5, r4
    beq 4f
    subs r5, #2
    ldrh r6, [r0, r5]
    lsrs r6, #8
    cmp r6, r2
    bhi 2b
    ldrb r6, [r0, r5]
    bne 3f
    lsls r6, #25
    lsrs r6, #25
3:  cmp r6, #FWPROF_OVERRIDE_RULE
    bhs 4f
    movs r3, r6
4:  pop {r0, r4, r6}

.Lfind_first_row:
    lsls r5, r4, #1
    ldrh r5, [r6, r5]
    lsrs r5, #1
    bcs .Lin_first_row
    subs r4, #1
    b .Lfind_first_row

    .ltorg
    .size fwprof_walk_frames, . - fwprof_walk_frames
