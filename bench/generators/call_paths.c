// usage: call_paths DEPTH ROUNDS. Each round makes 2^(DEPTH + 1) - 1 calls, each on a call path of its own.
#include <stdlib.h>

static void right(int depth);

__attribute__((noinline)) static void left(int depth)
{
    if (depth) {
        left(depth - 1);
        right(depth - 1);
    }
}

__attribute__((noinline)) static void right(int depth)
{
    if (depth) {
        right(depth - 1);
        left(depth - 1);
    }
}

int main(int argc, char **argv)
{
    for (int rounds = argc == 3 ? strtol(argv[2], NULL, 10) : 0; rounds > 0; rounds--)
        left(strtol(argv[1], NULL, 10));
    return 0;
}
