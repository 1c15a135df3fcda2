#pragma once

// A typed law in /law. Its expressions and the names of its parameters are the labels of two axes.

#include <filesystem>
#include <map>

#include "physics/system.hpp"
#include "store/result.hpp"

namespace hailpinn {

void add_formula(Result& result, const System& system);
// From the arrays of one run's /law, if they have one. Throws InputError.
void read_formula(const std::filesystem::path& file, std::map<std::string, Array>& law,
                  System& system);

}  // namespace hailpinn
