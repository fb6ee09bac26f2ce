// The game of life on a torus, with arrays in graphs: captured, built from nodes, and updated.
#include <cstdio>

const int N = 32;

__global__ void step(cudaTextureObject_t now, cudaSurfaceObject_t next) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, around = 0;
  auto at = [&](int dx, int dy) { return tex2D<unsigned char>(now, (x + dx + 0.5f) / N, (y + dy + 0.5f) / N); };
  for (int i = 0; i < 9; i++) around += at(i % 3 - 1, i / 3 - 1);
  surf2Dwrite<unsigned char>(around == 3 || (around == 4 && at(0, 0)), next, x, y);
}

void show(const char* what, const unsigned char* cells) {
  printf("%s: %s,", what, cudaGetErrorName(cudaDeviceSynchronize()));
  for (int i = 0; i < N * N; i++)
    if (cells[i]) printf(" %d", i);
  printf(", %s\n", cudaGetErrorName(cudaGetLastError()));
}

int main() {
  unsigned char* cells;
  cudaMallocHost(&cells, N * N);
  memset(cells, 0, N * N);
  for (int i : {30 * N + 30, 31 * N + 31, 29, 30, 31}) cells[i] = 1;
  cudaArray_t boards[2];
  cudaTextureObject_t textures[2];
  cudaSurfaceObject_t surfaces[2];
  cudaChannelFormatDesc format = cudaCreateChannelDesc<unsigned char>();
  for (int i : {0, 1}) {
    cudaMallocArray(&boards[i], &format, N, N, cudaArraySurfaceLoadStore);
    cudaResourceDesc resource = {cudaResourceTypeArray};
    resource.res.array.array = boards[i];
    cudaTextureDesc reading = {};
    reading.normalizedCoords = 1;
    cudaCreateTextureObject(&textures[i], &resource, &reading, nullptr);
    cudaCreateSurfaceObject(&surfaces[i], &resource);
  }
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaGraph_t captured, built;
  cudaGraphExec_t twice, fetch;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMemcpy2DToArrayAsync(boards[0], 0, 0, cells, N, N, N, cudaMemcpyHostToDevice, stream);
  for (int i : {0, 1}) step<<<dim3(2, 2), dim3(16, 16), 0, stream>>>(textures[i], surfaces[1 - i]);
  cudaMemcpy2DFromArrayAsync(cells, N, boards[0], 0, 0, N, N, cudaMemcpyDeviceToHost, stream);
  cudaStreamEndCapture(stream, &captured);
  cudaGraphInstantiate(&twice, captured, 0);
  for (int i = 0; i < 4; i++) cudaGraphLaunch(twice, stream);
  show("captured", cells);

  cudaGraphNode_t node;
  size_t count = 1;
  cudaMemcpy3DParms copy = {};
  cudaGraphGetRootNodes(captured, &node, &count);
  cudaGraphMemcpyNodeGetParams(node, &copy);
  printf("its first node: %d, %zu by %zu\n", copy.dstArray == boards[0], copy.extent.width, copy.extent.height);

  copy = {};
  copy.srcArray = boards[1];
  copy.dstPtr = make_cudaPitchedPtr(cells, N, N, N);
  copy.extent = make_cudaExtent(N, N, 1);
  copy.kind = cudaMemcpyDeviceToHost;
  cudaGraphCreate(&built, 0);
  cudaGraphAddMemcpyNode(&node, built, nullptr, 0, &copy);
  cudaGraphInstantiate(&fetch, built, 0);
  cudaGraphLaunch(fetch, stream);
  show("built", cells);
  copy.srcArray = boards[0];
  cudaGraphExecMemcpyNodeSetParams(fetch, node, &copy);
  cudaGraphLaunch(fetch, stream);
  show("updated", cells);
  cudaGraphExecUpdateResultInfo info;
  cudaGraphMemcpyNodeSetParams(node, &copy);
  cudaGraphExecUpdate(fetch, built, &info);
  cudaGraphLaunch(fetch, stream);
  show("updated whole", cells);
  copy.srcArray = boards[1];
  unsigned char* other;
  cudaMallocHost(&other, N * N);
  for (unsigned char* to : {cells, other}) {
    copy.dstPtr.ptr = to;
    printf("node %d ", cudaGraphExecMemcpyNodeSetParams(fetch, node, &copy));
    cudaGraphMemcpyNodeSetParams(node, &copy);
    printf("whole %d\n", cudaGraphExecUpdate(fetch, built, &info));
  }
  cudaDeviceReset();
}
