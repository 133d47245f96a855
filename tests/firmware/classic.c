/* Never run: tests of prof and gprof make up its profile. They rely on its order and its lines. */
volatile int sink;

void hook(void) __asm__("__gnu_mcount_nc") __attribute__((no_instrument_function));

void only_child(void)
{
    sink++;
}

void shared(void)
{
    sink++;
}

static void helper(void)
{
    sink++;
}

void clone(void) __asm__("clone.part.0");
void clone(void)
{
    sink++;
}

void unused(void)
{
    sink++;
}

void work(void)
{
    only_child();
    shared();
    shared();
}

/* NOLINTBEGIN(misc-no-recursion) */
void ping(void);
void idle(void);

void pong(void)
{
    ping();
    idle();
}

void ping(void)
{
    pong();
}

void idle(void)
{
    shared();
    helper();
    clone();
    unused();
    ping();
}
/* NOLINTEND(misc-no-recursion) */

int main(void)
{
    work();
    idle();
}

void hook(void)
{
    sink++;
}
