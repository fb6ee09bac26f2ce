// The device memory that a launch can reach: what its arguments and variables point to, and so on.
#pragma once
#include <deque>
#include <fstream>
#include <limits>
#include <vector>

#include "driver.h"
#include "tensors.h"

namespace {

const uint64_t CHUNK_BYTES = 16 << 20;

struct Range {
  uint64_t address, size;
};

// A size of 0 if none holds it.
Range range_holding(const Ranges& ranges, uint64_t address) {
  auto after = ranges.upper_bound(address);
  if (after == ranges.begin() || address - (--after)->first >= after->second) return {};
  return {after->first, after->second};
}

uint64_t total_size(const Ranges& ranges) {
  uint64_t size = 0;
  for (auto& range : ranges) size += range.second;
  return size;
}

template <class Use>
void read_device(Range range, Use use) {
  string chunk;
  for (uint64_t done = 0; done < range.size; done += chunk.size()) {
    chunk.resize(std::min(CHUNK_BYTES, range.size - done));
    require(driver("cuMemcpy", &chunk[0], range.address + done, chunk.size()),
            "the GPU's memory cannot be read");
    use(chunk);
  }
}

Range mapping_at(uint64_t address) {
  Range range = {};
  return driver("cuMemGetAddressRange_v2", &range.address, &range.size, address) ? Range{} : range;
}

// An allocator may map many pieces side by side into one reservation, and an array then spans them.
Range allocation_at(uint64_t address) {
  Range range = mapping_at(address), whole = {};
  if (!range.size ||
      driver("cuPointerGetAttribute", &whole.address, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, address) ||
      driver("cuPointerGetAttribute", &whole.size, CU_POINTER_ATTRIBUTE_RANGE_SIZE, address)) {
    return range;
  }
  while (range.address > whole.address) {
    uint64_t more = mapping_at(range.address - 1).size;
    if (!more) break;
    range = {range.address - more, range.size + more};
  }
  while (range.address + range.size < whole.address + whole.size) {
    uint64_t more = mapping_at(range.address + range.size).size;
    if (!more) break;
    range.size += more;
  }
  return range;
}

// Device memory has its addresses reserved in the process. Few numbers that are no pointers lie there.
Ranges address_space() {
  Ranges ranges;
  std::ifstream maps("/proc/self/maps");
  char dash;
  for (uint64_t from, to; maps >> std::hex >> from >> dash >> to;) {
    ranges[from] = to - from + 1;
    maps.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  return ranges;
}

class Reach {
 public:
  // Variables, tensors, and allocations in which no tensor is known.
  Ranges buffers;
  // The allocations that those tensors were cut from.
  Ranges segments;

  explicit Reach(Ranges live) : tensors(std::move(live)), space(address_space()) {}

  void add(Range range) {
    buffers.erase(buffers.lower_bound(range.address), buffers.lower_bound(range.address + range.size));
    buffers[range.address] = range.size;
    unread.push_back(range);
  }

  void follow_pointers_in(const string& bytes) {
    for (size_t at = 0; at + sizeof(uint64_t) <= bytes.size(); at += sizeof(uint64_t)) {
      uint64_t word;
      memcpy(&word, &bytes[at], sizeof word);
      if (word >> 32 && !(word >> 57) && range_holding(space, word).size) follow(word);
    }
  }

  void follow_to_the_end() {
    for (; !unread.empty(); unread.pop_front()) {
      read_device(unread.front(), [&](const string& chunk) { follow_pointers_in(chunk); });
    }
  }

 private:
  void follow(uint64_t pointer) {
    if (range_holding(buffers, pointer).size) return;
    Range tensor = range_holding(tensors, pointer);
    // It may point just past the end.
    if (!tensor.size && range_holding(buffers, pointer - 1).size && !starts_allocation(pointer)) return;
    if (!tensor.size) tensor = range_holding(tensors, pointer - 1);
    Range allocation = allocation_at(tensor.size ? tensor.address : pointer);
    if (!allocation.size) allocation = allocation_at(pointer - 1);
    if (!allocation.size) return;
    add(tensor.size ? tensor : allocation);
    if (tensor.size) segments[allocation.address] = allocation.size;
  }

  static bool starts_allocation(uint64_t pointer) { return mapping_at(pointer).address == pointer; }

  Ranges tensors, space;
  std::deque<Range> unread;
};

}  // namespace
