/* The hook that -pg calls from each function, with `push {lr}; bl __gnu_mcount_nc`. It pops that
 * word into lr, and changes only ip and the flags. A handler may interrupt it anywhere.
 *
 * It may run before the start-up code has cleared RAM, so addresses and sizes come from flash. The
 * hash's multiplier comes from RAM: it is 0 while counting is off, which leads to slot 0, where no
 * arc is. Junk could only lead to some other slot, and is noticed before a second is tried. */
#include "runtime.h"

#define ARC_FROM 0
#define ARC_SELF 4
#define ARC_COUNT 8
#define ARC_SIZE 12

/* At the greatest load, one new arc in 5,000 would need more. */
#define MOST_PROBES 64

    .syntax unified
    .thumb
    .text
    .global __gnu_mcount_nc
    .type __gnu_mcount_nc, %function
__gnu_mcount_nc:

#if FWPROF_THUMB1

/* r0  the table    r3  the slot       r5  from    r7  the multiplier
 * r4  the hash     r2  probes left    r6  self    ip  the number of slots, or PRIMASK */
    push {r0-r7}
    ldr r5, [sp, #32]
    mov r6, lr
    str r6, [sp, #32]
.Lagain:
    ldr r0, =fwprof_arcs
    ldm r0, {r0-r2}
    ldr r4, [r0, #ARC_FROM]
    lsrs r3, r6, #1
    eors r3, r5
    muls r4, r3
    lsrs r3, r4, #16
    muls r3, r1
    lsrs r3, #16
    muls r3, r2
    adds r3, r0
    ldm r3!, {r2, r7}
    cmp r2, r5
    bne .Lsearch
    cmp r7, r6
    bne .Lsearch
.Lcount:
    mrs ip, primask
    cpsid i
    ldr r2, [r3]
    adds r2, #2
    str r2, [r3]
    msr primask, ip
    bcs .Lcarry
.Ldone:
    mov lr, r5
    pop {r0-r7, pc}

.Lsearch:
    subs r3, #ARC_COUNT
    mov ip, r1
    ldr r7, =FWPROF_MULTIPLIER
    ldr r1, [r0, #ARC_FROM]
    cmp r1, r7
    bne .Lnew
    cmp r2, #0
    beq .Lnew
    movs r2, #MOST_PROBES
.Lnext:
    muls r4, r7
    adds r4, r7
    lsrs r3, r4, #16
    mov r1, ip
    muls r3, r1
    lsrs r3, #16
    movs r1, #ARC_SIZE
    muls r3, r1
    ldr r1, [r0, r3]
    cmp r1, r5
    beq .Lsame_caller
    cmp r1, #0
    beq .Lempty
.Lother:
    subs r2, #1
    bne .Lnext
    movs r3, #0
    b .Lnew

.Lsame_caller:
    adds r3, r0
    ldr r1, [r3, #ARC_SELF]
    adds r3, #ARC_COUNT
    cmp r1, r6
    beq .Lcount
    b .Lother

.Lempty:
    adds r3, r0
.Lnew:
    movs r0, r5
    movs r1, r6
    movs r2, r3
    add r3, sp, #36
    sub sp, #4
    bl fwprof_add_arc
    add sp, #4
    cmp r0, #0
    beq .Ldone
    movs r5, r0
    b .Lagain

.Lcarry:
    ldr r0, =fwprof_state
    ldr r1, [r0, #FWPROF_STATE_GENERATION]
    adds r1, #1
    str r1, [r0, #FWPROF_STATE_GENERATION]
    movs r0, #FWPROF_CARRY_BIT
    eors r6, r0
    b .Lagain

#else

/* r0  the slot    r3  the multiplier    r5  the table              lr  from
 * r4  the hash    r7  a slot's size     r6  the number of slots    ip  self */
    push {r0-r7, lr}
    ldrd ip, lr, [sp, #32]
.Lagain:
    ldr r0, =fwprof_arcs
    ldm r0, {r5-r7}
    ldr r3, [r5, #ARC_FROM]
    /* This also moves the Thumb bit into the carry flag. `teq` keeps that, so below, `ls` means
     * equal; after `adds` it means that the count, which is odd, did not wrap. */
    eors r4, lr, ip, lsr #1
    mul r4, r4, r3
    umull r1, r0, r4, r6
    mla r0, r0, r7, r5
    ldrd r2, r1, [r0, #ARC_FROM]
    teq r2, lr
    ldrex r2, [r0, #ARC_COUNT]
    ittt ls
    teqls r1, ip
    addsls r2, r2, #2
    strexls r7, r2, [r0, #ARC_COUNT]
    cbnz r7, .Lsearch
.Ldone:
    /* Both words stay on the stack to the last, where a walk of it finds them. */
    pop {r0-r7}
    ldr pc, [sp], #8

.Lsearch:
    ldr r2, =FWPROF_MULTIPLIER
    cmp r3, r2
    bne .Lnew
    movs r2, #MOST_PROBES
    /* The first slot needs a second look unless it is another callee's. */
    cbz r1, .Lcompare
    cmp r1, ip
    bne .Lother
    movs r7, #ARC_SIZE /* a failed store has changed it */
.Lcompare:
    ldr r1, [r0, #ARC_FROM]
    cmp r1, lr
    beq .Lsame_caller
    cbz r1, .Lnew
.Lother:
    mla r4, r4, r3, r3
    umull r1, r0, r4, r6
    mla r0, r0, r7, r5
    subs r2, #1
    bne .Lcompare
    movs r0, #0
.Lnew:
    mov r2, r0
    mov r0, lr
    mov r1, ip
    mov r4, ip
    bl fwprof_add_arc
    mov ip, r4
    movs lr, r0
    bne .Lagain
    ldr lr, [sp, #36]
    b .Ldone

.Lsame_caller:
    ldr r1, [r0, #ARC_SELF]
    cmp r1, ip
    bne .Lother
    ldrex r1, [r0, #ARC_COUNT]
    adds r1, #2
    strex r2, r1, [r0, #ARC_COUNT]
    cbnz r2, .Linterrupted
    bcc .Ldone
    ldr r0, =fwprof_state
    ldr r1, [r0, #FWPROF_STATE_GENERATION]
    adds r1, #1
    str r1, [r0, #FWPROF_STATE_GENERATION]
    eor ip, #FWPROF_CARRY_BIT
.Linterrupted:
    b .Lagain

#endif

    .ltorg
    .size __gnu_mcount_nc, . - __gnu_mcount_nc
