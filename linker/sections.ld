/* The section layout that the boards share. A board's memory.ld defines FLASH and RAM. */

ENTRY(Reset_Handler)

SECTIONS
{
    .vectors : { KEEP(*(.vectors)) } > FLASH

    .text : {
        *(.text .text.*)
        KEEP(*(.init))
        KEEP(*(.fini))
    } > FLASH

    .rodata : { *(.rodata .rodata.*) } > FLASH
    .note.gnu.build-id : { KEEP(*(.note.gnu.build-id)) } > FLASH
    .ARM.extab : { *(.ARM.extab .ARM.extab.*) } > FLASH

    .ARM.exidx : {
        __exidx_start = .;
        *(.ARM.exidx .ARM.exidx.*)
        __exidx_end = .;
    } > FLASH

    .init_array : ALIGN(4) {
        __preinit_array_start = .;
        KEEP(*(.preinit_array))
        __preinit_array_end = .;
        __init_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*)))
        KEEP(*(.init_array))
        __init_array_end = .;
    } > FLASH

    .fini_array : ALIGN(4) {
        __fini_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*)))
        KEEP(*(.fini_array))
        __fini_array_end = .;
    } > FLASH

    .ramfunc : ALIGN(4) {
        link_ramfunc_start = .;
        *(.ramfunc .ramfunc.*)
        . = ALIGN(4);
        link_ramfunc_end = .;
    } > RAM AT > FLASH

    .data : ALIGN(4) {
        link_data_start = .;
        *(.data .data.*)
        . = ALIGN(4);
        link_data_end = .;
    } > RAM AT > FLASH

    .bss (NOLOAD) : ALIGN(4) {
        link_bss_start = .;
        *(.bss .bss.* COMMON)
        . = ALIGN(4);
        link_bss_end = .;
    } > RAM

    /* Start-up leaves this alone, so it lasts through a warm reset. */
    .noinit (NOLOAD) : { *(.noinit .noinit.*) } > RAM

    /* The heap grows up from `end`, and the stack down to meet it. */
    .heap (NOLOAD) : ALIGN(8) {
        end = .;
        . += 1K;
    } > RAM

    link_ramfunc_load = LOADADDR(.ramfunc);
    link_data_load = LOADADDR(.data);
    link_stack_top = ORIGIN(RAM) + LENGTH(RAM);

    /* What the compiler's start files would define. */
    PROVIDE(__bss_start__ = link_bss_start);
    PROVIDE(__bss_end__ = link_bss_end);
    PROVIDE(__dso_handle = 0);
}
