/* The console on UART0 and the devices on UART1 to 4. Each holds one byte, so an interrupt moves them to a ring. */
#include "board.h"
#include "mps2.h"

#define BAUD 115200
#define RING_BYTES 1024 /* over half a second of frames */
#define NVIC_ENABLE REGISTER(0xE000E100)
#define NVIC_PEND REGISTER(0xE000E200)

typedef volatile struct {
    uint32_t data, state, control, interrupts, divider;
} Uart;

enum { TX_FULL = 1, RX_FULL = 2 };                            /* state */
enum { TX_ENABLE = 1, RX_ENABLE = 2, RX_INTERRUPT_ENABLE = 8 }; /* control */
enum { RX_INTERRUPT = 2 };                                    /* interrupts */

static Uart *const uarts[] = {
    (Uart *)0x40004000, (Uart *)0x40005000, (Uart *)0x40006000, (Uart *)0x40007000, (Uart *)0x40009000,
};
static const uint8_t receive_irqs[] = {UART0_RX_IRQ, UART1_RX_IRQ, UART2_RX_IRQ, UART3_RX_IRQ, UART4_RX_IRQ};
_Static_assert(PORTS <= sizeof receive_irqs, "the board has five UARTs");

static volatile struct {
    uint8_t bytes[RING_BYTES];
    uint32_t written, read;
} rings[PORTS];

void uarts_start(void)
{
    for (Port port = 0; port < PORTS; port++) {
        uarts[port]->divider = CLOCK_HZ / BAUD;
        uarts[port]->control = TX_ENABLE | RX_ENABLE | RX_INTERRUPT_ENABLE;
        NVIC_ENABLE = 1u << receive_irqs[port];
    }
}

/* With the ring full, the byte stays in the UART. QEMU then holds the sender back; a real one overruns. */
void uarts_interrupt(void)
{
    for (Port port = 0; port < PORTS; port++) {
        uarts[port]->interrupts = RX_INTERRUPT;
        while (rings[port].written - rings[port].read < RING_BYTES && uarts[port]->state & RX_FULL) {
            rings[port].bytes[rings[port].written % RING_BYTES] = (uint8_t)uarts[port]->data;
            rings[port].written++;
        }
    }
}

int uarts_have_bytes(void)
{
    for (Port port = 0; port < PORTS; port++)
        if (rings[port].written != rings[port].read)
            return true;
    return false;
}

bool board_read(Port port, uint8_t *byte)
{
    if (rings[port].written == rings[port].read)
        return false;
    *byte = rings[port].bytes[rings[port].read % RING_BYTES];
    rings[port].read++;
    if (rings[port].written - rings[port].read == RING_BYTES - 1) /* it was full, so a byte may be waiting */
        NVIC_PEND = 1 << UART0_RX_IRQ;
    return true;
}

void board_write(Port port, const void *bytes, size_t size)
{
    for (const uint8_t *byte = bytes; size--; byte++) {
        while (uarts[port]->state & TX_FULL) {}
        uarts[port]->data = *byte;
    }
}
