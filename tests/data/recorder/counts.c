// Programs whose call counts are known by construction. The first argument chooses one.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define CALLED __attribute__((noinline))

static char **words;
static pthread_barrier_t finished;
static sigjmp_buf landing;
static volatile sig_atomic_t signal_count;

CALLED void leaf(void)
{
    __asm__ volatile("");
}
CALLED void after(void)
{
    __asm__ volatile("");
}
CALLED void in_handler(void)
{
    __asm__ volatile("");
}

CALLED void repeat(long count)
{
    while (count--)
        leaf();
}

CALLED void *worker(void *stays)
{
    pthread_setname_np(pthread_self(), "worker");
    repeat(1000000);
    if (stays) {
        pthread_barrier_wait(&finished);
        pause();
    }
    return NULL;
}

CALLED void threads(void)
{
    pthread_t ids[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&ids[i], NULL, worker, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(ids[i], NULL);
}

// With a further argument it kills `hotsym record` too, which then cannot tidy up.
CALLED void killed(void)
{
    pthread_t id;
    pthread_barrier_init(&finished, NULL, 5);
    for (int i = 0; i < 4; i++)
        pthread_create(&id, NULL, worker, &finished);
    pthread_barrier_wait(&finished);
    if (words[2])
        kill(getppid(), SIGKILL);
    raise(SIGKILL);
}

CALLED void crash(void)
{
    repeat(10);
    *(volatile int *)(size_t)errno = 0;
}

CALLED void *quitter(void *unused)
{
    repeat(3);
    pthread_exit(unused);
}

CALLED void brief_threads(void)
{
    for (int i = 0; i < 200; i++) {
        pthread_t id;
        pthread_create(&id, NULL, quitter, NULL);
        pthread_join(id, NULL);
    }
}

CALLED void family(void)
{
    repeat(5);
    for (int i = 0; i < 3; i++) {
        if (fork() == 0) {
            repeat(100);
            if (i == 0)
                return;
            if (i == 1)
                _exit(0);
            execl(words[0], words[0], "seven", NULL);
        }
    }
    if (vfork() == 0)
        _exit(execl(words[0], words[0], "seven", NULL));
    while (wait(NULL) > 0) {
    }
    execl(words[0], words[0], "seven", NULL);
}

CALLED void seven(void)
{
    repeat(7);
}

CALLED void plugins(void)
{
    for (int i = 2; words[i]; i += 2) {
        void *library = dlopen(words[i], RTLD_NOW);
        ((void (*)(void))dlsym(library, words[i + 1]))();
        dlclose(library);
    }
}

CALLED void handler(int number)
{
    in_handler();
    signal_count++;
    if (number == SIGUSR2)
        siglongjmp(landing, 1);
}

// Most of these signals arrive inside a hook. Prints the number of calls of leaf, and of signals.
CALLED void storm(void)
{
    static char stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler, .sa_flags = words[2] ? SA_ONSTACK : 0}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    long count = 0;
    for (; signal_count < 500; count++)
        leaf();
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    printf("%ld %d\n", count, signal_count);
}

CALLED void dive(int depth, int number)
{
    if (depth)
        dive(depth - 1, number);
    else if (number > 0)
        raise(number);
    else if (number == 0)
        siglongjmp(landing, 1);
    __asm__ volatile("");
}

CALLED void jumps(void)
{
    signal(SIGUSR2, handler);
    for (volatile int i = 0; i < 100; i++) {
        if (!sigsetjmp(landing, 1))
            dive(3, i % 2 ? SIGUSR2 : 0);
        after();
    }
}

CALLED void ambush(void)
{
    timer_t timer;
    timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR2}, &timer);
    signal(SIGUSR2, handler);
    sigsetjmp(landing, 1);
    if (signal_count < 500) {
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 50000}, NULL);
        repeat(-1);
    }
}

CALLED void deep(void)
{
    dive(19999, -1);
    after();
}

CALLED void right(int depth);

CALLED void left(int depth)
{
    if (depth)
        left(depth - 1), right(depth - 1);
}

CALLED void right(int depth)
{
    if (depth)
        left(depth - 1), right(depth - 1);
}

// 65,535 calls, each on a path of its own.
CALLED void wide(void)
{
    left(15);
}

static ucontext_t outer, inner;

CALLED void yield(void)
{
    swapcontext(&inner, &outer);
}
CALLED void resume(void)
{
    swapcontext(&outer, &inner);
}

CALLED void coroutine(void)
{
    for (;;)
        leaf(), yield();
}

CALLED void coroutines(void)
{
    static char stack[1 << 16];
    getcontext(&inner);
    inner.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&inner, coroutine, 0);
    for (int i = 0; i < 1000; i++)
        resume();
}

// As a daemon does, and with errno watched.
CALLED void detached(void)
{
    closefrom(3);
    errno = EDOM;
    if (chdir("/") == 0)
        left(9);
    exit(errno == EDOM ? 0 : 1);
}

CALLED void streams(void)
{
    for (int byte; (byte = getchar()) != EOF;)
        putchar(byte);
    fputs("to stderr\n", stderr);
    exit(42);
}

CALLED void nap(void)
{
    usleep(50000);
}

CALLED void patient(void)
{
    puts("ready");
    fflush(stdout);
    pause();
}

void fork_right(int depth);

__attribute__((noinline)) void fork_left(int depth)
{
    if (depth == 8)
        usleep(1000);
    if (depth) {
        fork_left(depth - 1);
        fork_right(depth - 1);
    }
}

__attribute__((noinline)) void fork_right(int depth)
{
    if (depth) {
        fork_left(depth - 1);
        fork_right(depth - 1);
    }
}

// Every call takes a new path: 2^16 of fork_left.
void spreading(void)
{
    fork_left(0);
    puts("ready");
    fflush(stdout);
    fork_right(16);
}

int main(int count, char **arguments)
{
    words = arguments;
    void (*chosen)(void) = count > 1 ? (void (*)(void))dlsym(RTLD_DEFAULT, words[1]) : seven;
    chosen();
    return 0;
}
