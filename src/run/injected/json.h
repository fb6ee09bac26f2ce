// Writing JSON, and the little else that the recorder and the capturer share.
#pragma once
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <vector_types.h>

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <string>

namespace {

using std::string;
using Lock = std::lock_guard<std::mutex>;

struct KeepErrno {
  int saved = errno;
  ~KeepErrno() { errno = saved; }
};

bool starts(const char* text, const char* start) { return !strncmp(text, start, strlen(start)); }

string quoted(const string& text) {
  string json = "\"";
  for (unsigned char c : text) {
    char escape[8];
    snprintf(escape, sizeof escape, "\\u%04x", c);
    json += c < ' ' || c == '"' || c == '\\' ? string(escape) : string(1, c);
  }
  return json + '"';
}

string field(const char* name, const string& json) { return ",\"" + string(name) + "\":" + json; }
string field(const char* name, uint64_t number) { return field(name, std::to_string(number)); }
string object(const string& fields) { return "{" + fields.substr(1) + "}"; }
string array(const string& items) { return "[" + items.substr(!items.empty()) + "]"; }

string triple(dim3 size) {
  return "[" + std::to_string(size.x) + "," + std::to_string(size.y) + "," +
         std::to_string(size.z) + "]";
}

string launch_fields(dim3 grid, dim3 block, size_t shared) {
  return field("shape", object(field("grid", triple(grid)) + field("block", triple(block)))) +
         field("shared", shared);
}

bool write_all(int file, const string& text) {
  for (size_t done = 0; done < text.size();) {
    ssize_t written = write(file, text.data() + done, text.size() - done);
    if (written < 0 && errno != EINTR) return false;
    done += std::max<ssize_t>(written, 0);
  }
  return true;
}

// Whole or not at all, since the process may be killed at any time.
bool replace_file(const string& path, const string& text) {
  string draft = path + ".new";
  int file = open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  if (file < 0) return false;
  bool whole = write_all(file, text);
  return close(file) == 0 && whole && rename(draft.c_str(), path.c_str()) == 0;
}

}  // namespace
