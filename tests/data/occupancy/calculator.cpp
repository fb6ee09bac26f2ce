// Answers each line of stdin with NVIDIA's own calculator, the toolkit's cuda_occupancy.h.
#include <cuda_occupancy.h>
#include <iostream>

int main() {
  cudaOccDeviceProp device;
  cudaOccFuncAttributes kernel;
  cudaOccDeviceState state;
  device.warpSize = 32;
  device.numSms = 1;
  kernel.maxThreadsPerBlock = 1024;
  kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  int threads;
  size_t dynamic_shared;
  while (std::cin >> device.computeMajor >> device.computeMinor >> device.maxThreadsPerBlock >>
         device.maxThreadsPerMultiprocessor >> device.regsPerBlock >> device.regsPerMultiprocessor >>
         device.sharedMemPerBlock >> device.sharedMemPerMultiprocessor >>
         device.sharedMemPerBlockOptin >> device.reservedSharedMemPerBlock >> kernel.numRegs >>
         kernel.sharedSizeBytes >> kernel.numBlockBarriers >> kernel.maxDynamicSharedSizeBytes >>
         threads >> dynamic_shared) {
    cudaOccResult result;
    int status = cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, threads,
                                                         dynamic_shared);
    if (status == CUDA_OCC_SUCCESS)
      std::cout << result.activeBlocksPerMultiprocessor << ' ' << result.limitingFactors << '\n';
    else
      std::cout << "unknown\n";
  }
}
