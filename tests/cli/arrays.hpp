#pragma once

#include <span>
#include <string>
#include <vector>

namespace test {

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// As numpy.save writes it. `shape` is what stands between the brackets.
template <class T>
std::string npy(const std::string& type, const std::string& shape, const std::vector<T>& values,
                bool is_fortran_order = false) {
  using namespace std::string_literals;
  std::string header = "{'descr': '" + type +
                       "', 'fortran_order': " + (is_fortran_order ? "True" : "False") +
                       ", 'shape': (" + shape + "), }";
  header.resize(117, ' ');
  return "\x93NUMPY\1\0\x76\0"s + header + '\n' + bytes_of(values);
}

}  // namespace test
