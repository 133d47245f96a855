/* The sampler for Armv6-M and Armv8-M Baseline; sampler.inc gives its contract. */

#define SAVED 20
#define LOADED FWPROF_AT_RELOAD /* where the first load leaves r7 */

/* \hash becomes the offset in bytes of slot \hash * \count / 2^32, for a count below 2^16. */
.macro SCALE offset, hash, count
    lsrs \offset, \hash, #16
    muls \offset, \count
    lsrs \offset, #16
    lsls \offset, #3
.endm

.macro FINISH
    ldr r0, [r7, #FWPROF_AT_SAMPLES]
    lsls r0, #(32 - FWPROF_CHORE_BITS)
    beq .Lchores
    pop {r4-r7, pc}
.endm

/* Makes the rival slot the chosen one if it is no heavier. */
.macro WEIGH_RIVAL
    ldr r0, [r5, #4]
    cmp r0, r1
    bhi 1f
    movs r6, r5
    movs r1, r0
1:
.endm

/* Tries one more slot, unless the chosen one is light. */
.macro PROBE multiplier
    cmp r1, r2
    bls .Lchosen
    ldr r0, =(\multiplier) & 0xFFFFFFFF
    muls r0, r4
    ldr r5, [r7, #FWPROF_AT_SLOT_COUNT]
    SCALE r0, r0, r5
    adds r5, r3, r0
    ldr r0, [r5]
    cmp r0, r4
    bne 1f
    ldr r0, [r5, #4]
    adds r0, #1
    bcc .Lcount_in_extra
1:  WEIGH_RIVAL
.endm

/* r7  the state    r4  the key        r6, r1  the chosen slot and its count
 * r3  the table    ip  the context    r5      a rival slot       r2  a limit on counts */
.macro SAMPLER
    push {r4-r7, lr}
    ldr r7, =SAMPLER_BASE
    ldm r7!, {r0-r6}
    ldr r5, [r7, #FWPROF_AT_MULTIPLIER - LOADED]
    muls r2, r5
    lsrs r5, r2, #16
    muls r3, r5
    ldr r5, [r7, #FWPROF_AT_SPREAD_SHIFT - LOADED]
    lsrs r3, r5
    adds r4, r3
    subs r7, #LOADED
    ldr r5, [r7, #FWPROF_AT_ON_TIME]
    ldr r3, [r6, #TIMER_COUNT]
    cmp r3, r5
    bls .Lnot_on_time
.Lon_time:
    TIMER_RESTART r6, r4, r3
    adds r0, r4
    adds r1, #1
    stm r7!, {r0-r2}
    subs r7, #12
    ldr r1, [r7, #FWPROF_AT_RELOAD]
    TIMER_SETTLE r6, r1, r0
    mov r1, lr
#if __ARM_ARCH >= 8
    lsrs r0, r1, #6
    eors r0, r1
    movs r2, #EXC_RETURN_UNUSUAL
    tst r0, r2
    bne .Lunusual_frame
#endif
    lsls r0, r1, #EXC_RETURN_SPSEL_TO_SIGN
    bmi .Lprocess_stack
.Lmain_stack:
    add r0, sp, #SAVED
.Lframe_in_r0:
    ldr r4, [r0, #FRAME_PC]
    ldrb r5, [r0, #FRAME_EXCEPTION]
.Lrecord:
    mov ip, r5
    ldr r0, [r7, #FWPROF_AT_MULTIPLIER]
    muls r5, r0
    adds r4, r5

    muls r0, r4
    ldr r1, [r7, #FWPROF_AT_EXACT_SLOTS]
    SCALE r5, r0, r1
    ldr r3, [r7, #FWPROF_AT_SLOTS]
    adds r5, r3
    ldr r0, [r5]
    cmp r0, r4
    bne .Lnear
    /* A slot that is about to wrap stops matching, and its address finds another. */
    ldr r0, [r5, #4]
    adds r0, #1
    bcs .Lnear
.Lcount_in_rival:
    str r0, [r5, #4]
    FINISH

.Lprocess_stack:
#if __ARM_ARCH >= 8
    lsls r0, r1, #EXC_RETURN_MODE_TO_SIGN
    bpl .Lmain_stack
#endif
    mrs r0, psp
    b .Lframe_in_r0

#if __ARM_ARCH >= 8
.Lunusual_frame:
    lsls r0, #31
    bmi 2f
    mrs r0, psp
    movs r2, #EXC_RETURN_PROCESS_STACK
    bics r2, r1
    beq 1f
    add r0, sp, #SAVED
1:  adds r0, #FRAME_ADDITIONAL_STATE
    b .Lframe_in_r0
2:  ldr r4, =FWPROF_OTHER_SECURITY_STATE
    movs r5, #0
    b .Lrecord
#endif

.Lnot_on_time:
    cmp r3, #0
    bne 1f
    ldr r3, [r7, #FWPROF_AT_RELOAD]
    subs r3, r5
    bne .Lon_time
1:  movs r4, r3
    ldr r5, [r7, #FWPROF_AT_RELOAD]
    negs r1, r3
    ands r1, r5
    ldr r0, =fwprof_state
    sub sp, #4
    bl fwprof_reschedule
    add sp, #4
    ldr r1, [r6, #TIMER_COUNT]
    TIMER_RESTART r6, r0, r3
    subs r4, r1
    ands r4, r5
    ldr r1, [r7]
    adds r1, r4
    str r1, [r7]
    TIMER_SETTLE r6, r5, r0
    pop {r4-r7, pc}

.Lnear:
    ldr r0, [r7, #FWPROF_AT_NEAR_MASK]
    lsrs r6, r4, #(FWPROF_NEAR_BITS - 3)
    ands r6, r0
    adds r6, r3
    ldr r2, [r7, #FWPROF_AT_CROWDED]
    ldr r0, [r6]
    eors r0, r4
    cmp r0, #(1 << FWPROF_NEAR_BITS)
    bhs .Lwide
    ldr r1, [r6, #4]
    lsrs r2, #FWPROF_NEAR_LIMIT_SHIFT
    cmp r1, r2
    bhs .Lnear_is_heavy
    /* The sample gets the slot with probability 1 / count, which keeps every sum unbiased. This
     * test only rules most cases out. */
.Lshare:
    adds r1, #1
    str r1, [r6, #4]
    ldrh r0, [r7, #FWPROF_AT_RANDOM + 2]
    muls r0, r1
    lsrs r0, #16
    beq .Lmay_take_over
.Lfinish:
    FINISH

.Lchores:
    ldr r1, [r7, #FWPROF_AT_TIMER]
    ldr r1, [r1, #TIMER_COUNT]
    ldr r0, =fwprof_state
    sub sp, #4
    bl fwprof_do_chores
    add sp, #4
    pop {r4-r7, pc}

    /* Is random * count below 2^32? Not if both have a high half; else sum the partial products. */
.Lmay_take_over:
    ldr r0, [r7, #FWPROF_AT_RANDOM]
    lsrs r2, r0, #16
    lsrs r5, r1, #16
    beq 1f
    cmp r2, #0
    bne .Lfinish
1:  uxth r0, r0
    uxth r1, r1
    muls r2, r1
    muls r5, r0
    muls r0, r1
    lsrs r0, #16
    adds r0, r2
    adds r0, r5
    lsrs r0, #16
    bne .Lfinish
    str r4, [r6]
    subs r6, r3
    lsrs r6, #3
    ldr r0, [r7, #FWPROF_AT_CONTEXTS]
    mov r1, ip
    strb r1, [r0, r6]
    b .Lfinish

.Lnear_is_heavy:
    cmp r0, #0
    bne .Lwide
    adds r0, r1, #1
    bcc .Lshare
.Lwide:
    mov lr, r6
    ldr r0, [r7, #FWPROF_AT_WIDE_MASK]
    lsrs r6, r4, #(FWPROF_WIDE_BITS - 3)
    ands r6, r0
    ldr r0, [r7, #FWPROF_AT_WIDE_SLOTS]
    adds r6, r0
    ldr r2, [r7, #FWPROF_AT_CROWDED]
    lsrs r2, #FWPROF_WIDE_LIMIT_SHIFT
    ldr r1, [r6, #4]
    ldr r0, [r6]
    eors r0, r4
    cmp r0, #(1 << FWPROF_WIDE_BITS) - 1
    bhi .Lcrowded
    cmp r1, r2
    blo .Lshare
    cmp r0, #0
    bne .Lcrowded
    adds r0, r1, #1
    bcc .Lshare

    /* No slot suits, so choose the lightest. lr is the near one. */
.Lcrowded:
    lsrs r2, #(FWPROF_LIGHT_LIMIT_SHIFT - FWPROF_WIDE_LIMIT_SHIFT)
    WEIGH_RIVAL
    mov r5, lr
    WEIGH_RIVAL
    PROBE FWPROF_MULTIPLIER*FWPROF_MULTIPLIER
    PROBE FWPROF_MULTIPLIER*FWPROF_MULTIPLIER*FWPROF_MULTIPLIER
.Lchosen:
    ldr r0, [r7, #FWPROF_AT_CROWDED]
    movs r2, #0
    cmp r1, #1
    adcs r0, r2
    str r0, [r7, #FWPROF_AT_CROWDED]
    b .Lshare
.Lcount_in_extra:
    b .Lcount_in_rival
.endm
