/* The sizes of a small part; the board has more. An image that exceeds them fails to link. */
MEMORY
{
    FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 256K
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 64K
}

ENTRY(reset)

SECTIONS
{
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > FLASH
    .ARM.exidx : { *(.ARM.exidx*) } > FLASH

    /* First in RAM, so that an overflow faults and cannot spoil the data. There is no heap. */
    .stack (NOLOAD) : { stack_bottom = .; . += 12K; stack_top = .; } > RAM
    .data : ALIGN(8) { data_start = .; *(.data*) . = ALIGN(8); data_end = .; } > RAM AT > FLASH
    .bss (NOLOAD) : ALIGN(8) { bss_start = .; *(.bss*) *(COMMON) bss_end = .; } > RAM

    data_load = LOADADDR(.data);
    flash_end = data_load + SIZEOF(.data);
}
