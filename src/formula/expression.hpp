#pragma once

// The language of typed laws. SymEngine's parser takes far more, and does not say where a mistake
// is, so each expression is first checked word by word.

#include <functional>
#include <string>

namespace hailpinn {

// A name that is part of the language, and so can be neither a state nor a parameter.
bool is_function_name(std::string_view name);

// Whether it has this name as a word of its own.
bool mentions(std::string_view expression, std::string_view name);

// For SymEngine: each name becomes x and the number that `input_of` gives it, in lower case, and
// each number a double, since exact arithmetic on 9^9^9 would never end. `input_of` gives -1 for a
// name that it does not know. Throws InputError as "at column N: what is wrong".
std::string translate(std::string_view expression,
                      const std::function<int(const std::string&)>& input_of);

}  // namespace hailpinn
