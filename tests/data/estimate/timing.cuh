// CASE(family, variant, launch) prints a row and launches once. Built with -DTIMED, it adds the launch's time.
// A program's arguments, if it has any, are the beginnings of the names of the families to run.
#pragma once
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

static std::vector<std::string> wanted;

static unsigned next_random() {
    static unsigned state = 12345;
    state ^= state << 13, state ^= state >> 17, state ^= state << 5;
    return state;
}

template <class T, class F> T* filled(size_t count, F value) {
    std::vector<T> host(count);
    for (size_t i = 0; i < count; i++) host[i] = value(i);
    T* device;
    cudaMalloc(&device, count * sizeof(T));
    cudaMemcpy(device, host.data(), count * sizeof(T), cudaMemcpyHostToDevice);
    return device;
}

template <class T> T* zeros(size_t count) {
    T* device;
    cudaMalloc(&device, count * sizeof(T));
    cudaMemset(device, 0, count * sizeof(T));
    return device;
}

static float* random_floats(size_t count) {
    return filled<float>(count, [](size_t) { return (next_random() >> 8) / 16777216.0f; });
}

#ifdef TIMED
// Holds the stream while the host fills it, so that the host's own pace is not timed.
__global__ void hold(long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) {}
}

template <class F> double median_ns(int repeats, F launch) {
    static cudaEvent_t start, end;
    if (!start) cudaEventCreate(&start), cudaEventCreate(&end);
    float ms[5];
    for (float& it : ms) {
        hold<<<1, 1>>>(200000 + 20000 * repeats);
        cudaEventRecord(start);
        for (int i = 0; i < repeats; i++) launch();
        cudaEventRecord(end);
        cudaEventSynchronize(end);
        cudaEventElapsedTime(&it, start, end);
    }
    std::sort(ms, ms + 5);
    return ms[2] * 1e6 / repeats;
}
#endif

template <class F> void run_case(const std::string& family, const std::string& variant, F launch) {
    auto matches = [&](const std::string& it) { return family.rfind(it, 0) == 0; };
    if (!wanted.empty() && std::none_of(wanted.begin(), wanted.end(), matches)) return;
    launch();
    printf("%s\t%s", family.c_str(), variant.c_str());
#ifdef TIMED
    double alone = median_ns(1, launch);
    printf("\t%.0f", median_ns(std::clamp(int(2e6 / alone), 1, 50), launch));
#endif
    cudaDeviceSynchronize();
    if (cudaError_t error = cudaGetLastError()) printf("\t%s", cudaGetErrorName(error));
    printf("\n");
    fflush(stdout);
}

static std::string named(const char* name, long long number) { return name + (" " + std::to_string(number)); }

#define CASE(family, variant, ...) run_case(family, variant, [&] { __VA_ARGS__; })
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
