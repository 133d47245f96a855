/* The sampler for Armv7-M and Armv8-M Mainline; sampler.inc gives its contract. */

#define SAVED 36

/* Added to the context for each extra probe, it carries at the third. */
#define PROBE_STEP 0x60000000

/* ip  the state         r8  the multiplier    r6, r7   the chosen slot and its count
 * r1  samples so far    r9  the table         r3, r11  a rival slot and its count
 * r2  random            r4  the key           r5       the context        lr  crowded samples
 * r10 the near mask, and then the extra probes' hash */
.macro SAMPLER
    push {r4-r11, lr}
    ldr ip, =SAMPLER_BASE
    ldm ip, {r0-r11}
    mla r2, r2, r8, r8
    umlal r3, r4, r2, r3
    ldr r3, [r6, #TIMER_COUNT]
    cmp r3, r5
    bls .Lnot_on_time
.Lon_time:
#if __ARM_ARCH >= 8
    eor r5, lr, lr, lsr #6 /* this inverts bits 2 and 3 */
#else
    and r5, lr, #EXC_RETURN_SPSEL
#endif
    bl fwprof_on_sample
    TIMER_RESTART r6, r4, r3
    add r0, r4
    adds r1, #1
    stm ip, {r0-r2}
    TIMER_SETTLE r6, r7, r0
#if __ARM_ARCH >= 8
    tst r5, #EXC_RETURN_UNUSUAL
    bne .Lunusual_frame
    lsls r0, r5, #EXC_RETURN_SPSEL_TO_SIGN
    bpl .Lprocess_stack
#else
    cbnz r5, .Lprocess_stack
#endif
.Lmain_stack:
    ldrd r4, r5, [sp, #SAVED + FRAME_PC]
.Lrecord:
    uxtb r5, r5
    mla r4, r5, r8, r4

    and r3, r10, r4, lsl #2
    add r3, r11
    ldrd r0, r11, [r3]
    cmp r0, r4
    bne .Lnear
    /* A slot that is about to wrap stops matching, and its address finds another. */
    adds r0, r11, #1
    bcs .Lnear
.Lcount_in_rival:
    str r0, [r3, #4]
    lsls r1, #(32 - FWPROF_CHORE_BITS)
    beq .Lchores
    pop {r4-r11, pc}

.Lprocess_stack:
#if __ARM_ARCH >= 8
    lsls r0, r5, #EXC_RETURN_MODE_TO_SIGN
    bmi .Lmain_stack
#endif
    mrs r0, psp
.Lframe_in_r0:
    ldrd r4, r5, [r0, #FRAME_PC]
    b .Lrecord

.Lnot_on_time:
    cbnz r3, 1f
    cmp r5, r7
    bne .Lon_time
1:  mov r4, r3
    negs r1, r3
    ands r1, r7
    sub r0, ip, #FWPROF_STATE_TICKS
    push {r0}
    bl fwprof_reschedule
    pop {r2}
    ldr r1, [r6, #TIMER_COUNT]
    TIMER_RESTART r6, r0, r3
    subs r4, r1
    ands r4, r7
    ldr r1, [r2, #FWPROF_STATE_TICKS]
    add r1, r4
    str r1, [r2, #FWPROF_STATE_TICKS]
    TIMER_SETTLE r6, r7, r0
    pop {r4-r11, pc}

.Lnear:
    ldr lr, [ip, #FWPROF_AT_CROWDED]
    and r6, r10, r4, lsr #(FWPROF_NEAR_BITS - 3)
    add r6, r9
    ldrd r0, r7, [r6]
    eors r0, r4
    cmp r0, #(1 << FWPROF_NEAR_BITS)
    bhs .Lwide
    cmp r7, lr, lsr #FWPROF_NEAR_LIMIT_SHIFT
    bhs .Lnear_is_heavy
    /* The sample gets the slot with probability 1 / count, which keeps every sum unbiased. */
.Lshare:
    adds r7, #1
    str r7, [r6, #4]
    umull r0, r7, r2, r7
    cbz r7, .Ltake_over
.Lfinish:
    lsls r1, #(32 - FWPROF_CHORE_BITS)
    beq .Lchores
    pop {r4-r11, pc}

.Lchores:
    sub r0, ip, #FWPROF_STATE_TICKS
    ldr r1, [r0, #FWPROF_STATE_TICKS + FWPROF_AT_TIMER]
    ldr r1, [r1, #TIMER_COUNT]
    pop {r4-r11, lr}
    b fwprof_do_chores

.Ltake_over:
    str r4, [r6]
    sub r6, r9
    lsrs r6, #3
    ldr r0, [ip, #FWPROF_AT_CONTEXTS]
    strb r5, [r0, r6]
    b .Lfinish

.Lnear_is_heavy:
    cbnz r0, .Lwide
    adds r0, r7, #1
    bcc .Lshare
.Lwide:
    cmp r7, r11
    bhs 1f
    mov r3, r6
    mov r11, r7
1:  ldrd r6, r7, [ip, #FWPROF_AT_WIDE_MASK]
    and r6, r6, r4, lsr #(FWPROF_WIDE_BITS - 3)
    add r6, r7
    ldrd r0, r7, [r6]
    eors r0, r4
    cmp r0, #(1 << FWPROF_WIDE_BITS)
    bhs .Lweigh_rival
    cmp r7, lr, lsr #FWPROF_WIDE_LIMIT_SHIFT
    blo .Lshare
    cbnz r0, .Lweigh_rival
    adds r0, r7, #1
    bcc .Lshare

    /* No slot suits, so choose the lightest. */
.Lweigh_rival:
    cmp r11, r7
    bhi 1f
    mov r6, r3
    mov r7, r11
1:  cmp r7, lr, lsr #FWPROF_LIGHT_LIMIT_SHIFT
    bls .Lchosen
    adds r5, #PROBE_STEP
    bcs .Lchosen
    mla r10, r4, r8, r10
    ldr r3, [ip, #FWPROF_AT_SLOT_COUNT]
    umull r0, r3, r10, r3
    add r3, r9, r3, lsl #3
    ldrd r0, r11, [r3]
    cmp r0, r4
    bne .Lweigh_rival
    adds r0, r11, #1
    bcc .Lcount_in_rival
    b .Lweigh_rival
.Lchosen:
    cmp r7, #1
    adc lr, lr, #0
    str lr, [ip, #FWPROF_AT_CROWDED]
    b .Lshare

#if __ARM_ARCH >= 8
.Lunusual_frame:
    lsls r0, r5, #31
    bmi 1f
    mrs r0, psp
    tst r5, #EXC_RETURN_PROCESS_STACK
    it ne
    addne r0, sp, #SAVED
    adds r0, #FRAME_ADDITIONAL_STATE
    b .Lframe_in_r0
1:  mov r4, #FWPROF_OTHER_SECURITY_STATE
    movs r5, #0
    b .Lrecord
#endif
.endm
