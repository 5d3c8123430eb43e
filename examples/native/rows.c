/* An OpenMP loop over rows. uneven: the later half of the rows costs nine times the earlier. even: all cost the same. */
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static inline double step(double x) { return x * 0.999999 + 1.0 / (x + 2.0); }

__attribute__((noinline)) double relax(long steps) {
    double x = 1.0;
    for (long i = 0; i < steps; i++) x = step(x);
    return x;
}

__attribute__((noinline)) void wait_for_input(void) { usleep(300000); }

int main(int count, char **words) {
    int uneven = count > 1 && !strcmp(words[1], "uneven");
    double sum = 0;
    struct timespec start, end;
    wait_for_input();
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int sweep = 0; sweep < 10; sweep++) {
#pragma omp parallel for schedule(static) reduction(+ : sum)
        for (int row = 0; row < 100; row++) sum += relax(uneven ? (row < 50 ? 60000 : 540000) : 300000);
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%.3f s, sum %.0f\n", end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) / 1e9, sum);
}
