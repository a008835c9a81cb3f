#include "runtime/db/postgres/libpq.hpp"

#include <dlfcn.h>

#include <string>

#include "runtime/job_error.hpp"

namespace mload {

void* Libpq::find(const char* name) {
  static const bool is_loaded = ::dlopen("libpq.so.5", RTLD_LAZY | RTLD_GLOBAL) != nullptr;
  void* const function = is_loaded ? ::dlsym(RTLD_DEFAULT, name) : nullptr;
  if (function == nullptr) throw JobError("cannot load PostgreSQL's client library, libpq.so.5", "install libpq5");
  return function;
}

}  // namespace mload
