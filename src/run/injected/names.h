// Kernels' names as users write them.
#pragma once
#include <cxxabi.h>
#include <stdlib.h>

#include "json.h"

namespace {

// With no parameters or return type, and no spaces: `ns::scale<float>`.
string label_of(const string& symbol) {
  char* demangled = symbol[0] == '_' ? abi::__cxa_demangle(symbol.c_str(), 0, 0, 0) : nullptr;
  if (!demangled) return symbol;
  string label = demangled, anonymous = "(anonymous namespace)::";
  free(demangled);
  size_t end = label.size();
  for (int depth = 0; end > 0;) {
    char c = label[--end];
    depth += (c == ')') - (c == '(');
    if (c == '(' && depth == 0) break;
  }
  label.resize(end);
  if (starts(label.c_str(), "void ")) label.erase(0, strlen("void "));
  for (size_t at; (at = label.find(anonymous)) != string::npos;) label.erase(at, anonymous.size());
  label.erase(std::remove(label.begin(), label.end(), ' '), label.end());
  return label;
}

string bare_name(const string& symbol) {
  string label = label_of(symbol);
  label = label.substr(0, label.find('<'));
  return label.substr(label.rfind(':') + 1);
}

// The scope and the template arguments may each be left out.
bool is_named(const string& symbol, const string& wanted) {
  string label = "::" + label_of(symbol), name = "::" + wanted;
  if (wanted.find('<') == string::npos) label = label.substr(0, label.find('<'));
  return symbol == wanted ||
         (label.size() >= name.size() && label.substr(label.size() - name.size()) == name);
}

}  // namespace
