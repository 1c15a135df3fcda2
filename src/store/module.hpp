#pragma once

#include <dlfcn.h>

#include <filesystem>

#include "base/error.hpp"

namespace hailpinn {

inline std::filesystem::path beside_program(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

// The function hailpinn_open_NAME of libhailpinn_NAME.so, which lies beside the program.
inline void* load_module(const std::string& name) {
  const auto file = beside_program("libhailpinn_" + name + ".so");
  // MPI's own plug-ins look for its symbols in the global scope.
  void* handle = dlopen(file.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* entry = handle ? dlsym(handle, ("hailpinn_open_" + name).c_str()) : nullptr;
  if (!entry) throw InputError(std::string("cannot load a part of hailpinn: ") + dlerror());
  return entry;
}

}  // namespace hailpinn
