// Firmware whose clock of 16 bits moves by STEP at each reading.
#include "hotsym_recorder.h"

#include <stdio.h>

uint32_t hotsym_clock(void)
{
    static uint32_t now;
    return now += STEP;
}

uintptr_t hotsym_mask(void)
{
    return 0;
}

void hotsym_unmask(uintptr_t state)
{
    (void)state;
}

uintptr_t hotsym_interrupt(void)
{
    return 0;
}

static void put(char byte)
{
    putchar(byte);
}

int main(void)
{
    static uint64_t buffer[256];
    hotsym_start(buffer, sizeof buffer, 0, 16);
    put('\n');
    hotsym_dump(put);
    return 0;
}
