/* The sampler for Armv6-M and Armv8-M Baseline; sampler.inc gives its contract. Their branch is too
 * short, so FWPROF_CLOCK_ comes here with `push {r4-r7, lr}; bl`. */

#define SAVED_EXC_RETURN 16
#define SAVED 20

/* Loads walk r7 through the state, and leave it here. */
#define TIMING FWPROF_AT_RELOAD
#define PLACING FWPROF_AT_WIDE_MASK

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
    lsrs r0, #16
    ldr r5, [r7, #FWPROF_AT_SLOT_COUNT - PLACING]
    muls r0, r5
    lsrs r0, #16
    lsls r0, #3
    adds r5, r3, r0
    ldr r0, [r5]
    cmp r0, r4
    bne 1f
    ldr r0, [r5, #4]
    adds r0, #1
    bcc .Lcount_in_extra
1:  WEIGH_RIVAL
.endm

/* r7  the state    r4  the key        r6, r1  the chosen slot and its count    ip  random >> 16
 * r3  the table    lr  the context    r5      a rival slot                     r2  a limit */
.macro SAMPLER
    ldr r7, =SAMPLER_BASE
    ldm r7!, {r0-r4}
    ldr r5, [r7, #FWPROF_AT_MULTIPLIER - FWPROF_AT_ON_TIME]
    muls r2, r5
    adds r2, r5
    lsrs r5, r2, #16
    mov ip, r5
    muls r5, r3
    lsrs r5, r3
    adds r4, r5
    ldm r7!, {r3, r5}
    ldr r6, [r5, #TIMER_COUNT]
    cmp r6, r3
    bls .Lnot_on_time
.Lon_time:
    bl fwprof_on_sample
    TIMER_RESTART r5, r4, r3
    adds r0, r4
    adds r1, #1
    ldr r3, =SAMPLER_BASE
    stm r3!, {r0-r2}
    ldm r7!, {r0, r2, r3}
    TIMER_SETTLE r5, r0, r4
    ldr r6, [sp, #SAVED_EXC_RETURN]
#if __ARM_ARCH >= 8
    lsrs r0, r6, #6
    eors r0, r6
    movs r4, #EXC_RETURN_UNUSUAL
    tst r0, r4
    bne .Lunusual_frame
#endif
    lsls r0, r6, #EXC_RETURN_SPSEL_TO_SIGN
    bmi .Lprocess_stack
.Lmain_stack:
    add r0, sp, #SAVED
.Lframe_in_r0:
    ldr r4, [r0, #FRAME_PC]
    ldrb r6, [r0, #FRAME_EXCEPTION]
.Lrecord:
    muls r2, r6
    adds r4, r2
    lsls r1, #(32 - FWPROF_CHORE_BITS)
    beq .Lplace_then_do_chores
.Lplace:
    mov lr, r6
    ldm r7!, {r2, r5}
    lsls r0, r4, #2
    ands r0, r2
    adds r5, r0
    ldr r0, [r5]
    cmp r0, r4
    bne .Lnear
    /* A slot that is about to wrap stops matching, and its address finds another. */
    ldr r0, [r5, #4]
    adds r0, #1
    bcs .Lnear
.Lcount_in_rival:
    str r0, [r5, #4]
    pop {r4-r7, pc}

.Lprocess_stack:
#if __ARM_ARCH >= 8
    lsls r0, r6, #EXC_RETURN_MODE_TO_SIGN
    bpl .Lmain_stack
#endif
    mrs r0, psp
    b .Lframe_in_r0

#if __ARM_ARCH >= 8
.Lunusual_frame:
    lsls r0, #31
    bmi 2f
    mrs r0, psp
    movs r4, #EXC_RETURN_PROCESS_STACK
    bics r4, r6
    beq 1f
    add r0, sp, #SAVED
1:  adds r0, #FRAME_ADDITIONAL_STATE
    b .Lframe_in_r0
2:  ldr r4, =FWPROF_OTHER_SECURITY_STATE
    movs r6, #0
    b .Lrecord
#endif

.Lnot_on_time:
    cmp r6, #0
    bne 1f
    ldr r6, [r7, #FWPROF_AT_RELOAD - TIMING]
    subs r6, r3
    bne .Lon_time
1:  ldr r4, [r7, #FWPROF_AT_RELOAD - TIMING]
    negs r1, r6
    ands r1, r4
    ldr r7, =fwprof_state
    movs r0, r7
    sub sp, #4
    bl fwprof_reschedule
    add sp, #4
    ldr r1, [r5, #TIMER_COUNT]
    TIMER_RESTART r5, r0, r3
    subs r6, r1
    ands r6, r4
    ldr r1, [r7, #FWPROF_STATE_TICKS]
    adds r1, r6
    str r1, [r7, #FWPROF_STATE_TICKS]
    TIMER_SETTLE r5, r4, r0
    pop {r4-r7, pc}

.Lplace_and_return:
    push {r4-r7, lr}
    b .Lplace
.Lplace_then_do_chores:
    bl .Lplace_and_return
    ldr r0, =fwprof_state
    ldr r1, [r5, #TIMER_COUNT]
    sub sp, #4
    bl fwprof_do_chores
    add sp, #4
    pop {r4-r7, pc}

.Lnear:
    lsrs r6, r4, #(FWPROF_NEAR_BITS - 3)
    ands r6, r2
    ldr r0, [r3, r6]
    eors r0, r4
    cmp r0, #(1 << FWPROF_NEAR_BITS)
    bhs .Lwide
    adds r6, r3
    ldr r1, [r6, #4]
    ldr r2, [r7, #FWPROF_AT_CROWDED - PLACING]
    lsrs r2, #FWPROF_NEAR_LIMIT_SHIFT
    cmp r1, r2
    bhs .Lnear_is_heavy
    /* The sample gets the slot with probability 1 / count, which keeps every sum unbiased. This
     * test only rules most cases out. */
.Lshare:
    adds r1, #1
    str r1, [r6, #4]
    mov r2, ip
    muls r2, r1
    lsrs r0, r2, #16
    beq .Lmay_take_over
.Lfinish:
    pop {r4-r7, pc}

    /* Is random * count below 2^32? Not if both have a high half; else sum the partial products. */
.Lmay_take_over:
    lsrs r5, r1, #16
    beq 1f
    mov r0, ip
    cmp r0, #0
    bne .Lfinish
1:  ldr r0, =SAMPLER_BASE
    ldrh r0, [r0, #FWPROF_AT_RANDOM]
    uxth r1, r1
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
    ldr r0, [r7, #FWPROF_AT_CONTEXTS - PLACING]
    mov r1, lr
    strb r1, [r0, r6]
    pop {r4-r7, pc}

.Lnear_is_heavy:
    cmp r0, #0
    bne .Lwide
    adds r0, r1, #1
    bcc .Lshare
.Lwide:
    ldr r0, [r7, #FWPROF_AT_WIDE_MASK - PLACING]
    lsrs r6, r4, #(FWPROF_WIDE_BITS - 3)
    ands r6, r0
    ldr r0, [r7, #FWPROF_AT_WIDE_SLOTS - PLACING]
    adds r6, r0
    ldr r2, [r7, #FWPROF_AT_CROWDED - PLACING]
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

    /* No slot suits, so choose the lightest. */
.Lcrowded:
    lsrs r2, #(FWPROF_LIGHT_LIMIT_SHIFT - FWPROF_WIDE_LIMIT_SHIFT)
    WEIGH_RIVAL
    ldr r0, =SAMPLER_BASE
    ldr r0, [r0, #FWPROF_AT_NEAR_MASK]
    lsrs r5, r4, #(FWPROF_NEAR_BITS - 3)
    ands r5, r0
    adds r5, r3
    WEIGH_RIVAL
    PROBE FWPROF_MULTIPLIER
    PROBE FWPROF_MULTIPLIER*FWPROF_MULTIPLIER
.Lchosen:
    cmp r1, #0
    beq 1f
    ldr r0, [r7, #FWPROF_AT_CROWDED - PLACING]
    adds r0, #1
    str r0, [r7, #FWPROF_AT_CROWDED - PLACING]
1:  b .Lshare
.Lcount_in_extra:
    b .Lcount_in_rival
.endm
